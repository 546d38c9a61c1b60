# shellcheck shell=bash
# Programs and libraries from conda-forge, for ./run and tests/run.

# micromamba's shell hook makes it a function, and puts the program's path in MAMBA_EXE.
conda_client() {
    command -v "${MAMBA_EXE:-micromamba}" || command -v mamba || command -v "${CONDA_EXE:-conda}"
}

# conda_create FOLDER PACKAGE... does nothing if FOLDER was made with the same packages.
conda_create() {
    local client record=$1/conda-meta/farglass-request
    [ -f "$record" ] && [ "$(<"$record")" = "${*:2}" ] && return
    if ! client=$(conda_client); then
        echo "This needs packages from conda-forge. Install micromamba, mamba or conda first." >&2
        return 1
    fi
    rm -rf "$1"
    # Otherwise the solver takes what suits this machine's glibc.
    CONDA_OVERRIDE_GLIBC=2.28 "$client" create --yes --quiet --prefix "$1" \
        --override-channels --channel conda-forge "${@:2}" >&2
    echo "${*:2}" >"$record"
}

# Makes the environment of packages.txt in the checkout $1, and points CMake at it.
enter_build_environment() {
    local prefix=$1/build-conda/environment packages
    local compiler=$prefix/bin/x86_64-conda-linux-gnu
    mapfile -t packages < <(grep '^[a-z]' "$1/packaging/packages.txt")
    conda_create "$prefix" "${packages[@]}"
    export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CUDA_HOME=$prefix
    export CC=$compiler-gcc CUDAHOSTCXX=$compiler-g++ CFLAGS="-isystem $prefix/include"
    export LDFLAGS="-L$prefix/lib -Wl,-rpath-link,$prefix/lib,--as-needed"
    export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
    unset PKG_CONFIG_PATH CPATH C_INCLUDE_PATH LIBRARY_PATH PYTHONPATH
}
