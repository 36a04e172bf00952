// What blocking needs beyond its local steps, where the ranks share the records.
//
// Each rule's keys are sorted across the ranks, and a block then stays on the rank where it starts.
// So a rank's blocks are in the order that one process would give them, with gaps for the others'.
#pragma once

#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/ranks/named_records.hpp>
#include <weft/linkage/tuning.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// A run of one blocking key, or the piece of it that a rank has.
struct key_run {
    u64 key = 0, digest = 0; ///< No run has the key 0.
    u32 size = 0, left = 0;
};

/// The runs that cross from one rank to the next. A rank with one run has it first and last.
class crossing_runs {
public:
    crossing_runs(const communicator& ranks, key_run first, key_run last)
        : ends_(of_each_rank(ranks, ends{first, last})) {}

    key_run whole(u64 key) const {
        key_run sum{key};
        for (const ends& rank : ends_)
            if (const key_run& piece = rank.first.key == key ? rank.first : rank.last;
                piece.key == key)
                sum = {key, sum.digest + piece.digest, sum.size + piece.size,
                       sum.left + piece.left};
        return sum;
    }

    /// The rank on which a run starts.
    std::size_t head(u64 key) const {
        const auto has_it = [&](const ends& rank) {
            return rank.first.key == key || rank.last.key == key;
        };
        return static_cast<std::size_t>(std::ranges::find_if(ends_, has_it) - ends_.begin());
    }

private:
    struct ends {
        key_run first, last;
    };

    std::vector<ends> ends_;
};

/// The rule of a block, by its place.
inline u64 rule_of(std::span<const std::size_t> first_of_rule, std::size_t block) {
    return static_cast<u64>(std::ranges::upper_bound(first_of_rule, block) - first_of_rule.begin() -
                            1);
}

/// Sets to `no_entry` the size of each block whose digest an earlier one has, on any rank.
inline void drop_repeated_blocks(const communicator& ranks, std::span<const u64> digests,
                                 std::span<const std::size_t> first_of_rule, std::span<u32> sizes) {
    const share blocks(ranks, digests.size());
    const auto place = [&](std::size_t k) {
        return rule_of(first_of_rule, k) * blocks.total() + blocks.first() + k;
    };
    for (u64 pass = 0; pass < tuning::digest_passes; ++pass) {
        const bulk<u32> own = selected(digests.size(), [&](std::size_t k) {
            return digests[k] % tuning::digest_passes == pass;
        });
        const bulk<u64> firsts = meeting(ranks, own.size(), [&](std::size_t k) {
                                     return digests[own[k]];
                                 }).fold([&](std::size_t k) { return place(own[k]); }, minimum{});
        for (std::size_t k = 0; k < own.size(); ++k)
            if (firsts[k] != place(own[k])) sizes[own[k]] = no_entry;
    }
}

/// Where a rank's kept blocks and their pairs lie among those of all, and each record's blocks.
class shared_blocks {
public:
    std::vector<index_run> runs;

    /// For each of this rank's blocks, `classes` has its size above its rule. `first_pairs` and
    /// `starts`, which are places in `members`, go on to their ends.
    shared_blocks(const share& records, std::span<const u64> classes,
                  std::span<const u64> first_pairs, std::span<const u32> starts,
                  std::span<const u32> members)
        : records_(records) {
        place(classes, first_pairs);
        list(starts, members);
    }

    /// The number that all ranks know one of this rank's blocks by.
    u32 number(u32 block) const {
        const auto run = std::ranges::upper_bound(first_blocks_, block) - first_blocks_.begin() - 1;
        return static_cast<u32>(first_numbers_[run] + block - first_blocks_[run]);
    }

    /// The first block that each pair shares, or `no_entry`. It is collective.
    bulk<u32> first_meetings(const named_records& named) const {
        const auto lists = lookup(records_, named.records).get_lists<u32>([this](std::size_t r) {
            return lists_[r];
        });
        return tabulated<u32>(named.pairs.size(), [&](std::size_t k) {
            const u32 *a = lists[named.pairs[k].left].data(),
                      *b = lists[named.pairs[k].right].data();
            for (u32 x = *a, y = *b; x != y; x = *a, y = *b) {
                a += x < y ? 1 : 0;
                b += y < x ? 1 : 0;
            }
            return *a;
        });
    }

private:
    void place(std::span<const u64> classes, std::span<const u64> first_pairs) {
        first_blocks_ = selected(classes.size() + 1, [&](std::size_t k) {
            return k == 0 || k == classes.size() || classes[k] != classes[k - 1];
        });
        std::vector<class_size> blocks, pairs_in;
        for (std::size_t k = 0; k + 1 < first_blocks_.size(); ++k) {
            const u32 first = first_blocks_[k], end = first_blocks_[k + 1];
            blocks.push_back({classes[first], end - first});
            pairs_in.push_back({classes[first], first_pairs[end] - first_pairs[first]});
        }
        first_numbers_ = interleaved(records_.ranks(), blocks);
        if (first_numbers_.back() >= no_entry)
            throw invalid_argument(message("blocking: there are ", first_numbers_.back(),
                                           " blocks, and the limit is ", no_entry - 1));
        const std::vector<u64> firsts = interleaved(records_.ranks(), pairs_in);
        for (std::size_t k = 0; k < blocks.size(); ++k)
            runs.push_back({firsts[k], pairs_in[k].items, first_pairs[first_blocks_[k]]});
    }

    /// Sorts words of a record above a block, so that each list is in order and ends in `no_entry`.
    void list(std::span<const u32> starts, std::span<const u32> members) {
        using par = parallel<weft::detail::plain_host>;
        bulk<u64> words(members.size() + records_.size());
        weft::detail::on_host_threads(starts.size() - 1, [&, this](std::size_t block) {
            const u32 shared = number(static_cast<u32>(block));
            for (u32 k = starts[block]; k < starts[block + 1]; ++k)
                words[k] = u64{members[k]} << 32 | shared;
        });
        for (std::size_t r = 0; r < records_.size(); ++r)
            words[members.size() + r] = u64{records_.first() + r} << 32 | no_entry;
        par::sort(words);
        std::vector<std::size_t> cuts;
        for (const u64 first : records_.firsts())
            cuts.push_back(static_cast<std::size_t>(std::ranges::lower_bound(words, first << 32) -
                                                    words.begin()));
        words = moved(transfer(records_.ranks(), cuts), words);
        par::sort(words);
        lists_.items =
            tabulated<u32>(words.size(), [&](std::size_t k) { return static_cast<u32>(words[k]); });
        for (std::size_t k = 0; k < words.size(); ++k)
            if (lists_.items[k] == no_entry) lists_.firsts.push_back(k + 1);
    }

    share records_;
    bulk<u32> first_blocks_;         // of each run
    std::vector<u64> first_numbers_; // likewise
    ragged<u32> lists_;
};

} // namespace weft::linkage::detail
