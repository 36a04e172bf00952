// The pairs of the kept blocks, each once.
//
// Every record has the list of its blocks. A pair belongs to the first block that is on both lists,
// so repeats are known without remembering any pair.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/compare/blocks.hpp>
#include <weft/linkage/compare/indexing.hpp>
#include <weft/linkage/compare/pair_source.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

namespace weft::linkage::detail {

/// The block of each member, plus one; 0 if it was dropped.
template <class System>
struct block_of_member {
    using is_lanewise = void;
    input<System> starts, sizes;
    u32 largest;

    template <class U>
    WEFT_HD U operator()(const U& member) const {
        const U block = count_below(starts, member + 1u);
        return select(load(sizes, block - 1u) <= largest, block, 0u);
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
        : blocks_(all, rules, max_pairs, max_block), first_pairs_(blocks_.size()),
          first_on_list_(all.size()) {
        par::exclusive_scan(blocks_.pairs_within(0, blocks_.largest), blocks_.size(),
                            first_pairs_.begin(), 0, std::plus<>{});
        size_ = blocks_.pairs_up_to(blocks_.largest);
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
        blocking_report made{{}, blocks_.largest};
        for (std::size_t r = 0; r < rules.size(); ++r) {
            const auto first = static_cast<std::ptrdiff_t>(blocks_.first_of_rule[r]);
            const std::size_t n = blocks_.first_of_rule[r + 1] - blocks_.first_of_rule[r];
            const auto dropped = blocks_.pairs_within(blocks_.largest + 1, UINT32_MAX) + first;
            made.rules.push_back(
                {label_of(rules[r]), par::sum(blocks_.pairs_within(0, blocks_.largest) + first, n),
                 par::sum(transform_iterator(dropped, is_not_zero{}), n), par::sum(dropped, n)});
        }
        return made;
    }

private:
    using par = parallel<System>;
    using column = allocation<System, u32>;

    void list_blocks() {
        const std::size_t n = blocks_.members.size();
        column blocks(n), owners(n);
        lists_.resize(n);
        par::transform(counting_iterator(0u), n, blocks.begin(),
                       block_of_member<System>{blocks_.starts, blocks_.sizes, blocks_.largest});
        owners.resize(par::copy_flagged(zip_iterator(blocks_.members.begin(), blocks.begin()), n,
                                        zip_iterator(owners.begin(), lists_.begin()),
                                        blocks.begin()));
        lists_.resize(owners.size());
        par::sort_by_key(owners, lists_);
        par::transform(counting_iterator(0u), first_on_list_.size(), first_on_list_.begin(),
                       place_among<System>{owners});
    }

    block_list<System> blocks_;
    u64 size_ = 0;
    allocation<System, u64> first_pairs_; // of each block
    column first_on_list_, lists_;
};

} // namespace weft::linkage::detail
