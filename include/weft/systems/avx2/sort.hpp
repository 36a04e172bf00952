// avx2's sort of keys alone, of 32 or 64 bits.
//
// It is a quicksort on registers, whose time does not depend on how the keys' digits are spread.
// Many threads first share the host's radix partition, and quicksort its buckets.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/sort/floats.hpp>
#include <weft/systems/avx2/sort/quicksort.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/host/key_kernels.hpp>
#include <weft/systems/host/presorted.hpp>
#include <weft/systems/host/sort.hpp>
#include <weft/systems/host/tuning.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::avx2_impl {
namespace key_sort {

/// The quicksort for one type of key and one order.
template <class Word>
struct key_sorter {
    using column = rows<stored<Word>, no_value>;

    Word flip;
    bool is_floating;

    /// The keys end in `spare` if `move`.
    void sort(column data, column spare, std::size_t n, bool move,
              const quicksort_team<Word>* team = nullptr) const {
        piece<Word> all{data.keys, spare.keys, move ? spare.keys : data.keys, n, flip}, none;
        if (is_floating)
            quicksort_floats(all, team);
        else
            quicksort(all, none, team);
    }

    /// As `sort_bucket`.
    void operator()(const key_kernels<stored<Word>>&, column data, column spare, std::size_t n,
                    bool move, column, stores) const {
        sort(data, spare, n, move);
    }
};

template <class Word>
void sort_words(const key_kernels<stored<Word>>& kernels, key_sorter<Word> sorter,
                rows<stored<Word>, no_value> data, rows<stored<Word>, no_value> spare,
                std::size_t n) {
    if (n <= tuning::serial_sort_rows) return sorter.sort(data, spare, n, false);
    // Equal keys can pass for ordered ones a long way, and the sorts below are quick to find them.
    const bool starts_flat = read_word<Word>(data.keys) == read_word<Word>(data.keys + n / 2);
    if (!starts_flat && settle_if_ordered<avx2>(kernels, data, n)) return;

    const std::size_t workers = sort_workers<avx2>(n);
    if (workers > tuning::max_quicksort_workers) {
        radix_sorter<avx2, stored<Word>, no_value, key_sorter<Word>>(kernels, n, sorter)
            .sort(data, spare, n, key_bits<Word>);
    } else {
        const quicksort_team<Word> team(workers);
        sorter.sort(data, spare, n, false, &team);
    }
}

} // namespace key_sort

template <class Key, class Order>
    requires(sizeof(Key) == 4 || sizeof(Key) == 8)
void do_sort(on<avx2>, rows<Key, no_value> data, rows<Key, no_value> spare, std::size_t n, int bits,
             Order order) {
    using word = std::conditional_t<sizeof(Key) == 4, std::int32_t, std::int64_t>;
    constexpr word flip = (std::same_as<Order, descending_t> ? -1 : 0) ^
                          (std::is_unsigned_v<Key> ? std::numeric_limits<word>::min() : 0);
    using stored = key_sort::stored<word>;
    key_sort::sort_words<word>(
        key_kernels_on<avx2, Key>({bits, order}), {flip, std::floating_point<Key>},
        {reinterpret_cast<stored*>(data.keys)}, {reinterpret_cast<stored*>(spare.keys)}, n);
}

} // namespace weft::detail::avx2_impl
