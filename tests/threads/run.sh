#!/usr/bin/env bash
# Builds the library with clang and msgpack-c 6 under ThreadSanitizer, and has many threads share one
# matrix.
set -euo pipefail
source "$(dirname "$0")/../setup.sh"

need_packages clang libclang-rt-dev
need_msgpack6
configure threads
compile csparse_threads csparse_command
# Older sanitizers cannot start in an address space that is as random as newer kernels make it.
fixed=(setarch "$(uname -m)" --addr-no-randomize)
"${fixed[@]}" true 2>/dev/null || fixed=()
TSAN_OPTIONS=halt_on_error=1 timeout 600 "${fixed[@]}" "$build/csparse_threads"
