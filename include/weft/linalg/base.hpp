// The names that all of linalg uses.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>

#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace weft::linalg {

/// A matrix has no inverse, or its columns are dependent, to working precision.
class singular_matrix : public invalid_argument {
public:
    using invalid_argument::invalid_argument;
};

class not_positive_definite : public invalid_argument {
public:
    using invalid_argument::invalid_argument;
};

enum class layout { column_major, row_major };

/// The half of a matrix that is read, and whether ones stand in for its diagonal.
enum class triangle { lower, upper, unit_lower, unit_upper };

namespace detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using weft::detail::divide_up;
using weft::detail::element_of;
using weft::detail::message;
using weft::detail::range_value;
using weft::detail::system_of;
using weft::detail::system_range;

template <class T>
concept real = weft::detail::one_of<T, float, double>;

/// Of a library's two functions, the one for `T`.
template <real T, class ForFloat, class ForDouble>
constexpr auto typed(ForFloat for_float, ForDouble for_double) {
    if constexpr (std::same_as<T, float>)
        return for_float;
    else
        return for_double;
}

constexpr bool is_lower(triangle part) {
    return part == triangle::lower || part == triangle::unit_lower;
}

constexpr bool is_unit(triangle part) {
    return part == triangle::unit_lower || part == triangle::unit_upper;
}

/// An owner's view of what it holds. It is empty once the owner has been moved from.
template <class View>
struct emptied_by_move : View {
    emptied_by_move(const View& view = {}) : View(view) {}
    emptied_by_move(emptied_by_move&& other) noexcept : View(std::exchange<View>(other, {})) {}

    emptied_by_move& operator=(emptied_by_move&& other) noexcept {
        View::operator=(std::exchange<View>(other, {}));
        return *this;
    }
};

/// The libraries count in `int`.
inline int counted(std::string_view what, std::size_t n) {
    if (n > INT_MAX)
        throw invalid_argument(message("linalg: at most ", INT_MAX, " ", what, ", not ", n));
    return static_cast<int>(n);
}

} // namespace detail
} // namespace weft::linalg
