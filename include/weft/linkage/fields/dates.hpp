// Dates as people write them.
#pragma once

#include <weft/linkage/fields/calendar.hpp>
#include <weft/linkage/spelling.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace weft::linkage::detail {

/// Folded, with the date first and a colon in the time.
inline std::string tidied_date(std::string_view cell) {
    std::string text = folded(cell);
    const std::size_t colon = text.find(':'), last_word = text.rfind(' ');
    if (text.size() == 14 && is_digits(text))
        return text.insert(12, ":").insert(10, ":").insert(8, " ");
    if (colon == text.npos) {
        for (const std::string_view zone : {" utc", " gmt", "z"})
            if (text.ends_with(zone)) text.resize(text.size() - zone.size());
        if (text.ends_with(" am") || text.ends_with(" pm")) text.insert(last_word, ":00");
    } else if (const std::size_t clock = text.rfind(' ', colon);
               is_letter(text[0]) && clock < last_word && last_word + 5 == text.size() &&
               is_digits(text.substr(last_word + 1))) { // sat mar 15 10:00:00 cet 1980
        return text.substr(0, clock) + text.substr(last_word) +
               text.substr(clock, text.find(' ', colon) - clock);
    } else if (const std::size_t zone = text.find(" gmt"); zone != text.npos) { // gmt+0100 (cet)
        text = text.substr(0, text.find(" (", zone)).erase(zone, 4);
    }
    return text;
}

/// A cell that may be a date, before the order of its parts is known.
class written_date {
public:
    /// On the 24-hour clock, with any zone; empty if there is none.
    std::string time;
    /// The cell as a whole number of up to five digits, which may be a spreadsheet's day.
    std::optional<int> day_number;

    written_date() = default;

    explicit written_date(std::string_view cell) : day_number(day_number_in(trimmed(cell))) {
        const std::string text = tidied_date(cell);
        std::string_view rest = text;
        while (count_ + (month_ > 0 ? 1 : 0) < 3 && !is_compact())
            if (!take_part(rest)) {
                count_ = 0;
                return;
            }
        time = time_in(rest);
        if (!rest.empty() && !(time.find(':') <= 2 || rest.starts_with('t') || !is_ascii(rest[0]) ||
                               rest == "." || (rest == ' ' + time && read_time(time))))
            count_ = 0;
    }

    explicit operator bool() const { return count_ > 0; }

    bool is_compact() const { return count_ == 1 && month_ == 0 && parts_[0].digits == 8; }

    /// Whether the spelling leaves the order open.
    bool needs_order() const { return month_ == 0 && (is_compact() || parts_[0].digits <= 2); }
    bool has_short_year() const {
        return std::ranges::all_of(parts_, [](part each) { return each.digits <= 2; });
    }

    /// Nothing, if the parts have the wrong lengths for that order.
    std::optional<date_parts> read(date_order order) const {
        using enum date_order;
        if (!needs_order()) order = parts_[0].digits > 2 ? year_first : day_first;
        part a = parts_[0], b = parts_[1], c = parts_[2];
        if (is_compact()) {
            const int last = order == year_first ? 100 : 10000;
            c = {a.number % last, order == year_first ? 2 : 4};
            b = {a.number / last % 100, 2};
            a = {a.number / last / 100, 6 - c.digits};
        } else if (month_ > 0) {
            c = std::exchange(b, {month_, 2});
        }
        if (order == month_first) std::swap(a, b);
        if (order == year_first) std::swap(a, c);
        if (a.digits > 2 || b.digits > 2 || (c.digits != 2 && c.digits != 4)) return {};
        constexpr int first = tuning::first_short_year;
        return date_parts{c.digits == 4 ? c.number : first + (c.number + 100 - first % 100) % 100,
                          b.number, a.number};
    }

    bool fits(date_order order) const {
        const auto found = read(order);
        return found && found->is_plausible() &&
               (!is_compact() || found->year >= tuning::first_compact_year);
    }

    /// Whether it is another day with day and month the other way round.
    bool is_ambiguous() const {
        using enum date_order;
        return count_ > 0 && fits(day_first) && fits(month_first) &&
               read(day_first) != read(month_first);
    }

    /// Its day in a column of that style. A date that fits only another order is read in that.
    /// `usual` serves one whose year comes last where the column's come first.
    std::optional<date_parts> read(const date_style& style, date_order usual) const {
        using enum date_order;
        if (style.counts_days && day_number) return spreadsheet_day(*day_number);
        if (count_ == 0) return {};
        const date_order order =
            style.order == year_first && !read(year_first) ? usual : style.order;
        if (order == year_first || fits(order)) return read(order);
        if (const auto other = order == day_first ? month_first : day_first; fits(other))
            return read(other);
        const auto compact = is_compact() ? read(year_first) : std::nullopt;
        return compact && compact->has_month_and_day() ? compact : read(order);
    }

private:
    struct part {
        int number = 0, digits = 0;
    };

    static std::optional<int> day_number_in(std::string_view cell) {
        std::string_view digits = cell.substr(cell.starts_with('-') ? 1 : 0);
        if (digits.find_first_of(".,") == 5 && is_digits(digits.substr(6)))
            digits = digits.substr(0, 5);
        return is_digits(digits) && digits.size() <= 5 ? std::optional(number_in(cell))
                                                       : std::nullopt;
    }

    static std::string time_in(std::string_view rest) {
        std::string clock(rest.substr(std::min(rest.find_first_of("0123456789"), rest.size())));
        const std::size_t noon = std::min(clock.find("am"), clock.find("pm")),
                          colon = clock.find(':');
        if (noon == clock.npos || colon > 2) return clock;
        const int hour = number_in(clock) % 12 + (clock[noon] == 'p' ? 12 : 0);
        return message(hour, trimmed(clock.substr(colon, noon - colon)), clock.substr(noon + 2));
    }

    static std::string_view take(std::string_view& rest, bool (*belongs)(char)) {
        const std::string_view taken(rest.begin(), std::ranges::find_if_not(rest, belongs));
        rest.remove_prefix(taken.size());
        return taken;
    }

    /// The place of a word, which may be cut down to three letters; or the size of the list.
    static std::size_t place_of(std::string_view word, std::span<const std::string_view> list) {
        const auto is_it = [&](std::string_view each) {
            return word.size() >= 3 ? each.starts_with(word) : each == word;
        };
        return static_cast<std::size_t>(std::ranges::find_if(list, is_it) - list.begin());
    }

    bool take_part(std::string_view& rest) {
        static constexpr auto months = std::to_array<std::string_view>(
            {"january", "february", "march", "april", "may", "june", "july", "august", "september",
             "october", "november", "december"});
        static constexpr auto fillers = std::to_array<std::string_view>(
            {"st", "nd", "rd", "th", "of", "the", "monday", "tuesday", "wednesday", "thursday",
             "friday", "saturday", "sunday"});

        take(rest, [](char c) {
            return !is_ascii(c) || std::string_view(" -/.,'").find(c) != std::string_view::npos;
        });
        if (const std::string_view digits = take(rest, is_digit); !digits.empty()) {
            parts_.at(count_++) = {number_in(digits), static_cast<int>(digits.size())};
            return true;
        }
        const std::string_view word = take(rest, is_letter);
        if (const std::size_t month = place_of(word, months);
            month < months.size() && month_ == 0) {
            month_ = static_cast<int>(month) + 1;
            return true;
        }
        return place_of(word, fillers) < fillers.size();
    }

    std::array<part, 3> parts_{};
    unsigned count_ = 0;
    int month_ = 0;
};

inline std::string short_years_note() {
    return message("years of two digits, which are read as ", tuning::first_short_year, " to ",
                   tuning::first_short_year + 99);
}

inline constexpr std::array date_orders{date_order::day_first, date_order::month_first,
                                        date_order::year_first};

/// Whether it is a day of the calendar in any order of its parts.
inline bool is_written_date(std::string_view cell) {
    const written_date date(cell);
    return date &&
           std::ranges::any_of(date_orders, [&](date_order order) { return date.fits(order); });
}

/// Whether it is a date with a time of day other than midnight.
inline bool has_time_of_day(std::string_view cell) {
    const written_date date(cell);
    const std::string clock = date ? date.time : "";
    return clock.substr(0, clock.find_first_of("+-z")).find_first_of("123456789") != clock.npos;
}

/// Finds a column's style from its distinct cells, in the order of their first rows.
class date_evidence {
public:
    void add(const written_date& date, std::size_t first_row, std::size_t rows) {
        if (date.day_number)
            (*date.day_number >= tuning::first_bare_year &&
                     *date.day_number <= tuning::last_bare_year
                 ? years_
                 : day_numbers_) += rows;
        if (!date) return;
        dates_ += rows;
        found_.has_short_years = found_.has_short_years || date.has_short_year();
        if (!date.needs_order()) return;
        const std::array fits{date.fits(date_orders[0]), date.fits(date_orders[1]),
                              date.fits(date_orders[2])};
        if (std::ranges::count(fits, true) == 0) return;
        if (fits[0] != fits[1] && !fits[2]) {
            std::optional<std::size_t>& first =
                fits[0] ? found_.day_first_row : found_.month_first_row;
            if (!first) first = first_row;
        }
        for (std::size_t k = 0; k < 3; ++k) {
            misfits_[k] += fits[k] ? 0 : rows;
            if (!first_apart_[k] &&
                date.read(date_orders[(k + 1) % 3]) != date.read(date_orders[(k + 2) % 3]))
                first_apart_[k] = first_row;
        }
    }

    /// Adds that of the rows that follow.
    void add(const date_evidence& later) {
        const auto keep_first = [](std::optional<std::size_t>& row,
                                   std::optional<std::size_t> next) {
            if (!row) row = next;
        };
        dates_ += later.dates_;
        day_numbers_ += later.day_numbers_;
        years_ += later.years_;
        found_.has_short_years = found_.has_short_years || later.found_.has_short_years;
        keep_first(found_.day_first_row, later.found_.day_first_row);
        keep_first(found_.month_first_row, later.found_.month_first_row);
        for (std::size_t k = 0; k < 3; ++k) {
            misfits_[k] += later.misfits_[k];
            keep_first(first_apart_[k], later.first_apart_[k]);
        }
    }

    date_style style() const {
        date_style style = found_;
        style.counts_days = day_numbers_ > dates_ + years_;
        const auto best =
            static_cast<std::size_t>(std::ranges::min_element(misfits_) - misfits_.begin());
        style.order = date_orders[best];
        for (std::size_t other = 0; other < 3; ++other)
            if (other != best && misfits_[other] <= tuning::misfit_ratio * misfits_[best] &&
                !style.doubtful_row)
                style.doubtful_row = first_apart_[3 - best - other];
        return style;
    }

private:
    date_style found_;
    std::array<std::size_t, 3> misfits_{};
    std::array<std::optional<std::size_t>, 3> first_apart_; // by the order that is not involved
    std::size_t dates_ = 0, day_numbers_ = 0, years_ = 0;
};

} // namespace weft::linkage::detail
