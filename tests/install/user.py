"""A user's program, for an installation that has NumPy and nothing else."""

import importlib.metadata
import pickle

import numpy as np

import csparse

assert csparse.__version__ == importlib.metadata.version("csparse")
assert importlib.metadata.requires("csparse") == ["numpy>=1.26"]

A = csparse.Matrix.from_arrays([0, 1, 3], [0, 0, 1], [4.0, 1.0, 3.0], (2, 2), kind="symmetric")
for name in "problem.csp", "problem.mat":  # the second needs libcsparse_formats
    csparse.save(name, {"A": A, "b": np.array([1.0, 2.0])})
    problem = pickle.loads(pickle.dumps(csparse.load_all(name)))
    assert (problem["A"] @ problem["b"]).tolist() == [6, 7]
