// The sample sort, which a software driver takes only if it is told to.
#include "fixture.hpp"
#include "support/hard_keys.hpp"
#include "support/sorting.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <vector>

namespace test {
namespace {

class sample_sort : public vulkan_test {
protected:
    template <class Body>
    static void with_samples(const Body& body) {
        const vulkan_context own = pretending();
        const auto scope = own.make_current();
        auto& tuning = own.native().runtime().tuning;
        tuning.has_sample_sort = true;
        tuning.small_sort_rows = 0;
        body(tuning);
        EXPECT_TRUE(has_run("finish_buckets"));
    }

    static bool has_run(const std::string& kernel) {
        return std::ranges::any_of(pretend.labels, [&](const std::string& label) {
            return label.find(kernel) != label.npos;
        });
    }
};

TEST_F(sample_sort, is_stable_on_crowded_keys_at_each_number_of_levels) {
    with_samples([](auto& tuning) {
        const auto expect = [](const std::vector<u64>& keys) {
            expect_serial_sort_by_key<weft::vulkan, std::array<u32, 3>>(keys);
        };
        tuning.sample_subgroups = 8; // so few rows take two levels
        for (const std::size_t n : {400, 3001, 21'001})
            for_each_hard_input<u64>(n, expect);
        tuning.overfill = 5; // so buckets exceed a tile, and are merged
        for_each_hard_input<u64>(8001, expect);
    });
}

TEST_F(sample_sort, sorts_keys_alone_and_looks_at_many_first) {
    with_samples([](auto& tuning) {
        const auto expect = [](const std::vector<u32>& keys) {
            expect_serial_sort<weft::vulkan>(keys);
            expect_serial_sort<weft::vulkan>(std::vector<i32>(keys.begin(), keys.end()),
                                             weft::descending);
        };
        tuning.sample_subgroups = 8;
        for_each_hard_input<u32>(3001, expect);
        for_each_hard_input<u32>(21'001, expect);

        const std::vector<u32> keys = random_bits<u32>(9001, 1);
        for (const std::size_t count : {0, 1, 5000}) {
            on_vulkan<u32> data(keys);
            const weft::result<weft::vulkan> size(count);
            vulkan::sort(data.begin(), weft::size_on<weft::vulkan>(keys.size(), size));
            std::vector<u32> expected = keys;
            std::sort(expected.begin(), expected.begin() + static_cast<std::ptrdiff_t>(count));
            EXPECT_TRUE(same(weft::to_vector(data), expected)) << count;
        }

        EXPECT_FALSE(has_run("count_digits"));
        tuning.rows_worth_a_look = 10'000;
        for_each_hard_input<u32>(10'001, expect);
        EXPECT_TRUE(has_run("count_digits"));
    });
}

TEST_F(sample_sort, leaves_even_keys_to_radix_passes_if_each_has_many_copies) {
    with_samples([](auto& tuning) {
        tuning.sample_subgroups = 8;
        tuning.rows_worth_a_look = 0;
        std::vector<u32> keys = random_bits<u32>(50'000, 3);
        expect_serial_sort<weft::vulkan>(keys);
        EXPECT_FALSE(has_run("count_digits"));

        // Evenly spaced, so that only their copies can give them away.
        for (u32& key : keys)
            key = key % 1024 << 22;
        expect_serial_sort<weft::vulkan>(keys);
        EXPECT_TRUE(has_run("count_digits"));
    });
}

TEST_F(sample_sort, keeps_zeros_and_nans_in_order_on_a_small_device_whose_atomics_do_not) {
    pretend.properties = [](VkPhysicalDeviceProperties& all) {
        all.limits.maxComputeSharedMemorySize = 16384;
        all.limits.maxComputeWorkGroupInvocations = 128;
    };
    with_samples([](auto& tuning) {
        tuning.order = weft::detail::vulkan_impl::tile_order::backwards;
        tuning.patience = 64;
        std::vector<float> keys;
        for (const u32 r : random_bits<u32>(6001, 2)) // subnormals around zero, and any others
            keys.push_back(std::bit_cast<float>(r % 2 == 0 ? r & 0x8000003eu : r));
        expect_serial_sort<weft::vulkan>(keys);
        expect_serial_sort<weft::vulkan>(keys, weft::descending);
    });
}

} // namespace
} // namespace test
