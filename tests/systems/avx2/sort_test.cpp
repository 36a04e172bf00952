// avx2's quicksort of keys alone, at its thresholds and on keys that are hard for it.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/sorting.hpp"

#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include <pmmintrin.h>

namespace test {
namespace {

namespace tuning = weft::detail::host_impl::tuning;
namespace key_sort = weft::detail::avx2_impl::key_sort;

class avx2_sort : public on_system<weft::avx2> {
    tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 8};
};

template <class Key>
void expect_both_orders(const std::vector<Key>& keys) {
    expect_serial_sort<weft::avx2>(keys);
    expect_serial_sort<weft::avx2>(keys, weft::descending);
}

/// `n` keys, of which about one in `period` is one of `chosen`, and the others are random bits.
template <class Key>
std::vector<Key> sprinkled(std::size_t n, const std::vector<Key>& chosen, u32 period) {
    std::vector<Key> keys = random_bits<Key>(n, n);
    const std::vector<u32> draws = random_below<u32>(n, period * chosen.size(), n + 1);
    for (std::size_t i = 0; i < n; ++i)
        if (draws[i] < chosen.size()) keys[i] = chosen[draws[i]];
    return keys;
}

template <class Key>
std::vector<Key> extremes() {
    using limits = std::numeric_limits<Key>;
    if constexpr (limits::is_integer)
        return {limits::min(), limits::min() + 1, 0, 1, limits::max() - 1, limits::max()};
    else
        return {Key{0},
                -Key{0},
                limits::quiet_NaN(),
                -limits::quiet_NaN(),
                limits::infinity(),
                -limits::infinity(),
                limits::denorm_min(),
                -limits::denorm_min(),
                limits::max()};
}

TEST_F(avx2_sort, sorts_every_size_of_network_and_every_ragged_end) {
    for (std::size_t n = 2; n <= 300; ++n) {
        expect_both_orders(sprinkled(n, extremes<u32>(), 9));
        expect_both_orders(sprinkled(n, extremes<i64>(), 9));
        expect_both_orders(sprinkled(n, extremes<float>(), 9));
        expect_both_orders(sprinkled(n, extremes<double>(), 9));
    }
}

TEST_F(avx2_sort, sorts_around_the_size_that_is_split_in_place) {
    for (const std::size_t more : {0, 1, 7, 63, 64, 127, 129}) {
        expect_both_orders(random_bits<i32>(tuning::in_place_bytes / 4 + more, more));
        expect_both_orders(random_bits<u64>(tuning::in_place_bytes / 8 + more, more));
    }
}

TEST_F(avx2_sort, sorts_crowded_keys) {
    for (const std::size_t n : {60, 700, 9001}) {
        for (const u32 period : {1, 2}) {
            expect_both_orders(sprinkled(n, extremes<i32>(), period));
            expect_both_orders(sprinkled(n, extremes<u64>(), period));
            expect_both_orders(sprinkled<u32>(n, {7}, period));
        }
        std::vector<u64> keys = random_bits<u64>(n, n);
        for (u64& key : keys)
            key >>= key % 64;
        expect_both_orders(keys);

        for (const std::size_t odd_one : {std::size_t{0}, n / 2, n - 2, n - 1}) {
            keys.assign(n, 7);
            keys[odd_one] = 6;
            expect_both_orders(keys);
        }
    }
}

TEST_F(avx2_sort, sorts_short_inputs_with_a_few_keys_out_of_place) {
    for (std::size_t n = 15; n <= tuning::max_keys_with_strays + 2; ++n) {
        std::vector<i32> rising(n);
        std::iota(rising.begin(), rising.end(), 1);
        for (const u32 draw : random_below<u32>(n % (tuning::max_strays + 3), n * n, n))
            rising[draw % n] = static_cast<i32>(draw / n);
        expect_serial_sort<weft::avx2>(rising);
        expect_serial_sort<weft::avx2>(std::vector<double>(rising.rbegin(), rising.rend()),
                                       weft::descending);
    }
}

template <class Key>
void expect_one_tie_is_noticed() {
    for (const Key tie : extremes<Key>())
        for (const std::size_t place : {0, 17, 36})
            for (const Key sign : {Key{1}, Key{-1}}) {
                std::vector<Key> keys = random_below<Key>(37, 5, place);
                for (Key& key : keys)
                    key = key == 0 && sign > 0 ? 0 : sign * (key + 1);
                keys[place] = tie;
                expect_both_orders(keys);
            }
}

TEST_F(avx2_sort, notices_a_single_nan_or_zero_among_keys_of_one_sign) {
    expect_one_tie_is_noticed<float>();
    expect_one_tie_is_noticed<double>();
}

TEST_F(avx2_sort, keeps_the_order_of_nothing_but_zeros_and_nans) {
    expect_both_orders(sprinkled<float>(5000, {0.0F, -0.0F}, 1));
    expect_both_orders(sprinkled<double>(5000, {std::nan("1"), -std::nan("2"), 0.0, -0.0}, 1));
}

TEST_F(avx2_sort, sorts_when_subnormals_are_read_as_zero) {
    const std::vector<u64> keys = random_below<u64>(1000, 5000, 1);
    std::vector<u64> sorted = keys, expected = keys;
    std::ranges::sort(expected);
    const unsigned modes = _mm_getcsr();
    _mm_setcsr(modes | _MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON);
    weft::parallel<weft::avx2>::sort(sorted);
    _mm_setcsr(modes);
    EXPECT_TRUE(same(sorted, expected));
}

TEST_F(avx2_sort, sorts_alone_as_a_team_and_after_the_radix_partition) {
    constexpr std::size_t n = 4 * tuning::serial_sort_rows + 3;
    static_assert(tuning::max_quicksort_workers < 8);
    for (const int threads : {1, 3, 8}) {
        const auto scope = weft::context<weft::avx2>(threads).make_current();
        expect_serial_sort<weft::avx2>(sprinkled<u32>(n, {7}, 2));
        expect_serial_sort<weft::avx2>(sprinkled(n, extremes<i64>(), 9), weft::descending);
        expect_serial_sort<weft::avx2>(sprinkled(n, extremes<float>(), 9), weft::descending);
        expect_serial_sort<weft::avx2>(sprinkled(n, extremes<double>(), 9));
    }
}

TEST_F(avx2_sort, sorts_keys_of_every_magnitude_between_splitters) {
    const auto scope = weft::context<weft::avx2>(8).make_current();
    // The frequent keys fill a bucket that is partitioned again, and tie for the last splitters.
    const std::size_t n = 2 * tuning::least_sampled_rows + 3;
    std::vector<u64> keys = random_bits<u64>(n, 1);
    for (std::size_t i = 0; i < n; ++i)
        keys[i] = i % 7 == 0 ? u64{1} << 60 : i % 50 == 1 ? ~u64{0} : keys[i] >> (12 + i % 47);
    expect_both_orders(keys);

    std::vector<u64> places(n), expected(n);
    std::iota(places.begin(), places.end(), 0);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](u64 place) { return keys[place]; });
    weft::parallel<weft::avx2>::sort_by_key(keys, places);
    EXPECT_TRUE(same(places, expected));
}

// This plays the adversary of McIlroy: before each split, the keys that are about to be sampled
// turn out to be the least of all. Without the limit on patience there would be thousands of
// splits.
TEST_F(avx2_sort, stops_sampling_when_every_sample_is_the_worst) {
    constexpr std::size_t n = 100'000;
    std::vector<i32> keys(n), spare(n);
    std::iota(keys.begin(), keys.end(), 1 << 30);
    const auto opaque = [](std::vector<i32>& column) {
        return reinterpret_cast<key_sort::stored<i32>*>(column.data());
    };
    key_sort::piece<i32> rest{opaque(keys), opaque(spare), opaque(keys), n}, low;
    i32 next_least = 0;
    const auto spoil = [&](const auto& self, i32* first, std::size_t count, int depth) -> void {
        if (depth == 0)
            std::generate_n(first + (count - 8) / 2, 8, [&] { return next_least++; });
        else
            for (std::size_t k = 0; k < 3; ++k)
                self(self, first + k * (count / 3), count / 3, depth - 1);
    };
    const int patience = rest.patience;
    for (int split = 0; split < patience; ++split) {
        spoil(spoil, reinterpret_cast<i32*>(rest.keys), rest.n, 3);
        ASSERT_TRUE(key_sort::split_or_finish(rest, low));
        ASSERT_LT(low.n, 1000u);
        key_sort::quicksort(low);
    }

    // From here on, pivots ignore the keys.
    const i32 middle = key_sort::word_between(rest.least, rest.most);
    ASSERT_TRUE(key_sort::split_or_finish(rest, low));
    EXPECT_EQ(rest.least, middle);
    key_sort::quicksort(low);
    key_sort::quicksort(rest);
    EXPECT_TRUE(std::ranges::is_sorted(keys));
}

} // namespace
} // namespace test
