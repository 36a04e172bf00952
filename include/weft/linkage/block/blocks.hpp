// The blocks of all rules, found by sorting the records by their keys.
#pragma once

#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/sequence.hpp>
#include <weft/distributed/sort.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/block/rules.hpp>
#include <weft/linkage/block/starts_run.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/ranks/blocks.hpp>
#include <weft/linkage/resident.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Most rules have 1, 2 or 4 keys for each record, and a shift is far quicker than a division.
struct divisor {
    u32 value, shift = static_cast<u32>(std::countr_zero(value));

    template <class U>
    WEFT_HD U into(const U& x) const {
        return value == 1u << shift ? U(x >> shift) : U(x / value);
    }
};

/// Adds one part of a rule to a blocking key. A record has one such key for each choice of its
/// words. A key is a 64-bit hash, or 0 for none. A collision would only add candidates.
template <class System>
struct extend_key {
    using is_lanewise = void;
    input<System> numbers;
    divisor keys_per_record, earlier_choices, choices;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& index_and_key) const {
        const auto& [index, key] = index_and_key;
        const auto turn = earlier_choices.into(index);
        const auto number = load(
            numbers, (keys_per_record.into(index) - choices.into(turn)) * choices.value + turn);
        return select(key == 0u || number == u32{no_entry}, 0u,
                      scrambled(key * 0x9e3779b97f4a7c15u + number) | 1u);
    }
};

struct record_of_key {
    using is_lanewise = void;
    divisor keys_per_record;
    u32 first_record;

    template <class U>
    WEFT_HD U operator()(const U& index) const {
        return keys_per_record.into(index) + first_record;
    }
};

struct is_below {
    using is_lanewise = void;
    u32 bound;

    template <class U>
    WEFT_HD lane<u32, U> operator()(const U& x) const {
        return x < bound;
    }
};

/// The pairs of a block, from its size and its records of the first table, if it has from `least`
/// to `most` records.
struct block_pairs {
    using is_lanewise = void;
    bool links_only;
    u32 least = 0, most = UINT32_MAX;

    template <class Block>
    WEFT_HD lane<u64, Block> operator()(const Block& block) const {
        const auto& [size, left] = block;
        return select(size >= least && size <= most,
                      pair_grid<lane<u32, Block>>{links_only, size, left}.pairs(), 0u);
    }
};

/// A block's size if it has a pair that counts, and else 0.
struct members_needed : block_pairs {
    template <class Block>
    WEFT_HD lane<u32, Block> operator()(const Block& block) const {
        return select(block_pairs::operator()(block) != 0u, std::get<0>(block), 0u);
    }
};

struct is_not_zero {
    using is_lanewise = void;

    template <class U>
    WEFT_HD lane<u32, U> operator()(const U& x) const {
        return x != 0u;
    }
};

/// The sum of these over a block's records is its *digest*.
struct digest_of_record {
    using is_lanewise = void;

    template <class U>
    WEFT_HD lane<u64, U> operator()(const U& record) const {
        return scrambled(lane<u64, U>(cast<u64>(record) + 1u));
    }
};

/// Gives a block a size beyond any limit, if the one before it in sorted order has its digest.
template <class System>
struct drop_if_repeated {
    using is_lanewise = void;
    input<System, u64> digests;
    input<System> blocks;
    pointer<System, u32> sizes;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        if_(i > 0u && starts_run<System>{digests}(i) == 0u,
            [&] { store(sizes, load(blocks, i), U(u32{no_entry})); });
    }
};

/// Appends `count` elements to an allocation, which grows by doubling.
template <class System, class T, class It>
void append(allocation<System, T>& to, It first, std::size_t count) {
    const std::size_t before = to.size();
    if (before + count > to.capacity()) to.resize(2 * (before + count));
    to.resize(before + count);
    parallel<System>::transform(first, count, to.subspan(before).begin(), std::identity{});
}

/// This rank's blocks that have a pair, rule after rule.
template <class System>
struct block_list {
    using par = parallel<System>;
    using column = allocation<System, u32>;

    communicator ranks;
    bool links_only;
    u32 largest; ///< Blocks of more records are dropped. It falls as rules use up the budget.
    /// The records of each block, in ascending order. One that was dropped at once has none.
    column members;
    column starts, sizes, lefts;     ///< Of each block.
    allocation<System, u64> digests; ///< Likewise.
    std::vector<std::size_t> first_of_rule{0};
    blocking_report report;

    block_list(const records& all, const std::vector<blocking_rule>& rules, u64 max_pairs,
               u32 max_block)
        : ranks(all.ranks()), links_only(is_bipartite(all)), largest(max_block) {
        const part_numbers numbers = numbers_of_parts(all, rules);
        for (const blocking_rule& rule : rules) {
            add_rule(all, rule, numbers, max_pairs);
            first_of_rule.push_back(size());
        }
        largest = static_cast<u32>(
            most_over(ranks, std::min(largest, par::reduce(sizes.begin(), size(), 0u, maximum{}))));

        report.largest_block = largest;
        for (std::size_t r = 0; r < rules.size(); ++r) {
            const auto first = static_cast<std::ptrdiff_t>(first_of_rule[r]);
            const std::size_t n = first_of_rule[r + 1] - first_of_rule[r];
            const auto dropped = pairs_within(largest + 1, UINT32_MAX) + first;
            u64 sums[] = {par::sum(pairs_within(0, largest) + first, n),
                          par::sum(transform_iterator(dropped, is_not_zero{}), n),
                          par::sum(dropped, n)};
            add_up(ranks, sums);
            report.rules.push_back({label_of(rules[r]), sums[0], sums[1], sums[2]});
        }
    }

    std::size_t size() const { return sizes.size(); }

    /// The pairs of each block that has from `least` to `most` records.
    auto pairs_within(u32 least, u32 most) const {
        return transform_iterator(zip_iterator(sizes.begin(), lefts.begin()),
                                  block_pairs{links_only, least, most});
    }

    /// On all ranks.
    u64 pairs_up_to(u32 most) const {
        return sum_over(ranks, par::sum(pairs_within(0, most), size()));
    }

    /// Forgets the dropped blocks, and puts the others in order of size. It also forgets those that
    /// have the same records as an earlier one, as the copies of a record do under most rules.
    /// Returns the place that each had.
    column keep_by_size() {
        column order(size());
        if (ranks.is_alone()) {
            weft::sequence<System>(order.begin(), size());
            par::sort_by_key(digests, order);
            par::for_each(static_cast<u32>(size()),
                          drop_if_repeated<System>{digests, order, sizes});
        } else {
            std::vector<u32> kept = to_vector(sizes);
            drop_repeated_blocks(ranks, to_vector(std::exchange(digests, {})), first_of_rule, kept);
            weft::copy(kept, sizes);
        }
        digests = {};

        weft::sequence<System>(order.begin(), size());
        par::sort_by_key(sizes, order);
        sizes.resize(par::sum(transform_iterator(sizes.begin(), is_below{largest + 1}), size()));
        sizes = column(sizes.view());
        for (column* const each : {&starts, &lefts}) {
            column moved(size());
            weft::gather<System>(order.begin(), size(), each->begin(), moved.begin());
            *each = std::move(moved);
        }
        order.resize(size());
        return order;
    }

private:
    using part_numbers = std::map<std::string, resident<System>>; // by the name of their part

    /// Lowers `largest` until the pairs are within the budget.
    void fit(u64 max_pairs) {
        if (pairs_up_to(largest) <= max_pairs) return;
        for (u32 low = 0; low < largest;) {
            const u32 middle = largest - (largest - low) / 2;
            if (pairs_up_to(middle) <= max_pairs)
                low = middle;
            else
                largest = middle - 1;
        }
    }

    static std::string name_of(const key_part& part) {
        return message(int{part.kind}, " ", part.length, " ", part.field);
    }

    static part_numbers numbers_of_parts(const records& all,
                                         const std::vector<blocking_rule>& rules) {
        part_numbers numbers;
        std::vector<key_part> parts;
        for (const blocking_rule& rule : rules) {
            if (rule.empty()) throw invalid_argument("a blocking rule needs at least one part");
            for (const key_part& part : rule)
                if (numbers.try_emplace(name_of(part)).second) parts.push_back(part);
        }
        std::vector<bulk<u32>> made(parts.size());
        in_step(all.ranks(), parts.size(),
                [&](std::size_t k) { made[k] = numbers_for(all, parts[k]); });
        for (std::size_t k = 0; k < parts.size(); ++k)
            numbers[name_of(parts[k])] = resident<System>(std::exchange(made[k], {}));
        return numbers;
    }

    void add_rule(const records& all, const blocking_rule& rule, const part_numbers& numbers,
                  u64 max_pairs) {
        u64 each = 1;
        for (const key_part& part : rule)
            each = std::min<u64>(each * choices_of(part), UINT32_MAX);
        const u64 key_count = each * all.own().size();
        if (members.size() + key_count + all.own().size() > UINT32_MAX)
            throw invalid_argument(message("blocking: with the rule ", label_of(rule),
                                           " the blocks hold more than ", UINT32_MAX,
                                           " records in all"));

        // Make the blocking keys, and bring equal ones together. The sort keeps records in order.
        allocation<System, u64> all_keys(key_count), keys(key_count);
        column owners(key_count);
        const counting_iterator indices(0u);
        par::fill(all_keys.begin(), key_count, 1);
        u32 earlier_choices = 1;
        for (const key_part& part : rule) {
            const auto choices = static_cast<u32>(choices_of(part));
            par::transform(zip_iterator(indices, all_keys.begin()), key_count, all_keys.begin(),
                           extend_key<System>{numbers.at(name_of(part)),
                                              {static_cast<u32>(each)},
                                              {earlier_choices},
                                              {choices}});
            earlier_choices *= choices;
        }
        const transform_iterator records_of_keys(
            indices, record_of_key{{static_cast<u32>(each)}, static_cast<u32>(all.own().first())});
        const std::size_t n =
            par::copy_flagged(zip_iterator(all_keys.begin(), records_of_keys), key_count,
                              zip_iterator(keys.begin(), owners.begin()), all_keys.begin());
        keys.resize(n);
        owners.resize(n);
        all_keys = {};
        distributed::sort_by_key<System>(ranks, keys, owners);
        add_blocks(keys, owners, static_cast<u32>(all.left_size()), max_pairs);
    }

    void add_blocks(const allocation<System, u64>& keys, const column& owners, u32 left_size,
                    u64 max_pairs) {
        // Each run of a key is a block. Keep those that have a pair.
        const std::size_t n = keys.size();
        column run_sizes(n), run_lefts(n), kept(n), also_kept(n);
        const std::size_t runs =
            par::run_length_encode(keys.begin(), n, discard_iterator{}, run_sizes.begin());
        if (links_only)
            par::reduce_by_key(keys.begin(), keys.end(),
                               transform_iterator(owners.begin(), is_below{left_size}),
                               discard_iterator{}, run_lefts.begin(), std::plus<>{});
        else
            par::fill(run_lefts.begin(), runs, 0u);
        allocation<System, u64> run_digests(runs), kept_digests(runs);
        par::reduce_by_key(keys.begin(), keys.end(),
                           transform_iterator(owners.begin(), digest_of_record{}),
                           discard_iterator{}, run_digests.begin(), std::plus<>{});
        const auto run_at = [&](std::size_t k, std::size_t place) {
            return key_run{keys.get(place), run_digests.get(k), run_sizes.get(k), run_lefts.get(k)};
        };
        const auto set_run = [&](std::size_t k, const key_run& to) {
            run_digests.set(k, to.digest);
            run_sizes.set(k, to.size);
            run_lefts.set(k, to.left);
        };
        const bool may_cross = !ranks.is_alone() && runs > 0;
        const key_run first = may_cross ? run_at(0, 0) : key_run{},
                      last = may_cross ? run_at(runs - 1, n - 1) : key_run{};
        const crossing_runs crossing(ranks, first, last);
        const std::size_t head = may_cross ? crossing.head(first.key) : ranks.rank();
        if (may_cross) set_run(runs - 1, crossing.whole(last.key));
        if (head != ranks.rank()) set_run(0, {});

        const zip_iterator each_run(run_sizes.begin(), run_lefts.begin());
        const std::size_t blocks = par::copy_flagged(
            zip_iterator(run_sizes.begin(), run_lefts.begin(), run_digests.begin()), runs,
            zip_iterator(kept.begin(), also_kept.begin(), kept_digests.begin()),
            transform_iterator(each_run, block_pairs{links_only}));
        append(sizes, kept.begin(), blocks);
        append(lefts, also_kept.begin(), blocks);
        append(digests, kept_digests.begin(), blocks);
        fit(max_pairs);

        // Keep the members of those that still fit.
        const members_needed needed{{links_only, 0, largest}};
        par::transform(zip_iterator(kept.begin(), also_kept.begin()), blocks, kept.begin(), needed);
        par::exclusive_scan(kept.begin(), blocks, also_kept.begin(),
                            static_cast<u32>(members.size()), std::plus<>{});
        append(starts, also_kept.begin(), blocks);
        par::transform(each_run, runs, run_sizes.begin(), needed);
        par::inclusive_scan(transform_iterator(counting_iterator(0u), starts_run<System>{keys}), n,
                            also_kept.begin(), std::plus<>{});
        append(members, kept.begin(),
               par::copy_flagged(owners.begin(), n, kept.begin(),
                                 permutation_iterator(run_sizes.begin(), also_kept.begin())));
        if (ranks.is_alone()) return;

        // The rest of a block that starts on an earlier rank goes there.
        const key_run whole = crossing.whole(first.key);
        const std::size_t leaving =
            head != ranks.rank() && needed(std::tuple(whole.size, whole.left)) != 0 ? first.size
                                                                                    : 0;
        const column rest = transfer::to_one(ranks, head, leaving)
                                .template send<System>(column(owners.subspan(0, leaving)));
        append(members, rest.begin(), rest.size());
    }
};

} // namespace weft::linkage::detail
