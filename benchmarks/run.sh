#!/usr/bin/env bash
# Builds and runs the benchmarks that this machine can. Arguments go to Google Benchmark.
set -euo pipefail
source "$(dirname "$0")/../cmake/setup.sh"

install_packages "${library_packages[@]}" libbenchmark-dev
install_thrust
build "$root/build/benchmarks" -DWEFT_BUILD_BENCHMARKS=ON "$(cuda_if_gpu)"

"$root/build/benchmarks/bin/weft-bench-host" "$@"
if has_nvidia_gpu && [[ -x $root/build/benchmarks/bin/weft-bench-cuda ]]; then
    "$root/build/benchmarks/bin/weft-bench-cuda" "$@"
fi
