#!/usr/bin/env bash
# Installs what is missing, builds the tests and runs them. Arguments go to ctest.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
if has_nvidia_gpu && command -v nvcc >/dev/null; then quick_programs+=(weft-test-{cuda,algorithms-cuda,linkage-cuda,distributed-cuda}); fi
build_tests "$root/build/tests" "${quick_programs[*]}" "$(cuda_if_gpu)"
run_tests "$root/build/tests" -E "^(header|downstream):|$slow_tests|$extreme_tests|_NOT_BUILT$" "$@"
