// What `WEFT_CHECK_BOUNDS` puts around each access to memory.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/debug.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/report.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail {

/// Whether `0 <= index < size`. It computes in the index's width, as a device may lack 64 bits.
template <class Index>
WEFT_HD inline auto is_within(const Index& index, std::size_t size) {
    using word = std::make_unsigned_t<promoted<Index>>;
    constexpr auto greatest = static_cast<word>(std::numeric_limits<promoted<Index>>::max());
    const word last = size > greatest ? greatest : static_cast<word>(size - 1);
    return weft::select(size != 0, cast<word>(index) <= last, false);
}

/// What a load gives in a lane that has skipped it.
WEFT_HOST_CALLS_ALLOWED
template <class T>
WEFT_HD inline T skipped() {
    if constexpr (std::is_void_v<T> || std::default_initializable<T>) {
        return T();
    } else {
        struct {
            unsigned char bytes[sizeof(T)];
        } const zeros{};
        return __builtin_bit_cast(T, zeros);
    }
}

/// An engine that checks the index itself. Vulkan traces the load in `i < size && load(p, i)` even
/// where `i` is plain and the condition is false, because `&&` on lanes evaluates both sides. It
/// later drops that unused load, and only it can drop the report too.
template <class Engine>
concept guards_its_own = Engine::traits.records && Engine::traits.may_be_scalar;

/// Runs `access()` in the lanes whose `index` lies within `size` elements. The others report their
/// index, and get zero.
WEFT_HOST_CALLS_ALLOWED
template <class Index, class Access>
WEFT_HD inline auto in_bounds(const Index& index, std::size_t size, const Access& access) {
    using engine = engine_of<Index>;
    using result = decltype(access());
    const char* const text = "index {} is out of bounds for size {}";
    [[maybe_unused]] const auto complain = [&] {
        send_report<channel::bounds, engine>(text, index, size);
    };
    if constexpr (guards_its_own<engine_of<result>>) {
        return reporter<engine_of<result>>::guard(is_within(index, size), access, text, index,
                                                  size);
    } else if constexpr (std::is_void_v<engine>) {
        if (is_within(index, size)) return access();
        complain();
        return skipped<result>();
    } else if constexpr (std::is_void_v<result>) {
        weft::if_(is_within(index, size), access, complain);
    } else {
        result got = skipped<result>();
        weft::if_(is_within(index, size), [&] { got = access(); }, complain);
        return got;
    }
}

} // namespace weft::detail

/// The value of an expression that accesses element `index` of `size`. Without
/// `WEFT_CHECK_BOUNDS` it is only that expression, and costs not even time to compile.
#ifdef WEFT_CHECK_BOUNDS
#define WEFT_IN_BOUNDS(index, size, ...)                                                           \
    ::weft::detail::in_bounds(index, size, [&] { return __VA_ARGS__; })
#else
#define WEFT_IN_BOUNDS(index, size, ...) __VA_ARGS__
#endif
