#!/usr/bin/env bash
# tests/run.sh [PRESET...]
#
# Installs what is missing, then builds and runs the C and Python tests for each preset of
# CMakePresets.json (default: default). Tests that need a GPU skip without one, or fail if
# CSPARSE_REQUIRE_GPU=1. Those that read other tools' files skip unless CSPARSE_TEST_DATA is set.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

[[ ${1:-} != -* ]] || die "usage: $0 [PRESET...]"

# Criterion takes a test with a sanitizer's report for a pass, unless the report aborts it. CUDA
# needs the shadow gap, and tests of huge sizes need malloc to fail as it does without ASan.
export ASAN_OPTIONS=abort_on_error=1:protect_shadow_gap=0:allocator_may_return_null=1${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}

# Criterion's own timeout applies only to tests that set one.
limited=(timeout --foreground --kill-after=10 900)
passed=0 failed=0 skipped=0

# tally RUNNER STATUS PASSED FAILED SKIPPED. A runner can fail without blaming a test, as on a leak,
# and can succeed without running one. Both count as failures.
tally() {
    local failures=$4
    if ((failures == 0 && ($2 != 0 || $3 == 0))); then
        say "$1 FAILED: exit status $2, after $3 tests passed"
        failures=1
    fi
    say "$1: passed $3, failed $failures, skipped $5"
    passed=$((passed + $3)) failed=$((failed + failures)) skipped=$((skipped + $5))
}

run_criterion() {
    local report=$build/criterion.tap status=0 skips
    : >"$report"
    "${limited[@]}" "$build/csparse_tests" --tap="$report" </dev/null || status=$?
    sed -n 's/^ok .*# SKIP /skipped, /p' "$report" | sort | uniq -c
    skips=$(grep -c '^ok .*# SKIP' "$report") || true
    tally "C tests, $1" $status $(($(grep -c '^ok ' "$report") - skips)) \
        "$(grep -c '^not ok ' "$report")" "$skips"
}

junit_count() {
    local found
    found=$(grep -o '<testsuite [^>]*' "$build/pytest.xml" | grep -oP " $1=\"\K[0-9]+") || true
    echo "${found:-0}"
}

run_pytest() {
    local status=0 failures skips
    : >"$build/pytest.xml"
    CSPARSE_BUILD=$build "${limited[@]}" "$python" -m pytest "$root/tests/python" -q -rsfE \
        -p no:cacheprovider --junit-xml="$build/pytest.xml" </dev/null || status=$?
    failures=$(($(junit_count failures) + $(junit_count errors))) skips=$(junit_count skipped)
    tally "Python tests, $1" $status $(($(junit_count tests) - failures - skips)) $failures "$skips"
}

need_test_tools
for preset in "${@:-default}"; do
    configure "$preset" -DCSPARSE_TESTS=ON
    compile
    # Criterion also takes a test that ends in exit(0) for a pass. gcov brings its own exit.
    if [[ $preset != coverage ]] &&
        nm --dynamic --undefined-only "$build/libcsparse.so.0" | grep -E ' (_|quick_)?[eE]xit\b'; then
        die "the library must never exit"
    fi
    run_criterion "$preset"
    run_pytest "$preset"
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
