// A failed check or a printed line, as a lane makes it and as the host reads it.
//
// Lanes pass on only the bits of their values. The host formats them, so the text is the same on
// every system.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/varying.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::detail {

/// A GPU has a mailbox for each kind of report, which only a program that uses it pays for.
enum class channel : std::uint8_t { checks, bounds, lines, arguments };

/// In the order in which the host reads them. A bad argument can cause the other failures.
inline constexpr channel all_channels[] = {channel::lines, channel::arguments, channel::bounds,
                                           channel::checks};

/// How many reports a GPU keeps between two waits. One failure is enough to throw, and the lines
/// take 8 MiB of the host's memory.
WEFT_HD constexpr std::uint32_t mailbox_capacity(channel kind) {
    return kind == channel::lines ? 65536 : 1;
}

/// How to read the bits of a value.
enum class shown : std::uint8_t { nothing, boolean, i32, i64, natural, f32, f64 };

template <class T>
inline constexpr shown shown_as = std::same_as<T, bool>     ? shown::boolean
                                  : std::same_as<T, float>  ? shown::f32
                                  : std::same_as<T, double> ? shown::f64
                                  : std::is_unsigned_v<T>   ? shown::natural
                                  : sizeof(T) == 8          ? shown::i64
                                                            : shown::i32;

/// A plain number or lanes of numbers, with no type narrower than `int` but `bool`.
template <class Value>
using shown_type = std::conditional_t<std::same_as<plain_t<Value>, bool>, bool, promoted<Value>>;

struct report {
    /// As many as keep a report within 128 bytes, a GPU's cache line.
    static constexpr std::size_t most_values = 12;

    const char* text;    ///< With `{}` for each value.
    const char* culprit; ///< On a GPU, the name of the functor, if that is known.
    channel kind;
    shown types[most_values];
    std::uint64_t bits[most_values];

    /// Writes only what the values need, since on a GPU the report lies across the bus.
    template <class... T>
    WEFT_HD void hold(T... values) {
        std::size_t k = 0;
        ((types[k] = shown_as<T>, bits[k++] = bits_of(values)), ...);
    }

    template <class T>
    WEFT_HD static std::uint64_t bits_of(T value) {
        if constexpr (std::integral<T>)
            return static_cast<std::uint64_t>(value);
        else
            return op::reinterpret<std::conditional_t<sizeof(T) == 4, unsigned, std::uint64_t>>{}(
                value);
    }
};

inline std::string spell_value(shown type, std::uint64_t bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    // Systems differ in the sign that they give a NaN.
    const auto real = [](auto x) { return std::isnan(x) ? "nan" : message(x); };
    switch (type) {
    case shown::boolean:
        return low != 0 ? "true" : "false";
    case shown::i32:
        return message(static_cast<std::int32_t>(low));
    case shown::i64:
        return message(static_cast<std::int64_t>(bits));
    case shown::f32:
        return real(std::bit_cast<float>(low));
    case shown::f64:
        return real(std::bit_cast<double>(bits));
    default:
        return message(bits);
    }
}

/// The text of a report, with its values filled in.
inline std::string spell_report(const report& made) {
    std::string spelled;
    std::string_view rest = made.text;
    for (std::size_t k = 0; k < report::most_values && made.types[k] != shown::nothing; ++k) {
        const std::size_t gap = rest.find("{}");
        spelled.append(rest.substr(0, gap)).append(spell_value(made.types[k], made.bits[k]));
        rest.remove_prefix(gap + 2);
    }
    spelled += rest;
    if (made.kind == channel::bounds && made.culprit != nullptr && *made.culprit != '\0')
        spelled.append(", in ").append(made.culprit);
    return spelled;
}

/// A report on any channel but `lines`, on its way to becoming an exception.
struct lane_failure {
    channel kind;
    std::string text;

    [[noreturn]] void raise() const {
        if (kind == channel::arguments) throw invalid_argument(text);
        throw failed_check(text);
    }
};

/// Threads do not cut into each other's lines, and a crash does not lose them.
inline void write_lines(std::string_view lines) {
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::fflush(stdout);
}

/// Prints the lines of a GPU's mailbox, to which lanes have sent `count`. `line(k)` gives one.
template <class Line>
void print_mailbox(std::uint64_t count, const Line& line) {
    constexpr std::uint32_t room = mailbox_capacity(channel::lines);
    std::string lines;
    for (std::uint32_t k = 0; k < count && k < room; ++k)
        lines.append(line(k)) += '\n';
    if (count > room)
        lines += message("weft::print dropped ", count - room, " lines: a device keeps ", room,
                         " between two waits\n");
    write_lines(lines);
}

/// What a report does in one lane of the host.
[[gnu::noinline, gnu::cold]] inline void act_on(report made) {
    if (made.kind == channel::lines) return write_lines(spell_report(made) + '\n');
    const std::string functors = current_rules.call.names(" or ");
    made.culprit = functors.c_str();
    lane_failure{made.kind, spell_report(made)}.raise();
}

/// The `call_notes::report_in_lanes` of a host system, which specialises this if it has lanes.
template <class System>
inline constexpr auto report_in_lanes_of = nullptr;

} // namespace weft::detail
