"""Files of kinds that libcsparse does not read, each made by a tool that writes it."""

import gzip
import pickle

import pytest
import scipy.sparse
from commands import EXAMPLE, text_of

import csparse

FILES = {
    "pickle": pickle.dumps(scipy.sparse.eye_array(3)),
    "UTF-16": text_of(EXAMPLE).decode().encode("utf-16"),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\nsize 5\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_the_kind_is_named_under_gzip_too(tmp_path, kind):
    path = tmp_path / "a.mtx"
    path.write_bytes(FILES[kind])
    for words in f"a.mtx: it is .*{kind}", f"gzip .*{kind}":
        with pytest.raises(csparse.Error, match=words) as caught:
            csparse.load(path)
        assert caught.value.status == "WRONG_FORMAT"
        path.write_bytes(gzip.compress(path.read_bytes()))
