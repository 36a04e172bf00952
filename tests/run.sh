#!/usr/bin/env bash
# Installs what is missing, builds all tests and runs them. Arguments go to ctest.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
# nvcc's host code only queues work, and is much quicker to compile unoptimised.
build "$root/build/tests" "${test_options[@]}" -DWEFT_WARNINGS_AS_ERRORS=ON -UWEFT_ENABLE_MPI \
    -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DCMAKE_CUDA_FLAGS_RELEASE=-O0
run_tests "$root/build/tests" "$@"
