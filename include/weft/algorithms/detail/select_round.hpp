// What one round of a selection works on, on any system. select.hpp describes the method.
#pragma once

#include <weft/algorithms/detail/hash.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::selection {

/// So many candidates are ranked directly, and a sample is at most `most_samples`. Ranking takes
/// time with the square of either on a GPU. There, 1,000 of 10^6 then need one round.
inline constexpr std::size_t few = 6144, most_samples = 4096;
/// A selection gives at most so many ranks, which leaves a round enough to drop.
inline constexpr std::size_t most_ranks = 2048;

/// Not every device that runs traces has 64-bit atomics.
template <class System>
using position_on = std::conditional_t<traces_functors<System>, std::uint32_t, std::size_t>;

/// Whether `a` at position `i` goes before `b` at `j` in a stable sort.
WEFT_HOST_CALLS_ALLOWED
template <class Less, class Value, class I, class J>
WEFT_HD inline auto goes_before(const Less& less, const Value& a, const I& i, const Value& b,
                                const J& j) {
    return call_on_lanes(less, a, b) || (i < j && !call_on_lanes(less, b, a));
}

/// How many candidates a round has found before the low pivot, and from there up to the high one.
struct round_counts {
    std::size_t skipped, kept;
};

/// The elements that are still in the running, and the ranks among them that are wanted.
template <class System, class In, class Less>
struct candidates {
    using position = position_on<System>;

    In first;
    Less less;
    position size, low, high;
    pointer<System, const position> list{}; ///< Their positions in no order, or empty for all.

    template <class U>
    WEFT_HD U position_of(const U& i) const {
        return list.empty() ? i : U(weft::load(list, i));
    }

    /// On the host, one thread ranks the sample while the others wait, so it grows with their work.
    std::size_t samples() const {
        if (!host_system<System>) return most_samples;
        return std::clamp(static_cast<std::size_t>(std::sqrt(size)), most_samples / 4,
                          most_samples);
    }

    bool are_within(round_counts found) const {
        return found.skipped <= low && found.skipped + found.kept >= high;
    }

    candidates narrowed(round_counts found, pointer<System, const position> kept) const {
        const auto skipped = static_cast<position>(found.skipped);
        return {first,         less,           static_cast<position>(found.kept),
                low - skipped, high - skipped, kept};
    }
};

/// Where the elements of the wanted ranks go.
template <class Out, class Positions>
struct outputs {
    Out values;
    Positions positions;

    template <class Place, class Value, class Position>
    WEFT_HD void put(const Place& place, const Value& value, const Position& position) const {
        weft::store(values, place, value);
        weft::store(positions, place, position);
    }
};

/// Results never depend on a seed. A new one for each sample leaves no input slower than another.
inline std::uint32_t new_seed() {
    static std::atomic<std::uint32_t> samples = 0;
    return mix_bits(++samples);
}

/// A random position from `i * stride` up to `(i + 1) * stride`.
template <class U, class Position>
WEFT_HD inline U draw_from_stratum(const U& i, Position stride, std::uint32_t seed) {
    const auto bits = mix_bits(mix_bits(cast<std::uint32_t>(i)) ^ seed);
    return i * stride + cast<Position>(bits) % stride;
}

/// A stratified sample, with one of each `stride` candidates, and the two ranks in it that very
/// likely bracket the wanted ones. A rank of `size` means that there is no pivot on that side.
template <class Position>
struct sample {
    Position stride, size, low, high;
    std::uint32_t seed = new_seed();

    /// The number of samples below a rank is at most as spread as a binomial one. Three deviations
    /// fail once in several hundred rounds, which costs less than a wider bracket would.
    template <class Candidates>
    explicit sample(const Candidates& from)
        : stride(static_cast<Position>(divide_up(std::size_t{from.size}, from.samples()))),
          size(from.size / stride) {
        const auto all = static_cast<double>(size);
        const auto beyond = [&](Position rank, double side) {
            const double mean = static_cast<double>(rank) / static_cast<double>(stride);
            const double deviation = std::sqrt(mean * std::max(1 - mean / all, 0.0));
            const double found = mean + side * (3 * deviation + 2);
            return found < 0 || found >= all ? size : static_cast<Position>(found);
        };
        low = beyond(from.low, -1);
        high = beyond(from.high, 1);
    }

    WEFT_HD bool has_low() const { return low < size; }
    WEFT_HD bool has_high() const { return high < size; }

    /// Which candidate sample `i` is.
    template <class U>
    WEFT_HD U operator[](const U& i) const {
        return draw_from_stratum(i, stride, seed);
    }

    /// Room for the candidates between the pivots, with five deviations to spare.
    std::size_t room() const {
        const auto width = static_cast<double>(high - (has_low() ? low : 0) + 2);
        return std::max(few, static_cast<std::size_t>(width + 5 * std::sqrt(width) + 5) * stride);
    }
};

} // namespace weft::detail::selection
