// Finds the columns of one table that hold the parts of what another has in one column.
#pragma once

#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/cells.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// How often a row of a column has each word.
class word_rates {
public:
    double per_row = 0;

    word_rates(const column_view& whole, const share& rows) {
        const std::vector<std::size_t> own = every(rows, rows.total() / tuning::rows_for_words + 1);
        const packed_strings column = gathered_text(rows.ranks(), own.size(), [&](std::size_t k) {
            return whole[own[k]].size() <= tuning::longest_identifier ? whole[own[k]] : "";
        });
        const double each = 1 / static_cast<double>(column.size());
        for (std::size_t row = 0; row < column.size(); ++row)
            if (!is_missing(column[row]))
                for (const std::u32string& word :
                     split(words_in(normal_codes(column[row])), is_blank)) {
                    rates_[hash_of(std::u32string_view(word), 1)] += each;
                    per_row += each;
                }
    }

    /// The share of its words that the other column has as often.
    double share_within(const word_rates& whole) const {
        double shared = 0;
        for (const auto& [word, rate] : rates_)
            if (const auto found = whole.rates_.find(word); found != whole.rates_.end())
                shared += std::min(rate, found->second);
        return per_row > 0 ? shared / per_row : 0;
    }

private:
    std::map<u32, double> rates_;
};

/// Three neighbouring columns of whole numbers, as the places of the year, the month and the day.
inline std::optional<std::vector<std::size_t>> date_columns(const named_columns& table) {
    enum part : std::uint8_t { year, month, day, none };
    const std::vector<std::size_t> own = every(table.rows(), 1, tuning::sampled_values);
    const auto part_in = [&](const column_view& column) {
        std::array<u64, none + 1> counts{};
        for (const std::size_t row : own)
            if (const std::string_view cell = without_zero_fraction(column[row]);
                !is_missing(cell)) {
                const int n = is_digits(cell) ? number_in(cell) : 0;
                ++counts[n >= tuning::first_compact_year && n <= tuning::last_year ? year
                         : n < 1 || n > 31                                         ? none
                         : n <= 12                                                 ? month
                                                                                   : day];
            }
        add_up(table.ranks, counts);
        std::array<double, none + 1> rows{};
        std::ranges::copy(counts, rows.begin());
        const double some =
            tuning::telling_share * (rows[year] + rows[month] + rows[day] + rows[none]);
        return rows[none] >= some  ? none
               : rows[year] > some ? year
               : rows[day] > some  ? day
                                   : month;
    };
    std::vector<part> parts;
    for (std::size_t k = 0; k < table.columns.size(); ++k) {
        parts.push_back(part_in(table.columns[k]));
        if (k < 2 ||
            !std::ranges::is_permutation(std::span(parts).last(3), std::array{year, month, day}))
            continue;
        std::vector<std::size_t> places(3);
        for (std::size_t place = k - 2; place <= k; ++place)
            places[parts[place]] = place;
        return places;
    }
    return {};
}

} // namespace weft::linkage::detail
