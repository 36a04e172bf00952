// The pairs of the kept blocks, each once, and those of the smallest blocks first.
//
// Every record has the list of its blocks. A pair belongs to the first block that is on both lists,
// so repeats are known without remembering any pair.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/algorithms/sequence.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/blocks.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/ranks/blocks.hpp>
#include <weft/linkage/tuning.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// For each record, its blocks in ascending order, and then `no_entry`.
template <class System>
struct block_lists {
    input<System> firsts, blocks;

    /// `no_entry` if the records share none.
    template <class U>
    WEFT_HD U first_shared(const U& a, const U& b) const {
        U on_a = load(firsts, a), on_b = load(firsts, b);
        U x = load(blocks, on_a), y = load(blocks, on_b);
        while_([&] { return x != y; },
               [&] {
                   on_a += x < y;
                   on_b += y < x;
                   x = load(blocks, on_a);
                   y = load(blocks, on_b);
               });
        return x;
    }
};

/// Writes each member of each block in turn, as a record and its block.
template <class System>
struct list_member {
    input<System> members, starts;
    pointer<System, u32> records, blocks;

    template <class U>
    WEFT_HD void operator()(const U& item, const U& block, const U& rank) const {
        store(records, item, load(members, load(starts, block) + rank));
        store(blocks, item, block);
    }
};

/// The indices `first`, `first + stride` and so on, within the blocks.
template <class System>
struct block_cursor {
    using is_lanewise = void;
    static constexpr u32 spacing = tuning::milestone_spacing;
    input<System, u64> first_pairs;
    u64 first, stride;

    template <class U>
    WEFT_HD lane<u64, U> index(const U& k) const {
        return cast<u64>(k) * stride + first;
    }

    template <class U>
    WEFT_HD U operator()(const U& milestone) const {
        return upper_bound_of(index(U(milestone * u32{spacing})), first_pairs, 0u,
                              static_cast<u32>(first_pairs.size()));
    }
};

template <class System>
struct blocked_pair {
    using is_lanewise = void;
    bool links_only;
    block_cursor<System> cursor;
    input<System> milestones, members, starts, sizes, lefts;

    /// The two records, and their block.
    template <class U>
    WEFT_HD auto operator()(const U& k) const {
        const auto index = cursor.index(k);
        const U near = k / u32{block_cursor<System>::spacing};
        const U block = upper_bound_of(index, cursor.first_pairs, load(milestones, near),
                                       load(milestones, near + 1u)) -
                        1u;
        const U start = load(starts, block);
        const auto [i, j] = pair_grid<U>{links_only, load(sizes, block), load(lefts, block)}(
            index - load(cursor.first_pairs, block));
        return tuple_of(load(members, start + i), load(members, start + j), block);
    }
};

/// Whether a block is the first that two records share. `no_entry` is, if they share none.
template <class System>
struct meets_first_in {
    using is_lanewise = void;
    block_lists<System> lists;
    input<System>
        tables; ///< Of each record, where blocks have pairs within a table that do not count.

    template <class Meeting>
    WEFT_HD lane<u32, Meeting> operator()(const Meeting& meeting) const {
        const auto& [a, b, block] = meeting;
        lane<bool, Meeting> may_match = a != b;
        if (!tables.empty()) may_match = load(tables, a) != load(tables, b);
        return lists.first_shared(a, b) == block && may_match;
    }
};

template <class System>
class blocked_pairs_source : public pair_source<System> {
public:
    blocked_pairs_source(block_list<System> found, const records& all) : blocks_(std::move(found)) {
        const column earlier_places = blocks_.keep_by_size();
        size_ = blocks_.pairs_up_to(blocks_.largest);
        first_pairs_.resize(blocks_.size());
        par::exclusive_scan(blocks_.pairs_within(0, blocks_.largest), blocks_.size(),
                            first_pairs_.begin(), 0, std::plus<>{});
        if (all.ranks().is_alone())
            list_blocks(all);
        else
            share_blocks(all, to_vector(earlier_places));
    }

    u64 size() const override { return size_; }

    u64 promising(u64 enough) const override { return std::min(size_, enough); }

    void take(index_span indices, pair_batch<System>& batch) const override {
        const std::size_t n = indices.count;
        const block_cursor<System> cursor{first_pairs_, indices.first, indices.stride};
        column milestones(n / cursor.spacing + 2);
        par::transform(counting_iterator(0u), milestones.size(), milestones.begin(), cursor);
        batch.resize(n);
        batch.blocks.resize(n);
        par::transform(counting_iterator(0u), n,
                       zip_iterator(batch.left.begin(), batch.right.begin(), batch.blocks.begin()),
                       blocked_pair<System>{blocks_.links_only, cursor, milestones, blocks_.members,
                                            blocks_.starts, blocks_.sizes, blocks_.lefts});
    }

    void drop_repeats(pair_batch<System>& batch) const override {
        column is_first(batch.size());
        par::transform(zip_iterator(batch.left.begin(), batch.right.begin(), batch.blocks.begin()),
                       batch.size(), is_first.begin(),
                       meets_first_in<System>{{first_on_list_, lists_}, tables_});
        batch.blocks.resize(0);
        batch.keep(is_first);
    }

    void remove_own(pair_batch<System>& batch) const override {
        batch.blocks.resize(batch.size());
        par::fill(batch.blocks.begin(), batch.size(), no_entry);
        drop_repeats(batch);
    }

    std::vector<index_run> own_runs() const override { return shared_->runs; }
    bool has_repeats() const override { return true; }

    void share_numbers(std::span<u32> blocks) const override {
        weft::detail::on_host_threads(
            blocks.size(), [&, this](std::size_t k) { blocks[k] = shared_->number(blocks[k]); });
    }

    bulk<u32> first_meetings(const named_records& named) const override {
        return shared_->first_meetings(named);
    }

private:
    using par = parallel<System>;
    using column = allocation<System, u32>;

    /// Brings the members of the blocks that are left together. Returns those, and fills `lists_`
    /// with their blocks. Both have room for `more`.
    column list_members(std::size_t more) {
        column offsets(blocks_.size() + 1);
        par::fill(offsets.begin(), 1, 0u);
        par::inclusive_scan(blocks_.sizes.begin(), blocks_.size(), offsets.begin() + 1,
                            std::plus<>{});
        const u32 items = offsets.get(blocks_.size());
        column owners(items + more);
        lists_.resize(owners.size());
        weft::for_each_in_segments<System>(
            offsets.begin(), blocks_.size(),
            list_member<System>{blocks_.members, blocks_.starts, owners, lists_});
        blocks_.members = column(owners.subspan(0, items));
        blocks_.starts = std::move(offsets);
        return owners;
    }

    void list_blocks(const records& all) {
        const std::size_t records = all.size();
        column owners = list_members(records);
        weft::sequence<System>(owners.subspan(blocks_.members.size()).begin(), records);
        par::fill(lists_.subspan(blocks_.members.size()).begin(), records, no_entry);
        par::sort_by_key(owners, lists_);
        first_on_list_.resize(records);
        weft::lower_bound<System>(owners.begin(), owners.size(), counting_iterator(0u), records,
                                  first_on_list_.begin());
        tables_ = resident<System>(
            tabulated<u32>(all.links_only() && !is_bipartite(all) ? records : 0,
                           [&](std::size_t r) { return static_cast<u32>(all.table_of(r)); }));
    }

    void share_blocks(const records& all, std::span<const u32> earlier_places) {
        list_members(0);
        lists_ = {};
        const std::vector<u32> starts = to_vector(blocks_.starts);
        std::vector<u64> first_pairs = to_vector(first_pairs_);
        first_pairs.push_back(par::sum(blocks_.pairs_within(0, blocks_.largest), blocks_.size()));
        const bulk<u64> classes = tabulated<u64>(blocks_.size(), [&, this](std::size_t k) {
            return u64{starts[k + 1] - starts[k]} << 32 |
                   rule_of(blocks_.first_of_rule, earlier_places[k]);
        });
        shared_ = std::make_unique<shared_blocks>(all.own(), classes, first_pairs, starts,
                                                  to_vector(blocks_.members));
    }

    block_list<System> blocks_;
    u64 size_ = 0;
    allocation<System, u64> first_pairs_; // of each block
    column first_on_list_, lists_;
    resident<System> tables_;
    std::unique_ptr<const shared_blocks>
        shared_; // in place of those three, where ranks share the records
};

} // namespace weft::linkage::detail
