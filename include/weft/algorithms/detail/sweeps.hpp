// What the searches of unsorted elements share. Each host thread or group sweeps a stretch of the
// input, and names one position in it. A second step then chooses among those.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/dispatch/predicates.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace weft::detail {

/// `first[i]`. On scalars, an element in memory is not copied.
WEFT_HOST_CALLS_ALLOWED
template <class In, class Index>
WEFT_HD inline decltype(auto) peek(const In& first, const Index& i) {
    if constexpr (!is_varying<Index> && std::is_reference_v<std::iter_reference_t<In>>)
        return static_cast<const value_of<In>&>(first[static_cast<std::ptrdiff_t>(i)]);
    else
        return read_element<engine_of<Index>>(first, i);
}

template <class System, class In, class Less>
auto order_to_sweep(const In& first, const Less& less) {
    auto order = order_for<value_of<In>>(less);
    require_pure<System, value_of<In>, value_of<In>>(first, order);
    return order;
}

/// How a group sweeps elements of type `T`.
template <class System, class T>
struct group_sweep {
    /// Every Vulkan device allows so many.
    static constexpr unsigned threads = 128;
    /// A thread has 64 bytes on the way, which hides the latency of memory.
    static constexpr unsigned items = std::clamp<std::size_t>(64 / sizeof(T), 1, 16);
    static constexpr unsigned tile = threads * items;
    /// So that a place within a stretch has 32 bits.
    static constexpr std::size_t most_tiles = std::size_t{1} << 19;

    /// How many of the `length` elements from `start` on lie within `n`.
    template <class Start, class Length>
    WEFT_HD static auto size_within(size_on<System> n, const Start& start, const Length& length) {
        const auto left = weft::max(weft::load(n), start) - start;
        return cast<std::uint32_t>(weft::min(left, cast<std::size_t>(length)));
    }

    /// Calls `visit(read(place), place)` for each place below `size`, in rising order within a
    /// thread. Threads that are past the end take the last place again, so no load needs a branch.
    /// Neither function may write, or it is an error that names `Pure`.
    template <class Pure, class Group, class Read, class Visit>
    WEFT_HD static void run(Group group, const count_in<Group>& size, const Read& read,
                            const Visit& visit) {
        count_in<Group> done = 0u;
        const auto place = [&](unsigned k) {
            return weft::min(done + group.thread() + k * threads, size - 1u);
        };
        const auto round = [&] {
            auto loaded = blank_items<decltype(read(done)), items>();
            unrolled<items>([&](unsigned k) { loaded[k] = read(place(k)); });
            unrolled<items>([&](unsigned k) { visit(loaded[k], place(k)); });
            done += unsigned{tile};
        };
        weft::while_([&] { return done < size; }, [&] { without_writes<System, Pure>(round); });
    }
};

} // namespace weft::detail
