// What every system's sort needs first: checked arguments, spare rows, and values it can move.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/arguments.hpp>
#include <weft/core/config.hpp>
#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/contract.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>

namespace weft::detail {

/// The allocations that the caller lends to a sort. They are null where there are none.
template <class System, class Key, class Value>
struct sort_temporaries {
    allocation<System, Key>* keys = nullptr;
    allocation<System, Value>* values = nullptr;
    allocation<System, std::uint8_t>* scratch = nullptr;
};

template <class System, class Key, class Value>
void require_columns_apart(pointer<System, Key> keys, pointer<System, Value> values,
                           sort_temporaries<System, Key, Value> given) {
    const auto holds_data = [&](const auto* temporary) {
        return temporary != nullptr && (overlaps(keys, *temporary) || overlaps(values, *temporary));
    };
    const auto same = [](const void* a, const void* b) { return a != nullptr && a == b; };
    if (overlap(keys, values)) throw invalid_argument("sort_by_key: the keys overlap the values");
    if (holds_data(given.keys) || holds_data(given.values) || holds_data(given.scratch))
        throw invalid_argument(
            "sort: a temporary allocation overlaps the data that is to be sorted");
    if (same(given.keys, given.values) || same(given.keys, given.scratch) ||
        same(given.values, given.scratch))
        throw invalid_argument("sort: two temporaries are the same allocation");
}

/// Room for a copy of a column: the caller's allocation, resized, or else a temporary. A graph gets
/// memory of its own, since the caller's may have moved by the time it runs.
template <class System, class T>
class spare_column {
public:
    spare_column(std::size_t n, allocation<System, T>* given)
        : given_(is_capturing<System>() ? nullptr : given), pooled_(given_ == nullptr ? n : 0) {
        if (given_ != nullptr) resize_discarding(*given_, n);
    }

    T* data() const { return given_ != nullptr ? given_->data() : pooled_.data(); }

private:
    allocation<System, T>* given_;
    temporary<System, T> pooled_;
};

template <class Key>
void require_key_bits(int bits) {
    static_assert(std::is_arithmetic_v<Key>, "sort keys are of an integer or floating type");
    if (bits < 0 || bits > key_bits<Key>)
        throw invalid_argument(message("sort_by_key: num_key_bits is ", bits,
                                       ", but must lie between 0 and ", key_bits<Key>));
    if (bits != key_bits<Key> && !std::is_unsigned_v<Key>)
        throw invalid_argument(message(
            "sort_by_key: num_key_bits is ", bits,
            ", but only unsigned keys can be sorted on fewer than their ", key_bits<Key>, " bits"));
}

/// Sorts a copy of the keys with their positions, and gathers the values. `data` changes only in
/// the last step, so a failure never parts a key from its value.
template <class System, class Index, class Key, class Value, class Order>
void sort_through_positions(rows<Key, Value> data, rows<Key, Value> spare, size_on<System> size,
                            int bits, Order order) {
    using position = opaque_of<Index>;
    const on<System> system{};
    std::identity same;
    const std::size_t bound = size.bound();
    const size_for<System> n = for_system(size);
    fetch<System, Value> from_position{{data.values, bound}};

    const temporary<System, Index> position_memory(2 * bound);
    const temporary<System, Key> more_keys(bound);
    Index* const positions = position_memory.data();
    do_transform(system, counting_iterator<Index>(0), n, positions, same);
    do_transform(system, data.keys, n, spare.keys, same);
    do_sort(system, rows<Key, position>{spare.keys, reinterpret_cast<position*>(positions)},
            rows<Key, position>{more_keys.data(), reinterpret_cast<position*>(positions + bound)},
            n, bits, order);
    do_transform(system, positions, n, spare.values, from_position);
    do_move_rows(system, spare, n, data);
}

/// Sorts `keys`, and `values` along with them unless they are `no_value`. With a `count`, it sorts
/// only so many of them. All memory is in hand before the first key moves, and if a driver fails
/// later, the columns still hold every row.
template <class System, class Key, class Value, class Order>
void sort_columns(pointer<System, Key> keys, pointer<System, Value> values,
                  sort_temporaries<System, Key, Value> given, int bits, Order order,
                  pointer<System, const std::size_t> count = {}) {
    static_assert(std::is_trivially_copyable_v<Value>,
                  "sort_by_key moves values of a trivially copyable type");
    constexpr bool has_values = rows<Key, Value>::has_values;
    using moved_value = std::conditional_t<has_values, opaque_of<Value>, no_value>;

    const std::size_t n = keys.size();
    require_key_bits<Key>(bits);
    if (has_values) require_same_size("sort_by_key", "keys", n, "values", values.size());
    require_columns_apart(keys, values, given);

    const spare_column<System, Key> spare_keys(n, given.keys);
    const spare_column<System, Value> spare_values(values.size(), given.values);
    const rows<Key, moved_value> data{keys.data(), reinterpret_cast<moved_value*>(values.data())},
        spare{spare_keys.data(), reinterpret_cast<moved_value*>(spare_values.data())};
    const size_on<System> size = for_system(size_on<System>(n, count));
    if (size.bound() < 2 || bits == 0) return;

    std::optional<lent_scratch<System>> lent;
    if (given.scratch != nullptr) lent.emplace(*given.scratch);
    if constexpr (sizeof(moved_value) <= 16)
        do_sort(on<System>{}, data, spare, for_system(size), bits, order);
    else if (n <= UINT32_MAX)
        sort_through_positions<System, std::uint32_t>(data, spare, size, bits, order);
    else
        sort_through_positions<System, std::uint64_t>(data, spare, size, bits, order);
}

} // namespace weft::detail
