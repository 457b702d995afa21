"""PETSc's binary files, judged against its own reader and writer, PetscBinaryIO."""

import itertools

import numpy as np
import pytest
import scipy.sparse
from support import (
    QUICK,
    assert_same_bits,
    call,
    cast,
    check_exported_descriptors,
    data_files,
    load_dense,
    load_matrix,
    peek,
    petsc_io,
    with_warnings,
    writing,
)

import csparse
from csparse._c import Dense, Type

petsc = pytest.importorskip("PetscBinaryIO", reason="tests/run.sh fetches PETSc's reader")

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
SCALARS = ["f4", "f8", "c8", "c16"]
MATRIX_CLASS = 1211216


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.petsc"


def petsc_reads(path, dtype="f8", bits=32):
    with path.open("rb") as file:
        assert petsc_io(dtype, bits).readObjectType(file) == "Mat"
        shape, (offsets, indices, values) = petsc_io(dtype, bits).readMatSparse(file)
    arrays = (values.astype(dtype), indices.astype("i8"), offsets.astype("i8"))
    return scipy.sparse.csr_array(arrays, shape=shape)


def one_row(values):
    return scipy.sparse.csr_array((values, np.arange(len(values)), [0, len(values)]))


def petsc_writes(path, matrix, bits=32, then=()):
    objects = [scipy.sparse.csr_matrix(matrix), *then]
    petsc_io(matrix.dtype.str[1:], bits).writeBinaryFile(str(path), objects)


def refusal(path, **options):
    with pytest.raises(csparse.Error) as caught:
        load_matrix(path, **options)
    return caught.value


@pytest.mark.parametrize("source", data_files("petsc"))
def test_public_files_load_as_in_petsc(source):
    name = source.name
    if name.endswith("_x0"):
        (vector,) = petsc_io().readBinaryFile(str(source))
        np.testing.assert_array_equal(load_dense(source)[:, 0], vector)
        return
    size = 4 if "float32" in name else 8
    dtype = f"c{2 * size}" if "complex" in name else f"f{size}"
    expected = petsc_reads(source, dtype, 64 if "int64" in name else 32)
    assert_same_bits(csparse.load(source).to_scipy(), expected)


@pytest.mark.parametrize(("dtype", "bits"), list(itertools.product(SCALARS, [32, 64])))
def test_every_build_goes_both_ways(path, dtype, bits):
    matrix = scipy.sparse.random_array((900, 700), density=0.25, format="csr", dtype=dtype, rng=1)
    for then in [], [np.ones(900).view(petsc.Vec)]:
        petsc_writes(path, matrix, bits, then)
        found = csparse.load(path)
        assert_same_bits(found.to_scipy(), matrix)
        assert found._handle.info.index_type == peek(path).index_type == Type[f"I{bits}"]
    csparse.save(path, found, no_fsync=True)
    wide = "c16" if dtype[0] == "c" else "f8"
    assert_same_bits(petsc_reads(path, wide, bits), matrix.astype(wide))


def everyday_values(random, count):
    yield random.normal(size=count)
    yield random.normal(size=count) * 10.0 ** random.integers(-12, 12, count)
    yield random.normal(size=count).astype("f4").astype("f8")
    yield random.integers(-1000, 1000, count) / 10
    yield random.integers(2**40, size=count).astype("f8")
    yield random.normal() * (1 + random.integers(9, size=count) * 2.0**-52)
    yield random.normal() * random.choice([4, -1], count)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_a_guess_is_right_or_asks_for_the_option(path, dtype):
    random, asked, tried = np.random.default_rng(1), 0, 0
    for count in [1, 2, 3, 5, 20, 100, 5000] * 5:
        for real in everyday_values(random, count):
            values = real * (1 + 1j * random.normal(size=count)) if dtype[0] == "c" else real
            matrix = one_row(values.astype(dtype))
            petsc_writes(path, matrix)
            try:
                found = csparse.load(path)
            except csparse.Error as error:
                assert "petsc_scalar" in str(error) and dtype != "f8"
                found = csparse.load(path, petsc_scalar=dtype)
                asked += count >= 20
            tried += count >= 20
            assert_same_bits(found.to_scipy(), matrix)
    assert asked <= tried / 20


def test_single_precision_complex_is_known_or_else_warned_of(path):
    random, warned, tried = np.random.default_rng(1), 0, 0
    for count in [20, 100, 5000] * 5:
        for real in everyday_values(random, count):
            matrix = one_row((real * (1 + 1j * random.normal(size=count))).astype("c8"))
            petsc_writes(path, matrix)
            found, warnings = with_warnings(load_matrix, path)
            if warnings:
                assert "petsc_scalar" in warnings[0]
                found, again = with_warnings(load_matrix, path, petsc_scalar="complex64")
                assert not again
            warned, tried = warned + bool(warnings), tried + 1
            assert_same_bits(found.to_scipy(), matrix)
    assert warned <= tried / 3


def test_complex_stencils_with_a_narrow_real_part_are_known(path):
    random, off = np.random.default_rng(3), np.ones(200)
    for _ in range(30):
        u = random.random(200)
        for diagonals in (
            [-off, 2 - (0.05 + 0.05 * u) * (1 + 0.01j), -off],
            [-off, 4 - 1e-3 * u * (1 + 0.1j), -off],
            [(1 + 0.1 * u) * (1 + 1e-4j)],
            [np.exp(0.3j * u)],
            [np.exp(0.3j * np.linspace(0, 1, 200))],
            [-0.5j * off, 1 + 1j * u, -0.5j * off],
        ):
            matrix = one_row(np.ravel(diagonals, "F").astype("c8"))
            petsc_writes(path, matrix)
            assert_same_bits(csparse.load(path).to_scipy(), matrix)


def structured_doubles(random):
    """Values whose last 32 bits are far from random."""
    i = np.arange(1, 21)
    yield 1e6 + i + 0.1 + i / 3001
    yield np.tile([-1, 2 - 1 / 144, -1], 100)[1:-1]
    for n in range(3, 200):
        h, dt = 1 / n, random.uniform(1e-4, 1e-1)
        yield np.tile([-1, 2 - h * h * random.integers(1, 50), -1], 30)
        yield np.tile([-dt / h**2, 1 + 2 * dt / h**2, -dt / h**2], 30)
        yield np.tile([-1, -1, 4 + random.uniform(), -1, -1], 30) / h**2
    for _ in range(150 if QUICK else 1500):
        i = np.arange(1, random.choice([5, 13, 20, 50, 300]))
        start, step = 10.0 ** random.integers(10), random.choice([1, 2, 0.5, 0.25, 1000])
        yield start + step * i + random.integers(100) / 100 + i / random.integers(3, 10**6)
        yield 1e6 + i * i / 2 + random.random() + i / 30001
        yield 1e5 + random.integers(9999, size=len(i)) + random.random() + i / 30001


def test_double_precision_wins_wherever_it_is_sound(path):
    for values in structured_doubles(np.random.default_rng(2)):
        matrix = one_row(values)
        csparse.save(path, matrix, no_fsync=True)
        assert_same_bits(csparse.load(path).to_scipy(), matrix)


def test_a_dense_entry_gets_the_integers_of_the_default_build(command, path):
    dense, source = A.toarray(), path.with_name("a.csp")
    with writing(source, no_fsync=True) as file:
        view = Dense(dense.ctypes.data, 2, 3, 3, Type.F64, 1)
        call("writer_add_dense", file, view, None)
    for options, bits in ([], 32), (["--index-width", "64"], 64):
        command("convert", source, path, *options)
        assert_same_bits(petsc_reads(path, bits=bits), A)


def test_the_option_decides_but_cannot_contradict_the_size(path):
    matrix = A.astype("c8")
    petsc_writes(path, matrix)
    assert_same_bits(csparse.load(path, petsc_scalar="complex64").to_scipy(), matrix)
    assert "8 bytes each" in str(refusal(path, petsc_scalar="float32"))
    assert refusal(path, petsc_scalar="int32").status == "BAD_ARGUMENT"
    path.write_bytes(path.read_bytes() + b"a trailer")
    assert "petsc_scalar" in str(refusal(path))
    assert_same_bits(csparse.load(path, petsc_scalar="complex64").to_scipy(), matrix)


def write_raw(path, integers, values):
    path.write_bytes(np.array([MATRIX_CLASS, *integers], ">i4").tobytes() + bytes(values))


def test_dense_and_uncounted_matrices_load(path):
    write_raw(path, [2, 3, -1], A.toarray().astype(">f8").tobytes())
    assert_same_bits(load_matrix(path).to_scipy(), A)
    write_raw(path, [2, 3, 2**31 - 1, 2, 1, 0, 2, 1], A.data.astype(">f8").tobytes())
    assert_same_bits(csparse.load(path).to_scipy(), A)


THIRD_AS_QUAD = bytes.fromhex("3ffd" + "55" * 14)


@pytest.mark.parametrize(
    ("integers", "values", "status", "words"),
    [
        ([1, 1, 1, 1, 0], THIRD_AS_QUAD, "UNSUPPORTED", "__float128"),
        ([1, 1, 1, 1, 0], THIRD_AS_QUAD * 2, "UNSUPPORTED", "complex __float128"),
        ([1, 1, 1, 1, 1], 8, "CORRUPT", "indices[0] is 1"),
        ([2, 1, 1, -1, 2, 0], 8, "CORRUPT", "row 0 has the length -1"),
        ([2, 1, 1, 0, 0, 0], 8, "CORRUPT", "add up to 0"),
        ([-2, 1, 0], 0, "CORRUPT", "-2"),
        ([2**31 - 1, 1, 2**31 - 2], 0, "TRUNCATED", "ends at byte 16"),
    ],
)
def test_bad_files_are_refused_with_the_cause(path, integers, values, status, words):
    write_raw(path, integers, values)
    error = refusal(path)
    assert words in str(error) and error.status == status


def test_a_file_cut_anywhere_is_refused(path):
    petsc_writes(path, one_row(np.array([2, -1, 0.1, 1 / 3])))
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        assert refusal(path).status in ("TRUNCATED", "WRONG_FORMAT", "UNSUPPORTED")


def test_an_export_applies_the_descriptor_and_the_base(path, place):
    check_exported_descriptors(path, place, lambda path: petsc_reads(path, "c16"))


def test_an_export_sorts_and_adds_up_without_changing_a_number(path):
    stored = scipy.sparse.csr_array((np.array([100, 7, 100], "i1"), [2, 0, 2], [0, 3]))
    stored.indices, stored.indptr = stored.indices.astype("i4"), stored.indptr.astype("i4")
    matrix = csparse.Matrix(stored)
    pattern = cast(matrix, "pattern")
    for given, expected in (matrix, [7.0, 0, 200]), (pattern, [1.0, 0, 2]):
        csparse.save(path, given, no_fsync=True)
        assert_same_bits(petsc_reads(path), scipy.sparse.csr_array(np.array([expected])))
    before = path.read_bytes()
    with pytest.raises(csparse.Error, match="9007199254740993"):
        csparse.save(path, one_row(np.array([2**60, 2**53 + 1])))
    assert path.read_bytes() == before


def test_pipes_carry_it_both_ways(command, path):
    petsc_writes(path, A, 64)
    data = path.read_bytes()
    assert command("convert", "-", "-", "--format", "petsc", input=data).stdout == data


@pytest.mark.parametrize(("dtype", "written"), [("f4", "f8"), ("c8", "c16")])
def test_duplicates_add_up_in_the_precision_that_is_written(path, dtype, written):
    values = np.array([2.0**24, 1, 2.0**127, 2.0**127], dtype)
    matrix = scipy.sparse.csr_array((values, np.int32([0, 0, 1, 1]), np.int32([0, 4])))
    csparse.save(path, matrix, no_fsync=True)
    assert petsc_reads(path, written).data.tolist() == [2.0**24 + 1, 2.0**128]


@pytest.mark.parametrize(("dtype", "words"), [("f8", 6), ("c16", 4), ("c8", 4)])
def test_a_named_type_is_read_although_a_value_looks_like_the_next_object(path, dtype, words):
    bits = np.full(words, 0x3FF00000, ">u4")
    bits[words // 2] = MATRIX_CLASS
    matrix = one_row(bits.view(">" + dtype).astype(dtype))
    petsc_writes(path, matrix)
    found = csparse.load(path, petsc_scalar=dtype)
    assert_same_bits(found.to_scipy(), matrix)
