// Small things that all ranks need to know. Each call is collective, and trivial for one rank.
#pragma once

#include <weft/distributed/detail/collectives.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/distributed/share.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/packed_strings.hpp>
#include <weft/linkage/ragged.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace weft::linkage::detail {

using distributed::communicator;
using distributed::share;
using weft::detail::distribution::add_up;
using weft::detail::distribution::broadcast;
using weft::detail::distribution::fold_over;
using weft::detail::distribution::is_same_on_all;
using weft::detail::distribution::least_over;
using weft::detail::distribution::most_over;
using weft::detail::distribution::of_each_rank;
using weft::detail::distribution::on_any;
using weft::detail::distribution::sum_over;
using weft::detail::distribution::transfer;

/// As `in_parallel`, for tasks that make collective calls. Ranks must make those in one order.
inline void in_step(const communicator& ranks, std::size_t n,
                    weft::detail::function_ref<std::size_t> run) {
    if (ranks.is_alone()) return in_parallel(n, run);
    for (std::size_t k = 0; k < n; ++k)
        run(k);
}

/// What arrives of some items, each of which is `width` elements.
template <class Items>
auto moved(const transfer& slices, const Items& items, std::size_t width = 1) {
    bulk<std::ranges::range_value_t<Items>> arrived(slices.size() * width);
    slices.move(std::data(items), arrived.data(), width);
    return arrived;
}

/// The items of all ranks, in their order.
template <class Items>
auto gathered(const communicator& ranks, const Items& own) {
    return moved(transfer::to_all(ranks, std::size(own)), own);
}

/// The strings `text(0)` to `text(n - 1)` of all ranks.
template <class Text>
packed_strings gathered_text(const communicator& ranks, std::size_t n, const Text& text) {
    const auto own = ragged<char>::of(n, text);
    const auto sizes =
        gathered(ranks, tabulated<std::size_t>(n, [&](std::size_t k) { return own[k].size(); }));
    auto all = ragged<char>::with_sizes(sizes.size(), [&](std::size_t k) { return sizes[k]; });
    all.items = gathered(ranks, own.items);
    return packed_strings(std::move(all));
}

/// `text(i)` on the rank that has a position, which is its `i`-th.
template <class Text>
std::string text_at(const share& of, std::size_t position, const Text& text) {
    std::string found;
    if (of.has(position)) found = text(position - of.first());
    broadcast(of.ranks(), of.owner(position), found);
    return found;
}

/// This rank's part of the positions 0, `step`, 2 `step` and so on below `end`, counted from its
/// first. It is not collective.
inline std::vector<std::size_t> every(const share& of, std::size_t step,
                                      std::size_t end = SIZE_MAX) {
    std::vector<std::size_t> own;
    for (std::size_t k = divide_up(of.first(), step) * step; k < std::min(of.end(), end); k += step)
        own.push_back(k - of.first());
    return own;
}

/// A sum of numbers that are not negative. In fixed point, it does not depend on their order.
class exact_sum {
public:
    void add(double term) {
        const double whole = std::floor(term);
        parts_[0] += static_cast<u64>(whole);
        parts_[1] += static_cast<u64>((term - whole) * steps);
    }

    double over(const communicator& ranks) const {
        u64 all[] = {parts_[0], parts_[1]};
        add_up(ranks, all);
        return static_cast<double>(all[0]) + static_cast<double>(all[1]) / steps;
    }

private:
    static constexpr double steps = 1 << 30; // which leaves room for 2^34 terms
    u64 parts_[2] = {};
};

/// Items that are in the order of their classes, and within a class in that of their ranks.
struct class_size {
    u64 name, items;
};

/// Where this rank's items of each of its classes start, and then the total of all ranks.
inline std::vector<u64> interleaved(const communicator& ranks, std::span<const class_size> own) {
    const transfer to_all = transfer::to_all(ranks, own.size());
    const bulk<class_size> all = moved(to_all, own);
    std::vector<std::size_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) { return all[k].name; });
    std::vector<u64> starts(own.size() + 1);
    const std::size_t first = to_all.arrivals()[ranks.rank()];
    for (const std::size_t k : order) {
        if (k - first < own.size()) starts[k - first] = starts.back();
        starts.back() += all[k].items;
    }
    return starts;
}

} // namespace weft::linkage::detail
