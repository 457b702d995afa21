"""Runs programs and peers, each in a process of its own, and gathers the samples they print."""

import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from workloads import MODES, Workload, map_raw, matrix_name

EXIT_SKIPPED = 77
TIMEOUT_SECONDS = 180
CHUNK_ELEMENTS = 65_536


class SuiteSkipped(Exception):
    """This machine or build cannot run the suite."""


class SuiteFailed(Exception):
    """The suite cannot go on."""


def real_matrices() -> list[Path]:
    data = os.environ.get("CSPARSE_TEST_DATA")
    if not data:
        raise SuiteSkipped("its real matrices need CSPARSE_TEST_DATA")
    return sorted(Path(data, "real").glob("*.mtx*"))


@dataclass(frozen=True)
class Command:
    name: str
    words: Sequence[object]
    is_peer: bool = False
    prefix: str = ""  # for the names of its samples

    def run(self) -> subprocess.CompletedProcess[str]:
        words = [str(word) for word in self.words]
        try:
            return subprocess.run(
                words, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return subprocess.CompletedProcess(words, 1, "", str(error))


def last_words(process: subprocess.CompletedProcess[str]) -> str:
    lines = process.stderr.strip().splitlines()
    return lines[-1] if lines else f"exit status {process.returncode}"


class Samples(dict[str, list[float]]):
    def add(self, output: str, prefix: str = "") -> None:
        for line in output.splitlines():
            if line.startswith('{"'):
                for name, value in json.loads(line).items():
                    self.setdefault(prefix + name, []).append(value)

    def median(self, name: str) -> float | None:
        return statistics.median(self[name]) if name in self else None

    def largest(self, name: str) -> float | None:
        return max(self[name]) if name in self else None


@dataclass
class Bench:
    """What a suite is given. An option that is None takes the suite's own default."""

    build: Path
    scratch: Path
    entries: int | None
    threads: int | None
    rounds: int | None
    kinds: list[str] | None
    with_peers: bool
    before: Path | None  # holds an earlier libcsparse.so
    problems: list[str] = field(default_factory=list)
    failed: bool = False  # one of our own programs did; a peer's failure is only reported

    def program(self, name: str, *arguments: object) -> Command:
        return Command(f"bench_{name}", [self.build / f"bench_{name}", *arguments])

    def peer(self, function: Callable[..., None], *arguments: object) -> Command:
        """Calls a suite's function in a new interpreter, with the arguments as strings."""
        words = [sys.executable, __file__, function.__module__, function.__name__, *arguments]
        return Command(f"peer {function.__name__}", words, is_peer=True)

    def earlier(self, commands: Sequence[Command]) -> list[Command]:
        """Our programs on the earlier library, if there is one. Their samples are "before NAME"."""
        setting = f"LD_LIBRARY_PATH={self.before}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        return [
            Command(f"earlier {c.name}", ["env", setting.rstrip(":"), *c.words], prefix="before ")
            for c in commands
            if self.before
        ]

    def probe(self, name: str) -> str:
        """What a program prints when given no arguments. Skips the suite if it cannot run here."""
        if not (self.build / f"bench_{name}").exists():
            raise SuiteSkipped(f"this build has no bench_{name}")
        process = self.program(name).run()
        if process.returncode == EXIT_SKIPPED:
            raise SuiteSkipped(last_words(process))
        if process.returncode != 0:
            raise SuiteFailed(last_words(process))
        return process.stdout.strip()

    def measure(self, commands: Sequence[Command], rounds: int = 1, warm_up: int = 0) -> Samples:
        """Interleaves the commands, so that drift in the machine reaches them all alike."""
        samples = Samples()
        working = [command for command in commands if self.with_peers or not command.is_peer]
        for turn in range(-warm_up, rounds):
            for command in list(working):
                process = command.run()
                succeeded = process.returncode == 0
                # Our program may have failed its check of the answer, so its times are void.
                if turn >= 0 and (succeeded or command.is_peer):
                    samples.add(process.stdout, command.prefix)
                if not succeeded:
                    working.remove(command)
                    self.problems.append(f"{command.name} failed: {last_words(process)}")
                    self.failed |= not command.is_peer
            # Each command inherits the memory that the one before it freed, so vary the order.
            working.reverse()
        return samples

    @contextmanager
    def workload(self, kind: str, entries: int) -> Iterator[Workload]:
        """Generates a matrix, or tiles a file's, warm in the page cache. Empties the scratch folder
        afterwards."""
        source, kind = kind, matrix_name(Path(kind))
        raw = self.scratch / f"{kind}.raw"
        csp = {mode: self.scratch / f"{kind}-{mode}.csp" for mode in MODES}
        try:
            process = self.program("workload", source, entries, raw, *csp.values()).run()
            if process.returncode != 0:
                raise SuiteFailed(last_words(process))
            yield Workload(kind, raw, csp, len(map_raw(raw).indices), map_raw(raw).size())
        finally:
            for path in self.scratch.iterdir():
                path.unlink()

    def long_real_matrices(self) -> list[Path]:
        """Those with real values and more entries than a chunk, whose tiles no codec can match."""
        paths = []
        for path in real_matrices():
            facts = json.loads(
                subprocess.check_output([self.build / "csparse", "info", "--json", path])
            )
            if facts["value_type"] != "c128" and facts["row_lengths"]["total"] > CHUNK_ELEMENTS:
                paths.append(path)
        return paths

    def synthetic_and_real(self, kinds: list[str]) -> list[str]:
        """For `workload`: the chosen kinds, or else these and the long real matrices, if any."""
        has_real = not self.kinds and "CSPARSE_TEST_DATA" in os.environ
        return self.kinds or [*kinds, *map(str, self.long_real_matrices() if has_real else [])]

    def settle(self) -> None:
        """Writes the scratch files back now, so that the system does not do it during a sample."""
        for path in self.scratch.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())


def wake_free_memory(size: int) -> None:
    """In a peer, what common/measure.h's function of this name does for our programs."""
    np.ones(size, np.uint8)


@contextmanager
def timed(name: str, repeats: int = 1) -> Iterator[None]:
    """In a peer, prints the seconds that the block takes, per repeat, as a sample."""
    start = time.perf_counter()
    yield
    print(json.dumps({name: (time.perf_counter() - start) / repeats}), flush=True)


if __name__ == "__main__":
    getattr(importlib.import_module(sys.argv[1]), sys.argv[2])(*sys.argv[3:])
