// The stable radix passes of vulkan, from the lowest digit up.
//
// A pass counts the digits of each tile, scans the counts, and scatters the tiles. That reads the
// keys twice, but no group ever waits for another.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/common/gpu_sort.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/groups/sort_shape.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/primitives/reduce.hpp>
#include <weft/systems/vulkan/primitives/scan.hpp>
#include <weft/systems/vulkan/primitives/size.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace weft::detail::vulkan_impl {

inline constexpr const char* digits_glsl =
#include <weft/systems/vulkan/primitives/digits.glsl>
    ;
inline constexpr const char* count_digits_glsl =
#include <weft/systems/vulkan/primitives/count_digits.glsl>
    ;
inline constexpr const char* scatter_glsl =
#include <weft/systems/vulkan/primitives/scatter.glsl>
    ;

/// A value of one word travels as that word. Any other is copied from where it lies.
template <class Value>
auto* as_moved(Value* values) {
    using word = std::remove_extent_t<decltype(Value::words)>;
    if constexpr (sizeof(Value) == sizeof(word))
        return reinterpret_cast<word*>(values);
    else
        return values;
}

template <class Key, class Value>
class radix_passes {
public:
    radix_passes(size_on<vulkan> n, const key_rank<Key>& rank)
        : n_(n), rank_(rank), counts_(2 * table_size() + 2) {}

    void run(rows<Key, Value> from, rows<Key, Value> to, int low_bit) {
        // A tile on its own finds its places without the table.
        std::uint32_t* const places = counts_.data() + table_size();
        const auto* const entries = reinterpret_cast<std::size_t*>(places + table_size());
        const auto shift = static_cast<std::uint32_t>(low_bit),
                   tiles = static_cast<std::uint32_t>(tiles_);
        const std::size_t grid = to_dispatch(n_, bound_);
        if (tiles_ > 1) {
            start("count_digits", from, [&](trace& out) { out.include(count_digits_glsl); })
                .dispatch_tiles(grid, tile_,
                                parameters{address_of(counts_.data()), address_of(entries), bound_,
                                           tiles, shift});
            std::plus<> add;
            do_exclusive_scan(on<vulkan>{}, counts_.data(),
                              size_on<vulkan>(table_size(), {entries, n_.count().size()}), places,
                              0u, add);
            runtime_.confirm_subgroups(); // or `places` could point anywhere
        }
        start("scatter", from, [&](trace& out) {
            trace_scatter(out, from, to);
        }).dispatch_tiles(grid, tile_, parameters{address_of(places), 0, bound_, tiles, shift});
        if (grid >= runtime_.tuning.whole_tiles_from) {
            const auto lock = runtime_.lock();
            runtime_.commands.submit_if_idle();
        }
    }

private:
    struct parameters {
        VkDeviceAddress table, table_size;
        std::uint32_t n, tiles, shift, first_group = 0;
    };

    static constexpr unsigned digits = 1u << gpu_digit_bits;
    static constexpr bool has_values = rows<Key, Value>::has_values;

    static constexpr unsigned value_words() {
        if constexpr (has_values)
            return words_in<std::remove_pointer_t<decltype(as_moved<Value>(nullptr))>>;
        else
            return 0;
    }

    tile_shape choose_shape() const {
        constexpr unsigned words = words_in<Key> + value_words();
        const vulkan_tuning& tuning = runtime_.tuning;
        // Each subgroup counts its digits in shared memory.
        const unsigned most_subgroups =
            runtime_.device.physical.limits.maxComputeSharedMemorySize / (8 * digits);
        const unsigned subgroups =
            std::min(has_values ? tuning.pair_subgroups : tuning.subgroups, most_subgroups);
        const unsigned keys_alone = words > 1 ? tuning.sort_wide_keys : tuning.sort_keys;
        const unsigned pairs = words > 3 ? tuning.sort_wide_pairs : tuning.sort_pairs;
        return shape_for(runtime_, has_values ? pairs : keys_alone, 1, 1,
                         4 * (digits + subgroups) + group_bytes(runtime_, 1, runtime_.threads()),
                         runtime_.threads(subgroups));
    }

    std::size_t table_size() const { return tiles_ * digits; }

    template <class Describe>
    kernel start(const char* name, rows<Key, Value> from, const Describe& describe) const {
        return {runtime_, {name, sizeof(parameters)}, [&](trace& out) {
                    tile_.define(out);
                    out.define("SUMMARY_WORDS", 1);
                    out.define("KEY_WORDS", words_in<Key>);
                    trace_tiles(out, n_);
                    out.include(digits_glsl);
                    trace_reader<Key>("key read_key(position i)", from.keys);
                    out.function("uint digit_of(key x)", [&] {
                        const auto rank = rank_(unpack<Key>("x[{n}]"));
                        give_plain<std::uint32_t>(
                            cast<std::uint32_t>(rank >> kernel_number("call.shift")) &
                            kernel_number("LAST_DIGIT"));
                    });
                    describe(out);
                }};
    }

    static void trace_scatter(trace& out, rows<Key, Value> from, rows<Key, Value> to) {
        out.define("VALUE_WORDS", value_words());
        out.include(scatter_glsl);
        trace_writer<Key>("void write_key(position i, key x)", to.keys);
        if constexpr (has_values) {
            using moved = std::remove_pointer_t<decltype(as_moved(from.values))>;
            trace_reader<moved>("value read_value(position i)", as_moved(from.values));
            trace_writer<moved>("void write_value(position i, value x)", as_moved(to.values));
        }
    }

    vulkan_runtime& runtime_ = current_runtime();
    size_on<vulkan> n_;
    std::uint32_t bound_ = static_cast<std::uint32_t>(n_.bound());
    key_rank<Key> rank_;
    tile_shape tile_ = choose_shape();
    std::size_t tiles_ = divide_up(bound_, tile_.size());
    temporary<vulkan, std::uint32_t> counts_; // then their scan, then how many there are
};

template <class Key, class Value, class Order>
void do_sort_in_passes(on<vulkan> system, rows<Key, Value> data, rows<Key, Value> spare,
                       size_on<vulkan> n, bit_range open, int bits, Order order) {
    kernel_size("sort", n.bound());
    radix_passes<Key, Value> passes(n, {bits, order});
    rows<Key, Value> from = data, to = spare;
    for (int low = open.low; low < open.high; low += gpu_digit_bits) {
        passes.run(from, to, low);
        std::swap(from, to);
    }
    do_move_rows(system, from, n, data);
}

template <class Key, class Value>
void do_copy_in_passes(on<vulkan>, rows<Key, Value> from, std::size_t n, rows<Key, Value> to,
                       bit_range open) {
    const size_on<vulkan> size(kernel_size("sort", n));
    const temporary<vulkan, Key> keys(n);
    const temporary<vulkan, Value> values(n);
    rows<Key, Value> spare{keys.data(), values.data()};
    if (divide_up(open.width(), gpu_digit_bits) % 2 == 0) std::swap(to, spare);
    radix_passes<Key, Value> passes(size, {key_bits<Key>, ascending});
    for (int low = open.low; low < open.high; low += gpu_digit_bits) {
        passes.run(from, to, low);
        from = to;
        std::swap(to, spare);
    }
}

} // namespace weft::detail::vulkan_impl
