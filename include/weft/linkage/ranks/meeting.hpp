// Items of any ranks that have equal keys. Each call is collective.
#pragma once

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/packed_strings.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::linkage::detail {

/// Unlike `distributed::group_by`, it tells every item the fold of its group, and it is planned
/// once for any number of folds. All items of a key travel to one rank, so make frequent keys
/// distinct on each rank first.
class meeting {
public:
    /// `key(i)` is an integer or a view of a string.
    template <class Key>
    meeting(const communicator& ranks, std::size_t n, const Key& key)
        : route_(ranks, n, [&](std::size_t i) { return rank_for(ranks, key(i)); }) {
        if constexpr (std::integral<std::remove_cvref_t<std::invoke_result_t<Key, std::size_t>>>) {
            const auto keys = route_.send(key);
            groups_ = numbering::of_keys(keys.size(), [&](std::size_t k) { return keys[k]; });
        } else if (ranks.is_alone()) {
            groups_ = numbering(n, key);
        } else {
            const packed_strings keys(route_.send_lists<char>(key));
            groups_ = numbering(keys.size(), [&](std::size_t k) { return keys[k]; });
        }
    }

    /// Whether any two items have one key.
    bool has_repeats() const {
        return on_any(route_.ranks(), groups_.firsts.size() < groups_.of_item.size());
    }

    /// The fold of `value(i)` for each group that meets on this rank, in the order of its items.
    template <class Value, class Op>
    auto fold_groups(const Value& value, const Op& op) const {
        const auto arrived = route_.send(value);
        auto folds = tabulated<typename decltype(arrived)::value_type>(
            groups_.firsts.size(), [&, this](std::size_t g) { return arrived[groups_.firsts[g]]; });
        for (std::size_t k = 0; k < arrived.size(); ++k)
            if (const u32 g = groups_.of_item[k]; groups_.firsts[g] != k)
                folds[g] = op(folds[g], arrived[k]);
        return folds;
    }

    /// For each item, what its group has among those.
    template <class T>
    bulk<T> tell(const bulk<T>& of_group) const {
        return route_.answer([&, this](std::size_t k) { return of_group[groups_.of_item[k]]; });
    }

    template <class Value, class Op>
    auto fold(const Value& value, const Op& op) const {
        return tell(fold_groups(value, op));
    }

    /// For each item, 1 if it is the first of its group.
    bulk<std::uint8_t> leaders() const {
        return route_.answer([this](std::size_t k) -> std::uint8_t {
            return groups_.firsts[groups_.of_item[k]] == k ? 1 : 0;
        });
    }

private:
    route route_;
    numbering groups_;
};

/// For things that each rank has numbered by their first appearance: the numbers that one process
/// would give them.
class shared_numbers {
public:
    communicator ranks;

    shared_numbers() = default;

    /// Thing `k` is `key(k)`. One process would meet all ranks' things of one `part(k)` before
    /// those of the next, and parts do not fall. The numbers start at `base`.
    template <class Key, class Part>
    shared_numbers(const communicator& among, std::size_t n, const Key& key, const Part& part,
                   u64 base = 0)
        : ranks(among), end_(base + n) {
        if (ranks.is_alone()) return;
        const meeting equal(ranks, n, key);
        const auto place = [&, this](std::size_t k) { return u64{part(k)} << 32 | ranks.rank(); };
        const bulk<u64> firsts = equal.fold(place, minimum{});
        std::vector<class_size> parts;
        bulk<u32> own = filled(n, no_entry);
        for (std::size_t k = 0; k < n; ++k) {
            if (parts.empty() || parts.back().name != part(k)) parts.push_back({part(k), 0});
            if (firsts[k] == place(k)) own[k] = static_cast<u32>(parts.back().items++);
        }
        const std::vector<u64> starts = interleaved(ranks, parts);
        end_ = base + starts.back();
        if (end_ >= no_entry)
            throw invalid_argument(
                message("there are ", end_, " distinct values, and the limit is ", no_entry - 1));
        for (std::size_t k = 0, p = 0; k < n; ++k) {
            p += parts[p].name != part(k) ? 1 : 0;
            if (own[k] != no_entry) own[k] += static_cast<u32>(base + starts[p]);
        }
        of_own_ = equal.fold([&](std::size_t k) { return own[k]; }, minimum{});
    }

    /// For things in one part.
    template <class Key>
    shared_numbers(const communicator& among, std::size_t n, const Key& key)
        : shared_numbers(among, n, key, [](std::size_t) { return 0u; }) {}

    /// `no_entry` stays.
    u32 operator()(u32 own) const {
        return of_own_.empty() || own == no_entry ? own : of_own_[own];
    }

    /// One more than the last number.
    std::size_t end() const { return end_; }

    /// Takes in further things, whose numbers start at `end()`.
    void append(const shared_numbers& more) {
        of_own_.insert(of_own_.end(), more.of_own_.begin(), more.of_own_.end());
        end_ = more.end_;
    }

private:
    bulk<u32> of_own_; // none if the rank is alone
    std::size_t end_ = 0;
};

} // namespace weft::linkage::detail
