// Products on vulkan that are too long for one submission.
#include "fixture.hpp"
#include "linalg/reference.hpp"

namespace test {
namespace {

TEST_F(vulkan_test, cuts_long_products_into_submissions) {
    using on_gpu = on_device<setting<weft::vulkan, float>>;
    pretend.properties = [](auto& device) { device.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU; };
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    for (const std::size_t columns : {1, 300}) {
        const grid a = grid::random(300, 300, 1), b = grid::random(300, columns, 2);
        on_gpu left(a), right(b), result(grid::filled(300, columns, 0));
        own.native().runtime().tuning.words_in_a_batch = 1 << 14;
        vulkan::synchronize();
        pretend.submissions = 0;
        la::gemm(1, left.view(), right.view(), 0, result.view());
        EXPECT_GE(pretend.submissions, 4);
        EXPECT_TRUE(is_close<float>(result.read(), a * b, a.magnitudes() * b.magnitudes()));
    }
}

} // namespace
} // namespace test
