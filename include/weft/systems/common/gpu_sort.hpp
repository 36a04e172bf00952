// What the radix sorts of cuda and vulkan share.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/config.hpp>
#include <weft/core/context.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>

namespace weft::detail {

inline constexpr int gpu_digit_bits = 8;

/// From this size on, a sort looks for digits to skip, first in a sample of the keys.
inline constexpr std::size_t digit_search_rows = std::size_t{1} << 22;
inline constexpr unsigned digit_sample_rows = 1024;

/// The bits in which every `stride`-th key differs from the first.
template <class System, class Key, class Index>
struct strided_difference {
    pointer<System, const Key> keys;
    Index stride;
    key_rank<Key> rank;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return rank(weft::load(keys, i * stride)) ^ rank(weft::load(keys, 0));
    }
};

/// Whether a sort has so many `rows` that it pays to look at its keys first, and may wait for that.
template <class System>
bool looks_at_keys(size_on<System> n, std::size_t rows) {
    return n.bound() >= rows && n.count().empty() && !is_capturing<System>();
}

/// The bits that a sort must look at. Reading all keys to find out costs a quarter of a pass, and
/// happens only if a sample promises to save one.
template <class Index, class System, class Key>
bit_range bits_to_sort(const Key* keys, size_on<System> size, int bits) {
    if (!looks_at_keys(size, digit_search_rows)) return {0, bits};
    const auto n = static_cast<Index>(size.bound());
    const auto differing = [&](Index stride) {
        const strided_difference<System, Key, Index> difference{
            {keys, n}, stride, {bits, ascending}};
        std::bit_or<> merge;
        return span_of(reduce_and_wait<System>(
            on<System>{}, transform_iterator(counting_iterator<Index>(0), difference), n / stride,
            rank_of<Key>{0}, merge));
    };
    const auto passes = [](int width) { return divide_up(width, gpu_digit_bits); };
    const Index stride = (n / digit_sample_rows) | 1; // odd, to vary the low bits of a count
    return passes(differing(stride).width()) < passes(bits) ? differing(1) : bit_range{0, bits};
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
