#!/usr/bin/env bash
# bench/run.sh [SUITE...] [OPTION...]
#
# Installs and builds what the benchmarks need, and runs driver.py; --help lists its options.
# The GPU peers are large and tied to a CUDA version, so they are not installed: to measure them, set
# CSPARSE_PYTHON to an interpreter that has PyTorch, safetensors, CuPy and nvCOMP
# (nvidia-nvcomp-cu13), beside SciPy and h5py.
set -euo pipefail
source "$(dirname "$0")/../tests/setup.sh"

configure "${CSPARSE_PRESET:-default}" -DCSPARSE_BENCH=ON -DCSPARSE_EXAMPLES=ON
compile benchmarks csparse_command csparse_solver_service
need_python -r "$root/bench/requirements.txt"
exec "$python" "$root/bench/driver.py" --build "$build" "$@"
