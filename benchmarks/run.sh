#!/usr/bin/env bash
# Builds and runs the benchmarks that this machine can. Arguments go to Google Benchmark.
set -euo pipefail
source "$(dirname "$0")/../cmake/setup.sh"

install_packages "${library_packages[@]}" "${vulkan_packages[@]}" "${linkage_packages[@]}" libbenchmark-dev
install_thrust
build "$root/build/benchmarks" -DWEFT_BUILD_BENCHMARKS=ON "$(cuda_if_gpu)" -UWEFT_ENABLE_VULKAN

"$root/build/benchmarks/bin/weft-bench-host" "$@"
"$root/build/benchmarks/bin/weft-bench-linkage" "$@"
if [[ -x $root/build/benchmarks/bin/weft-bench-gpu ]]; then
    "$root/build/benchmarks/bin/weft-bench-gpu" "$@"
fi
