// The levels of a GPU's sample sort. Their sizes follow from the bound alone.
#pragma once

#include <weft/core/divide_up.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>

namespace weft::detail::sample_sort {

/// The mean size of the last buckets, in fifths of a tile. One in a few hundred then exceeds it if
/// splitters cut them. Fuller tiles gain 2% on uniform keys, and lose more on others.
inline constexpr std::size_t filled_fifths = 3;
/// The tiles of a chunk are at most 2 to this power, so that its counts fit 16 bits.
inline constexpr unsigned most_chunk_bits = 3;

struct level_size {
    std::size_t segments, chunks, buckets; ///< The slots of its lists.
    std::size_t bucket_rows, most_buckets, oversampling;
};

class schedule {
public:
    unsigned chunk_bits = 0;

    /// It has no level if the rows fit the tile that finishes them.
    template <class Shape>
    schedule(const Shape& shape, std::size_t n) {
        const std::size_t tile = shape.threads() * shape.items(), widest = shape.buckets(),
                          last_tile = shape.threads() * shape.finishing().items(),
                          groups = shape.resident_groups();
        if (n <= last_tile) return;
        // Chunks grow as far as that leaves four waves of groups.
        chunk_bits = std::min<unsigned>(std::bit_width(n / tile / (8 * groups)), most_chunk_bits);

        // Few rows get small buckets, so that more groups share them.
        const std::size_t last_rows =
            std::clamp(n / groups, last_tile / 8, last_tile * filled_fifths / 5) * shape.overfill();
        const auto fan_out = [&](std::size_t rows, int levels) {
            const auto buckets = static_cast<double>(divide_up(rows, last_rows));
            return std::max<std::size_t>(
                static_cast<std::size_t>(std::ceil(std::pow(buckets, 1.0 / levels))), 2);
        };
        // Later levels need room for segments that are half again as large as the mean.
        int levels = 1;
        while (fan_out(n, levels) > (levels == 1 ? widest : widest * 2 / 3))
            ++levels;
        for (std::size_t segments = 1, rows = n; levels > 0; --levels) {
            const std::size_t parts = fan_out(rows, levels);
            rows = levels == 1 ? last_rows : divide_up(rows, parts);
            // With 32 keys for each, sizes vary by a sixth. Small buckets can afford a quarter.
            levels_.at(count_++) = {segments,
                                    n / (tile << chunk_bits) + segments,
                                    n / rows + segments,
                                    rows,
                                    segments == 1 ? parts
                                                  : std::min(divide_up(3 * parts, 2), widest),
                                    2 * rows <= last_tile ? 16u : 32u};
            segments += n / rows;
        }
    }

    std::size_t size() const { return count_; }
    const level_size& operator[](std::size_t k) const { return levels_[k]; }

    template <class Measure>
    std::size_t most(const Measure& measure) const {
        std::size_t found = 0;
        for (std::size_t k = 0; k < count_; ++k)
            found = std::max(found, std::invoke(measure, levels_[k]));
        return found;
    }

private:
    std::array<level_size, 8> levels_{};
    std::size_t count_ = 0;
};

} // namespace weft::detail::sample_sort
