"""The files of every released format version still open, whole, with what golden.py put in them."""

import ctypes as c
import gzip
import hashlib
import io
import json
import os
from pathlib import Path

import binding
import csp_codecs
import golden
import numpy as np
import pytest
import read_csp
import scipy.sparse
from support import chunks_of

ROOT = Path(__file__).parents[1] / "golden"
FILES = [
    pytest.param(sums.parent / name, digest, id=f"{sums.parent.name}/{name}")
    for sums in sorted(ROOT.glob("*/SHA256SUMS"))
    for digest, name in map(str.split, sums.read_text().splitlines())
]


def bytes_of(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def assert_arrays(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert (one is None) == (other is None)
        assert one is None or (one.dtype, one.tobytes()) == (other.dtype, other.tobytes())


def check_dense(path, entry, place):
    view, options = binding.Dense(), binding.read_options(name=entry.name.encode(), place=place)
    binding.call("load_dense", c.byref(view), os.fsencode(path), options)
    assert (view.rows, view.cols, view.type) == (*entry.values.shape, binding.TYPE[entry.type])
    assert view.order == (entry.layout == "csr")
    # A matrix of one row carries the elements to the host, from either place.
    expected = entry.values.ravel("K")
    holder = golden.Entry("", "matrix", entry.type, np.zeros_like(expected), "csr", (1, 1))
    holder.offsets, holder.indices = np.array([0, expected.size]), np.zeros(expected.size, "i8")
    matrix = binding.Matrix("copy", golden.make_matrix(holder), place)
    binding.call("set_values_async", matrix, c.c_void_p(view.data), place)
    assert_arrays(matrix.arrays()[2:], [expected])
    binding.library().csparse_dense_free(view)


def check_matrix(path, entry, place):
    name = entry.name.encode()
    matrix = binding.load(path, place=place, name=name if entry.kind == "matrix" else None)
    if entry.kind == "values":
        binding.call("load_values", matrix, os.fsencode(path), binding.read_options(name=name))
    info, settings = matrix.info, matrix.info.settings
    assert (info.rows, info.cols, info.value_type) == (*entry.shape, binding.TYPE[entry.type])
    assert info.layout == (binding.CSR if entry.layout == "csr" else binding.CSC)
    assert (settings.kind, settings.fill, settings.diagonal, settings.base) == entry.settings
    assert_arrays(matrix.arrays(), (entry.offsets, entry.indices, entry.values))


@pytest.mark.parametrize(("source", "digest"), FILES)
def test_it_is_unchanged_and_opens_whole(source, digest, place, command, tmp_path):
    assert hashlib.sha256(source.read_bytes()).hexdigest() == digest
    path = tmp_path / "a.csp"
    path.write_bytes(bytes_of(source))
    binding.verify(path)
    expected = list(golden.CONTENTS[source.name]())
    listed = json.loads(command("info", path, "--json", "--brief").stdout)["entries"]
    labels = [(entry["name"], entry["entry"], entry["metadata"]) for entry in listed]
    assert labels == [(entry.name, entry.kind, entry.metadata) for entry in expected]
    for entry in expected:
        (check_dense if entry.kind == "dense" else check_matrix)(path, entry, place)


def test_the_files_of_the_present_version_follow_the_spec_and_use_every_stage():
    version = binding.from_scipy(scipy.sparse.csr_array((1, 1))).serialize()[9]
    stages = dict.fromkeys(["raw", "packed", "zstd", "packed2", "zstd2"], 0)
    for name, contents in golden.CONTENTS.items():
        message = bytes_of(ROOT / str(version) / name)
        assert len(read_csp.read_entries(io.BytesIO(message))) == len(list(contents()))
        for _, codec, stored in chunks_of(message):
            inflated = csp_codecs.inflate(stored) if codec.startswith("zstd") else stored
            stages[codec] |= 1 if codec == "raw" else inflated[0]
    assert stages.pop("packed2") >> 5 == stages.pop("zstd2") >> 5 == 7
    assert stages == {"raw": 1, "packed": 7, "zstd": 31}
