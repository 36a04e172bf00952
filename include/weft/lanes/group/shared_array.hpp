// Memory that the threads of one group share.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// `x` as the `Item` that each thread of a group holds: lanes, or any struct on scalars.
template <class Item, class Value>
WEFT_HD inline Item as_item(const Value& x) {
    if constexpr (lane_value<plain_t<Item>>)
        return convert_numbers<Item>(x);
    else
        return static_cast<Item>(x);
}

} // namespace detail

/// Asks `for_each_group` for `size` elements in each group's shared memory.
template <class T>
struct shared {
    static_assert(std::is_trivially_copy_constructible_v<T> && alignof(T) <= 16,
                  "shared memory holds trivially copyable types, and tuples of them, that are "
                  "aligned to at most 16 bytes");

    std::size_t size;
};

/// What the functor gets for a `shared`: a view for `load`, `store` and the atomics. Its elements
/// are not initialised. `Threads` is the system's, as group.hpp describes it.
template <class T, class Threads>
class shared_array {
    using engine = typename Threads::engine;
    static_assert(
        std::is_void_v<engine> || detail::lane_value<T>,
        "on vulkan, shared memory holds numbers, and tuples and struct templates of them");

    template <class U>
    using lanes = detail::lane_on<U, engine>;
    using cells = typename Threads::template cells<T>;

public:
    using is_shared = void;
    using value_type = T;

    WEFT_HD shared_array(cells elements, std::uint32_t size) : cells_(elements), size_(size) {}

    WEFT_HD std::uint32_t size() const { return size_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE lanes<T> read(const lanes<std::uint32_t>& index) const {
        if constexpr (std::is_pointer_v<cells>)
            return detail::read_element<engine>(cells_, index);
        else
            return Threads::read(cells_, index, 0);
    }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE void write(const lanes<std::uint32_t>& index, const lanes<T>& value) const {
        if constexpr (std::is_pointer_v<cells>)
            detail::write_element<engine>(cells_, index, value);
        else
            Threads::write(cells_, index, 0, value);
    }

    WEFT_HOST_CALLS_ALLOWED
    template <class Op, class... Values>
    WEFT_INLINE lanes<T> atomic(Op op, const lanes<std::uint32_t>& index,
                                const Values&... values) const {
        detail::require_atomic_element<T>();
        return Threads::atomic(op, cells_, index, static_cast<lanes<T>>(values)...);
    }

private:
    cells cells_;
    std::uint32_t size_;
};

template <class T, class Threads, detail::index_operand Index>
WEFT_HD inline auto load(shared_array<T, Threads> from, Index index) {
    return WEFT_IN_BOUNDS(index, from.size(), from.read(index));
}

template <class T, class Threads, detail::index_operand Index, class Value>
WEFT_HD inline void store(shared_array<T, Threads> to, Index index, Value value) {
    using lanes = detail::lane_on<T, typename Threads::engine>;
    WEFT_IN_BOUNDS(index, to.size(), to.write(index, detail::as_item<lanes>(value)));
}

template <class T, class Threads, detail::index_operand Index>
WEFT_HD inline auto atomic_load(shared_array<T, Threads> from, Index index) {
    return detail::atomic_update(detail::op::atomic_load{}, from, index);
}

} // namespace weft
