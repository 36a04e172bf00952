// What a person has decided about some pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/records.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::linkage {

struct decision {
    record_pair pair;
    bool is_match;

    bool operator==(const decision&) const = default;
};

/// Decisions that cannot all hold.
class contradiction : public invalid_argument {
public:
    record_pair records; ///< Two that cannot match.
    /// The places of the matches that lead from one to the other, in that order.
    std::vector<std::size_t> matches;
    /// The place of the decision that calls those two different. Without one, they are of one
    /// table, and the linking is one-to-one.
    std::optional<std::size_t> different;

    contradiction(std::vector<std::size_t> chain, std::optional<std::size_t> denial,
                  record_pair ends)
        : invalid_argument(detail::message(
              "the decisions make records ", ends.left, " and ", ends.right, " a match, but ",
              denial ? detail::message("decision ", *denial, " calls them different")
                     : "they are of one table, and the linking is one-to-one")),
          records(ends), matches(std::move(chain)), different(denial) {}
};

namespace detail {

/// Decisions with all that follows from them: matches of matches match, and so on.
class rulings {
public:
    rulings() = default;

    /// Throws a `contradiction`, if there is one.
    rulings(const records& all, std::span<const decision> given, bool one_to_one) {
        std::map<u32, std::vector<std::size_t>> matches_of;
        std::set<std::pair<u32, u32>> seen;
        for (std::size_t k = 0; k < given.size(); ++k) {
            const record_pair pair = in_order(given[k].pair);
            all.require(pair);
            for (const u32 record : {pair.left, pair.right})
                if (auto& own = matches_of[record]; given[k].is_match) own.push_back(k);
            if (pair.left != pair.right && seen.emplace(pair.left, pair.right).second)
                distinct_.push_back({pair, given[k].is_match});
        }
        if (!given.empty()) is_named_.resize(all.size());

        // A search from each record reaches its group, and leaves the way back.
        using ways_back = std::map<u32, std::size_t>;
        const auto other_end = [&](std::size_t k, u32 record) {
            return given[k].pair.left ^ given[k].pair.right ^ record;
        };
        const auto search = [&](u32 start) {
            ways_back reached{{start, 0}};
            std::vector<u32> queue{start};
            for (std::size_t next = 0; next < queue.size(); ++next)
                for (const std::size_t k : matches_of[queue[next]])
                    if (const u32 other = other_end(k, queue[next]);
                        reached.emplace(other, k).second)
                        queue.push_back(other);
            return reached;
        };
        const auto refuse = [&](record_pair ends, std::optional<std::size_t> denial) {
            const ways_back reached = search(ends.right);
            std::vector<std::size_t> chain;
            for (u32 record = ends.left; record != ends.right;
                 record = other_end(chain.back(), record))
                chain.push_back(reached.at(record));
            throw contradiction(std::move(chain), denial, ends);
        };

        for (const auto& [first, own] : matches_of) {
            if (is_named_[first]) continue;
            std::optional<u32> before;
            for (const auto& [record, way] : search(first)) {
                is_named_[record] = true;
                group_of_[record] = first;
                if (one_to_one && before && all.table_of(*before) == all.table_of(record))
                    refuse({*before, record}, std::nullopt);
                before = record;
            }
        }
        for (std::size_t k = 0; k < given.size(); ++k) {
            if (given[k].is_match) continue;
            const std::pair<u32, u32> groups = groups_of(given[k].pair);
            if (groups.first == groups.second) refuse(given[k].pair, k);
            apart_.insert(groups);
        }
    }

    /// The same, collectively. Every rank finds a contradiction by itself, which so keeps its type.
    static rulings on_every_rank(const records& all, std::span<const decision> given,
                                 bool one_to_one) {
        std::exception_ptr contradicted;
        rulings made = all.ranks().together([&] {
            std::uint64_t digest = one_to_one ? 1 : 0;
            for (const decision& each : given)
                digest =
                    (digest ^ word_of(each.pair)) * 0x9e3779b97f4a7c15 + (each.is_match ? 1 : 2);
            if (!is_same_on_all(all.ranks(), digest))
                throw invalid_argument("the ranks differ in their decisions, or in one_to_one");
            try {
                return rulings(all, given, one_to_one);
            } catch (const contradiction&) {
                contradicted = std::current_exception();
                return rulings();
            }
        });
        if (contradicted) std::rethrow_exception(contradicted);
        return made;
    }

    /// Each pair once, with its records in order.
    std::span<const decision> distinct() const { return distinct_; }

    bool names(u32 record) const { return !is_named_.empty() && is_named_[record]; }

    /// Whether the pair is a match, if the decisions settle that.
    std::optional<bool> on(record_pair pair) const {
        if (!names(pair.left) || !names(pair.right)) return {};
        const std::pair<u32, u32> groups = groups_of(pair);
        if (groups.first == groups.second) return true;
        return apart_.contains(groups) ? std::optional(false) : std::nullopt;
    }

private:
    std::pair<u32, u32> groups_of(record_pair pair) const {
        return std::minmax(group_of_.at(pair.left), group_of_.at(pair.right));
    }

    std::vector<decision> distinct_;
    std::vector<bool> is_named_;
    std::unordered_map<u32, u32> group_of_;
    std::set<std::pair<u32, u32>> apart_;
};

} // namespace detail
} // namespace weft::linkage
