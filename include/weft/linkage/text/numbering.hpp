// Numbers the distinct items of a sequence, on the host's threads.
#pragma once

#include <weft/algorithms/detail/hash.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace weft::linkage::detail {

/// Numbers are given in order of first appearance, however the threads run.
struct numbering {
    bulk<u32> of_item;
    bulk<u32> firsts; ///< The first item that has each number.

    numbering() = default;

    /// `item(i)` is a string or a view of one.
    template <class Item>
    numbering(std::size_t n, const Item& item)
        : numbering(
              n, [&](std::size_t i) { return std::hash<std::string_view>{}(item(i)); },
              [&](std::size_t i, std::size_t j) { return item(i) == item(j); }) {}

    /// The low 32 bits of `hash(i)` must be well mixed.
    template <class Hash, class Equal>
    numbering(std::size_t n, const Hash& hash, const Equal& are_equal) {
        if (n > INT32_MAX)
            throw invalid_argument(
                message("there are ", n, " values, and the limit is ", INT32_MAX));

        const bulk<u32> hashes =
            tabulated<u32>(n, [&](std::size_t i) { return static_cast<u32>(hash(i)); });
        bulk<u32> owners = filled(std::bit_ceil(n + n / 2 + 2), 0u);
        const pointer<weft::detail::plain_host, u32> table(owners.data(), owners.size());
        const weft::detail::probing probes(owners.size());
        of_item.resize(n);
        chunking{n}.for_each([&](std::size_t, std::size_t first, std::size_t end) {
            for (std::size_t i = first; i < end; ++i) {
                __builtin_prefetch(
                    &owners[probes.first(hashes[std::min(i + tuning::slots_ahead, n - 1)])]);
                of_item[i] = weft::detail::enter_key(
                    table, probes, hashes[i], static_cast<u32>(i),
                    [&](u32 other) { return hashes[other] == hashes[i] && are_equal(other, i); },
                    [](u32) {}, [] { return false; });
            }
        });
        number_slots(owners);
    }

    /// `key(i)` is an integer.
    template <class Key>
    static numbering of_keys(std::size_t n, const Key& key) {
        return {n, [&](std::size_t i) { return weft::detail::hash_key(key(i)); },
                [&](std::size_t i, std::size_t j) { return key(i) == key(j); }};
    }

    /// How many items have each number.
    bulk<u32> counts() const {
        bulk<u32> items = filled(firsts.size(), 0u);
        for (const u32 number : of_item)
            ++items[number];
        return items;
    }

private:
    /// `of_item` has slots so far, whose owners give way to their numbers.
    void number_slots(std::span<u32> owners) {
        firsts = selected(of_item.size(), [&](std::size_t i) { return ~owners[of_item[i]] == i; });
        weft::detail::on_host_threads(firsts.size(), [&](std::size_t number) {
            owners[of_item[firsts[number]]] = static_cast<u32>(number);
        });
        weft::detail::on_host_threads(of_item.size(),
                                      [&](std::size_t i) { of_item[i] = owners[of_item[i]]; });
    }
};

} // namespace weft::linkage::detail
