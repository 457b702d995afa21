"""Configuring says what is too old, and under AUTO does without a Toolkit that cannot be used."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support import QUICK

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(
    not shutil.which("cmake") or QUICK,
    reason="needs cmake, and is the same for every build",
)


def configure(folder, *options):
    line = ["cmake", "-S", ROOT, "-B", folder / "build", "-DCSPARSE_MPI=OFF", *options]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 'Cuda compilation tools, release 11.8, V11.8.89'", "CUDA 11.8, and 12.0 or later"),
        (
            "echo 'release 12.0, V12.0.76'; echo '#error -- unsupported GNU version! gcc 13' >&2",
            "refuses its host compiler",
        ),
    ],
)
def test_an_nvcc_that_will_not_do(tmp_path, monkeypatch, script, reason):
    nvcc = tmp_path / "bin" / "nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text(f"#!/bin/sh\n{script}\n")
    nvcc.chmod(0o755)
    monkeypatch.delenv("CUDACXX", raising=False)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    status, output = configure(tmp_path)
    assert status == 0 and "building host-only" in output and reason in output
    status, output = configure(tmp_path, "-DCSPARSE_CUDA=ON")
    assert status != 0 and reason in output


@pytest.mark.parametrize(
    ("header", "text", "flags", "reason"),
    [
        (
            "features.h",
            "#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 27\n",
            "CMAKE_C_FLAGS",
            "glibc 2.28",
        ),
        ("charconv", "", "CMAKE_CXX_FLAGS", "GCC 11"),
    ],
)
def test_a_library_that_is_too_old(tmp_path, header, text, flags, reason):
    (tmp_path / header).write_text(text)
    status, output = configure(tmp_path, "-DCSPARSE_CUDA=OFF", f"-D{flags}=-I{tmp_path}")
    assert status != 0 and reason in output


def test_a_broken_compiler_stops_only_a_build_that_insists(tmp_path):
    broken = f"-DCMAKE_Fortran_COMPILER={shutil.which('false')}"
    status, output = configure(tmp_path, "-DCSPARSE_CUDA=OFF", broken)
    assert status == 0 and "without the Fortran modules" in output
    assert "is not gfortran 11" in output
    status, output = configure(tmp_path, "-DCSPARSE_FORTRAN=ON")
    assert status != 0 and "Fortran compiler" in output
