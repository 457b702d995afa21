"""Memory and reading stay in step with the job, however large the shape or the rest of the file."""

import ctypes
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import read_csp
import scipy.sparse
from commands import write
from support import (
    assert_same_bits,
    build_folder,
    call,
    copy_of,
    example_to_scipy,
    load_matrix,
    write_options,
    writing,
)

import csparse
from csparse import _c
from csparse._c import Dense, Type

pytestmark = pytest.mark.usefixtures("empty_folder")

ROOT = Path(__file__).parents[2]
ONE_MIB = ["--limits", "max_bytes=1048576"]


def bytes_read():
    """By this process and the children that it has waited for."""
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


def three_entries(shape, layout):
    arrays = (np.ones(3), np.int32([0, 5, max(shape) - 1]), np.int32([0, 3]))
    return csparse.Matrix(getattr(scipy.sparse, f"{layout}_array")(arrays, shape=shape))


def test_the_command_holds_what_it_makes_to_max_bytes(command):
    with writing("dense.csp", no_fsync=True) as file:
        tall = Dense(None, 10**8, 0, 10**8, Type.F64)
        call("writer_add_dense", file, tall, None)
    with writing("update.csp", no_fsync=True) as file:
        wide = three_entries((1, 2 * 10**8), "csr")
        call("writer_add", file, wide, None)
        call("writer_add", file, wide, write_options(name="step", values_only=True))
    csparse.save("tall.csp", three_entries((2 * 10**8, 1), "csc"), no_fsync=True)
    for line in (
        ["convert", "dense.csp", "a.mtx"],
        ["diff", "dense.csp", "dense.csp"],
        ["convert", "update.csp", "a.csp", "--name", "step", "--layout", "csc"],
        ["convert", "tall.csp", "a.PETSc"],
        ["convert", "tall.csp", "-", "--format", "petsc"],
    ):
        assert b"(max_bytes)" in command(*line, *ONE_MIB, status=1).stderr
    command("convert", "update.csp", "a.csp", *ONE_MIB)
    command("convert", "tall.csp", "a.npz", *ONE_MIB)


def test_what_is_decoded_and_not_kept_has_a_limit():
    zeros = scipy.sparse.csc_array((np.zeros(10**6), np.zeros(10**6, "i4"), np.int32([0, 10**6])))
    with writing("a.csp", no_fsync=True) as file:
        call("writer_add", file, three_entries((1, 9), "csr"), None)
        call("writer_add", file, csparse.Matrix(zeros), write_options(name="large"))
    for read in (
        lambda **options: load_matrix("a.csp", max_bytes=1000, **options),
        lambda **options: csparse.verify("a.csp", **options),
        lambda **options: load_matrix("a.csp", 0, 0, name="large", **options),
    ):
        read(max_inflated_bytes=13 * 10**6)
        with pytest.raises(csparse.Error, match="max_inflated_bytes") as caught:
            read(max_inflated_bytes=11 * 10**6)
        assert caught.value.status == "OVER_LIMIT"
    load_matrix("a.csp", name="large", max_inflated_bytes=1)


def test_verify_needs_no_memory_for_rows_that_are_only_claimed():
    rows = 10**15
    write("real.mtx", f"real symmetric | {rows} {rows} 1 | 7 3 1.5")
    write("integer.mtx", f"integer general | {rows} {rows} 1 | 7 3 1")
    np.savez("a.npz", format="coo", shape=(rows, rows), row=[6], col=[2], data=[1])
    write("a.petsc", np.array([1211216, rows, 0, -1], ">i8").tobytes())
    for path in "real.mtx", "integer.mtx", "a.npz", "a.petsc":
        csparse.verify(path)
        for refused in (
            lambda p=path: load_matrix(p),
            lambda p=path: csparse.verify(p, max_bytes=99),
        ):
            with pytest.raises(csparse.Error, match="max_bytes"):
                refused()
    with pytest.raises(csparse.Error, match="line 3"):
        csparse.verify(write("bad.mtx", f"real general | {rows} 3 1 | 7 4 1.5"))
    for size in 9, rows:
        write("sum.mtx", f"integer general | {size} 9 3 | 7 3 {2**62} | 1 1 1 | 7 3 {2**62}")
        data = np.int8([100, 1, 100])
        np.savez("sum.npz", format="coo", shape=(size, 9), row=[6, 0, 6], col=[2, 0, 2], data=data)
        for path in "sum.mtx", "sum.npz":
            with pytest.raises(csparse.Error, match=r"2 entries at row 6, column 2 .* not fit"):
                csparse.verify(path)


def test_the_default_limit_is_the_memory_of_the_process():
    memory = _c.library.csparse_host_memory
    memory.restype = ctypes.c_int64
    total = int(re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())[1]) * 1024
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 < memory() <= total
    with pytest.raises(csparse.Error, match=f"limit of {memory()} "):
        load_matrix(write("a.mtx", f"real general | {10**15} 1 0"))


def numbered(number):
    """Matrices of one shape and nnz, each with a pattern of its own."""
    arrays = (
        np.array([1.0, number]),
        np.int32([number // 100, 100 + number % 100]),
        np.int32([0, 2]),
    )
    return scipy.sparse.csr_array(arrays, shape=(1, 200))


def test_converting_updates_reads_each_matrix_a_few_times(command):
    count = 600
    order = np.random.default_rng(1).permutation(count)
    with writing("a.csp", no_fsync=True) as file:
        for i in range(count):
            call("writer_add", file, csparse.Matrix(numbered(i)), write_options(name=f"A{i}"))
        for i in order:
            update = write_options(name=f"step{i}", values_only=True)
            call("writer_add", file, csparse.Matrix(2 * numbered(i)), update)
    before = bytes_read()
    command("convert", "a.csp", "b.csp", "--layout", "csc", "--no-fsync")
    assert bytes_read() - before < 10 * Path("a.csp").stat().st_size
    with open("b.csp", "rb") as file:
        entries = read_csp.read_entries(file)
    for i, update in zip(order, entries[count:], strict=True):
        assert_same_bits(example_to_scipy(entries[i].data), numbered(i).tocsc())
        assert update.pattern == read_csp.pattern_digest(entries[i].data)
        assert update.data.tolist() == [2, 2 * i]


def test_the_digest_of_a_pattern_is_that_of_the_format(place):
    digest = ctypes.c_uint64()
    matrix = copy_of(numbered(7), place, base=1)
    call("pattern_digest", ctypes.byref(digest), matrix)
    csparse.save("a.csp", matrix, no_fsync=True)
    with open("a.csp", "rb") as file:
        assert digest.value.to_bytes(8, "big") == read_csp.pattern_digest(read_csp.read(file))


RECIPE = """
#include <csparse/csparse.h>
#include <stdio.h>
static void use(const csparse_matrix *A)
{ printf("%g\\n", *(double *)csparse_get_arrays(A).values); }
int main(void) { csparse_matrix *A; {code} csparse_destroy(A); }
"""


def test_the_time_stepping_recipe_reads_each_step_once():
    page = (ROOT / "docs" / "checkpoints.md").read_text()
    code = next(each for each in re.findall(r"(?s)```c\n(.*?)```", page) if "steps.csp" in each)
    library = build_folder() / "libcsparse.so.0"
    if "libasan" in subprocess.check_output(["ldd", library], text=True):
        pytest.skip("the recipe is built without a sanitizer")
    Path("a.c").write_text(RECIPE.replace("{code}", code))
    link = [library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", f"-I{ROOT / 'include'}", "a.c", *link], check=True)
    with writing("steps.csp", no_fsync=True) as file:
        for step in range(41):
            matrix = csparse.Matrix(scipy.sparse.eye_array(20_000, format="csr") * (step + 1))
            options = write_options(name=str(step), values_only=step > 0, compression="none")
            call("writer_add", file, matrix, options)
    before = bytes_read()
    assert subprocess.check_output("./a.out").split() == [b"%d" % n for n in range(2, 42)]
    assert bytes_read() - before < 1.2 * Path("steps.csp").stat().st_size
