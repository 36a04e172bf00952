#!/usr/bin/env bash
# Builds weft-link, installs Splink, and times both. Arguments go to measure.py.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"

install_packages "${library_packages[@]}" "${example_packages[@]}" "${mpi_packages[@]}" time
install_python_packages "$root/build/splink" splink==5.0.0 pandas
configure "$root/build/link" -DWEFT_BUILD_EXAMPLES=ON "$(cuda_if_gpu)"
cmake --build "$root/build/link" --parallel "$jobs" --target weft-link weft-people
"$root/build/splink/bin/python" "$root/benchmarks/link/measure.py" "$root/build/link/bin" "$linkage_data" "$@"
