#!/usr/bin/env bash
# Installs what is missing, builds the examples, and runs them on the best system present.
set -euo pipefail

usage="usage: $0 [--backend NAME]"
case "$#:${1-}" in
0: | 2:--backend | 1:--backend=*) ;;
1:-h | 1:--help) echo "$usage" && exit ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
backend=("$@")

# shellcheck source=SCRIPTDIR/../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"
install_packages "${library_packages[@]}" "${example_packages[@]}"
has_nvidia_gpu || install_packages libvulkan1 mesa-vulkan-drivers # with a software driver
build "$root/build/examples" -DWEFT_BUILD_EXAMPLES=ON "$(cuda_if_gpu)" -UWEFT_ENABLE_VULKAN \
    -UWEFT_ENABLE_MPI -DCMAKE_CXX_FLAGS_RELEASE=-O2

# Shows a command, as it would be typed in the checkout, and runs it.
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

cd "$root"
for example in info collatz fibonacci ccl regression nbody bfs query; do
    show "build/examples/bin/weft-$example" "${backend[@]}"
done
show build/examples/bin/weft-bvh build/examples/spheres.png "${backend[@]}"
show build/examples/bin/weft-wordcount LICENSE "${backend[@]}"
sample=build/examples/people
show build/examples/bin/weft-people $sample.csv --truth $sample.truth.csv
show build/examples/bin/weft-link $sample.csv --truth $sample.truth.csv \
    --output $sample.clusters.csv --report $sample.html "${backend[@]}"
if command -v mpiexec >/dev/null; then
    show cmake/launch.sh mpiexec 3 build/examples/bin/weft-mpi-sort "${backend[@]}"
fi
if build/examples/bin/weft-info --backend vulkan >/dev/null 2>&1; then
    ((${#backend[@]} > 0)) || show build/examples/bin/weft-collatz --backend vulkan
    show build/examples/bin/weft-shader
else
    printf '\nweft-shader is left out: there is no Vulkan driver (mesa-vulkan-drivers has one for any machine)\n'
fi
