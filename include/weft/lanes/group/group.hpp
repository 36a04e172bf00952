// Threads that work together.
//
// A system supplies a class `Threads`, which stands for the lanes that are running the functor:
//
//     system                           its tag
//     engine                           their lane engine, or `void` for scalars
//     thread(), index(), count()       as lanes of `uint32_t`
//     subgroup_size()
//     barrier(site)                    `site` tells barriers apart
//     ballot(condition), shuffle(number, lane)
//     wraps_lanes                      optional: `shuffle` takes any lane, modulo the size
//     cells<T>                         the elements of a shared array: a `T*`, or else with
//                                      static read(cells, index, 0), write(cells, index, 0, value)
//     scratch<T>(size)                 cells for a fold; all calls may get the same ones
//     refuse_staging()                 ends the kernel with that error
//     atomic(op, cells, index, operands...)   static
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/lanes/group/shared_array.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {

/// What a system allows one group.
struct group_limits {
    unsigned threads;
    std::size_t shared_bytes; ///< For its `shared` arrays together.
};

namespace detail {

// Macros, since device code can take a literal but no constant of the host.
#define WEFT_DIVERGENT_BARRIER                                                                     \
    "the threads of a group may disagree on reaching a barrier, a ballot, a shuffle or a "         \
    "cooperative call: move it out of the if_, while_, && or || whose condition differs among "    \
    "them"

#define WEFT_SMALL_STAGING                                                                         \
    "a cooperative call needs a shared array with room for all items of all threads"

/// The shared memory that a system sets aside for `group::scratch`, beyond its `shared_bytes`.
inline constexpr std::size_t group_scratch_bytes = 1024;

} // namespace detail

/// One group of a `for_each_group`, as its threads see it. `weft::lane<T, Group>` is a `T` in each.
///
/// All threads must reach each barrier, ballot and shuffle together.
template <unsigned Size, class Threads>
class group {
    template <class T>
    using lanes = detail::lane_on<T, typename Threads::engine>;
    using number = lanes<std::uint32_t>;

public:
    WEFT_HD explicit group(Threads& threads) : threads_(&threads) {}

    /// The threads in the group.
    WEFT_HD static constexpr unsigned size() { return Size; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE number thread() const { return threads_->thread(); }

    /// Which group this is, of `count()`.
    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE number index() const { return threads_->index(); }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE number count() const { return threads_->count(); }

    /// Waits for all threads, after which each sees what the others wrote to shared memory.
    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE void barrier(int site = __builtin_LINE()) const { threads_->barrier(site); }

    /// A power of two from 1 to 32. A subgroup is that many consecutive threads.
    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE unsigned subgroup_size() const { return threads_->subgroup_size(); }

    WEFT_HD number subgroup() const { return thread() / subgroup_size(); }

    /// The thread's number in its subgroup.
    WEFT_HD number lane() const { return thread() % subgroup_size(); }

    /// Bit `k` says whether `condition` holds in lane `k` of this thread's subgroup.
    WEFT_HOST_CALLS_ALLOWED
    WEFT_INLINE number ballot(const lanes<bool>& condition) const {
        return threads_->ballot(condition);
    }

    /// The `value` of lane `from`, modulo the subgroup's size: a number, a tuple or a struct.
    template <class Value>
    WEFT_HD auto shuffle(const Value& value, const number& from) const {
        using result = lanes<detail::plain_t<Value>>;
        const auto own = detail::as_item<result>(value);
        number source = from;
        if constexpr (!requires { Threads::wraps_lanes; }) source %= subgroup_size();
        if constexpr (detail::lane_value<detail::plain_t<Value>>)
            return detail::from_numbers<result>(
                [&](auto k) { return this->shuffle_number(detail::number_at(k, own), source); });
        else
            return shuffle_number(own, source);
    }

    /// `first[index + ahead]`, of any iterator on the system. A constant `ahead` costs nothing.
    WEFT_HOST_CALLS_ALLOWED
    template <class It, class Index>
    WEFT_INLINE auto read(const It& first, Index index, unsigned ahead = 0) const {
        require_access<It, Index>();
        return detail::read_element<typename Threads::engine>(first, number(index), ahead);
    }

    /// `first[index + ahead] = value`.
    WEFT_HOST_CALLS_ALLOWED
    template <class It, class Index, class Value>
    WEFT_INLINE void write(const It& first, Index index, Value value, unsigned ahead = 0) const {
        if constexpr (!detail::is_discard<It>) {
            require_access<It, Index>();
            detail::write_element<typename Threads::engine>(first, number(index), value, ahead);
        }
    }

    // The next two serve the cooperative calls.

    WEFT_HOST_CALLS_ALLOWED
    template <std::size_t Items, class Lanes, class T>
    WEFT_INLINE void require_staging(shared_array<T, Threads> staging) const {
        static_assert(std::same_as<detail::plain_t<Lanes>, T>,
                      "a cooperative call needs a shared array of the type of its items");
        if (staging.size() < Items * Size) threads_->refuse_staging();
    }

    /// Passes a barrier, and lends an element for each subgroup until the next such call.
    WEFT_HOST_CALLS_ALLOWED
    template <class T>
    WEFT_INLINE shared_array<T, Threads> scratch() const {
        static_assert(sizeof(T) <= 256, "a group reduces or scans values of at most 256 bytes");
        barrier();
        const unsigned subgroups = Size / subgroup_size();
        return {threads_->template scratch<T>(subgroups), subgroups};
    }

private:
    template <class It, class Index>
    WEFT_HD static constexpr void require_access() {
        static_assert(iterator_on<It, typename Threads::system>,
                      "a group reads and writes through an iterator on its own system, such as the "
                      "begin() of a weft::pointer");
        using index = detail::plain_t<Index>;
        static_assert(std::is_unsigned_v<index> && sizeof(index) <= 4,
                      "a group's index into an iterator is a std::uint32_t: to reach back or "
                      "further, move the iterator");
    }

    WEFT_HOST_CALLS_ALLOWED
    template <class Number>
    WEFT_INLINE Number shuffle_number(const Number& x, const number& source) const {
        return threads_->shuffle(x, source);
    }

    Threads* threads_;
};

template <unsigned Size, class Threads>
struct detail::engine<group<Size, Threads>> {
    using type = typename Threads::engine;
};

} // namespace weft
