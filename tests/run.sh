#!/usr/bin/env bash
# Installs what is missing, builds the tests and runs them. Arguments go to ctest.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
if has_nvidia_gpu && command -v nvcc >/dev/null; then quick_programs+=(weft-test-{cuda,algorithms-cuda,linkage-cuda}); fi
build_tests "$root/build/tests" "${quick_programs[*]}" "$(cuda_if_gpu)"

# Without a GPU the cuda tests would skip, so one file with all systems stands for them. nvcc needs
# a few minutes of one core for that, which passes while the other tests run.
if only_compiles_cuda; then
    build_tests "$root/build/nvcc" weft-test-every-call-primitives &
    nvcc_build=$!
    trap wait EXIT
fi
run_tests "$root/build/tests" -E "$packaging_tests|$slow_tests|$extreme_tests|_NOT_BUILT$" "$@"
if only_compiles_cuda; then
    wait "$nvcc_build"
    run_tests "$root/build/nvcc" -R every_call:primitives
fi
