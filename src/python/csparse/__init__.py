"""CSR and CSC matrices that cross files, sockets and GPUs bit for bit.

    csparse.save("problem.csp", {"A": A, "b": b})
    A = csparse.load("problem.csp", "A").to_scipy()

A call on GPU data follows the work that is queued on the current streams of CuPy and PyTorch, and
is finished when it returns. Calls release the GIL. Ctrl-C stops one that reads or writes.
"""

from ._errors import Error, InputWarning
from ._matrix import Matrix
from ._native import version as __version__
from ._reading import Entry, entries, load, load_all, load_values, loads, recv, verify
from ._writing import dumps, save, send

__all__ = [
    "Entry",
    "Error",
    "InputWarning",
    "Matrix",
    "__version__",
    "dumps",
    "entries",
    "load",
    "load_all",
    "load_values",
    "loads",
    "recv",
    "save",
    "send",
    "verify",
]

# Pickles name their classes, so these must not depend on how the package is split into modules.
for _public in Entry, Error, InputWarning, Matrix:
    _public.__module__ = __name__
