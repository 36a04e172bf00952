// Memory that the threads of one group share.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <cstdint>

namespace weft {

/// Asks `for_each_group` for `size` elements in each group's shared memory.
template <class T>
struct shared {
    static_assert(detail::lane_value<T> && alignof(T) <= 16,
                  "shared memory holds numbers, and tuples and struct templates of numbers, that "
                  "are aligned to at most 16 bytes");

    std::size_t size;
};

/// What the functor gets for a `shared`: a view for `load`, `store` and the atomics. Its elements
/// are not initialised. `Threads` is the system's, as group.hpp describes it.
template <class T, class Threads>
class shared_array {
    template <class U>
    using lanes = detail::lane_on<U, typename Threads::engine>;
    using cells = typename Threads::template cells<T>;

public:
    using is_shared = void;
    using value_type = T;

    WEFT_HD shared_array(cells elements, std::uint32_t size) : cells_(elements), size_(size) {}

    WEFT_HD std::uint32_t size() const { return size_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE lanes<T> read(const lanes<std::uint32_t>& index) const {
        return Threads::read(cells_, index, 0);
    }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE void write(const lanes<std::uint32_t>& index, const lanes<T>& value) const {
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
    WEFT_IN_BOUNDS(index, to.size(), to.write(index, detail::convert_numbers<lanes>(value)));
}

template <class T, class Threads, detail::index_operand Index>
WEFT_HD inline auto atomic_load(shared_array<T, Threads> from, Index index) {
    return detail::atomic_update(detail::op::atomic_load{}, from, index);
}

} // namespace weft
