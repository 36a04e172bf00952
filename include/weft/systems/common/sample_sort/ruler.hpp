// Cuts a range of ranks into parts of equal width.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/bits.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <cstdint>

namespace weft::detail::sample_sort {

template <class Rank, class U>
struct ruler {
    Rank lowest, highest;
    U up; ///< The shift that brings the highest bit of a distance to the top.
    U scale;

    /// Where a rank of the range lies in it, as 32 bits.
    WEFT_HD U position(const Rank& rank) const {
        return cast<std::uint32_t>((rank - lowest) << up >> (8 * sizeof(plain_t<Rank>) - 32));
    }

    WEFT_HD U part_at(const U& where) const {
        return apply_as<std::uint32_t>(op::multiply_high{}, where, scale);
    }

    /// Ranks beyond the range go to its ends.
    WEFT_HD U part_of(const Rank& rank) const {
        return part_at(position(weft::min(weft::max(rank, lowest), highest)));
    }
};

template <class Rank, class U>
WEFT_HD inline ruler<Rank, U> ruler_for(const Rank& lowest, const Rank& highest, const U& parts) {
    ruler<Rank, U> made{lowest, highest, U(weft::countl_zero((highest - lowest) | 1u)), U(0u)};
    // The margin covers the rounding, so the highest rank stays within the last part.
    const auto share = cast<float>(made.position(highest) | 1u << 31) * 0x1p-32f;
    made.scale = weft::max(cast<std::uint32_t>(cast<float>(parts) * (1 - 0x1p-20f) / share), parts);
    return made;
}

} // namespace weft::detail::sample_sort
