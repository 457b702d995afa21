#!/usr/bin/env bash
# tests/released.sh [PRESET]
#
# Builds the command of each release from the git history, with that release's own headers. Then runs
# that release's own tests of the command, with the present shared library under it.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

releases=(57acaaa)

# old_program NAME SOURCE...
old_program() {
    local png
    read -ra png < <(pkg-config --cflags --libs libpng)
    quietly cc -std=c11 -O2 -D_GNU_SOURCE -I"$old/include" -o "$old/bin/$1" "${@:2}" \
        "$old/bin/libcsparse.so.0" -Wl,-rpath,"$old/bin" "${png[@]}" -pthread -lm
}

need_packages git
need_python
configure "${1:-default}"
compile csparse

for release in "${releases[@]}"; do
    say "the command of $release, on the present library"
    old=$build/release-$release
    rm -rf "$old"
    mkdir -p "$old/bin"
    git -C "$root" archive "$release" docs/examples include src/cli tests/{programs,python} |
        tar -x -C "$old"
    ln -s "$build/libcsparse.so.0" "$old/bin"
    old_program csparse "$old"/src/cli/*.c
    for name in no_tmpfile relay sender; do
        old_program "csparse_$name" "$old/tests/programs/$name.c"
    done
    CSPARSE_BUILD=$old/bin CSPARSE_TEST_QUICK=1 "$python" -m pytest -q -p no:cacheprovider \
        "$old"/tests/python/test_{command*,csp,entries,limits}.py </dev/null
done
