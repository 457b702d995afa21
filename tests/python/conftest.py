"""Fixtures for the tests that compare libcsparse with SciPy and Python's msgpack.

CSPARSE_BUILD names the build folder (default: build). Tests that need a GPU have "gpu" in their
names; they skip without one, or fail if CSPARSE_REQUIRE_GPU=1.
"""

import ctypes
import functools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from build_tree import build_folder

pytest.register_assert_rewrite("support", "ranks")
sys.path.append(str(Path(__file__).parents[2] / "docs" / "examples"))

SAVED_OPTIONS = "CSPARSE_SAVED_ASAN_OPTIONS"
SAVED_PRELOAD = "CSPARSE_SAVED_PRELOAD"


def pytest_configure(config):
    """Nothing here may import csparse before the restart."""
    restart_under_sanitizer()
    check_argument_counts()
    # Many files are odd on purpose. A test that cares about warnings catches them itself.
    config.addinivalue_line("filterwarnings", "ignore::csparse.InputWarning")


def restart_under_sanitizer():
    """AddressSanitizer must be loaded before anything else, so such a build restarts Python.

    Python leaks by design, so leaks are looked for only in the programs that the tests start.
    """
    if SAVED_OPTIONS in os.environ:
        os.environ["ASAN_OPTIONS"] = os.environ.pop(SAVED_OPTIONS)
        os.environ[SAVED_PRELOAD] = os.environ.pop("LD_PRELOAD")
        return
    library = build_folder() / "libcsparse.so.0"
    if not library.exists():
        raise pytest.UsageError(f"{library} is missing: build it, or set CSPARSE_BUILD")
    needed = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    if "libasan" in needed:
        options = os.environ.get("ASAN_OPTIONS", "")
        preload = " ".join(re.findall(r"=> (\S*lib(?:asan|stdc\+\+)\S*)", needed))
        changes = {"LD_PRELOAD": preload, "ASAN_OPTIONS": f"{options}:detect_leaks=0"}
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **changes, SAVED_OPTIONS: options})


def check_argument_counts():
    """ctypes passes any number of arguments, so each call is compared with the frozen API."""
    from csparse import _c

    api = (Path(__file__).parents[1] / "golden" / "api.txt").read_text()
    counts = {
        name: 0 if types == "void" else types.count(",") + 1
        for name, types in re.findall(r"\bcsparse_(\w+)\((.*)\)$", api, re.MULTILINE)
    }
    unchecked = _c.invoke

    @functools.wraps(unchecked)
    def invoke(name, *arguments):
        if len(arguments) != counts[name]:
            pytest.fail(f"csparse_{name} got {len(arguments)} arguments, expected {counts[name]}")
        return unchecked(name, *arguments)

    _c.invoke = invoke


@pytest.fixture(scope="session")
def gpu():
    """The device number 0."""
    from csparse import Error, _c

    try:
        _c.call("device_count", ctypes.byref(ctypes.c_int()))
    except Error as error:
        if os.environ.get("CSPARSE_REQUIRE_GPU") == "1":
            raise
        pytest.skip(f"needs a GPU: {error}")
    return 0


@pytest.fixture(params=["host", "gpu"])
def place(request):
    """Runs a test once on the host, as None, and once on a GPU, as its device number."""
    return request.getfixturevalue("gpu") if request.param == "gpu" else None


@pytest.fixture
def child_python(monkeypatch):
    """Lets the interpreters that a test starts import a sanitized build."""
    if SAVED_PRELOAD in os.environ:
        monkeypatch.setenv("LD_PRELOAD", os.environ[SAVED_PRELOAD])
        monkeypatch.setenv("ASAN_OPTIONS", f"{os.environ['ASAN_OPTIONS']}:detect_leaks=0")
    return sys.executable


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Makes a new folder the current one."""
    monkeypatch.setenv("CSPARSE_BUILD", str(build_folder()))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command():
    """Runs `csparse`, checks its exit status, and returns the process with its output as bytes."""

    def run(*arguments, status=0, **options):
        line = [build_folder() / "csparse", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, timeout=120, check=False, **options)
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return done

    return run
