#!/usr/bin/env bash
# Runs the tests of a host-only build, and lists the lines of the libraries and the command that
# they never reach.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

need_python gcovr
configure coverage
find "$build" -name '*.gcda' -delete
"$root/tests/run.sh" coverage
# The counters are not atomic, so threads may leave one negative, and gcovr says so.
"$python" -m gcovr --root "$root" --filter "$root/(src|serialize)/" --merge-mode-functions=merge-use-line-min \
    --merge-lines --gcov-ignore-parse-errors=all --print-summary "$build"
