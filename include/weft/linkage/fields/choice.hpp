// A field as the columns that make it.
#pragma once

#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/kinds.hpp>
#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/packed_strings.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/tuning.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace weft::linkage {

struct field_choice {
    field_kind kind;
    /// For each table, the places of the columns whose cells make the value; or none.
    std::vector<std::vector<std::size_t>> columns;
    date_order order = date_order::day_first; ///< As that of a `field`.
};

namespace detail {

inline std::string typed_text(const std::vector<column_view>& parts, std::size_t row) {
    std::string text;
    for (const column_view& part : parts)
        text.append(text.empty() ? "" : " ").append(part.as_typed(row));
    return text;
}

inline bool is_prose(const std::vector<column_view>& parts, const share& rows) {
    std::size_t bytes = 0, filled = 0;
    for (const std::size_t row : every(rows, rows.total() / tuning::rows_for_words + 1)) {
        const std::size_t before = bytes;
        for (const column_view& part : parts)
            bytes += part[row].size();
        filled += bytes > before ? 1 : 0;
    }
    bytes = sum_over(rows.ranks(), bytes);
    return bytes > tuning::longest_identifier * sum_over(rows.ranks(), filled);
}

/// Whether the dates are those of events, such as payments: many rows on few days.
inline bool has_few_days(const std::vector<column_view>& parts, const share& rows) {
    const auto some_distinct = [](const auto& cells) {
        std::unordered_set<std::string_view> seen;
        for (std::size_t k = 0; k < cells.size() && seen.size() <= tuning::most_event_days; ++k)
            seen.insert(cells[k]);
        return std::vector(seen.begin(), seen.end());
    };
    const std::vector<std::string_view> own = some_distinct(parts.at(0));
    const std::size_t days =
        some_distinct(gathered_text(rows.ranks(), own.size(), [&](std::size_t k) {
            return own[k];
        })).size();
    return parts.size() == 1 && days <= tuning::most_event_days && days > 10 &&
           3 * days <= rows.total();
}

/// Two records of an event are dated some days apart, where those of a birth are mistyped.
inline std::vector<level> levels_for_events() {
    std::vector<level> levels{level::equal()};
    for (const int days : {1, 2, 4, 7, 14, 31, 92})
        levels.push_back(level::within(days));
    return levels;
}

/// Any two long texts have a Jaro-Winkler similarity near 0.8, and any two long lists a similar
/// alias, so those slow tests say little. The strictest of each gets a quick stand-in.
inline std::vector<level> levels_for_prose(field_kind kind) {
    constexpr double any_shared = 1e-5; // below one alias in the longest list
    std::vector<level> levels;
    bool has_stand_in = false;
    for (const level& each : default_levels(kind)) {
        if (each.test != level::is_similar && each.test != level::has_similar_part)
            levels.push_back(each);
        else if (!std::exchange(has_stand_in, true))
            levels.push_back(each.test == level::is_similar
                                 ? level::within_edits(tuning::prose_edits)
                                 : level::token_overlap(any_shared));
    }
    return levels;
}

} // namespace detail

/// The cells of one or more columns, with spaces between them.
class joined_column {
public:
    joined_column(std::vector<column_view> parts, field_kind kind) : parts_(std::move(parts)) {
        if (parts_.size() == 1) return;
        const bool needs_all = detail::is(kind, detail::needs_all_parts);
        const auto chunks = detail::chunking{size()}.collect<packed_strings>(
            [&, this](packed_strings& own, std::size_t row) {
                own.push_back(join(row, needs_all));
            });
        joined_ = packed_strings::joined(chunks.size(),
                                         [&](std::size_t k) -> auto& { return chunks[k]; });
    }

    std::size_t size() const { return parts_.at(0).size(); }

    /// Without the parts that are missing.
    std::string_view operator[](std::size_t row) const {
        return parts_.size() == 1 ? parts_[0][row] : joined_[row];
    }

    std::string as_typed(std::size_t row) const { return detail::typed_text(parts_, row); }

    /// The first column's own `settle` decides, if it has one.
    template <class Style>
    bool settles(Style& style) const {
        return parts_[0].settles(style);
    }

private:
    std::string join(std::size_t row, bool needs_all) const {
        std::string value;
        for (const column_view& part : parts_) {
            if (!is_missing(part[row]))
                value.append(value.empty() ? "" : " ")
                    .append(detail::without_zero_fraction(part[row]));
            else if (needs_all)
                return "";
        }
        return value;
    }

    std::vector<column_view> parts_;
    packed_strings joined_;
};

} // namespace weft::linkage
