#!/usr/bin/env bash
# tests/oldest.sh [TARGET...]
#
# Builds the library and the command, and any other targets named, with the oldest tools that
# docs/install.md promises: CUDA 12.0, GCC 11.1 with its own C++ library, and glibc 2.28. The other
# libraries are conda-forge's, which are newer than Debian's. Then it runs the tests that those can
# change: numbers as text, and zip archives. It needs micromamba, and fetches about 300 MB.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

tools=$root/build/oldest-tools
toolkit=$tools/targets/x86_64-linux
gnu=$tools/bin/x86_64-conda-linux-gnu

fetch_tools() {
    have micromamba || die "this needs micromamba, to fetch the tools from conda-forge"
    say "fetching the oldest tools into build/oldest-tools"
    rm -rf "$tools"
    quietly micromamba create --yes --prefix "$tools" --channel conda-forge cuda-version=12.0 \
        cuda-nvcc-impl cuda-cudart-dev cuda-cccl libnvjitlink gxx_linux-64=11.1 \
        sysroot_linux-64=2.28 libmsgpack-c 'libzip>=1.11' libpng xxhash zlib zstd
    # The headers of this cuSPARSE come in NVIDIA's wheel.
    quietly "$python" -m pip install --no-deps --target "$tools/wheel" nvidia-cusparse-cu12==12.0.0.76
    mv "$tools"/wheel/nvidia/cusparse/include/*.h "$toolkit/include"
    mv "$tools/wheel/nvidia/cusparse/lib/libcusparse.so.12" "$toolkit/lib"
    ln -s libcusparse.so.12 "$toolkit/lib/libcusparse.so"
}

need_packages cmake ninja-build pkg-config ccache python3-dev
need_python
[[ -e $toolkit/lib/libcusparse.so ]] || fetch_tools

# GCC 11.1 takes designated initializers for missing ones. Debian's Python.h needs /usr/include.
build=$root/build/oldest
folders=$tools/lib:$toolkit/lib
linking="-static-libstdc++ -Wl,-rpath,$folders,-rpath-link,$folders,--disable-new-dtags"
PKG_CONFIG_LIBDIR=$tools/lib/pkgconfig:$tools/share/pkgconfig quietly cmake -S "$root" -B "$build" \
    -G Ninja -DCSPARSE_CUDA=ON -DCSPARSE_MPI=OFF -DCSPARSE_PYTHON=ON -DCSPARSE_FORTRAN=OFF -DCSPARSE_WERROR=ON \
    -DCMAKE_C_FLAGS='-Wno-missing-field-initializers -idirafter /usr/include' \
    -DCMAKE_C_COMPILER="$gnu-gcc" -DCMAKE_CXX_COMPILER="$gnu-g++" \
    -DCMAKE_CUDA_COMPILER="$tools/bin/nvcc" -DCMAKE_CUDA_HOST_COMPILER="$gnu-g++" \
    -DCMAKE_CUDA_ARCHITECTURES="$(cuda_architectures)" -DCUDAToolkit_ROOT="$toolkit" \
    -DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="$linking"
compile csparse csparse_command csparse_python "$@"

for needed in 'libcudart.so.12' "$toolkit/lib/libcusparse.so.12"; do
    [[ $(ldd "$build/libcsparse.so.0") == *"$needed"* ]] || die "the build did not use $needed"
done
newest=$(objdump -T "$build"/{libcsparse.so.0,csparse} | grep -oP '\bGLIBC_2\.\K[0-9]+' | sort -n | tail -1)
((newest <= 28)) || die "the build needs glibc 2.$newest"

CSPARSE_BUILD=$build CSPARSE_TEST_QUICK=1 "$python" -m pytest -q -p no:cacheprovider \
    "$root"/tests/python/test_{matrix_market,npz}.py </dev/null
