#!/usr/bin/env bash
# check.sh WAY BUILD_DIRECTORY: builds and runs the consumer in a temporary folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
way=$1
weft_build=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/consumer" "$work"
cd "$work"

build_consumer() {
    cmake -S consumer -B build "$@"
    cmake --build build
    build/consumer
}

install_weft() {
    cmake --install "$weft_build" --prefix staged >/dev/null
    mv staged prefix # the package must not depend on where it was installed
}

case $way in
include)
    "$CXX" -std=c++20 -I"$root/include" consumer/main.cpp consumer/count_distinct.cpp -ltbb
    ./a.out
    ;;
find_package)
    install_weft
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
        -DCMAKE_DISABLE_FIND_PACKAGE_glslang=ON
    if ((EXAMPLES)); then prefix/bin/weft-fibonacci | grep -x 'F(31) = 1346269'; fi
    ;;
archive)
    cpack --config "$weft_build/CPackConfig.cmake" -B . >/dev/null
    mkdir prefix
    tar -xf weft-*.tar.gz -C prefix --strip-components=1
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    if ((EXAMPLES)); then prefix/bin/weft-collatz; fi
    ;;
cuda_component)
    install_weft
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DWITH_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=90
    ;;
vulkan_component)
    install_weft
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DWITH_VULKAN=ON
    if ((EXAMPLES)) && prefix/bin/weft-info --backend vulkan; then prefix/bin/weft-shader; fi
    ;;
linkage_component | linalg_component | mpi_component)
    install_weft
    build_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DDOMAIN="${way%_component}"
    ;;
fetch_content)
    # The copy has no tests, examples or benchmarks, so a subproject that wanted them would fail.
    git init -q -b main repository
    cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include} repository
    git -C repository add .
    git -C repository -c user.name=weft -c user.email=weft@localhost -c commit.gpgsign=false \
        commit -q -m 'Copy the library'
    build_consumer -DWEFT_URL="file://$work/repository" -DWEFT_INSTALL=OFF
    cmake --install build --prefix prefix
    [[ ! -e prefix ]]
    ;;
*)
    echo "there is no way named $way" >&2
    exit 2
    ;;
esac
