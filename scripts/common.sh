# shellcheck shell=bash
# Shared by the scripts beside it. Everything here writes to standard error, so that results stay clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build/release

build_packages=(g++ cmake ninja-build ocl-icd-opencl-dev libfmt-dev nlohmann-json3-dev libcli11-dev libxxhash-dev
    zlib1g-dev libminizip-dev liblapack3)
test_packages=(libgtest-dev python3-numpy python3-pytest pkgconf libclblast-dev libpng-dev locales
    libopenmpi-dev openmpi-bin iproute2)
python_packages=(python3-dev python3-venv python3-numpy python3-pytest)
# shellcheck disable=SC2034
bench_packages=(libboost-dev libclblast-dev libopenblas-dev libvkfft-dev opencl-clhpp-headers pkgconf)

has_opencl_driver() {
    [[ -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

# Installs what building needs, the packages given, and PoCL where there is no OpenCL driver.
install_missing() {
    local wanted=("${build_packages[@]}" "$@") missing=() as_root=() package
    has_opencl_driver || wanted+=(pocl-opencl-icd)
    if ! command -v dpkg-query >/dev/null; then
        [[ -d $build ]] || echo "This is not Debian or Ubuntu; install your system's forms of: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing the missing packages: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable source fails the update, and need not stop the installation.
    "${as_root[@]}" apt-get update -qq </dev/null || true
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >/dev/null; then
        echo "That failed. As root, run: apt-get install ${missing[*]}"
        exit 3
    fi
} >&2

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output"; return 1; }
} >&2

# The options that build the Python module, for a Python with NumPy 2, whose types are the tests' reference.
python=$root/build/python/bin/python
python_options=(-DCLAVE_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$python")

install_python() {
    install_missing "${python_packages[@]}"
    [[ -x $python ]] || /usr/bin/python3 -m venv --system-site-packages "$root/build/python"
    quietly "$python" -m pip install 'nanobind~=3.1.0' 'numpy>=2.3' pyopencl mako ml_dtypes \
        scipy scikit-learn array-api-extra matplotlib pandas xarray dask distributed
}

configure() {
    quietly cmake -S "$root" --preset release "$@"
}

build_target() {
    [[ -f $build/build.ninja ]] || configure -DCLAVE_BUILD_BENCHMARKS=OFF
    if [[ -x $build/bin/clave ]]; then
        quietly cmake --build "$build" --target "$1"
    else
        echo "Building in $build; the first time takes a few minutes."
        cmake --build "$build" --target "$1"
    fi
} >&2

build_tests() {
    install_missing "${test_packages[@]}" gambas3-scripter gfortran dpkg-dev file zsh fish oclgrind
    install_python
    configure -DCLAVE_BUILD_TESTS=ON -DCLAVE_BUILD_MPI=ON "${python_options[@]}"
    build_target all
}

run_tests() {
    ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel 2 "$@"
}
