#pragma once

#include <weft/parallel.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft {
namespace detail {

/// It computes in `Number`, and reads the result as an `Exact` before that becomes a `T`.
template <class T, class Exact, class Number>
struct sequence_term {
    using is_lanewise = void;
    Number start, step;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return weft::cast<T>(weft::cast<Exact>(start + step * i));
    }
};

/// The terms only rise or only fall, so the first and the last tell whether all fit in an integer.
template <class T, class Start, class Step>
bool terms_fit(std::size_t n, Start start, Step step) {
    if constexpr (std::integral<Start> && std::integral<Step>) {
        __extension__ __int128 rise = 0;
        T term{};
        return !__builtin_add_overflow(+start, 0, &term) &&
               !__builtin_mul_overflow(+step, n - 1, &rise) &&
               !__builtin_add_overflow(+start, rise, &term);
    } else {
        const auto fits = [](double term) { // and is exact, which it is only below 2^53
            return std::abs(term) < 0x1p53 &&
                   term > static_cast<double>(std::numeric_limits<T>::min()) - 1 &&
                   term < static_cast<double>(std::numeric_limits<T>::max()) + 1;
        };
        const auto first = static_cast<double>(start);
        return fits(first) && fits(first + static_cast<double>(step) * static_cast<double>(n - 1));
    }
}

} // namespace detail

/// `out[i] = start + i * step`, computed from `i`, so that no error builds up. Integers give exact
/// terms, also in a floating output, and wrap around in an unsigned one. A floating `start` or
/// `step` for an integer output is taken as a `double`. Any other term that an integer output
/// cannot hold is an error.
template <class System, output_on<System> Out, class Start = int, class Step = int>
void sequence(Out out, size_on<System> n, Start start = 0, Step step = 1) {
    using given = detail::wider<Start, Step>;
    using term = detail::written_as<given, Out>;
    static_assert(std::is_arithmetic_v<given> && std::is_arithmetic_v<term>,
                  "a sequence consists of numbers");
    using integer = std::conditional_t<std::integral<term>, term, std::int64_t>;
    using word = std::conditional_t<sizeof(integer) <= 4, std::uint32_t, std::uint64_t>;
    using real = std::conditional_t<std::integral<term>, double, detail::wider<given, term>>;
    using number = std::conditional_t<std::integral<given>, word, real>;
    using exact = std::conditional_t<std::integral<given>, integer, real>;

    const counting_iterator<number> indices(0);
    detail::require_one_to_one<System>("sequence", indices, n, out);
    if constexpr (std::integral<given> ? std::is_signed_v<integer> : std::integral<term>) {
        if (n.bound() > 0 && !detail::terms_fit<integer>(n.bound(), start, step))
            throw invalid_argument(detail::message("sequence: ", n.bound(), " terms from ", +start,
                                                   " in steps of ", +step, " do not fit in ",
                                                   detail::type_name<integer>()));
    }
    const detail::sequence_term<term, exact, number> term_at{static_cast<number>(start),
                                                             static_cast<number>(step)};
    parallel<System>::transform(indices, n, out, term_at);
}

} // namespace weft
