#include "dates.hpp"

#include "../words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <span>

namespace linker {
namespace {

constexpr std::array all_orders{date_order::dmy, date_order::mdy, date_order::ymd};

constexpr auto months =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto fillers =
    std::to_array<std::string_view>({"st", "nd", "rd", "th", "of", "the", "monday", "tuesday",
                                     "wednesday", "thursday", "friday", "saturday", "sunday"});

/// The place of a word, which may be cut down to three letters; or the size of the list.
std::size_t place_of(std::string_view word, std::span<const std::string_view> list) {
    return static_cast<std::size_t>(std::ranges::find_if(list,
                                                         [&](std::string_view each) {
                                                             return word.size() >= 3
                                                                        ? each.starts_with(word)
                                                                        : each == word;
                                                         }) -
                                    list.begin());
}

int number_in(std::string_view digits) {
    int number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

struct day {
    int year, month, of_month;

    bool is_possible() const {
        return year < 2200 && month >= 1 && month <= 12 && of_month >= 1 && of_month <= 31;
    }
    bool operator==(const day&) const = default;

    std::string text() const {
        char digits[40];
        std::snprintf(digits, sizeof digits, "%04d-%02d-%02d", year, month, of_month);
        return digits;
    }
};

/// Folded, with the date first and a colon in the time.
std::string tidied(std::string_view cell) {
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

/// A date's parts, before their order is known.
class written_date {
public:
    explicit written_date(std::string_view cell) : text_(tidied(cell)), rest_(text_) {
        while (count_ + (month_ > 0 ? 1 : 0) < 3 && !is_compact())
            if (!take_part()) {
                count_ = 0;
                return;
            }
        if (!rest_.empty() && !(time().find(':') <= 2 || rest_.starts_with('t') ||
                                !is_ascii(rest_[0]) || rest_ == "."))
            count_ = 0;
    }
    written_date(const written_date&) = delete;
    written_date& operator=(const written_date&) = delete;

    explicit operator bool() const { return count_ > 0; }

    /// Whether the spelling leaves the order open.
    bool needs_order() const { return month_ == 0 && (is_compact() || parts_[0].size() <= 2); }
    bool has_short_year() const {
        return std::ranges::all_of(parts_, [](auto part) { return part.size() <= 2; });
    }

    /// Nothing, if the parts have the wrong lengths for that order.
    std::optional<day> read(date_order order) const {
        if (!needs_order()) order = parts_[0].size() > 2 ? date_order::ymd : date_order::dmy;
        const bool year_first = order == date_order::ymd;
        auto [a, b, c] = parts_;
        if (is_compact()) {
            b = a.substr(year_first ? 4 : 2, 2);
            c = a.substr(year_first ? 6 : 4);
            a = a.substr(0, year_first ? 4 : 2);
        } else if (month_ > 0) {
            c = b;
            b = {};
        }
        if (order == date_order::mdy) std::swap(a, b);
        if (year_first) std::swap(a, c);
        if (a.size() > 2 || b.size() > 2 || (c.size() != 2 && c.size() != 4)) return {};
        const int year = number_in(c), century = c.size() == 4 ? 0 : year < 30 ? 2000 : 1900;
        return day{century + year, month_ > 0 ? month_ : number_in(b), number_in(a)};
    }

    bool fits(date_order order) const {
        const auto found = read(order);
        return found && found->is_possible() && (!is_compact() || found->year >= 1600);
    }

    /// On the 24-hour clock, with any zone; empty if there is none.
    std::string time() const {
        std::string clock(rest_.substr(std::min(rest_.find_first_of("0123456789"), rest_.size())));
        const std::size_t noon = std::min(clock.find("am"), clock.find("pm")),
                          colon = clock.find(':');
        if (noon == clock.npos || colon > 2) return clock;
        const int hour = number_in(clock) % 12 + (clock[noon] == 'p' ? 12 : 0);
        return joined(hour, trimmed(clock.substr(colon, noon - colon)), clock.substr(noon + 2));
    }

private:
    bool is_compact() const { return count_ == 1 && month_ == 0 && parts_[0].size() == 8; }

    std::string_view take(bool (*belongs)(char)) {
        const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    bool take_part() {
        take([](char c) {
            return !is_ascii(c) || std::string_view(" -/.,'").find(c) != std::string_view::npos;
        });
        if (const std::string_view digits = take(is_digit); !digits.empty()) {
            parts_.at(count_++) = digits;
            return true;
        }
        const std::string_view word = take(is_letter);
        if (const std::size_t month = place_of(word, months);
            month < months.size() && month_ == 0) {
            month_ = static_cast<int>(month) + 1;
            return true;
        }
        return place_of(word, fillers) < fillers.size();
    }

    std::string text_;
    std::string_view rest_;
    std::array<std::string_view, 3> parts_{};
    std::size_t count_ = 0;
    int month_ = 0;
};

bool is_day_count(std::string_view cell) {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    if (cell.find_first_of(".,") == 5 && is_digits(cell.substr(6))) cell = cell.substr(0, 5);
    return is_digits(cell) && cell.size() <= 5;
}

} // namespace

bool is_written_date(std::string_view cell) {
    const written_date date(cell);
    return date &&
           std::ranges::any_of(all_orders, [&](date_order order) { return date.fits(order); });
}

bool has_time_of_day(std::string_view cell) {
    const written_date date(cell);
    const std::string clock = date ? date.time() : "";
    return clock.substr(0, clock.find_first_of("+-z")).find_first_of("123456789") != clock.npos;
}

date_style::date_style(const cells& column) {
    // Dates with mistakes fit no order, or the wrong one. An order is out if it misfits far more.
    std::array<std::size_t, 3> misfits{};
    std::array<std::optional<std::size_t>, 3> first_apart; // by the order that is not involved
    std::size_t dates = 0, day_counts = 0, years = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const std::string_view cell = trimmed(column[row]);
        if (is_day_count(cell))
            ++(number_in(cell) >= 1000 && number_in(cell) <= 2200 ? years : day_counts);
        const written_date date(cell);
        if (!date) continue;
        ++dates;
        has_short_years = has_short_years || date.has_short_year();
        if (!date.needs_order()) continue;
        const std::array fits{date.fits(date_order::dmy), date.fits(date_order::mdy),
                              date.fits(date_order::ymd)};
        if (std::ranges::count(fits, true) == 0) continue;
        if (fits[0] != fits[1] && !fits[2]) {
            std::optional<std::size_t>& first = fits[0] ? day_first_row : month_first_row;
            if (!first) first = row;
        }
        for (std::size_t k = 0; k < 3; ++k) {
            misfits[k] += fits[k] ? 0 : 1;
            if (!first_apart[k] &&
                date.read(all_orders[(k + 1) % 3]) != date.read(all_orders[(k + 2) % 3]))
                first_apart[k] = row;
        }
    }
    counts_days = day_counts > dates + years;
    const auto best = static_cast<std::size_t>(std::ranges::min_element(misfits) - misfits.begin());
    order = all_orders[best];
    for (std::size_t rival = 0; rival < 3; ++rival)
        if (rival != best && misfits[rival] <= 4 * misfits[best] && !doubtful_row)
            doubtful_row = first_apart[3 - best - rival];
}

std::string date_style::standard(std::string_view cell) const {
    namespace chrono = std::chrono;
    if (counts_days && is_day_count(trimmed(cell))) {
        const chrono::year_month_day date(chrono::sys_days(chrono::year(1899) / 12 / 30) +
                                          chrono::days(number_in(trimmed(cell))));
        return day{int{date.year()}, static_cast<int>(unsigned{date.month()}),
                   static_cast<int>(unsigned{date.day()})}
            .text();
    }
    const written_date date(cell);
    if (!date) return std::string(cell);
    const date_order other = order == date_order::dmy ? date_order::mdy : date_order::dmy;
    const bool is_other = order != date_order::ymd && !date.fits(order) && date.fits(other);
    const auto found = date.read(is_other ? other : order);
    if (!found) return std::string(cell);
    const std::string clock = date.time();
    return clock.empty() ? found->text() : found->text() + ' ' + clock;
}

} // namespace linker
