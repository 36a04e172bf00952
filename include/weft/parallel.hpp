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
#include <weft/core/workspace.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/dispatch/in_place.hpp>
#include <weft/dispatch/sort.hpp>
#include <weft/dispatch/system_list.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/lanes.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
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
/// This class checks arguments and settles types. Each system specialises what follows, through
/// overloads on `detail::on<System>`.
template <class System>
class parallel {
    using workspace = detail::workspace<System>;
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
        static_assert(!std::same_as<In, std::vector<bool>::iterator>,
                      "the elements of a std::vector<bool> share words, so threads cannot write "
                      "them; to read them, pass cbegin() and cend()");
        const std::size_t n = distance("for_each", first, last);
        detail::require_room("for_each", "the input", first, n);
        const auto in = detail::unwrap(first);
        const detail::rules_scope may_write({});
        detail::for_each(
            vetting(n).iterator(in).template visitor<decltype(detail::unwrap(first))>(f).system(),
            in, n, f, shape);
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

    /// `out[i] = f(first[i])`. `out` is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class F>
    static void transform(In first, std::size_t n, Out out, F f) {
        transform_as("transform", first, n, out, f);
    }

    template <output_on<System> Out, class T>
    static void fill(Out first, std::size_t n, const T& value) {
        using element = detail::value_of<Out>;
        std::identity same;
        transform_as("fill", constant_iterator<element>(static_cast<element>(value)), n, first,
                     same);
    }

    /// Folds the elements onto `init`, in the wider of its type and theirs, which it returns.
    template <iterator_on<System> In, class T, class Op>
    static auto reduce(In first, std::size_t n, const T& init, Op op) {
        static_assert(std::is_convertible_v<T, detail::wider<detail::value_of<In>, T>>,
                      "the elements do not convert to the type of init: convert them with a "
                      "transform_iterator");
        return reduce_with("reduce", first, n,
                           static_cast<detail::wider<detail::value_of<In>, T>>(init), op, nullptr);
    }

    /// The sum, in the element type. A floating sum has the same bits on every run.
    template <iterator_on<System> In>
    static auto sum(In first, std::size_t n) {
        return reduce_with("sum", first, n, detail::value_of<In>{}, std::plus<>{}, nullptr);
    }

    template <iterator_on<System> In>
    static auto sum(In first, std::size_t n, scratch_type& scratch) {
        return reduce_with("sum", first, n, detail::value_of<In>{}, std::plus<>{}, &scratch);
    }

    /// `out[i]` folds the elements up to `i`, in the wider of the input's and the output's type.
    /// `out` is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class Op>
    static void inclusive_scan(In first, std::size_t n, Out out, Op op) {
        using accumulator = detail::accumulator<In, Out>;
        detail::require_one_to_one<System>("inclusive_scan", first, n, out);
        workspace scratch;
        folding<accumulator>(first, n, op, [&](auto system) {
            detail::inclusive_scan<accumulator>(system, detail::unwrap(first), n,
                                                detail::unwrap(out), op, scratch);
        });
    }

    /// `out[i]` folds `init` and the elements before `i`. Otherwise as `inclusive_scan`.
    template <iterator_on<System> In, output_on<System> Out, class T, class Op>
    static void exclusive_scan(In first, std::size_t n, Out out, const T& init, Op op) {
        using accumulator = detail::accumulator<In, Out>;
        detail::require_one_to_one<System>("exclusive_scan", first, n, out);
        workspace scratch;
        folding<accumulator>(first, n, op, [&](auto system) {
            detail::exclusive_scan(system, detail::unwrap(first), n, detail::unwrap(out),
                                   static_cast<accumulator>(init), op, scratch);
        });
    }

    /// Copies the elements that satisfy `pred` to `out`, in order, and returns how many.
    /// `out` needs room for that many. It is `first`, or does not overlap the input.
    template <iterator_on<System> In, output_on<System> Out, class Pred>
    static std::size_t copy_if(In first, std::size_t n, Out out, Pred pred) {
        return copy_if_with(first, n, out, pred, nullptr);
    }

    template <iterator_on<System> In, output_on<System> Out, class Pred>
    static std::size_t copy_if(In first, std::size_t n, Out out, Pred pred, scratch_type& scratch) {
        return copy_if_with(first, n, out, pred, &scratch);
    }

    /// As `copy_if`, for the elements whose flag converts to true.
    template <iterator_on<System> In, output_on<System> Out, iterator_on<System> Flags>
    static std::size_t copy_flagged(In first, std::size_t n, Out out, Flags flags) {
        return copy_flagged_with(first, n, out, flags, nullptr);
    }

    template <iterator_on<System> In, output_on<System> Out, iterator_on<System> Flags>
    static std::size_t copy_flagged(In first, std::size_t n, Out out, Flags flags,
                                    scratch_type& scratch) {
        return copy_flagged_with(first, n, out, flags, &scratch);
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

    /// For each run of keys that compare equal, writes its first key and the fold of its values,
    /// in the wider of their type and the output's. Returns the number of runs. The outputs need
    /// room for that many and must not overlap the inputs.
    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static std::size_t reduce_by_key(Keys keys_first, Keys keys_last, Values values,
                                     OutKeys out_keys, OutValues out_values, Op op) {
        return reduce_by_key_with(keys_first, keys_last, values, out_keys, out_values, op, nullptr);
    }

    template <iterator_on<System> Keys, iterator_on<System> Values, output_on<System> OutKeys,
              output_on<System> OutValues, class Op>
    static std::size_t reduce_by_key(Keys keys_first, Keys keys_last, Values values,
                                     OutKeys out_keys, OutValues out_values, scratch_type& scratch,
                                     Op op) {
        return reduce_by_key_with(keys_first, keys_last, values, out_keys, out_values, op,
                                  &scratch);
    }

    /// The same, after resizing both outputs to the size of the input.
    template <range_on<System> Keys, range_on<System> Values, class OutKey, class OutValue,
              class Op>
    static std::size_t reduce_by_key(Keys&& keys, Values&& values,
                                     allocation<System, OutKey>& out_keys,
                                     allocation<System, OutValue>& out_values, Op op) {
        return reduce_columns(detail::view_of<System>(keys), detail::view_of<System>(values),
                              out_keys, out_values, op, nullptr);
    }

    template <range_on<System> Keys, range_on<System> Values, class OutKey, class OutValue,
              class Op>
    static std::size_t
    reduce_by_key(Keys&& keys, Values&& values, allocation<System, OutKey>& out_keys,
                  allocation<System, OutValue>& out_values, scratch_type& scratch, Op op) {
        return reduce_columns(detail::view_of<System>(keys), detail::view_of<System>(values),
                              out_keys, out_values, op, &scratch);
    }

    /// As `reduce_by_key`, with the length of each run as its value. A length that its integer
    /// type cannot hold is an error. If the lengths are discarded, `out_keys` may be `first`.
    template <iterator_on<System> In, output_on<System> OutKeys, output_on<System> OutLengths>
    static std::size_t run_length_encode(In first, std::size_t n, OutKeys out_keys,
                                         OutLengths out_lengths) {
        return run_length_encode_with(first, n, out_keys, out_lengths, nullptr);
    }

    template <iterator_on<System> In, output_on<System> OutKeys, output_on<System> OutLengths>
    static std::size_t run_length_encode(In first, std::size_t n, OutKeys out_keys,
                                         OutLengths out_lengths, scratch_type& scratch) {
        return run_length_encode_with(first, n, out_keys, out_lengths, &scratch);
    }

    /// Waits for all queued calls, and throws if one of them failed.
    static void synchronize() { context<System>::current().synchronize(); }

    /// Throws if a queued call is known to have failed. It does not wait.
    static void check_errors() { detail::current_driver<System>().check_errors(); }

    static weft::capabilities capabilities() { return context<System>::current().capabilities(); }

private:
    using no_values = pointer<System, detail::no_value>;

    template <class It>
    static std::size_t distance(std::string_view call, const It& first, const It& last) {
        if (last - first < 0)
            throw invalid_argument(detail::message(call, ": the end lies ", first - last,
                                                   " elements before the start"));
        return static_cast<std::size_t>(last - first);
    }

    template <class In, class Out, class F>
    static void transform_as(std::string_view call, In first, std::size_t n, Out out, F& f) {
        detail::require_one_to_one<System>(call, first, n, out);
        const detail::rules_scope may_write({});
        detail::transform(
            vetting(n).iterator(first).template function<detail::value_of<In>>(f).system(),
            detail::unwrap(first), n, detail::unwrap(out), f);
    }

    /// Returns `run(system)`, for a primitive that reads `in` and folds with `op`.
    template <class Accumulator, class In, class Op, class Run>
    static auto folding(const In& in, std::size_t n, Op& op, const Run& run) {
        return detail::purely<Op>([&] {
            return run(
                vetting(n).iterator(in).template function<Accumulator, Accumulator>(op).system());
        });
    }

    template <class In, class Accumulator, class Op>
    static Accumulator reduce_with(std::string_view call, In first, std::size_t n, Accumulator init,
                                   Op op, scratch_type* given) {
        detail::require_room(call, "the input", first, n);
        workspace scratch(detail::scratch_apart(call, given, n, first));
        return folding<Accumulator>(first, n, op, [&](auto system) {
            return detail::reduce(system, detail::unwrap(first), n, std::move(init), op, scratch);
        });
    }

    template <class In, class Out, class Pred>
    static std::size_t copy_if_with(In first, std::size_t n, Out out, Pred& pred,
                                    scratch_type* given) {
        const detail::output_limit limit(detail::on<System>{}, "copy_if", first, n, out);
        workspace scratch(detail::scratch_apart("copy_if", given, n, first, out));
        return detail::purely<Pred>([&] {
            const auto system =
                vetting(n).iterator(first).template function<detail::value_of<In>>(pred).system();
            return detail::compact_into<System>(limit, detail::unwrap(out), [&](auto to) {
                return detail::copy_if(system, detail::unwrap(first), n, to, limit.room(), pred,
                                       scratch);
            });
        });
    }

    template <class In, class Out, class Flags>
    static std::size_t copy_flagged_with(In first, std::size_t n, Out out, Flags flags,
                                         scratch_type* given) {
        const zip_iterator inputs(first, flags);
        const detail::output_limit limit(detail::on<System>{}, "copy_flagged", inputs, n, out);
        workspace scratch(detail::scratch_apart("copy_flagged", given, n, inputs, out));
        return detail::purely<Flags>([&] {
            const auto system = vetting(n).iterator(inputs).system();
            return detail::compact_into<System>(limit, detail::unwrap(out), [&](auto to) {
                return detail::copy_flagged(system, detail::unwrap(first), n, to, limit.room(),
                                            detail::unwrap(flags), scratch);
            });
        });
    }

    template <class Keys, class Values, class OutKeys, class OutValues, class Op>
    static std::size_t reduce_by_key_with(Keys first, Keys last, Values values, OutKeys out_keys,
                                          OutValues out_values, Op& op, scratch_type* given) {
        using accumulator = detail::accumulator<Values, OutValues>;
        const std::size_t n = distance("reduce_by_key", first, last);
        const zip_iterator inputs(first, values);
        const detail::output_limit limit(detail::on<System>{}, "reduce_by_key", inputs, n,
                                         zip_iterator(out_keys, out_values));
        if (limit.in_place()) detail::refuse_overlap("reduce_by_key");
        workspace scratch(
            detail::scratch_apart("reduce_by_key", given, n, inputs, out_keys, out_values));
        return limit.admit(folding<accumulator>(inputs, n, op, [&](auto system) {
            return detail::reduce_by_key<accumulator>(
                system, detail::unwrap(first), n, detail::unwrap(values), detail::unwrap(out_keys),
                detail::unwrap(out_values), limit.room(), op, scratch);
        }));
    }

    template <class Keys, class Values, class OutKeys, class OutValues, class Op>
    static std::size_t reduce_columns(Keys keys, Values values, OutKeys& out_keys,
                                      OutValues& out_values, Op& op, scratch_type* given) {
        detail::require_same_size("reduce_by_key", "keys", keys.size(), "values", values.size());
        if (detail::overlaps(keys, out_keys) || detail::overlaps(keys, out_values) ||
            detail::overlaps(values, out_keys) || detail::overlaps(values, out_values))
            detail::refuse_overlap("reduce_by_key");
        out_keys.resize(keys.size());
        out_values.resize(keys.size());
        return reduce_by_key_with(keys.begin(), keys.end(), values.begin(), out_keys.begin(),
                                  out_values.begin(), op, given);
    }

    template <class In, class OutKeys, class OutLengths>
    static std::size_t run_length_encode_with(In first, std::size_t n, OutKeys out_keys,
                                              OutLengths out_lengths, scratch_type* given) {
        using length = detail::value_of<OutLengths>;
        static_assert(std::integral<length> || detail::is_discard<OutLengths>,
                      "run lengths are of an integer type");
        constexpr bool keeps_lengths = !detail::is_discard<OutLengths>;
        const std::string_view call = keeps_lengths ? "run_length_encode" : "unique";
        const detail::output_limit limit(detail::on<System>{}, call, first, n,
                                         zip_iterator(out_keys, out_lengths));
        workspace scratch(detail::scratch_apart(call, given, n, first, out_keys, out_lengths));
        const auto encode = [&](auto to) {
            return detail::purely<In>([&] {
                return detail::run_length_encode<
                    std::conditional_t<sizeof(length) <= 4, std::uint32_t, std::uint64_t>>(
                    vetting(n).iterator(first).system(), detail::unwrap(first), n, to,
                    detail::unwrap(out_lengths), limit.room(), scratch);
            });
        };
        if constexpr (keeps_lengths) {
            if (limit.in_place()) detail::refuse_overlap(call);
            const std::size_t runs = limit.admit(encode(detail::unwrap(out_keys)));
            require_lengths_fit(out_lengths, runs, n);
            return runs;
        } else {
            return detail::compact_into<System>(limit, detail::unwrap(out_keys), encode);
        }
    }

    /// A length that has wrapped around is too small, so the lengths no longer add up to `n`.
    template <class Lengths>
    static void require_lengths_fit(Lengths lengths, std::size_t runs, std::size_t n) {
        using length = detail::value_of<Lengths>;
        if constexpr (sizeof(length) < sizeof(std::int64_t) && std::indirectly_readable<Lengths>) {
            constexpr auto longest = static_cast<std::size_t>(std::numeric_limits<length>::max());
            if (n - runs < longest) return; // each of the other runs has an element
            if (reduce(lengths, runs, std::uint64_t{0}, std::plus<>{}) != n)
                throw invalid_argument(detail::message(
                    "run_length_encode: a run is longer than the ", longest, " that a length of ",
                    "the type ", detail::type_name<length>(), " holds; use a wider type"));
        }
    }
};

} // namespace weft
