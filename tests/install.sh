#!/usr/bin/env bash
# tests/install.sh [PRESET]
#
# Installs into a temporary prefix and moves it. Then builds and runs a user's programs outside the
# tree, by pkg-config and by find_package. A host-only preset also tries the packages, Fortran and
# FetchContent.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

strict=(-Wall -Wextra -pedantic -Werror)
mpirun=(mpirun --allow-run-as-root --oversubscribe -n 2)

files_under() {
    find "$1" ! -type d -printf '%P\n' | sort
}

check_files() {
    local file foreign
    for file in libcsparse.so libcsparse{,_fortran,_mpi_fortran}.a libcsparse_{mpi,formats}.so \
        pkgconfig/csparse{,-mpi}{,-fortran}.pc; do
        [[ -f $libdir/$file ]] || die "$file is not installed"
    done
    quietly diff -r "$root/include" prefix/include
    quietly diff -r "$root/src/fortran" prefix/share/csparse/fortran
    quietly grep "^.TH CSPARSE 1" prefix/share/man/man1/csparse.1

    foreign=$({
        nm --dynamic --defined-only "$libdir/libcsparse.so.0" "$libdir/libcsparse_mpi.so.0"
        nm --extern-only --defined-only "$libdir/libcsparse.a"
    } | awk 'NF == 3 && $3 !~ /^csparse_/ { print $3 }')
    [[ -z $foreign ]] || die "the libraries export names that are not theirs: $foreign"

    readelf --dynamic prefix/bin/csparse "$libdir"/*.so >run_paths
    if grep -rF -e "$build" -e "$root/include" -e "$work/first" "$libdir"/{cmake,pkgconfig} run_paths; then
        die "the installation names the folders in which it was made"
    fi
}

check_headers() {
    local header headers=() flags mpi
    for header in prefix/include/csparse/*.h; do
        [[ $header == */cuda.h ]] && ! has_cuda || headers+=("$header")
    done
    read -ra flags < <(pkg-config --cflags csparse)
    # MPI's own warnings are not ours.
    mapfile -t mpi < <(mpicc -show | grep -oP ' -I\K\S+')
    flags+=("${mpi[@]/#/-isystem}")
    quietly cc -x c -std=c11 -fsyntax-only "${strict[@]}" "${flags[@]}" "${headers[@]}"
    quietly c++ -x c++ -std=c++11 -fsyntax-only "${strict[@]}" "${flags[@]}" "${headers[@]}"
    quietly c++ -x c++ -std=c++17 -fsyntax-only "${strict[@]}" "${flags[@]}" "${headers[@]}"
}

# pkg-config sets no run path.
run_unaided() {
    local search
    search=$(pkg-config --libs-only-L csparse | sed -E 's/ *-L/:/g; s/^:| +$//g')
    quietly env LD_LIBRARY_PATH="$search${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

# by_pkg_config 'QUERY' COMPILER [ARGUMENT...] builds a.out.
by_pkg_config() {
    local query flags
    read -ra query <<<"$1"
    read -ra flags < <(pkg-config --libs "${query[@]}")
    [[ $1 != *--static* ]] || flags=("${flags[@]/#-lcsparse/-l:libcsparse.a}")
    quietly "${@:2}" "${flags[@]}"
}

check_pkg_config() {
    local cuda=-DHAS_CUDA=0 query
    ! has_cuda || cuda=-DHAS_CUDA=1
    for query in '--cflags csparse' '--cflags --static csparse'; do
        by_pkg_config "$query" cc -std=c11 "${strict[@]}" $cuda user/user.c
        run_unaided ./a.out
        by_pkg_config "$query" c++ -std=c++11 "${strict[@]}" $cuda user/user.cpp
        run_unaided ./a.out
    done
    by_pkg_config '--cflags csparse-mpi' mpicc "${strict[@]}" user/mpi_checkpoint.c
    run_unaided "${mpirun[@]}" ./a.out state.csp
}

# by_cmake FOLDER LANGUAGES [OPTION...] builds the user's project, and runs its programs.
by_cmake() {
    local program
    quietly cmake -S user -B "$1" -G Ninja -DLANGUAGES="$2" "${@:3}"
    quietly cmake --build "$1"
    for program in "$1"/user_*; do
        quietly "$program"
    done
}

check_find_package() {
    by_cmake found 'C;CXX' -DCMAKE_PREFIX_PATH="$work/prefix"
    quietly "${mpirun[@]}" found/mpi_checkpoint state.csp
}

check_command() {
    quietly prefix/bin/csparse convert user.mtx converted.csp
    quietly prefix/bin/csparse diff converted.csp user.csp
    quietly prefix/bin/csparse convert user.csp user.mat --format mat
    quietly prefix/bin/csparse diff user.mat user.csp
}

check_fortran() {
    by_pkg_config '--cflags csparse-fortran' gfortran -std=f2008 "${strict[@]}" user/round_trip.f90
    run_unaided ./a.out
    by_pkg_config '--cflags csparse-mpi-fortran' mpifort "${strict[@]}" user/user_mpi.f90
    run_unaided "${mpirun[@]}" ./a.out
    by_cmake fortran Fortran -DCMAKE_PREFIX_PATH="$work/prefix"
    quietly "${mpirun[@]}" fortran/mpi_fortran
    # Last, because it leaves its own csparse.mod in this folder.
    by_pkg_config '--cflags csparse' gfortran -std=f2008 "${strict[@]}" user/by_hand.f90
    run_unaided ./a.out
}

# check_unpacked FOLDER: it holds what cmake --install gives, and works where it lies.
check_unpacked() {
    quietly diff <(files_under prefix) <(files_under "$1")
    quietly "$1/bin/csparse" diff user.csp user.mat
}

check_packages() {
    local name depends
    ! have dpkg-query || need_packages dpkg-dev file
    quietly cpack --config "$build/CPackConfig.cmake" -B packages
    mkdir archive
    tar -xf packages/*.tar.gz -C archive --strip-components=1
    check_unpacked archive

    have dpkg-query || return 0
    dpkg-deb --extract packages/*.deb deb
    check_unpacked deb/usr
    depends=$(dpkg-deb --field packages/*.deb Depends)
    for name in libc6 libmsgpack libpng libstdc++ libzip libzstd zlib1g mpi libmatio libarchive; do
        [[ $depends == *"$name"* ]] || die "the .deb does not depend on $name, only on $depends"
    done
}

# The parent sets no build type, so the library is compiled unoptimized, which is quick.
check_fetch_content() {
    need_packages git
    mkdir origin
    cp -r "$root"/{CMakeLists.txt,include,serialize,src} origin
    quietly git -C origin init --initial-branch=main
    quietly git -C origin add .
    quietly git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -m Sources
    by_cmake fetched 'C;CXX' -DGIT_URL="file://$work/origin" -DCSPARSE_CUDA=OFF -DCSPARSE_FORMATS=OFF

    if grep -E '^(CMAKE_BUILD_TYPE:STRING=.|MPI_|CMAKE_Fortran|CSPARSE_PNG|CPACK_)' fetched/CMakeCache.txt; then
        die "as a subproject, the library set those in its parent's cache"
    fi
    if ninja -C fetched -t commands | grep -E ' -c \S*/user\.c' | grep -E -- ' -(W|f|m|O|std|D_GNU)'; then
        die "as a subproject, the library changed its parent's flags"
    fi
    quietly cmake --install fetched --prefix "$work/parent"
    [[ ! -e parent ]] || die "as a subproject, the library installed itself unasked"
}

need_packages gfortran libopenmpi-dev openmpi-bin
configure "${1:-default}"
compile csparse csparse_formats csparse_static csparse_mpi csparse_mpi_fortran csparse_command

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CFLAGS CXXFLAGS CMAKE_BUILD_TYPE
cp -r "$root/tests/install" user
cp "$root"/docs/examples/{mpi_checkpoint.c,round_trip.f90} user
cp user/user.c user/user.cpp

quietly cmake --install "$build" --prefix "$work/first"
mv first prefix
libdir=$(dirname "$(find "$work/prefix" -name libcsparse.so.0)")
export PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

checks=(files headers pkg_config find_package command)
has_cuda || checks+=(fortran packages fetch_content)
for check in "${checks[@]}"; do
    say "installed: ${check//_/ }"
    "check_$check"
done
