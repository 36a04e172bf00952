// The keys of the grid on which sorts are measured, as functions of an index.
#pragma once

#include "../inputs.hpp"

#include <weft/weft.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace bench {

inline constexpr std::size_t grid_sizes[] = {100,       1000,       10'000, 100'000,
                                             1'000'000, 10'000'000, 1 << 28};

enum class keys {
    uniform,
    zipf,
    sixteen_values,
    thousand_values,
    and_of_three,
    shifted,
    morton,
    tile_and_depth,
    nearly_sorted,
    normal,
    log_normal
};

/// Those that suit `Key`, with their names.
template <class Key>
std::vector<std::pair<keys, const char*>> distributions_of() {
    if constexpr (std::floating_point<Key>)
        return {{keys::normal, "normal"}, {keys::log_normal, "log-normal"}};
    else
        return {{keys::uniform, "uniform"},
                {keys::zipf, "Zipf"},
                {keys::sixteen_values, "16 values"},
                {keys::thousand_values, "1,000 values"},
                {keys::and_of_three, "AND of three"},
                {keys::shifted, "shifted"},
                {keys::morton, "Morton"},
                {keys::tile_and_depth, "tile and depth"},
                {keys::nearly_sorted, "nearly sorted"}};
}

/// Key `index % n` of input `index / n`. It is a scalar functor, for the host and for cuda.
template <class Key>
struct grid_key {
    keys shape;
    u64 n;

    WEFT_HD Key operator()(u64 index) const {
        if constexpr (std::floating_point<Key>)
            return static_cast<Key>(shape == keys::normal ? normal(index)
                                                          : weft::exp(2 * normal(index)));
        else
            return static_cast<Key>(integer(index));
    }

private:
    static constexpr unsigned bits = 8 * sizeof(Key);

    WEFT_HD static u64 draw(u64 index, unsigned which) { return scrambled(8 * index + which); }

    /// By Box and Muller's method.
    WEFT_HD static double normal(u64 seed) {
        const auto unit = [&](unsigned which) {
            return static_cast<double>((draw(seed, which) >> 11) + 1) * 0x1p-53;
        };
        return weft::sqrt(-2 * weft::log(unit(6))) * weft::cos(6.283185307179586 * unit(7));
    }

    /// A point of one of 100 clouds in space, whose widths span a factor of 8.
    WEFT_HD static u64 morton_code(u64 index) {
        const u64 cloud = draw(index, 0) % 100;
        u64 code = 0;
        for (unsigned axis = 0; axis < 3; ++axis) {
            const double centre = static_cast<double>(draw(cloud, axis) % 800 + 100) / 1000,
                         width = 0.002 * static_cast<double>(1 + cloud % 8);
            const auto cell =
                static_cast<u64>((centre + width * normal(3 * index + axis)) * (1 << bits / 3));
            for (unsigned bit = 0; bit < bits / 3; ++bit)
                code |= (cell >> bit & 1) << (3 * bit + axis);
        }
        return code;
    }

    /// One of 8,192 tiles of a screen, the middle ones most often, above the bits of a float.
    WEFT_HD static u64 tile_and_depth(u64 index) {
        const u64 tile = draw(index, 0) % 4096 + draw(index, 1) % 4097;
        const u64 depth = weft::bit_cast<u32>(static_cast<float>(weft::exp(normal(index))));
        return bits == 64 ? tile << 32 | depth : tile << 19 | depth >> 12;
    }

    WEFT_HD u64 integer(u64 index) const {
        const u64 most = ~u64{0} >> (64 - bits), any = draw(index, 0) & most;
        switch (shape) {
        case keys::zipf: // each of 24 octaves is as likely as the next, so k comes as 1 / k
            return (any % (1 << 23) | 1 << 23) >> draw(index, 1) % 24;
        case keys::sixteen_values:
            return scrambled(any % 16);
        case keys::thousand_values:
            return scrambled(any % 1000);
        case keys::and_of_three:
            return any & draw(index, 1) & draw(index, 2);
        case keys::shifted:
            return any >> draw(index, 1) % bits;
        case keys::morton:
            return morton_code(index);
        case keys::tile_and_depth:
            return tile_and_depth(index);
        case keys::nearly_sorted: // one in a hundred is out of place
            return draw(index, 1) % 100 == 0 ? any : index % n * (most / n);
        default:
            return any;
        }
    }
};

} // namespace bench
