# The checks of run.sh that build with another compiler, library or platform. It sources this.
# shellcheck shell=bash disable=SC2154

# install_dependency SOURCE PREFIX [CMAKE ARGUMENT...]
install_dependency() {
    local directory
    directory=$2/build/$(basename "$1")
    cmake -S "$1" -B "$directory" -G Ninja --log-level=ERROR -DCMAKE_INSTALL_PREFIX="$2" "${@:3}"
    cmake --build "$directory" --parallel "$jobs" --target install >/dev/null
}

# fetch_source PACKAGE: the distribution's, into a folder of that name, whatever apt is set up for.
fetch_source() {
    local source=$out/$1
    if [[ ! -d $source ]]; then
        local apt=$out/apt
        install_packages dpkg-dev
        mkdir -p "$apt/partial"
        apt-get indextargets --format "deb-src \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" |
            sort -u >"$apt.list"
        local own=(-qq -oDir::Etc::SourceList="$apt.list" -oDir::Etc::SourceParts=-
            -oDir::State::Lists="$apt" -oDir::Cache="$apt")
        apt-get "${own[@]}" update
        (cd "$apt" && apt-get "${own[@]}" source "$1" >/dev/null && mv "$1"-*/ "$source")
    fi
}

# install_from_source PACKAGE PREFIX [CMAKE ARGUMENT...]
install_from_source() {
    fetch_source "$1"
    install_dependency "$out/$1" "${@:2}"
}

# install_tbb PREFIX [CMAKE ARGUMENT...]
install_tbb() {
    install_from_source onetbb "$1" -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF \
        -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON "${@:2}"
}

# build_with_toolchain NAME SUITES [CMAKE ARGUMENT...]: with TBB and GoogleTest built by it too.
build_with_toolchain() {
    local prefix=$out/$1-libraries suites
    read -ra suites <<<"$2"
    install_packages googletest
    install_tbb "$prefix" "${@:3}"
    install_dependency /usr/src/googletest "$prefix" "${@:3}" -DBUILD_GMOCK=OFF
    build_suite "$out/$1" "${suites[*]/#/weft-test-}" "${@:3}" -DCMAKE_PREFIX_PATH="$prefix" \
        -DWEFT_BUILD_EXAMPLES=OFF -DWEFT_ENABLE_VULKAN=OFF
}

# run_suites NAME SUITES [EMULATOR...]: without the tests that $left_out matches.
run_suites() {
    local suite
    for suite in $2; do
        "${@:3}" "$out/$1/bin/weft-test-$suite"* --gtest_brief=1 --gtest_filter="-huge*:${left_out-}"
    done
}

check_clang() {
    install_packages clang-19
    build_suite "$out/clang" all -DCMAKE_CXX_COMPILER=clang++-19 -DWEFT_WARNINGS_AS_ERRORS=ON \
        -DCMAKE_CXX_FLAGS="-O2 $quiet_clang"
    run_tests "$out/clang" -E '^header:public$'
}

check_no_avx2() {
    build_suite "$out/no_avx2" "weft-test-host weft-test-algorithms-host" -DCMAKE_CXX_FLAGS=-O2
    run_suites no_avx2 "host algorithms-host" qemu-x86_64 -cpu Nehalem
}

check_aarch64() {
    install_packages g++-aarch64-linux-gnu
    local suites="host algorithms-host generated-host"
    build_with_toolchain aarch64 "$suites" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
        -DCMAKE_CXX_FLAGS=-O2
    # That test starts its program anew, which only the emulator can run.
    left_out='*while_the_threads_start' run_suites aarch64 "$suites" qemu-aarch64 -L /usr/aarch64-linux-gnu
}

check_libcxx() {
    install_packages clang-19 libc++-19-dev libc++abi-19-dev
    local suites="host algorithms-host"
    build_with_toolchain libcxx "$suites" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
        -DCMAKE_CXX_FLAGS='-O1 -stdlib=libc++'
    run_suites libcxx "$suites"
}

check_windows() {
    install_packages clang-19 lld-19 g++-mingw-w64-x86-64-posix wine wine64
    local suites="host algorithms-host linkage-host" prefix=$out/windows-libraries
    local cross=(--toolchain "$root/tests/faults/mingw.cmake" -DCMAKE_CXX_FLAGS="-O1 $quiet_clang")
    install_from_source utf8proc "$prefix" "${cross[@]}" -DBUILD_SHARED_LIBS=ON
    install_from_source nlohmann-json3 "$prefix" "${cross[@]}" -DJSON_BuildTests=OFF
    fetch_source libcsv
    cp "$out/libcsv/csv.h" "$prefix/include"
    x86_64-w64-mingw32-gcc-posix -c "$out/libcsv/libcsv.c" -o "$prefix/csv.o"
    x86_64-w64-mingw32-ar rcs "$prefix/lib/libcsv.a" "$prefix/csv.o"
    # The maths of Windows' own UCRT, which newer toolchains link. Debian's has a less accurate copy.
    printf '%s\n' EXPORTS {fma,round,sin,cos,tan,pow,exp,exp2,log,log2,log10}{,f} >"$prefix/maths.def"
    x86_64-w64-mingw32-dlltool -D ucrtbase.dll -d "$prefix/maths.def" -l "$prefix/lib/libmaths.a"
    build_with_toolchain windows "$suites" "${cross[@]}" -DCMAKE_CXX_STANDARD_LIBRARIES="$prefix/lib/libmaths.a"
    local libraries=("$prefix/bin" /usr/lib/gcc/x86_64-w64-mingw32/*-posix /usr/x86_64-w64-mingw32/lib)
    # The threads of that test meet at a std::barrier, which loses wake-ups in this libstdc++.
    local left_out='teams/*'
    LC_ALL=C.UTF-8 WINEPREFIX=$out/wine WINEDEBUG=-all WINEPATH=$(printf '%s;' "${libraries[@]}") \
        run_suites windows "$suites" wine
}

# compile_for_cuda NAME [CMAKE ARGUMENT...]: the conformance suite and every public call, which run
# where there is a GPU.
compile_for_cuda() {
    build_tests "$out/$1" "weft-test-cuda weft-test-every-call-primitives weft-test-every-call-algorithms" \
        -DWEFT_ENABLE_CUDA=ON -DWEFT_ENABLE_VULKAN=OFF "${@:2}"
    run_tests "$out/$1" -R '^cuda:|^every_call:(primitives|algorithms)' -E "$extreme_tests"
}

check_cuda12() {
    local toolkit=$out/cuda12-toolkit
    command -v micromamba >/dev/null || { echo "This check needs micromamba." >&2 && exit 1; }
    [[ -d $toolkit ]] ||
        micromamba create -y -q -p "$toolkit" -c conda-forge cuda-{nvcc-impl,cudart-dev,cudart-static}=12
    compile_for_cuda cuda12 -DCUDAToolkit_ROOT="$toolkit" -DCMAKE_CUDA_COMPILER="$toolkit/bin/nvcc" \
        -DCMAKE_CUDA_ARCHITECTURES=70 -DCMAKE_CUDA_FLAGS=-Wno-deprecated-gpu-targets
}

check_cccl() {
    install_python_packages "$out/cccl-headers" --upgrade nvidia-cuda-cccl
    local headers=("$out"/cccl-headers/lib/*/site-packages/nvidia/*/include/cccl)
    compile_for_cuda cccl -DCMAKE_CUDA_FLAGS="-I${headers[0]}"
}
