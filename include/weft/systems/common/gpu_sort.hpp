// How cuda and vulkan choose among the sort of few rows, the sample sort, and radix passes.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/config.hpp>
#include <weft/core/context.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/common/sample_sort/pieces.hpp>
#include <weft/systems/common/sample_sort/sorter.hpp>
#include <weft/systems/common/small_sort.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>

namespace weft::detail {

// A GPU supplies these four, as it does those of contract.hpp.

std::size_t do_most_small_rows(any_system) = delete;

/// A `Shape` of sample_sort/sorter.hpp. It also has `is_suitable()`, and `rows_worth_a_look()`,
/// from which a sort waits to see some of its keys.
template <class Key, class Value>
void do_shape_of_sort(any_system) = delete;

/// As `do_sort` and `do_sort_copy`, for keys whose ranks differ only in the `open` bits.
template <class Key, class Value, class Order>
void do_sort_in_passes(any_system, rows<Key, Value> data, rows<Key, Value> spare, any_size n,
                       bit_range open, int bits, Order order) = delete;
template <class Key, class Value>
void do_copy_in_passes(any_system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to,
                       bit_range open) = delete;

inline constexpr int gpu_digit_bits = 8;

/// On many rows, the sample sort takes as long as three radix passes if the keys are even, and as
/// five if they need splitters. So passes take keys of up to so many bits, in either case.
inline constexpr int most_even_bits = 2 * gpu_digit_bits, most_uneven_bits = 4 * gpu_digit_bits;

/// CUB would order NaNs by their bits.
template <class System, class Key>
inline constexpr bool has_passes = std::integral<Key> || traces_functors<System>;

/// Where there is no plan to look at, a sort of this many rows looks for digits to skip in so many.
inline constexpr std::size_t digit_search_rows = std::size_t{1} << 22, digit_sample_rows = 1024;

template <class System>
bool may_wait(size_on<System> n) {
    return n.count().empty() && !is_capturing<System>();
}

/// The bits in which the rank of every `stride`-th key differs from the first's.
template <class System, class Key, class Bits>
struct strided_difference {
    pointer<System, const Bits> keys;
    std::size_t stride;
    key_rank<Key> rank;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        const auto rank_at = [&](const U& row) {
            return rank.of_bits(cast<rank_of<Key>>(weft::load(keys, row)));
        };
        return rank_at(i * static_cast<plain_t<U>>(stride)) ^ rank_at(U(0u));
    }
};

template <class System, class Key, class Bits>
bit_range differing_bits(const Bits* keys, size_on<System> n, const key_rank<Key>& rank,
                         std::size_t stride) {
    using index = std::conditional_t<traces_functors<System>, std::uint32_t, std::size_t>;
    const strided_difference<System, Key, Bits> difference{{keys, n.bound()}, stride, rank};
    std::bit_or<> merge;
    return span_of(reduce_and_wait<System>(
        on<System>{}, transform_iterator(counting_iterator<index>(0), difference),
        n.bound() / stride, rank_of<Key>{0}, merge));
}

/// The bits that radix passes must look at. Reading all keys to find out costs a quarter of a pass
/// and a wait, and an odd number of passes ends in a copy. So it happens only if the bits that were
/// `seen` to differ in a sample promise to save two.
template <class System, class Key, class Bits>
bit_range bits_to_sort(const Bits* keys, size_on<System> n, const key_rank<Key>& rank, int bits,
                       int seen) {
    return divide_up(seen, gpu_digit_bits) + 2 <= divide_up(bits, gpu_digit_bits)
               ? differing_bits(keys, n, rank, 1)
               : bit_range{0, bits};
}

/// Sorts by samples, or else returns the bits that radix passes should sort by.
template <class System, class Key, class Shape, class Spare>
std::optional<bit_range> try_samples(const Shape& shape, sample_sort::columns<Key> from,
                                     sample_sort::columns<Key> to, const Spare& spare,
                                     size_on<System> n, const key_rank<Key>& rank, int bits) {
    const bool has_choice = has_passes<System, Key> && n.bound() >= shape.rows_worth_a_look(),
               looks = has_choice && may_wait(n);
    if (!looks && bits <= (has_choice ? most_uneven_bits : most_even_bits))
        return bit_range{0, bits};
    sample_sort::sorter<System, Key, Shape> sorter(shape, n, rank);
    if constexpr (has_passes<System, Key>) {
        if (looks) {
            const auto seen = sorter.look_at(from.keys, bits > most_uneven_bits);
            const int most = seen.is_even() ? most_even_bits : most_uneven_bits;
            if (seen.bits() <= most) {
                const bit_range open = bits_to_sort(from.keys, n, rank, bits, seen.bits());
                if (open.width() <= most) return open;
            }
        }
    }
    sorter.run(from, to, spare());
    return {};
}

/// The same for any rows. It calls `spare()` only if it sorts them.
template <class System, class Key, class Value, class Spare, class Order>
std::optional<bit_range> try_sample_sort(on<System> system, rows<Key, Value> from,
                                         rows<Key, Value> to, const Spare& spare, size_on<System> n,
                                         int bits, Order order) {
    static_assert(lane_scalar<Key>,
                  "on a GPU, sort keys are integers of at most 64 bits, float or double");
    // Integers of one width share their kernels.
    using word = std::conditional_t<std::integral<Key>, rank_of<Key>, Key>;
    const auto rank = key_rank<Key>(bits, order).template for_bits<word>();
    if constexpr (key_bits<Key> > most_even_bits) {
        const auto as_words = [](rows<Key, Value> of) {
            return rows<word, Value>{reinterpret_cast<word*>(of.keys), of.values};
        };
        const auto shape = do_shape_of_sort<word, Value>(system);
        if (shape.is_suitable() && n.bound() <= sample_sort::piece_rows<Value>)
            return try_samples<System, word>(
                shape, as_words(from), as_words(to), [&] { return as_words(spare()); }, n, rank,
                bits);
        if constexpr (!has_passes<System, Key>)
            sample_sort::sort_in_pieces(shape, from, to, spare(), n, rank);
    }
    if constexpr (has_passes<System, Key>) {
        if (n.bound() >= digit_search_rows && may_wait(n)) {
            using raw = std::conditional_t<(sizeof(Key) < 4), Key, rank_of<Key>>;
            const auto* const keys = reinterpret_cast<const raw*>(from.keys);
            const std::size_t stride =
                (n.bound() / digit_sample_rows) | 1; // odd, for counting keys
            return bits_to_sort(keys, n, rank, bits, differing_bits(keys, n, rank, stride).width());
        }
    }
    return bit_range{0, bits};
}

template <class System, class Key, class Value, class Order>
    requires(!host_system<System>)
void do_sort(on<System> system, rows<Key, Value> data, rows<Key, Value> spare, size_on<System> n,
             int bits, Order order) {
    if (small_sort::try_sort(system, data, spare, n, bits, order, do_most_small_rows(system)))
        return;
    [[maybe_unused]] const auto open =
        try_sample_sort(system, data, data, [&] { return spare; }, n, bits, order);
    if constexpr (has_passes<System, Key>) {
        if (open && open->width() > 0)
            do_sort_in_passes(system, data, spare, n, *open, bits, order);
    }
}

template <class System, class Key, class Value>
void do_sort_copy(on<System> system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to) {
    std::optional<temporary<System, Key>> keys;
    std::optional<temporary<System, Value>> values;
    const auto spare = [&] {
        return rows<Key, Value>{keys.emplace(n).data(), values.emplace(n).data()};
    };
    const auto open =
        try_sample_sort(system, from, to, spare, size_on<System>(n), key_bits<Key>, ascending);
    if (open && open->width() == 0)
        do_move_rows(system, from, size_on<System>(n), to);
    else if (open)
        do_copy_in_passes(system, from, n, to, *open);
}

/// `from` is spare memory.
template <class System, class Key, class Value>
    requires(!host_system<System>)
void do_move_rows(on<System>, rows<Key, Value> from, size_on<System> size, rows<Key, Value> to) {
    const std::size_t n = size.bound();
    if (from.keys == to.keys || n == 0) return;
    if (!size.count().empty()) {
        const auto columns = [](rows<Key, Value> of) {
            if constexpr (rows<Key, Value>::has_values)
                return zip_iterator(of.keys, of.values);
            else
                return of.keys;
        };
        std::identity same;
        return do_transform(on<System>{}, columns(from), size, columns(to), same);
    }
    // Words and bytes are copied by a shader each, and making the second could fail between
    // columns.
    if constexpr (traces_functors<System> && rows<Key, Value>::has_values &&
                  std::min(alignof(Key), alignof(Value)) < 4)
        current_driver<System>().copy(from.keys, from.keys, 5);
    current_driver<System>().copy(from.keys, to.keys, n * sizeof(Key));
    if (from.has_values) current_driver<System>().copy(from.values, to.values, n * sizeof(Value));
}

} // namespace weft::detail
