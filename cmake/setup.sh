# What the run.sh scripts and .ci/run share: installing packages, and building. Source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
library_packages=(g++ cmake ninja-build libtbb-dev)
vulkan_packages=(libvulkan-dev glslang-dev glslang-tools spirv-tools libspirv-cross-c-shared-dev)
linkage_packages=(libutf8proc-dev nlohmann-json3-dev libcsv-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
linalg_packages=(libeigen3-dev libopenblas-dev liblapacke-dev)
example_packages=("${vulkan_packages[@]}" "${linkage_packages[@]}" "${linalg_packages[@]}" libcli11-dev
    libpng-dev zlib1g-dev)
test_packages=(ccache git pkgconf libgtest-dev libgmock-dev qemu-user mesa-vulkan-drivers vulkan-validationlayers
    "${mpi_packages[@]}")
test_options=(-DWEFT_BUILD_TESTS=ON -DWEFT_BUILD_EXAMPLES=ON -DWEFT_ENABLE_VULKAN=ON
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=9)
# What tests/run.sh builds, and what it leaves to the slow checks.
quick_programs=(weft-test-{host,vulkan,vulkan-once,distributed-host,link})
slow_tests='^((linalg|generated|bounds|docs|examples)-[a-z]+|examples|docs|startup|mistake|every_call):'
slow_tests+='|^(algorithms|linkage)-(host|vulkan):|^distributed-vulkan:|^vulkan-own:|one_key_only|passes_over_a_gpu'
slow_tests+='|^vulkan:(sort.*skewed_keys|sort.(puts_nans|keeps)|sort_by_key.(is_stable_on|moves|ties|looks|keeps)|reordering.sorts)'
slow_tests+='|^vulkan:results.(a_counted_sort|every_primitive)'
extreme_tests=':huge|^vulkan:subgroups_of'
linkage_data=${WEFT_LINKAGE_DATA-$root/../shared/linkage/data}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
# Compilers touch gigabytes of fresh memory, which takes far fewer faults in huge pages.
export GLIBC_TUNABLES=${GLIBC_TUNABLES-glibc.malloc.hugetlb=1}

# Installs those of the given Debian packages that are missing. Elsewhere it can only name them.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install what provides: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep 'ok installed' >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq || true # a stale extra source need not stop the install
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
}

# install_python_packages DIRECTORY PACKAGE...: into a virtual environment there.
install_python_packages() {
    install_packages python3-venv
    [[ -x $1/bin/pip ]] || python3 -m venv "$1"
    "$1/bin/pip" install --quiet "${@:2}"
}

# The benchmarks' peer. The CUDA toolkit brings its own.
install_thrust() {
    command -v nvcc >/dev/null || install_packages libthrust-dev
}

has_nvidia_gpu() {
    nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null
}

# The CMake argument for a build that should have cuda only where it can run.
cuda_if_gpu() {
    if has_nvidia_gpu; then echo -UWEFT_ENABLE_CUDA; else echo -DWEFT_ENABLE_CUDA=OFF; fi
}

# configure DIRECTORY [CMAKE ARGUMENT...]: only the parts that the arguments turn on.
configure() {
    local directory=$1
    shift
    cmake -S "$root" -B "$directory" -G Ninja --log-level=WARNING --no-warn-unused-cli \
        -DWEFT_BUILD_TESTS=OFF -DWEFT_BUILD_EXAMPLES=OFF -DWEFT_BUILD_BENCHMARKS=OFF "$@"
}

# build DIRECTORY [CMAKE ARGUMENT...]
build() {
    configure "$@"
    cmake --build "$1" --parallel "$jobs"
}

# build_tests DIRECTORY TARGETS [CMAKE ARGUMENT...]: with warnings as errors. nvcc's host code only
# queues work, and is much quicker to compile unoptimised.
build_tests() {
    configure "$1" "${test_options[@]}" -DWEFT_WARNINGS_AS_ERRORS=ON -UWEFT_ENABLE_MPI \
        -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DCMAKE_CUDA_FLAGS_RELEASE=-O0 \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" \
        -DCMAKE_CUDA_COMPILER_LAUNCHER="$(command -v ccache)" "${@:3}"
    # With paths relative to the checkout, the compiler cache serves all folders under build/.
    # shellcheck disable=SC2086
    CCACHE_BASEDIR=$root cmake --build "$1" --parallel "$jobs" --target $2
}

# run_tests DIRECTORY [CTEST ARGUMENT...]: with Vulkan's validation layers on.
run_tests() {
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
        VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
        WEFT_CACHE_DIR=$1/shaders WEFT_LINKAGE_DATA=$linkage_data \
        ctest --test-dir "$1" --output-on-failure --parallel "$jobs" "${@:2}"
}
