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

/// The bits in which a key's rank differs from the first's.
template <class System, class Key>
struct difference_from_first {
    pointer<System, const rank_of<Key>> keys;
    key_rank<Key> rank;

    template <class U>
    WEFT_HD auto operator()(const U& key) const {
        return rank.of_bits(key) ^ rank.of_bits(U(weft::load(keys, 0)));
    }
};

/// The bits for radix passes, if those are faster by what the `plan` of a sample shows. Reading all
/// keys to be sure costs a quarter of a pass, and happens only if the sample promises to save one.
template <class System, class Key, class Plan>
std::optional<bit_range> bits_for_passes(const rank_of<Key>* keys, size_on<System> n,
                                         const key_rank<Key>& rank, int bits, const Plan& plan) {
    const int most = plan.has_splitters != 0 ? most_uneven_bits : most_even_bits,
              seen = span_of(plan.even.lowest ^ plan.even.highest).high;
    if (seen > most && bits > most_even_bits) return {};
    bit_range open{0, bits};
    if (divide_up(seen, gpu_digit_bits) < divide_up(bits, gpu_digit_bits)) {
        const difference_from_first<System, Key> difference{{keys, n.bound()}, rank};
        std::bit_or<> merge;
        open = span_of(reduce_and_wait<System>(on<System>{}, transform_iterator(keys, difference),
                                               n, rank_of<Key>{0}, merge));
    }
    return open.width() <= most ? std::optional(open) : std::nullopt;
}

/// Sorts by samples, or else returns the bits that radix passes should sort by.
template <class System, class Key, class Shape>
std::optional<bit_range> try_samples(const Shape& shape, sample_sort::columns<Key> from,
                                     sample_sort::columns<Key> to, sample_sort::columns<Key> spare,
                                     size_on<System> n, const key_rank<Key>& rank, int bits) {
    const bool has_choice = has_passes<System, Key> && n.bound() >= shape.rows_worth_a_look(),
               looks = has_choice && n.count().empty() && !is_capturing<System>();
    if (!looks && bits <= (has_choice ? most_uneven_bits : most_even_bits))
        return bit_range{0, bits};
    sample_sort::sorter<System, Key, Shape> sorter(shape, n, rank);
    if constexpr (has_passes<System, Key>) {
        if (looks) {
            const auto plan = sorter.look_at(from.keys, bits > most_uneven_bits);
            if (const auto open = bits_for_passes(from.keys, n, rank, bits, plan)) return open;
        }
    }
    sorter.run(from, to, spare);
    return {};
}

/// The same for any rows.
template <class System, class Key, class Value, class Order>
std::optional<bit_range> try_sample_sort(on<System> system, rows<Key, Value> from,
                                         rows<Key, Value> to, rows<Key, Value> spare,
                                         size_on<System> n, int bits, Order order) {
    static_assert(lane_scalar<Key>,
                  "on a GPU, sort keys are integers of at most 64 bits, float or double");
    if constexpr (key_bits<Key> > most_even_bits) {
        // Integers of one width share their kernels.
        using word = std::conditional_t<std::integral<Key>, rank_of<Key>, Key>;
        const auto rank = key_rank<Key>(bits, order).template for_bits<word>();
        const auto as_words = [](rows<Key, Value> of) {
            return rows<word, Value>{reinterpret_cast<word*>(of.keys), of.values};
        };
        const auto shape = do_shape_of_sort<word, Value>(system);
        if (shape.is_suitable() && n.bound() <= sample_sort::piece_rows<Value>)
            return try_samples<System, word>(shape, as_words(from), as_words(to), as_words(spare),
                                             n, rank, bits);
        if constexpr (!has_passes<System, Key>)
            sample_sort::sort_in_pieces(shape, from, to, spare, n, rank);
    }
    return bit_range{0, bits};
}

template <class System, class Key, class Value, class Order>
    requires(!host_system<System>)
void do_sort(on<System> system, rows<Key, Value> data, rows<Key, Value> spare, size_on<System> n,
             int bits, Order order) {
    if (small_sort::try_sort(system, data, spare, n, bits, order, do_most_small_rows(system)))
        return;
    [[maybe_unused]] const auto open = try_sample_sort(system, data, data, spare, n, bits, order);
    if constexpr (has_passes<System, Key>) {
        if (open && open->width() > 0)
            do_sort_in_passes(system, data, spare, n, *open, bits, order);
    }
}

template <class System, class Key, class Value>
void do_sort_copy(on<System> system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to) {
    const std::optional<bit_range> open = [&] {
        const temporary<System, Key> keys(n);
        const temporary<System, Value> values(n);
        return try_sample_sort(system, from, to, rows<Key, Value>{keys.data(), values.data()},
                               size_on<System>(n), key_bits<Key>, ascending);
    }();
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
