#!/usr/bin/env bash
# Runs the startup check on an emulated processor that has no AVX, where no GPU driver or Vulkan
# loader can be opened. It must run on cpu alone.
set -euo pipefail

if [[ $(uname -m) != x86_64 ]] || ! command -v qemu-x86_64 >/dev/null; then
    echo "this test needs x86-64 and qemu-x86_64 (the package qemu-user)"
    exit 77
fi
hiding=$(mktemp -d)
trap 'rm -rf "$hiding"' EXIT
touch "$hiding"/{libvulkan.so.1,libcuda.so.1}

output=$(qemu-x86_64 -cpu Nehalem -E "LD_LIBRARY_PATH=$hiding" "$1")
echo "$output"
[[ $output == "ran on cpu" ]]
