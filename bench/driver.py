"""Measures libcsparse beside its peers and the hardware's limits, and prints Markdown tables.

It needs NumPy, SciPy and a build folder that holds the bench_* programs; run.sh provides them. A
peer that is missing is reported and left out. The exit status is 1 if one of our programs fails,
but not for a missed target. Each module of suites/ is a suite: its run(bench) yields tables.
"""

import argparse
import dataclasses
import importlib
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Bench, SuiteFailed, SuiteSkipped
from tables import Table
from workloads import KINDS

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("*.py"))


def count(text: str) -> int:
    """A positive count, such as 5 or 109M."""
    value = round(float(text[:-1]) * 1e6) if text.endswith("M") else int(text)
    if value <= 0:
        raise ValueError(text)
    return value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", help=f"any of {', '.join(SUITES)}; default: all")
    add("--build", type=Path, required=True, help="the folder that holds the bench_* programs")
    add("--entries", type=count, help="the size of the matrices, such as 10M")
    add("--workload", action="append", choices=KINDS, help="may be repeated")
    add("--threads", type=count, help="for libcsparse and the limits alike")
    add("--rounds", type=count, help="the samples behind each median")
    add("--quick", action="store_true", help="leave the peers out; keep the hardware's limits")
    add("--before", type=Path, help="a folder with an earlier libcsparse.so, to compare real loads")
    add("--scratch", type=Path, help="a folder on the file system to measure")
    add("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_intermixed_args()
    for suite in arguments.suites:
        if suite not in SUITES:
            parser.error(f"no suite is named {suite}; choose from {', '.join(SUITES)}")
    if arguments.before and not any(arguments.before.glob("libcsparse.so.*")):
        parser.error(f"{arguments.before} holds no libcsparse.so.*")
    return arguments


def describe_machine(scratch: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    file_system = subprocess.check_output(["df", "--output=fstype", scratch], text=True).split()[-1]
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs, "
        f"Linux {platform.release()}, files on {file_system}"
    )


def run_suite(name: str, bench: Bench) -> list[Table]:
    tables = []
    try:
        for table in importlib.import_module(f"suites.{name}").run(bench):
            print(table.markdown(), flush=True)
            tables.append(table)
    except SuiteSkipped as reason:
        bench.problems.append(f"suite {name} skipped: {reason}")
    except SuiteFailed as reason:
        bench.problems.append(f"suite {name} failed: {reason}")
        bench.failed = True
    return tables


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="csparse-bench-", dir=arguments.scratch) as scratch:
        bench = Bench(
            build=arguments.build.resolve(),
            scratch=Path(scratch),
            entries=arguments.entries,
            threads=arguments.threads,
            rounds=arguments.rounds,
            kinds=arguments.workload,
            with_peers=not arguments.quick,
            before=arguments.before and arguments.before.resolve(),
        )
        machine = describe_machine(bench.scratch)
        print(f"{machine}. Times are medians; above 1x, libcsparse is the better.\n", flush=True)
        tables = [table for name in arguments.suites or SUITES for table in run_suite(name, bench)]

    problems = list(dict.fromkeys(bench.problems))
    for problem in problems:
        print(f"- {problem}")
    if arguments.json:
        results = [
            {
                "title": table.title,
                "rows": [dataclasses.asdict(row) | {"met": row.met()} for row in table.rows],
            }
            for table in tables
        ]
        document = {"machine": machine, "tables": results, "problems": problems}
        arguments.json.write_text(json.dumps(document, indent=1) + "\n")
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
