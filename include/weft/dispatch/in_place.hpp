// Compaction onto its own input.
//
// A tile's results land in earlier tiles, which other threads may still be reading. So they go to
// temporary memory first, and are then copied back.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/context.hpp>
#include <weft/core/copy.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// An output whose columns temporary memory can stand in for.
template <class Out>
inline constexpr bool can_be_staged =
    std::is_trivially_copyable_v<value_of<Out>> && alignof(value_of<Out>) <= allocation_alignment;
template <class... Outs>
inline constexpr bool can_be_staged<zip_iterator<Outs...>> = (can_be_staged<Outs> && ...);

/// Memory with a column for each of `Out`. For pointers, the same kernel writes to either.
template <class System, class Out>
struct staged_output : staged_output<System, value_of<Out>*> {
    using staged_output<System, value_of<Out>*>::staged_output;
};

template <class System, class T>
struct staged_output<System, discard_iterator<T>> {
    explicit staged_output(std::size_t) {}
    discard_iterator<T> begin(discard_iterator<T>) const { return {}; }
    void copy_to(discard_iterator<T>, size_on<System>) const {}
};

template <class System, class T>
struct staged_output<System, T*> {
    temporary<System, T> memory;

    explicit staged_output(std::size_t n) : memory(n) {}
    T* begin(const auto&) const { return memory.data(); }
    void copy_to(T* out, std::size_t n) const
        requires(!host_system<System>) // where a copy takes only one thread
    {
        weft::copy(memory.view().subspan(0, n), pointer<System, T>(out, n));
    }
    template <class Out>
    void copy_to(Out out, size_on<System> n) const {
        std::identity same;
        do_transform(on<System>{}, memory.data(), for_system(n), out, same);
    }
};

template <class System, class... Outs>
struct staged_output<System, zip_iterator<Outs...>> {
    std::tuple<staged_output<System, Outs>...> parts;

    explicit staged_output(std::size_t n) : parts((static_cast<void>(sizeof(Outs*)), n)...) {}
    auto begin(const zip_iterator<Outs...>& out) const {
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return zip_iterator(
                std::make_tuple(std::get<k>(parts).begin(std::get<k>(out.parts()))...));
        }(std::index_sequence_for<Outs...>{});
    }
    template <class Size>
    void copy_to(const zip_iterator<Outs...>& out, Size n) const {
        [&]<std::size_t... k>(std::index_sequence<k...>) {
            (std::get<k>(parts).copy_to(std::get<k>(out.parts()), n), ...);
        }(std::index_sequence_for<Outs...>{});
    }
};

template <class It, class F>
inline constexpr bool can_be_staged<transform_output_iterator<It, F>> = can_be_staged<It>;

/// It holds what the functor gives.
template <class System, class It, class F>
struct staged_output<System, transform_output_iterator<It, F>> {
    staged_output<System, It> results;

    explicit staged_output(std::size_t n) : results(n) {}
    auto begin(const transform_output_iterator<It, F>& out) const {
        return weft::make_transform_output_iterator(results.begin(out.base()), out.functor());
    }
    template <class Size>
    void copy_to(const transform_output_iterator<It, F>& out, Size n) const {
        results.copy_to(out.base(), n);
    }
};

template <class System, class Out, class Compact>
[[gnu::noinline]] auto compact_in_place(std::size_t room, const Out& out, const Compact& compact)
    -> decltype(compact(out)) {
    if constexpr (can_be_staged<Out>) {
        const staged_output<System, Out> staged(std::max<std::size_t>(room, 1));
        const auto count = compact(staged.begin(out));
        staged.copy_to(out, count);
        return count;
    } else if constexpr (host_system<System>) {
        // One thread takes the tiles in order, and never writes ahead of what it has read.
        const auto alone = context<System>(1).make_current();
        return compact(out);
    } else {
        return refuse_overlap("a compaction in place"), std::size_t{0};
    }
}

/// Returns `compact(out)`, which is how many results there are, as a number or a `size_on`. `call`
/// is a `counting_call`.
template <class System, class Call, class Out, class Compact>
auto compact_into(const Call& call, const Out& out, const Compact& compact) {
    return call.in_place() ? compact_in_place<System>(call.room(), out, compact) : compact(out);
}

} // namespace weft::detail
