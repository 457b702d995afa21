"""The Fortran modules agree with the headers, and programs that use them work.

What is expected comes from the headers, so a new call, field or enumerator fails here until the
modules have it.
"""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import read_csp

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("CSPARSE_BUILD", "build")).resolve()
SOURCES = ROOT / "src" / "fortran"
PROGRAMS = ROOT / "tests" / "fortran"
HEADERS = sorted((ROOT / "include" / "csparse").glob("*.h"))
CODE = re.sub(r"(?s)/\*.*?\*/", "", "".join(header.read_text() for header in HEADERS))

ENUMS = re.findall(r"typedef enum (\w+)", CODE)
ENUMERATORS = re.findall(r"\bCSPARSE_\w+", " ".join(re.findall(r"enum \w* ?\{([^}]*)\}", CODE)))
# In Fortran these are the numbers that `base=` takes, which are one less than C's.
BASES = "CSPARSE_SAME_BASE", "CSPARSE_BASE_ZERO", "CSPARSE_BASE_ONE"
HANDLES = re.findall(r"typedef struct (\w+) \w+;", CODE)
STRUCTS = {
    name: re.findall(r"(\w+)(?:\[\w+\])?[,;]", body)
    for name, body in re.findall(r"typedef struct (\w+) \{([^}]*)\}", CODE)
}
CALLBACKS = {
    name: (result, parameters)
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\(([^;]*)\);", CODE)
}
CALLS = {
    name: (result, parameters)
    for result, name, parameters in re.findall(
        r"(?m)^CSPARSE_API ([^;(]*?)(csparse_\w+)\(([^;]*)\);", CODE
    )
}
# The structs whose layout is in an internal type, c_NAME, behind a type with strings and logicals.
MIRRORS = re.findall(r"type, bind\(c\) :: c_(\w+)", (SOURCES / "mirrors.f90").read_text())
MANUAL = {
    text.split()[1]: text
    for text in re.findall(r"(?s)```fortran\n(.*?)```", (ROOT / "docs" / "fortran.md").read_text())
}


def run(*line, cwd, status=0, **options):
    words = [str(word) for word in line]
    done = subprocess.run(
        words, cwd=cwd, capture_output=True, text=True, timeout=120, check=False, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * (status > 0)


@pytest.fixture(scope="module")
def gfortran():
    """The command line of the compiler that made the modules."""
    commands = BUILD / "compile_commands.json"
    if not commands.exists():
        pytest.skip("this build has no compile_commands.json to name its compiler")
    for each in json.loads(commands.read_text()):
        if each["file"].endswith("/csparse.f90"):
            strict = ["-std=f2018", "-Wall", "-Wextra", "-pedantic", "-Werror"]
            return [each["command"].split()[0], f"-I{BUILD / 'modules'}", *strict]
    pytest.skip("this build has no Fortran modules")


def build(compiler, folder, *arguments):
    libraries = BUILD / "libcsparse_fortran.a", BUILD / "libcsparse.so", f"-Wl,-rpath,{BUILD}"
    run(*compiler, "-g", "-fcheck=bounds", *arguments, *libraries, cwd=folder)
    return folder / "a.out"


def output_of(gfortran, folder, lines):
    (folder / "a.f90").write_text("\n".join(lines) + "\n")
    return run(build(gfortran, folder, "-ffree-line-length-none", "a.f90"), cwd=folder)


def rows_of(text):
    return [line.split() for line in text.splitlines()]


def fortran_name(enumerator):
    return enumerator + "_ENUM" * (enumerator.lower() in CALLS)


def layout_type(struct):
    short = struct.removeprefix("csparse_")
    return f"c_{short}" if short in MIRRORS else struct


def test_sizes_offsets_and_enumerators_are_the_c_compilers(gfortran, tmp_path):
    pairs = [(name, name + " - 1" * (name in BASES), fortran_name(name)) for name in ENUMERATORS]
    pairs += [(name, f"sizeof({name})", "c_sizeof(CSPARSE_OK)") for name in ENUMS]
    pairs += [(name, f"sizeof({name} *)", f"c_sizeof(a_{name})") for name in HANDLES]
    for name, fields in STRUCTS.items():
        pairs.append((name, f"sizeof({name})", f"c_sizeof(a_{name})"))
        for field in fields:
            ours = f"a_{name}%{field}"
            offset = f"at(c_loc({ours})) - at(c_loc(a_{name}))"
            pairs.append((f"{name}.{field}:offset", f"offsetof({name}, {field})", offset))
            size = f"sizeof((({name} *)0)->{field})"
            pairs.append((f"{name}.{field}:size", size, f"c_sizeof({ours})"))
    assert len(pairs) > 300

    prints = "".join(f'printf("{label} %ld\\n", (long)({c}));\n' for label, c, _ in pairs)
    includes = "#include <csparse/csparse.h>\n#include <stdio.h>\n"
    (tmp_path / "a.c").write_text(f"{includes}int main(void) {{\n{prints}}}\n")
    run("cc", f"-I{ROOT / 'include'}", "a.c", "-o", "in_c", cwd=tmp_path)
    program = [
        "use csparse\nuse csparse_mirrors\nimplicit none",
        *(f"type({layout_type(name)}), target :: a_{name}" for name in [*STRUCTS, *HANDLES]),
        *(f"print '(a, 1x, i0)', '{label}', {fortran}" for label, _, fortran in pairs),
        "contains\ninteger(c_intptr_t) function at(address)\ntype(c_ptr), intent(in) :: address",
        "at = transfer(address, at)\nend function\nend",
    ]
    found = output_of(gfortran, tmp_path, program)
    assert rows_of(found) == rows_of(run("./in_c", cwd=tmp_path))


def settable_fields(struct):
    """Each option with a Fortran value for it, and the number that C must then see, if any."""
    source = (SOURCES / "options.f90").read_text()
    body = re.search(rf"(?s)type, public :: {struct}\n(.*?)end type", source)[1]
    kinds = {
        "integer": ("7", 7),
        "logical": (".true.", 1),
        "character": ("'text'", None),
        "type(c_ptr)": ("c_loc(held)", None),
        "type(csparse_place)": ("csparse_place(memory=7)", 7),
        "type(csparse_pair)": ("[csparse_pair('key', 'value')]", None),
    }
    for field in STRUCTS[struct][1:]:
        declared = re.search(rf"(?m)^ +(.*) :: (.*, )?{field}\b", body)
        assert declared, f"{struct} lacks {field}"
        if declared[1].startswith("procedure"):
            yield field, f"=> {field}", None
        elif field in ("base", "input_base"):
            yield field, "= 1", 2
        else:
            value, number = next(kinds[kind] for kind in kinds if declared[1].startswith(kind))
            yield field, f"= {value}", number


@pytest.mark.parametrize("struct", [name for name in STRUCTS if name.endswith("_options")])
def test_each_option_reaches_its_own_field(gfortran, tmp_path, struct):
    fields = list(settable_fields(struct))
    program = [
        "module callbacks\ncontains\nsubroutine anything() bind(c)\nend subroutine\nend module",
        "use iso_c_binding\nuse callbacks\nuse csparse_support\nimplicit none",
        f"type({struct}) :: options\ntype({layout_type(struct)}), pointer :: c",
        f"type({struct.replace('csparse', 'held')}), target :: held",
        "procedure(csparse_warn_fn), pointer :: warn",
        "procedure(csparse_progress_fn), pointer :: progress",
        "call c_f_procpointer(c_funloc(anything), warn)",
        "call c_f_procpointer(c_funloc(anything), progress)",
        "c => hold(held)\nif (associated(c)) error stop 'absent options must be NULL'",
        "call show()\nif (c%size /= c_sizeof(c)) error stop 'the size is wrong'",
        *(
            f"options = {struct}()\noptions%{name} {value}\ncall show()"
            for name, value, _ in fields
        ),
        "contains\nsubroutine show()\nc => hold(held, options)",
        "print '(*(i0, 1x))', " + ", ".join(f"transfer(c%{name}, 0)" for name, _, _ in fields),
        "end subroutine\nend",
    ]
    defaults, *rows = np.array(rows_of(output_of(gfortran, tmp_path, program)), dtype=int)
    assert not defaults.any()
    for at, ((name, _, number), row) in enumerate(zip(fields, rows, strict=True)):
        assert list(np.flatnonzero(row)) == [at] and number in (None, row[at]), name


def test_the_types_with_strings_have_the_fields_of_c(gfortran, tmp_path):
    """An endpoint's fields are private, and the options have a test of their own."""
    names = [f"csparse_{name}" for name in MIRRORS if not name.endswith(("endpoint", "options"))]
    program = ["use csparse", *(f"type({name}) :: a_{name}" for name in names)]
    program += [f"print *, rank(a_{name}%{field})" for name in names for field in STRUCTS[name]]
    assert len(output_of(gfortran, tmp_path, [*program, "end"]).split()) > 15


def passed_as(declaration):
    """A type of C as gfortran -fc-prototypes spells it, with every level of pointer."""
    stars = declaration.count("*")
    name = re.sub(r"\b(const|struct)\b|\*", "", declaration).strip()
    numbers = {"int64_t": "long", "uint64_t": "long", "size_t": "long", "MPI_Comm": "long"}
    if name in CALLBACKS:
        return "function"
    if name in HANDLES:
        return name + "*" * (stars - 1)
    if name.startswith("cusparse"):
        return "void*" + "*" * stars
    if name.startswith(("DL", "msgpack")) or stars == 2:
        return "void" + "*" * stars
    return ("int" if name in ENUMS else numbers.get(name, layout_type(name))) + "*" * stars


def parameters_of(text):
    pairs = re.findall(r"([^,]*?)(\w+)(?:,|$)", "" if text == "void" else " ".join(text.split()))
    return [(kind.strip(), name.lower()) for kind, name in pairs]


def fortran_prototypes(gfortran, folder, source):
    """gfortran prints `void *` for a c_ptr by reference too, so those are found in the source."""
    printed = run(*gfortran, "-fsyntax-only", "-fc-prototypes", source, cwd=folder)
    printed = re.sub(r"int \(\*(\w+)\)\(\)", r"function \1", re.sub(r"/\*.*?\*/", "", printed))
    text = source.read_text().lower()
    for result, name, parameters in re.findall(r"(?m)^(\w.*?)(csparse_\w+) \((.*)\);", printed):
        short = name.removeprefix("csparse_")
        body = re.search(rf"(?s)(?:function|subroutine) (?:c|csparse)_{short}\(.*?\n +end ", text)
        indirect = re.findall(r"type\(c_ptr\), intent.* :: (.*)", body[0] if body else "")
        found = [
            (kind.replace("const", "").replace(" ", "") + "*" * (each in indirect), each)
            for kind, each in parameters_of(parameters)
        ]
        yield name, (result.replace(" ", ""), found)


def test_the_interfaces_are_the_prototypes_of_c(gfortran, tmp_path):
    found = {}
    for name in "structs.f90", "prototypes.f90", "mpi/mpi_prototypes.f90":
        found.update(fortran_prototypes(gfortran, tmp_path, SOURCES / name))
    assert len(CALLS) == len(re.findall(r"(?m)^CSPARSE_API", CODE))
    for name, (result, parameters) in (CALLS | CALLBACKS).items():
        expected = [(passed_as(kind), each) for kind, each in parameters_of(parameters)]
        if name in CALLBACKS:  # they take bytes as integers, and a text by its address
            chars = "void*" if name == "csparse_warn_fn" else "signedchar*"
            expected = [(kind.replace("char*", chars), each) for kind, each in expected]
        if name in ("csparse_new_buffer", "csparse_fixed_buffer"):  # they keep the addresses
            expected = [("void*" if "*" in kind else kind, each) for kind, each in expected]
        assert found.get(name) == (passed_as(result).replace("char*", "void*"), expected), name


@pytest.mark.usefixtures("gfortran")
@pytest.mark.parametrize("module", ["csparse", "csparse_mpi"])
def test_the_module_has_the_names_of_c_and_two_more(module):
    path = BUILD / "modules" / f"{module}.mod"
    if module == "csparse_mpi" and not (BUILD / "libcsparse_mpi.so").exists():
        pytest.skip("this build has no MPI")
    # The third section of gfortran's module file has the generic names, and the last the others.
    sections = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    found = {name.lower() for name in re.findall(r"'([a-zA-Z]\w*)'", sections[2] + sections[-1])}
    modules = {each.stem for each in path.parent.glob("*.mod")}
    expected = {*STRUCTS, *HANDLES, *CALLBACKS, "csparse_pair", "csparse_text"}
    expected |= {name for name in CALLS if "_mpi_" not in name or module == "csparse_mpi"}
    expected |= {fortran_name(name).lower() for name in ENUMERATORS}
    assert found - modules == expected


def test_the_programs_make_every_call():
    text = "".join(path.read_text() for path in PROGRAMS.glob("*.f90"))
    assert [name for name in CALLS if f"{name}(" not in text] == []


@pytest.fixture(scope="module")
def calls(gfortran, tmp_path_factory):
    names = "support", "matrices", "computing", "transfers", "main"
    sources = [PROGRAMS / f"{name}.f90" for name in names]
    folder = tmp_path_factory.mktemp("fortran")
    return build(gfortran, folder, "-Wno-compare-reals", "-fopenmp", *sources)


@pytest.mark.parametrize("name", re.findall(r"case \('(\w+)", (PROGRAMS / "main.f90").read_text()))
def test_calls(calls, tmp_path, name):
    assert run(calls, name, cwd=tmp_path) == ""


def build_with_mpi(gfortran, folder, *arguments):
    libraries = BUILD / "libcsparse_mpi_fortran.a", BUILD / "libcsparse_mpi.so"
    if not (libraries[0].exists() and shutil.which("mpifort") and shutil.which("mpirun")):
        pytest.skip("needs mpifort, mpirun and a build with MPI")
    return build(["mpifort", *gfortran[1:]], folder, *arguments, *libraries)


def run_on_ranks(ranks, program, cwd):
    line = "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", ranks
    local = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
    return run(*line, program, cwd=cwd, env=local | os.environ, stdin=subprocess.DEVNULL)


def test_mpi_calls(gfortran, tmp_path):
    sources = PROGRAMS / "support.f90", PROGRAMS / "ranks.f90"
    run_on_ranks(2, build_with_mpi(gfortran, tmp_path, "-Wno-compare-reals", *sources), tmp_path)
    with (tmp_path / "a.csp").open("rb") as file:
        assert list(read_csp.read(file).values) == [2, -1, 3, 5, 7]


@pytest.mark.parametrize(
    ("sound", "unsound"),
    [
        ("view = csparse_host_vector(kept)", "view = csparse_host_vector(2*kept)"),
        ("view = csparse_host_vector(kept)", "view = csparse_host_vector(plain)"),
        (
            "s = csparse_csr_borrow(A, 1, 1, i, i, kept)",
            "s = csparse_csr_borrow(A, 1, 1, i, i, plain)",
        ),
        ("call csparse_destroy(A)", "call csparse_plan_destroy(A)"),
    ],
)
def test_a_temporary_or_a_wrong_handle_does_not_compile(gfortran, tmp_path, sound, unsound):
    start = "use csparse\ntype(csparse_matrix) A\ntype(csparse_dense) view\ninteger s\n"
    start += "integer, target :: i(2)\nreal, target :: kept(2)\nreal plain(2)\n"
    for status, statement in enumerate([sound, unsound]):
        (tmp_path / "a.f90").write_text(f"{start}{statement}\nend\n")
        run(*gfortran[:2], "-fsyntax-only", "a.f90", cwd=tmp_path, status=status)


def test_the_programs_of_the_manual_run(gfortran, tmp_path):
    assert list(MANUAL) == ["first", "row_sums", "symmetric", "restart"]
    printed = [output_of(gfortran, tmp_path, [MANUAL[name]]) for name in list(MANUAL)[:3]]
    assert [list(map(float, each.split())) for each in printed] == [[14, 30], [5, 3], [14, 31]]


@pytest.mark.parametrize(
    ("making", "sums"),
    [
        (["csc_create(A, 2, 2, [0, 1, 3], [0, 0, 1], [4., 1., 3.], base=0)"], [5, 3]),
        (["csr_create(A, 2_8, 2_8, [1_8, 3_8, 4_8], [1_8, 2_8, 2_8])"], [2, 1]),
        (
            [
                "csr_create(A, 2, 2, [1, 2, 4], [1, 1, 2], [4, 1, 3])",
                "set_settings(A, csparse_settings(kind=CSPARSE_SYMMETRIC))",
            ],
            [5, 4],
        ),
    ],
)
def test_the_row_sums_of_the_manual_are_right_for_any_file(gfortran, tmp_path, making, sums):
    steps = [*making, "save(A, 'A.csp')"]
    lines = [f"if (csparse_{step} /= CSPARSE_OK) error stop" for step in steps]
    output_of(gfortran, tmp_path, ["use csparse\ntype(csparse_matrix) A", *lines, "end"])
    assert list(map(float, output_of(gfortran, tmp_path, [MANUAL["row_sums"]]).split())) == sums


def test_the_restart_of_the_manual_gives_each_rank_its_own_points(gfortran, tmp_path):
    saving = [
        "use csparse\ntype(csparse_matrix) A\ntype(csparse_writer) file\ninteger i, s",
        "s = csparse_csr_create(A, 5, 5, [(i, i=1, 6)], [(i, i=1, 5)], [(1d0, i=1, 5)])",
        "s = csparse_writer_open(file, 'old.csp')",
        "s = csparse_writer_add(file, A, csparse_write_options(name='A'))",
        "s = csparse_writer_add_dense(file, [(1d0*i, i=1, 15)], csparse_write_options(name='u'))",
        "if (csparse_writer_commit(file) /= CSPARSE_OK) error stop\nend",
    ]
    output_of(gfortran, tmp_path, saving)
    (tmp_path / "a.f90").write_text(MANUAL["restart"])
    run_on_ranks(2, build_with_mpi(gfortran, tmp_path, "a.f90"), tmp_path)
    assert list(entries_of(tmp_path / "new.csp")["u"].data[:, 0]) == list(range(1, 16))


def entries_of(path):
    with path.open("rb") as file:
        return {entry.name: entry for entry in read_csp.read_entries(file)}


def heat_after(steps):
    """What checkpoint.f90 computes: u, and each row's coupling to its neighbours."""
    u, coupling = (np.arange(1000) % 100 < 10) * 1.0, np.full(1000, 0.25)
    for _ in range(steps):
        u = (1 - 2 * coupling) * u + coupling * (np.roll(u, 1) + np.roll(u, -1))
        coupling = coupling * (1 - u / 1000)
    return u, coupling


def test_a_killed_solver_restarts_to_the_same_bits(gfortran, tmp_path):
    solver = build(gfortran, tmp_path, ROOT / "docs" / "examples" / "checkpoint.f90")
    run(solver, "whole.csp", cwd=tmp_path)
    run(solver, "killed.csp", 270, cwd=tmp_path, status=-signal.SIGKILL)
    # This kill comes as a checkpoint is being written, so that one may or may not be kept.
    second = run(solver, "killed.csp", 400, cwd=tmp_path, status=-signal.SIGKILL)
    third = run(solver, "killed.csp", cwd=tmp_path)
    assert re.match("starting from step (200|250)\n", second)
    assert re.match("starting from step (350|400)\n", third)

    whole, killed = entries_of(tmp_path / "whole.csp"), entries_of(tmp_path / "killed.csp")
    names = [f"{what} {step}" for step in range(0, 501, 50) for what in ("A", "u", "step")]
    assert list(whole) == list(killed) == names
    for name in names[1:]:
        assert killed[name].data.tobytes() == whole[name].data.tobytes(), name
    u, coupling = heat_after(500)
    np.testing.assert_allclose(killed["u 500"].data[:, 0], u, rtol=1e-12)
    np.testing.assert_allclose(killed["A 500"].data[1::3], coupling, rtol=1e-12)
    assert killed["A 0"].data.base == 1 and killed["u 500"].metadata == {"unit": "K"}


@pytest.mark.usefixtures("gfortran")
def test_the_c_library_needs_no_fortran_runtime(tmp_path):
    needed = run("readelf", "--dynamic", BUILD / "libcsparse.so", cwd=tmp_path)
    assert "libc.so" in needed and "fortran" not in re.sub(r".*PATH.*", "", needed)
