"""The public API is what tests/golden/api.txt and symbols.txt say. A release only adds lines.

`python test_api.py` prints the present api.txt.
"""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest
from support import build_folder

from csparse import _c

ROOT = Path(__file__).parents[2]
HEADERS = sorted((ROOT / "include" / "csparse").glob("*.h"))
CALL = r"^CSPARSE_API ([^;(]*?)(csparse_\w+)\(([^;]*)\);"


def code_of(header):
    return re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)


def signature(result, name, parameters):
    """Without the names of the parameters, which may change."""
    types = [re.sub(r"(?<=[ *])\w+$", "", each.strip()).strip() for each in parameters.split(",")]
    return " ".join(f"{result}{name}({', '.join(types)})".split())


def describe(header):
    code = code_of(header)
    for found in re.findall(CALL, code, re.MULTILINE):
        yield signature(*found)
    for found in re.findall(r"^(typedef \w+ )(\(\*\w+\))\(([^;]*)\);", code, re.MULTILINE):
        yield signature(*found)
    for name, number in re.findall(r"\b(CSPARSE_\w+) = (\d+)", code):
        yield f"{name} = {number}"
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.DOTALL):
        for place, fields in enumerate(body.split(";")[:-1]):
            yield f"{name}[{place}]: {' '.join(fields.split())}"
    yield from re.findall(r"#define \w+_OPTIONS_INIT", code)


def present_api():
    return [f"{header.name}: {line}" for header in HEADERS for line in describe(header)]


def frozen(name):
    return (ROOT / "tests" / "golden" / name).read_text().splitlines()


def test_no_call_number_or_field_has_changed():
    assert set(frozen("api.txt")) - set(present_api()) == set(), "this breaks released programs"
    assert set(present_api()) - set(frozen("api.txt")) == set(), "add these to api.txt"


@pytest.mark.parametrize("name", ["libcsparse.so.0", "libcsparse_mpi.so.0"])
def test_the_exported_symbols_are_those_listed(name):
    library = build_folder() / name
    if not library.exists():
        pytest.skip("this build has no MPI")
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    listed = {each for each in frozen("symbols.txt") if ("_mpi_" in each) == ("_mpi" in name)}
    assert {line.split()[-1] for line in table.splitlines()} == listed


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_every_call_is_documented_exported_and_tested(header):
    sources = [path for ending in ("c", "py") for path in (ROOT / "tests").rglob(f"*.{ending}")]
    tests = "".join(path.read_text() for path in sources)
    for paragraph in header.read_text().split("\n\n"):
        for _, name, _ in re.findall(CALL, paragraph, re.MULTILINE):
            assert paragraph.startswith("/*"), f"{name} has no comment"
            assert name in frozen("symbols.txt")
            assert f"`{name.removeprefix('csparse_')}`" in (ROOT / "docs" / "api.md").read_text()
            assert re.search(rf'\b{name}\b|"{name.removeprefix("csparse_")}"', tests), name


def test_the_library_has_the_version_of_its_headers():
    version = _c.library.csparse_version
    version.restype = ctypes.c_char_p
    assert f'CSPARSE_VERSION "{version().decode()}"' in "".join(map(code_of, HEADERS))


if __name__ == "__main__":
    print(*present_api(), sep="\n")
