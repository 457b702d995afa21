#!/usr/bin/env bash
# tests/fuzz/run.sh [SECONDS] [TARGET...]
#
# Runs libFuzzer under ASan and UBSan on each target in turn (default: all, for 60 seconds each),
# starting from tests/fuzz/corpus. What it learns is kept in build/fuzz/corpus for the next run, and
# an input that fails in build/fuzz/findings. To see that failure again:
#
#     CSPARSE_FUZZ_TARGET=TARGET build/fuzz/csparse_fuzz INPUT
set -euo pipefail
source "$(dirname "$0")/../setup.sh"

corpus=$root/tests/fuzz/corpus
seconds=60
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    seconds=$1
    shift
fi
targets=("$@")
(($#)) || mapfile -t targets < <(ls "$corpus")
for target in "${targets[@]}"; do
    [[ $target && -d $corpus/$target ]] ||
        die "usage: $0 [SECONDS] [TARGET...], with targets among: $(cd "$corpus" && echo *)"
done

need_packages clang libclang-rt-dev
configure fuzz
compile csparse_fuzz

export UBSAN_OPTIONS=print_stacktrace=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}
for target in "${targets[@]}"; do
    say "fuzzing $target for $seconds seconds"
    mkdir -p "$build/corpus/$target" "$build/findings"
    CSPARSE_FUZZ_TARGET=$target "$build/csparse_fuzz" -max_total_time="$seconds" -max_len=8192 \
        -len_control=100 -timeout=120 -malloc_limit_mb=256 -entropic_scale_per_exec_time=1 -print_final_stats=1 \
        -artifact_prefix="$build/findings/$target-" "$build/corpus/$target" "$corpus/$target"
done
