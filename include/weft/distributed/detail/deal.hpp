// Deals each of a rank's rows to the bucket between whose splitters it falls, in a stable
// partition.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/bucket_finder.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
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

/// The bucket of each row, by a search among the splitters.
template <class System, class Keys, class Key, class Out, class Order>
void search_buckets(const share& own, Keys keys, const splitters<Key>& cut, Out out, Order) {
    auto there = moved_to<System>(cut.keys);
    const allocation<System, std::size_t> places(cut.places);
    weft::upper_bound<System>(make_zip_iterator(there.begin(), places.begin()), places.size(),
                              make_zip_iterator(keys, counting_iterator<std::size_t>{own.first()}),
                              own.size(), out, by_key_and_place<Order>{});
}

/// A GPU sorts the rows' numbers by their buckets, and gathers each column.
template <class System>
class deal {
public:
    positions cuts; ///< Where the rows of each bucket start once they are dealt, and then the end.

    template <class Keys, class Key, class Order>
    deal(const share& own, Keys keys, const splitters<Key>& cut, Order order)
        : order_(copy_of<System>(counting_iterator<std::size_t>(0), own.size())) {
        const std::size_t parts = cut.places.size() + 1;
        allocation<System, std::uint32_t> buckets(own.size());
        search_buckets<System>(own, keys, cut, buckets.begin(), order);
        parallel<System>::sort_by_key(buckets, order_, static_cast<int>(std::bit_width(parts - 1)));
        cuts = bounds_of<System, false>(buckets.begin(), buckets.size(), counting_iterator(0u),
                                        parts + 1);
    }

    template <class T>
    void arrange(pointer<System, T> from, pointer<System, T> to) const {
        weft::gather<System>(order_.begin(), order_.size(), from.begin(), to.begin());
    }

private:
    allocation<System, std::size_t> order_;
};

/// The host's threads count the buckets in a stretch each, and scatter it.
template <host_system System>
class deal<System> {
public:
    positions cuts;

    template <class Keys, class Key, class Order>
    deal(const share& own, Keys keys, const splitters<Key>& cut, Order order)
        : parts_(cut.places.size() + 1), buckets_(own.size()),
          length_(std::max(host_stretch, rows_per_count * parts_)),
          starts_(divide_up(own.size(), length_) * parts_) {
        if constexpr (lane_scalar<Key>) {
            const bucket_finder<Key> finder(cut.keys.data(), cut.places, order);
            count([&, this](std::size_t from, std::size_t to) {
                finder.find(std::to_address(keys) + from, to - from, own.first() + from,
                            buckets_.data() + from);
            });
        } else {
            search_buckets<System>(own, keys, cut, buckets_.data(), order);
            count([](std::size_t, std::size_t) {});
        }
        cuts.resize(parts_ + 1);
        for (std::size_t b = 0, place = 0; b < parts_; cuts[++b] = place)
            for (std::size_t k = b; k < starts_.size(); k += parts_)
                place += std::exchange(starts_[k], place);
    }

    template <class T>
    void arrange(pointer<System, T> from, pointer<System, T> to) const {
        for_each_stretch<System>(
            from.size(), length_, [&, this](std::size_t k, std::size_t first, std::size_t end) {
                std::vector<T*> next(parts_);
                for (std::size_t b = 0; b < parts_; ++b)
                    next[b] = to.data() + starts_[k * parts_ + b];
                const T* const rows = from.data();
                const bucket_number* const buckets = buckets_.data();
                T** const places = next.data();
                for (std::size_t i = first; i < end; ++i) {
                    T* const place = places[buckets[i]]++;
                    *place = rows[i];
                    // The processor follows far fewer streams than there are buckets.
                    __builtin_prefetch(reinterpret_cast<const char*>(place) + line_bytes, 1, 2);
                }
            });
    }

private:
    static constexpr std::size_t line_bytes = 64;
    /// So that a stretch's counts take little beside its rows.
    static constexpr std::size_t rows_per_count = 256;

    /// Counts each stretch while the buckets that `find` has written are in the cache.
    void count(function_ref<std::size_t, std::size_t> find) {
        for_each_stretch<System>(
            buckets_.size(), length_, [&, this](std::size_t k, std::size_t from, std::size_t to) {
                find(from, to);
                std::size_t* const counts = &starts_[k * parts_];
                for (const bucket_number bucket : std::span(buckets_.data() + from, to - from))
                    ++counts[bucket];
            });
    }

    std::size_t parts_;
    temporary<System, bucket_number> buckets_;
    std::size_t length_;
    positions starts_; // for each stretch in turn, of its rows of each bucket
};

} // namespace weft::detail::distribution
