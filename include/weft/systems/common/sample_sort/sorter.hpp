// A stable sample sort for both GPUs. A few levels partition the rows into buckets that fit a tile,
// and a group sorts each of those. So its time hardly depends on the width of the keys. The host
// queues the same kernels whatever the keys are.
//
// Beside what tile.hpp lists, a `Shape` has:
//
//     subgroups()             of a group
//     finishing()             the shape of the kernels that sort the last buckets
//     resident_groups()       about how many the device runs at once
//     overfill()              1, or in tests more, so that buckets exceed a tile
//     confirm_scan()          throws if a scan may not have run
//     wants_rehearsal<Key>()  whether launches on no groups should first compile all at once
//     launch(count, kernel, sizes)
//
// The last runs `on_tiles` of the kernel. Each must be fit for a `fixed_kernel`.
#pragma once

#include <weft/core/context.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/sample_sort/finish.hpp>
#include <weft/systems/common/sample_sort/hard.hpp>
#include <weft/systems/common/sample_sort/partition.hpp>
#include <weft/systems/common/sample_sort/plan.hpp>
#include <weft/systems/common/sample_sort/schedule.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail::sample_sort {

/// The elements of a kernel's shared arrays.
struct shared_sizes {
    std::size_t room, notes, ranks;

    template <class Shape>
    static shared_sizes of(const Shape& shape) {
        return {std::max(shape.threads() * shape.items(), shape.subgroups() * shape.buckets()),
                flags + shape.subgroups() + shape.buckets(),
                std::max(spread(shape.buckets()), 2 * shape.subgroups())};
    }
};

template <class Shape, class Kernel>
struct on_tiles {
    using is_trusted = void;
    Shape shape;
    Kernel kernel;

    template <class Group, class Words, class Ranks>
    WEFT_HD void operator()(Group group, Words room, Words notes, Ranks ranks) const {
        kernel(tile_group<Shape, Group, Words, Ranks>{shape, group, room, notes, ranks});
    }
};

/// Each sort draws other samples, so no input is slow every time. Its result is the same.
inline std::uint32_t next_seed() {
    static std::atomic<std::uint32_t> last{0};
    return last.fetch_add(0x9e3779b9u, std::memory_order_relaxed);
}

/// Sorts rows whose units can be counted in 32 bits.
template <class System, class Key, class Shape>
class sorter {
    using table = columns<Key>;
    using u32 = std::uint32_t;
    using plan = segment_plan<rank_of<Key>, u32>;

public:
    sorter(const Shape& shape, size_on<System> n, const key_rank<Key>& rank)
        : shape_(shape), n_(n), rank_(rank), levels_(shape, n.bound()) {}

    /// Waits for the plan of the first level, which there must be. Without `splitters`, the sort
    /// can go on only if that plan has none.
    sighting look_at(const rank_of<Key>* keys, bool splitters) {
        has_looked_ = true;
        return sighting{wait_for<System, u32>(
            "sort", [&, this](u32* verdict) { plan_level(0, keys, !splitters, verdict); })};
    }

    /// `from` may be `to`, which then holds every row after each kernel.
    void run(table from, table to, table spare) {
        is_rehearsal_ = levels_.size() > 0 && shape_.template wants_rehearsal<Key>();
        if (is_rehearsal_) queue(from, to, spare);
        is_rehearsal_ = false;
        queue(from, to, spare);
    }

private:
    void queue(table from, table to, table spare) const {
        const Shape last = shape_.finishing();
        if (levels_.size() == 0)
            return launch(last, 1,
                          sort_hard_buckets<Key>{rank_, from, to, to, {}, row_count(n_), 1});
        for (std::size_t k = 0; k < levels_.size(); ++k) {
            const table target = (levels_.size() - k) % 2 == 0 ? spare : to;
            if (k > 0 || !has_looked_) plan_level(k, from.keys, false, unread_verdict());
            partition_level(k, from, target, spare);
            from = target;
        }

        const std::size_t buckets = levels_[levels_.size() - 1].buckets;
        slots<u32>* const list = hard_.data() + 1;
        launch(last, buckets,
               finish_buckets<System, Key>{
                   rank_, to, buckets_of(levels_.size() - 1), list, {hard_count(), 1}});
        const row_count hard(
            size_on<System>(buckets, {reinterpret_cast<std::size_t*>(hard_count()), 1}));
        // Four waves of groups even out buckets that take unlike times.
        launch(last, std::min(buckets, 4 * shape_.resident_groups()),
               sort_hard_buckets<Key>{rank_, to, to, spare, list, hard, 0});
    }

    static u32 word(std::size_t number) { return static_cast<u32>(number); }

    /// Levels take turns with two lists.
    bucket_list buckets_of(std::size_t k) const {
        u32* const list = lists_.data() + k % 2 * 2 * (buckets_ + 1);
        return {list, list + buckets_ + 1};
    }

    level<Key> level_at(std::size_t k) const {
        return {rank_,
                plans_.data(),
                chunks_.data(),
                buckets_of(k),
                splitters_.data(),
                word(levels_[k].most_buckets),
                levels_.chunk_bits};
    }

    void plan_level(std::size_t k, const rank_of<Key>* keys, bool only_looks, u32* verdict) const {
        const level_size& size = levels_[k];
        launch(shape_, size.segments,
               plan_segments<Key>{level_at(k), keys, row_count(n_), buckets_of(k + 1),
                                  word(size.bucket_rows), word(size.chunks), word(size.buckets),
                                  next_seed(), word(size.oversampling), only_looks, verdict,
                                  hard_count()});
    }

    void partition_level(std::size_t k, table from, table to, table spare) const {
        const level_size& size = levels_[k];
        u32 *const totals = table_.data(), *const shares = totals + entries_;
        const bool copies = from.keys == to.keys;
        shared_sizes few = shared_sizes::of(shape_);
        few.room = shape_.threads();
        shape_.launch(is_rehearsal_ ? 0 : size.chunks,
                      count_buckets<Key>{{level_at(k), from, spare, totals, shares}, copies}, few);
        std::plus<> add;
        if (!is_rehearsal_)
            do_exclusive_scan(on<System>{}, totals,
                              size_on<System>(size.chunks * size.most_buckets), totals, 0u, add);
        shape_.confirm_scan();
        launch(shape_, size.chunks << levels_.chunk_bits,
               scatter_rows<Key>{{level_at(k), copies ? spare : from, to, totals, shares}});
    }

    template <class Kernel>
    void launch(const Shape& shape, std::size_t groups, const Kernel& kernel) const {
        shape.launch(is_rehearsal_ ? 0 : groups, kernel, shared_sizes::of(shape));
    }

    u32* hard_count() const { return &hard_.data()->first; }
    u32* unread_verdict() const { return &hard_.data()[1].first; }

    Shape shape_;
    size_on<System> n_;
    key_rank<Key> rank_;
    schedule levels_;
    bool has_looked_ = false, is_rehearsal_ = false;
    std::size_t buckets_ = levels_.most(&level_size::buckets);
    std::size_t entries_ =
        levels_.most([](const level_size& each) { return each.chunks * each.most_buckets; });

    temporary<System, u32> table_{entries_ * (1 + share_words(levels_.chunk_bits))};
    temporary<System, u32> lists_{buckets_ > 0 ? 4 * (buckets_ + 1) : 0};
    temporary<System, plan> plans_{levels_.most(&level_size::segments)};
    temporary<System, chunk<u32>> chunks_{levels_.most(&level_size::chunks)};
    temporary<System, rank_of<Key>> splitters_{buckets_};
    temporary<System, slots<u32>> hard_{buckets_ > 0 ? buckets_ + 1
                                                     : 0}; // the first is their count
};

} // namespace weft::detail::sample_sort
