// Takes each of some items to a rank, and brings answers back. Each call is collective.
#pragma once

#include <weft/algorithms/detail/hash.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::linkage::detail {

/// Items arrive in the order of their ranks, and those of one rank in their own order.
class route {
public:
    /// Item `i` goes to the rank `rank_of(i)`.
    template <class Rank>
    route(const communicator& ranks, std::size_t n, const Rank& rank_of)
        : ranks_(ranks), n_(n), slices_(ranks, cut(rank_of)) {}

    const communicator& ranks() const { return ranks_; }

    /// How many items arrive here.
    std::size_t size() const { return slices_.size(); }

    /// `value(i)` of each item that arrives.
    template <class Value, class T = std::remove_cvref_t<std::invoke_result_t<Value, std::size_t>>>
    bulk<T> send(const Value& value) const {
        if (ranks_.is_alone()) return tabulated<T>(n_, value);
        return moved(slices_, tabulated<T>(n_, [&](std::size_t k) { return value(order_[k]); }));
    }

    /// For each item, `value(k)` on the rank where it was the `k`-th to arrive.
    template <class Value, class T = std::remove_cvref_t<std::invoke_result_t<Value, std::size_t>>>
    bulk<T> answer(const Value& value) const {
        if (ranks_.is_alone()) return tabulated<T>(n_, value);
        const bulk<T> back = moved(slices_.reversed(), tabulated<T>(size(), value));
        return tabulated<T>(n_, [&](std::size_t i) { return back[places_[i]]; });
    }

    /// As `send` and `answer`, for ranges of `T`.
    template <class T, class List>
    ragged<T> send_lists(const List& list) const {
        if (ranks_.is_alone()) return ragged<T>::of(n_, list);
        return moved_lists(slices_,
                           ragged<T>::of(n_, [&](std::size_t k) { return list(order_[k]); }));
    }

    template <class T, class List>
    ragged<T> answer_lists(const List& list) const {
        if (ranks_.is_alone()) return ragged<T>::of(n_, list);
        ragged<T> back = moved_lists(slices_.reversed(), ragged<T>::of(size(), list));
        if (std::ranges::is_sorted(places_)) return back;
        return ragged<T>::of(n_, [&](std::size_t i) { return back[places_[i]]; });
    }

private:
    template <class Rank>
    std::vector<std::size_t> cut(const Rank& rank_of) {
        if (ranks_.is_alone()) return {0, n_};
        if (n_ > UINT32_MAX)
            throw invalid_argument(message("a rank has ", n_, " items to send; use more ranks"));
        places_ = tabulated<u32>(n_, [&](std::size_t i) { return static_cast<u32>(rank_of(i)); });
        std::vector<std::size_t> cuts(ranks_.size() + 1);
        for (const u32 rank : places_)
            ++cuts[rank + 1];
        std::partial_sum(cuts.begin(), cuts.end(), cuts.begin());
        order_.resize(n_);
        std::vector<std::size_t> next = cuts;
        for (u32 i = 0; i < n_; ++i)
            order_[places_[i] = static_cast<u32>(next[places_[i]]++)] = i;
        return cuts;
    }

    template <class T>
    ragged<T> moved_lists(const transfer& slices, const ragged<T>& lists) const {
        const bulk<u32> sizes = moved(slices, tabulated<u32>(lists.size(), [&](std::size_t k) {
                                          return static_cast<u32>(lists[k].size());
                                      }));
        auto arrived = ragged<T>::with_sizes(sizes.size(), [&](std::size_t k) { return sizes[k]; });
        std::vector<std::size_t> cuts = slices.reversed().arrivals();
        for (std::size_t& each : cuts)
            each = lists.firsts[each];
        transfer(ranks_, cuts).move(lists.items.data(), arrived.items.data());
        return arrived;
    }

    communicator ranks_;
    std::size_t n_;
    bulk<u32> order_, places_; // the items as they are sent, and the place of each among those
    transfer slices_;
};

/// The rank on which all items with that key meet. It uses other bits than a hash table does.
inline std::size_t rank_for(const communicator& ranks, u64 key) {
    return ((key * 0x9e3779b97f4a7c15u) >> 32) * ranks.size() >> 32;
}

inline std::size_t rank_for(const communicator& ranks, std::string_view key) {
    return rank_for(ranks, std::hash<std::string_view>{}(key));
}

/// Asks the ranks that have some positions of an array. `value(i)` answers for their `i`-th.
class lookup {
public:
    template <class Position>
    lookup(const share& of, std::size_t n, const Position& position)
        : route_(of.ranks(), n, [&](std::size_t k) { return of.owner(position(k)); }),
          asked_(route_.send([&](std::size_t k) { return static_cast<u32>(position(k)); })),
          first_(of.first()) {}

    lookup(const share& of, std::span<const u32> positions)
        : lookup(of, positions.size(), [&](std::size_t k) { return positions[k]; }) {}

    template <class Value>
    auto get(const Value& value) const {
        return route_.answer([&, this](std::size_t k) { return value(own(k)); });
    }

    template <class T, class List>
    ragged<T> get_lists(const List& list) const {
        return route_.answer_lists<T>([&, this](std::size_t k) { return list(own(k)); });
    }

    template <class Text>
    packed_strings get_text(const Text& text) const {
        return packed_strings(get_lists<char>(text));
    }

    /// The other way: calls `take(i, value(k))` on the rank whose `i`-th is position `k`, in order.
    template <class Value, class Take>
    void put(const Value& value, const Take& take) const {
        const auto arrived = route_.send(value);
        for (std::size_t k = 0; k < arrived.size(); ++k)
            take(own(k), arrived[k]);
    }

private:
    std::size_t own(std::size_t k) const { return asked_[k] - first_; }

    route route_;
    bulk<u32> asked_;
    std::size_t first_;
};

/// The elements at `position(0)` to `position(n - 1)`. A rank asks for each only once.
template <class Position, class Value>
auto fetched(const share& of, std::size_t n, const Position& position, const Value& value) {
    using element = std::remove_cvref_t<std::invoke_result_t<Value, std::size_t>>;
    if (of.ranks().is_alone())
        return tabulated<element>(n, [&](std::size_t k) { return value(position(k)); });
    const numbering distinct = numbering::of_keys(n, position);
    const bulk<element> found = lookup(of, distinct.firsts.size(), [&](std::size_t k) {
                                    return position(distinct.firsts[k]);
                                }).get(value);
    return tabulated<element>(n, [&](std::size_t k) { return found[distinct.of_item[k]]; });
}

} // namespace weft::linkage::detail
