"""The `csparse` command while it runs: its progress line, and signals."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import subprocess

import pytest
from commands import EXAMPLE, read, text_of, write
from support import build_folder, call, random_matrix, write_options, writing

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

ERASE = b"\r\x1b[K"


@contextlib.contextmanager
def started(*line, **options):
    with subprocess.Popen([build_folder() / line[0], *line[1:]], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(screen, words):
    text = b""
    while words not in text:
        assert select.select([screen], [], [], 60)[0], text
        text += os.read(screen, 4096)
    return text


@pytest.mark.parametrize(
    ("rest", "status", "after"),
    [(b"3\n", 0, b"slow: ok\r\n"), (b"x\n", 1, b"csparse: slow"), (None, -signal.SIGTERM, b"")],
)
def test_progress_shows_on_a_terminal_and_is_erased(monkeypatch, rest, status, after):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    os.mkfifo("slow")
    line = "csparse", "verify", "slow"
    with (
        started("csparse", "verify", "-", stdin=subprocess.PIPE, stderr=subprocess.PIPE) as piped,
        started(*line, stdout=terminal, stderr=terminal) as process,
    ):
        with open("slow", "wb", buffering=0) as fifo:
            fifo.write(text_of(EXAMPLE)[:-2])
            text = read_until(screen, b"B/s")
            assert text.startswith(b"\rreading slow  ")
            if rest:
                fifo.write(rest)
            else:
                process.terminate()
                process.wait(60)
        assert process.wait(60) == status
        assert piped.communicate(text_of(EXAMPLE), 60)[1] == b""
    os.write(terminal, b"END")
    _, erased, last = (text + read_until(screen, b"END")).rpartition(ERASE)
    assert (erased, last.startswith(after), b"reading" in last) == (ERASE, True, False)
    os.close(screen)
    os.close(terminal)


def save_pair(nnz):
    matrix = csparse.Matrix(random_matrix((100, 100), nnz))
    with writing("a.csp", no_fsync=True) as file:
        for name in "AB":
            call("writer_add", file, matrix, write_options(name=name))


def test_a_file_that_is_replaced_meanwhile_is_read_as_it_was(command):
    """The first entry overfills the pipe, so the command waits before it loads the second."""
    save_pair(300_000)
    expected = command("convert", "a.csp", "-").stdout
    with started("csparse", "convert", "a.csp", "-", stdout=subprocess.PIPE) as process:
        start = process.stdout.read(4096)
        save_pair(5)
        same = start + process.stdout.read() == expected
        assert (same, process.wait(60)) == (True, 0)


def convert_until_created(number, *launcher, **options):
    """The kernel sends the signal at the very moment when a name appears in the folder."""
    write("out.csp", b"old")
    folder = os.open(".", os.O_RDONLY)
    line = *launcher, build_folder() / "csparse", "convert", "-", "out.csp"
    with started(*line, stdin=subprocess.PIPE, **options) as process:
        fcntl.fcntl(folder, fcntl.F_SETSIG, number)
        try:
            fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)
        except OSError:
            pytest.skip("needs dnotify")
        fcntl.fcntl(folder, fcntl.F_SETOWN, process.pid)
        process.communicate(text_of(EXAMPLE), 60)
    os.close(folder)
    return process.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_a_named_temporary_file(number):
    def heed():
        signal.signal(number, signal.SIG_DFL)

    assert convert_until_created(number, "csparse_no_tmpfile", preexec_fn=heed) == -number
    assert (os.listdir(), read("out.csp")) == (["out.csp"], b"old")


def test_an_ignored_signal_stays_ignored(command):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    assert convert_until_created(signal.SIGHUP, "csparse_no_tmpfile", preexec_fn=ignore) == 0
    command("verify", "out.csp")


def test_a_signal_waits_while_an_unnamed_file_is_put_in_place(command):
    """SIGUSR1 has no handler, so this is the library's doing."""
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("needs O_TMPFILE")
    assert convert_until_created(signal.SIGUSR1) == -signal.SIGUSR1
    assert os.listdir() == ["out.csp"]
    command("diff", "out.csp", write("a", EXAMPLE))
