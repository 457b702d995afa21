"""What the tests of the `csparse` command share."""

import subprocess

from support import build_folder

EXAMPLE = "real general | 2 3 3 | 1 1 1 | 1 3 2 | 2 2 3"
SYMMETRIC = "real symmetric | 3 3 3 | 1 1 4 | 3 1 7 | 3 3 9"


def text_of(lines):
    return ("%%MatrixMarket matrix coordinate " + lines.replace(" | ", "\n") + "\n").encode()


def write(name, data):
    with open(name, "wb") as file:
        file.write(text_of(data) if isinstance(data, str) else data)
    return name


def read(name):
    with open(name, "rb") as file:
        return file.read()


def run_into(output, *arguments):
    line = [build_folder() / "csparse", *arguments]
    return subprocess.run(line, stdout=output, stderr=subprocess.PIPE, timeout=60, check=False)
