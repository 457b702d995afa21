"""The folders depend one way, and the manual's snippets and links work."""

import ctypes
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import scipy.io
import scipy.sparse
from support import build_folder, copy_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# What the snippets take for granted.
CONTEXT = """
#include <csparse/csparse.h>
#include <stdio.h>
extern csparse_matrix *A, *B, *S, *block;
extern csparse_dense x, y, values, fixed_rows;
extern csparse_triplets triplets;
int next_values(csparse_dense vector);
extern csparse_writer *file;
extern const double one, zero;
extern double *b;
extern void *stream, *received;
extern size_t size;
extern int64_t n, step;
extern int fd, peer, sockets[], receivers;
csparse_matrix *assemble_rows(int64_t first, int64_t count);
int advance(csparse_matrix *matrix);
void use(const csparse_matrix *matrix);
"""


def test_a_folder_includes_only_from_those_listed_above_it():
    table = (ROOT / "docs" / "architecture.md").read_text()
    order = re.findall(r"^\| `((?:include|src|serialize)[\w/]*)` \|", table, re.MULTILINE)
    sources = [path for top in ("include", "src", "serialize") for path in (ROOT / top).rglob("*")]
    checked = 0
    for path in (path for path in sources if path.suffix in (".h", ".c", ".cpp", ".cu", ".cuh")):
        folder = str(path.parent.relative_to(ROOT))
        allowed = [] if folder == "src/cli" else order[: order.index(folder) + 1]
        for name in re.findall(r'^#\s*include "([^"]*)/[^/"]*"', path.read_text(), re.MULTILINE):
            assert name in allowed, f"{path.relative_to(ROOT)} includes from {name}"
            checked += 1
    assert checked > 100


def snippets(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text()))
    ]


def system_includes():
    commands = json.loads((build_folder() / "compile_commands.json").read_text())
    return {each for line in commands for each in re.findall(r"-isystem (\S+)", line["command"])}


@pytest.mark.parametrize("code", snippets("c"))
def test_c_snippets_compile(code, tmp_path):
    folders = system_includes()
    for word, header in ("csparse/cuda.h", "cusparse.h"), ("csparse_mpi_", "mpi.h"):
        if word in code and not any(Path(folder, header).exists() for folder in folders):
            pytest.skip(f"this build has no {header}")
    includes = re.findall(r"^#include.*\n", code, re.MULTILINE)
    body = re.sub(r"(?m)^#include.*\n", "", code)
    includes += ["#include <csparse/mpi.h>\n"] * ("csparse_mpi_" in code)
    whole = f"{''.join(includes)}{CONTEXT}int main(void) {{\n{body}}}\n"
    (tmp_path / "a.c").write_text(code if "int main" in code else whole)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wno-unused-variable", "-Werror"]
    flags += [f"-I{ROOT / 'include'}", *(f"-isystem{folder}" for folder in folders)]
    subprocess.run(["cc", *flags, "-fsyntax-only", tmp_path / "a.c"], check=True)


def test_the_symmetry_snippet_keeps_the_base(tmp_path):
    code = next(each.values[0] for each in snippets("c") if "SYMMETRIC" in each.values[0])
    (tmp_path / "a.c").write_text(f"{CONTEXT}void mark(csparse_matrix *A) {{\n{code}}}\n")
    line = ["cc", "-shared", "-fPIC", f"-I{ROOT / 'include'}", "-o", "a.so", "a.c"]
    subprocess.run([*line, build_folder() / "libcsparse.so.0"], cwd=tmp_path, check=True)
    matrix = copy_of(scipy.sparse.eye_array(3, format="csr"), base=1)
    ctypes.CDLL(str(tmp_path / "a.so")).mark(matrix._handle)
    assert (matrix.kind, matrix.base) == ("symmetric", 1)


@pytest.mark.parametrize("code", [each for each in snippets("sh") if "csparse " in each.values[0]])
def test_command_snippets_run(code, command, tmp_path):
    scipy.io.mmwrite(tmp_path / "stiffness.mtx", scipy.sparse.eye_array(3))
    for name in "stiffness.mtx.gz", "stiffness.csp", "graph.mtx.gz", "graph.npz":
        command("convert", "stiffness.mtx", name, "--no-fsync", cwd=tmp_path)
    scipy.io.hb_write(tmp_path / "bcsstk01.rsa", scipy.sparse.eye_array(3, format="csc"))
    (tmp_path / "edges.csv").write_text("0,1\n")
    for line in re.findall(r"^csparse ([^|#\n]*)", code, re.MULTILINE):
        command(*shlex.split(line), cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
