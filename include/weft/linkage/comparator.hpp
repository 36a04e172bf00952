// Chooses pairs of records, and finds their levels.
#pragma once

#include <weft/backend.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/batch_sizer.hpp>
#include <weft/linkage/block/rules.hpp>
#include <weft/linkage/block/team_shares.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/comparisons.hpp>
#include <weft/linkage/engine.hpp>
#include <weft/linkage/ranks/pairs.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/team.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Pairs of a comparator's records. They are computed batch by batch each time they are used, so
/// this takes no memory for them. It keeps the records alive.
class candidates {
public:
    /// A pair that meets under several blocking rules counts for each, but is compared once.
    std::uint64_t size() const {
        std::uint64_t pairs = report_.rules.empty() ? source_->size() : 0;
        for (const blocking_report::rule& each : report_.rules)
            pairs += each.pairs;
        return pairs;
    }

    /// Empty unless the pairs come from blocking.
    const blocking_report& report() const { return report_; }

    /// The same pairs, of which a scorer compares only this member's share. All members call it
    /// together, and it throws on each unless they have the same records and pairs.
    candidates shared_among(const team& members) const {
        members.check();
        if (members.size > 1 && !engine_->all.ranks().is_alone())
            throw invalid_argument("these records are shared among ranks, and so take no team");
        detail::require_same_job(members, engine_->all, size());
        candidates shared = *this;
        shared.team_ = members;
        return shared;
    }

private:
    friend class basic_comparator;
    friend class basic_scorer;

    candidates(std::shared_ptr<const detail::engine> engine, detail::source source,
               blocking_report report = {})
        : engine_(std::move(engine)), source_(std::move(source)), report_(std::move(report)) {}

    std::shared_ptr<const detail::engine> engine_;
    detail::source source_;
    blocking_report report_;
    team team_;
};

/// The interface of `comparator<System>` and `device_comparator`. Copies share the records. If
/// ranks share them too, each rank lists its own pairs, and gets its stretch of any other
/// candidates.
class basic_comparator {
public:
    const linkage::records& records() const { return engine_->all; }

    /// The name of the system that does the work.
    std::string_view system() const { return engine_->system; }

    /// A comparator of `records().under(fields)`, on the same system.
    basic_comparator under(const schema& fields) const {
        if (fields == records().schema()) return *this;
        return basic_comparator(
            records().ranks().together([&, this] { return engine_->under(fields); }));
    }

    candidates all_pairs() const {
        return {engine_,
                records().ranks().together([this] { return engine_->all_pairs(UINT64_MAX); })};
    }

    candidates listed_pairs(std::span<const record_pair> pairs) const {
        require(pairs);
        return {engine_,
                records().ranks().together([&, this] { return engine_->listed_pairs(pairs); })};
    }

    candidates listed_pairs(std::initializer_list<record_pair> pairs) const {
        return listed_pairs(std::span(pairs));
    }

    candidates blocked_pairs(const blocking& options = {}) const {
        return records().ranks().together([&, this]() -> candidates {
            const blocking chosen =
                options.rules.empty() ? detail::with_automatic_rules(options, records()) : options;
            const std::uint64_t budget = chosen.max_pairs != 0 ? chosen.max_pairs : UINT64_MAX;
            const auto largest = static_cast<std::uint32_t>(std::min<std::size_t>(
                options.max_block != 0 ? options.max_block : INT32_MAX, INT32_MAX));
            blocking_report report;
            detail::source found = engine_->blocked_pairs(chosen.rules, budget, largest, report);
            return {engine_, std::move(found), std::move(report)};
        });
    }

    /// The level of each field.
    std::vector<std::uint8_t> compare(record_pair pair) const {
        return compare(std::span(&pair, 1)).levels;
    }

    comparisons compare(std::span<const record_pair> pairs) const {
        return records().ranks().together(
            [&, this] { return levels_of(*engine_, patterns_of(pairs)); });
    }

    comparisons compare(std::initializer_list<record_pair> pairs) const {
        return compare(std::span(pairs));
    }

    /// It returns every pair, so its memory does grow with them.
    comparisons compare(const candidates& pairs) const {
        const detail::engine& on = *pairs.engine_;
        const detail::stretch all{pairs.source_.get(), {0, pairs.source_->size()}};
        return on.all.ranks().together([&] {
            detail::compared_pairs found(on.all.schema().size());
            if (on.all.ranks().is_alone()) {
                on.append_patterns(all, found);
            } else {
                detail::indexed_pairs own;
                detail::list_pairs(on, all, 0, own);
                own.sort(on.all.ranks());
                found = detail::patterns_of(on, own.pairs);
            }
            return levels_of(on, found);
        });
    }

protected:
    explicit basic_comparator(std::shared_ptr<const detail::engine> engine)
        : engine_(std::move(engine)) {}

private:
    friend class basic_scorer;

    void require(std::span<const record_pair> pairs) const {
        records().ranks().together([&, this] {
            for (const record_pair& pair : pairs)
                records().require(pair);
        });
    }

    detail::compared_pairs patterns_of(std::span<const record_pair> pairs) const {
        require(pairs);
        return detail::patterns_of(*engine_, pairs);
    }

    static comparisons levels_of(const detail::engine& on, const detail::compared_pairs& found) {
        comparisons made{on.all.schema().size()};
        for (std::size_t k = 0; k < found.size(); ++k) {
            made.pairs.push_back(found.pair(k));
            for (std::size_t f = 0; f < made.fields; ++f)
                made.levels.push_back(static_cast<std::uint8_t>(found.level(k, f)));
        }
        return made;
    }

    std::shared_ptr<const detail::engine> engine_;
};

/// Holds records on `System`, in the context that is current when it is made.
template <class System>
class comparator : public basic_comparator {
public:
    explicit comparator(const linkage::records& all, batch_sizer sizer = {});
};

// Not inline, so that `extern template class comparator<System>` spares a file the kernels.
template <class System>
comparator<System>::comparator(const linkage::records& all, batch_sizer sizer)
    : basic_comparator(all.ranks().together(
          [&] { return std::make_shared<detail::engine_on<System>>(all, sizer); })) {}

inline namespace WEFT_SYSTEM_SET {

/// The same, on a system that is chosen at run time.
class device_comparator : public basic_comparator {
public:
    // A template, so that only the files which make one compile every system's kernels.
    template <std::same_as<backend> Backend>
    device_comparator(const Backend& where, const linkage::records& all, batch_sizer sizer = {})
        : basic_comparator(where.visit([&]<class System>(System) -> basic_comparator {
              return comparator<System>(all, sizer);
          })) {}
};

} // namespace WEFT_SYSTEM_SET
} // namespace weft::linkage
