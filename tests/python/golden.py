"""What the golden files hold, from formulas that never change.

`python golden.py FOLDER` writes those that FOLDER lacks, with the present library. Do that for each
new codec, and for each new format version in a new folder of tests/golden. A file that is there is
never touched, and one that needs a GPU is left out where there is none.
"""

import ctypes as c
import gzip
import hashlib
import itertools
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgpack
import numpy as np
import scipy.sparse
from ranks import Ranks
from support import (
    DESCRIPTORS,
    VALUE_TYPES,
    call,
    dtype_of,
    made_by,
    set_descriptor,
    write_options,
    writing,
)

import csparse
from csparse._c import Arrays, Compression, Dense, Type
from csparse._places import place_of

MODES = ("none", "fast", "small")
CRASHES = ("unfinished", "torn", "stale")


@dataclass
class Entry:
    name: str
    kind: str  # matrix, dense or values
    type: str
    values: np.ndarray | None  # of two dimensions for a dense array
    layout: str = "csr"
    shape: tuple = (0, 0)
    offsets: np.ndarray | None = None
    indices: np.ndarray | None = None
    settings: tuple = ("general", "lower", False, 0)  # the descriptor and the base
    metadata: dict = field(default_factory=dict)


def noise(label, dtype, count):
    bits = hashlib.shake_128(label.encode()).digest(count * np.dtype(dtype).itemsize)
    return np.frombuffer(bits, "u1") > 127 if dtype == "?" else np.frombuffer(bits, dtype)


def below(label, limit, count):
    return noise(label, "u4", count).astype("i8") % limit


def every_type():
    """Each value type, each way to store a structure, and each descriptor."""
    widths = [("i4", "i4"), ("i8", "i4"), ("i8", "i8")]
    structures = itertools.cycle(itertools.product(["csr", "csc"], widths, [0, 1]))
    for name, descriptor in zip(VALUE_TYPES, DESCRIPTORS, strict=True):
        dtype = dtype_of(name)
        layout, (offset_type, index_type), base = next(structures)
        offsets = np.concatenate([[0], np.sort(below(name, 201, 39)), [200]]) + base
        indices = below(f"{name} indices", 40, 200) + base
        values = None if dtype is None else noise(name, dtype, 8)[below(f"{name} values", 8, 200)]
        structure = (offsets.astype(offset_type), indices.astype(index_type))
        yield Entry(name, "matrix", name, values, layout, (40, 40), *structure, (*descriptor, base))


def every_stage(count=2000):
    """Arrays that each call for other stages of the codec, in each size of word."""
    for name in "u8", "u16", "i32", "f64", "c128":
        dtype = dtype_of(name)
        bits, rare = noise(name, dtype, count), below("rare", 100, count)
        lists = {
            "few": bits[below("few", 5, count)],
            "many": bits[below("many", 100, count)],
            "periodic": np.where(rare == 0, bits, np.resize(bits[:37], count)),
            "rising": np.cumsum(below("steps", 3, count)).astype(dtype),
            "outliers": np.where(rare < 20, 100, below("low", 4, count)).astype(dtype),
            "signed": (below("signed", 120, count) - 60).astype(dtype),
            "skewed": (1 << below("powers", 7, count)).astype(dtype),
        }
        for label, values in lists.items():
            yield Entry(f"{name} {label}", "dense", name, values.reshape(-1, 1))


def second_stages(count=3000):
    """What the second version of the codecs has stages for."""
    digits, places = below("digits", 2_000_000, count) - 1_000_000, below("places", 40, count)
    printed = np.array([float(f"{m}e{5 - e}") for m, e in zip(digits, places, strict=True)])
    printed[::500] = [np.nan, np.inf, -0.0, 5e-324, 1e308, np.pi]
    bits = noise("alike", "u8", 300)[below("which", 300, count)] >> np.uint64(2)
    bits += (below("last", 30, count) + (below("sign", 2, count) << 63)).astype("u8")
    for label, values in ("printed", printed), ("alike", bits.view("f8")):
        yield Entry(f"f64 {label}", "dense", "f64", values.reshape(-1, 1))
        yield Entry(f"c128 {label}", "dense", "c128", values.view("c16").reshape(-1, 1))

    # Groups of five rows: one of gaps, two shifted and two stepped. One end wanders far.
    for index_type, far in itertools.product(["i4", "i8"], [0, -1]):
        rows, lengths = [], 3 + below("lengths", 9, 60)
        for group, length in enumerate(lengths):
            row = 5000 + 10 * np.cumsum(1 + below(f"gaps {group}", 99, length))
            row += 10_000 + group - row[-1 - far]
            steps = below(f"steps {group}", 4, 2 * length).reshape(2, -1)
            rows += [row, row + 1, row + 2, row + 2 + steps[0], row + 2 + steps[0] + steps[1]]
        offsets = np.concatenate([[0], np.cumsum(np.repeat(lengths, 5))]).astype(index_type)
        structure = (offsets, np.concatenate(rows).astype(index_type))
        name = f"{index_type} {far}"
        yield Entry(name, "matrix", "pattern", None, "csr", (300, 30_000), *structure)


def every_kind():
    structure = (np.array([0, 3, 4], "i4"), np.array([2, 0, 2, 1], "i4"))
    odd = np.array([1 << 63, 0x7FF8000000000123, 1, 0xFFF0000000000000], "u8").view("f8")
    label = {"units": "N/m", "clé": "値", "": ""}
    yield Entry("", "matrix", "f64", odd, "csr", (2, 3), *structure, metadata=label)
    yield Entry("step 1", "values", "f64", np.arange(4.0), "csr", (2, 3), *structure)
    yield Entry("by rows", "dense", "f32", np.arange(6, dtype="f4").reshape(2, 3))
    yield Entry("by columns", "dense", "c64", np.arange(6, dtype="c8").reshape(3, 2).T, "csc")
    nothing = np.zeros(0, "i4")
    yield Entry("empty", "matrix", "f64", np.zeros(0), "csr", (0, 0), np.zeros(1, "i4"), nothing)
    last = (np.array([0, 1]), np.array([2_999_999_999]))
    yield Entry("wide", "matrix", "i64", np.array([2**53 + 1]), "csr", (1, 3_000_000_000), *last)


def diagonal(rows, name="f64"):
    values = (np.arange(rows) % 7).astype(dtype_of(name))
    structure = (np.arange(rows + 1, dtype="i4"), np.arange(rows, dtype="i4"))
    yield Entry("", "matrix", name, values, "csr", (rows, rows), *structure)


def long_vector():
    yield Entry("", "dense", "f64", (np.arange(600_000.0) // 9999).reshape(-1, 1))


def many_steps():
    yield from every_kind()
    for step in range(2, 20):
        yield Entry(f"x {step}", "dense", "f64", noise(f"x {step}", "f8", step).reshape(-1, 1))


def numbered(count):
    for step in range(count):
        yield Entry(f"x {step}", "dense", "i32", np.array([[step]], "i4"))


def many_names():
    yield from every_kind()
    yield from numbered(64)


def long_meshes():
    """The second stages among copies, in entries of over 1 MiB, which a GPU encodes by itself."""
    printed = np.array([float(f"{digits}e-3") for digits in below("long", 10**6, 100)])
    alike = (noise("alike", "u8", 8) >> np.uint64(2))[below("which", 8, 200)]
    alike = (alike + below("last", 200, 200).astype("u8")).view("f8")
    for name, dtype, period, index_type in [
        ("printed", "f64", printed, "i4"),
        ("alike", "f64", alike, "i8"),
        ("complex", "c128", printed.view("c16"), "i4"),
    ]:
        # All rows have the same gaps, and start anywhere.
        count = 1400 if name == "printed" else 700
        starts = 4096 * below("starts", 16, count)
        indices = (starts[:, None] + np.cumsum(1 + below("gaps", 99, 100))).ravel()
        structure = (np.arange(0, indices.size + 1, 100, index_type), indices.astype(index_type))
        values = np.resize(period, indices.size)
        yield Entry(name, "matrix", dtype, values, "csr", (count, 100_000), *structure)


def checkpoint():
    matrix = next(diagonal(1000))
    yield matrix
    yield replace(matrix, name="step 1", kind="values", values=matrix.values + 0.5)
    yield Entry("x", "dense", "f64", np.arange(2000.0).reshape(-1, 2) // 9)


CONTENTS = {
    **{f"types-{mode}.csp": every_type for mode in MODES},
    **{f"stages-{mode}.csp": every_stage for mode in ("fast", "small")},
    **{f"second-{mode}.csp": second_stages for mode in ("fast", "small")},
    "kinds-none.csp": every_kind,
    "aligned-none.csp.gz": long_vector,  # segments on 64 KiB; gzipped only to keep the tree small
    "blocks-fast.csp": lambda: diagonal(1_100_000),
    "ranks-fast.csp": lambda: diagonal(1000, "f32"),
    "commits-fast.csp": many_steps,  # a commit for each entry
    "grown-none.csp.gz": many_steps,  # an ordinary file of three entries, and then the same
    "merged-none.csp.gz": lambda: numbered(273),  # commit 256 merges tables that were merged
    "empty-none.csp.gz": lambda: numbered(0),  # appendable, with no commit
    **{f"{crash}-none.csp.gz": every_kind for crash in CRASHES},
    "names-none.csp.gz": many_names,
    **{f"long-{mode}.csp": long_meshes for mode in ("fast", "small")},
    "device-fast.csp": long_meshes,
    "checkpoint-fast.csp.gz": checkpoint,  # by three ranks, with a commit for each entry
    "value-none.msgpack": lambda: diagonal(100),  # the "A" of {"A": ..., "step": 7}
}
NEEDS_GPU = "device-fast.csp"


def make_matrix(entry, place=None):
    arrays = (entry.offsets, entry.indices, entry.values)
    addresses = [None if array is None else array.ctypes.data for array in arrays]
    types = [Type[f"I{8 * array.itemsize}"] for array in arrays[:2]]
    *descriptor, base = entry.settings
    view = Arrays(
        *entry.shape, len(entry.indices), *addresses, *types, Type[entry.type.upper()], base
    )
    matrix = made_by(f"{entry.layout}_create", c.byref(view), place_of(place))
    set_descriptor(matrix, *descriptor)
    return matrix


def blocks_of(entry):
    """A dense array becomes a matrix that stores every element, as the ranks' program takes it."""
    if entry.kind == "dense":
        whole = scipy.sparse.csr_array(np.ones_like(entry.values))
        whole.data = entry.values.ravel()
    else:
        whole = scipy.sparse.csr_array((entry.values, entry.indices, entry.offsets))
    cuts = [0, 10, 10, whole.shape[0]]
    return [csparse.Matrix(whole[first:end]) for first, end in itertools.pairwise(cuts)]


def add(file, entry, mode, how):
    update = entry.kind == "values"
    options = write_options(
        name=entry.name, metadata=entry.metadata, compression=mode, values_only=update
    )
    if entry.kind == "dense":
        by_rows, (rows, cols) = entry.layout == "csr", entry.values.shape
        shape = (rows, cols, cols if by_rows else rows)
        view = Dense(entry.values.ctypes.data, *shape, Type[entry.type.upper()], by_rows)
        call("writer_add_dense", file, view, options)
    elif how == "blocks":
        call("writer_begin", file, c.byref(make_matrix(entry)._handle.info), options)
        for block in blocks_of(entry):
            call("writer_append", file, block, None)
    else:
        place = 0 if how == "device" else None
        call("writer_add", file, make_matrix(entry, place), options)


def write_by_one(path, entries, mode, how):
    if how == "grown":
        write_by_one(path, itertools.islice(entries, 3), mode, "ordinary")
    appends = how in ("commits", "grown", "merged", "empty")
    with writing(path, append=appends) as file:
        for entry in entries:
            add(file, entry, mode, how)
            if appends:
                call("writer_commit", file)


def write_crashed(path, entries, mode, how):
    """What a crash leaves at each step of a commit, from the file before it and after it."""
    entries = list(entries)
    if how != "stale":
        entries += numbered(1)  # which the crash loses
    write_by_one(path, entries[:-1], mode, "commits")
    before = path.read_bytes()
    write_by_one(path, entries[-1:], mode, "commits")
    after = path.read_bytes()
    # The pointer's copies are at 4096 and 8192. The new bytes reach the disk up to `written`.
    written, lost = {"unfinished": (0, 50), "torn": (4096 + 20, 0), "stale": (8192, 0)}[how]
    path.write_bytes(after[:written] + before[written:] + after[len(before) : len(after) - lost])


def write_by_ranks(path, entries, mode, how):
    with tempfile.TemporaryDirectory() as folder:
        ranks = Ranks(3, Path(folder))
        if how == "ranks":
            ranks.succeed(3, "save", input=blocks_of(next(entries)), path=path)
        else:
            ranks.succeed(3, "open", path=path, append=1)
            for entry in entries:
                order = "add_dense" if entry.kind == "dense" else "add"
                options = {
                    "compression": Compression[mode.upper()],
                    "values_only": entry.kind == "values",
                }
                ranks.succeed(3, order, input=blocks_of(entry), name=entry.name, **options)
                ranks.succeed(3, "commit")
            ranks.succeed(3, "destroy")
        ranks.close()


def write_value(path, entries, _mode, _how):
    data = bytearray(b"\x82" + msgpack.packb("A"))

    @c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.c_size_t)
    def append(_, address, size):
        data.extend(c.string_at(address, size))
        return 0

    packer = (c.c_void_p * 2)(None, c.cast(append, c.c_void_p))
    call("msgpack_pack", make_matrix(next(entries)), packer, None)
    path.write_bytes(data + msgpack.packb("step") + msgpack.packb(7))


WRITERS = {
    **dict.fromkeys(CRASHES, write_crashed),
    **dict.fromkeys(["ranks", "checkpoint"], write_by_ranks),
    "value": write_value,
}


def write(path, entries):
    how, mode = path.name.split(".")[0].split("-")
    WRITERS.get(how, write_by_one)(path, entries, mode, how)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(path.read_bytes(), mtime=0))


def write_all(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "SHA256SUMS").open("a") as sums:
        for name, entries in CONTENTS.items():
            if (folder / name).exists():
                continue
            try:
                write(folder / name, entries())
            except csparse.Error as error:
                if error.status != "NO_GPU":
                    raise
                print(f"{name} is left out: {error}", file=sys.stderr)
                continue
            print(f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}", file=sums)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]).resolve())
