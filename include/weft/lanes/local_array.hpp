#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

template <class T, std::size_t Size, class Engine>
struct local_elements : Engine::template array<T, Size> {
    local_elements() {} // NOLINT(*-equals-default): nvcc would compile that for the device too
};

template <class T, std::size_t Size>
struct local_elements<T, Size, void> {
    T elements[Size];
};

} // namespace detail

/// `Size` numbers for each lane of `U`, not initialised. Unlike an array of lane values, it takes
/// an index that differs from lane to lane, in `load` and `store`.
template <lane_scalar T, std::size_t Size, class U>
class local_array {
    static_assert(Size * sizeof(T) <= 65536,
                  "a local_array has at most 64 KB: keep more in an allocation");
    using engine = detail::engine_of<U>;

public:
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD local_array() {} // NOLINT(*-equals-default): that would clear it where it has braces
    local_array(const local_array&) = delete;
    local_array& operator=(const local_array&) = delete;

    WEFT_HD static constexpr std::size_t size() { return Size; }

    template <class Index>
    WEFT_HD lane<T, U> read(const Index& index) const {
        if constexpr (std::is_void_v<engine>)
            return own_.elements[static_cast<std::size_t>(index)];
        else
            return {detail::computed{}, detail::op::load_local{}, own_, place(index).storage()};
    }

    template <class Index, class Value>
    WEFT_HD void write(const Index& index, const Value& value) {
        if constexpr (std::is_void_v<engine>)
            own_.elements[static_cast<std::size_t>(index)] = static_cast<T>(value);
        else
            detail::execute<engine>(detail::op::store_local{}, own_, place(index).storage(),
                                    lane<T, U>(value).storage());
    }

private:
    template <class Index>
    WEFT_HD static lane<std::uint32_t, U> place(const Index& index) {
        return index;
    }

    detail::local_elements<T, Size, engine> own_;
};

template <class T, std::size_t Size, class U, detail::index_operand Index>
WEFT_HD inline lane<T, U> load(const local_array<T, Size, U>& from, Index index) {
    return WEFT_IN_BOUNDS(index, Size, from.read(index));
}

template <class T, std::size_t Size, class U, detail::index_operand Index, detail::operand Value>
WEFT_HD inline void store(local_array<T, Size, U>& to, Index index, Value value) {
    WEFT_IN_BOUNDS(index, Size, to.write(index, value));
}

} // namespace weft
