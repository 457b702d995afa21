# Sourced by every script: installs what is missing, and builds. All it prints goes to stderr.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf '== %s\n' "$*" >&2
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        die "this failed: $*"
    }
}

# Whether the machine has what a Debian package brings, from that package or from anywhere else.
have() {
    case $1 in
    ninja-build) command -v ninja ;;
    libmsgpack-c-dev) pkg-config --exists msgpack-c || pkg-config --exists msgpack ;;
    libeigen3-dev) pkg-config --exists eigen3 ;;
    libpetsc-real-dev) pkg-config --exists PETSc ;;
    libsuitesparse-dev) pkg-config --exists CHOLMOD || test -f /usr/include/suitesparse/cholmod.h ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    libzstd-dev) pkg-config --exists libzstd ;;
    libzip-dev) pkg-config --exists libzip ;;
    libpng-dev) pkg-config --exists libpng ;;
    libmatio-dev) pkg-config --exists matio ;;
    libhdf5-dev) pkg-config --exists hdf5 ;;
    libarchive-dev) pkg-config --exists libarchive ;;
    libjansson-dev) pkg-config --exists jansson ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libcriterion-dev) pkg-config --exists criterion ;;
    libclang-rt-dev) compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*" ;;
    libopenmpi-dev) command -v mpicc ;;
    openmpi-bin) command -v mpirun ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    locales) test -d /usr/share/i18n/locales ;;
    python3-dev) test -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ;;
    python3-venv) python3 -c 'import ensurepip, venv' ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        have "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    have apt-get || die "install what these Debian packages bring, and run this again: ${missing[*]}"
    if ((EUID != 0)); then
        have sudo || die "as root, install these packages, and run this again: ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${missing[*]}"
    "${apt[@]}" update >&2 || say "some package lists could not be updated; trying all the same"
    # Before Debian 13 and Ubuntu 24.04, msgpack-c has another name.
    [[ $(apt-cache show libmsgpack-c-dev 2>/dev/null) ]] ||
        missing=("${missing[@]/libmsgpack-c-dev/libmsgpack-dev}")
    quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Installs the packages of tests/requirements.txt, and those named, into a virtual environment, and
# sets $python. CSPARSE_PYTHON names an interpreter that has them already.
# shellcheck disable=SC2120 # other scripts name packages
need_python() {
    python=${CSPARSE_PYTHON:-$root/build/venv/bin/python}
    [[ -z ${CSPARSE_PYTHON:-} ]] || return 0
    if ! "$python" -c 'import pip' 2>/dev/null; then
        need_packages python3-venv
        quietly python3 -m venv --clear "$root/build/venv"
    fi
    local install=("$python" -m pip install --disable-pip-version-check
        -r "$root/tests/requirements.txt" "$@")
    if ! "${install[@]}" --no-index >/dev/null 2>&1; then
        say "installing Python packages into build/venv"
        quietly "${install[@]}"
    fi
}

# PETSc's own reader judges our files. It is one module of PETSc's source package, which is fetched
# but not built. Call need_python first.
need_petsc_reader() {
    [[ -z ${CSPARSE_PYTHON:-} ]] && ! "$python" -c 'import PetscBinaryIO' 2>/dev/null || return 0
    say "fetching PETSc's reader"
    local folder=$root/build/petsc
    quietly "$python" -m pip download --no-deps --no-binary petsc --dest "$folder" 'petsc~=3.26.2'
    tar -C "$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" -x \
        -f "$folder"/petsc-*.tar.gz --wildcards --strip-components=4 '*/bin/PetscBinaryIO.py'
}

# Provides msgpack-c 6 in build/msgpack6, for a preset to name in CMAKE_PREFIX_PATH. Where that
# folder is not made, such a preset builds with the system's version.
need_msgpack6() {
    local prefix=$root/build/msgpack6
    [[ ! -f $prefix/lib/pkgconfig/msgpack-c.pc ]] || return 0
    ! pkg-config --exists 'msgpack-c >= 6' 2>/dev/null || return 0
    if ! have micromamba; then
        say "msgpack-c 6 is left out: the system's is older, and there is no micromamba to fetch it"
        return 0
    fi
    say "fetching msgpack-c 6 into build/msgpack6"
    # Its dependencies are compiler runtimes, which would hide the system's.
    quietly micromamba create --yes --no-deps --prefix "$prefix" --channel conda-forge 'libmsgpack-c=6'
}

need_test_tools() {
    need_packages gfortran libcriterion-dev locales libopenmpi-dev openmpi-bin python3-dev
    need_python
    need_petsc_reader
}

# Kernels are compiled for this machine's GPUs alone, which is several times quicker than for all.
cuda_architectures() {
    local found
    found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        grep -E '^[0-9]+\.[0-9]+$' | tr -d . | sort -u | paste -sd ';') || true
    echo "${CUDAARCHS:-${found:-75}}"
}

# configure PRESET [OPTION...] sets $build to the build folder of a preset of CMakePresets.json.
configure() {
    local preset=$1
    shift
    need_packages cmake ninja-build g++ pkg-config libmsgpack-c-dev libxxhash-dev zlib1g-dev \
        libzstd-dev libzip-dev libpng-dev libmatio-dev libhdf5-dev libarchive-dev libjansson-dev
    [[ $preset == default || $preset == host ]] ||
        need_packages ccache gfortran libcriterion-dev libopenmpi-dev openmpi-bin python3-dev
    build=$root/build/$preset
    quietly cmake -S "$root" --preset "$preset" -DCMAKE_CUDA_ARCHITECTURES="$(cuda_architectures)" "$@"
}

has_cuda() {
    grep -q '_cuda\.c"' "$build/compile_commands.json"
}

# compile [TARGET...] builds in $build.
compile() {
    if has_cuda; then
        say "building in ${build#"$root"/}, with CUDA"
    else
        say "building in ${build#"$root"/}, host-only: no device matrices, no cuSPARSE descriptors"
    fi
    if [[ -t 2 ]]; then
        cmake --build "$build" --target "${@:-all}" >&2
    else
        quietly cmake --build "$build" --target "${@:-all}"
    fi
}
