#!/usr/bin/env bash
# Runs the startup check on an emulated processor that has no AVX. It must run on cpu alone.
set -euo pipefail

if [[ $(uname -m) != x86_64 ]] || ! command -v qemu-x86_64 >/dev/null; then
    echo "this test needs x86-64 and qemu-x86_64 (the package qemu-user)"
    exit 77
fi
output=$(qemu-x86_64 -cpu Nehalem "$1")
echo "$output"
[[ $output == "ran on cpu" ]]
