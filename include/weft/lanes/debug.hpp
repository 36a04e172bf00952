// Checking and printing from within a functor. Neither counts as a write, so pure functors may too.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/mailbox.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/report.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// Makes a report in each active lane. To an engine of the host that is an atomic, which it runs
/// lane by lane. An engine that writes code specialises this.
template <class Engine>
struct reporter {
    template <class... T>
    struct in_one_lane {
        channel kind;
        const char* text;

        template <class... Numbers>
        int operator()(int&, Numbers... values) const {
            report made{text, nullptr, kind, {}, {}};
            made.hold(static_cast<T>(values)...);
            act_on(made);
            return 0;
        }
    };

    template <class... Values>
    static void send(channel kind, const char* text, const Values&... values) {
        int unused = 0;
        execute<Engine>(in_one_lane<shown_type<Values>...>{kind, text}, &unused,
                        varying<int, Engine>(0).storage(),
                        as_lanes<promoted<Values>, Engine>(values).storage()...);
    }
};

/// Plain values do not tell what runs the functor, but the call has left a note of that.
template <>
struct reporter<void> {
    template <class... Values>
    [[gnu::noinline, gnu::cold]] static void send(channel kind, const char* text,
                                                  Values... values) {
        if (current_rules.idle) return;
        report made{text, nullptr, kind, {}, {}};
        made.hold(static_cast<shown_type<Values>>(values)...);
        const auto in_lanes = current_rules.call.report_in_lanes;
        in_lanes != nullptr ? in_lanes(made) : act_on(made);
    }
};

WEFT_HOST_CALLS_ALLOWED
template <channel Kind, class Engine, class... Values>
WEFT_HD inline void send_report(const char* text, const Values&... values) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_void_v<Engine>)
        post<Kind>(text, static_cast<shown_type<Values>>(values)...);
#else
    reporter<Engine>::send(Kind, text, values...);
#endif
}

template <channel Kind, class Condition>
WEFT_HD inline void report_unless(const Condition& condition, const char* text) {
    using engine = engine_of<Condition>;
    if constexpr (std::is_void_v<engine>) {
        if (!condition) [[unlikely]]
            send_report<Kind, void>(text);
    } else {
        weft::if_(!condition, [&] { send_report<Kind, engine>(text); });
    }
}

/// As `check`, for an argument that only a kernel can judge. It gives an `invalid_argument`.
template <class Condition>
WEFT_HD inline void check_argument(const Condition& condition, const char* text) {
    report_unless<channel::arguments>(condition, text);
}

/// Not `constexpr`, so that a compiler stops at it and quotes its name.
WEFT_HD inline void print_needs_one_pair_of_braces_for_each_value() {}

/// A string literal with `{}` for each of the values.
template <class... Values>
struct print_format {
    WEFT_HD consteval print_format(const char* literal) : text(literal) {
        std::size_t gaps = 0;
        for (; *literal != '\0'; ++literal)
            gaps += literal[0] == '{' && literal[1] == '}' ? 1 : 0;
        if (gaps != sizeof...(Values)) print_needs_one_pair_of_braces_for_each_value();
    }

    const char* text;
};

} // namespace detail

/// If `condition` fails in an active lane, throws a `failed_check` with `text`, a string literal:
/// on the host at once, and on a GPU by the next wait. There the lane runs on.
template <detail::operand Condition>
WEFT_HD inline void check(Condition condition, const char* text) {
    detail::report_unless<detail::channel::checks>(condition, text);
}

/// Prints a line for each active lane to standard output, by the next wait. Each `{}` of `format`
/// stands for the next value.
template <detail::operand... Values>
WEFT_HD inline void print(detail::print_format<std::type_identity_t<Values>...> format,
                          Values... values) {
    static_assert(sizeof...(Values) <= detail::report::most_values,
                  "weft::print takes at most 12 values");
    static_assert((lane_scalar<detail::promoted<Values>> && ...),
                  "weft::print takes bool, integers of 8 to 64 bits, float and double");
    detail::send_report<detail::channel::lines, detail::engine_of<Values...>>(format.text,
                                                                              values...);
}

} // namespace weft
