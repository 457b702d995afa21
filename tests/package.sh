#!/usr/bin/env bash
# tests/package.sh
#
# Installs the Python package as a user would, into a new environment that has only NumPy, and uses
# it outside the checkout: first a wheel, with CUDA if the Toolkit is found, and then a git URL.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

# check_installed yes|no: whether it should have CUDA.
check_installed() {
    local folder
    folder=$(echo "$work"/venv/lib/*/site-packages/csparse)
    quietly venv/bin/python -I "$root/tests/install/user.py"
    [[ -f $folder/py.typed ]] || die "the package is not marked as typed"
    if readelf --dynamic "$folder"/*.so | grep -F "$root"; then
        die "the package names the folders in which it was made"
    fi
    [[ $(ldd "$folder/_native.abi3.so" | grep -q cusparse && echo yes || echo no) == "$1" ]] ||
        die "the package was to have CUDA: $1"
    quietly "${pip[@]}" uninstall --yes csparse
}

need_packages git python3-venv
configure strict
cuda=$(has_cuda && echo yes || echo no)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
quietly python3 -m venv venv
pip=(venv/bin/python -m pip --disable-pip-version-check)

# With the preset's flags and its names for the compilers, ccache has every object already.
say "Python: a wheel"
CC=${CC:-cc} CXX=${CXX:-c++} CUDAARCHS=$(cuda_architectures) quietly "${pip[@]}" wheel --no-deps "$root" \
    --config-settings=build-dir="$root/build/wheel" \
    --config-settings=cmake.define.{CSPARSE_WERROR=ON,CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache}
quietly "${pip[@]}" install ./csparse-*-cp310-abi3-linux_*.whl
check_installed "$cuda"

# Unoptimized, the library compiles quickly.
say "Python: a git URL"
mkdir origin
cp -r "$root"/{CMakeLists.txt,README.md,pyproject.toml,include,serialize,src} origin
quietly git -C origin init --initial-branch=main
quietly git -C origin add .
quietly git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -m Sources
quietly "${pip[@]}" install "git+file://$work/origin" \
    --config-settings=cmake.{build-type=None,define.CSPARSE_CUDA=OFF}
check_installed no
