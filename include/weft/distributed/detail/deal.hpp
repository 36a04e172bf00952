// Deals each of a rank's rows to the rank between whose splitters it falls, in a stable partition.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/core/temporary.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::detail::distribution {

template <class Order>
struct by_key_and_place {
    template <class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        const key_order<Order> less;
        return less(std::get<0>(a), std::get<0>(b)) ||
               (!less(std::get<0>(b), std::get<0>(a)) && std::get<1>(a) < std::get<1>(b));
    }
};

/// The rank of each row, by a search among the splitters.
template <class System, class Keys, class Key, class Out, class Order>
void search_ranks(const share& own, Keys keys, const splitters<Key>& cut, Out out, Order) {
    auto there = moved_to<System>(cut.keys);
    const allocation<System, std::size_t> places(cut.places);
    weft::upper_bound<System>(make_zip_iterator(there.begin(), places.begin()), places.size(),
                              make_zip_iterator(keys, counting_iterator<std::size_t>{own.first()}),
                              own.size(), out, by_key_and_place<Order>{});
}

/// A GPU sorts the rows' numbers by their ranks, and gathers each column.
template <class System>
class deal {
public:
    positions cuts; ///< Where the rows of each rank start once they are dealt, and then the end.

    template <class Keys, class Key, class Order>
    deal(const share& own, Keys keys, const splitters<Key>& cut, Order order)
        : order_(copy_of<System>(counting_iterator<std::size_t>(0), own.size())) {
        const std::size_t parts = own.ranks().size();
        allocation<System, std::uint32_t> ranks(own.size());
        search_ranks<System>(own, keys, cut, ranks.begin(), order);
        parallel<System>::sort_by_key(ranks, order_, static_cast<int>(std::bit_width(parts - 1)));
        cuts =
            bounds_of<System, false>(ranks.begin(), ranks.size(), counting_iterator(0u), parts + 1);
    }

    template <class T>
    void arrange(pointer<System, T> from, pointer<System, T> to) const {
        weft::gather<System>(order_.begin(), order_.size(), from.begin(), to.begin());
    }

private:
    allocation<System, std::size_t> order_;
};

/// The host's threads count the ranks in a stretch each, and scatter it.
template <host_system System>
class deal<System> {
public:
    positions cuts;

    template <class Keys, class Key, class Order>
    deal(const share& own, Keys keys, const splitters<Key>& cut, Order order)
        : parts_(own.ranks().size()), ranks_(own.size()),
          length_(std::max(host_stretch, rows_per_count * parts_)),
          starts_(divide_up(own.size(), length_) * parts_) {
        if (parts_ > UINT16_MAX)
            throw invalid_argument(message("sort: there are more than ", UINT16_MAX, " ranks"));
        const bool searches = parts_ > most_compared || is_tuple<Key>;
        if (searches) search_ranks<System>(own, keys, cut, ranks_.begin(), order);
        for_each_stretch<System>(
            own.size(), length_,
            [&, this](std::size_t k, std::size_t from, std::size_t to) WEFT_VECTORISED {
                if constexpr (!is_tuple<Key>) {
                    if (!searches) compare_all<Order>(own, std::to_address(keys), cut, from, to);
                }
                count(k, from, to);
            });
        cuts.resize(parts_ + 1);
        for (std::size_t r = 0, place = 0; r < parts_; cuts[++r] = place)
            for (std::size_t k = r; k < starts_.size(); k += parts_)
                place += std::exchange(starts_[k], place);
    }

    template <class T>
    void arrange(pointer<System, T> from, pointer<System, T> to) const {
        for_each_stretch<System>(from.size(), length_,
                                 [&, this](std::size_t k, std::size_t first, std::size_t end) {
                                     std::vector<T*> next(parts_);
                                     for (std::size_t r = 0; r < parts_; ++r)
                                         next[r] = to.data() + starts_[k * parts_ + r];
                                     const T* const rows = from.data();
                                     const std::uint16_t* const ranks = ranks_.data();
                                     for (std::size_t i = first; i < end; ++i)
                                         *next[ranks[i]]++ = rows[i];
                                 });
    }

private:
    /// Vector code compares a key with this many splitters in about the time of one search.
    static constexpr std::size_t most_compared = 48;
    /// So that a stretch's counts take little beside its rows.
    static constexpr std::size_t rows_per_count = 256;
    /// The keys that meet all splitters in turn. They and their counts stay in L1.
    static constexpr std::size_t block = 256;

    template <class Order, class Key>
    WEFT_VECTORISED void compare_all(const share& own, const Key* keys, const splitters<Key>& cut,
                                     std::size_t from, std::size_t to) {
        const key_order<Order> less;
        for (; from < to; from += block) {
            // A whole block lets the compiler use vectors without a tail.
            const std::size_t n = std::min(block, to - from), first = own.first() + from;
            Key some[block] = {};
            std::uint32_t passed[block] = {};
            std::copy_n(keys + from, n, some);
            for (std::size_t j = 0; j + 1 < parts_; ++j) {
                const Key splitter = cut.keys[j];
                // Ties pass a splitter from its position on.
                if (const std::size_t place = cut.places[j]; place <= first) {
                    for (std::size_t i = 0; i < block; ++i)
                        passed[i] += less(some[i], splitter) ? 0 : 1;
                } else {
                    for (std::size_t i = 0; i < block; ++i)
                        passed[i] += less(splitter, some[i]) ? 1 : 0;
                    for (std::size_t i = place - first; i < n; ++i)
                        passed[i] += less(splitter, some[i]) || less(some[i], splitter) ? 0 : 1;
                }
            }
            for (std::size_t i = 0; i < n; ++i)
                ranks_[from + i] = static_cast<std::uint16_t>(passed[i]);
        }
    }

    void count(std::size_t stretch, std::size_t from, std::size_t to) {
        std::size_t* const own = &starts_[stretch * parts_];
        for (std::size_t i = from; i < to; ++i)
            ++own[ranks_[i]];
    }

    std::size_t parts_;
    allocation<System, std::uint16_t> ranks_;
    std::size_t length_;
    positions starts_; // for each stretch in turn, of its rows of each rank
};

} // namespace weft::detail::distribution
