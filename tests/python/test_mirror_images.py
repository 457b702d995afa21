"""Matrix Market files with a symmetry that list entries of both triangles, judged against NumPy."""

import itertools

import numpy as np
import pytest
from commands import write
from support import as_stored, data_files, load_matrix, meant_by, with_warnings

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

WHOLE = "real symmetric | 2 2 4 | 1 1 4 | 2 1 -1 | 1 2 -1 | 2 2 5"
IMAGE = {
    "symmetric": np.transpose,
    "skew-symmetric": lambda a: -a.T,
    "hermitian": lambda a: a.T.conj(),
}
READERS = ["info", "spy", "verify"]
BANNERS = [
    *itertools.product(["real", "integer", "complex"], ["symmetric", "skew-symmetric"]),
    ("complex", "hermitian"),
    ("pattern", "symmetric"),
]


def listing(field, symmetry, listed, random):
    def value(x):
        parts = {"pattern": [], "complex": [x.real, x.imag]}.get(field, [x.real])
        return "".join(f" {part:.0f}" for part in parts)

    places = random.permutation(np.argwhere(listed))
    lines = [f"{i + 1} {j + 1}{value(listed[i, j])}" for i, j in places]
    size = f"{len(listed)} {len(listed)} {len(lines)}"
    return write("a.mtx", " | ".join([f"{field} {symmetry}", size, *lines]))


def assert_loads_as(path, expected, warns=False, **options):
    for layout, keep_triangle in itertools.product(["csr", "csc"], [0, 1]):
        found, warnings = with_warnings(
            load_matrix, path, layout=layout, keep_triangle=keep_triangle, **options
        )
        stored, kind = as_stored(found), found.kind
        assert stored.has_canonical_format and len(warnings) == warns
        assert kind == "general" or not np.triu(stored.toarray(), 1).any()
        np.testing.assert_array_equal(meant_by(stored.toarray(), kind, "lower", 0), expected)


@pytest.mark.parametrize(("field", "symmetry"), BANNERS)
def test_every_way_to_list_the_triangles(field, symmetry):
    random, image = np.random.default_rng(1), IMAGE[symmetry]
    values = random.integers(1, 9, (9, 9)) + (field == "complex") * 1j * random.integers(9, size=9)
    lower = np.tri(9, k=-1) * (1 if field == "pattern" else values)
    lower = lower * (random.random((9, 9)) < 0.6)
    diagonal = np.diag(random.integers(2, size=9)) * (symmetry != "skew-symmetric")
    whole = lower + image(lower) + diagonal
    some = lower * (random.random((9, 9)) < 0.5)

    for listed in lower, image(lower), some + image(lower - some), lower + image(lower):
        assert_loads_as(listing(field, symmetry, listed + diagonal, random), whole)
    assert_loads_as("a.mtx", 2 * whole - diagonal, mirror_all=True)

    path = listing(field, symmetry, lower + image(some) + diagonal, random)
    assert_loads_as(path, whole + some + image(some), warns=True)
    assert_loads_as(path, whole + some + image(some), mirror_all=True)


def test_images_that_differ_are_added_up():
    path = write("a.mtx", "real symmetric | 2 2 2 | 2 1 1 | 1 2 2")
    assert_loads_as(path, [[0, 3], [3, 0]], warns=True)


@pytest.mark.parametrize(
    ("field", "value"), [("real", 1.5e308), ("real", np.nan), ("integer", 2**63 - 1)]
)
def test_a_whole_matrix_is_never_added_up(field, value):
    path = write("a.mtx", f"{field} symmetric | 2 2 2 | 2 1 {value} | 1 2 {value}")
    np.testing.assert_array_equal(csparse.load(path).arrays()[2], [value, value])


def test_a_sum_with_no_negative_is_refused():
    path = write("a.mtx", f"integer skew-symmetric | 2 2 2 | 2 1 {-(2**62)} | 2 1 {-(2**62)}")
    with pytest.raises(csparse.Error, match=r"row 2, column 1 .* does not fit i64"):
        csparse.load(path)


@pytest.mark.parametrize("path", data_files("dialects", "graphblast-test_mesh.mtx"))
def test_a_public_graph_that_lists_each_edge_both_ways(path):
    matrix = csparse.load(path)
    assert (matrix.nnz, matrix.dtype) == (24, "pattern")


def test_the_command_warns_of_a_sum_and_has_the_option(command):
    write("whole.mtx", WHOLE)
    write("plain.mtx", "real symmetric | 2 2 3 | 1 1 4 | 2 1 -1 | 2 2 5")
    write("doubled.mtx", "real symmetric | 2 2 3 | 1 1 4 | 2 1 -2 | 2 2 5")
    assert command("diff", "whole.mtx", "plain.mtx").stderr == b""
    assert command("diff", "whole.mtx", "doubled.mtx", "--mirror-all").stderr == b""
    write("some.mtx", "real symmetric | 3 3 3 | 2 1 1 | 1 2 1 | 3 1 1")
    for line in ["convert", "some.mtx", "a.csp"], *([name, "some.mtx"] for name in READERS):
        warning = command(*line).stderr
        assert warning.count(b"some.mtx: warning: 2 of its 3") == 1 and b"--mirror-all" in warning
        assert command(*line, "--mirror-all").stderr == b""
