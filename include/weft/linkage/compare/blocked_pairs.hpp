// The pairs of the kept blocks, each once.
//
// Every record has the list of its blocks. A pair belongs to the first block that is on both lists,
// so repeats are known without remembering any pair.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/compare/blocks.hpp>
#include <weft/linkage/compare/pair_source.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

namespace weft::linkage::detail {

/// How many elements of an ascending sequence are less than `x`.
template <class System, class T, class X>
WEFT_HD inline lane<u32, X> count_below(input<System, T> sorted, const X& x) {
    lane<u32, X> low = 0u, high = static_cast<u32>(sorted.size());
    while_([&] { return low < high; },
           [&] {
               const auto middle = low + ((high - low) >> 1);
               const auto is_below = load(sorted, middle) < x;
               low = select(is_below, middle + 1u, low);
               high = select(is_below, high, middle);
           });
    return low;
}

template <class System>
struct place_among {
    using is_lanewise = void;
    input<System> sorted;

    template <class U>
    WEFT_HD U operator()(const U& x) const {
        return count_below(sorted, x);
    }
};

/// The block of each member, plus one; 0 if it was dropped or has no pair.
template <class System>
struct block_of_member {
    using is_lanewise = void;
    input<System> starts, sizes;
    u32 largest;

    template <class U>
    WEFT_HD U operator()(const U& member) const {
        U block = count_below(starts, member + 1u);
        if_(block > 0u, [&] {
            const U size = load(sizes, block - 1u);
            block = select(size <= largest && member - load(starts, block - 1u) < size, block, 0u);
        });
        return block;
    }
};

template <class System>
struct blocked_pair {
    using is_lanewise = void;
    bool links_only;
    input<System, u64> first_pairs;
    input<System> members, starts, sizes, lefts, first_on_list, lists;

    /// The two records, and whether this block is the first that they share.
    template <class Index>
    WEFT_HD auto operator()(const Index& k) const {
        using U = lane<u32, Index>;
        const U block = count_below(first_pairs, k + 1u) - 1u, start = load(starts, block);
        const auto [i, j] = pair_grid<U>{links_only, load(sizes, block),
                                         load(lefts, block)}(k - load(first_pairs, block));
        const U a = load(members, start + i), b = load(members, start + j);

        U on_a = load(first_on_list, a), on_b = load(first_on_list, b);
        U x = load(lists, on_a), y = load(lists, on_b);
        while_([&] { return x != y; },
               [&] {
                   on_a += x < y;
                   on_b += y < x;
                   x = load(lists, on_a);
                   y = load(lists, on_b);
               });
        return std::make_tuple(a, b, x == block + 1u && a != b);
    }
};

template <class System>
class blocked_pairs_source : public pair_source<System> {
public:
    blocked_pairs_source(const records& all, const std::vector<blocking_rule>& rules, u64 max_pairs,
                         u32 max_block)
        : blocks_(all, rules), largest_(largest_within(max_pairs, max_block)),
          first_pairs_(blocks_.size()), first_on_list_(all.size()) {
        par::exclusive_scan(blocks_.pairs_within(0, largest_), blocks_.size(), first_pairs_.begin(),
                            0, std::plus<>{});
        size_ = pairs_up_to(largest_);
        list_blocks();
    }

    u64 size() const override { return size_; }

    void take(u64 first, std::size_t count, pair_batch<System>& batch) const override {
        column left(count), right(count), is_new(count);
        const blocked_pair<System> pair_at{blocks_.links_only, first_pairs_,  blocks_.members,
                                           blocks_.starts,     blocks_.sizes, blocks_.lefts,
                                           first_on_list_,     lists_};
        par::transform(counting_iterator(first), count,
                       zip_iterator(left.begin(), right.begin(), is_new.begin()), pair_at);
        batch.resize(count);
        batch.resize(par::copy_flagged(zip_iterator(left.begin(), right.begin()), count,
                                       zip_iterator(batch.left.begin(), batch.right.begin()),
                                       is_new.begin()));
    }

    blocking_report report(const std::vector<blocking_rule>& rules) const {
        blocking_report made{{}, largest_};
        for (std::size_t r = 0; r < rules.size(); ++r) {
            const auto first = static_cast<std::ptrdiff_t>(blocks_.first_of_rule[r]);
            const std::size_t n = blocks_.first_of_rule[r + 1] - blocks_.first_of_rule[r];
            const auto dropped = blocks_.pairs_within(largest_ + 1, UINT32_MAX) + first;
            made.rules.push_back(
                {label_of(rules[r]), par::sum(blocks_.pairs_within(0, largest_) + first, n),
                 par::sum(transform_iterator(dropped, is_not_zero{}), n), par::sum(dropped, n)});
        }
        return made;
    }

private:
    using par = parallel<System>;
    using column = allocation<System, u32>;

    u64 pairs_up_to(u32 size) const {
        return par::sum(blocks_.pairs_within(0, size), blocks_.size());
    }

    /// The largest size of block at which the pairs stay within the budget.
    u32 largest_within(u64 max_pairs, u32 max_block) const {
        u32 low = 0, high = std::min(max_block, par::reduce(blocks_.sizes.begin(), blocks_.size(),
                                                            0u, maximum{}));
        while (low < high) {
            const u32 middle = high - (high - low) / 2;
            if (pairs_up_to(middle) <= max_pairs)
                low = middle;
            else
                high = middle - 1;
        }
        return low;
    }

    void list_blocks() {
        const std::size_t n = blocks_.members.size();
        column blocks(n), owners(n);
        lists_.resize(n);
        par::transform(counting_iterator(0u), n, blocks.begin(),
                       block_of_member<System>{blocks_.starts, blocks_.sizes, largest_});
        owners.resize(par::copy_flagged(zip_iterator(blocks_.members.begin(), blocks.begin()), n,
                                        zip_iterator(owners.begin(), lists_.begin()),
                                        blocks.begin()));
        lists_.resize(owners.size());
        par::sort_by_key(owners, lists_);
        par::transform(counting_iterator(0u), first_on_list_.size(), first_on_list_.begin(),
                       place_among<System>{owners});
    }

    block_list<System> blocks_;
    u32 largest_;
    u64 size_ = 0;
    allocation<System, u64> first_pairs_; // of each block
    column first_on_list_, lists_;
};

} // namespace weft::linkage::detail
