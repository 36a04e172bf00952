// Numbers the distinct items of a sequence, on the host's threads.
#pragma once

#include <weft/algorithms/detail/hash.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>

#include <bit>
#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// Numbers are given in order of first appearance, however the threads run.
struct numbering {
    std::vector<u32> of_item;
    std::vector<u32> firsts; ///< The first item that has each number.

    /// `item(i)` is a string or a view of one.
    template <class Item>
    numbering(std::size_t n, const Item& item) {
        if (n > INT32_MAX)
            throw invalid_argument(
                message("there are ", n, " values, and the limit is ", INT32_MAX));

        std::vector<u32> owners(std::bit_ceil(n + n / 2 + 2));
        const pointer<weft::detail::plain_host, u32> table(owners.data(), owners.size());
        const weft::detail::probing probes(owners.size());
        of_item.resize(n);
        weft::detail::on_host_threads(n, [&](std::size_t i) {
            const auto own = item(i);
            const auto hash = static_cast<u32>(std::hash<std::string_view>{}(own));
            of_item[i] = weft::detail::enter_key(
                table, probes, hash, static_cast<u32>(i),
                [&](u32 other) { return item(other) == own; }, [](u32) {}, [] { return false; });
        });

        weft::detail::on_host_threads(n, [&](std::size_t i) { of_item[i] = ~owners[of_item[i]]; });
        for (u32 i = 0; i < n; ++i) {
            const u32 first = of_item[i];
            of_item[i] = first == i ? static_cast<u32>(firsts.size()) : of_item[first];
            if (first == i) firsts.push_back(i);
        }
    }
};

} // namespace weft::linkage::detail
