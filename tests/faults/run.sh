#!/usr/bin/env bash
# Runs the checks that are too slow for tests/run.sh, or those that the arguments name.
set -euo pipefail
# shellcheck source=SCRIPTDIR/../../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"
# shellcheck source=SCRIPTDIR/toolchains.sh
source "$root/tests/faults/toolchains.sh"
# shellcheck source=SCRIPTDIR/drivers.sh
source "$root/tests/faults/drivers.sh"

checks=(rest packaging packages extremes cuda vulkan network headers address threads swiftshader radv clang no_avx2
    aarch64 libcxx windows cuda12 cccl fuzz)
out=$root/build/faults
sanitize='-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
quiet_clang=-Wno-deprecated-declarations # about g++ 12's own std::stable_sort

# build_suite DIRECTORY TARGETS [CMAKE ARGUMENT...]: without cuda, and with only the flags given.
build_suite() {
    build_tests "$1" "$2" -DWEFT_ENABLE_CUDA=OFF -DCMAKE_BUILD_TYPE=None -DWEFT_WARNINGS_AS_ERRORS=OFF \
        "${@:3}"
}

# build_everything [CMAKE ARGUMENT...]: with cuda wherever nvcc is, but the GPUs' slowest suites
# only with one.
build_everything() {
    local suites=ON
    everything=$root/build/tests
    if ! has_nvidia_gpu; then
        suites=OFF
        if command -v nvcc >/dev/null; then everything=$root/build/nvcc; fi
    fi
    build_tests "$everything" all -UWEFT_ENABLE_CUDA -DWEFT_BUILD_{CUDA,VULKAN}_SUITES=$suites "$@"
}

check_rest() {
    build_everything
    run_tests "$everything" -R "$slow_tests|^link:.*every_system"
}

check_packaging() {
    build_everything
    run_tests "$everything" -R '^header:public$|^downstream:(.*_weft|install_.*)$'
}

check_packages() {
    build_everything
    run_tests "$everything" -R '^downstream:'
}

check_extremes() {
    build_everything
    run_tests "$everything" -R "$extreme_tests"
}

check_cuda() {
    build_everything -DWEFT_BUILD_CUDA_SUITES=ON
    run_tests "$everything" -R '^([a-z]+-)?cuda:|^(every_call|examples|docs):|^header:.*/cuda/'
}

check_vulkan() {
    build_everything -DWEFT_BUILD_VULKAN_SUITES=ON
    run_tests "$everything" -R '^(linkage|linalg|distributed)-vulkan:'
}

check_network() {
    install_packages iproute2
    build_tests "$root/build/tests" "weft-test-distributed-host weft-link weft-people" "$(cuda_if_gpu)"
    "$root/tests/distributed/network.sh" "$root/build/tests/bin"
}

check_headers() {
    configure "$out/headers" "${test_options[@]}" -DWEFT_ENABLE_CUDA=OFF
    run_tests "$out/headers" -R '^header:all$'
}

# Unoptimised, which also checks that nothing depends on inlining.
check_address() {
    local unsanitised='^(header|mistake|downstream):' emulated='bare_machine|without_avx2'
    local slow='huge|public_data|link_tool' leaking_on_purpose=work_never_ends
    build_suite "$out/address" all -DWEFT_ENABLE_MPI=OFF -DCMAKE_CXX_FLAGS="-O0 $sanitize"
    ASAN_OPTIONS=allocator_may_return_null=1 \
        LSAN_OPTIONS=suppressions=$root/tests/faults/leaks.txt:print_suppressions=0 \
        run_tests "$out/address" -E "$unsanitised|$emulated|$slow|$leaking_on_purpose"
}

# ThreadSanitizer sees the ordering that TBB gives only if TBB is built with it too.
check_threads() {
    local flags=(-DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=thread -Wno-tsan' -DCMAKE_BUILD_TYPE=None)
    install_tbb "$out/threads-tbb" "${flags[@]}"
    build_suite "$out/threads" weft-test-threads "${flags[@]}" -DCMAKE_PREFIX_PATH="$out/threads-tbb"
    # It cannot lay out its memory under the address randomisation of recent kernels.
    TSAN_OPTIONS=halt_on_error=1 setarch -R "$out/threads/bin/weft-test-threads" \
        --gtest_brief=1 --gtest_filter='-huge*'
}

# Each corpus grows from run to run. An input that fails is left beside them.
check_fuzz() {
    install_packages clang-19 libclang-rt-19-dev llvm-19
    local fuzzers=(cells sheet model spirv) corpus=$out/corpus name
    build_suite "$out/fuzz" "${fuzzers[*]/#/weft-fuzz-}" -DCMAKE_CXX_COMPILER=clang++-19 \
        -DWEFT_ENABLE_MPI=OFF -DCMAKE_CXX_FLAGS="-O1 $quiet_clang $sanitize -fsanitize=fuzzer-no-link"
    mkdir -p "${fuzzers[@]/#/$corpus/}"
    for name in cells sheet model; do
        cp "$root/tests/faults/fuzz/$name.seed" "$corpus/$name"
    done
    for name in "$root"/examples/shader/*.comp; do
        glslangValidator --quiet -V "$name" -o "$corpus/spirv/$(basename "$name").spv"
    done
    printf '%s\n' "${fuzzers[@]}" | xargs -P "$jobs" -I NAME env "$out/fuzz/bin/weft-fuzz-NAME" \
        -max_total_time="${WEFT_FUZZ_SECONDS:-300}" -timeout=10 -verbosity=0 -print_funcs=0 \
        -print_final_stats=1 -artifact_prefix="$corpus/NAME-" "$corpus/NAME"
}

(($# > 0)) || set -- "${checks[@]}"
for check; do
    declare -F "check_$check" >/dev/null || { echo "There is no check \"$check\", only: ${checks[*]}" >&2 && exit 2; }
done
install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
for check; do
    echo "== $check"
    "check_$check"
done
