// Calls of Vulkan that fail.
#include "fixture.hpp"
#include "support/interrupted_sort.hpp"
#include "support/whole_pipeline.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <vector>

namespace test {
namespace {

class device_faults : public vulkan_test {};

TEST_F(device_faults, a_lost_device_returns_no_stale_data) {
    for (VkResult* const call : {&pretend.waiting, &pretend.submitting}) {
        const auto scope = pretending().make_current();
        const on_vulkan<u32> values(1000, 1);
        EXPECT_EQ(vulkan::sum(values.begin(), 1000), 1000u);
        *call = VK_ERROR_DEVICE_LOST;
        EXPECT_TRUE(throws<weft::device_error>("the device is lost",
                                               [&] { vulkan::sum(values.begin(), 10); }));
        *call = VK_SUCCESS;
        std::vector<u32> host(1000, 7);
        EXPECT_TRUE(
            throws<weft::device_error>("the device is lost", [&] { weft::copy(values, host); }));
        EXPECT_TRUE(throws<weft::device_error>("the device is lost", vulkan::check_errors));
        EXPECT_EQ(host, std::vector<u32>(1000, 7));
    }
    EXPECT_EQ(pretend.blocks, 0);
}

TEST_F(device_faults, a_lost_device_is_noticed_although_its_waits_succeed) {
    const auto scope = pretending().make_current();
    const on_vulkan<u32> values(1000, 1);
    for (int batch = 0; batch < 2; ++batch)
        EXPECT_EQ(vulkan::sum(values.begin(), 1000), 1000u);
    pretend.drops_work = true;
    EXPECT_TRUE(
        throws<weft::device_error>("the device is lost", [&] { vulkan::sum(values.begin(), 10); }));
}

TEST_F(device_faults, a_forked_child_gets_an_error) {
    const on_vulkan<u32> values(1000, 1);
    const auto refuses = [](const auto& call) {
        return static_cast<bool>(throws<weft::unavailable>("was forked", call));
    };
    const pid_t child = fork();
    if (child == 0) {
        const bool all = refuses([&] { vulkan::sum(values.begin(), 1000); }) &&
                         refuses([] { const on_vulkan<u32> more(10); }) && refuses(pretending);
        std::_Exit(all ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(vulkan::sum(values.begin(), 1000), 1000u);
}

TEST_F(device_faults, a_wait_that_times_out_frees_nothing_and_can_be_repeated) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    on_vulkan<u32> small{1, 2};
    on_vulkan<u8> large(std::size_t{100} << 20);
    vulkan::fill(large.begin(), 1000, 1);
    const int blocks = pretend.blocks;

    pretend.waiting = VK_TIMEOUT;
    EXPECT_TRUE(
        throws<weft::device_error>("timed out after 300000 ms", [&] { weft::to_vector(small); }));
    large = {};
    EXPECT_TRUE(throws<weft::device_error>("timed out", [&] { own.trim(); }));
    EXPECT_EQ(pretend.blocks, blocks);

    pretend.waiting = VK_SUCCESS;
    own.trim();
    EXPECT_EQ(pretend.blocks, blocks - 1);
    EXPECT_EQ(weft::to_vector(small), (std::vector<u32>{1, 2}));
}

TEST_F(device_faults, a_context_whose_work_never_ends_keeps_its_memory) {
    {
        const auto scope = pretending().make_current();
        const on_vulkan<u32> values(1000, 1);
        pretend.waiting = VK_TIMEOUT;
    }
    EXPECT_GT(pretend.blocks, 0);
}

TEST_F(device_faults, a_full_device_refuses_and_stays_usable) {
    const auto scope = pretending().make_current();
    on_vulkan<u32> keys{2, 1};
    pretend.allocating = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    EXPECT_TRUE(throws<weft::out_of_memory>("cannot allocate 400000000 bytes",
                                            [&] { keys.resize(100'000'000); }));
    vulkan::sort(keys);
    EXPECT_EQ(weft::to_vector(keys), (std::vector<u32>{1, 2}));
}

TEST_F(device_faults, leave_every_row_of_a_sort) {
    expect_rows_to_survive<weft::vulkan>(
        [](std::size_t spared) { pretend.objects_left = static_cast<int>(spared); },
        [] { pretend.objects_left = INT_MAX; }, [] { return pretending(); });
}

// The validation layers report any other object that outlives its device.
TEST_F(device_faults, can_strike_at_any_object_of_a_pipeline) {
    const std::vector<u32> in = random_below<u32>(20'000, 1000, 1);
    std::optional<vulkan_context> own;
    std::vector<u32> results;
    int errors = 0;
    for (int spared = 0; results.empty(); ++errors) {
        const int pipelines = pretend.pipelines;
        pretend.objects_left = spared;
        try {
            if (!own) own = pretending();
            const auto scope = own->make_current();
            results = whole_pipeline<weft::vulkan>(in);
        } catch (const weft::out_of_memory&) {
            // What was made before a finished pipeline is kept, so the count starts again.
            spared = pretend.pipelines > pipelines ? 0 : spared + 1;
        }
    }
    EXPECT_EQ(results, whole_pipeline<weft::cpu>(in));
    EXPECT_GT(errors, 3 * pretend.pipelines);
    own.reset();
    EXPECT_EQ(pretend.blocks, 0);
}

} // namespace
} // namespace test
