#pragma once

#include <weft/systems/avx2/compact.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/cpu/scan.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace weft::detail::avx2_impl {

/// The lanes `k` in which `heads` has none of the bits of the `k`-th number.
template <std::uint32_t... blockers>
WEFT_AVX2 pack<bool> unblocked(unsigned heads) {
    return make_pack<bool>((low(splat<std::uint32_t>(heads)) & vec<std::uint32_t>{blockers...}) ==
                           0u);
}

/// The inclusive scan of a pack that continues from `carry`, and starts afresh at each lane whose
/// bit is set in `heads`. Leaves its last lane in every lane of `carry`.
///
/// It needs no identity: a lane that has nothing to take is masked off.
template <class T, class Op>
WEFT_AVX2 pack<T> scan_pack(const pack<T>& x, unsigned heads, pack<T>& carry, Op& op) {
    constexpr std::uint32_t no = 0x100; // blocks a lane whatever the heads are
    heads |= no;

    // Pairs, fours, then all eight. Only the last step crosses the middle of a register.
    const pack<T> twos = combine_where(unblocked<no, 0x02, no, 0x08, no, 0x20, no, 0x80>(heads), op,
                                       shuffle<0, 0, 2, 2, 4, 4, 6, 6>(x), x);
    const pack<T> fours = combine_where(unblocked<no, no, 0x04, 0x0c, no, no, 0x40, 0xc0>(heads),
                                        op, shuffle<1, 1, 1, 1, 5, 5, 5, 5>(twos), twos);
    const pack<T> eights = combine_where(unblocked<no, no, no, no, 0x10, 0x30, 0x70, 0xf0>(heads),
                                         op, shuffle<3, 3, 3, 3, 3, 3, 3, 3>(fours), fours);
    const pack<bool> continues = unblocked<0x01, 0x03, 0x07, 0x0f, 0x1f, 0x3f, 0x7f, 0xff>(heads);
    const pack<T> result = combine_where(continues, op, carry, eights);

    // From `eights` rather than `result`, which keeps the shuffle out of the loop's dependency.
    overwrite(carry, combine_where(splat_last(continues), op, carry, splat_last(eights)));
    return recast<T>(result);
}

/// What precedes each lane of an inclusive scan, which continued from `incoming`.
template <class T>
WEFT_AVX2 pack<T> exclusive_of(const pack<T>& scanned, const pack<T>& incoming) {
    const pack<bool> first_lane = unblocked<0, 1, 1, 1, 1, 1, 1, 1>(1);
    return blend(first_lane, incoming, shuffle<0, 0, 1, 2, 3, 4, 5, 6>(scanned));
}

template <bool Exclusive, class In, class Out, class Acc, class Op>
WEFT_AVX2_KERNEL Acc scan_packs(In first, std::size_t n, Out out, Acc before, Op& op, traffic bus) {
    const lane_scope scope;
    const stores mode = stores_at(out, bus.mode);
    pack<Acc> carry = splat(before);
    for_each_pack(n, bus.ahead, [&](std::size_t i) {
        const pack<Acc> incoming = recast<Acc>(carry);
        const pack<Acc> scanned = scan_pack(read_pack<Acc>(first, i), 0, carry, op);
        if constexpr (Exclusive)
            write_lanes(out, i, lanes_of(exclusive_of(scanned, incoming)), mode);
        else
            write_lanes(out, i, lanes_of(scanned), mode);
    });
    return lane_of(carry, 0);
}

/// The elements that a lane scans on its own. Beside their 32 calls of the operator, the five that
/// join the lanes hardly count, and the partial results still fit L1.
inline constexpr std::size_t scan_stretch = 16, scan_block = scan_stretch * pack_width;

/// Scans whole blocks: each lane its stretch, then the totals of the lanes, which are handed back.
template <bool Exclusive, class Acc, class Op>
WEFT_AVX2_KERNEL Acc scan_stretches(const Acc* first, std::size_t n, Acc* out, Acc before, Op& op,
                                    lookahead ahead) {
    const lane_scope scope;
    pack<Acc> carry = splat(before), partial[scan_stretch - 1];
    for (std::size_t i = 0; i < n; i += scan_block) {
        for (std::size_t k = 0; k < scan_block; k += lookahead::round)
            ahead.fetch(i + k);
        pack<Acc> total = gather_pack(first + i, scan_stretch);
        for (std::size_t k = 1; k < scan_stretch; ++k) {
            overwrite(partial[k - 1], total);
            overwrite(total, combine_packs(op, total, gather_pack(first + i + k, scan_stretch)));
        }
        const pack<Acc> incoming = recast<Acc>(carry), through = scan_pack(total, 0, carry, op),
                        earlier = exclusive_of(through, incoming);
        scatter_pack(out + i + (Exclusive ? 0 : scan_stretch - 1), scan_stretch,
                     Exclusive ? earlier : through);
        for (std::size_t k = 0; k + 1 < scan_stretch; ++k)
            scatter_pack(out + i + k + (Exclusive ? 1 : 0), scan_stretch,
                         combine_packs(op, earlier, partial[k]));
    }
    return lane_of(carry, 0);
}

/// A concept stops at its first false term, and so tries no struct on lanes for a plain operator.
template <class Op, class In, class Out, class Acc>
concept scans_by_stretches =
    accumulates_packs<Op, In, Acc> && folds_by_stretches<In> && std::same_as<Out, Acc*>;

template <bool Exclusive, class In, class Out, class Acc, class Op>
WEFT_AVX2 void scan_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n, Out out,
                         Acc carry, Op& op, traffic bus) {
    std::size_t done = 0;
    if constexpr (scans_by_stretches<Op, In, Out, Acc>) {
        if (system.uses_packs)
            carry = scan_stretches<Exclusive>(first, done = n - n % scan_block, out, carry, op,
                                              bus.ahead);
    } else if constexpr (accumulates_packs<Op, In, Acc>) {
        if (system.uses_packs)
            carry = scan_packs<Exclusive>(first, done = whole_packs(n), out, carry, op, bus);
    }
    scan_tile<Exclusive>(on<cpu>{}, advanced(first, done), n - done, advanced(out, done), carry, op,
                         bus);
}

/// Scans the runs in whole packs. Updates `open`.
template <class In, class Acc, class Out, class Init, class Op>
WEFT_AVX2_KERNEL void scan_run_packs(In values, std::size_t n, const mark_word* ends,
                                     std::optional<Acc>& open, Out out, const Init& init, Op& op,
                                     traffic bus) {
    const lane_scope scope;
    const stores mode = stores_at(out, bus.mode);
    unsigned just_ended = open ? 0 : 1;
    pack<Acc> carry = open ? splat(*open) : read_pack<Acc>(values, 0);
    for_each_pack(n, bus.ahead, [&](std::size_t i) {
        const unsigned tails = marks_of_pack(ends, i), heads = tails << 1 | just_ended;
        just_ended = tails >> 7;
        const pack<Acc> incoming = recast<Acc>(carry);
        const pack<Acc> scanned = scan_pack(read_pack<Acc>(values, i), heads, carry, op);
        if constexpr (std::same_as<Init, no_init>) {
            write_lanes(out, i, lanes_of(scanned), mode);
        } else {
            const pack<bool> continues = unblocked<1, 2, 4, 8, 16, 32, 64, 128>(heads);
            const pack<Acc> seed = splat(init),
                            seeded =
                                combine_where(continues, op, seed, exclusive_of(scanned, incoming));
            write_lanes(out, i, lanes_of(blend(continues, seeded, seed)), mode);
        }
    });
    open = just_ended != 0 ? std::nullopt : std::optional(lane_of(carry, 0));
}

template <class In, class Acc, class Out, class Init, class Op>
WEFT_AVX2 void scan_runs_tile([[maybe_unused]] on<avx2> system, In values, std::size_t n,
                              const mark_word* ends, std::optional<Acc> open, Out out,
                              const Init& init, Op& op, traffic bus) {
    std::size_t done = 0;
    if constexpr (accumulates_packs<Op, In, Acc>) {
        done = system.uses_packs ? n - n % mark_bits : 0;
        if (done > 0) scan_run_packs(values, done, ends, open, out, init, op, bus);
    }
    scan_runs_tile(on<cpu>{}, advanced(values, done), n - done, ends + done / mark_bits, open,
                   advanced(out, done), init, op, bus);
}

} // namespace weft::detail::avx2_impl
