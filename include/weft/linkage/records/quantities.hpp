// Dates, times, numbers and places, from normalised text. What cannot be read gives nothing.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <string_view>
#include <system_error>

namespace weft::linkage::detail {

/// Takes pieces off the front of a text.
struct scanner {
    std::string_view rest;

    bool take_one_of(std::string_view characters) {
        const bool found = !rest.empty() && characters.find(rest.front()) != characters.npos;
        rest.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::size_t digits_ahead() const {
        return std::min(rest.find_first_not_of("0123456789"), rest.size());
    }

    /// Up to `most` digits, or -1.
    int take_digits(std::size_t most) {
        const std::size_t count = std::min(digits_ahead(), most);
        int number = -1;
        const std::string_view digits = rest.substr(0, count);
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
        rest.remove_prefix(count);
        return number;
    }

    std::optional<double> take_decimal() {
        if (take_one_of("+") && rest.starts_with('-')) return {};
        double number = 0;
        const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        if (failure != std::errc{} || !std::isfinite(number)) return {};
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        return number + 0.0; // no negative zero
    }
};

/// Three numbers that may or may not be a day of the calendar.
struct date_parts {
    int year, month, day;

    std::optional<i64> days_since_1970() const {
        const std::chrono::year_month_day date(std::chrono::year(year),
                                               std::chrono::month(static_cast<unsigned>(month)),
                                               std::chrono::day(static_cast<unsigned>(day)));
        if (!date.ok()) return {};
        return std::chrono::sys_days(date).time_since_epoch().count();
    }
};

/// 2021-02-03, 20210203, or 3.2.2021 in the given order.
inline std::optional<date_parts> take_date(scanner& in, date_order order) {
    const std::size_t digits = in.digits_ahead();
    const bool year_first = digits >= 4, separated = digits < 8;
    const auto next = [&](std::size_t most) {
        return !separated || in.take_one_of("-/. ") ? in.take_digits(most) : -1;
    };
    const int first = in.take_digits(4), second = next(2);
    const std::size_t before = in.rest.size();
    const int third = next(year_first ? 2 : 4);
    if (first < 0 || second < 0 || third < 0 || digits == 3 ||
        (!year_first && before - in.rest.size() < 5))
        return {};
    if (year_first) return date_parts{first, second, third};
    return order == date_order::day_first ? date_parts{third, second, first}
                                          : date_parts{third, first, second};
}

/// Seconds since midnight UTC, from 14:05, 14:05:09.25 or 14:05+01:00. Fractions are dropped.
inline std::optional<i64> take_time(scanner& in) {
    const int hours = in.take_digits(2);
    in.take_one_of(":");
    const int minutes = in.take_digits(2),
              seconds = in.take_one_of(":") || in.digits_ahead() > 0 ? in.take_digits(2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60)
        return {};
    if (in.take_one_of(".,")) in.rest.remove_prefix(in.digits_ahead());
    in.take_one_of(" ");

    const bool west = in.rest.starts_with('-');
    int offset = 0;
    if (in.take_one_of("+-")) {
        const int offset_hours = in.take_digits(2);
        in.take_one_of(":");
        const int offset_minutes = std::max(in.take_digits(2), 0);
        if (offset_hours < 0 || offset_hours > 23 || offset_minutes > 59) return {};
        offset = 60 * offset_hours + offset_minutes;
    } else if (in.rest == "utc" || in.rest == "gmt") {
        in.rest = {};
    } else {
        in.take_one_of("z");
    }
    return 3600 * hours + 60 * (minutes + (west ? offset : -offset)) + seconds;
}

struct moment {
    date_parts date;
    i64 seconds; ///< After the date's midnight in UTC.
};

/// A date, with or without a time.
inline std::optional<moment> read_moment(std::string_view text, date_order order) {
    scanner in{text};
    const auto date = take_date(in, order);
    const auto seconds = in.take_one_of("t ") ? take_time(in) : std::optional<i64>(0);
    if (!date || !seconds || !in.rest.empty()) return {};
    return moment{*date, *seconds};
}

inline constexpr double largest_number = 4e12; ///< The difference of two fits, in millionths.

inline std::optional<double> read_number(std::string_view text) {
    scanner in{text};
    const auto number = in.take_decimal();
    return number && in.rest.empty() && std::abs(*number) <= largest_number ? number : std::nullopt;
}

inline constexpr double earth_centimetres = 637'100'880; ///< Its mean radius.

/// "latitude, longitude" in degrees, as a point on a sphere.
inline std::optional<std::array<i64, 3>> read_place(std::string_view text) {
    scanner in{text};
    const auto north = in.take_decimal();
    while (in.take_one_of(",; ")) {
    }
    const auto east = in.take_decimal();
    if (!north || !east || !in.rest.empty() || std::abs(*north) > 90 || std::abs(*east) > 360)
        return {};
    const double latitude = *north * std::numbers::pi / 180,
                 longitude = *east * std::numbers::pi / 180;
    const double ring = earth_centimetres * std::cos(latitude);
    return std::array<i64, 3>{std::llround(ring * std::cos(longitude)),
                              std::llround(ring * std::sin(longitude)),
                              std::llround(earth_centimetres * std::sin(latitude))};
}

/// The square of the straight line between two points that lie `metres` apart along the sphere.
inline i64 squared_chord(double metres) {
    const double chord = 2 * earth_centimetres *
                         std::sin(std::min(50 * metres / earth_centimetres, std::numbers::pi / 2));
    return std::llround((chord + 2) * (chord + 2)); // the points were rounded
}

} // namespace weft::linkage::detail
