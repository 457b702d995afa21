"""Background saves from a GPU: how long the solver's stream waits, and how much it then slows."""

from collections.abc import Iterator

from harness import Bench
from tables import Table
from workloads import KINDS

MOST_WAIT_MS = 3
MOST_SLOWDOWN = 1.05


def run(bench: Bench) -> Iterator[Table]:
    device, entries = bench.probe("checkpoint_gpu"), bench.entries or 109_000_000
    table = Table(f"Durable background saves from the {device}: {entries / 1e6:.3g}M entries")
    for source in bench.synthetic_and_real(list(KINDS)):
        with bench.workload(source, entries) as workload:
            for path in workload.raw, workload.csp["none"]:
                path.unlink()
            bench.settle()
            files = (workload.csp["fast"], bench.scratch / "output")
            samples = bench.measure([bench.program("checkpoint_gpu", bench.rounds or 3, *files)])
        kind, alone = workload.kind, samples.median("alone")
        for name in "wait", "first wait":
            seconds = samples.median(name)
            table.amount(f"{kind}: {name}", seconds and 1000 * seconds, " ms", MOST_WAIT_MS)
        saving = samples.median("iteration")
        table.speedup(f"{kind}: iteration", saving, "with no save", alone, 1 / MOST_SLOWDOWN)
        behind, at_once = samples.median("background save"), samples.median("save")
        table.speedup(f"{kind}: all of the save", behind, "csparse_save", at_once)
    for name in "wait", "first wait", "iteration", "all of the save":
        table.summarize(name)
    yield table
