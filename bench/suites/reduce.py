"""Row reductions on a GPU, as a share of the bandwidth of a copy within the device.

A reduction is credited with the values and offsets that it reads and the results that it writes,
but not with the indices. The copy is credited with what it reads and writes.
"""

from collections.abc import Iterator

from harness import Bench
from tables import Row, Table
from workloads import KINDS, map_raw

STENCIL_TARGET, GRAPH_TARGET = 60, 30  # per cent


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("reduce")
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 109_000_000) as workload:
            samples = bench.measure([bench.program("reduce", bench.rounds or 21, workload.raw)])
            arrays = map_raw(workload.raw)
            moved = arrays.values.nbytes + arrays.offsets.nbytes + 8 * arrays.shape[0]
            copied = 2 * arrays.values.nbytes
            copy = samples.median("copy")
            theirs = Table("", copied).duration(copy)
            target = GRAPH_TARGET if kind == "graph" else STENCIL_TARGET
            table = Table(f"{device}, row reductions: {workload}", moved)
            for name in samples:
                seconds = samples.median(name)
                if name != "copy" and seconds and copy:
                    share = 100 * (moved / seconds) / (copied / copy)
                    ours = table.duration(seconds)
                    table.rows.append(Row(name, ours, "device copy", theirs, share, "%", target))
            yield table
