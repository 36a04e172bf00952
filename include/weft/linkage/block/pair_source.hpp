// Pairs that are computed from their index, batch by batch.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/ranks/named_records.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/resident.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// `count` indices: `first`, `first + stride` and so on.
struct index_span {
    u64 first, count, stride = 1;

    /// Up to `most` of them, after `skipped`.
    index_span part(u64 skipped, u64 most) const {
        skipped = std::min(skipped, count);
        return {first + skipped * stride, std::min(most, count - skipped), stride};
    }
};

/// Neighbouring indices that one rank has, and the first of them as its `take` counts it.
struct index_run {
    u64 first, count, own_first;
};

/// Some pairs on a system. Blocking fills in the records, and comparing the rest.
template <class System>
struct pair_batch {
    using column = allocation<System, u32>;

    column left, right, scratch;
    column blocks;                ///< Where each pair met, until its repeats are dropped.
    std::vector<column> patterns; ///< A column for each word.

    std::size_t size() const { return left.size(); }

    void resize(std::size_t pairs) {
        left.resize(pairs);
        right.resize(pairs);
    }

    /// Drops the pairs whose flag is 0.
    void keep(const column& flags) {
        const std::size_t n = size();
        column kept_left(n), kept_right(n), kept_blocks(n);
        const std::size_t kept = parallel<System>::copy_flagged(
            zip_iterator(left.begin(), right.begin(), (blocks.empty() ? left : blocks).begin()), n,
            zip_iterator(kept_left.begin(), kept_right.begin(), kept_blocks.begin()),
            flags.begin());
        left.swap(kept_left);
        right.swap(kept_right);
        resize(kept);
        if (blocks.empty()) return;
        blocks.swap(kept_blocks);
        blocks.resize(kept);
    }
};

/// Whether the possible pairs are those of one table with one other.
inline bool is_bipartite(const records& all) {
    return all.links_only() && all.table_count() == 2;
}

struct any_pair_source {
    any_pair_source() = default;
    any_pair_source(const any_pair_source&) = delete;
    any_pair_source& operator=(const any_pair_source&) = delete;
    virtual ~any_pair_source() = default;

    /// How many indices there are. An index may give no pair.
    virtual u64 size() const = 0;

    /// Training needs each of this many first indices, and of the others only a sample. Where the
    /// likeliest pairs come first, `enough` will do.
    virtual u64 promising(u64 /*enough*/) const { return size(); }

    /// Whether no possible pair is left out.
    virtual bool is_everything() const { return false; }

    // Where ranks share the records, each has some of the indices, and the host drops the repeats.

    virtual std::vector<index_run> own_runs() const = 0;
    virtual bool has_repeats() const { return false; }

    /// Makes the blocks that `take` has named those that all ranks know.
    virtual void share_numbers(std::span<u32> /*blocks*/) const {}

    /// For each pair, the first block that has it, or `no_entry` for none. It is collective.
    virtual bulk<u32> first_meetings(const named_records& named) const = 0;
};

using source = std::shared_ptr<const any_pair_source>;

/// Some indices of a source, and who hears of the progress through them.
struct stretch {
    const any_pair_source* pairs;
    index_span indices;
    std::string_view step{};
    progress listener{};
    const any_pair_source* without = nullptr; ///< Its pairs are left out.
    u64 out_of = pairs->size();               ///< What messages call all pairs.
};

template <class System>
struct pair_source : any_pair_source {
    /// Makes the batch hold a pair for each of these indices.
    virtual void take(index_span indices, pair_batch<System>& batch) const = 0;

    /// Drops those that an earlier index has too, or that cannot match.
    virtual void drop_repeats(pair_batch<System>&) const {}

    /// Takes this source's pairs out of a batch.
    virtual void remove_own(pair_batch<System>& batch) const = 0;
};

template <class U>
WEFT_HD inline U scrambled(const U& x) {
    const U once = (x ^ x >> 32) * 0xd6e8feb86659fd93u,
            twice = (once ^ once >> 32) * 0xd6e8feb86659fd93u;
    return twice ^ twice >> 32;
}

/// The pairs among `size` records, of which the first `left` are of the first table.
template <class U>
struct pair_grid {
    bool links_only;
    U size, left;

    WEFT_HD lane<u64, U> pairs() const {
        return links_only ? cast<u64>(left) * (size - left) : cast<u64>(size) * (size - 1u) >> 1;
    }

    /// Neighbouring indices share their first record. A triangle is folded into a rectangle: its
    /// longest row and its shortest make one.
    template <class Index>
    WEFT_HD auto operator()(const Index& k) const {
        const auto width = links_only ? size - left : size - 1u;
        const auto row = cast<u32>(k / width);
        const auto column = cast<u32>(k) - row * width;
        if (links_only) return tuple_of(row, left + column);
        const auto is_long = column < width - row;
        return tuple_of(select(is_long, row, width - row),
                        select(is_long, row + column, column) + 1u);
    }
};

/// The pairs across three tables or more: those of each table with all later ones, in turn.
template <class System>
struct pair_staircase {
    input<System, u64> first_pairs; ///< Of each table's step.
    input<System> firsts;           ///< The first record of each table.
    u32 size;

    template <class Index>
    WEFT_HD auto operator()(const Index& k) const {
        using U = lane<u32, Index>;
        const U table =
            upper_bound_of(k, first_pairs, U(0u), U(static_cast<u32>(first_pairs.size()))) - 1u;
        const U first = load(firsts, table);
        const auto [left, right] =
            pair_grid<U>{true, size - first,
                         load(firsts, table + 1u) - first}(Index(k - load(first_pairs, table)));
        return tuple_of(first + left, first + right);
    }
};

template <class Grid>
struct every_pair {
    using is_lanewise = void;
    Grid grid;
    u64 sample_of; ///< If not 0, an index stands for a random one below this.
    u64 first, stride;

    template <class Index>
    WEFT_HD auto operator()(const Index& place) const {
        const Index k = place * stride + first;
        return grid(sample_of != 0 ? Index(scrambled(Index(k + 1u)) % sample_of) : k);
    }
};

/// All pairs; or `most` drawn at random, the same each time, if there are more.
template <class System>
class all_pairs_source : public pair_source<System> {
public:
    all_pairs_source(const records& all, u64 most)
        : possible_(all.possible_pairs()), size_(std::min(possible_, most)),
          own_(share::evenly(all.ranks(), size_)),
          grid_{all.links_only(), static_cast<u32>(all.size()), static_cast<u32>(all.left_size())} {
        if (!all.links_only() || is_bipartite(all)) return;
        bulk<u64> first_pairs{0};
        bulk<u32> firsts{0};
        for (std::size_t table = 0; table < all.table_count(); ++table) {
            firsts.push_back(firsts.back() + static_cast<u32>(all.table_size(table)));
            first_pairs.push_back(first_pairs.back() +
                                  all.table_size(table) * (all.size() - firsts.back()));
        }
        first_pairs_ = resident<System, u64>(std::move(first_pairs));
        firsts_ = resident<System>(std::move(firsts));
    }

    u64 size() const override { return size_; }
    bool is_everything() const override { return size_ == possible_; }

    void take(index_span indices, pair_batch<System>& batch) const override {
        const auto take_from = [&]<class Grid>(const Grid& grid) {
            parallel<System>::transform(counting_iterator(u64{0}), indices.count,
                                        zip_iterator(batch.left.begin(), batch.right.begin()),
                                        every_pair<Grid>{grid, is_everything() ? 0 : possible_,
                                                         indices.first, indices.stride});
        };
        batch.resize(indices.count);
        if (firsts_.view().empty())
            take_from(grid_);
        else
            take_from(pair_staircase<System>{first_pairs_, firsts_, grid_.size});
    }

    void remove_own(pair_batch<System>& batch) const override { batch.resize(0); }

    std::vector<index_run> own_runs() const override {
        return {{own_.first(), own_.size(), own_.first()}};
    }

    bulk<u32> first_meetings(const named_records& named) const override {
        return filled(named.pairs.size(), 0u);
    }

private:
    u64 possible_, size_;
    share own_;
    pair_grid<u32> grid_;
    resident<System, u64> first_pairs_;
    resident<System> firsts_;
};

template <class System>
class listed_pairs_source : public pair_source<System> {
public:
    /// The list is that of all ranks, end to end.
    explicit listed_pairs_source(std::span<const record_pair> pairs, const communicator& ranks = {})
        : pairs_(pairs.begin(), pairs.end()), own_(ranks, pairs.size()) {}

    u64 size() const override { return own_.total(); }

    std::vector<index_run> own_runs() const override { return {{own_.first(), own_.size(), 0}}; }

    bulk<u32> first_meetings(const named_records& named) const override {
        const std::size_t n = named.pairs.size();
        bulk<u32> found = meeting(own_.ranks(), n + pairs_.size(), [&, this](std::size_t k) {
                              return k < n ? key_of(named.records[named.pairs[k].left],
                                                    named.records[named.pairs[k].right])
                                           : key_of(pairs_[k - n].left, pairs_[k - n].right);
                          }).fold([n](std::size_t k) { return k < n ? no_entry : 0; }, minimum{});
        found.resize(n);
        return found;
    }

    void take(index_span indices, pair_batch<System>& batch) const override {
        std::vector<u32> left(indices.count), right(indices.count);
        for (std::size_t k = 0; k < indices.count; ++k) {
            left[k] = pairs_[indices.first + k * indices.stride].left;
            right[k] = pairs_[indices.first + k * indices.stride].right;
        }
        batch.resize(indices.count);
        weft::copy(left, batch.left);
        weft::copy(right, batch.right);
    }

    void remove_own(pair_batch<System>& batch) const override {
        std::call_once(is_sorted_, [&] {
            for (const record_pair& pair : pairs_)
                sorted_.push_back(key_of(pair.left, pair.right));
            std::ranges::sort(sorted_);
        });
        const std::vector<u32> left = to_vector(batch.left), right = to_vector(batch.right);
        std::vector<record_pair> others;
        for (std::size_t k = 0; k < left.size(); ++k)
            if (!std::ranges::binary_search(sorted_, key_of(left[k], right[k])))
                others.push_back({left[k], right[k]});
        listed_pairs_source(others).take({0, others.size()}, batch);
    }

private:
    static u64 key_of(u32 a, u32 b) { return word_of({std::min(a, b), std::max(a, b)}); }

    std::vector<record_pair> pairs_;
    share own_;
    mutable std::once_flag is_sorted_;
    mutable std::vector<u64> sorted_; // only training needs it
};

} // namespace weft::linkage::detail
