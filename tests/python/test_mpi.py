"""libcsparse_mpi, judged against SciPy's slices."""

import os
from itertools import pairwise
from pathlib import Path

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from ranks import JobEnded, Ranks
from support import (
    as_stored,
    assert_same_bits,
    copy_of,
    data_files,
    example_to_scipy,
    random_matrix,
)

import csparse
from csparse._c import Compression, Kind, Type

PAIR = ["send", "recv"]
SMALL = random_matrix((400, 300), 5000)
LARGER = random_matrix((140_000, 9000), 700_000)  # several chunks of offsets, and segments


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    started = Ranks(5, tmp_path_factory.mktemp("ranks"))
    yield started
    assert started.close() == 0


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.csp"


def line_count(matrix):
    return len(matrix.indptr) - 1


def lines(matrix, first, end):
    return matrix[first:end] if matrix.format == "csr" else matrix[:, first:end]


def blocks(matrix, cuts=None, base=0):
    cuts = cuts or [line_count(matrix) * tenths // 10 for tenths in (0, 1, 6, 7, 10)]
    return [copy_of(lines(matrix, *bounds), base=base) for bounds in pairwise(cuts)]


def even_ranges(stored, count):
    starts = np.searchsorted(stored.indptr, [stored.nnz * rank // count for rank in range(count)])
    return list(pairwise([*starts, line_count(stored)]))


def assert_blocks(answers, matrix, ranges, base=0, sort=False):
    for answer, (first, end) in zip(answers, ranges, strict=True):
        block, found = answer.matrix, as_stored(answer.matrix)
        assert (answer.first, block.kind, block.base) == (first, "general", base)
        assert_same_bits(found.sorted_indices() if sort else found, lines(matrix, first, end))


def check_restart(ranks, path, matrix, cuts=None, base=0, gpu=0, **options):
    ranks.succeed(4, "save", input=blocks(matrix, cuts, base), path=path, gpu=gpu, **options)
    assert_same_bits(as_stored(csparse.load(path)), matrix)
    for count in 1, 3, 5:
        answers = ranks.succeed(count, "load", path=path, gpu=gpu)
        assert_blocks(answers, matrix, even_ranges(matrix, count), base)


@pytest.mark.parametrize(
    "source", data_files("real", "[bz]*.mtx*") + data_files("real", "cage11.mtx*")
)
def test_real_matrices_restart_on_other_rank_counts(ranks, path, source):
    matrix = scipy.sparse.csr_array(scipy.io.mmread(source))
    check_restart(ranks, path, matrix, base=1)
    if matrix.shape[0] == matrix.shape[1] and (matrix != matrix.T).nnz == 0:
        check_triangle(ranks, path, matrix)


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (LARGER, {"compression": Compression.NONE, "threads": 3}),
        (SMALL, {"base": 1, "fsync": 1}),
        (SMALL, {"cuts": [0, 0, 399, 399, 400], "compression": Compression.SMALL}),
        (random_matrix((70, 900), 4000, "c16", "csc"), {"base": 1, "cuts": [0, 9, 900, 900, 900]}),
        (random_matrix((2, 50), 40, "i2", index_type="i8"), {}),
        (random_matrix((9, 9), 0), {}),
        (random_matrix((0, 0), 0), {}),
    ],
    ids=["larger", "base 1", "empty ranks", "csc", "two rows", "no entries", "no rows"],
)
def test_generated_matrices_restart(ranks, path, place, matrix, options):
    check_restart(ranks, path, matrix, gpu=place is not None, **options)
    csparse.verify(path)
    with path.open("rb") as file:
        assert_same_bits(example_to_scipy(read_csp.read(file)), matrix)


def check_triangle(ranks, path, full, gpu=0):
    lower = scipy.sparse.tril(full, format=full.format)
    whole = {"input": blocks(lower, base=1), "kind": Kind.SYMMETRIC, "gpu": gpu}
    ranks.succeed(4, "save", path=path, **whole)
    for joined in csparse.load(path), ranks.succeed(4, "gather", **whole)[0].matrix:
        assert joined.kind == "symmetric"
        assert_same_bits(as_stored(joined), lower)
    for count, call in (1, "load"), (3, "load"), (5, "load"), (3, "scatter"):
        answers = ranks.succeed(count, call, path=path, input={0: path}, gpu=gpu)
        assert_blocks(answers, full, even_ranges(lower, count), base=1, sort=True)
        answers = ranks.succeed(count, call, path=path, input={0: path}, gpu=gpu, stored_only=1)
        assert_blocks(answers, lower, even_ranges(lower, count), base=1)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_stored_triangle_gives_whole_lines(ranks, path, place, layout):
    half = scipy.sparse.random_array((300, 300), density=0.05, rng=1)
    full = (half + half.T).asformat(layout).sorted_indices()
    check_triangle(ranks, path, full, gpu=place is not None)


@pytest.mark.parametrize("call", ["load", "scatter"])
def test_ranges_may_overlap_and_leave_gaps_and_blocks_convert(ranks, path, place, call):
    matrix = scipy.sparse.random_array((400, 300), density=0.05, format="csr", rng=2)
    csparse.save(path, matrix)
    first, end = [300, 0, 7, 100], [400, 150, 7, 101]
    fields = {"path": path, "input": {2: path}, "root": 2, "first": first, "gpu": place is not None}
    answers = ranks.succeed(4, call, end=end, value_type=Type.F32, **fields)
    assert_blocks(answers, matrix.astype("f4"), zip(first, end, strict=True))
    ranks.fail("BAD_ARGUMENT", ["rank 1", "[0, 401)"], 4, call, end=[400, 401, 7, 101], **fields)


def test_entries_are_named(ranks, path):
    ranks.succeed(4, "save", input=blocks(SMALL), path=path, name={0: "K"})
    assert_blocks(ranks.succeed(2, "load", path=path, name="K"), SMALL, even_ranges(SMALL, 2))
    ranks.fail("NOT_FOUND", ["rank 1"], 2, "load", path=path, name=["K", "M"])
    many = Path(__file__).parents[1] / "golden" / "1" / "types-none.csp"
    ranks.succeed(2, "load", path=many, name="i16")
    ranks.fail(
        "BAD_ARGUMENT", ["rank 1", "another entry"], 2, "load", path=many, name=["i8", "i16"]
    )


@pytest.mark.parametrize(
    "matrix", [LARGER, random_matrix((5, 8), 9, "u1", "csc"), random_matrix((0, 3), 0)]
)
def test_matrices_move_between_ranks(ranks, place, matrix):
    whole, gpu = copy_of(matrix, base=1), place is not None
    for fields in {"gpu": gpu, "threads": 3}, {"any": {1: 1}, "compression": 2, "gpu": {1: gpu}}:
        answers = ranks.succeed(2, PAIR, input={0: whole}, peer=[1, 0], tag=9, **fields)
        assert_blocks(answers[1:], matrix, [(0, line_count(matrix))], base=1)
    gpus = [gpu, gpu, 0]
    answers = ranks.succeed(3, "broadcast", input={1: whole}, root=1, gpu=gpus)
    assert_blocks(answers[::2], matrix, [(0, line_count(matrix))] * 2, base=1)
    answers = ranks.succeed(3, "scatter", input={1: whole}, root=1, gpu=gpus)
    assert_blocks(answers, matrix, even_ranges(matrix, 3), base=1)
    answers = ranks.succeed(3, "gather", input=[a.matrix for a in answers], root=1, gpu=gpus)
    assert [answer.matrix is not None for answer in answers] == [False, True, False]
    assert_same_bits(as_stored(answers[1].matrix), matrix)


@pytest.mark.parametrize(
    ("status", "words", "fault"),
    [
        ("BAD_ARGUMENT", ["rank 2", "indices"], {"spoil": {2: 1}}),
        ("IO_ERROR", ["rank 3", "too large"], {"file_limit": {3: 20_000}}),
        ("IO_ERROR", ["rank 0", "too large"], {"file_limit": {0: 1000}}),
        ("BAD_ARGUMENT", ["rank 1", "compression"], {"compression": {1: 99}}),
        ("BAD_ARGUMENT", ["rank 1", "kind"], {"kind": {1: Kind.TRIANGULAR}}),
        ("BAD_ARGUMENT", ["square"], {"kind": Kind.SYMMETRIC}),
    ],
)
def test_a_failed_save_fails_everywhere_and_keeps_the_old_file(ranks, path, status, words, fault):
    path.write_bytes(b"old")
    ranks.fail(status, words, 4, "save", input=blocks(SMALL), path=path, **fault)
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"old", [path.name])


def test_ranks_must_save_to_one_place(ranks, path, tmp_path):
    halves = blocks(SMALL, [0, 200, 400])
    (tmp_path / "local").mkdir()
    for status, other in ("BAD_ARGUMENT", "b.csp"), ("IO_ERROR", "local/a.csp"):
        ranks.fail(status, ["rank 1"], 2, "save", input=halves, path=[path, tmp_path / other])
    assert os.listdir(tmp_path) == ["local"]


@pytest.mark.parametrize("call", ["save", "gather"])
def test_blocks_must_fit_together(ranks, path, call):
    for word, odd in {
        "NULL": None,
        "columns": csparse.Matrix(random_matrix((4, 301), 9)),
        "CSC": csparse.Matrix(random_matrix((300, 4), 9, layout="csc")),
        "f32": csparse.Matrix(random_matrix((4, 300), 9, "f4")),
        "base": copy_of(SMALL, base=1),
    }.items():
        ranks.fail(
            "BAD_ARGUMENT", ["rank 1", word], 2, call, input=[csparse.Matrix(SMALL), odd], path=path
        )


def test_a_failed_transfer_fails_everywhere(ranks, path):
    csparse.save(path, LARGER, no_fsync=True)
    for count, call in (2, PAIR), (3, "broadcast"), (3, "scatter"):
        fields = {"input": {0: path}, "peer": {0: 1}, "path": path}
        ranks.fail("OVER_LIMIT", ["rank 1"], count, call, max_bytes={1: 1000}, **fields)
        ranks.fail("BAD_ARGUMENT", ["rank 0", "indices"], count, call, spoil={0: 1}, **fields)
        ranks.fail("BAD_ARGUMENT", ["rank 1", "threads"], count, call, threads={1: -1}, **fields)
    ranks.fail("CORRUPT", ["rank 1", "checksum"], 2, PAIR, input={0: path}, peer={0: 1}, flip=1)
    ranks.fail("CORRUPT", ["rank 0", "checksum"], 3, "gather", input=path, flip=1)
    ranks.fail("BAD_ARGUMENT", ["rank 1", "indices"], 3, "gather", input=path, spoil={1: 1})
    ranks.fail("BAD_ARGUMENT", ["rank 2", "root"], 3, "gather", input=path, root={2: 1})
    ranks.fail("BAD_ARGUMENT", ["root is 3"], 3, "broadcast", root=3)
    ranks.fail("BAD_ARGUMENT", ["peer is 0"], 1, "send", input=path)


def test_a_failed_load_fails_everywhere(ranks, path, tmp_path):
    other = tmp_path / "b.csp"
    ranks.succeed(4, "save", input=blocks(LARGER), path=path, compression=Compression.NONE)
    ranks.fail("IO_ERROR", ["rank 2", "b.csp"], 3, "load", path=[path, path, other])
    ranks.fail("OVER_LIMIT", ["rank 1"], 3, "load", path=path, max_bytes={1: 1000})
    data = bytearray(path.read_bytes())
    other.write_bytes(data)
    ranks.succeed(2, "load", path=[path, other])  # as with a copy on each machine

    changed = LARGER.copy()
    changed.data[0] = 1
    ranks.succeed(4, "save", input=blocks(changed), path=other, compression=Compression.NONE)
    ranks.fail("IO_ERROR", ["rank 1", "replaced"], 2, "load", path=[path, other])

    data[data.index(LARGER.data[-2:].tobytes())] ^= 1
    other.write_bytes(data)
    ranks.fail("CORRUPT", ["rank 2", "checksum"], 3, "load", path=other)
    ranks.succeed(2, "load", path=other, first=[0, 100], end=[100, 70_000])


def test_a_rank_killed_in_a_save_leaves_the_old_file(path, tmp_path_factory):
    path.write_bytes(b"old")
    doomed = Ranks(2, tmp_path_factory.mktemp("doomed"))
    halves = blocks(SMALL, [0, 100, 400])
    with pytest.raises(JobEnded):
        doomed.ask(2, "save", input=halves, path=path, compression=Compression.NONE, die={1: 1})
    assert doomed.close() != 0
    assert path.read_bytes() == b"old"
    (left,) = path.parent.glob(".csparse-*.tmp")
    assert SMALL.data[-2:].tobytes() in left.read_bytes()


@pytest.mark.skipif(
    os.environ.get("CSPARSE_TEST_LARGE") != "1", reason="CSPARSE_TEST_LARGE is not 1"
)
def test_an_array_passes_2_gib(ranks, path, tmp_path):
    nnz, rows = 135_000_000, 1000
    indices = np.resize(np.arange(999, dtype="i4"), nnz)
    offsets = np.arange(0, nnz + 1, nnz // rows, dtype="i4")
    matrix = scipy.sparse.csr_array((np.arange(2.0 * nnz).view("c16"), indices, offsets))
    csparse.save(path, matrix, no_fsync=True, compression="none")
    empty, saved = csparse.Matrix(matrix[:0]), tmp_path / "b.csp"
    ranks.succeed(2, "save", input=[path, empty], path=saved, compression=Compression.NONE)
    for call, fields in (
        (PAIR, {"input": {0: path}, "peer": [1, 0]}),
        ("broadcast", {"input": {0: path}}),
        ("scatter", {"input": {0: path}, "end": [0, rows]}),
        ("gather", {"input": [path, empty], "root": 1}),
        ("load", {"path": saved, "end": [0, rows]}),
    ):
        found = ranks.succeed(2, call, **fields)[1].matrix.arrays()
        assert all(map(np.array_equal, found, (offsets, indices, matrix.data)))
        del found


def test_every_call_takes_null_options(ranks, path):
    whole, halves = csparse.Matrix(SMALL), even_ranges(SMALL, 2)
    parts = [csparse.Matrix(lines(SMALL, *bounds)) for bounds in halves]
    for call, fields, receiver in (
        (PAIR, {"input": {0: whole}, "peer": [1, 0]}, 1),
        ("broadcast", {"input": {0: whole}}, 1),
        ("gather", {"input": parts}, 0),
    ):
        answers = ranks.succeed(2, call, defaults=1, **fields)
        assert_same_bits(as_stored(answers[receiver].matrix), SMALL)
    assert_blocks(ranks.succeed(2, "scatter", defaults=1, input={0: whole}), SMALL, halves)
    ranks.succeed(2, "save", defaults=1, input=parts, path=path)
    assert_blocks(ranks.succeed(2, "load", defaults=1, path=path), SMALL, halves)


def test_a_rank_encodes_twice_only_if_it_is_short_of_memory(ranks, path, place):
    request = {"input": blocks(LARGER), "path": path, "gpu": place is not None, "count_bytes": 1}
    once = [answer.first for answer in ranks.succeed(4, "save", **request)]
    assert sum(once) == LARGER.data.nbytes + LARGER.indices.nbytes + LARGER.indptr.nbytes
    expected = path.read_bytes()
    answers = ranks.succeed(4, "save", short=[1, 0, 1, 0], **request)
    assert [answer.first / each for answer, each in zip(answers, once, strict=True)] == [2, 1, 2, 1]
    assert path.read_bytes() == expected


def test_the_codec_version_is_that_of_rank_0(ranks, path):
    for versions, is_second in ([1, 2, 0, 0], False), ([0, 1, 1, 1], True):
        ranks.succeed(4, "save", input=blocks(LARGER), path=path, codec_version=versions)
        assert (b"packed2" in path.read_bytes()) == is_second


def test_ranks_share_no_page_of_64_kib(ranks, path):
    ranks.succeed(4, "save", input=blocks(SMALL), path=path)
    with path.open("rb") as file:
        objects = msgpack.Unpacker(file)
        records = ((each, objects.tell()) for each in objects if isinstance(each, list))
        ends = [end for each, end in records if len(each) == 4 and each[3]["is"] == "filler"]
    assert ends == [65536 * part for part in range(1, 5)]


def test_only_rank_0_looks_up_the_name_that_it_will_make(ranks, path):
    link = path.with_name("link.csp")
    link.symlink_to(path.name)
    for given in path, link:
        ranks.succeed(4, "save", input=blocks(SMALL), path=given, unseen=[None, *[path.name] * 3])
        assert_same_bits(as_stored(csparse.load(path)), SMALL)
        path.unlink()
