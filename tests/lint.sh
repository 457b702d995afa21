#!/usr/bin/env bash
# tests/lint.sh [FILE...]
#
# Checks the given files, or all of the project's, with clang-format, clang-tidy, ruff, mypy and
# ShellCheck. The C and C++ sources are kept clean for the clang tools of Debian 12, version 14.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

if (($#)); then
    names=$(realpath --canonicalize-existing --relative-to="$root" -- "$@")
else
    names=$(cd "$root" && find .ci bench docs include serialize src tests -type f | sort)
fi
cd "$root"
failed=()

# Sets $files to those that match a pattern, and fails if there are none.
select_files() {
    mapfile -t files < <(grep -E "$1" <<<"$names")
    ((${#files[@]}))
}

# Prints clang-tidy's arguments for each file, from the first build that compiles it.
tidy_jobs() {
    local file
    for file in "${files[@]}"; do
        if grep -qF "/$file\"" build/strict/compile_commands.json; then
            echo "-p=build/strict $file"
        elif grep -qF "/$file\"" build/strict-host/compile_commands.json; then
            echo "-p=build/strict-host $file"
        elif [[ $file == tests/install/* ]]; then
            echo "$file -- -Iinclude"
        else
            say "clang-tidy leaves out $file: no build on this machine compiles it"
        fi
    done
}

if select_files '\.(c|h|cpp|hpp|cu|cuh|inc)$'; then
    need_packages clang-format
    say "clang-format, ${#files[@]} files"
    clang-format --dry-run --Werror "${files[@]}" || failed+=(clang-format)
fi

# Headers are checked through the files that include them.
if select_files '\.(c|cpp)$'; then
    need_packages clang-tidy
    configure strict
    configure strict-host
    say "clang-tidy, ${#files[@]} files"
    # The analyzer gives up on a function after a third of its usual steps, which halves the time.
    tidy_jobs | xargs -r -L 1 -P "$(nproc)" clang-tidy --quiet \
        --extra-arg={-fno-caret-diagnostics,-Xclang,-analyzer-config,-Xclang,max-nodes=75000} ||
        failed+=(clang-tidy)
fi

if select_files '\.py$'; then
    need_python 'ruff~=0.17.8' 'mypy~=2.5.0'
    say "ruff and mypy, ${#files[@]} files"
    "$python" -m ruff check --quiet "${files[@]}" || failed+=(ruff)
    if select_files '^(bench|docs|src)/.*\.py$'; then
        "$python" -m mypy --no-error-summary "${files[@]}" || failed+=(mypy)
    fi
fi

if select_files '\.sh$|^\.ci/run$'; then
    need_packages shellcheck
    say "ShellCheck, ${#files[@]} files"
    # The scripts read variables that setup.sh sets.
    shellcheck --exclude=SC1091,SC2154 "${files[@]}" || failed+=(ShellCheck)
fi

((${#failed[@]} == 0)) || die "findings from ${failed[*]}"
