"""Real matrices between a GPU and a file, /dev/null or a socket, beside the link and nvCOMP."""

from collections.abc import Iterator

from harness import Bench, Samples
from nvcomp_peer import CODECS, nvcomp_sizes
from suites.disk import add_disk, summarize_disk
from suites.gpu import NULL_RATES, add_encoder
from tables import Table
from workloads import Workload

RATES = {
    "load": "fast load",
    "load, uncompressed": "none load",
    "pinned copy": "pinned copy",
    "save": "fast save",
    "write() from the host": "write",
}


def sample(bench: Bench, workload: Workload) -> Samples:
    raw, old = workload.raw, bench.scratch / "before.csp"
    common = ("gpu", "fast", bench.rounds or 1, bench.threads or 0, raw, workload.csp["none"])
    bench.measure(bench.earlier([bench.program("host", "keep", "fast", 16, raw, old, "")]))
    commands = [
        *bench.earlier([bench.program(*common, old)]),
        bench.program(*common, workload.csp["fast"], bench.scratch / "output"),
        bench.peer(nvcomp_sizes, raw),
    ]
    return bench.measure(commands)


def add_matrix(table: Table, samples: Samples, workload: Workload) -> None:
    prefix, median = f"{workload.kind}: ", samples.median
    for what, name in RATES.items():
        table.rate(prefix + what, median(name))
    for mode in "none", "fast":
        if before := median(f"before {mode} load"):
            what = f"{prefix}load against before, {mode}"
            table.speedup(what, median(f"{mode} load"), "--before", before)
    add_encoder(table, samples, prefix, workload)
    add_disk(table, samples, prefix, "fast", None)


def summarize(summary: Table, table: Table) -> Table:
    for codec in CODECS:
        summary.summarize(f"nvCOMP {codec}, in device memory", table)
        summary.summarize(f"size against nvCOMP {codec}", table)
    for what in RATES:
        summary.summarize(what, table)
    for mode in "none", "fast":
        summary.summarize(f"load against before, {mode}", table, mean=1)
    summarize_disk(summary, table)
    summary.summarize("GPU to /dev/null", table, NULL_RATES["random"], NULL_RATES["random"])
    summary.summarize("its host CPU time", table)
    summary.summarize("size against the host's", table, mean=1 / 1.15)
    summary.summarize("size against nvCOMP best", table, mean=1)
    summary.summarize("Unix socket", table)
    summary.summarize("that as a share of the size ratio", table, mean=70)
    return summary


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("gpu")
    entries = bench.entries or 54_000_000
    subject = f"tiled to {entries / 1e6:.3g}M entries"
    table = Table(f"{device}, each real matrix: {subject}")
    for path in bench.long_real_matrices():
        with bench.workload(str(path), entries) as workload:
            table.size = workload.size
            add_matrix(table, sample(bench, workload), workload)
    yield table
    yield summarize(Table(f"{device}, all real matrices: {subject}"), table)
