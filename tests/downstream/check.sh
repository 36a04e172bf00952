#!/usr/bin/env bash
# check.sh WAY COMPONENT BUILD_DIRECTORY: builds and runs the consumer in a temporary folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
way=$1
component=$2
weft_build=$3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/consumer" "$work"
cd "$work/consumer"

sources=(main.cpp count_distinct.cpp)
if [[ -f $component.cpp ]]; then sources=("$component.cpp"); fi

# The core must not need what the other components do, nor even mention it.
build_consumer() {
    local hidden=()
    [[ $component != weft ]] || hidden=(-DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,glslang,Eigen3,MPI}=ON)
    cmake -B ../build --no-warn-unused-cli -DCOMPONENT="$component" -DCMAKE_CUDA_ARCHITECTURES=90 \
        -DSOURCES="$(IFS=';' && echo "${sources[*]}")" "${hidden[@]}" "$@" 2>&1 | tee ../log
    if grep -E 'Warning|glslang|Eigen' ../log; then exit 1; fi
    cmake --build ../build
    ../build/consumer
}

# The package must not depend on where it was installed.
install_weft() {
    cmake --install "$weft_build" --prefix "$work/staged" >/dev/null
    mv ../staged ../prefix
}

case $way in
include)
    "$CXX" -std=c++20 -I"$root/include" "${sources[@]}" -ltbb
    ./a.out
    ;;
install)
    install_weft
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    if ((EXAMPLES)); then
        ../prefix/bin/weft-fibonacci | grep -x 'F(31) = 1346269'
        if ../prefix/bin/weft-info --backend vulkan; then ../prefix/bin/weft-shader; fi
    fi
    ;;
old_tbb)
    install_weft
    mkdir ../tbb
    touch ../tbb/TBBConfig.cmake
    echo 'set(PACKAGE_VERSION 2020.3)' >../tbb/TBBConfigVersion.cmake
    if cmake -B ../build -DCOMPONENT=weft -Dweft_DIR="$work/prefix/share/cmake/weft" -DTBB_DIR="$work/tbb" \
        -DCMAKE_FIND_ROOT_PATH="$work" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY &>../log; then exit 1; fi
    tr -s '\n ' ' ' <../log | grep 'package "TBB" .* version "2021"'
    ;;
archive)
    cpack --config "$weft_build/CPackConfig.cmake" -B .. >/dev/null
    mkdir ../prefix
    tar -xf ../weft-*.tar.gz -C ../prefix --strip-components=1
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    if ((EXAMPLES)); then ../prefix/bin/weft-collatz; fi
    ;;
pkg_config)
    install_weft
    name=weft-$component compiler=("$CXX")
    case $component in
    weft) name=weft ;;
    cuda) compiler=("$CUDACXX" -x cu -arch=sm_90) ;;
    mpi) compiler=(mpicxx) ;;
    esac
    flags=$(PKG_CONFIG_PATH=$work/prefix/share/pkgconfig pkg-config --cflags --libs "$name")
    # shellcheck disable=SC2086
    "${compiler[@]}" -std=c++20 "${sources[@]}" $flags
    ./a.out
    ;;
fetch_content)
    # The copy has no tests, examples or benchmarks, so a subproject that wanted them would fail.
    git init -q -b main ../repository
    cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include} ../repository
    git -C ../repository add .
    git -C ../repository -c user.name=weft -c user.email=weft@localhost -c commit.gpgsign=false \
        commit -q -m 'Copy the library'
    build_consumer -DWEFT_URL="file://$work/repository" -DWEFT_INSTALL=OFF
    cmake --install ../build --prefix "$work/prefix"
    [[ ! -e ../prefix ]]
    ;;
*)
    echo "there is no way named $way" >&2
    exit 2
    ;;
esac
