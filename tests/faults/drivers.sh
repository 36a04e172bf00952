# The checks of run.sh on other Vulkan drivers. It sources this.
# shellcheck shell=bash disable=SC2154

# SwiftShader lacks the types of 8, 16 and 64 bits. A test may end at the error that says so, but
# nothing may fail before that.
check_swiftshader() {
    local driver=$out/swiftshader suite
    if [[ ! -d $driver ]]; then
        (mkdir -p "$driver.deb" && cd "$driver.deb" && apt-get download -qq chromium-common)
        dpkg -x "$driver.deb"/*.deb "$driver"
    fi
    build_everything
    for suite in vulkan algorithms-vulkan; do
        {
            VK_ICD_FILENAMES=$driver/usr/lib/chromium/vk_swiftshader_icd.json WEFT_CACHE_DIR=$driver/shaders \
                "$everything/bin/weft-test-$suite" --gtest_filter='-huge*' || true
        } | awk '
            /^\[ RUN / { name = $4; failures = lacks = 0 }
            /^[^ ]*( file)?: Failure$/ { ++failures }
            failures == 1 && /needs the feature|allows at most 256/ { lacks = 1 }
            /^\[ +OK / { ++passed }
            /^\[ +FAILED .* ms\)$/ { if (lacks) ++stopped; else { ++wrong; print name " fails" } }
            /^\[=+\] .* ran/ { ended = 1 }
            END {
                print passed + 0 " tests pass, and " stopped + 0 " stop at what the driver lacks"
                exit !ended || !passed || wrong
            }'
    done
}

# Nothing runs on an absent GPU, so the tests fail, but on their way they build their pipelines.
check_radv() {
    local family log=$out/pipelines built
    build_everything -DWEFT_BUILD_VULKAN_SUITES=ON
    cmake --build "$everything" --target weft-absent-gpu
    mkdir -p "$out"
    for family in polaris10 navi21 gfx1100; do
        : >"$log"
        RADV_FORCE_FAMILY=$family VK_ICD_FILENAMES=$(echo /usr/share/vulkan/icd.d/radeon_icd*.json) \
            LD_LIBRARY_PATH=$everything/absent-gpu WEFT_TEST_PIPELINES=$log WEFT_CACHE_DIR=$out/radv \
            ctest --test-dir "$everything" --quiet --parallel "$jobs" \
            -R '^([a-z]+-)?vulkan:|^vulkan-own:(sample_sort|look_back)' -E "$extreme_tests|^distributed" || true
        built=$(tr -cd ')' <"$log" | wc -c)
        echo "$family: $built of $(tr -cd '(' <"$log" | wc -c) pipelines compile"
        ((built > 0 && 2 * built == $(wc -c <"$log")))
    done
}
