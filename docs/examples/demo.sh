#!/usr/bin/env bash
# docs/examples/demo.sh [FILE]
#
# Installs what is missing, builds, and runs demo.c on a matrix of its own or on FILE, which may be
# in any format that csparse_load reads. CSPARSE_PRESET=host leaves CUDA out.
set -euo pipefail
source "$(dirname "$0")/../../tests/setup.sh"

[[ $# -le 1 && ${1:-} != -* ]] || die "usage: $0 [FILE]"
[[ $# -eq 0 || -f $1 ]] || die "$1 is not a file"

configure "${CSPARSE_PRESET:-default}" -DCSPARSE_EXAMPLES=ON
compile csparse_demo csparse_command

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$build/csparse_demo" save "$folder/demo.csp" "$@"
