#pragma once

#include "fixture.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"
#include "support/sorting.hpp"

#include <weft/algorithms/remove_if.hpp>
#include <weft/algorithms/scan_by_key.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace test {

/// Runs every kernel on `n` elements, with an operator that does not commute and only 32-bit types.
inline void expect_serial_primitives(std::size_t n) {
    const compose<u32> op;
    const std::vector<u32> in = op.maps(n, n), keys = random_runs<u32>(n, 300, n);
    const on_vulkan<u32> input(in), input_keys(keys);
    EXPECT_EQ(vulkan::reduce(input.begin(), n, 0x30005u, op),
              std::accumulate(in.begin(), in.end(), 0x30005u, op));
    EXPECT_EQ(vulkan::sum(input.begin(), n), std::accumulate(in.begin(), in.end(), 0u));

    fenced<weft::vulkan, u32> scanned(n), in_place(in);
    vulkan::inclusive_scan(input.begin(), n, scanned.begin(), op);
    vulkan::exclusive_scan(in_place.begin(), n, in_place.begin(), 0x30005u, op);
    EXPECT_TRUE(scanned.holds(serial::inclusive_scan<u32>(in, op)));
    EXPECT_TRUE(in_place.holds(serial::exclusive_scan(in, 0x30005u, op)));

    const std::vector<u32> odd = serial::copy_if(in, is_odd{});
    fenced<weft::vulkan, u32> kept(odd.size());
    EXPECT_EQ(vulkan::copy_if(input.begin(), n, kept.begin(), is_odd{}), odd.size());
    EXPECT_TRUE(kept.holds(odd));

    std::vector<u32> even = in;
    std::erase_if(even, is_odd{});
    on_vulkan<u32> thinned(in), keyed(in);
    thinned.resize(weft::remove_if<weft::vulkan>(thinned.begin(), n, is_odd{}));
    EXPECT_TRUE(same(weft::to_vector(thinned), even));

    weft::inclusive_scan_by_key<weft::vulkan>(input_keys.begin(), n, keyed.begin(), keyed.begin(),
                                              op);
    EXPECT_TRUE(same(weft::to_vector(keyed), serial::inclusive_scan_by_key(keys, in, op)));

    const auto [run_keys, run_values] = serial::reduce_by_key(keys, in, op);
    fenced<weft::vulkan, u32> out_keys(run_keys.size()), out_values(run_keys.size());
    EXPECT_EQ(vulkan::reduce_by_key(input_keys.begin(), input_keys.end(), input.begin(),
                                    out_keys.begin(), out_values.begin(), op),
              run_keys.size());
    EXPECT_TRUE(out_keys.holds(run_keys));
    EXPECT_TRUE(out_values.holds(run_values));

    expect_serial_sort_by_key<weft::vulkan>(random_below<u32>(n, 70'000, n));
}

} // namespace test
