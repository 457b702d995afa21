#!/usr/bin/env bash
# tests/install.sh [PRESET]
#
# Installs into a temporary prefix and moves it. Then builds the demo outside the tree, as a user's
# program, by pkg-config and by find_package, shared and static, and runs each. Likewise the MPI
# example.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

need_packages libopenmpi-dev openmpi-bin
configure "${1:-default}"
compile csparse csparse_static csparse_mpi csparse_command
say "installing, and building a program against the installation"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
quietly cmake --install "$build" --prefix "$work/first"
mv first prefix
libdir=$(dirname "$(find "$work/prefix" -name libcsparse.so.0)")

foreign=$({
    nm --dynamic --defined-only "$libdir/libcsparse.so.0" "$libdir/libcsparse_mpi.so.0"
    nm --extern-only --defined-only "$libdir/libcsparse.a"
} | awk 'NF == 3 && $3 !~ /^csparse_/ { print $3 }')
[[ -z $foreign ]] || die "the libraries export names that are not theirs: $foreign"

printf '%s\n' '%%MatrixMarket matrix coordinate real symmetric' '2 2 2' '1 1 4' '2 1 7' >small.mtx
quietly prefix/bin/csparse convert small.mtx small.csp
quietly prefix/bin/csparse verify small.csp
quietly grep "^.TH CSPARSE 1" prefix/share/man/man1/csparse.1

cp "$root"/docs/examples/{demo.c,show_descriptor.h,mpi_checkpoint.c} .
if has_cuda; then variant=cuda; else variant=nocuda; fi
cp "$root/docs/examples/show_descriptor_$variant.c" show_descriptor.c

export PKG_CONFIG_PATH=$libdir/pkgconfig
read -ra flags < <(pkg-config --cflags --libs csparse)
quietly cc -D_GNU_SOURCE -Wall -Werror demo.c show_descriptor.c -o pkgconfig_shared "${flags[@]}"
read -ra flags < <(pkg-config --static --cflags --libs csparse)
quietly cc -D_GNU_SOURCE demo.c show_descriptor.c -o pkgconfig_static \
    "${flags[@]/#-lcsparse/-l:libcsparse.a}"
read -ra flags < <(pkg-config --cflags --libs csparse-mpi)
quietly mpicc -Wall -Werror mpi_checkpoint.c -o pkgconfig_mpi "${flags[@]}"

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(csparse 0.1 REQUIRED COMPONENTS mpi)
add_compile_definitions(_GNU_SOURCE)
add_executable(shared demo.c show_descriptor.c)
target_link_libraries(shared csparse::csparse)
add_executable(static demo.c show_descriptor.c)
target_link_libraries(static csparse::csparse_static)
add_executable(mpi mpi_checkpoint.c)
target_link_libraries(mpi csparse::mpi)
END
quietly cmake -S . -B cmake -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
quietly cmake --build cmake

quietly cmake/shared save out.csp small.mtx
quietly cmake/static save out.csp small.mtx
# pkg-config sets no run path.
search=$(pkg-config --libs-only-L csparse | sed -E 's/ *-L/:/g; s/^:| +$//g')
for program in ./pkgconfig_shared ./pkgconfig_static; do
    quietly env LD_LIBRARY_PATH="$search${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        "$program" save out.csp small.mtx
done

mpirun=(mpirun --allow-run-as-root --oversubscribe -n 2)
quietly "${mpirun[@]}" cmake/mpi state.csp
quietly env LD_LIBRARY_PATH="$search${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
    "${mpirun[@]}" ./pkgconfig_mpi state.csp
