#!/usr/bin/env bash
# Builds and runs the benchmarks that this machine can, and writes their tables and a chart to
# build/benchmarks/report. Arguments go to Google Benchmark.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"
folder=$root/build/benchmarks

install_packages "${library_packages[@]}" "${vulkan_packages[@]}" "${linkage_packages[@]}" \
    "${linalg_packages[@]}" "${mpi_packages[@]}" libbenchmark-dev libips4o-dev libhwy-dev
install_thrust
peers=(matplotlib opencv-python-headless)
if has_nvidia_gpu && command -v nvcc >/dev/null; then
    peers+=("cupy-cuda$(nvcc --version | sed -nE 's/.*release ([0-9]+).*/\1/p')x")
fi
install_python_packages "$folder/python" "${peers[@]}"
build "$folder" -DWEFT_BUILD_BENCHMARKS=ON "$(cuda_if_gpu)" -UWEFT_ENABLE_VULKAN -UWEFT_ENABLE_MPI

export WEFT_LINKAGE_DATA=$linkage_data
"$root/benchmarks/measure.sh" "$folder/bin" "$folder/python/bin/python" "$folder/report" "$@"
