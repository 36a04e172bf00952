#!/usr/bin/env bash
# measure.sh PROGRAMS PYTHON REPORT [ARGUMENT...]: the part of run.sh that comes after building.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}") programs=$1 python=$2 report=$3
shift 3

mkdir -p "$report"
export WEFT_BENCH_RESULTS=$report/results.tsv
: >"$WEFT_BENCH_RESULTS"
for program in "$programs"/weft-bench-{host,small,functors,linkage,linalg,gpu,kernels,{algorithms,sorts}-{host,gpu}}; do
    if [[ -x $program ]]; then "$program" "$@"; fi
done
"$python" "$here/labelling_peers.py"
if [[ -x $programs/weft-bench-distributed ]]; then
    "$here/../cmake/launch.sh" mpiexec "$(nproc)" "$programs/weft-bench-distributed"
fi

echo $'\nWith one core kept busy by another process:'
yes >/dev/null &
trap 'kill $!' EXIT
WEFT_BENCH_SUITE=busy "$programs/weft-bench-host" --benchmark_filter='^[^(]*/u32/avx2/16777216' "$@"

"$python" "$here/report.py" "$WEFT_BENCH_RESULTS" "$report"
echo "The tables and the chart are in $report"
