#!/usr/bin/env bash
# bench/run.sh [SUITE...] [OPTION...]
#
# Installs and builds what the benchmarks need, and runs driver.py; --help lists its options.
# The GPU peers are large and tied to a CUDA version, so they are not installed: to measure them, set
# CSPARSE_PYTHON to an interpreter that has PyTorch, safetensors, CuPy and nvCOMP
# (nvidia-nvcomp-cu13), beside SciPy and h5py.
set -euo pipefail
source "$(dirname "$0")/../tests/setup.sh"

# The peers of compute_host are large too, and --quick does not run them.
peers=()
if [[ " $* " != *" --quick "* ]]; then
    need_packages libeigen3-dev
    peers=('mkl; platform_machine == "x86_64"' suitesparse-graphblas)
fi

need_packages python3-dev
configure "${CSPARSE_PRESET:-default}" -DCSPARSE_BENCH=ON -DCSPARSE_EXAMPLES=ON
compile benchmarks csparse_command csparse_python csparse_solver_service
need_python -r "$root/bench/requirements.txt" "${peers[@]}"
exec "$python" "$root/bench/driver.py" --build "$build" "$@"
