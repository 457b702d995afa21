"""The build under test. Importing this makes its copy of the csparse package the one that is found.

It does not import that package, so it may come before the restart under AddressSanitizer.
"""

import os
import sys
from functools import cache
from pathlib import Path


@cache
def build_folder():
    default = Path(__file__).parents[2] / "build"
    return Path(os.environ.get("CSPARSE_BUILD") or default).resolve()


def _put_first_on_the_paths(folder):
    """Of this interpreter, and of those that it starts."""
    sys.path.insert(0, folder)
    others = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    paths = [folder, *(each for each in others if each and each != folder)]
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)


_put_first_on_the_paths(str(build_folder() / "python"))
