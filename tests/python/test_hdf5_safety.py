"""What an HDF5 file may not make us do, and how the second library lives in a program."""

import fcntl
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import assert_same_bits, build_folder, made_by, random_matrix, with_progress

import csparse

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
INCLUDE = Path(__file__).parents[2] / "include"


def write(path, matrix=A, **options):
    with h5py.File(path, "w") as file:
        group = file.create_group("X")
        group.attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
        for name in ("data", "indices", "indptr"):
            group.create_dataset(name, data=getattr(matrix, name), **options)
    return path


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "a.h5")


def needed_by(library):
    line = ["ldd", build_folder() / library]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("way", ["external link", "soft link", "external storage", "virtual"])
def test_no_other_file_is_opened(path, tmp_path, way):
    other = str(write(tmp_path / "other.h5"))
    with h5py.File(path, "r+") as file:
        del file["X/data"]
        file["away"] = h5py.ExternalLink(other, "X")
        if way == "external link":
            file["X/data"] = h5py.ExternalLink(other, "X/data")
        elif way == "soft link":
            file["X/data"] = h5py.SoftLink("/away/data")
        elif way == "external storage":
            file["X"].create_dataset("data", (3,), "f8", external=[(other, 0, 24)])
        else:
            layout = h5py.VirtualLayout((3,), "f8")
            layout[:] = h5py.VirtualSource(other, "X/data", (3,))
            file["X"].create_virtual_dataset("data", layout)
    with pytest.raises(csparse.Error, match=r"X: data: .*no other file is opened"):
        csparse.load(path)


def test_cycles_and_deep_groups_end(path):
    with h5py.File(path, "w") as file:
        file["soft"] = h5py.SoftLink("/soft")
        group = file
        for _ in range(14):
            below = group.create_group("a")
            group.update(dict.fromkeys("bcdefg", below), root=file["/"])
            group = below
    with pytest.raises(csparse.Error, match="soft: libhdf5: too many links"):
        csparse.load(path)
    with pytest.raises(csparse.Error, match="max_nesting"):
        csparse.load(path, max_nesting=5)


def test_a_damaged_global_heap_is_refused(path):
    whole = path.read_bytes()
    heap = whole.index(b"GCOL")
    pointer = whole.index(heap.to_bytes(8, "little") + b"\1\0\0\0")
    for position in (
        heap + 9,
        heap + 16,
        heap + 24,
        heap + 28,
        heap + 57,
        pointer - 1,
        pointer + 10,
    ):
        path.write_bytes(whole[:position] + b"\x7f" + whole[position + 1 :])
        with pytest.raises(csparse.Error, match="global heap"):
            csparse.load(path)


def test_limits(path):
    write(path, compression="gzip")
    for name, value in {"max_bytes": 40, "max_dimension": 2, "max_inflated_bytes": 20}.items():
        with pytest.raises(csparse.Error, match=name):
            csparse.load(path, **{name: value})


def test_nothing_is_printed_or_left_open_and_no_lock_stops_a_read(path, capfd):
    whole = path.read_bytes()
    with open(path, "rb") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        assert_same_bits(csparse.load(path).to_scipy(), A)
    before = os.listdir("/proc/self/fd")
    for size in range(200, len(whole), 499):
        path.write_bytes(whole[:size])
        with pytest.raises(csparse.Error) as caught:
            csparse.load(path)
        assert caught.value.status == "TRUNCATED"
    assert os.listdir("/proc/self/fd") == before
    assert capfd.readouterr() == ("", "")


def test_progress_may_cancel_or_wait_for_another_load(path, tmp_path):
    matrix = random_matrix((10, 10), 1 << 20)
    long = write(tmp_path / "long.h5", matrix)
    reports, stuck = [], []

    def report(_, done, total):
        other = threading.Thread(target=csparse.load, args=[path], daemon=True)
        other.start()
        other.join(20)
        stuck.append(other.is_alive())
        reports.append(done / total if total > 0 else 0)
        return 0

    found = made_by("load", bytes(long), with_progress(report))
    assert_same_bits(found.to_scipy(), matrix)
    assert not any(stuck)
    assert max(reports) > 0.9
    with pytest.raises(csparse.Error, match="cancelled"):
        made_by("load", bytes(long), with_progress(lambda _, done, total: done > 1 << 20))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children(path):
    with ThreadPoolExecutor(3) as pool:
        loads = [pool.submit(lambda: csparse.load(path).nnz) for _ in range(90)]
        if "libasan" not in needed_by("libcsparse.so.0"):  # whose allocator a fork may leave locked
            for _ in range(3):
                if (child := os.fork()) == 0:
                    try:
                        os._exit(csparse.load(path).nnz)
                    finally:
                        os._exit(1)
                assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
        assert {load.result() for load in loads} == {3}


def test_the_first_library_needs_none_of_them_and_says_what_to_install(path, tmp_path):
    for name in ("hdf5", "matio", "archive", "jansson"):
        assert f"lib{name}" not in needed_by("libcsparse.so.0")
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    elsewhere = ":".join(f for f in folders if not os.path.exists(f"{f}/libcsparse_formats.so"))
    for name in ("libcsparse.so.0", "csparse"):
        shutil.copy(build_folder() / name, tmp_path)
    done = subprocess.run(
        [tmp_path / "csparse", "info", path],
        env={**os.environ, "LD_LIBRARY_PATH": f"{tmp_path}:{elsewhere}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "install libmatio-dev, libhdf5-dev" in done.stderr


LOADS = r"""
#include <csparse/csparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void load_all(char **paths)
{
    for (csparse_matrix *matrix; *paths; paths++) {
        if (csparse_load(&matrix, *paths, NULL) == CSPARSE_OK)
            printf("%d\n", (int)csparse_get_info(matrix).nnz);
        else
            puts(strstr(csparse_last_error(), "ends early") ? "cut" : csparse_last_error());
        csparse_destroy(matrix);
    }
}
"""

OWN_HDF5 = r"""
#include <hdf5.h>
static herr_t count(hid_t stack, void *errors) { return (void)stack, ++*(int *)errors, 0; }
int main(int argc, char **argv)
{
    int errors = 0;
    double values[3];
    H5Eset_auto2(H5E_DEFAULT, count, &errors);
    hid_t data = H5Dopen2(H5Fopen(argv[1], H5F_ACC_RDWR, H5P_DEFAULT), "X/data", H5P_DEFAULT);
    load_all(argv + 1);
    unsigned plugins;
    H5PLget_loading_state(&plugins);
    H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Fclose(-1);
    return !(argc && values[2] == 3 && errors == 1 && plugins &&
             H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET) == 2);
}
"""

# Its allocator's blocks are not libc's, so a block that goes to the wrong free ends the program.
STRANGERS = r"""
void H5open(void) { abort(); }
void H5Fopen(void) { abort(); }
void Mat_Open(void) { abort(); }
static _Alignas(64) char heap[1 << 28];
static size_t used;
void *memalign(size_t align, size_t size)
{
    char *block = heap + __atomic_fetch_add(&used, size + align + 16, __ATOMIC_RELAXED) + 16;
    block += -(size_t)block % align;
    return memcpy(block - 16, &size, sizeof size), block;
}
int posix_memalign(void **to, size_t align, size_t size) { return !(*to = memalign(align, size)); }
void *malloc(size_t size) { return memalign(16, size); }
void *calloc(size_t count, size_t size) { return memalign(16, count * size); }
void free(void *block)
{
    if (block && (size_t)((char *)block - heap) > sizeof heap)
        abort();
}
void *realloc(void *old, size_t size)
{
    const size_t had = old ? ((size_t *)old)[-2] : 0;
    return memcpy(malloc(size), old, had < size ? had : size);
}
int main(int argc, char **argv) { return load_all(argv + 1), !argc; }
"""


@pytest.mark.parametrize("own", ["the same", "static", "strangers"])
def test_a_program_may_have_its_own_hdf5(own, path, tmp_path):
    if "san.so" in needed_by("libcsparse.so.0"):
        pytest.skip("a sanitizer allows neither RTLD_DEEPBIND nor another allocator")

    def ask(option):
        return subprocess.check_output(["pkg-config", option, "hdf5"], text=True).split()

    if own == "static" and not any(Path(f[2:], "libhdf5.a").exists() for f in ask("--libs-only-L")):
        pytest.skip("there is no libhdf5.a")
    static = ["-l:libhdf5.a", "-lz", "-lm", "-l:libsz.so.2", "-Wl,--unresolved-symbols=ignore-all"]
    static += [flag for flag in ask("--libs-only-l") if flag != "-lhdf5"]  # a parallel one's MPI
    links = {"the same": ask("--libs"), "static": [*ask("--libs-only-L"), *static], "strangers": []}
    (tmp_path / "a.c").write_text(LOADS + (STRANGERS if own == "strangers" else OWN_HDF5))
    build = build_folder()
    line = ["cc", "-rdynamic", "a.c", f"-I{INCLUDE}", *ask("--cflags"), *links[own]]
    subprocess.run(
        [*line, f"-L{build}", "-lcsparse", f"-Wl,-rpath,{build}"], cwd=tmp_path, check=True
    )
    scipy.io.savemat(tmp_path / "a.mat", {"A": A}, do_compression=True)
    (tmp_path / "cut.h5").write_bytes(path.read_bytes()[:999])
    line = ["./a.out", path, "a.mat", "cut.h5"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.split("\n"), done.stderr) == (0, ["3", "3", "cut", ""], "")
