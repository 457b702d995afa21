"""A hundredth of the rows, and a mapping, beside a load of the whole file."""

from collections.abc import Iterator

from harness import Bench
from tables import Table

TARGET_PERCENT = 3


def run(bench: Bench) -> Iterator[Table]:
    threads = bench.threads or 2
    for kind in bench.kinds or ["random", "graph"]:
        with bench.workload(kind, bench.entries or 100_000_000) as workload:
            bench.settle()
            table = Table(f"Host, parts of a file, {threads} threads: {workload}")
            for mode, ways in ("none", ["load", "rows", "map"]), ("fast", ["load", "rows"]):
                path = workload.csp[mode]
                commands = [bench.program("parts", path, mode, how, threads) for how in ways]
                samples = bench.measure(commands, bench.rounds or 3)
                for what, unit in ("time", ""), ("bytes", " bytes"):
                    part, whole = (
                        samples.median(f"{mode} {how}{unit}") for how in ("rows", "load")
                    )
                    share = 100 * part / whole if part and whole else None
                    table.amount(f"1% of the rows, {mode}: {what}", share, "%", TARGET_PERCENT)
                if "map" in ways:
                    mapped, loaded = samples.median("none map"), samples.median("none load")
                    table.speedup("csparse_map", mapped, "csparse_load", loaded)
            yield table
