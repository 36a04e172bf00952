// Values that stand in for missing ones, as a form's defaults do: 1900-01-01, or "no fixed abode".
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// A stand-in is far more common than all true values of a varied field, or
/// fills much the same rows as another field's stand-in. It knows values by their shared numbers.
class stand_in_finder {
public:
    /// `entries` has each record's for each field in turn. Identical records should count once.
    stand_in_finder(const schema& fields, const dictionary& values, std::span<u32> entries,
                    const std::vector<bool>& is_counted)
        : fields_(fields), values_(values), entries_(entries), is_counted_(is_counted),
          found_(fields.size()) {
        std::vector<std::size_t> searched;
        for (std::size_t f = 0; f < fields.size(); ++f)
            if (fields[f].finds_stand_ins) searched.push_back(f);
        std::vector<std::vector<tally>> commonest(fields.size());
        in_step(ranks(), searched.size(), [&, this](std::size_t k) {
            commonest[searched[k]] = ranked(searched[k], [](std::size_t) { return true; });
            add_known(searched[k], fields[searched[k]].kind);
        });
        for (const std::size_t f : searched)
            for (const tally& outlier : outliers(commonest[f], fields[f].kind)) {
                add(f, outlier, commonest);
            }
    }

    /// Makes them missing, and returns the place and the entry that each had.
    std::vector<std::pair<std::size_t, u32>> remove(std::vector<std::string>& warnings) const {
        std::vector<std::pair<std::size_t, u32>> removed;
        for (std::size_t f = 0; f < found_.size(); ++f)
            for (const auto& [entry, rows] : found_[f]) {
                std::size_t own = 0;
                for (std::size_t k = f * is_counted_.size(); k < (f + 1) * is_counted_.size(); ++k)
                    if (values_.shared(entries_[k]) == entry) {
                        removed.emplace_back(k, std::exchange(entries_[k], no_entry));
                        ++own;
                    }
                const packed_strings text =
                    gathered_text(ranks(), std::min<std::size_t>(own, 1), [&, this](std::size_t) {
                        return values_.characters[removed.back().second];
                    });
                warnings.push_back(message("field \"", fields_[f].name, "\": \"",
                                           spelled(f, text[0]), "\" fills ", rows,
                                           " rows, and is taken for a missing value"));
            }
        return removed;
    }

private:
    struct tally {
        u32 rows, entry;

        auto operator<=>(const tally&) const = default;
    };

    std::span<u32> column(std::size_t f) const {
        return entries_.subspan(f * is_counted_.size(), is_counted_.size());
    }

    const communicator& ranks() const { return values_.shared.ranks; }

    std::string spelled(std::size_t f, std::string_view value) const {
        return fields_[f].kind == field_kind::coordinate && is_known(value, field_kind::coordinate)
                   ? "0, 0"
                   : shortened(value, 80);
    }

    /// The commonest values among the rows that are chosen, from the first down.
    template <class Test>
    std::vector<tally> ranked(std::size_t f, const Test& is_chosen) const {
        const auto first_of = [](std::span<const tally> all) {
            std::vector<tally> first(std::min(all.size(), tuning::varied_values));
            std::ranges::partial_sort_copy(all, first, std::greater<>{});
            return first;
        };
        std::vector<tally> own;
        entry_counts(column(f), values_.shared, [&, this](std::size_t r) {
            return is_counted_[r] && is_chosen(r);
        }).for_each([&, this](u32 entry, u32 rows) {
            own.push_back({rows, values_.shared(entry)});
        });
        return first_of(gathered(ranks(), first_of(own)));
    }

    /// A category may truly have one value that far ahead, such as a country.
    static std::span<const tally> outliers(std::span<const tally> commonest, field_kind kind) {
        if (commonest.size() < tuning::varied_values || kind == field_kind::category) return {};
        for (std::size_t k = tuning::most_stand_ins; k > 0; --k)
            if (commonest[k - 1].rows >= tuning::stand_in_ratio * std::max(commonest[k].rows, 2u))
                return commonest.first(k);
        return {};
    }

    /// What programs put where they must have a value: their first or last day, the point where the
    /// equator meets the prime meridian, and a digit over and over.
    static bool is_known(std::string_view value, field_kind kind) {
        if (kind == field_kind::date)
            return value == "19000101" || value == "18991230" || value == "99991231";
        if (kind == field_kind::coordinate) return value == "637100880:0:0";
        return is(kind, is_handle) && value.size() >= tuning::local_digits && is_digit(value[0]) &&
               value.find_first_not_of(value[0]) == value.npos;
    }

    void add_known(std::size_t f, field_kind kind) {
        if (!is(kind, is_handle | needs_all_parts)) return;
        std::vector<tally> own;
        entry_counts(column(f), values_.shared).for_each([&, this](u32 entry, u32 rows) {
            if (rows > 2 && is_known(values_.characters[entry], kind))
                own.push_back({rows, values_.shared(entry)});
        });
        for (const tally& each : gathered(ranks(), own))
            found_[f][each.entry] = each.rows;
    }

    /// With the values that fill much the same rows; unless those have one name, as a large entity
    /// does.
    void add(std::size_t f, const tally& outlier,
             const std::vector<std::vector<tally>>& commonest) {
        std::vector<std::pair<std::size_t, u32>> together;
        bool has_names = false, names_vary = false;
        for (std::size_t other = 0; other < commonest.size(); ++other) {
            if (commonest[other].size() < tuning::varied_values) continue;
            const std::vector<tally> beside = ranked(other, [&, this](std::size_t r) {
                return values_.shared(column(f)[r]) == outlier.entry;
            });
            if (beside.empty()) continue;
            const bool prevails = 2 * beside[0].rows > outlier.rows;
            if (fields_[other].kind == field_kind::name ||
                fields_[other].kind == field_kind::text) {
                has_names = true;
                names_vary = names_vary || !prevails;
            }
            const auto whole = std::ranges::find(commonest[other], beside[0].entry, &tally::entry);
            if (prevails && whole != commonest[other].end() && 2 * beside[0].rows > whole->rows)
                together.emplace_back(other, whole->entry);
        }
        if (has_names && !names_vary) return;
        for (const auto& [field, entry] : together)
            found_[field][entry] = static_cast<u32>(
                sum_over(ranks(), static_cast<u64>(std::ranges::count(column(field), entry,
                                                                      std::cref(values_.shared)))));
    }

    const schema& fields_;
    const dictionary& values_;
    std::span<u32> entries_;
    const std::vector<bool>& is_counted_;
    std::vector<std::map<u32, u32>> found_; // for each field, the rows of each stand-in
};

} // namespace weft::linkage::detail
