"""PETSc files of several objects, judged against PetscBinaryIO."""

import itertools
import time

import numpy as np
import pytest
import scipy.sparse
from support import (
    assert_same_bits,
    data_files,
    kinds_in,
    load_dense,
    load_matrix,
    names_in,
    petsc_io,
    with_warnings,
)

import csparse

petsc = pytest.importorskip("PetscBinaryIO", reason="tests/run.sh fetches PETSc's reader")

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
B = np.array([1.5, 2.5])
PETSC = {"format": "petsc", "no_fsync": True}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.petsc"


def append(path, objects, dtype="f8", bits=32):
    """Arrays of integers become index sets."""

    def wrapped(each):
        if scipy.sparse.issparse(each):
            return scipy.sparse.csr_matrix(each)
        return each.view(petsc.IS if each.dtype.kind == "i" else petsc.Vec)

    with path.open("ab") as file:
        petsc_io(dtype, bits).writeBinaryFile(file, map(wrapped, objects))


def noise(count, dtype):
    real, imaginary = np.random.default_rng(count).normal(size=(2, count))
    return (real + 1j * imaginary if dtype[0] == "c" else real).astype(dtype)


def assert_holds(path, name, expected, **options):
    if scipy.sparse.issparse(expected):
        assert_same_bits(load_matrix(path, name=name, **options).to_scipy(), expected)
    else:
        found = load_dense(path, name=name, **options)
        np.testing.assert_array_equal(found, expected[:, None], strict=True)


def refusal(path, call=load_matrix, **options):
    with pytest.raises(csparse.Error) as caught:
        call(path, **options)
    return caught.value


@pytest.mark.parametrize("source", data_files("petsc", "*-*") + data_files("dialects", "tiny_*"))
def test_public_systems_load_as_in_petsc(source):
    size = 4 if "float32" in source.name else 8
    dtype = f"c{2 * size}" if "complex" in source.name else f"f{size}"
    bits, objects = 64 if "int64" in source.name else 32, []
    with source.open("rb") as file:
        while file.peek():
            # The vectors after the right-hand side spell words, and are real in complex files too.
            each = dtype if len(objects) < 2 else f"f{size}"
            reader = petsc_io(each, bits)
            is_matrix = reader.readObjectType(file) == "Mat"
            objects.append(reader.readMat(file) if is_matrix else reader.readVec(file).astype(each))
    assert len(names_in(source)) == len(objects)
    for (number, vector), scalar in itertools.product(enumerate(objects[1:]), [None, dtype]):
        assert_holds(source, f"Vec_{number}", np.asarray(vector), petsc_scalar=scalar)


@pytest.mark.parametrize(
    ("dtype", "bits"), [*itertools.product(["f4", "f8", "c8", "c16"], [32, 64])]
)
def test_every_object_has_its_name_and_the_type_of_the_build(path, dtype, bits):
    objects = {
        "Vec_0": np.zeros(6, dtype),
        "Mat_0": scipy.sparse.csr_array(noise(100, dtype).reshape(10, 10)),
        "IS_0": np.arange(3),
        "Vec_1": np.ones(1, dtype),
        "Vec_2": np.ones(0, dtype),
        "Mat_1": A.astype(dtype),
        "Vec_3": noise(70_000, dtype),
        "Vec_4": np.zeros(4, dtype),
    }
    append(path, objects.values(), dtype, bits)
    del objects["IS_0"]
    kinds = {name: "dense" if "Vec" in name else "matrix" for name in objects}
    assert [*kinds_in(path).items()] == [*kinds.items()]
    for name, expected in objects.items():
        assert_holds(path, name, expected)
    assert_holds(path, "", objects["Mat_0"])
    assert "index set" in str(refusal(path, name="IS_0"))
    csparse.verify(path)


def test_a_lone_object_has_no_name(path):
    for each in A, B:
        path.unlink(missing_ok=True)
        append(path, [each])
        assert names_in(path) == [""]
        assert_holds(path, "", each)


def test_a_later_dense_matrix_is_a_matrix(path):
    append(path, [B])
    dense = np.array([1211216, 2, 3, -1], ">i4").tobytes() + A.toarray().astype(">f8").tobytes()
    path.write_bytes(path.read_bytes() + dense)
    (entry,) = (each for each in csparse.entries(path) if each.name == "Mat_0")
    assert (kinds_in(path)["Mat_0"], entry.kind) == ("matrix", "dense")
    assert_holds(path, "", A)


@pytest.mark.parametrize("builds", [*itertools.permutations(["f4", "f8", "c8", "c16"], 2)])
def test_another_tool_may_have_added_objects(path, builds):
    matrix = scipy.sparse.csr_array(noise(100, builds[0]).reshape(10, 10))
    vector = noise(200, builds[1])
    append(path, [matrix], builds[0], 32)
    append(path, [vector, vector], builds[1], 64)
    for name, expected in ("Mat_0", matrix), ("Vec_0", vector), ("Vec_1", vector):
        assert_holds(path, name, expected)


def test_a_real_vector_that_ends_a_complex_file_needs_the_option(path):
    append(path, [A], "c16")
    append(path, [B])
    assert "petsc_scalar" in str(refusal(path, name="Vec_0"))
    for name, expected in ("Mat_0", A.astype("c16")), ("Vec_0", B):
        assert_holds(path, name, expected, petsc_scalar="float64")


def test_complex_vectors_put_the_first_matrix_in_doubt(path):
    append(path, [A, noise(100, "c8")], "c8")
    assert "could also be c64" in with_warnings(load_matrix, path)[1][0]
    assert_holds(path, "", A.astype("c8"), petsc_scalar="complex64")


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_a_cut_in_a_later_object_spares_those_before(path, dtype):
    vector = noise(8, dtype)
    append(path, [A, vector], dtype)
    start = path.stat().st_size
    append(path, [vector], dtype)
    whole = path.read_bytes()
    for size in range(start + 1, len(whole)):
        path.write_bytes(whole[:size])
        assert names_in(path) == ["Mat_0", "Vec_0"]
        assert_holds(path, "Vec_0", vector)
        assert refusal(path, csparse.verify).status == "TRUNCATED"


@pytest.mark.parametrize(
    ("integers", "name", "status"),
    [
        ([1211219, 5, 6], "Bag_0 and the rest", "UNSUPPORTED"),
        ([1211214, -1], "Vec_1", "CORRUPT"),
        ([1211216, 1, -1, 0], "Mat_1", "CORRUPT"),
        ([1211218, 9, 0], "IS_0", "TRUNCATED"),
        ([7, 7, 7], "the rest", "CORRUPT"),
    ],
)
def test_what_cannot_be_read_is_named(path, integers, name, status):
    append(path, [A, B])
    path.write_bytes(path.read_bytes() + np.array(integers, ">i4").tobytes())
    found, told = with_warnings(names_in, path)
    assert found == ["Mat_0", "Vec_0"] and f"'{name}'" in told[0]
    assert refusal(path, name=name).status == status
    assert_holds(path, "Vec_0", B)


def test_limits_hold_for_vectors(path):
    append(path, [np.ones(100), B, B])
    for limit in {"max_bytes": 799}, {"max_dimension": 99}:
        assert next(iter(limit)) in str(refusal(path, load_dense, **limit))
    assert "max_entries" in str(refusal(path, csparse.entries, max_entries=2))


def test_time_is_linear_in_the_objects(path):
    append(path, [B])
    one = path.read_bytes()

    def seconds(count):
        path.write_bytes(one * count)
        start = time.process_time()
        assert_holds(path, f"Vec_{count - 1}", B)
        return time.process_time() - start

    assert seconds(50_000) < 30 * seconds(5000) + 0.1


@pytest.mark.parametrize(
    ("vector", "index_type", "asked", "dtype", "bits"),
    [
        (B, "i4", 0, "f8", 32),
        (np.int8([1, -2]), "i8", 0, "f8", 64),
        (noise(40_000, "c8"), "i8", 32, "c16", 32),
        (B.astype("f2"), "i4", 64, "f8", 64),
    ],
)
def test_a_system_is_written_with_one_width_and_one_scalar(
    path, vector, index_type, asked, dtype, bits
):
    matrix = A.tocsc()
    matrix.indices, matrix.indptr = (
        matrix.indices.astype(index_type),
        matrix.indptr.astype(index_type),
    )
    items = {"x": B, "A": matrix, "block": A.toarray(), "b": vector}
    csparse.save(path, items, petsc_integer_bits=asked, **PETSC)
    x, *matrices, b = petsc_io(dtype, bits).readBinaryFile(str(path), mattype="sparse")
    assert (x.tolist(), b.tolist()) == (B.tolist(), vector.tolist())
    for shape, arrays in matrices:
        assert shape == A.shape
        assert [each.tolist() for each in arrays] == [[0, 2, 3], [0, 2, 1], [1, 2, 3]]


def test_what_does_not_fit_is_refused_by_name(path):
    def save(path, item, **options):
        csparse.save(path, {"b": B, "big": item}, **PETSC, **options)

    wide = scipy.sparse.csr_array((1, 2**31))
    assert "big: integers of 32 bits" in str(refusal(path, save, item=wide, petsc_integer_bits=32))
    assert "big: PETSc's values are f64" in str(refusal(path, save, item=np.array([2**53 + 1])))
    assert not path.exists()
