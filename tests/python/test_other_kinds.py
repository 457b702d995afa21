"""Files of kinds that libcsparse does not read, each made by a tool that writes it."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import binding
import numpy as np
import pytest
import scipy.io
import scipy.sparse

A = scipy.sparse.csc_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
TEXT = b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 6\n"
HDF5 = b"\x89HDF\r\n\x1a\n"


def write_tar(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        member = tarfile.TarInfo("a/a.mtx")
        member.size = len(TEXT)
        archive.addfile(member, io.BytesIO(TEXT))


def write_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.mtx", TEXT)


WRITERS = {
    "MATLAB file": lambda file: scipy.io.savemat(file, {"A": A}),
    "MATLAB 4": lambda file: scipy.io.savemat(file, {"A": A}, format="4"),
    "MATLAB 7.3": lambda file: file.write(b"MATLAB 7.3 MAT-file".ljust(512) + HDF5),
    "HDF5": lambda file: file.write(HDF5 + bytes(300_000)),
    "Rutherford-Boeing": lambda file: scipy.io.hb_write(file.name, A),
    "bzip2": lambda file: file.write(bz2.compress(TEXT)),
    "xz": lambda file: file.write(lzma.compress(TEXT)),
    "tar archive": write_tar,
    "zip archive": write_zip,
    "NumPy array": lambda file: np.save(file, A.toarray()),
    "pickle": lambda file: pickle.dump(A, file),
    "UTF-16": lambda file: file.write(TEXT.decode().encode("utf-16")),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_kind_is_named_under_gzip_too(tmp_path, kind):
    path = tmp_path / "a.mtx"
    with path.open("wb") as file:
        WRITERS[kind](file)
    for words in f"a.mtx: it is .*{kind}", f"gzip .*{kind}":
        with pytest.raises(binding.Error, match=words) as caught:
            binding.load(path)
        assert caught.value.status == binding.WRONG_FORMAT
        path.write_bytes(gzip.compress(path.read_bytes()))
