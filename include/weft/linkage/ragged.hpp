#pragma once

#include <weft/linkage/host_work.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

namespace weft::linkage::detail {

/// Lists end to end.
template <class T>
struct ragged {
    bulk<T> items;
    bulk<std::size_t> firsts{0}; ///< Of each list, and then the end.

    /// Room for `n` lists, whose items are not initialised.
    template <class Size>
    static ragged with_sizes(std::size_t n, const Size& size) {
        ragged made;
        made.firsts = tabulated<std::size_t>(
            n + 1, [&](std::size_t k) -> std::size_t { return k == 0 ? 0 : size(k - 1); });
        std::partial_sum(made.firsts.begin(), made.firsts.end(), made.firsts.begin());
        made.items.resize(made.firsts.back());
        return made;
    }

    /// Copies of the ranges `list(0)` to `list(n - 1)`.
    template <class List>
    static ragged of(std::size_t n, const List& list) {
        ragged made = with_sizes(n, [&](std::size_t k) { return std::ranges::size(list(k)); });
        chunking{n}.for_each([&](std::size_t, std::size_t first, std::size_t end) {
            for (std::size_t k = first; k < end; ++k)
                std::ranges::copy(list(k), made.items.data() + made.firsts[k]);
        });
        return made;
    }

    std::size_t size() const { return firsts.size() - 1; }

    std::span<const T> operator[](std::size_t k) const {
        return {items.data() + firsts[k], items.data() + firsts[k + 1]};
    }
};

} // namespace weft::linkage::detail
