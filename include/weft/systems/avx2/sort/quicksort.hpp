// A quicksort of integers on registers. It is not stable, which equal integers cannot show.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/avx2/sort/network.hpp>
#include <weft/systems/avx2/sort/pivot.hpp>
#include <weft/systems/avx2/sort/split.hpp>
#include <weft/systems/avx2/sort/strays.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

namespace weft::detail::avx2_impl::key_sort {

/// Keys that are yet to be sorted, so that `key ^ flip` ascends.
template <class Word>
struct piece {
    stored<Word>*keys = nullptr, *spare = nullptr;
    stored<Word>* home = nullptr; ///< Where they end, which is one of those two.
    std::size_t n = 0;
    Word flip = 0;
    /// Bounds on `key ^ flip`.
    Word least = std::numeric_limits<Word>::min(), most = std::numeric_limits<Word>::max();
    /// The splits left before pivots halve the range of the keys, which no input can defeat.
    int patience = 2 * static_cast<int>(std::bit_width(n));
};

/// Returns the keys below `pivot` as a piece, and leaves the others in `rest`.
template <class Word>
WEFT_AVX2 piece<Word> split_off(piece<Word>& rest, Word pivot) {
    std::size_t below = 0;
    if (rest.n > tuning::in_place_bytes / sizeof(Word)) {
        below = split_in_place<Word>(rest.keys, rest.n, rest.flip, pivot);
    } else {
        below = split_into<Word>(rest.keys, rest.n, rest.spare, rest.flip, pivot);
        std::swap(rest.keys, rest.spare);
    }
    const piece<Word> low{rest.keys, rest.spare, rest.home, below,
                          rest.flip, rest.least, pivot - 1, --rest.patience};
    rest.keys += below;
    rest.spare += below;
    rest.home += below;
    rest.n -= below;
    rest.least = pivot;
    return low;
}

/// Splits the lower keys of `rest` off into `low` and returns true, or else finishes `rest`.
template <class Word>
[[gnu::noinline]] WEFT_AVX2 bool split_or_finish(piece<Word>& rest, piece<Word>& low) {
    const bool is_small = rest.n <= network_keys<Word>;
    const bool is_flat = rest.n <= 1 || rest.least == rest.most ||
                         (is_small && proves_all_equal<Word>(rest.keys, rest.n));
    std::optional<Word> pivot;
    if (!is_flat) {
        if (is_small && network_code<Word>::covers(rest.least, rest.most)) {
            sort_by_network<Word>(rest.keys, rest.n, {rest.flip, rest.least}, rest.home);
            return false;
        }
        pivot = is_small || rest.patience <= 0 ? word_between(rest.least, rest.most)
                                               : choose_pivot<Word>(rest.keys, rest.n, rest.flip);
    }
    if (pivot)
        low = split_off(rest, *pivot);
    else
        move_keys(rest.keys, rest.n, rest.home);
    return pivot.has_value();
}

/// Each level takes from a piece's patience or halves its range, so the stack stays shallow.
template <class Word>
void quicksort(piece<Word>& rest) {
    for (piece<Word> low; split_or_finish(rest, low);) {
        const bool is_home = rest.keys == rest.home;
        stored<Word>* const spare = low.spare;
        quicksort(low);
        if (is_home) rest.spare = spare; // which is free again, and in the cache
    }
}

/// The threads that share a quicksort. Each round of splits gives twice as many of them a piece.
template <class Word>
class quicksort_team {
public:
    explicit quicksort_team(std::size_t workers)
        : workers_(workers), pieces_(std::bit_ceil(workers * tuning::pieces_per_worker)) {}

    void sort(const piece<Word>& first, const piece<Word>& second) const {
        piece<Word>* const pieces = pieces_.data();
        std::uninitialized_value_construct_n(pieces, pieces_.size());
        pieces[0] = first;
        pieces[1] = second;
        for (std::size_t count = second.n == 0 ? 1 : 2; count <= pieces_.size(); count *= 2)
            run_workers<avx2>(std::min(workers_, count), count, [&](std::size_t, tickets& queue) {
                for (std::size_t k = 0; queue.take(k);) {
                    if (count == pieces_.size())
                        quicksort(pieces[k]);
                    else if (!split_or_finish(pieces[k], pieces[count + k]))
                        pieces[k].n = 0;
                }
            });
    }

private:
    std::size_t workers_;
    temporary<avx2, piece<Word>> pieces_;
};

/// Sorts two pieces, which may be empty, on this thread alone if there is no `team`.
template <class Word>
void quicksort(piece<Word>& first, piece<Word>& second, const quicksort_team<Word>* team) {
    if (team != nullptr) return team->sort(first, second);
    for (piece<Word>* const part : {&first, &second}) {
        if (settle_strays<Word>(part->keys, part->n, part->flip))
            move_keys(part->keys, part->n, part->home);
        else
            quicksort(*part);
    }
}

} // namespace weft::detail::avx2_impl::key_sort
