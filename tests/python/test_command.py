"""The `csparse` command, judged against SciPy."""

import gzip
import io
import json
import os
import pty
import re
import shutil
import subprocess

import msgpack
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from commands import EXAMPLE, SYMMETRIC, read, run_into, text_of, write
from support import as_stored, assert_same_bits, build_folder, data_files, set_descriptor

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")


@pytest.mark.parametrize("path", data_files("real", "*.mtx*"))
def test_real_matrices_convert_as_scipy_reads_them(command, path):
    expected = scipy.io.mmread(path, spmatrix=False).tocsc()
    command("convert", path, "a.csp", "--layout", "csc", "--no-fsync")
    found = as_stored(csparse.load("a.csp"))
    assert (found.format, found.shape) == ("csc", expected.shape)
    assert (found != expected).nnz == 0
    command("diff", path, "a.csp")


@pytest.mark.parametrize("name", ["b.mtx", "b.mtx.gz"])
def test_scipy_reads_back_what_went_through_convert(command, name):
    matrix = scipy.sparse.random_array((40, 70), density=0.2, format="csr", rng=1)
    scipy.io.mmwrite("a.mtx", matrix)
    command("convert", "a.mtx", "a.csp", "--layout=csc", "--base=1", "--compress=none")
    command("convert", "a.csp", name)
    assert_same_bits(scipy.io.mmread(name, spmatrix=False).tocsr(), matrix)


def test_convert_options_show_in_info(command):
    options = "--layout csc --type f32 --index-width 64 --base 1 --keep-triangle"
    command("convert", write("a.mtx", SYMMETRIC), "a.csp", *options.split())
    facts = json.loads(command("info", "a.csp", "--json").stdout)
    assert facts.pop("entries")[0].items() <= facts.items()
    assert facts.pop("arrays")["values"]["bytes_per_entry"] <= 4
    assert facts.pop("row_lengths")["total"] == 4
    assert facts.pop("symmetry") == "symmetric"
    assert [facts.pop(key) for key in ("name", "metadata")] == ["", {}]
    assert facts == {
        **{"file": "a.csp", "file_bytes": os.path.getsize("a.csp"), "rows": 3, "cols": 3, "nnz": 3},
        **{"layout": "csc", "offset_type": "i64", "index_type": "i64", "value_type": "f32"},
        **{"kind": "symmetric", "fill": "lower", "diagonal": "non-unit", "base": 1},
        **{"format": "csp", "entry": "matrix", "memory_bytes": 4 * 8 + 3 * (8 + 4)},
    }
    lines = command("info", "a.csp", "--brief").stdout.decode().partition("\n\n")[0].splitlines()
    assert dict(line.split() for line in lines) == {key: str(facts[key]) for key in facts}
    command("convert", "a.mtx", "a.csp")
    assert as_stored(csparse.load("a.csp")).data.tolist() == [4, 7, 7, 9]


def storage_by_msgpack(message):
    arrays = {name: {"bytes": 0, "chunks": {}} for name in ("offsets", "indices", "values")}
    for item in msgpack.Unpacker(io.BytesIO(message)):
        record = item[-1] if isinstance(item, list) else None
        if isinstance(record, dict) and record["is"] == "segment":
            array = arrays[record["array"]]
            for codec, _, size, _ in record["chunks"]:
                array["bytes"] += size
                family = codec.removesuffix("2")
                array["chunks"][family] = array["chunks"].get(family, 0) + 1
    return arrays


@pytest.mark.parametrize(
    ("mode", "codecs"),
    [("none", {"raw"}), ("fast", {"raw", "packed"}), (None, {"raw", "packed"}), ("small", None)],
)
def test_info_shows_the_storage_that_msgpack_finds(command, mode, codecs):
    matrix = scipy.sparse.random_array((3000, 3000), density=0.02, format="csr", rng=1)
    matrix.data[:100_000] = np.frombuffer(np.random.default_rng(1).bytes(800_000))
    csparse.save("a.csp", matrix)
    options = ["--compress", mode] if mode else []
    command("convert", "a.csp", "b.csp", *options)
    message = command("convert", "a.csp", "-", *options).stdout
    assert message == read("b.csp")
    expected = storage_by_msgpack(message)
    used = {codec for array in expected.values() for codec in array["chunks"]}
    assert used == codecs if codecs else "zstd" in used
    for array in expected.values():
        array["bytes_per_entry"] = float(f"{array['bytes'] / matrix.nnz:.4g}")

    for name, data in ("b.csp", b""), ("-", message):
        facts = json.loads(command("info", name, "--json", input=data).stdout)
        assert (facts["arrays"], facts["file_bytes"]) == (expected, len(message))
        rows = command("info", name, input=data).stdout.decode().splitlines()[-3:]
        shown = {}
        for array, size, share, chunks in (row.split(maxsplit=3) for row in rows):
            counts = {codec: int(count) for count, codec in map(str.split, chunks.split(","))}
            shown[array] = {"bytes": int(size), "bytes_per_entry": float(share), "chunks": counts}
        assert shown == expected


def test_info_of_an_empty_matrix_divides_by_nothing(command):
    command("convert", write("a.mtx", "real general | 2 2 0"), "a.csp")
    arrays = json.loads(command("info", "a.csp", "--json").stdout)["arrays"]
    assert arrays["values"] == {"bytes": 0, "bytes_per_entry": None, "chunks": {}}
    assert command("info", "a.csp").stdout.split()[-3:] == [b"values", b"0", b"-"]


def test_every_command_works_on_pipes(command):
    message = command("convert", "-", "-", "--layout", "csc", input=text_of(EXAMPLE)).stdout
    assert as_stored(csparse.loads(message)).data.tolist() == [1, 3, 2]
    inputs = {"csp": message, "mtx": text_of(EXAMPLE), "mtx.gz": gzip.compress(text_of(EXAMPLE))}
    for name, data in inputs.items():
        facts = json.loads(command("info", "-", "--json", "--brief", input=data).stdout)
        assert [facts[key] for key in ("rows", "cols", "nnz", "format")] == [2, 3, 3, name]
        assert facts["file_bytes"] == (len(data) if name == "csp" else None)
        assert (facts["arrays"] is None) == (name != "csp")
        assert b"2 x 3, 3 entries" in command("spy", "-", input=data).stdout
        assert command("verify", "-", input=data).stdout == b"-: ok\n"
        command("diff", "-", write("a.mtx", EXAMPLE), input=data)
    for name, unpack in ("mtx", bytes), ("mtx.gz", gzip.decompress):
        text = unpack(command("convert", "-", "-", "--format", name, input=message).stdout)
        found = scipy.io.mmread(io.BytesIO(text), spmatrix=False)
        assert found.toarray().tolist() == [[1, 0, 2], [0, 3, 0]]


def test_info_lets_the_writer_of_its_pipe_finish(command):
    csparse.save("a.csp", scipy.sparse.eye_array(500_000, format="csr"))
    line = [build_folder() / "csparse", "convert", "a.csp", "-", "--format=mtx"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as writer:
        assert b"500000" in command("info", "-", "--brief", stdin=writer.stdout).stdout
    assert writer.returncode == 0


def test_only_text_goes_to_a_terminal():
    write("a.mtx", EXAMPLE)
    screen, terminal = pty.openpty()
    for target in ["-"], [os.ttyname(terminal)], ["-", "--format", "mtx.gz"]:
        done = run_into(terminal, "convert", "a.mtx", *target)
        assert (done.returncode, b"terminal" in done.stderr) == (2, True)
    assert run_into(terminal, "convert", "a.mtx", "-", "--format", "mtx").returncode == 0
    assert os.read(screen, 14) == b"%%MatrixMarket"
    os.close(screen)
    os.close(terminal)


def test_a_failed_conversion_keeps_the_old_file(command):
    write("a.mtx", "real general | 1 1 1 | 1 1 2.5")
    assert b"2.5" in command("convert", "a.mtx", write("b", b"old"), "--type=i8", status=1).stderr
    assert (read("b"), sorted(os.listdir())) == (b"old", ["a.mtx", "b"])


def test_bad_data_gives_1_and_a_missing_file_2(command):
    command("convert", write("a.mtx", EXAMPLE), "a.csp", "--compress=none")
    assert command("verify", "a.csp", "--quiet").stdout == b""
    good = read("a.csp")
    write("flipped", good.replace(np.float64(3).tobytes(), np.float64(4).tobytes()))
    write("short", good[:-1])
    write("empty", b"")
    write("outside", "real general | 1 1 1 | 1 2 1")
    for name, status in ("flipped", 1), ("short", 1), ("empty", 1), ("outside", 1), ("absent", 2):
        for line in ["verify", name], ["convert", name, "b.csp"], ["diff", "a.csp", name]:
            done = command(*line, status=status)
            assert (done.stdout, name.encode() in done.stderr) == (b"", True)
    command("convert", "a.csp", "absent/b.csp", status=2)
    assert not os.path.exists("b.csp")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "no command"),
        ("frobnicate", "unknown command 'frobnicate'"),
        ("convert a", "IN OUT"),
        ("info a b", "got 2 operands"),
        ("info a --colour", "unknown option --colour"),
        ("info -xy a", "unknown option -x"),
        ("info a --json=1", "--json takes no value"),
        ("convert a b --layout", "--layout needs a value"),
        ("convert a b --layout cs", "expected csr|csc"),
        ("convert a b --type f128", "'f128'"),
        ("convert a b --compress tiny", "'tiny'"),
        ("diff a b --rtol nan", "finite"),
        ("diff a b --atol -1", "0 or more"),
        ("diff a b --show 1x", "whole number"),
        ("diff - -", "only one"),
        ("spy a b c", "got 3 operands"),
        ("spy a.mtx b.mtx", "ends in .png"),
        ("spy a --size 0", "from 1 to"),
        ("verify a --petsc-scalar f16", "expected f32|f64|c64|c128"),
    ],
)
def test_wrong_usage_gives_2_and_says_why(command, line, words):
    done = command(*line.split(), status=2)
    assert done.stdout == b""
    assert words in done.stderr.decode()


def test_released_abbreviations_keep_their_meaning(command):
    options = "--r 0:2 --f csp --la csc --t f32 --i 64 --b 1 --k --c small --no --p f64"
    command("convert", write("a.mtx", EXAMPLE), "a.csp", *options.split(), "--li=max_entries=9")
    facts = json.loads(command("info", "--j", "a.csp").stdout)
    assert (facts["rows"], facts["layout"], facts["value_type"]) == (2, "csc", "f32")


def test_help_and_version(command):
    assert re.fullmatch(rb"csparse \d+\.\d+\.\d+\n", command("--version").stdout)
    for name in "convert", "info", "verify", "diff", "spy":
        for text in command("--help").stdout, command(name, "--help").stdout:
            assert f"  csparse {name} ".encode() in text.partition(b"examples:")[2]


@pytest.mark.parametrize(
    "line", ["--help", "info a", "verify a", "convert a -", "diff a b", "spy a", "spy a -"]
)
def test_a_failed_write_is_an_error(line):
    write("a", EXAMPLE)
    write("b", SYMMETRIC)
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(writer, "wb") as broken:
        for output, words in (full, b"No space"), (broken, b"Broken pipe"):
            done = run_into(output, *line.split())
            assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_names_stay_text(command):
    name = os.fsdecode('é"\\\n\x1b[2J\x9b\u202e\u200f\u061c'.encode() + b"\xff\xed\xa0\x80\xc0")
    outputs = [command("verify", name, status=2).stderr, command(name, status=2).stderr]
    write(name, EXAMPLE)
    outputs += [command("verify", name).stdout, command("info", name).stdout]
    for output in outputs:
        assert output.decode().replace("\n", "").isprintable()
    assert outputs[2].startswith('é"\\\\x0a\\x1b[2J'.encode())
    shown = json.loads(command("info", name, "--json").stdout.decode())["file"]
    assert shown == os.fsencode(name).decode(errors="replace")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (SYMMETRIC, "integer general | 3 3 5 | 3 3 9 | 1 3 7 | 3 1 7 | 1 1 4 | 2 2 0"),
        ("pattern general | 1 2 1 | 1 2", "complex general | 1 2 2 | 1 1 -0 0 | 1 2 1 0"),
        ("real general | 1 2 2 | 1 1 nan | 1 2 inf", "real general | 1 2 2 | 1 2 inf | 1 1 -nan"),
        ("complex hermitian | 2 2 1 | 2 1 1 2", "complex general | 2 2 2 | 2 1 1 2 | 1 2 1 -2"),
        ("real general | 0 3 0", "integer general | 0 3 0"),
    ],
)
def test_diff_sees_through_storage(command, a, b):
    command("convert", write("a", a), "a.csp", "--layout=csc", "--base=1", "--keep-triangle")
    assert command("diff", "a.csp", write("b", b)).stdout == b""
    command("diff", "b", "a.csp")


@pytest.mark.parametrize("dtype", ["i1", "u1", "u8", "f4", "c8"])
def test_diff_adds_duplicates_and_honours_the_descriptor(command, dtype):
    arrays = np.array([5, 9, 127, 127], dtype), [0, 1, 0, 0], [0, 2, 4]
    matrix = csparse.Matrix(scipy.sparse.csr_array(arrays, shape=(2, 2)))
    set_descriptor(matrix, "triangular", "lower", unit=True)
    csparse.save("a.csp", matrix)
    command("diff", "a.csp", write("b", "real general | 2 2 3 | 1 1 1 | 2 1 254 | 2 2 1"))


@pytest.mark.parametrize(
    ("a", "b", "options", "shown"),
    [
        ("integer 9007199254740993", "integer 9007199254740992", "", True),
        ("integer 9007199254740993", "real 9007199254740992", "", True),
        ("integer 9007199254740992", "real 9007199254740992", "", False),
        ("real 0.3", "real 0.30000000000000004", "", True),
        ("real 0.3", "real 0.30000000000000004", "--rtol 1e-15", False),
        ("real 100", "real 101", "--rtol 0.009", True),
        ("real 100", "real 101", "--atol 1", False),
        ("real nan", "real 1", "--atol 1e308", True),
        ("real inf", "real 1", "--rtol 10", True),
        ("real inf", "real -inf", "--rtol 10", True),
        ("complex 3 4", "real 0", "--atol 5", False),
    ],
)
def test_diff_is_exact_unless_given_a_tolerance(command, a, b, options, shown):
    (field_a, x), (field_b, y) = a.split(" ", 1), b.split(" ", 1)
    write("a", f"{field_a} general | 1 3000000000 1 | 1 3000000000 {x}")
    write("b", f"{field_b} general | 1 3000000000 1 | 1 3000000000 {y}")
    lines = command("diff", "a", "b", *options.split(), status=shown).stdout.decode().splitlines()
    assert lines[:1] == [f"(0, 2999999999): {x} != {y}"] * shown


def test_diff_lists_the_differences_that_numpy_finds(command):
    a, b = np.random.default_rng(2).integers(0, 3, (2, 9, 14))
    csparse.save("a.csp", scipy.sparse.csc_array(a))
    csparse.save("b.csp", scipy.sparse.csr_array(b.astype("f4")))
    expected = [f"({i}, {j}): {a[i, j]} != {b[i, j]}" for i, j in np.argwhere(a != b)]
    for options, count in ([], 10), (["--show=0"], 0), (["--show=999"], 999):
        *lines, last = command("diff", "a.csp", "b.csp", *options, status=1).stdout.splitlines()
        assert [line.decode() for line in lines] == expected[:count]
        assert last.startswith(b"%d entries differ" % len(expected))


def test_diff_shows_shapes_and_imaginary_parts(command):
    write("a", "complex general | 1 1 1 | 1 1 1 -2")
    write("b", "real general | 1 1 1 | 1 1 1")
    assert command("diff", "a", "b", status=1).stdout.startswith(b"(0, 0): 1-2i != 1\n")
    assert b"1 x 1 != 2 x 3" in command("diff", "a", write("c", EXAMPLE), status=1).stdout


def test_verify_notices_bytes_after_a_message_on_a_pipe(command):
    text = b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n"
    message = command("convert", "-", "-", input=text).stdout
    command("verify", "-", input=message)
    assert b"more follow" in command("verify", "-", input=message + b"junk", status=1).stderr


def test_diff_adds_the_duplicates_of_a_pattern(command):
    arrays = np.ones(3), [1, 0, 1], [0, 3]
    csparse.save("a.csp", scipy.sparse.csr_array(arrays, shape=(1, 2)))
    command("convert", "a.csp", "a.csp", "--type=pattern")
    command("diff", "a.csp", write("b", "real general | 1 2 2 | 1 1 1 | 1 2 2"))
    command("diff", "a.csp", write("b", "pattern general | 1 2 2 | 1 1 | 1 2"), status=1)


def test_a_file_on_standard_input_is_read_from_where_it_stands(command):
    message = command("convert", write("a", EXAMPLE), "-").stdout
    for skipped in b"", b"junk":
        with open(write("b", skipped + message), "rb", buffering=0) as file:
            file.seek(len(skipped))
            assert command("convert", "-", "-", stdin=file).stdout == message


@pytest.mark.parametrize("name", ["npz", "petsc"])
def test_binary_formats_go_through_pipes_and_damage_gives_1(command, name):
    data = command("convert", write("a", EXAMPLE), "-", "--format", name).stdout
    command("diff", "a", "-", input=data)
    for options in [], ["--brief"]:
        assert json.loads(command("info", "-", "--json", *options, input=data).stdout)["nnz"] == 3
    for length in 20, len(data) - 3:
        for line in ["verify"], ["info"], ["spy"], ["diff", "a"]:
            command(*line, write("b", data[:length]), status=1)
            command(*line, "-", input=data[:length], status=1)


def test_every_command_takes_the_scalar_of_a_petsc_file(command):
    """What follows the matrix hides the size of its values."""
    integers = np.array([1211216, 1, 2, 1, 1, 1], ">i4")
    write("a", integers.tobytes() + np.array([1.5 + 2j], ">c8").tobytes() + b"other")
    write("b", "complex general | 1 2 1 | 1 2 1.5 2")
    for name, *more in ["verify"], ["info"], ["spy"], ["diff", "b"], ["convert", "-"]:
        assert b"--petsc-scalar" in command(name, "a", *more, status=1).stderr
        command(name, "a", *more, "--petsc-scalar=c64")
        command(name, "-", *more, "--petsc-scalar=c64", input=read("a"))


@pytest.mark.parametrize("bits", [32, 64])
def test_index_width_sets_the_integers_of_petsc(command, bits):
    data = command("convert", write("a", EXAMPLE), "-", "--format=petsc", "--index-width", bits)
    assert np.frombuffer(data.stdout, f">i{bits // 8}", 4).tolist() == [1211216, 2, 3, 3]


def test_the_man_page_is_clean_and_has_every_option(command):
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    line = ["groff", "-man", "-ww", "-Tascii", "-P-cbou"]
    page = subprocess.run(line, input=command("--manual").stdout, capture_output=True, check=True)
    assert page.stderr == b""
    for name in "convert", "info", "verify", "diff", "spy":
        for option in re.findall(rb"--[a-z-]+", command(name, "--help").stdout):
            assert option in page.stdout
