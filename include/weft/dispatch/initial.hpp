// The value that a fold starts from, in the type of its accumulator.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <string_view>
#include <tuple>
#include <utility>

namespace weft::detail {

/// Whether an integer may wrap around before `Op` as well as after it.
template <class Op>
concept is_modular = one_of<typename family<Op>::generic, std::plus<>, std::multiplies<>,
                            std::bit_and<>, std::bit_or<>, std::bit_xor<>>;

template <class Acc, class Op, class T>
void require_init_fits([[maybe_unused]] std::string_view call, [[maybe_unused]] const T& init) {
    if constexpr (is_tuple<Acc> && is_tuple<T>) {
        [&]<std::size_t... k>(std::index_sequence<k...>) {
            (require_init_fits<std::tuple_element_t<k, Acc>, Op>(call, std::get<k>(init)), ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (std::integral<Acc> && !one_of<Acc, T, bool> &&
                         (std::floating_point<T> || (std::integral<T> && !is_modular<Op>))) {
        using exact = long double; // it holds every integer of 64 bits
        using limits = std::numeric_limits<Acc>;
        if (exact(init) >= exact(limits::min()) && exact(init) <= exact(limits::max()) &&
            exact(static_cast<Acc>(init)) == exact(init))
            return;
        throw invalid_argument(message(call, ": init is ", +init, ", but the call folds in ",
                                       type_name<Acc>(), "; give a value of that type"));
    }
}

/// `init` as an `Acc`. It must not wrap around: a -1 would be the maximum of any unsigned numbers.
template <class Acc, class Op, class T>
Acc initial(std::string_view call, const T& init) {
    require_init_fits<Acc, Op>(call, init);
    return static_cast<Acc>(init);
}

} // namespace weft::detail
