"""MATLAB files, against SciPy and against files of version 7.3 that h5py lays out."""

import ctypes as c
import fcntl
import os
import resource
import signal
import struct
import zlib
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import (
    assert_same_bits,
    call,
    check_exported_descriptors,
    copy_of,
    load_dense,
    load_matrix,
    made_by,
    names_in,
    random_matrix,
)

import csparse
from csparse import _c
from csparse._options import read_options

A = scipy.sparse.csc_array(np.array([[1.5, 0, 2], [0, -3.25, 0], [4, 0, 0], [0, 0, 5]]))
VERSIONS = {"4": {"format": "4"}, "5": {}, "7": {"do_compression": True}}
SCIPYS = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.mat"


def refusal(path, **options):
    with pytest.raises(csparse.Error) as caught:
        load_matrix(path, **options)
    return caught.value.status, str(caught.value)


def set_class(made, kind):
    """As MATLAB does: a string that is said to end in a NUL, with no room for one."""
    text = h5py.h5t.C_S1.copy()
    text.set_size(len(kind))
    scalar = h5py.h5s.create(h5py.h5s.SCALAR)
    h5py.h5a.create(made.id, b"MATLAB_class", text, scalar).write(np.array(kind, "S"), text)


def put_73(group, name, value):
    if isinstance(value, dict):
        made, kind = group.create_group(name), "struct"
        for field, member in value.items():
            put_73(made, field, member)
        if "A" in value:  # MATLAB does not always list them
            fields = np.empty(len(value), h5py.vlen_dtype("S1"))
            for i, field in enumerate(value):
                fields[i] = np.frombuffer(field.encode(), "S1")
            made.attrs["MATLAB_fields"] = fields
    elif isinstance(value, list):
        store = group.file.require_group("#refs#")
        references = [[put_73(store, str(len(store)), member).ref] for member in value]
        made, kind = group.create_dataset(name, data=references, dtype=h5py.ref_dtype), "cell"
    elif scipy.sparse.issparse(value):
        made, kind = group.create_group(name), "double"
        made.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        made["jc"], made["ir"] = value.indptr.astype("u8"), value.indices.astype("u8")
        made["data"] = value.data
    else:
        made, kind = group.create_dataset(name, data=value.T), "double"
    set_class(made, kind)
    return made


@contextmanager
def version_73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put_73(file, name, value)
        yield file
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


def save(path, variables, version):
    if version != "7.3":
        return scipy.io.savemat(path, variables, **VERSIONS[version])
    with version_73(path, variables):
        return None


def assert_holds(path, expected):
    listed = {entry.name: entry for entry in csparse.entries(path)}
    assert sorted(listed) == sorted(expected)
    for name, value in expected.items():
        assert ((*listed[name].shape, 1)[:2], listed[name].nnz) == (value.shape, value.size)
        if scipy.sparse.issparse(value):
            assert_same_bits(csparse.load(path, name=name).to_scipy(), value)
        else:
            found = load_dense(path, name=name)
            np.testing.assert_array_equal(found, value, strict=True)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_kind_of_variable_is_read(path, version):
    variables = {"v": np.arange(3.0)[:, None], "A": A, "Z": A * (1 - 2j), "O": A[:0, :0]}
    variables |= {"zeros": scipy.sparse.csc_array((3, 2)), "z": A.toarray() * 1j}
    if version != "4":
        variables |= {"L": A != 0, "mask": A.toarray() > 1, "none": np.zeros((0, 3))}
        variables |= {f"d_{t}": np.eye(2, 3, dtype=t) for t in ["i1", "u2", "i4", "u8", "f4", "c8"]}
    save(path, {**variables, "title": "text"}, version)
    assert_holds(path, variables)
    assert_same_bits(csparse.load(path).to_scipy(), A)
    assert refusal(path, name="title") == ("UNSUPPORTED", f"{path}: title: it is text")
    assert refusal(path, name="absent") == ("NOT_FOUND", f'{path}: no entry is named "absent"')


def test_version_4_may_list_its_entries_by_rows(path):
    save(path, {"A": A.tocsr()}, "4")
    assert_holds(path, {"A": A})


@pytest.mark.parametrize("version", ["5", "7", "7.3"])
def test_members_are_named_by_path_and_the_problem_is_main(path, version):
    b, parts = np.ones((4, 1)), [A * 3, np.eye(2)]
    if version != "7.3":
        parts = np.array([*parts, None], dtype=object)[:2]
    problem = {"Zeros": A * 2, "A": A, "b": b, "aux": {"x": b * 2, "parts": parts}}
    save(path, {"First": A * 7, "Problem": problem}, version)
    expected = {"Zeros": A * 2, "A": A, "b": b, "aux.x": b * 2}
    expected |= {"aux.parts{1}": A * 3, "aux.parts{2}": np.eye(2)}
    assert_holds(path, {"First": A * 7} | {f"Problem.{k}": v for k, v in expected.items()})
    assert_same_bits(csparse.load(path).to_scipy(), A)


def test_arrays_of_structs_and_of_three_dimensions(path):
    runs = np.array([[(np.eye(1),), (np.eye(2),)]], dtype=[("x", object)])
    save(path, {"runs": runs, "cube": np.ones((2, 2, 2))}, "7")
    assert_holds(path, {"runs(1).x": np.eye(1), "runs(2).x": np.eye(2)})
    assert "3 dimensions" in refusal(path, name="cube")[1]


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def sparse_5(path, indices, offsets, values, flags=0):
    words = [np.array(each, "i4").tobytes() for each in ([2, len(offsets) - 1], indices, offsets)]
    parts = [element(6, struct.pack("<II", 5 | flags, len(indices))), element(5, words[0])]
    parts += [element(1, b"S"), element(5, words[1]), element(5, words[2]), values]
    header = b"MATLAB 5.0 MAT-file".ljust(116) + bytes(8) + b"\0\1IM"
    path.write_bytes(header + element(14, b"".join(parts)))
    return path


def test_values_have_the_type_of_their_class_and_room_to_spare(path):
    sparse_5(path, [1, 0, 0, 0], [0, 1, 2], element(2, bytes([7, 200, 0, 0])))
    assert_holds(path, {"S": scipy.sparse.csc_array(np.array([[0, 200.0], [7, 0]]))})
    for ones in (bytes([1, 1]), np.ones(2).tobytes()):  # as MATLAB and as Octave store them
        sparse_5(path, [1, 0], [0, 1, 2], element(9, ones), flags=0x200)
        assert_holds(path, {"S": scipy.sparse.csc_array(~np.eye(2, dtype=bool))})


@pytest.mark.parametrize(
    ("indices", "offsets", "count"),
    [([2, 0], [0, 1, 2], 2), ([0], [0, 1, 2], 2), ([0, 1], [0, 1, 2], 1), ([0, 1], [0, 3, 2], 2)],
)
def test_arrays_that_disagree_are_refused(path, indices, offsets, count):
    sparse_5(path, indices, offsets, element(9, np.ones(count).tobytes()))
    assert refusal(path)[0] == "CORRUPT"


@pytest.mark.parametrize("file", sorted(SCIPYS.glob("test*.mat"))[::3], ids=lambda f: f.name)
def test_files_from_matlab_itself(file):
    if "hdf5" in file.name:
        return
    expected = {
        name: value.toarray() if scipy.sparse.issparse(value) else value
        for name, value in scipy.io.loadmat(file).items()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biufc" and name[0] != "_"
    }
    for name, value in expected.items():
        np.testing.assert_array_equal(load_dense(file, name=name), value)


@pytest.mark.parametrize("version", [*VERSIONS, "7.3"])
def test_a_file_that_is_cut_never_loads(path, version):
    save(path, {"A": A}, version)
    whole = path.read_bytes()
    for size in range(1, len(whole), 61 if version == "7.3" else 1):
        path.write_bytes(whole[:size])
        status, _ = refusal(path, format="mat")
        assert status == "TRUNCATED" or size == 128 or (version == "7.3" and size < 620)


def test_a_flipped_bit_in_compressed_data_never_gives_another_matrix(path):
    save(path, {"A": A}, "7")
    whole = path.read_bytes()
    for position in range(128, len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :])
        try:
            found = csparse.load(path).to_scipy()
        except csparse.Error:
            continue
        assert_same_bits(found, A)


@pytest.mark.parametrize("version", ["5", "7", "7.3"])
def test_limits(path, version):
    save(path, {"s": {"t": {"A": A, "v": np.ones((400, 1))}}}, version)
    limits = {"max_bytes": 50, "max_dimension": 3, "max_nesting": 1, "max_entries": 1}
    if version == "7":
        limits["max_inflated_bytes"] = 100
    for name, value in limits.items():
        status, message = refusal(path, **{name: value})
        assert status == "OVER_LIMIT"
        assert name in message
    csparse.load(path, max_bytes=200)


def test_a_long_compressed_variable(path):
    matrix = random_matrix((1000, 1000), 300_000, layout="csc")
    matrix.data = np.arange(matrix.nnz) % 9.0
    matrix.sum_duplicates()
    save(path, {"A": matrix}, "7")
    assert_holds(path, {"A": matrix})
    path.write_bytes(path.read_bytes()[:-2] + bytes(2))
    assert "checksum" in refusal(path)[1]


def test_a_bomb_is_refused_before_it_is_unpacked(path):
    save(path, {"A": A}, "5")
    plain = path.read_bytes()
    packed = zlib.compress(struct.pack("<II", 14, 1 << 31) + plain[136:])
    path.write_bytes(plain[:128] + struct.pack("<II", 15, len(packed)) + packed)
    assert "max_bytes" in refusal(path, max_bytes=1 << 20)[1]
    assert "unpacks to fewer" in refusal(path)[1]


def test_version_73_leads_to_no_other_file_and_not_in_circles(path, tmp_path):
    with version_73(tmp_path / "other.mat", {"A": A, "v": np.ones((1, 1))}):
        pass

    def link(file):
        del file["s/A"]
        file["s/A"] = h5py.ExternalLink(str(tmp_path / "other.mat"), "A")

    def hidden(file):
        file["#refs#/B"] = h5py.ExternalLink(str(tmp_path / "other.mat"), "A")
        fields = np.empty(1, h5py.vlen_dtype("S1"))
        fields[0] = np.frombuffer(b"/#refs#/B", "S1")
        file["s"].attrs["MATLAB_fields"] = fields

    def storage(file):
        del file["s/A/data"]
        file["s/A"].create_dataset("data", (5,), "f8", external=[(tmp_path / "other.mat", 0, 40)])

    def unwritten(file):
        del file["s/A/data"]
        file["s/A"].create_dataset("data", (5,), "f8")

    def circle(file):
        file["c"][0, 0] = file["c"].ref

    changes = {link: "external link", hidden: "external link", storage: "external storage"}
    for change, cause in (changes | {unwritten: "were written", circle: "max_nesting"}).items():
        with version_73(path, {"s": {"A": A}, "c": [np.eye(2)]}) as file:
            change(file)
        assert cause in refusal(path)[1]


def test_version_73_passes_over_objects_and_function_handles(path):
    with version_73(path, {"z": A, "s": {"A": A}}) as file:
        for name in ("f", "s/f"):
            handle = file.create_group(name)
            set_class(handle, "function_handle")
            put_73(handle, "workspace", np.eye(2))
            handle.attrs["MATLAB_object_decode"] = np.int32(1)
        file["o"] = np.ones((1, 6), "u4")
        set_class(file["o"], "string")
        file["o"].attrs["MATLAB_object_decode"] = np.int32(3)
        del file["s"].attrs["MATLAB_fields"]
        file["unmarked"] = np.eye(2)
    before = path.read_bytes()
    assert_holds(path, {"s.A": A, "z": A})
    assert "s.f: it is an object" in refusal(path, name="s.f")[1]
    assert path.read_bytes() == before


def test_version_73_with_its_classes_as_python_writes_them(path):
    with version_73(path, {"A": A, "s": {"v": np.eye(2)}}) as file:
        for name, kind in {
            "A": np.bytes_("double"),
            "s": np.bytes_("struct"),
            "s/v": "double",
        }.items():
            file[name].attrs["MATLAB_class"] = kind
    assert_holds(path, {"A": A, "s.v": np.eye(2)})


@pytest.mark.parametrize("version", [*VERSIONS, "7.3"])
def test_pipes_offsets_and_locks(path, version, command, monkeypatch, tmp_path):
    save(path, {"A": A}, version)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with open(path, "rb") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        assert_same_bits(csparse.load(path).to_scipy(), A)
    command("convert", "/dev/stdin", tmp_path / "a.npz", input=path.read_bytes())
    assert_same_bits(scipy.sparse.load_npz(tmp_path / "a.npz"), A)
    path.write_bytes(b"before" + path.read_bytes())
    with open(path, "rb", buffering=0) as file:
        file.seek(6)
        reader, entry, options = c.c_void_p(), c.c_void_p(), read_options({"format": "mat"})
        call("reader_open", c.byref(reader), _c.invoke("fd", file.fileno()), c.byref(options))
        call("reader_next", c.byref(entry), reader)
        assert_same_bits(made_by("reader_load", reader, None).to_scipy(), A)
        _c.invoke("reader_destroy", reader)
    assert not os.listdir(scratch)


@pytest.mark.parametrize("compression", ["none", "fast"])
def test_scipy_reads_what_is_written(path, compression):
    messy = random_matrix((5, 4), 30, "i1")
    sparse = {"A": A, "Z": A * 1j, "L": A != 0, "O": A[:0, :0], "E": A * 0, "I": messy}
    sparse["E"].eliminate_zeros()
    dense = {
        f"d_{t}": np.arange(6).reshape(2, 3).astype(t)
        for t in ["b1", "i2", "u8", "f4", "c8", "c16"]
    }
    dense |= {"by_columns": np.asfortranarray(A.toarray()), "none": np.zeros((0, 2))}
    items = {name: copy_of(value, base=1) for name, value in sparse.items()}
    csparse.save(path, items | dense, format="mat", compression=compression, no_fsync=True)
    assert (path.read_bytes()[128] == 15) == (compression != "none")
    found = scipy.io.loadmat(path)
    for name, value in sparse.items():
        assert found[name].has_canonical_format
        np.testing.assert_array_equal(found[name].toarray(), value.astype("c16").toarray())
    for name, value in dense.items():
        np.testing.assert_array_equal(found[name], value)
    assert_holds(
        path,
        {name: scipy.sparse.csc_array(found[name]) for name in "AZOEI"} | dense | {"L": A != 0},
    )


def test_the_matrix_that_the_descriptor_means_is_written(path):
    check_exported_descriptors(path, None, lambda p: scipy.io.loadmat(p)["A"], format="mat")


def test_names_become_valid_and_distinct(path):
    given = ["Problem.A", "Problem_A", "layers/counts", "1st", "end", "n" * 70, "n" * 71]
    items = {name: np.full(1, float(i)) for i, name in enumerate(given)}
    csparse.save(path, items, format="mat", no_fsync=True)
    valid = ["Problem_A_1", "Problem_A", "layers_counts", "x1st", "xend", "n" * 63, "n" * 61 + "_7"]
    assert [scipy.io.loadmat(path)[name].item() for name in valid] == list(range(7))


def test_a_failed_save_keeps_the_old_file(path):
    path.write_text("old")
    with pytest.raises(csparse.Error, match="cannot hold 9007199254740993"):
        csparse.save(path, scipy.sparse.csr_array([[2**53 + 1]]), format="mat")
    matrix = random_matrix((99, 99), 2000)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, limits[1]))
    try:
        for name in ("mat", "binsparse"):
            for compression in ("none", "fast"):
                with pytest.raises(csparse.Error, match="File too large"):
                    csparse.save(path, matrix, format=name, compression=compression)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert path.read_text() == "old"


def test_version_73_leaves_out_a_cell_of_labels_as_one(path, command):
    with version_73(path, {"X": A}) as file:
        for name, kind in ("genes", "char"), ("parts", "double"):
            made = [
                file.create_dataset(
                    f"#refs#/{name}{i}", data=np.ones((1, 1), "u2" if kind == "char" else "f8")
                )
                for i in range(20)
            ]
            for each in made:
                set_class(each, kind)
            set_class(
                file.create_dataset(name, data=[[each.ref for each in made]], dtype=h5py.ref_dtype),
                "cell",
            )
    assert names_in(path) == ["X", *(f"parts{{{i + 1}}}" for i in range(20))]
    assert b"left out 1 " in command("info", path).stderr
