// The quicksort's partition, which puts the keys below a pivot before the others.
#pragma once

#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/host/tuning.hpp>

#include <bit>
#include <cstddef>

namespace weft::detail::avx2_impl::key_sort {

/// Fills a gap from both ends. One shuffle orders a register's keys by their side, and all of it is
/// stored at each end. So the gap must be one register wide, or at least two.
template <class Word>
class splitter {
    static constexpr std::size_t lanes = register_keys<Word>;

public:
    WEFT_AVX2_STEP splitter(stored<Word>* gap, std::size_t n, Word flip, Word pivot)
        : flip_(each_lane(flip)), pivot_(each_lane(pivot)), front_(gap), back_(gap + n) {}

    stored<Word>* front() const { return front_ + below_; }
    stored<Word>* back() const { return back_ + below_; }

    /// Takes the `n` keys before `end`, which are fewer than a register holds.
    WEFT_AVX2_STEP void take_few(const stored<Word>* end, std::size_t n) {
        const vec<Word> x = load_vector<Word>(end - lanes);
        put(x, low_lanes(x) & ~0u << (lanes - n));
        back_ += lanes - n;
    }

    /// Takes so many registers, which lie `step` keys apart.
    WEFT_AVX2_STEP void take(const stored<Word>* from, std::size_t registers,
                             std::ptrdiff_t step = lanes) {
        for (; registers >= 4; registers -= 4, from += 4 * step) {
            const vec<Word> a = load_vector<Word>(from), b = load_vector<Word>(from + step),
                            c = load_vector<Word>(from + 2 * step),
                            d = load_vector<Word>(from + 3 * step);
            put(a, low_lanes(a));
            put(b, low_lanes(b));
            put(c, low_lanes(c));
            put(d, low_lanes(d));
        }
        for (; registers > 0; --registers, from += step) {
            const vec<Word> x = load_vector<Word>(from);
            put(x, low_lanes(x));
        }
    }

private:
    WEFT_AVX2_STEP unsigned low_lanes(vec<Word> x) const {
        return signs_of<Word>((x ^ flip_) < pivot_);
    }

    WEFT_AVX2_STEP void put(vec<Word> x, unsigned low) {
        const vec<Word> sides = as<Word>(compress<lanes>(raw(x), low));
        back_ -= lanes;
        store_vector<Word>(front(), sides);
        store_vector<Word>(back(), sides);
        below_ += static_cast<std::size_t>(std::popcount(std::size_t{low}));
    }

    vec<Word> flip_, pivot_;
    stored<Word>*front_, *back_; ///< The ends of the gap, less `below_`.
    std::size_t below_ = 0;
};

/// Splits `n` keys into `to`, and returns how many are below the pivot when xored with `flip`.
template <class Word>
WEFT_AVX2 std::size_t split_into(const stored<Word>* keys, std::size_t n, stored<Word>* to,
                                 Word flip, Word pivot) {
    constexpr std::size_t lanes = register_keys<Word>;
    if (n < 2 * lanes) {
        std::size_t below = 0;
        for (std::size_t i = 0; i < n; ++i) {
            to[below] = to[n - 1 - i + below] = keys[i];
            below += (read_word<Word>(keys + i) ^ flip) < pivot;
        }
        return below;
    }
    splitter<Word> gap(to, n, flip, pivot);
    gap.take_few(keys + n, n % lanes);
    gap.take(keys, n / lanes);
    return static_cast<std::size_t>(gap.front() - to);
}

/// As `split_into`, but in place, for three blocks of keys or more. A block from each end waits on
/// the stack, and the next is always read from the end with less room. So no store reaches an
/// unread key.
template <class Word>
[[gnu::noinline]] WEFT_AVX2 std::size_t split_in_place(stored<Word>* keys, std::size_t n, Word flip,
                                                       Word pivot) {
    constexpr std::size_t lanes = register_keys<Word>,
                          block = tuning::split_block_bytes / sizeof(Word);
    static_assert(tuning::in_place_bytes >= 3 * tuning::split_block_bytes);
    const std::size_t waiting = 2 * block + n % block;
    stored<Word>*first = keys + block, *last = keys + n - (waiting - block);
    alignas(32) stored<Word> ends[3 * block];
    move_keys(keys, block, ends);
    move_keys(last, waiting - block, ends + block);

    splitter<Word> gap(keys, n, flip, pivot);
    while (first != last) {
        if (first - gap.front() <= gap.back() - last) {
            for (std::size_t k = 0; k < block; k += 2 * lanes)
                fetch_ahead(first + k);
            gap.take(first, block / lanes);
            first += block;
        } else {
            for (std::size_t k = 0; k < block; k += 2 * lanes)
                fetch_ahead(last - k, false);
            gap.take(last - lanes, block / lanes, -static_cast<std::ptrdiff_t>(lanes));
            last -= block;
        }
    }
    gap.take_few(ends + waiting, waiting % lanes);
    gap.take(ends, waiting / lanes);
    return static_cast<std::size_t>(gap.front() - keys);
}

} // namespace weft::detail::avx2_impl::key_sort
