#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/look_back.hpp>
#include <weft/systems/cuda/slice.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail::cuda_impl {

/// Keeps the places where `pred` holds for the element of `tested`. It copies those of `values`,
/// or, with no `Values`, the tested ones.
template <class Tested, class Pred, class Values, class Out, class Rest = discard_iterator<>>
struct compact_pass {
    using element = value_of<Tested>;
    static constexpr auto shape = tuning::tile_shape_for(staged_bytes<element> + 2);
    using part = slice<shape.items>;
    using summary = std::size_t;
    static constexpr bool is_exact = true;

    struct shared {
        shared_if_small<element, shape.items> elements;
        marked_places<shape.items> kept;
    };

    template <class Elements>
    struct notes {
        Elements elements;
        typename marked_places<shape.items>::marks marks;
        std::size_t total;
    };

    Tested tested;
    Pred pred;
    Values values;
    Out out;
    std::size_t room;
    std::size_t* count;
    rejects<Rest> rest{};

    __device__ static std::size_t fold(std::size_t a, std::size_t b) { return a + b; }

    __device__ auto summarise(const part& own, shared& memory) {
        const auto elements = memory.elements.start(tested, own);
        wait_for_staging();
        const auto marks = memory.kept.mark(
            own, [&](unsigned i) { return static_cast<bool>(pred(element(elements[i]))); });
        return notes<decltype(elements)>{elements, marks, memory.kept.collect(own, marks)};
    }

    template <class Notes>
    __device__ void emit(const part& own, shared& memory, const Notes& found,
                         const std::size_t* before) {
        const std::size_t first = before != nullptr ? *before : 0;
        const auto copy_marked = [&](const auto& to, std::size_t at, std::size_t size,
                                     std::size_t end) {
            const auto fitting = static_cast<unsigned>(at + size <= end ? size : 0);
#pragma unroll 4
            for (unsigned k = this_lane(); k < fitting; k += warp_size) {
                if constexpr (std::is_null_pointer_v<Values>)
                    put(to, at + k, found.elements[memory.kept[k]]);
                else
                    put(to, at + k,
                        element_at<value_of<Values>>(values, own.base + memory.kept[k]));
            }
        };
        copy_marked(out, first, found.total, room);
        if constexpr (!is_discard<Rest>) {
            const auto present = memory.kept.mark(own, [](unsigned) { return true; });
            __syncwarp();
            copy_marked(rest.out, own.base - first,
                        memory.kept.collect(own, present & ~found.marks), rest.room);
        }
        if (own.is_last() && this_lane() == 0) *count = first + found.total;
    }
};

template <class In, class Out, class Pred, class Rest>
void do_copy_if(on<cuda>, In first, size_on<cuda> n, Out out, std::size_t room, Pred& pred,
                std::size_t* count, rejects<Rest> rest) {
    run_pass(cuda_call("copy_if"), n,
             compact_pass<In, Pred, std::nullptr_t, Out, Rest>{first, pred, nullptr, out, room,
                                                               count, rest});
}

/// A tile publishes only when its elements are in shared memory, and writes only when all earlier
/// tiles have published.
template <class It, class Pred>
struct in_place_pass : compact_pass<It, Pred, std::nullptr_t, It> {
    using overwrites_earlier_tiles = void;
};

template <class It, class Pred>
    requires(staged_bytes<value_of<It>> > 0)
void do_keep_if(on<cuda>, It first, size_on<cuda> n, Pred& pred, std::size_t* count) {
    run_pass(cuda_call("remove_if"), n,
             in_place_pass<It, Pred>{{first, pred, nullptr, first, n.bound(), count}});
}

template <class In, class Out, class Flags>
void do_copy_flagged(on<cuda>, In first, size_on<cuda> n, Out out, std::size_t room, Flags flags,
                     std::size_t* count) {
    run_pass(cuda_call("copy_flagged"), n,
             compact_pass<Flags, cast_to<bool>, In, Out>{flags, {}, first, out, room, count});
}

} // namespace weft::detail::cuda_impl
