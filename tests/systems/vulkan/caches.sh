#!/usr/bin/env bash
# The shader cache and the dump, across processes. The argument is the program of run_once.cpp.
set -euo pipefail
program=$1
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"
export WEFT_CACHE_DIR=$work/cache

# expect COMPILED: runs the program, which must be right and compile that many shaders.
expect() {
    local output
    output=$("$program") || { local status=$?; echo "$output"; exit "$status"; }
    [[ $output =~ ^"sum 1000000, compiled "$1$ ]] || { echo "line ${BASH_LINENO[0]}: $output"; exit 1; }
}

expect 1
expect 0
ls cache/*.shader cache/*.pipeline

echo "Damaged files are replaced"
for file in cache/*; do printf 'noise' | dd of="$file" bs=1 seek=$(($(stat -c %s "$file") - 9)) conv=notrunc status=none; done
expect 1
for size in 100 0; do
    truncate -s $size cache/*
    expect 1
done
expect 0

echo "A cache that cannot be written costs only time"
chmod -R a-w cache
expect 0
touch file
WEFT_CACHE_DIR=$work/file/cache expect 1

echo "Processes share a cache"
export WEFT_CACHE_DIR=$work/shared
others=()
for _ in 1 2 3; do
    expect '[01]' &
    others+=($!)
done
for other in "${others[@]}"; do wait "$other"; done
expect 0
[[ $(find shared -type f | wc -l) == 2 ]]

echo "A full cache loses the entries that were used longest ago, and no other file"
export WEFT_CACHE_DIR=$work/full
expect 1
touch -d '3 days ago' full/*
expect 0
[[ -z $(find full -type f -mtime +0) ]]
rm full/*
truncate -s 200M full/{0123456789abcdef.shader,fedcba9876543210.pipeline,mine.shader}
touch -d yesterday full/{0123456789abcdef,mine}.shader
expect 1
[[ ! -e full/0123456789abcdef.shader && -e full/fedcba9876543210.pipeline && -e full/mine.shader ]]
expect 0

echo "Without a folder of its own it takes the user's"
WEFT_CACHE_DIR='' XDG_CACHE_HOME=$work/xdg expect 1
WEFT_CACHE_DIR='' XDG_CACHE_HOME='' HOME=$work/home expect 1
ls xdg/weft/*.shader home/.cache/weft/*.shader

echo "A cached shader is dumped too, as readable GLSL with its functor's name"
WEFT_DUMP_SHADERS=$work/dump expect 0
grep -F '(2u * ' dump/reduce-*lambda*.comp
head -n 1 dump/reduce-*.comp | grep '^// reduce: .*lambda'
{ WEFT_DUMP_SHADERS=$work/file/dump "$program" || true; } | grep 'WEFT_DUMP_SHADERS: cannot write'
