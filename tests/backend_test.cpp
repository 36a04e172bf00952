#include "support/conformance.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(backends);

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment

/// Sets both variables for one test; an empty value counts as unset.
struct chosen_by_environment {
    chosen_by_environment(const std::string& backend, const char* device) {
        setenv("WEFT_BACKEND", backend.c_str(), 1);
        setenv("WEFT_DEVICE", device, 1);
    }
    ~chosen_by_environment() {
        unsetenv("WEFT_BACKEND");
        unsetenv("WEFT_DEVICE");
    }
};

// NOLINTEND(concurrency-mt-unsafe)

TYPED_TEST(backends, a_selected_system_is_the_one_visited) {
    const weft::backend chosen = weft::backend::select(TypeParam::name);
    EXPECT_EQ(chosen.name(), TypeParam::name);
    EXPECT_EQ(chosen.capabilities().backend, TypeParam::name);
    EXPECT_EQ(chosen.visit([]<class System>(System) { return System::name; }), TypeParam::name);
    const std::vector<weft::backend> available = weft::backend::available();
    EXPECT_EQ(std::count(available.begin(), available.end(), chosen), 1);
}

TYPED_TEST(backends, the_environment_overrides_detection) {
    const chosen_by_environment setting(std::string(TypeParam::name), "");
    EXPECT_EQ(weft::backend::auto_detect().name(), TypeParam::name);
}

TEST(backend, detection_takes_the_fastest_available) {
    const chosen_by_environment setting("", "");
    EXPECT_EQ(weft::backend::names(), (std::vector<std::string>{"cuda", "vulkan", "avx2", "cpu"}));
    EXPECT_TRUE(weft::backend::auto_detect() == weft::backend::available().front());
    EXPECT_EQ(weft::backend::select("cpu").name(), "cpu");
}

TEST(backend, what_is_missing_is_an_error_with_its_reason) {
    EXPECT_TRUE(throws<weft::unavailable>("the systems are cuda, vulkan, avx2, cpu",
                                          [] { weft::backend::select("metal"); }));
    if (weft::backend::available().front().name() != "cuda") {
        EXPECT_TRUE(throws<weft::unavailable>("cuda is unavailable: ",
                                              [] { weft::backend::select("cuda"); }));
    }
    // A GPU that is already open would stay the default.
    if (!WEFT_HAS_CUDA && !WEFT_HAS_VULKAN) {
        const chosen_by_environment setting("", "abacus");
        EXPECT_TRUE(throws<weft::unavailable>("WEFT_DEVICE=abacus", weft::backend::auto_detect));
    }
    const chosen_by_environment setting("metal", "");
    EXPECT_TRUE(throws<weft::unavailable>("WEFT_BACKEND: there is no system named",
                                          weft::backend::auto_detect));
}

} // namespace
} // namespace test
