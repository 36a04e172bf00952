#pragma once

#include <weft/lanes/functional.hpp>
#include <weft/systems/avx2/compact.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/avx2/scan.hpp>
#include <weft/systems/cpu/reduce_by_key.hpp>
#include <weft/systems/host/marks.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace weft::detail::avx2_impl {

/// A segmented scan of whole packs, of which the lanes where runs end are kept. Updates `open`,
/// and returns how many runs it wrote.
template <class In, class Acc, class Out, class Op>
WEFT_AVX2_KERNEL std::size_t reduce_run_packs(In values, std::size_t n, const mark_word* ends,
                                              std::optional<Acc>& open, Out out, Op& op,
                                              traffic bus) {
    const lane_scope scope;
    kept_lanes<Acc> kept;
    std::size_t count = 0;
    unsigned just_ended = open ? 0 : 1;
    pack<Acc> carry = open ? splat(*open) : read_pack<Acc>(values, 0);
    for_each_pack(n, bus.ahead, [&](std::size_t i) {
        const unsigned tails = marks_of_pack(ends, i);
        count = kept.append(
            count, scan_pack(read_pack<Acc>(values, i), tails << 1 | just_ended, carry, op), tails);
        just_ended = tails >> 7;
    });
    kept.write_to(out, count, bus.mode);
    open = just_ended != 0 ? std::nullopt : std::optional(lane_of(carry, 0));
    return count;
}

/// The same for sums of integers, as differences of one running total: a plain scan, and for a
/// constant input not even that.
template <class In, class Acc, class Out, class Op>
    requires adds_integers<Op, Acc>
WEFT_AVX2_KERNEL std::size_t reduce_run_packs(In values, std::size_t n, const mark_word* ends,
                                              std::optional<Acc>& open, Out out, Op& op,
                                              traffic bus) {
    const lane_scope scope;
    kept_lanes<Acc> kept;
    std::size_t count = 0;
    pack<Acc> carry = splat(open.value_or(0));
    if constexpr (std::same_as<In, constant_iterator<value_of<In>>>) {
        pack<Acc> step = splat(Acc{0});
        pack<Acc> totals =
            combine_packs(op, carry, scan_pack(read_pack<Acc>(values, 0), 0, step, op));
        for_each_pack(n, bus.ahead, [&](std::size_t i) {
            count = kept.append(count, totals, marks_of_pack(ends, i));
            overwrite(totals, combine_packs(op, totals, step));
        });
        overwrite(carry, splat(static_cast<Acc>(
                             static_cast<std::uint64_t>(open.value_or(0)) +
                             n * static_cast<std::uint64_t>(static_cast<Acc>(*values)))));
    } else {
        for_each_pack(n, bus.ahead, [&](std::size_t i) {
            count = kept.append(count, scan_pack(read_pack<Acc>(values, i), 0, carry, op),
                                marks_of_pack(ends, i));
        });
    }
    kept.append(count, carry, 1); // so that the run left open gets its difference too
    kept.take_differences(count + 1);
    kept.write_to(out, count, bus.mode);
    open = kept[count];
    return count;
}

template <class In, class Acc, class Out, class Op>
WEFT_AVX2 void reduce_runs_tile([[maybe_unused]] on<avx2> system, In values, std::size_t n,
                                const mark_word* ends, std::optional<Acc> open, Out out, Op& op,
                                traffic bus) {
    std::size_t done = 0, runs = 0;
    if constexpr (accumulates_packs<Op, In, Acc>) {
        done = system.uses_packs ? n - n % mark_bits : 0;
        if (done > 0) runs = reduce_run_packs(values, done, ends, open, out, op, bus);
    }
    reduce_runs_tile(on<cpu>{}, advanced(values, done), n - done, ends + done / mark_bits, open,
                     advanced(out, runs), op, bus);
}

} // namespace weft::detail::avx2_impl
