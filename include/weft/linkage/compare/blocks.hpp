// The blocks of all rules, found by sorting the records by their keys.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/compare/pair_source.hpp>
#include <weft/linkage/compare/rules.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Adds one part to the key of each *claim*: a record with one choice of its words. A key is a
/// 64-bit hash, or 0 for none. A collision would only add candidates.
template <class System>
struct extend_key {
    using is_lanewise = void;
    input<System> numbers;
    u32 claims_per_record, earlier_choices, choices;

    template <class Claim>
    WEFT_HD auto operator()(const Claim& claim) const {
        const auto& [index, key] = claim;
        const auto number =
            load(numbers, index / claims_per_record * choices + index / earlier_choices % choices);
        return select(key == 0u || number == u32{no_entry}, 0u,
                      scrambled(key * 0x9e3779b97f4a7c15u + number) | 1u);
    }
};

struct record_of_claim {
    using is_lanewise = void;
    u32 claims_per_record;

    template <class U>
    WEFT_HD U operator()(const U& index) const {
        return index / claims_per_record;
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

struct is_not_zero {
    using is_lanewise = void;

    template <class U>
    WEFT_HD lane<u32, U> operator()(const U& x) const {
        return x != 0u;
    }
};

/// Appends `count` elements to an allocation, which grows by doubling.
template <class System, class It>
void append(allocation<System, u32>& to, It first, std::size_t count) {
    const std::size_t before = to.size();
    if (before + count > to.capacity()) to.resize(2 * (before + count));
    to.resize(before + count);
    parallel<System>::transform(first, count, to.subspan(before).begin(), std::identity{});
}

/// The blocks that have a pair, rule after rule.
template <class System>
struct block_list {
    using par = parallel<System>;
    using column = allocation<System, u32>;

    bool links_only;
    column members;              ///< The records of each block, in ascending order.
    column starts, sizes, lefts; ///< Of each block.
    std::vector<std::size_t> first_of_rule{0};

    block_list(const records& all, const std::vector<blocking_rule>& rules)
        : links_only(all.links_only()) {
        std::map<std::string, column> numbers; // by the label of their part
        for (const blocking_rule& rule : rules) {
            if (rule.empty()) throw invalid_argument("a blocking rule needs at least one part");
            for (const key_part& part : rule)
                if (!numbers.contains(name_of(part)))
                    numbers[name_of(part)] = column(numbers_for(all, part));
            add_rule(all, rule, numbers);
            first_of_rule.push_back(size());
        }
    }

    std::size_t size() const { return sizes.size(); }

    /// The pairs of each block that has from `least` to `most` records.
    auto pairs_within(u32 least, u32 most) const {
        return transform_iterator(zip_iterator(sizes.begin(), lefts.begin()),
                                  block_pairs{links_only, least, most});
    }

private:
    static std::string name_of(const key_part& part) {
        return message(int{part.kind}, " ", part.length, " ", part.field);
    }

    void add_rule(const records& all, const blocking_rule& rule,
                  const std::map<std::string, column>& numbers) {
        u64 each = 1;
        for (const key_part& part : rule)
            each = std::min<u64>(each * choices_of(part), UINT32_MAX);
        const u64 claims = each * all.size();
        if (members.size() + claims > UINT32_MAX)
            throw invalid_argument(message("blocking: with the rule ", label_of(rule),
                                           " the blocks hold more than ", UINT32_MAX,
                                           " records in all"));

        // Key each claim, and bring equal keys together. The sort keeps records in order.
        allocation<System, u64> all_keys(claims), keys(claims);
        column owners(claims);
        const counting_iterator indices(0u);
        par::fill(all_keys.begin(), claims, 1);
        u32 earlier_choices = 1;
        for (const key_part& part : rule) {
            const auto choices = static_cast<u32>(choices_of(part));
            par::transform(zip_iterator(indices, all_keys.begin()), claims, all_keys.begin(),
                           extend_key<System>{numbers.at(name_of(part)), static_cast<u32>(each),
                                              earlier_choices, choices});
            earlier_choices *= choices;
        }
        const transform_iterator claimants(indices, record_of_claim{static_cast<u32>(each)});
        const std::size_t n =
            par::copy_flagged(zip_iterator(all_keys.begin(), claimants), claims,
                              zip_iterator(keys.begin(), owners.begin()), all_keys.begin());
        keys.resize(n);
        owners.resize(n);
        par::sort_by_key(keys, owners);

        // Each run is a block. Keep those that have a pair.
        column run_sizes(n), run_lefts(n), run_starts(n), kept_starts(n), kept_sizes(n),
            kept_lefts(n);
        const std::size_t runs =
            par::run_length_encode(keys.begin(), n, discard_iterator{}, run_sizes.begin());
        par::reduce_by_key(
            keys.begin(), keys.end(),
            transform_iterator(owners.begin(), is_below{static_cast<u32>(all.left_size())}),
            discard_iterator{}, run_lefts.begin(), std::plus<>{});
        par::exclusive_scan(run_sizes.begin(), runs, run_starts.begin(),
                            static_cast<u32>(members.size()), std::plus<>{});
        const std::size_t kept = par::copy_flagged(
            zip_iterator(run_starts.begin(), run_sizes.begin(), run_lefts.begin()), runs,
            zip_iterator(kept_starts.begin(), kept_sizes.begin(), kept_lefts.begin()),
            transform_iterator(zip_iterator(run_sizes.begin(), run_lefts.begin()),
                               block_pairs{links_only}));
        append(members, owners.begin(), n);
        append(starts, kept_starts.begin(), kept);
        append(sizes, kept_sizes.begin(), kept);
        append(lefts, kept_lefts.begin(), kept);
    }
};

} // namespace weft::linkage::detail
