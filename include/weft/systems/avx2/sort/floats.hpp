// Floating keys for the quicksort. Those of one sign are ordered as their bits are, or in reverse.
// Only zeros and NaNs tie without being the same bits, so they are set aside in their order.
#pragma once

#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/avx2/sort/pivot.hpp>
#include <weft/systems/avx2/sort/quicksort.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/common/key_rank.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

namespace weft::detail::avx2_impl::key_sort {

template <class Word>
struct float_bits {
    static constexpr Word sign = std::numeric_limits<Word>::min(), magnitude = ~sign;
    static constexpr auto infinity =
        static_cast<Word>(sizeof(Word) == 4 ? 0x7f800000 : std::int64_t{0x7ff} << 52);
};

struct float_survey {
    bool may_have_ties; ///< Other than positive zeros.
    bool has_both_signs;
};

/// Finds the extremes of the keys' top 32 bits, which take three operations for each register.
template <class Word>
WEFT_AVX2 float_survey survey_floats(const stored<Word>* keys, std::size_t n) {
    using std::int32_t, std::uint32_t;
    constexpr std::size_t lanes = register_keys<Word>;
    constexpr int low_bits = key_bits<Word> - 32;
    // In the top bits of a double, an infinity cannot be told from a NaN.
    constexpr auto least_nan = static_cast<int32_t>((float_bits<Word>::infinity + 1) >> low_bits);

    const std::size_t whole = n - n % lanes;
    vec<int32_t> least = as<int32_t>(load_lanes<Word>(
                     keys + whole, lanes_within<Word>(0, n % lanes), read_word<Word>(keys))),
                 most = least;
    vec<uint32_t> most_unsigned = as<uint32_t>(least);
    for (std::size_t i = 0; i < whole; i += lanes) {
        fetch_ahead(keys + i);
        const vec<int32_t> x = load_vector<int32_t>(keys + i);
        least = lesser(least, x);
        most = greater(most, x);
        most_unsigned = greater(most_unsigned, as<uint32_t>(x));
    }
    const vec<int32_t> ties =
        (least == INT32_MIN) | (most >= least_nan) | (most_unsigned >= (0x80000000u | least_nan));
    return {signs_of<Word>(as<Word>(ties)) != 0,
            signs_of<Word>(as<Word>(least)) != 0 && signs_of<Word>(as<Word>(~most)) != 0};
}

/// Keeps the keys whose magnitude is from `least` to `most`, and returns how many. The others go
/// to `aside`, which has room for all. Both keep their order.
template <class Word>
[[gnu::noinline]] WEFT_AVX2 std::size_t
keep_magnitudes(stored<Word>* keys, std::size_t n, Word least, Word most, stored<Word>* aside) {
    constexpr std::size_t lanes = register_keys<Word>;
    std::size_t i = 0, kept = 0;
    for (; i + lanes <= n; i += lanes) {
        const vec<Word> x = load_vector<Word>(keys + i), size = x & float_bits<Word>::magnitude;
        const unsigned others = signs_of<Word>((size - least) | (most - size)),
                       wanted = others ^ ((1u << lanes) - 1);
        store_vector<Word>(aside + i - kept, as<Word>(compress<lanes>(raw(x), others)));
        store_vector<Word>(keys + kept, as<Word>(compress<lanes>(raw(x), wanted)));
        kept += static_cast<std::size_t>(std::popcount(wanted));
    }
    for (; i < n; ++i) {
        const Word size = read_word<Word>(keys + i) & float_bits<Word>::magnitude;
        keys[kept] = aside[i - kept] = keys[i];
        kept += least <= size && size <= most;
    }
    return kept;
}

/// `all.flip` is 0 to ascend, and all ones to descend.
template <class Word>
void quicksort_floats(piece<Word> all, const quicksort_team<Word>* team) {
    using bits = float_bits<Word>;
    if (all.n == 0 || proves_all_equal<Word>(all.keys, all.n))
        return move_keys(all.keys, all.n, all.home);
    const float_survey found = survey_floats<Word>(all.keys, all.n);

    // The zeros wait behind the other numbers, and the NaNs behind them.
    std::size_t numbers = all.n, zeros = 0;
    if (found.may_have_ties) {
        numbers = keep_magnitudes<Word>(all.keys, all.n, 1, bits::infinity, all.spare);
        stored<Word>* const behind = all.keys + numbers;
        zeros = keep_magnitudes<Word>(all.spare, all.n - numbers, 0, 0, behind);
        move_keys(behind, all.n - numbers - zeros, behind + zeros);
        move_keys(all.spare, zeros, behind);
        move_keys(behind, all.n - numbers, all.home + numbers);
    }

    piece<Word> after = all, before;
    after.n = numbers;
    if (found.has_both_signs)
        before = split_off<Word>(after, 0);
    else if ((read_word<Word>(all.keys) ^ all.flip) < 0)
        std::swap(before, after);
    (all.flip == 0 ? before : after).flip ^= bits::magnitude;
    const std::size_t middle = before.n;
    quicksort(before, after, team);

    if (zeros > 0) {
        stored<Word>* const idle = all.home == all.keys ? all.spare : all.keys;
        move_keys(all.home + numbers, zeros, idle);
        move_keys(all.home + middle, numbers - middle, all.home + middle + zeros);
        move_keys(idle, zeros, all.home + middle);
    }
}

} // namespace weft::detail::avx2_impl::key_sort
