"""Files of many entries, against the example reader, NumPy and docs/format.md."""

import io
import json
import os
import threading

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from support import (
    assert_same_bits,
    call,
    copy_of,
    example_to_scipy,
    random_matrix,
    write_options,
    writing,
)

import csparse
from csparse._c import Dense, Type

MATRIX = scipy.sparse.random_array((6, 5), density=0.5, format="csr", rng=1)
DENSE = np.arange(12.0).reshape(6, 2)
NASTY = 'é\x1b[2J\n\u202e"\\'
LABELS = [("matrix", "A", {"units": "N/m", NASTY: NASTY}), ("dense", "b", {})]
LABELS += [("dense", NASTY, {"": ""}), ("values", "step", {"t": "0.5"})]


def labelled(label, **options):
    _, name, metadata = label
    return write_options(name=name, metadata=metadata, **options)


@pytest.fixture
def problem(tmp_path):
    path = tmp_path / "problem.csp"
    with writing(path, no_fsync=True) as file:
        call("writer_add", file, csparse.Matrix(MATRIX), labelled(LABELS[0]))
        for row_major, array in enumerate([np.asfortranarray(DENSE), DENSE]):
            leading = 2 if row_major else 6
            view = Dense(array.ctypes.data, 6, 2, leading, Type.F64, row_major)
            call("writer_add_dense", file, view, labelled(LABELS[1 + row_major]))
        update = labelled(LABELS[3], values_only=True)
        call("writer_add", file, csparse.Matrix(2 * MATRIX), update)
    return path


def entries_of(message):
    return read_csp.read_entries(io.BytesIO(message))


def check_problem(message, expected):
    entries = entries_of(message)
    assert [(entry.kind, entry.name, entry.metadata) for entry in entries] == LABELS
    assert_same_bits(example_to_scipy(entries[0].data), expected)
    for entry in entries[1:3]:
        np.testing.assert_array_equal(entry.data, DENSE.astype(expected.dtype), strict=True)
    np.testing.assert_array_equal(entries[3].data, 2 * expected.data, strict=True)
    assert entries[3].pattern == read_csp.pattern_digest(entries[0].data)


def test_the_example_reader_and_msgpack_read_every_kind(problem):
    message = problem.read_bytes()
    check_problem(message, MATRIX)
    assert_same_bits(example_to_scipy(read_csp.read(io.BytesIO(message))), MATRIX)
    items = [item[-1] for item in msgpack.Unpacker(io.BytesIO(message)) if isinstance(item, list)]
    head = {"is": "dense", "layout": "column-major", "shape": [6, 2], "values": "f64", "name": "b"}
    assert head in items


def test_the_pattern_digest_is_the_documented_one(place):
    for layout, index_type, base in [("csr", "i4", 0), ("csc", "i8", 1)]:
        for shape, nnz in [((0, 3), 0), ((65535, 65536), 65536), ((70000, 300), 140000)]:
            matrix = copy_of(random_matrix(shape, nnz, "f4", layout, index_type), place, base)
            (update,) = entries_of(csparse.dumps(matrix, values_only=True))
            whole = read_csp.read(io.BytesIO(csparse.dumps(matrix)))
            assert update.pattern == read_csp.pattern_digest(whole)
            assert update.data.tobytes() == whole.values.tobytes()


def test_info_lists_every_entry_and_escapes_labels(problem, command):
    text, as_json = (command("info", problem, *more).stdout.decode() for more in ([], ["--json"]))
    entries = json.loads(as_json)["entries"]
    assert [(entry["entry"], entry["name"], entry["metadata"]) for entry in entries] == LABELS
    assert [entry["layout"] for entry in entries] == ["csr", "column-major", "row-major", "csr"]
    rows = [line.split(maxsplit=1) for line in text.splitlines() if line]
    assert [row[1] for row in rows if row[0] == "entry"] == [label[0] for label in LABELS]
    assert ["metadata", "units = N/m"] in rows
    missing = command("info", problem, "--name", "c", status=2).stderr.decode()
    for output in text, as_json, missing:
        assert "é" in output
        assert not {"\x1b", "\u202e"} & set(output)
    one = json.loads(command("info", problem, "--json", "--name", "b").stdout)
    assert (one["name"], one["entries"]) == ("b", entries[1:2])


def test_convert_keeps_every_entry_from_a_file_and_from_a_stream(problem, command, tmp_path):
    message, fifo = problem.read_bytes(), tmp_path / "fifo"
    assert command("convert", "-", "-", input=message).stdout == message
    with problem.open("rb") as file:
        assert command("convert", "-", "-", stdin=file).stdout == message
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[message], daemon=True).start()
    assert command("convert", fifo, "-").stdout == message
    assert b"/dev/stdin" in command("convert", "-", "-", input=2 * message, status=1).stderr
    command("convert", problem, problem, "--layout=csc", "--type=f32", "--base=1", "--no-fsync")
    check_problem(problem.read_bytes(), MATRIX.tocsc().astype("f4"))


def test_convert_and_diff_choose_an_entry_by_name(problem, command, tmp_path):
    text = tmp_path / "one.mtx"
    assert b"'step'" in command("convert", problem, text, "--name", "c", status=2).stderr
    assert not text.exists()
    for name, expected in ("A", MATRIX.toarray()), ("b", DENSE), ("step", 2 * MATRIX.toarray()):
        done = command("convert", problem, text, "--name", name, "--no-fsync")
        assert (b"metadata" in done.stderr) == (name != "b")
        np.testing.assert_array_equal(scipy.io.mmread(text, spmatrix=False).toarray(), expected)
        command("diff", problem, text, "--name", name)
        (entry,) = entries_of(command("convert", problem, "-", "--name", name).stdout)
        assert (entry.kind, entry.name, entry.metadata) in LABELS
        assert entry.name == name
    command("diff", text, problem, "--name", "A", status=1)
    command("diff", text, text, "--name", "A", status=2)
    command("convert", text, "-", "--name", "A", status=2)
    alone = csparse.dumps(MATRIX, values_only=True)
    assert b"values alone" in command("convert", "-", "-", input=alone, status=1).stderr


def test_a_dense_array_converts_to_its_pattern(problem, command):
    text = command("convert", problem, "-", "--name=b", "--format=mtx", "--type=pattern").stdout
    assert text.split()[3] == b"pattern"
    found = scipy.io.mmread(io.BytesIO(text), spmatrix=False)
    np.testing.assert_array_equal(found.toarray(), DENSE != 0)


def test_converting_an_update_reads_no_other_update(command, tmp_path):
    path = tmp_path / "steps.csp"
    with writing(path, no_fsync=True) as file:
        for name, factor in ("", 1), ("good", 2), ("damaged", 3):
            options = write_options(name=name, values_only=factor > 1, compression="none")
            call("writer_add", file, csparse.Matrix(factor * MATRIX), options)
    values = (3 * MATRIX).data.tobytes()
    path.write_bytes(path.read_bytes().replace(values, bytes(len(values))))
    text = command("convert", path, "-", "--name=good", "--format=mtx").stdout
    found = scipy.io.mmread(io.BytesIO(text), spmatrix=False)
    np.testing.assert_array_equal(found.toarray(), 2 * MATRIX.toarray())
    assert b"checksum" in command("convert", path, "-", status=1).stderr


def test_rows_of_a_dense_array_in_either_order(command, problem):
    for _, name, _ in LABELS[1:3]:
        [entry] = entries_of(command("convert", problem, "-", "--name", name, "--rows=2:5").stdout)
        np.testing.assert_array_equal(entry.data, DENSE[2:5], strict=True)
    beyond = command("convert", problem, "-", "--name", "b", "--rows=2:7", status=2)
    assert b"has 6 rows" in beyond.stderr
    update = command("convert", problem, "-", "--name", "step", "--rows=2:5", status=2)
    assert b"does not apply" in update.stderr
