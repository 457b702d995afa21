"""Starts tests/programs/mpi_rank.c with mpirun, and has its ranks make calls."""

import os
import select
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import build_folder

import csparse
from csparse._errors import Status

PATIENCE_SECONDS = 120


def mpirun(ranks, name, *arguments, **options):
    program = build_folder() / f"csparse_{name}"
    if not program.exists() or not shutil.which("mpirun"):
        pytest.skip(f"needs mpirun, and a build with MPI that has {program.name}")
    # The suppressions need whole stacks, through components that are still loaded.
    leaks = f"suppressions={Path(__file__).with_name('mpi_leaks.txt')}:fast_unwind_on_malloc=0"
    environment = {
        "OMPI_MCA_mca_base_component_disable_dlclose": "1",
        "OMPI_MCA_pml": "ob1",  # looking for fast networks takes longer than the tests
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_odls_base_sigkill_timeout": "0",
        **os.environ,
        "LSAN_OPTIONS": f"{leaks}:print_suppressions=0",
    }
    line = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", ranks]
    words = [str(word) for word in (*line, program, *arguments)]
    return subprocess.Popen(words, env=environment, stdin=subprocess.DEVNULL, **options)


class JobEnded(Exception):
    """mpirun exited before a rank answered."""


@dataclass
class Answer:
    status: str
    first: int
    matrix: csparse.Matrix | None
    message: str


class Ranks:
    def __init__(self, count, folder, *threading):
        self.folder = folder
        self.orders = [self._fifo(f"orders.{rank}") for rank in range(count)]
        self.answers = [self._fifo(f"answers.{rank}") for rank in range(count)]
        self.job = mpirun(count, "mpi_rank", folder, *threading)
        assert [self._line(rank) for rank in range(count)] == ["ready"] * count

    def _fifo(self, name):
        os.mkfifo(self.folder / name)
        return os.open(self.folder / name, os.O_RDWR)

    def _line(self, rank):
        for _ in range(PATIENCE_SECONDS * 20):
            if select.select([self.answers[rank]], [], [], 0.05)[0]:
                return os.read(self.answers[rank], 4096).decode().removesuffix("\n")
            if self.job.poll() is not None:
                raise JobEnded(f"exit status {self.job.returncode}")
        self.job.terminate()
        pytest.fail(f"rank {rank} hangs")

    def _order(self, rank, fields):
        if isinstance(fields.get("input"), csparse.Matrix):
            path = self.folder / f"input.{rank}"
            csparse.save(path, fields["input"], no_fsync=True, compression="none")
            fields["input"] = path
        fields = {key: +item if isinstance(item, bool) else item for key, item in fields.items()}
        line = "".join(f"\t{key}={value}" for key, value in fields.items() if value is not None)
        os.write(self.orders[rank], f"{line}\toutput={self.folder}/output.{rank}\n".encode())

    def _answer(self, rank):
        status, first, made, message = self._line(rank).split(" ", 3)
        matrix = csparse.load(self.folder / f"output.{rank}") if int(made) else None
        return Answer(Status(int(status)).name, int(first), matrix, message)

    def ask(self, ranks, call, **fields):
        """One call on the lowest ranks. A list has a field for each rank, and a dict for some."""
        for rank in range(ranks):
            own = {"ranks": ranks, "call": call, **fields}
            for key, value in own.items():
                if isinstance(value, list | dict):
                    own[key] = value[rank] if isinstance(value, list) else value.get(rank)
            self._order(rank, own)
        return [self._answer(rank) for rank in range(ranks)]

    def succeed(self, ranks, call, **fields):
        answers = self.ask(ranks, call, **fields)
        assert [(a.status, a.message) for a in answers] == [("OK", "")] * ranks
        return answers

    def fail(self, status, words, ranks, call, **fields):
        """All ranks fail alike, with a message that holds each of the words, and give no matrix."""
        answers = self.ask(ranks, call, **fields)
        assert answers == [Answer(status, 0, None, answers[0].message)] * ranks
        assert all(word in answers[0].message for word in words), answers[0].message

    def close(self):
        for fd in self.orders + self.answers:
            os.close(fd)
        try:
            return self.job.wait(PATIENCE_SECONDS)
        finally:
            self.job.terminate()
