// Compares and scores pairs whose records lie on several ranks.
//
// A rank takes its pairs in rounds. For each it fetches the records that those name, as a *window*,
// and runs the engine of one process on that. Each call is collective.
#pragma once

#include <weft/distributed/sort.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/compared_pairs.hpp>
#include <weft/linkage/engine.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/ranks/named_records.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// How many pairs a rank takes in a round, so that they name about as many records as a window has.
class pace {
public:
    explicit pace(const engine& on)
        : ranks_(on.all.ranks()), records_(least_over(ranks_, on.window_records)),
          pairs_(records_ / 2) {}

    std::size_t pairs() const { return pairs_; }

    /// The pairs of large blocks name few records, and those blocks come last.
    void follow(std::size_t named) {
        const std::size_t most = std::max<std::size_t>(most_over(ranks_, named), 1);
        pairs_ = std::clamp(std::min(2 * pairs_, pairs_ * records_ / most), records_ / 2,
                            records_ * tuning::most_pairs_per_window_record);
    }

private:
    communicator ranks_;
    std::size_t records_, pairs_;
};

/// Pairs, with their indices in a source.
struct indexed_pairs {
    bulk<record_pair> pairs;
    bulk<u64> indices;

    /// Leaves each rank with a stretch of all, in order.
    void sort(const communicator& ranks) {
        weft::detail::passing_scratch<weft::detail::plain_host> scratch;
        distributed::sort_by_key<weft::detail::plain_host>(ranks, indices, pairs);
        indices = bulk<u64>();
    }
};

/// Walks through this rank's part of some indices of a source.
class own_indices {
public:
    u64 remaining = 0;

    explicit own_indices(const stretch& part) : source_(*part.pairs) {
        const index_span all = part.indices;
        const auto passed = [&](u64 index) {
            return divide_up(index - std::min(index, all.first), all.stride);
        };
        for (const index_run& run : source_.own_runs()) {
            const u64 skipped = passed(run.first);
            const index_span own = all.part(skipped, passed(run.first + run.count) - skipped);
            if (own.count > 0) spans_.push_back({own, run.first - run.own_first});
            remaining += own.count;
        }
    }

    /// The next `n`, and the block of each if they have any.
    void take(const engine& on, u64 n, indexed_pairs& to, bulk<u32>& blocks) {
        for (remaining -= n; n > 0;) {
            auto& [span, offset] = spans_[next_];
            const index_span taken = span.part(0, n);
            on.take_pairs(source_, {taken.first - offset, taken.count, taken.stride}, to.pairs,
                          blocks);
            for (u64 k = 0; k < taken.count; ++k)
                to.indices.push_back(taken.first + k * taken.stride);
            n -= taken.count;
            span = span.part(taken.count, UINT64_MAX);
            next_ += span.count == 0 ? 1 : 0;
        }
    }

private:
    struct shifted_span {
        index_span indices;
        u64 offset;
    };

    const any_pair_source& source_;
    std::vector<shifted_span> spans_;
    std::size_t next_ = 0;
};

/// Calls `use(pairs)` for each round, without the repeats. All ranks get equally many to check,
/// even if one block has them all.
inline void for_each_round(const engine& on, const stretch& part,
                           const std::function<void(const indexed_pairs&)>& use) {
    const communicator& ranks = on.all.ranks();
    own_indices own(part);
    pace speed(on);
    for (u64 left = part.indices.count; left > 0;) {
        report(part.listener, part.step, part.indices.part(part.indices.count - left, 0).first,
               part.pairs->size());
        indexed_pairs taken;
        bulk<u32> blocks;
        own.take(on, divide_up(own.remaining, divide_up(left, speed.pairs() * ranks.size())), taken,
                 blocks);
        const share found(ranks, taken.pairs.size());
        left -= found.total();
        const transfer evening = transfer::between(found, share::evenly(ranks, found.total()));
        taken = {moved(evening, taken.pairs), moved(evening, taken.indices)};

        const named_records named(taken.pairs);
        speed.follow(named.records.size());
        bulk<u32> firsts, others;
        if (part.pairs->has_repeats()) {
            blocks = moved(evening, blocks);
            firsts = part.pairs->first_meetings(named);
        }
        if (part.without != nullptr) others = part.without->first_meetings(named);
        const bulk<u32> kept = selected(taken.pairs.size(), [&](std::size_t k) {
            return (firsts.empty() ||
                    (firsts[k] == blocks[k] && on.all.may_match(taken.pairs[k]))) &&
                   (others.empty() || others[k] == no_entry);
        });
        use({tabulated<record_pair>(kept.size(),
                                    [&](std::size_t k) { return taken.pairs[kept[k]]; }),
             tabulated<u64>(kept.size(), [&](std::size_t k) { return taken.indices[kept[k]]; })});
    }
}

/// Appends the pairs of a stretch, in no order, with `base` added to their indices.
inline void list_pairs(const engine& on, const stretch& part, u64 base, indexed_pairs& to) {
    for_each_round(on, part, [&](const indexed_pairs& own) {
        to.pairs.insert(to.pairs.end(), own.pairs.begin(), own.pairs.end());
        for (const u64 index : own.indices)
            to.indices.push_back(base + index);
    });
}

/// Some of this rank's pairs, and what gets their patterns.
struct pair_order {
    std::span<const record_pair> pairs;
    compared_pairs* to;
};

/// Appends the patterns, with all that training needs of the pairs' records.
inline void append_shared_patterns(const engine& on, std::vector<pair_order> orders) {
    pace speed(on);
    for (;;) {
        std::erase_if(orders, [](const pair_order& each) { return each.pairs.empty(); });
        if (!on_any(on.all.ranks(), !orders.empty())) return;
        std::span<const record_pair> own;
        if (!orders.empty()) {
            std::span<const record_pair>& pairs = orders[0].pairs;
            own = pairs.first(std::min(pairs.size(), speed.pairs()));
            pairs = pairs.subspan(own.size());
        }
        const named_records named(own);
        speed.follow(named.records.size());
        const records window = on.all.window(named.records);
        if (own.empty()) continue;
        const auto local = on.like_this(window);
        compared_pairs& to = *orders[0].to;
        const std::size_t before = to.size();
        local->append_patterns({local->listed_pairs(named.pairs).get(), {0, own.size()}}, to);
        to.leave_window(before, window, own);
    }
}

/// Those of a list of any records' pairs, however many ranks there are.
inline compared_pairs patterns_of(const engine& on, std::span<const record_pair> pairs) {
    compared_pairs made(on.all.schema().size());
    if (on.all.ranks().is_alone())
        on.append_patterns({on.listed_pairs(pairs).get(), {0, pairs.size()}}, made);
    else
        append_shared_patterns(on, {{pairs, &made}});
    return made;
}

/// As `engine::score` for all of a source. Returns this rank's stretch of the links, in order.
inline std::vector<scored_pair> shared_links(const engine& on, const any_pair_source& from,
                                             const progress& listener, const fixed_model& model,
                                             i32 least, weight_histogram* spread) {
    std::vector<scored_pair> links;
    if (from.is_everything()) {
        // Each record would be fetched again and again, and a table that allows this is small.
        bulk<u32> all(on.all.size());
        std::iota(all.begin(), all.end(), 0);
        const share own = share::evenly(on.all.ranks(), from.size());
        on.like_this(on.all.window(all))
            ->score({&from, {own.first(), own.size()}, "score", listener}, model, least, links,
                    spread);
        return links;
    }
    bulk<u64> indices;
    for_each_round(on, {&from, {0, from.size()}, "score", listener}, [&](const indexed_pairs& own) {
        const named_records named(own.pairs);
        const records window = on.all.window(named.records);
        if (own.pairs.empty()) return;
        const auto local = on.like_this(window);
        const source listed = local->listed_pairs(named.pairs);
        local->score({.pairs = listed.get(), .indices = {0, listed->size()}, .out_of = from.size()},
                     model, least, links, spread);
        for (std::size_t k = 0; indices.size() < links.size(); ++k)
            if (record_pair& link = links[indices.size()].pair; link == named.pairs[k]) {
                link = own.pairs[k];
                indices.push_back(own.indices[k]);
            }
    });
    distributed::sort_by_key<weft::detail::plain_host>(on.all.ranks(), indices, links);
    return links;
}

} // namespace weft::linkage::detail
