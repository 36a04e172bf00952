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
#include <cstring>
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
                std::size_t* const counts = &starts_[k * parts_];
                if (searches)
                    for (std::size_t i = from; i < to; ++i)
                        ++counts[ranks_[i]];
                else if constexpr (!is_tuple<Key>)
                    compare_all<Order>(own, std::to_address(keys), cut, from, to, counts);
            });
        cuts.resize(parts_ + 1);
        for (std::size_t r = 0, place = 0; r < parts_; cuts[++r] = place)
            for (std::size_t k = r; k < starts_.size(); k += parts_)
                place += std::exchange(starts_[k], place);
    }

    template <class T>
    void arrange(pointer<System, T> from, pointer<System, T> to) const {
        for_each_stretch<System>(
            from.size(), length_, [&, this](std::size_t k, std::size_t first, std::size_t end) {
                std::vector<T*> next(parts_);
                for (std::size_t r = 0; r < parts_; ++r)
                    next[r] = to.data() + starts_[k * parts_ + r];
                const T* const rows = from.data();
                const std::uint16_t* const ranks = ranks_.data();
                // Rows that are nearly in order would all wait for one pointer.
                for (std::size_t i = first; i < end;) {
                    const std::size_t n = std::min(run, end - i);
                    if (n == run &&
                        std::memcmp(ranks + i, ranks + i + 1, (run - 1) * sizeof *ranks) == 0) {
                        std::memcpy(
                            static_cast<void*>(std::exchange(next[ranks[i]], next[ranks[i]] + run)),
                            rows + i, run * sizeof(T));
                        i += run;
                    } else {
                        for (const std::size_t stop = i + n; i < stop; ++i)
                            *next[ranks[i]]++ = rows[i];
                    }
                }
            });
    }

private:
    /// Vector code compares a key with this many splitters in about the time of one search.
    static constexpr std::size_t most_compared = 48;
    /// So that a stretch's counts take little beside its rows.
    static constexpr std::size_t rows_per_count = 256;
    /// The keys that meet all splitters in turn. They and their counts stay in L1.
    static constexpr std::size_t block = 256;
    /// So many rows of one rank are copied at once. Their ranks are compared in two vectors.
    static constexpr std::size_t run = 17;

    /// Counting by the splitters too spares a chain of increments of a few counts.
    template <class Order, class Key>
    WEFT_VECTORISED void compare_all(const share& own, const Key* keys, const splitters<Key>& cut,
                                     std::size_t from, std::size_t to, std::size_t* counts) {
        const key_order<Order> less;
        for (; from < to; from += block) {
            const std::size_t n = std::min(block, to - from), first = own.first() + from;
            std::uint32_t passed[block] = {};
            counts[0] += n;
            for (std::size_t j = 0; j + 1 < parts_; ++j) {
                const Key splitter = cut.keys[j];
                std::uint32_t passing = 0;
                const auto pass = [&](std::size_t i, std::size_t end, auto passes) WEFT_VECTORISED {
                    const auto step = [&](std::size_t k) WEFT_VECTORISED {
                        const std::uint32_t one = passes(keys[from + k]) ? 1 : 0;
                        passed[k] += one;
                        passing += one;
                    };
                    // At -O2, g++ uses vectors only for a loop of known length.
                    if (end - i == block)
                        for (std::size_t k = 0; k < block; ++k)
                            step(k);
                    else
                        for (; i < end; ++i)
                            step(i);
                };
                // Ties pass a splitter from its position on.
                const std::size_t tie = std::clamp(cut.places[j], first, first + n) - first;
                pass(0, tie, [&](const Key& key) { return less(splitter, key); });
                pass(tie, n, [&](const Key& key) { return !less(key, splitter); });
                counts[j] -= passing;
                counts[j + 1] += passing;
            }
            std::copy_n(passed, n, &ranks_[from]);
        }
    }

    std::size_t parts_;
    allocation<System, std::uint16_t> ranks_;
    std::size_t length_;
    positions starts_; // for each stretch in turn, of its rows of each rank
};

} // namespace weft::detail::distribution
