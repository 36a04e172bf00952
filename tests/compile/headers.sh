#!/usr/bin/env bash
# headers.sh PICKED LEFT_OUT COMPILER ARGUMENT...: compiles each header alone whose path matches the
# regular expression PICKED, and not LEFT_OUT.
#
# Most of that time would go to a few headers that many include. So those are precompiled, and a
# header starts from the largest of them that it includes anyway, which hides no missing include.
set -euo pipefail
cd "$(dirname "$0")/../../include"
picked=$1
left_out=$2
compile=("${@:3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# From the largest down.
bases=(linkage/compare/pass.hpp systems/vulkan/runtime.hpp linalg/matrices.hpp parallel.hpp linkage/text/dictionary.hpp
    systems/vulkan/device/logical_device.hpp systems/host/schedule.hpp core/allocation.hpp lanes/varying.hpp)

source_for() {
    echo "#include <weft/$1>" >"$work/${1//\//_}"
    echo "$work/${1//\//_}"
}

precompile() {
    local source
    source=$(source_for "$1")
    "${compile[@]}" -x c++-header "$source" -o "$source.gch"
}

check() {
    local source included base start=()
    source=$(source_for "$1")
    included=$("${compile[@]}" -x c++ -nostdinc -MM -MG -w "$source" 2>/dev/null || true)
    for base in "${bases[@]}"; do
        [[ $included == *"weft/$base"* ]] || continue
        start=(-include "$work/${base//\//_}")
        break
    done
    "${compile[@]}" -fsyntax-only "${start[@]}" -x c++ "$source"
}

# in_parallel FUNCTION, for each line of the input.
in_parallel() {
    grep -Ev "$left_out" | xargs -P "$(nproc)" -n 1 bash -ec \
        "$(declare -p compile work bases && declare -f source_for "$1"); $1 \"\$0\""
}

printf '%s\n' "${bases[@]}" | in_parallel precompile
(cd weft && find . -name '*.hpp' | cut -c 3-) | grep -E "$picked" |
    grep -vxF "$(printf '%s\n' "${bases[@]}")" | in_parallel check
