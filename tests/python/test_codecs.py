"""Compressed .csp messages against SciPy, and against the example reader as a test of the spec."""

import io
import sys

import csp_codecs
import golden
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from support import (
    assert_same_bits,
    call,
    chunks_of,
    copy_of,
    data_files,
    example_to_scipy,
    random_matrix,
    writing,
)

import csparse

MODES = pytest.mark.parametrize("mode", ["fast", "small"])


def read_by_example(message):
    return example_to_scipy(read_csp.read(io.BytesIO(message)))


def stencil(side):
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))


def orderly_values(dtype, count):
    """Lists that each call for other stages."""
    random = np.random.default_rng(count)
    noise = random_matrix((1, 1), count, dtype).data
    yield noise[random.integers(5, size=count)]
    yield noise[random.integers(count // 8, size=count)]
    yield np.where(random.random(count) < 0.01, noise, np.resize(noise[:37], count))
    yield np.cumsum(random.integers(3, size=count)).astype(dtype)
    yield np.where(random.random(count) < 0.2, 100, random.integers(4, size=count)).astype(dtype)
    yield random.integers(-60, 60, size=count).astype(dtype)


@pytest.mark.parametrize("path", data_files("real"))
def test_a_real_matrix_is_the_same_in_every_mode(path, place, tmp_path):
    expected = scipy.sparse.csr_array(scipy.io.mmread(path))
    matrix, saved = copy_of(expected, place), tmp_path / "a.csp"
    for mode in ("none", "fast", "small"):
        csparse.save(saved, matrix, compression=mode, no_fsync=True)
        assert_same_bits(csparse.load(saved, device=place).to_scipy(), expected)
        if place is None:
            assert_same_bits(read_by_example(saved.read_bytes()), expected)


@MODES
def test_the_example_reader_decodes_every_stage_and_word_size(mode):
    seen = 0
    for dtype in ["?", "i1", "u2", "i4", "u8", "f4", "f8", "c8", "c16"]:
        expected = random_matrix((900, 2**40), 9001, dtype, index_type="i8")
        for values in orderly_values(dtype, 9001):
            expected.data = values
            message = csparse.dumps(expected, compression=mode)
            assert_same_bits(read_by_example(message), expected)
            for _, codec, stored in chunks_of(message):
                if codec != "raw":
                    seen |= (csp_codecs.inflate(stored) if "zstd" in codec else stored)[0]
    assert seen % 32 == (7 if mode == "fast" else 31)


def codecs_of(message):
    return {codec for _, codec, _ in chunks_of(message)}


def printed_mesh():
    entries = list(golden.second_stages())
    values, pattern = entries[0].values.ravel(), entries[-1]
    arrays = (np.resize(values, len(pattern.indices)), pattern.indices, pattern.offsets)
    return scipy.sparse.csr_array(arrays, pattern.shape)


@MODES
def test_codec_version_1_keeps_to_the_first_codecs(mode):
    expected = printed_mesh()
    matrix = csparse.Matrix(expected)
    usual, first, second = (
        csparse.dumps(matrix, compression=mode, codec_version=v) for v in range(3)
    )
    assert usual == second
    assert len(second) < 0.7 * len(first)
    assert codecs_of(first) <= {"raw", "packed", "zstd"}
    assert codecs_of(second) & {"packed2", "zstd2"}
    for message in first, second:
        assert_same_bits(read_by_example(message), expected)
    with pytest.raises(csparse.Error, match="codec_version"):
        csparse.dumps(matrix, codec_version=3)


def test_a_writer_s_codec_version_holds_for_its_entries(tmp_path):
    with writing(tmp_path / "a.csp", codec_version=1) as file:
        call("writer_add", file, csparse.Matrix(printed_mesh()), None)
    assert codecs_of((tmp_path / "a.csp").read_bytes()) <= {"raw", "packed"}


@pytest.mark.parametrize("verb", ["convert", "bundle"])
def test_the_command_takes_a_codec_version(verb, command, tmp_path):
    source, target = tmp_path / "in.csp", tmp_path / "out.csp"
    csparse.save(source, printed_mesh(), no_fsync=True)
    operands = [source, target] if verb == "convert" else [target, f"A={source}"]
    for option, is_second in ([], True), (["--max-codec", "1"], False):
        command(verb, *operands, "--no-fsync", *option)
        assert ("packed2" in codecs_of(target.read_bytes())) == is_second


def test_a_file_is_packed_by_default_and_a_buffer_is_not(tmp_path):
    matrix = csparse.Matrix(stencil(100))
    csparse.save(tmp_path / "a.csp", matrix, no_fsync=True)
    assert codecs_of((tmp_path / "a.csp").read_bytes()) == {"packed"}
    assert codecs_of(csparse.dumps(matrix)) == {"raw"}


@MODES
def test_a_stencil_shrinks_fiftyfold_and_noise_stays_raw(mode):
    expected = stencil(300)
    message = csparse.dumps(expected, compression=mode)
    assert len(message) * 50 < expected.data.nbytes + expected.indices.nbytes
    assert_same_bits(read_by_example(message), expected)
    noise = csparse.dumps(random_matrix((9, 9), 70000), compression=mode)
    assert {codec for array, codec, _ in chunks_of(noise) if array == "values"} == {"raw"}


def test_the_example_reader_needs_zstandard_only_for_zstd(monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    expected = stencil(30)
    message = csparse.dumps(expected, compression="fast")
    assert_same_bits(read_by_example(message), expected)


@MODES
def test_the_example_decoder_refuses_a_chunk_that_is_cut_or_padded(mode):
    expected = random_matrix((1, 1), 3000)
    expected.data = np.random.default_rng(1).choice([1.5, -2.25, 1e300], 3000, p=[0.9, 0.09, 0.01])
    *_, (_, codec, stored) = chunks_of(csparse.dumps(expected, compression=mode))
    assert codec == ("packed" if mode == "fast" else "zstd")
    assert csp_codecs.decode(codec, stored, 3000, expected.dtype) == expected.data.tobytes()
    for damaged in [stored + b"\0", stored * 2, *(stored[:size] for size in range(len(stored)))]:
        with pytest.raises(ValueError, match=r"bad \.csp message"):
            csp_codecs.decode(codec, damaged, 3000, expected.dtype)
