#pragma once

#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

template <class T, class Number>
struct sequence_term {
    using is_lanewise = void;
    Number start, step;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return weft::cast<T>(start + step * i);
    }
};

/// The terms only rise or only fall, so the first and the last tell whether all fit in a `T`.
template <class T, class Start, class Step>
void require_terms_fit(std::size_t n, Start start, Step step) {
    __extension__ __int128 rise = 0;
    T term{};
    if (n > 0 &&
        (__builtin_add_overflow(+start, 0, &term) || __builtin_mul_overflow(+step, n - 1, &rise) ||
         __builtin_add_overflow(+start, rise, &term)))
        throw invalid_argument(message("sequence: ", n, " terms from ", +start, " in steps of ",
                                       +step, " do not fit in ", type_name<T>()));
}

} // namespace detail

/// `out[i] = start + i * step`. Unsigned integers wrap around, and a term that a signed output
/// cannot hold is an error. A floating term is computed from `i`, so no error builds up.
template <class System, output_on<System> Out, class Start = int, class Step = int>
void sequence(Out out, size_on<System> n, Start start = 0, Step step = 1) {
    using given = detail::wider<Start, Step>;
    using term = detail::written_as<given, Out>;
    static_assert(std::is_arithmetic_v<given> && std::is_arithmetic_v<term>,
                  "a sequence consists of numbers");
    constexpr bool is_exact = std::integral<given> && std::integral<term>;
    using word = std::conditional_t<sizeof(term) <= 4, std::uint32_t, std::uint64_t>;
    using real = std::conditional_t<std::integral<given>, term, detail::wider<given, term>>;
    using number = std::conditional_t<is_exact, word, real>;

    const counting_iterator<number> indices(0);
    detail::require_one_to_one<System>("sequence", indices, n, out);
    if constexpr (is_exact && std::is_signed_v<term>)
        detail::require_terms_fit<term>(n.bound(), start, step);
    const detail::sequence_term<term, number> term_at{static_cast<number>(start),
                                                      static_cast<number>(step)};
    parallel<System>::transform(indices, n, out, term_at);
}

} // namespace weft
