// The manual's code on the primitives. It runs on every system present, unless it needs files or
// handles of the reader's.
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#ifdef __CUDACC__
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#endif

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace manual {

#include <functors.1.inc>
#include <functors.2.inc>
#include <functors.3.inc>
#include <porting.2.inc>
#include <primitives.1.inc>

#ifdef __CUDACC__
#include <porting.1.inc>

void on_a_stream(int device, cudaStream_t stream, weft::allocation<weft::cuda, int>& keys) {
#include <backends.2.inc>
}
#endif

#ifdef WEFT_WITH_VULKAN
void with_a_shader(int width, int height, weft::allocation<weft::vulkan, int>& labels, int step,
                   std::uint32_t n) {
#include <shaders.1.inc>
}

void on_a_device(VkInstance instance, VkPhysicalDevice gpu, VkDevice device,
                 const VkDeviceCreateInfo& device_create_info, VkQueue queue, std::uint32_t family,
                 VkDeviceAddress buffer_address, std::size_t count) {
#include <vulkan.1.inc>
}
#endif

using ints = std::vector<int>;

template <class F>
void on_every_system(F check) {
    for (const weft::backend& backend : weft::backend::available()) {
        SCOPED_TRACE(backend.name());
        backend.visit(check);
    }
}

TEST(manual, counts_distinct_keys) {
    const std::vector<std::uint32_t> data{7, 3, 7, 7, 1, 3};
#include <backends.1.inc>
    EXPECT_EQ(n, 3u);
}

TEST(manual, functors) {
    on_every_system([]<class System>(System) {
        weft::allocation<System, std::uint32_t> steps(9), out(9);
        weft::parallel<System>::transform(weft::counting_iterator(1u), 9, steps.begin(),
                                          collatz_steps{});
        weft::parallel<System>::for_each(9u, add_from<System>{out.view(), steps.view(), 100});
        EXPECT_EQ(weft::to_vector(out),
                  (std::vector<std::uint32_t>{100, 101, 107, 102, 105, 108, 116, 103, 119}));
    });
}

TEST(manual, finds_nearest_centres) {
    on_every_system([]<class System>(System) {
        const weft::allocation<System, float> xs{0, 9, 4}, ys{0, 9, 4};
        const weft::allocation<System, float> diagonal{0, 1, 3, 4, 5, 6, 7, 8, 9};
        weft::allocation<System, unsigned> nearest(9);
        weft::parallel<System>::transform(weft::zip_iterator(diagonal.begin(), diagonal.begin()), 9,
                                          nearest.begin(),
                                          nearest_centre<System>{xs.view(), ys.view()});
        EXPECT_EQ(weft::to_vector(nearest), (std::vector<unsigned>{0, 0, 2, 2, 2, 2, 1, 1, 1}));
    });
}

TEST(manual, memory) {
    on_every_system([]<class System>(System) {
        ints vector(30);
        std::iota(vector.begin(), vector.end(), 0);
#include <memory.1.inc>
        EXPECT_EQ(weft::to_vector(sevens), ints(1000, 7));
        EXPECT_EQ(weft::to_vector(listed), (ints{1, 2, 3}));
        EXPECT_EQ(weft::to_vector(middle), ints(vector.begin() + 10, vector.end()));
    });
}

TEST(manual, totals_orders) {
    on_every_system([]<class System>(System) {
        weft::allocation<System, int> customer{5, 2, 5, 2}, cents{100, 20, 300, 40}, who, total;
        ASSERT_EQ(total_orders(customer, cents, who, total), 2u);
        EXPECT_EQ(weft::to_vector(who.subspan(0, 2)), (ints{2, 5}));
        EXPECT_EQ(weft::to_vector(total.subspan(0, 2)), (ints{60, 400}));
    });
}

} // namespace manual
