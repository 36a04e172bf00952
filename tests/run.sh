#!/usr/bin/env bash
# Installs what is missing, builds all tests and runs them. Arguments go to ctest.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
# nvcc's host code only queues work, and is much quicker to compile unoptimised.
build "$root/build/tests" -DWEFT_BUILD_TESTS=ON -DWEFT_BUILD_EXAMPLES=ON \
    -DWEFT_WARNINGS_AS_ERRORS=ON -DWEFT_ENABLE_VULKAN=ON -UWEFT_ENABLE_MPI \
    -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DCMAKE_CUDA_FLAGS_RELEASE=-O0 \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=4

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
export WEFT_CACHE_DIR=$root/build/tests/shaders
export WEFT_LINKAGE_DATA=$linkage_data
ctest --test-dir "$root/build/tests" --output-on-failure --parallel "$jobs" "$@"
