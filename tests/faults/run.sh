#!/usr/bin/env bash
# Runs the checks that are too slow for tests/run.sh.
# Arguments pick among them: rest packaging extremes cuda network headers address threads clang no_avx2 aarch64 fuzz
set -euo pipefail
# shellcheck source=SCRIPTDIR/../../cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"

out=$root/build/faults
sanitize='-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
quiet_clang=-Wno-deprecated-declarations # about g++ 12's own std::stable_sort

# build_suite DIRECTORY TARGETS [CMAKE ARGUMENT...]: without cuda, and with only the flags given.
build_suite() {
    build_tests "$1" "$2" -DWEFT_ENABLE_CUDA=OFF -DCMAKE_BUILD_TYPE=None -DWEFT_WARNINGS_AS_ERRORS=OFF \
        "${@:3}"
}

# install_dependency SOURCE PREFIX [CMAKE ARGUMENT...]
install_dependency() {
    local directory
    directory=$2/build/$(basename "$1")
    cmake -S "$1" -B "$directory" -G Ninja --log-level=ERROR -DCMAKE_INSTALL_PREFIX="$2" "${@:3}"
    cmake --build "$directory" --parallel "$jobs" --target install >/dev/null
}

# install_tbb PREFIX [CMAKE ARGUMENT...]: from the distribution's source, whatever apt is set up for.
install_tbb() {
    local source=$out/onetbb
    if [[ ! -d $source ]]; then
        local apt=$out/apt
        install_packages dpkg-dev
        mkdir -p "$apt/partial"
        apt-get indextargets --format "deb-src \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" |
            sort -u >"$apt.list"
        local own=(-qq -oDir::Etc::SourceList="$apt.list" -oDir::Etc::SourceParts=-
            -oDir::State::Lists="$apt" -oDir::Cache="$apt")
        apt-get "${own[@]}" update
        (cd "$apt" && apt-get "${own[@]}" source onetbb >/dev/null && mv onetbb-*/ "$source")
    fi
    install_dependency "$source" "$1" -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF \
        -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON "${@:2}"
}

# build_everything [CMAKE ARGUMENT...]: with cuda wherever nvcc is, but its suites only with a GPU.
build_everything() {
    local suites=ON
    everything=$root/build/tests
    if command -v nvcc >/dev/null && ! has_nvidia_gpu; then everything=$root/build/nvcc suites=OFF; fi
    build_tests "$everything" all -UWEFT_ENABLE_CUDA -DWEFT_BUILD_CUDA_SUITES=$suites "$@"
}

check_rest() {
    build_everything
    run_tests "$everything" -R "$slow_tests|^link:.*every_system"
}

check_packaging() {
    build_everything
    run_tests "$everything" -R "$packaging_tests" -E '^header:all$'
}

check_extremes() {
    build_everything
    run_tests "$everything" -R "$extreme_tests"
}

check_cuda() {
    build_everything -DWEFT_BUILD_CUDA_SUITES=ON
    run_tests "$everything" -R '^([a-z]+-)?cuda:|^every_call:|^header:.*/cuda/'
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

check_clang() {
    install_packages clang-19
    build_suite "$out/clang" all -DCMAKE_CXX_COMPILER=clang++-19 -DWEFT_WARNINGS_AS_ERRORS=ON \
        -DCMAKE_CXX_FLAGS="-O2 $quiet_clang"
    run_tests "$out/clang" -E '^header:public$'
}

check_no_avx2() {
    build_suite "$out/no_avx2" "weft-test-host weft-test-algorithms-host" -DCMAKE_CXX_FLAGS=-O2
    for name in host algorithms-host; do
        qemu-x86_64 -cpu Nehalem "$out/no_avx2/bin/weft-test-$name" --gtest_brief=1 --gtest_filter='-huge*'
    done
}

check_aarch64() {
    install_packages g++-aarch64-linux-gnu googletest
    local prefix=$out/aarch64-libraries name
    local cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_FLAGS=-O2
        -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++)
    install_tbb "$prefix" "${cross[@]}"
    install_dependency /usr/src/googletest "$prefix" "${cross[@]}" -DBUILD_GMOCK=OFF
    build_suite "$out/aarch64" "weft-test-host weft-test-algorithms-host weft-test-generated-host" \
        "${cross[@]}" -DCMAKE_PREFIX_PATH="$prefix" \
        -DWEFT_BUILD_EXAMPLES=OFF -DWEFT_ENABLE_VULKAN=OFF -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64
    for name in host algorithms-host generated-host; do
        qemu-aarch64 -L /usr/aarch64-linux-gnu "$out/aarch64/bin/weft-test-$name" \
            --gtest_brief=1 --gtest_filter='-huge*'
    done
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

(($# > 0)) || set -- rest packaging extremes cuda network headers address threads clang no_avx2 aarch64 fuzz
for check; do
    declare -F "check_$check" >/dev/null || { echo "There is no check \"$check\"." >&2 && exit 2; }
done
install_packages "${library_packages[@]}" "${example_packages[@]}" "${test_packages[@]}"
for check; do
    echo "== $check"
    "check_$check"
done
