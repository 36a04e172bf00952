// A histogram on groups. Each group counts a stretch of the input in shared memory, and then adds
// what it has found to the counts.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/size.hpp>
#include <weft/groups.hpp>
#include <weft/lanes/size.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// Measured on an NVIDIA H100.
namespace histogram_shape {

/// A group that fills shared memory has its multiprocessor to itself, so it needs all the threads
/// that it can get. Every device allows the second number.
inline constexpr unsigned threads = 1024, fewest_threads = 128;
/// The loads that a thread has under way. Twice as many gain 1%, and take longer to trace.
inline constexpr unsigned items = 8;
/// Enough groups that the last to end leave little of the device idle, and the fewest that fill it.
inline constexpr std::size_t many_groups = 1024, few_groups = 128;
/// With so many elements for each slot, clearing the slots and adding them up takes little time.
inline constexpr std::size_t elements_per_slot = 16;
/// Copies of the bins take at most this many slots, which leaves room for a second group.
inline constexpr std::size_t copied_slots = 8192;
/// Each window reads the input again. From about 24 on, atomics in global memory are faster.
inline constexpr std::size_t most_windows = 16;

} // namespace histogram_shape

/// The input, cut into stretches.
template <class System, class In>
struct stretched_input {
    /// It is unsigned, so a negative element falls past the last bin.
    using bin_type = std::conditional_t<(sizeof(value_of<In>) > 4), std::uint64_t, std::uint32_t>;

    In first;
    size_on<System> total;
    std::size_t skipped; ///< The elements of `total` that precede `first`.
    std::uint32_t n, stretch = 0;

    /// Up to `most` elements, from `elements[from]` on.
    stretched_input(In elements, size_on<System> size, std::size_t from, std::uint32_t most)
        : first(elements + static_cast<std::ptrdiff_t>(from)), total(size), skipped(from), n(most) {
    }

    /// Sets the length of a stretch, and returns the number of groups. Each stretch is read by
    /// `windows` groups, and each group has `slots` counters.
    std::size_t cut(std::size_t slots, std::size_t windows) {
        using namespace histogram_shape;
        const std::size_t work = n * windows,
                          tile = std::size_t{threads} * items * elements_per_load<In>;
        const std::size_t wanted =
            std::clamp(slots * elements_per_slot, work / many_groups, work / few_groups);
        stretch = static_cast<std::uint32_t>((wanted / tile + 1) * tile);
        return divide_up(std::size_t{n}, stretch) * windows;
    }

    /// Calls `count(bin)` for each element of a stretch.
    template <class Group, class U, class F>
    WEFT_HD void for_each_bin(Group group, const U& which, const F& count) const {
        U present = n; // only a count needs 64-bit integers, which a device may lack
        if (!total.count().empty())
            present = cast<std::uint32_t>(
                weft::min(weft::max(weft::load(total), skipped) - skipped, std::size_t{n}));
        const U start = which * stretch;
        const U size = weft::min(weft::max(present, start) - start, stretch);
        cooperative::for_each<histogram_shape::items>(
            group, first, start, size, [&](const auto& x) { count(cast<bin_type>(x)); });
    }
};

/// Bytes arrive faster than they can be tested, so all 256 values are counted, and those without a
/// bin are dropped at the end.
template <class In>
inline constexpr bool counts_all_bytes = sizeof(value_of<In>) == 1;

/// For bins that fit shared memory, as one window or a few. Neighbouring groups take the windows of
/// one stretch, so that all but the first read it from the cache. Few bins have up to 32 copies,
/// one in each bank, so that the lanes of a subgroup never meet: only some GPUs add a subgroup's
/// ones at once.
template <class System, class In, class Count>
struct count_in_windows {
    using is_trusted = void;
    stretched_input<System, In> input;
    pointer<System, Count> counts;
    std::uint32_t windows, window_bins, copies;

    template <class Group, class Slots>
    WEFT_HD void operator()(Group group, Slots slots) const {
        const auto thread = group.thread();
        cooperative::for_each_index(group, window_bins * copies,
                                    [&](const auto& i) { weft::store(slots, i, 0u); });
        group.barrier();

        const auto low = group.index() % windows * window_bins, copy = thread & (copies - 1);
        const auto size = weft::min(static_cast<std::uint32_t>(counts.size()) - low, window_bins);
        input.for_each_bin(group, group.index() / windows, [&](const auto& bin) {
            const auto own = bin - low;
            if constexpr (counts_all_bytes<In>)
                weft::atomic_add(slots, (bin & 255u) * copies + copy, 1u);
            else
                weft::if_(own < size, [&] {
                    weft::atomic_add(slots, cast<std::uint32_t>(own) * copies + copy, 1u);
                });
        });
        group.barrier();

        cooperative::for_each_index(group, window_bins, [&](const auto& bin) {
            lane<std::uint32_t, Group> total = 0u, k = 0u;
            weft::while_([&] { return k < copies; },
                         [&] {
                             total += weft::load(slots, bin * copies + (copy ^ k));
                             k += 1u;
                         });
            weft::if_(total > 0u && bin < size,
                      [&] { weft::atomic_add(counts, low + bin, total); });
        });
    }
};

/// For more bins. Most elements go straight to the counts, where atomics on one bin would queue up.
/// So the first bin to arrive at each slot of a direct-mapped cache keeps it, and a frequent bin is
/// likely to be that one.
template <class System, class In, class Count>
struct count_through_cache {
    using is_trusted = void;
    stretched_input<System, In> input;
    pointer<System, Count> counts;
    std::uint32_t slot_bits;

    template <class Group, class Slots>
    WEFT_HD void operator()(Group group, Slots tags, Slots sums) const {
        using bin_type = typename stretched_input<System, In>::bin_type;
        const auto last_bin = static_cast<bin_type>(counts.size() - 1);
        const std::uint32_t mask = tags.size() - 1;
        cooperative::for_each_index(group, tags.size(), [&](const auto& i) {
            weft::store(tags, i, 0u);
            weft::store(sums, i, 0u);
        });
        group.barrier();

        // A tag is a bin's high bits, plus one. Mixing it in spreads bins that differ only there.
        const auto mixed = [&](const auto& low, const auto& tag) {
            return (low ^ tag * 0x9e3779b9u >> (32 - slot_bits)) & mask;
        };
        input.for_each_bin(group, group.index(), [&](const auto& bin) {
            weft::if_(bin <= last_bin, [&] {
                const auto tag = cast<std::uint32_t>(bin >> slot_bits) + 1u;
                const auto slot = mixed(cast<std::uint32_t>(bin), tag);
                auto owner = weft::atomic_load(tags, slot);
                weft::if_(owner == 0u,
                          [&] { owner = weft::atomic_compare_exchange(tags, slot, 0u, tag); });
                weft::if_(
                    owner == 0u || owner == tag, [&] { weft::atomic_add(sums, slot, 1u); },
                    [&] { weft::atomic_add(counts, bin, 1u); });
            });
        });
        group.barrier();

        cooperative::for_each_index(group, tags.size(), [&](const auto& slot) {
            const auto tag = weft::load(tags, slot);
            weft::if_(tag > 0u, [&] {
                const auto bin = cast<bin_type>(tag - 1u) << slot_bits | mixed(slot, tag);
                weft::atomic_add(counts, bin, weft::load(sums, slot));
            });
        });
    }
};

template <class System, class F, class... Arrays>
void run_in_large_groups(std::size_t groups, const F& f, Arrays... arrays) {
    using namespace histogram_shape;
    if (limits_of_groups<System>().threads >= threads)
        for_each_group<System, threads>(groups, f, arrays...);
    else
        for_each_group<System, fewest_threads>(groups, f, arrays...);
}

/// Adds the elements to `counts`, which has only bins that they can reach.
template <class System, class In, class Count>
void count_on_groups(stretched_input<System, In> input, pointer<System, Count> counts) {
    using word = std::uint32_t;
    const std::size_t room = limits_of_groups<System>().shared_bytes / sizeof(word);
    const std::size_t windows = divide_up(counts.size(), room);
    if (windows > histogram_shape::most_windows) {
        const shared<word> slots{std::bit_floor(room / 2)};
        const std::size_t groups = input.cut(slots.size, 1);
        const auto slot_bits = static_cast<word>(std::countr_zero(slots.size));
        return run_in_large_groups<System>(
            groups, count_through_cache<System, In, Count>{input, counts, slot_bits}, slots, slots);
    }

    const std::size_t bins = counts_all_bytes<In> ? 256 : divide_up(counts.size(), windows);
    const std::size_t fitting = std::min(room, histogram_shape::copied_slots) / bins;
    const std::size_t copies = std::bit_floor(std::clamp<std::size_t>(fitting, 1, 32));
    // A size may cost a shader, so there are few of them.
    const shared<word> slots{std::min(std::bit_ceil(bins * copies), room)};
    const std::size_t groups = input.cut(bins * copies, windows);
    run_in_large_groups<System>(
        groups,
        count_in_windows<System, In, Count>{input, counts, static_cast<word>(windows),
                                            static_cast<word>(bins), static_cast<word>(copies)},
        slots);
}

} // namespace weft::detail
