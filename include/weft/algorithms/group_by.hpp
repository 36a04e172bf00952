#pragma once

#include <weft/algorithms/detail/group_parts.hpp>
#include <weft/algorithms/detail/group_sorted.hpp>
#include <weft/algorithms/detail/group_threads.hpp>
#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft {
namespace detail {

WEFT_NAME_CALL(group_by);

/// Tries hash tables, and sorts whatever rows those leave.
template <class System, class Keys, class Values, class OutKeys, class OutValues, class Op,
          class Slot>
auto group_rows(Keys keys, size_on<System> n, Values values, OutKeys out_keys, OutValues out_values,
                Op& op, Slot slot) {
    using namespace grouping;
    using key = value_of<Keys>;
    using folded = accumulator<Values, OutValues>;
    const zip_iterator input(keys, values);
    auto call =
        counting<System, group_by_call>(slot, n.bound(), zip_iterator(out_keys, out_values));
    n = call.reads(input, n);
    require_pure_inputs<System>(input);
    const auto finish = [&](auto& sorted) {
        return call.run([&](pointer<System, std::size_t> count) {
            sorted.template fold_runs<folded>(out_keys, out_values, call.room(), op, count);
        });
    };
    const auto by_sorting = [&]<class From>(auto from_keys, size_on<System> size, From from) {
        rows_to_sort<System, key, value_of<From>> sorted(size);
        sorted.sort_copy_of(from_keys, from);
        return finish(sorted);
    };

    if constexpr (host_system<System> && has_only_numbers<key>) {
        using row = std::pair<key, folded>;
        const auto few = folding<System, folded>(input, n.bound(), op, [&](auto) {
            return fold_on_threads<System, folded>(keys, n.bound(), values, op);
        });
        if (!few.empty())
            return by_sorting(member_iterator(few.data(), &row::first), few.size(),
                              member_iterator(few.data(), &row::second));
    } else if constexpr (fits_tables<key, folded> && std::same_as<Slot, no_slot>) {
        n = n.get();
        if (tables<System, Keys, folded>::takes(n.bound(), pure_operator<System>(op))) {
            tables<System, Keys, folded> attempt(keys, n.bound());
            const std::size_t found = folding<System, folded>(input, n.bound(), op, [&](auto) {
                return wait_for<System, std::size_t>(group_by_call::name, [&](std::size_t* count) {
                    attempt.run(values, out_keys, out_values, call.room(),
                                pure_operator<System>(op), {count, 1});
                });
            });
            if (found != too_many_in_all && found <= call.room()) return found;
            // Where equal keys lie close together, each stretch has few.
            if (found == too_many_in_all && attempt.has_few_parts()) {
                const std::size_t parts = attempt.count_parts();
                const temporary<System, std::uint32_t> firsts(parts);
                rows_to_sort<System, key, folded> sorted(parts);
                attempt.copy_parts(firsts.view().begin(), sorted.values());
                gather<System>(firsts.view().begin(), parts, keys, sorted.keys());
                sorted.sort();
                return finish(sorted);
            }
        }
    }
    return by_sorting(keys, n, values);
}

} // namespace detail

/// For each distinct key, in ascending order, writes the first key of that group and the fold of
/// its values in input order. Returns the number of groups. The two zeros are one group, and so are
/// all NaNs. It folds in the wider of the values' type and the output's, to the same bits on every
/// run.
///
/// The input need not be sorted, and does not change. The outputs need room for the groups, and
/// must not overlap it.
template <class System, iterator_on<System> Keys, iterator_on<System> Values,
          output_on<System> OutKeys, output_on<System> OutValues, class Op>
std::size_t group_by(Keys keys, size_on<System> n, Values values, OutKeys out_keys,
                     OutValues out_values, Op op) {
    return detail::group_rows(keys, n, values, out_keys, out_values, op, detail::no_slot{});
}

/// Leaves the count in `slot`, and returns the size of the output. A GPU then always sorts, since
/// only a wait could tell it whether the groups are few.
template <class System, iterator_on<System> Keys, iterator_on<System> Values,
          output_on<System> OutKeys, output_on<System> OutValues, class Op>
size_on<System> group_by(Keys keys, size_on<System> n, Values values, OutKeys out_keys,
                         OutValues out_values, Op op, count_slot<System> slot) {
    return detail::group_rows(keys, n, values, out_keys, out_values, op, slot);
}

} // namespace weft
