// The primitives.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/arguments.hpp>
#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/dispatch/compaction.hpp>
#include <weft/dispatch/counts.hpp>
#include <weft/dispatch/initial.hpp>
#include <weft/dispatch/sorting.hpp>
#include <weft/dispatch/system_list.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/lanes.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/common/sort.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {

/// The primitives of one system, in the calling thread's current `context`.
///
/// Operators must be associative, but need not commute. They and predicates may run more than once
/// for an element, so a store or an atomic in one is an error. So is an iterator that has too
/// little room, or an output that overlaps an input where a call does not allow it. On a GPU, calls
/// queue in order, and only those that return a value are sure to have waited. A `scratch` is
/// resized if it is too small; without one, a pool supplies it.
///
/// A size is a number or a `size_on`, and iterators need room for its bound. A call that returns a
/// count or a fold takes a slot as its last argument to leave that in the system's memory instead.
///
/// This class checks arguments and settles types. systems/contract.hpp states what it then calls.
template <class System>
class parallel {
    using size = size_on<System>;
    using scratch_type = allocation<System, std::uint8_t>;

    template <class Range>
    using allocation_like = allocation<System, detail::range_value<Range>>;

    template <class Keys>
    static constexpr int all_bits = detail::key_bits<detail::range_value<Keys>>;

    using vetting = detail::vetting<System>;

public:
    /// Calls `f(element)` for each element, in no order. `f` may change it through `auto&`.
    template <iterator_on<System> In, class F>
    static void for_each(In first, In last, F f, launch shape = {}) {
        for_each(first, size(detail::checked_distance("for_each", first, last)), std::move(f),
                 shape);
    }

    template <iterator_on<System> In, class F>
    static void for_each(In first, size n, F f, launch shape = {}) {
        static_assert(!detail::shares_words<In>,
                      "the elements of a std::vector<bool> share words, so threads cannot write "
                      "them; to read them, pass cbegin() and cend()");
        detail::require_room("for_each", "the input", first, n.bound());
        const auto in = detail::unwrap(first);
        const detail::rules_scope may_write({});
        do_for_each(vetting(n.bound())
                        .iterator(in)
                        .template visitor<decltype(detail::unwrap(first))>(f)
                        .system(),
                    in, detail::for_system(n), f, shape);
    }

    template <range_on<System> Range, class F>
    static void for_each(Range&& elements, F f, launch shape = {}) {
        const auto view = detail::view_of<System>(elements);
        for_each(view.begin(), view.end(), std::move(f), shape);
    }

    /// Calls `f(i)` for each index `i` of the range, which has the range's type.
    template <class Index, class F>
    static void for_each(index_range<Index> range, F f, launch shape = {}) {
        if (range.last < range.first)
            throw invalid_argument(detail::message("for_each: the range from ", range.first, " to ",
                                                   range.last, " runs backwards"));
        for_each(counting_iterator(range.first), counting_iterator(range.last), std::move(f),
                 shape);
    }

    template <std::integral Index, class F>
    static void for_each(Index n, F f, launch shape = {}) {
        for_each(index_range<Index>{0, n}, std::move(f), shape);
    }

    /// The index is a `std::size_t`. For another type, pass a `counting_iterator` and the size.
    template <class F>
    static void for_each(size n, F f, launch shape = {}) {
        for_each(counting_iterator<std::size_t>(0), n, std::move(f), shape);
    }

    /// `out[i] = f(first[i])`. `out` is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class F>
    static void transform(In first, size n, Out out, F f) {
        detail::require_one_to_one<System>("transform", first, n, out);
        const detail::rules_scope may_write({});
        detail::queue_transform(first, n, out, f);
    }

    template <output_on<System> Out, class T>
    static void fill(Out first, size n, const T& value) {
        using element = detail::written_as<std::decay_t<const T>, Out>;
        const constant_iterator<element> values(static_cast<element>(value));
        detail::require_one_to_one<System>("fill", values, n, first);
        std::identity same;
        const detail::rules_scope may_write({});
        do_transform(vetting(n.bound()).system(), values, detail::for_system(n),
                     detail::unwrap(first), same);
    }

    /// Folds the elements onto `init`, in the wider of its type and theirs, which it returns.
    template <iterator_on<System> In, class T, class Op>
    static auto reduce(In first, size n, const T& init, Op op) {
        using accumulator = detail::wider<detail::value_of<In>, T>;
        static_assert(std::is_convertible_v<T, accumulator>,
                      "the elements do not convert to the type of init: convert them with a "
                      "transform_iterator");
        detail::require_room("reduce", "the input", first, n.bound());
        return detail::folding<System, accumulator>(first, n.bound(), op, [&](auto system) {
            return detail::reduce_and_wait(system, detail::unwrap(first), n,
                                           detail::initial<accumulator, Op>("reduce", init), op);
        });
    }

    /// Writes the fold to `slot[0]` instead, and folds in that type if it is wider still.
    template <iterator_on<System> In, class T, class Op, output_on<System> Slot>
    static void reduce(In first, size n, const T& init, Op op, Slot slot) {
        using accumulator = detail::wider<detail::accumulator<In, Slot>, T>;
        detail::require_room("reduce", "the input", first, n.bound());
        detail::require_room("reduce", "the slot", slot, 1);
        detail::require_count_apart("reduce", n, slot, 1);
        detail::folding<System, accumulator>(first, n.bound(), op, [&](auto system) {
            auto start = detail::initial<accumulator, Op>("reduce", init);
            if (n.bound() == 0)
                detail::put_in_slot<System>(detail::unwrap(slot), std::move(start));
            else
                do_reduce(system, detail::unwrap(first), detail::for_system(n), std::move(start),
                          op, detail::unwrap(slot));
        });
    }

    template <iterator_on<System> In, class T, class Op, class Total>
    static void reduce(In first, size n, const T& init, Op op, result<System, Total>& slot) {
        reduce(first, n, init, std::move(op), slot.begin());
    }

    /// The sum, in the element type. A floating sum has the same bits on every run.
    template <iterator_on<System> In>
    static auto sum(In first, size n) {
        detail::require_room("sum", "the input", first, n.bound());
        return reduce(first, n, detail::value_of<In>{}, std::plus<>{});
    }

    template <iterator_on<System> In>
    static auto sum(In first, size n, scratch_type& scratch) {
        const auto lent = detail::lend("sum", scratch, n.bound(), first);
        return sum(first, n);
    }

    /// Writes the sum to `slot[0]` instead, and adds in the wider of the two types.
    template <iterator_on<System> In, output_on<System> Slot>
    static void sum(In first, size n, Slot slot) {
        detail::require_room("sum", "the input", first, n.bound());
        detail::require_count_apart("sum", n, slot, 1);
        reduce(first, n, detail::value_of<In>{}, std::plus<>{}, slot);
    }

    template <iterator_on<System> In, class Total>
    static void sum(In first, size n, result<System, Total>& slot) {
        sum(first, n, slot.begin());
    }

    /// `out[i]` folds the elements up to `i`, in the wider of the input's and the output's type.
    /// `out` is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class Op>
    static void inclusive_scan(In first, size n, Out out, Op op) {
        using accumulator = detail::accumulator<In, Out>;
        detail::require_one_to_one<System>("inclusive_scan", first, n, out);
        detail::folding<System, accumulator>(first, n.bound(), op, [&](auto system) {
            do_inclusive_scan<accumulator>(system, detail::unwrap(first), detail::for_system(n),
                                           detail::unwrap(out), op);
        });
    }

    /// `out[i]` folds `init` and the elements before `i`. Otherwise as `inclusive_scan`.
    template <iterator_on<System> In, output_on<System> Out, class T, class Op>
    static void exclusive_scan(In first, size n, Out out, const T& init, Op op) {
        using accumulator = detail::accumulator<In, Out>;
        detail::require_one_to_one<System>("exclusive_scan", first, n, out);
        detail::folding<System, accumulator>(first, n.bound(), op, [&](auto system) {
            do_exclusive_scan(system, detail::unwrap(first), detail::for_system(n),
                              detail::unwrap(out),
                              detail::initial<accumulator, Op>("exclusive_scan", init), op);
        });
    }

    /// Copies the elements that satisfy `pred` to `out`, in order, and returns how many.
    /// `out` needs room for that many. It is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class Pred>
    static std::size_t copy_if(In first, size n, Out out, Pred pred) {
        return detail::compact_if(first, n, out, pred, detail::no_slot{});
    }

    /// Leaves the count in `slot`, which may be that of `n`, and returns the size of the output.
    template <iterator_on<System> In, output_on<System> Out, class Pred>
    static size copy_if(In first, size n, Out out, Pred pred, count_slot<System> slot) {
        return detail::compact_if(first, n, out, pred, slot);
    }

    template <iterator_on<System> In, output_on<System> Out, class Pred>
    static std::size_t copy_if(In first, size n, Out out, Pred pred, scratch_type& scratch) {
        const auto lent = detail::lend("copy_if", scratch, n.bound(), first, out);
        return copy_if(first, n, out, std::move(pred));
    }

    /// As `copy_if`, for the elements whose flag converts to true.
    template <iterator_on<System> In, output_on<System> Out, iterator_on<System> Flags>
    static std::size_t copy_flagged(In first, size n, Out out, Flags flags) {
        return detail::compact_flagged(first, n, out, flags, detail::no_slot{});
    }

    template <iterator_on<System> In, output_on<System> Out, iterator_on<System> Flags>
    static size copy_flagged(In first, size n, Out out, Flags flags, count_slot<System> slot) {
        return detail::compact_flagged(first, n, out, flags, slot);
    }

    template <iterator_on<System> In, output_on<System> Out, iterator_on<System> Flags>
    static std::size_t copy_flagged(In first, size n, Out out, Flags flags, scratch_type& scratch) {
        const auto lent = detail::lend("copy_flagged", scratch, n.bound(), first, flags, out);
        return copy_flagged(first, n, out, flags);
    }

    /// Sorts integer or floating keys, stably. The two zeros tie, and NaNs come last in either
    /// order. Temporary allocations are resized to fit.
    template <writable_range_on<System> Keys, sort_order Order = ascending_t>
    static void sort(Keys&& keys, Order order = {}) {
        detail::sort_columns(detail::view_of<System>(keys), no_values{}, {}, all_bits<Keys>, order);
    }

    template <writable_range_on<System> Keys, sort_order Order = ascending_t>
    static void sort(Keys&& keys, allocation_like<Keys>& temp_keys, scratch_type& scratch,
                     Order order = {}) {
        detail::sort_columns(detail::view_of<System>(keys), no_values{},
                             {&temp_keys, nullptr, &scratch}, all_bits<Keys>, order);
    }

    /// Sorts the `n` keys from `first` on. Elements that are not adjacent are sorted in a copy.
    template <output_on<System> Keys, sort_order Order = ascending_t>
    static void sort(Keys first, size n, Order order = {}) {
        detail::sort_keys(first, n, order);
    }

    /// As `sort`, and moves each value with its key. Of an unsigned key, only the low
    /// `num_key_bits` count.
    template <writable_range_on<System> Keys, writable_range_on<System> Values,
              sort_order Order = ascending_t>
    static void sort_by_key(Keys&& keys, Values&& values, int num_key_bits = all_bits<Keys>,
                            Order order = {}) {
        detail::sort_columns(detail::view_of<System>(keys), detail::view_of<System>(values), {},
                             num_key_bits, order);
    }

    template <writable_range_on<System> Keys, writable_range_on<System> Values, sort_order Order>
    static void sort_by_key(Keys&& keys, Values&& values, Order order) {
        sort_by_key(keys, values, all_bits<Keys>, order);
    }

    template <writable_range_on<System> Keys, writable_range_on<System> Values,
              sort_order Order = ascending_t>
    static void sort_by_key(Keys&& keys, Values&& values, allocation_like<Keys>& temp_keys,
                            allocation_like<Values>& temp_values, scratch_type& scratch,
                            int num_key_bits = all_bits<Keys>, Order order = {}) {
        detail::sort_columns(detail::view_of<System>(keys), detail::view_of<System>(values),
                             {&temp_keys, &temp_values, &scratch}, num_key_bits, order);
    }

    template <writable_range_on<System> Keys, writable_range_on<System> Values, sort_order Order>
    static void sort_by_key(Keys&& keys, Values&& values, allocation_like<Keys>& temp_keys,
                            allocation_like<Values>& temp_values, scratch_type& scratch,
                            Order order) {
        sort_by_key(keys, values, temp_keys, temp_values, scratch, all_bits<Keys>, order);
    }

    /// The values may be several columns, in a `zip_iterator`.
    template <output_on<System> Keys, output_on<System> Values, sort_order Order = ascending_t>
    static void sort_by_key(Keys keys, size n, Values values,
                            int num_key_bits = detail::key_bits<detail::value_of<Keys>>,
                            Order order = {}) {
        detail::sort_pairs(keys, n, values, num_key_bits, order);
    }

    template <output_on<System> Keys, output_on<System> Values, sort_order Order>
    static void sort_by_key(Keys keys, size n, Values values, Order order) {
        sort_by_key(keys, n, values, detail::key_bits<detail::value_of<Keys>>, order);
    }

    template <writable_range_on<System> Keys, class... Columns, sort_order Order = ascending_t>
    static void sort_by_key(Keys&& keys, zip_iterator<Columns...> values,
                            int num_key_bits = all_bits<Keys>, Order order = {}) {
        const auto view = detail::view_of<System>(keys);
        sort_by_key(view.begin(), size(view.size()), values, num_key_bits, order);
    }

    template <writable_range_on<System> Keys, class... Columns, sort_order Order>
    static void sort_by_key(Keys&& keys, zip_iterator<Columns...> values, Order order) {
        sort_by_key(keys, values, all_bits<Keys>, order);
    }

    /// For each run of keys that compare equal, writes its first key and the fold of its values,
    /// in the wider of their type and the output's. Returns the number of runs. The outputs need
    /// room for that many and must not overlap the inputs.
    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static std::size_t reduce_by_key(Keys keys, size n, Values values, OutKeys out_keys,
                                     OutValues out_values, Op op) {
        return detail::fold_runs(keys, n, values, out_keys, out_values, op, detail::no_slot{});
    }

    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static size reduce_by_key(Keys keys, size n, Values values, OutKeys out_keys,
                              OutValues out_values, Op op, count_slot<System> slot) {
        return detail::fold_runs(keys, n, values, out_keys, out_values, op, slot);
    }

    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static std::size_t reduce_by_key(Keys keys_first, Keys keys_last, Values values,
                                     OutKeys out_keys, OutValues out_values, Op op) {
        const std::size_t n = detail::checked_distance("reduce_by_key", keys_first, keys_last);
        return reduce_by_key(keys_first, size(n), values, out_keys, out_values, std::move(op));
    }

    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static std::size_t reduce_by_key(Keys keys_first, Keys keys_last, Values values,
                                     OutKeys out_keys, OutValues out_values, scratch_type& scratch,
                                     Op op) {
        const std::size_t n = detail::checked_distance("reduce_by_key", keys_first, keys_last);
        const auto lent =
            detail::lend("reduce_by_key", scratch, n, keys_first, values, out_keys, out_values);
        return reduce_by_key(keys_first, keys_last, values, out_keys, out_values, std::move(op));
    }

    /// The same, after resizing both outputs to the size of the input.
    template <range_on<System> Keys, range_on<System> Values, class OutKey, class OutValue,
              class Op>
    static std::size_t reduce_by_key(Keys&& keys, Values&& values,
                                     allocation<System, OutKey>& out_keys,
                                     allocation<System, OutValue>& out_values, Op op) {
        const auto key_view = detail::view_of<System>(keys);
        const auto value_view = detail::view_of<System>(values);
        detail::fit_outputs(key_view, value_view, out_keys, out_values);
        return reduce_by_key(key_view.begin(), key_view.end(), value_view.begin(), out_keys.begin(),
                             out_values.begin(), std::move(op));
    }

    template <range_on<System> Keys, range_on<System> Values, class OutKey, class OutValue,
              class Op>
    static std::size_t
    reduce_by_key(Keys&& keys, Values&& values, allocation<System, OutKey>& out_keys,
                  allocation<System, OutValue>& out_values, scratch_type& scratch, Op op) {
        const auto key_view = detail::view_of<System>(keys);
        const auto value_view = detail::view_of<System>(values);
        detail::fit_outputs(key_view, value_view, out_keys, out_values);
        return reduce_by_key(key_view.begin(), key_view.end(), value_view.begin(), out_keys.begin(),
                             out_values.begin(), scratch, std::move(op));
    }

    /// As `reduce_by_key`, with the length of each run as its value. A length that its integer
    /// type cannot hold is an error. If the lengths are discarded, `out_keys` may be `first`.
    template <iterator_on<System> In, output_on<System> OutKeys, output_on<System> OutLengths>
    static std::size_t run_length_encode(In first, size n, OutKeys out_keys,
                                         OutLengths out_lengths) {
        return detail::encode_runs(first, n, out_keys, out_lengths, detail::no_slot{});
    }

    template <iterator_on<System> In, output_on<System> OutKeys, output_on<System> OutLengths>
    static size run_length_encode(In first, size n, OutKeys out_keys, OutLengths out_lengths,
                                  count_slot<System> slot) {
        return detail::encode_runs(first, n, out_keys, out_lengths, slot);
    }

    template <iterator_on<System> In, output_on<System> OutKeys, output_on<System> OutLengths>
    static std::size_t run_length_encode(In first, size n, OutKeys out_keys, OutLengths out_lengths,
                                         scratch_type& scratch) {
        const auto lent =
            detail::lend("run_length_encode", scratch, n.bound(), first, out_keys, out_lengths);
        return run_length_encode(first, n, out_keys, out_lengths);
    }

    /// Waits for all queued calls, and throws if one of them failed.
    static void synchronize() { context<System>::current().synchronize(); }

    /// Throws if a queued call is known to have failed. It does not wait.
    static void check_errors() { detail::current_driver<System>().check_errors(); }

    static weft::capabilities capabilities() { return context<System>::current().capabilities(); }

private:
    using no_values = pointer<System, detail::no_value>;
};

} // namespace weft
