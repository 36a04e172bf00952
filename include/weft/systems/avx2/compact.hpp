#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/cpu/compact.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/tuning.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl {

/// The marks of elements `i` to `i + 7`, where `i` starts a pack.
inline unsigned marks_of_pack(const mark_word* marks, std::size_t i) {
    return reinterpret_cast<const unsigned char*>(marks)[i / pack_width];
}

/// Marks whole words' worth of elements.
template <class Pred, class In>
WEFT_AVX2_KERNEL std::size_t mark_packs(In first, std::size_t n, Pred pred, mark_word* marks,
                                        lookahead ahead) {
    const lane_scope scope;
    auto* const bytes = reinterpret_cast<unsigned char*>(marks);
    for_each_pack(n, ahead, [=, &pred](std::size_t i) {
        auto lanes = read_lanes(first, i);
        bytes[i / pack_width] =
            static_cast<unsigned char>(bits_of(pack_of<bool>(call_packed(pred, lanes))));
    });
    std::size_t count = 0;
    for (std::size_t word = 0; word < n / mark_bits; ++word)
        count += static_cast<std::size_t>(std::popcount(marks[word]));
    return count;
}

template <class Pred, class In>
WEFT_AVX2 std::size_t mark_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n,
                                Pred pred, mark_word* marks, lookahead ahead = {}) {
    std::size_t done = 0, count = 0;
    if constexpr (runs_on_packs<Pred, In>) {
        if (system.uses_packs)
            count = mark_packs<Pred>(first, done = n - n % mark_bits, pred, marks, ahead);
    }
    return count + mark_tile<Pred>(on<cpu>{}, advanced(first, done), n - done, pred,
                                   marks + done / mark_bits, ahead);
}

/// Gathers the lanes that a tile keeps. A store of a pack writes past the kept lanes, which would
/// reach into another tile's output, and could not stream.
template <class T, std::size_t Capacity = tuning::tile_size<T>>
class kept_lanes {
public:
    kept_lanes() {} // NOLINT(*-equals-default, *-member-init): or a tuple of them would be zeroed

    /// Appends the lanes of `mask` at `count`, and returns the new count.
    WEFT_AVX2 std::size_t append(std::size_t count, const pack<T>& x, unsigned mask) {
        if constexpr (pack<T>::wide) {
            store_vector<int>(kept_ + count, as<int>(compress<4>(raw(low(x)), mask & 15)));
            store_vector<int>(kept_ + count + std::popcount(mask & 15),
                              as<int>(compress<4>(raw(high(x)), mask >> 4)));
        } else {
            store_pack(kept_ + count, make_pack<T>(compress<8>(raw(low(x)), mask)));
        }
        return count + static_cast<std::size_t>(std::popcount(mask));
    }

    T operator[](std::size_t k) const { return kept_[k]; }
    WEFT_AVX2 pack<T> pack_at(std::size_t k) const { return load_pack(kept_ + k); }

    /// Replaces each kept lane but the first with its difference from the one before.
    WEFT_AVX2 void take_differences(std::size_t count) {
        std::minus<> subtract;
        for (; count > pack_width; count -= pack_width) {
            T* const last = kept_ + count - pack_width;
            store_pack(last, combine_packs(subtract, load_pack(last), load_pack(last - 1)));
        }
        using wrapping = std::make_unsigned_t<T>;
        for (; count > 1; --count)
            kept_[count - 1] = static_cast<T>(static_cast<wrapping>(kept_[count - 1]) -
                                              static_cast<wrapping>(kept_[count - 2]));
    }

    template <class Out>
    WEFT_AVX2 void write_to(const Out& out, std::size_t count, stores mode) const {
        if constexpr (std::same_as<Out, T*>) {
            copy_bytes(on<avx2>{}, kept_, count * sizeof(T), out, mode);
        } else {
            for (std::size_t k = 0; k < count; ++k)
                at(out, k) = static_cast<value_of<Out>>(kept_[k]);
        }
    }

private:
    alignas(64) T kept_[Capacity + pack_width];
};

/// Tuples and structs are kept in a column for each number.
template <compound T, std::size_t Capacity>
class kept_lanes<T, Capacity> {
public:
    WEFT_AVX2 std::size_t append(std::size_t count, const pack<T>& x, unsigned mask) {
        for_each_place<T>([&](auto k) { std::get<k>(columns_).append(count, x[k], mask); });
        return count + static_cast<std::size_t>(std::popcount(mask));
    }

    template <class Out>
    WEFT_AVX2 void write_to(const Out& out, std::size_t count, stores mode) const {
        mode = stores_at(out, mode);
        for (std::size_t i = 0; i < whole_packs(count); i += pack_width) {
            const auto column = [&](auto k) { return std::get<k>(columns_).pack_at(i); };
            write_lanes(out, i, from_packs<T>(column).lanes, mode);
        }
        for (std::size_t i = whole_packs(count); i < count; ++i)
            at(out, i) = static_cast<value_of<Out>>(
                from_numbers<T>([&](auto k) { return std::get<k>(columns_)[i]; }));
    }

private:
    template <std::size_t... k>
    static std::tuple<kept_lanes<number_type<k, T>, Capacity>...>
        columns_for(std::index_sequence<k...>);

    decltype(columns_for(std::make_index_sequence<number_count<T>>{})) columns_;
};

template <class In, class Out>
WEFT_AVX2_KERNEL void compact_packs(In first, std::size_t n, const mark_word* marks, Out out,
                                    traffic bus) {
    using value = value_of<In>;
    const lane_scope scope;
    kept_lanes<value> kept;
    std::size_t count = 0;
    for_each_pack(whole_packs(n), bus.ahead, [&](std::size_t i) {
        count = kept.append(count, read_pack<value>(first, i), marks_of_pack(marks, i));
    });
    for (std::size_t i = whole_packs(n); i < n; ++i)
        count = kept.append(count, splat<value>(at(first, i)), is_marked(marks, i));
    kept.write_to(out, count, bus.mode);
}

template <class In, class Out>
WEFT_AVX2 void compact_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n,
                            const mark_word* marks, Out out, traffic bus) {
    if constexpr (lane_scalar<value_of<In>>) {
        if (std::is_pointer_v<In> || system.uses_packs)
            return compact_packs(first, n, marks, out, bus);
    }
    compact_tile(on<cpu>{}, first, n, marks, out, bus);
}

} // namespace weft::detail::avx2_impl
