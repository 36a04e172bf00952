#include "support/conformance.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(backends);

/// An empty value counts as unset.
void set_variable(const char* name, const char* value) {
#ifdef _WIN32
    _putenv_s(name, value);
#else
    setenv(name, value, 1); // NOLINT(concurrency-mt-unsafe): no other thread reads the environment
#endif
}

/// Sets both variables for one test.
struct chosen_by_environment {
    chosen_by_environment(const std::string& backend, const char* device) {
        set_variable("WEFT_BACKEND", backend.c_str());
        set_variable("WEFT_DEVICE", device);
    }
    ~chosen_by_environment() {
        set_variable("WEFT_BACKEND", "");
        set_variable("WEFT_DEVICE", "");
    }
};

TYPED_TEST(backends, detection_passes_over_systems_that_do_not_suffice_unless_one_is_named) {
    const auto is_scalar = [](const weft::capabilities& offer) { return offer.lane_width == 1; };
    const auto never = [](const weft::capabilities&) { return false; };
    const chosen_by_environment none("", "");
    EXPECT_EQ(weft::backend::auto_detect_if(is_scalar).name(), "cpu");
    EXPECT_TRUE(
        throws<weft::unavailable>("capabilities", [&] { weft::backend::auto_detect_if(never); }));
    const chosen_by_environment named(std::string(TypeParam::name), "");
    EXPECT_EQ(weft::backend::auto_detect_if(never).name(), TypeParam::name);
}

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
