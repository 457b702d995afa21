"""What `csparse spy` draws and `csparse info` counts, judged against NumPy."""

import fcntl
import io
import json
import os
import pty
import struct
import termios

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from commands import EXAMPLE, read, run_into, write
from PIL import Image
from support import DESCRIPTORS, copy_of, random_matrix, set_descriptor

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

BRAILLE_DOTS = np.array([[1, 4], [2, 5], [3, 6], [7, 8]])  # as Unicode numbers them
ASCII_DOTS = {" ": [[0], [0]], "'": [[1], [0]], ".": [[0], [1]], ":": [[1], [1]]}


def dots_of(character):
    if character in ASCII_DOTS:
        return np.array(ASCII_DOTS[character])
    return (ord(character) - 0x2800) >> (BRAILLE_DOTS - 1) & 1


def drawn(command, *arguments, locale="C.UTF-8"):
    text = command("spy", *arguments, env={**os.environ, "LC_ALL": locale}).stdout.decode()
    assert text.isascii() == (locale == "C")
    lines = text.replace(" ", " " if locale == "C" else "\u2800").splitlines()[1:-2]
    return np.block([[dots_of(character) for character in line[1:-1]] for line in lines])


def darkness_of(png):
    """Above the ground's, which is the palette's first colour."""
    image = Image.open(io.BytesIO(png))
    return sum(image.getpalette()[:3]) - np.asarray(image.convert("RGB")).sum(axis=2, dtype=int)


def block_counts(matrix, block):
    counts = np.zeros([-(-side // block) for side in matrix.shape], int)
    np.add.at(counts, tuple(index // block for index in matrix.tocoo().coords), 1)
    return counts


def figures_of(lengths):
    whole = {"min": lengths.min(), "max": lengths.max(), "total": lengths.sum()}
    return {**whole, "mean": pytest.approx(lengths.mean()), "empty": (lengths == 0).sum()}


def facts_of(command, *arguments, **options):
    return json.loads(command("info", "--json", *arguments, **options).stdout)


@pytest.mark.parametrize(
    "target", ["b.csp", "b.csp --layout=csc --base=1", "b.mtx.gz", "b.npz", "b.petsc"]
)
def test_every_format_gives_the_same_pattern(command, target):
    matrix = scipy.sparse.random_array((119, 200), density=0.01, format="csr", rng=1)
    scipy.io.mmwrite("a.mtx", matrix)
    command("convert", "a.mtx", *target.split(), "--no-fsync")
    name, counts = target.split()[0], block_counts(matrix, 5)
    for locale in "C", "C.UTF-8":
        np.testing.assert_array_equal(drawn(command, name, "--size=40", locale=locale), counts > 0)
    darkness = darkness_of(command("spy", name, "-", "--size=40").stdout)
    np.testing.assert_array_equal(
        *(np.unique(x, return_inverse=True)[1] for x in (darkness, counts))
    )
    assert darkness[counts == 1].min() > 200

    for facts in facts_of(command, name), facts_of(command, "-", input=read(name)):
        assert facts["row_lengths"] == figures_of(np.diff(matrix.indptr))
        assert facts["memory_bytes"] == sum(array.nbytes for array in csparse.load(name).arrays())


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("kind", ["symmetric", "triangular"])
def test_the_descriptor_is_applied(command, layout, kind):
    stored = np.random.default_rng(1).random((12, 12)) < 0.3
    matrix = csparse.Matrix(scipy.sparse.coo_array(stored * 1.0).asformat(layout))
    set_descriptor(matrix, kind, "lower", unit=True)
    csparse.save("a.csp", matrix)
    meant = np.tril(stored) | np.eye(12, dtype=bool)
    meant |= meant.T & (kind == "symmetric")
    np.testing.assert_array_equal(drawn(command, "a.csp"), np.kron(meant, np.ones((4, 4))))
    command("spy", "a.csp", "a.png", "--size=40")
    np.testing.assert_array_equal(darkness_of(read("a.png")) > 0, np.kron(meant, np.ones((3, 3))))
    assert facts_of(command, "a.csp")["row_lengths"] == figures_of(meant.sum(axis=1))
    assert b"whole matrix: %d entries" % meant.sum() in command("info", "a.csp").stdout


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_matrix_that_is_read_in_parts(command, layout):
    """Over 64 MiB of indices, crowded into the first lines."""
    matrix = random_matrix((1000, 1000), 0, "i1", layout, "i8")
    lengths = np.where(np.arange(1000) < 300, 29_000, np.arange(1000) % 7)
    matrix.indptr = np.concatenate([[0], lengths.cumsum()])
    matrix.indices = np.resize(np.arange(0, 900, 3), lengths.sum())
    matrix.data = np.ones(lengths.sum(), "i1")
    csparse.save("a.csp", matrix, no_fsync=True)
    rows = lengths if layout == "csr" else np.bincount(matrix.indices, minlength=1000)
    assert facts_of(command, "a.csp")["row_lengths"] == figures_of(rows)
    marked = darkness_of(command("spy", "a.csp", "-").stdout) > 0
    np.testing.assert_array_equal(marked.any(axis=1 if layout == "csr" else 0), lengths > 0)


@pytest.mark.parametrize(
    ("lines", "shape", "corner", "figures"),
    [
        ("0 0 0", (8, 8), 0, (0, 0, 0)),
        ("0 5 0", (8, 100), 0, (0, 0, 0)),
        ("4 2 0", (100, 50), 0, (0, 0, 4)),
        ("1 1 1 | 1 1", (100, 100), 100 * 100, (1, 1, 0)),
        ("1 3000000000 1 | 1 3000000000", (8, 100), 8, (1, 1, 0)),
        ("3000000000 2 2 | 3000000000 1 | 3000000000 2", (100, 8), 8, (0, 2, 2999999999)),
    ],
)
def test_empty_tiny_and_thin_matrices(command, lines, shape, corner, figures):
    write("a", f"pattern general | {lines}")
    command("convert", "a", "a.csp", "--layout", "csc" if shape[0] > shape[1] else "csr")
    for name in "a", "a.csp":
        marked = darkness_of(command("spy", name, "-", "--size=100").stdout) > 0
        assert (marked.shape, marked.sum(), marked[-1, -1]) == (shape, corner, corner > 0)
        text = command("spy", name, env={**os.environ, "LC_ALL": "C"}).stdout.splitlines()
        assert any(line.strip(b"| ") for line in text[1:-2]) == (corner > 0)
        assert max(map(len, text)) <= 80
        found = facts_of(command, name)["row_lengths"]
        assert (found["min"], found["max"], found["empty"]) == figures


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize(("height", "width"), [(12, 100), (50, 30)])
def test_the_drawing_fills_the_terminal(monkeypatch, locale, height, width):
    monkeypatch.setenv("LC_ALL", locale)
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))
    write("a", "pattern general | 10000 10000 1 | 1 1")
    assert run_into(terminal, "spy", "a", "-").returncode == 2
    assert run_into(terminal, "spy", "a").returncode == 0
    text = b""
    while b"a dot" not in text:
        text += os.read(screen, 4096)
    lines = text.decode().splitlines()[1:-2]
    assert len(lines) == min(height - 4, (width - 2) // 2)
    assert {len(line) for line in lines} == {2 * len(lines) + 2}
    os.close(screen)
    os.close(terminal)


def test_a_picture_replaces_the_old_one_only_when_whole(command):
    os.chmod(write("old.png", b"old"), 0o640)
    os.symlink("old.png", "link.png")
    command("spy", write("a", "real general | 1 1 1"), "link.png", status=1)
    assert read("old.png") == b"old"
    command("spy", write("a", EXAMPLE), "link.png")
    command("spy", "a", "absent/a.png", status=2)
    assert darkness_of(read("old.png")).shape == (682, 1023)
    assert os.stat("old.png").st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["a", "link.png", "old.png"]


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_info_counts_the_entries_that_the_descriptor_ignores(command, layout):
    stored = random_matrix((30, 30), 400, layout=layout)
    rows, cols = stored.tocoo().coords
    matrix = copy_of(stored, base=1)
    for kind, fill, unit in DESCRIPTORS:
        set_descriptor(matrix, kind, fill, unit)
        csparse.save("a.csp", matrix, no_fsync=True)
        outside = rows < cols if fill == "lower" else rows > cols
        expected = (outside.sum() + unit * (rows == cols).sum()) * (kind != "general")
        assert json.loads(command("info", "a.csp", "--json").stdout).get("ignored", 0) == expected
        assert (b"\nignored      %d (" % expected in command("info", "a.csp").stdout) == (
            expected > 0
        )


def test_spy_follows_a_dangling_link(command):
    os.mkdir("pictures")
    os.symlink("new.png", "pictures/second.png")
    os.symlink("pictures/second.png", "first.png")
    command("spy", write("a.mtx", EXAMPLE), "first.png")
    assert os.path.islink("first.png") and os.path.islink("pictures/second.png")
    assert read("pictures/new.png").startswith(b"\x89PNG")
    os.symlink("loop.png", "loop.png")
    assert b"symbolic links" in command("spy", "a.mtx", "loop.png", status=2).stderr


def test_spy_keeps_the_acl_of_the_picture_that_it_replaces(command):
    name, none = "system.posix_acl_access", 2**32 - 1
    rules = [(1, 6, none), (2, 6, os.getuid()), (4, 0, none), (16, 6, none), (32, 4, none)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *rule) for rule in rules)
    try:
        os.setxattr(write("a.png", b"old"), name, acl)
    except OSError:
        pytest.skip("needs a file system with ACLs")
    command("spy", write("a.mtx", EXAMPLE), "a.png")
    assert os.getxattr("a.png", name) == acl and read("a.png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("dense", "word"),
    [
        ([[1, 2j], [2j, 0]], "symmetric"),
        ([[1, 2j], [-2j, 0]], "hermitian"),
        ([[1, 2], [3, 0]], "pattern"),
        ([[1, 2], [0, 1]], "none"),
        ([[1, 0, 0], [0, 1, 0]], "none"),
    ],
)
def test_info_names_the_symmetry(command, dense, word):
    matrix = scipy.sparse.csr_array(np.array(dense))
    for name in "a.csp", "a.mtx", "a.npz":
        csparse.save(name, matrix, no_fsync=True)
        assert json.loads(command("info", name, "--json").stdout)["symmetry"] == word
        with open(name, "rb") as file:
            assert (
                f"\nsymmetry     {word}\n".encode()
                in command("info", "-", input=file.read()).stdout
            )
        assert json.loads(command("info", name, "--json", "--brief").stdout)["symmetry"] is None


def test_info_tests_a_large_matrix_for_symmetry_only_on_request(command):
    def symmetry(*options):
        return json.loads(command("info", "a.csp", "--json", *options).stdout)["symmetry"]

    csparse.save("a.csp", scipy.sparse.eye_array(2_200_000, format="csr"), no_fsync=True)
    assert (symmetry(), symmetry("--symmetry")) == (None, "symmetric")
    assert b"--brief" in command("info", "a.csp", "--symmetry", "--brief", status=2).stderr

    csparse.save("a.csp", scipy.sparse.eye_array(1000, format="csr"), no_fsync=True)
    pattern_alone = ["--limits", "max_bytes=10000"]
    assert symmetry(*pattern_alone) is None
    assert b"max_bytes" in command("info", "a.csp", "--symmetry", *pattern_alone, status=1).stderr
