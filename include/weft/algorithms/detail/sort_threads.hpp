// The stable comparison sort of the host: a super scalar sample sort (Sanders and Winkel, 2004).
//
// A step picks splitters from a sample, finds each row's bucket in a search tree without branches,
// and then moves the rows there in their order. It compares only while no row moves, so none is
// lost if `less` throws. Small buckets end in a merge sort.
#pragma once

#include <weft/algorithms/detail/sort_serial.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/core/context.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/core/temporary.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace weft::detail {

/// Sorts stretches of one array of rows that are cheap to copy.
template <class System, class Row, class Less>
class sample_sorter {
    /// Up to this many rows, merging costs less than a sample and a step.
    static constexpr std::size_t merged_rows = 256;
    /// A step aims at buckets of this size, but writes to no more places than L1 has lines for.
    static constexpr std::size_t bucket_rows = 16, most_leaves = 256;
    /// Fewer rows are not worth a thread of their own: to split them, and to sort them.
    static constexpr std::size_t thread_rows = 8192, task_rows = 2048;
    /// Only a `less` that is no strict weak order needs more steps. The merge sort then ends them.
    static constexpr int most_steps = 12;

    /// Each leaf of the tree has two buckets: the rows below its splitter, and those equal to it.
    using tally = std::array<std::size_t, 2 * most_leaves>;

public:
    struct stretch {
        std::size_t begin, end;
        std::size_t size() const { return end - begin; }
    };

    sample_sorter(Row* rows, std::size_t n, Less less)
        : rows_(rows), spare_(n), buckets_(n), less_(std::move(less)),
          most_alone_(std::max(n / (2 * threads_), 2 * thread_rows)) {}

    /// Sorts `stretch_at(k)` for each `k` below `count`, which have `total` rows. Each takes one
    /// thread, unless it would keep the others waiting.
    template <class StretchAt>
    void sort_each(std::size_t count, const StretchAt& stretch_at, std::size_t total,
                   int steps = most_steps) {
        const std::size_t together = std::max<std::size_t>(count / divide_up(total, task_rows), 1);
        for_each_stretch<System, Less>(count, together,
                                       [&, this](std::size_t, std::size_t k, std::size_t end) {
                                           for (; k < end; ++k) {
                                               const stretch part = stretch_at(k);
                                               if (part.size() <= most_alone_ || steps == 0)
                                                   sort_alone(part, steps);
                                               else
                                                   sort_together(part, steps);
                                           }
                                       });
    }

private:
    /// A search tree in the order of a heap, and then the same splitters in sorted order.
    struct splitters {
        const Row *tree, *sorted;
        std::size_t leaves;
        bool has_ties;
    };

    [[gnu::noinline]] void sort_alone(stretch part, int steps) {
        Row *const rows = rows_ + part.begin, *const spare = spare_.data() + part.begin;
        if (part.size() <= merged_rows || steps == 0) {
            std::copy_n(rows, part.size(), spare);
            return merge_sort(rows, spare, static_cast<std::ptrdiff_t>(part.size()), less_);
        }
        if (std::is_sorted(rows, rows + part.size(), less_)) return;
        const splitters by = choose_splitters(part);
        tally places;
        classify(part, by, places);
        count_to_places(part, by, &places, 1);
        scatter(part, places);
        std::copy_n(spare, part.size(), rows);
        for (std::size_t leaf = 0; leaf < by.leaves; ++leaf)
            sort_alone(unsorted_bucket(part, by, places, leaf), steps - 1);
    }

    [[gnu::noinline]] void sort_together(stretch part, int steps) {
        const auto scope = callers_.make_current();
        const std::size_t chunks = std::min(4 * threads_, part.size() / thread_rows);
        const auto for_chunks = [&](function_ref<std::size_t, stretch> f) {
            for_each_stretch<System, Less>(chunks, 1, [&](std::size_t k, std::size_t, std::size_t) {
                f(k, {part.begin + part.size() * k / chunks,
                      part.begin + part.size() * (k + 1) / chunks});
            });
        };
        std::atomic<bool> is_sorted = true;
        for_chunks([&](std::size_t k, stretch chunk) {
            if (!std::is_sorted(rows_ + chunk.begin - (k > 0), rows_ + chunk.end, less_))
                is_sorted = false;
        });
        if (is_sorted) return;

        const splitters by = choose_splitters(part);
        std::vector<tally> places(chunks);
        for_chunks([&, this](std::size_t k, stretch chunk) { classify(chunk, by, places[k]); });
        count_to_places(part, by, places.data(), chunks);
        for_chunks([&, this](std::size_t k, stretch chunk) { scatter(chunk, places[k]); });
        for_chunks([&](std::size_t, stretch chunk) {
            std::copy_n(spare_.data() + chunk.begin, chunk.size(), rows_ + chunk.begin);
        });
        const auto bucket = [&](std::size_t k) {
            return unsorted_bucket(part, by, places.back(), k);
        };
        sort_each(by.leaves, bucket, part.size(), steps - 1);
    }

    /// They lie in the spare rows, which are free until the scatter.
    splitters choose_splitters(stretch part) {
        const std::size_t n = part.size(),
                          leaves = std::min(std::bit_floor(n / bucket_rows), most_leaves),
                          each = std::bit_width(n) / 5, count = leaves * each;
        Row *const sample = spare_.data() + part.begin, *const tree = sample + count;
        std::uint64_t random = part.begin + n;
        for (std::size_t k = 0; k < count; ++k) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            sample[k] = tree[k] = rows_[part.begin + (random >> 20) % n];
        }
        merge_sort(sample, tree, static_cast<std::ptrdiff_t>(count), less_);

        bool has_ties = false;
        for (std::size_t k = 1; k < leaves; ++k) {
            tree[(leaves + k) >> (std::countr_zero(k) + 1)] = sample[k - 1] = sample[k * each];
            has_ties |= k > 1 && !less_(sample[k - 2], sample[k - 1]);
        }
        sample[leaves - 1] = sample[leaves - 2];
        return {tree, sample, leaves, has_ties};
    }

    /// Notes the buckets of the rows `i + k`. The processor overlaps their searches.
    template <std::size_t... k>
    void descend(std::size_t i, const splitters& by, tally& counts) {
        const Row* const rows = rows_ + i;
        std::size_t nodes[] = {(void(k), 1u)...};
        for (std::size_t level = by.leaves; level > 1; level /= 2)
            ((nodes[k] += nodes[k] + static_cast<bool>(less_(by.tree[nodes[k]], rows[k]))), ...);
        const auto note = [&](std::size_t j, std::size_t leaf) {
            const bool ties = by.has_ties && !less_(rows[j], by.sorted[leaf]);
            ++counts[buckets_.data()[i + j] = static_cast<std::uint16_t>(2 * leaf + ties)];
        };
        (note(k, nodes[k] - by.leaves), ...);
    }

    /// Notes each row's bucket, and counts the rows of each.
    [[gnu::noinline, gnu::flatten]] void classify(stretch part, splitters by, tally& counts) {
        std::fill_n(counts.begin(), 2 * by.leaves, 0);
        std::size_t i = part.begin;
        for (; i + 8 <= part.end; i += 8)
            descend<0, 1, 2, 3, 4, 5, 6, 7>(i, by, counts);
        for (; i < part.end; ++i)
            descend<0>(i, by, counts);
    }

    static void count_to_places(stretch part, splitters by, tally* chunks, std::size_t count) {
        std::size_t place = part.begin;
        for (std::size_t bucket = 0; bucket < 2 * by.leaves; ++bucket)
            for (std::size_t k = 0; k < count; ++k)
                place += std::exchange(chunks[k][bucket], place);
    }

    [[gnu::noinline]] void scatter(stretch part, tally& places) {
        const Row* const rows = rows_;
        Row* const spare = spare_.data();
        const std::uint16_t* const buckets = buckets_.data();
        for (std::size_t i = part.begin; i < part.end; ++i)
            spare[places[buckets[i]]++] = rows[i];
    }

    /// The rows of a leaf that are not equal to its splitter. The last leaf has no splitter.
    static stretch unsorted_bucket(stretch part, splitters by, const tally& ends,
                                   std::size_t leaf) {
        return {leaf == 0 ? part.begin : ends[2 * leaf - 1],
                leaf + 1 == by.leaves ? part.end : ends[2 * leaf]};
    }

    Row* rows_;
    temporary<System, Row> spare_;
    temporary<System, std::uint16_t> buckets_;
    Less less_;
    const context<System>& callers_ = context<System>::current();
    std::size_t threads_ = callers_.native().threads(), most_alone_;
};

/// Sorts each segment of up to `most` rows. Rows that are not adjacent are sorted in a copy.
template <class System, class Rows, class Offsets, class Less>
void sort_on_threads(const Rows& rows, const sorted_segments<System, Offsets>& segments,
                     const Less& less, std::size_t most) {
    using row = value_of<Rows>;
    const std::size_t n = segments.rows.bound();
    if constexpr (has_address<Rows>) {
        using sorter = sample_sorter<System, row, Less>;
        const auto segment = [&](std::size_t k) -> typename sorter::stretch {
            if (segments.count == 1) return {0, n <= most ? n : 0};
            const std::size_t begin = segments.start(k), end = segments.start(k + 1);
            return {begin, end - begin <= most ? end : begin};
        };
        sorter(unwrap(rows), n, less).sort_each(segments.count, segment, n);
    } else {
        const temporary<System, row> copy(n);
        for_each_stretch<System>(n, host_stretch, [&](std::size_t, std::size_t i, std::size_t end) {
            for (; i < end; ++i)
                std::construct_at(copy.data() + i, rows[static_cast<std::ptrdiff_t>(i)]);
        });
        sort_on_threads(copy.data(), segments, less, most);
        for_each_stretch<System>(n, host_stretch, [&](std::size_t, std::size_t i, std::size_t end) {
            for (; i < end; ++i)
                rows[static_cast<std::ptrdiff_t>(i)] = copy.data()[i];
        });
    }
}

} // namespace weft::detail
