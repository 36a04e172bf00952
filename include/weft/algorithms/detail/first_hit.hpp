// The first position that passes a test. Stretches start in order, and those behind a known hit
// are skipped, so the time follows the position.
#pragma once

#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/detail/sweeps.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The first `i` from `from` up to `to` for which `test(i)` holds, or `to`. It first tests whole
/// blocks without a branch, which compilers vectorise.
template <class Test>
[[gnu::always_inline]] inline std::size_t first_hit_between(std::size_t from, std::size_t to,
                                                            const Test& test) {
    constexpr std::size_t block = 64;
    using tally = std::conditional_t<sizeof(typename Test::element) == 8, std::uint64_t, unsigned>;
    for (; from + block <= to; from += block) {
        tally hits = 0;
        for (std::size_t k = 0; k < block; ++k)
            hits += test(from + k) ? 1 : 0;
        if (hits > 0) break;
    }
    while (from < to && !test(from))
        ++from;
    return from;
}

template <class System, class Test>
std::size_t first_hit_on_threads(std::size_t n, const Test& test) {
    std::atomic<std::size_t> found = n;
    alignas(64) std::atomic<std::size_t> next = 0;
    const auto search_up_to = [&](std::size_t end, std::size_t workers) {
        for_each_stretch<System, decltype(test.functor)>(workers, 1, [&](auto...) WEFT_VECTORISED {
            while (found.load(std::memory_order_relaxed) == n && next < end) {
                const std::size_t from = next.fetch_add(host_stretch, std::memory_order_relaxed);
                const std::size_t to = std::min(from + host_stretch, n),
                                  hit = first_hit_between(std::max(from, Test::least), to, test);
                for (std::size_t known = n; hit < std::min(to, known);)
                    if (found.compare_exchange_weak(known, hit)) break;
            }
        });
    };
    // A hit near the start wakes no thread. Workers that find no thread of their own end at once.
    constexpr std::size_t near_start = 4 * host_stretch, most_workers = 128;
    search_up_to(std::min(n, near_start), 1);
    if (found == n && next < n)
        search_up_to(n, std::min(divide_up(n - next, host_stretch), most_workers));
    return found;
}

/// Groups come in levels. The first level's take one tile each, and the next one's twice as many,
/// up to `1 << last_level` tiles. So few elements are read past an early hit, yet groups are few.
template <class System, class Test>
struct find_in_stretch {
    using is_trusted = void;
    using sweep = group_sweep<System, typename Test::element>;

    /// These keep the memory of an H100 busy.
    static constexpr unsigned level_size = 1024;

    size_on<System> n;
    std::uint32_t last_level;
    Test test;
    pointer<System, std::size_t> hits;       ///< The first of each stretch, or else the size.
    pointer<System, std::uint32_t> earliest; ///< The first group with a hit so far. Optional.

    static std::size_t groups_for(std::size_t tiles, std::uint32_t last_level) {
        return divide_up(tiles + level_size, std::size_t{1} << last_level) +
               std::size_t{level_size} * last_level - level_size;
    }

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        constexpr std::uint32_t none = UINT32_MAX;
        const auto level = weft::min(group.index() / level_size, last_level);
        const auto rank = cast<std::size_t>(group.index() + level_size - level * level_size);
        const auto start = ((rank << level) - level_size) * std::size_t{sweep::tile};
        count_in<Group> size = sweep::size_within(n, start, unsigned{sweep::tile} << level);
        if constexpr (Test::least > 0) size = select(weft::load(n) > Test::least, size, 0u);
        if (!earliest.empty())
            size = select(weft::atomic_load(earliest, 0u) < group.index(), 0u, size);

        const auto allowed = [&](const auto& place) {
            if constexpr (Test::least == 0)
                return place;
            else
                return weft::max(place, select(group.index() == 0u, unsigned{Test::least}, 0u));
        };
        count_in<Group> hit = none;
        sweep::template run<decltype(test.functor)>(
            group, size, [&](const auto& place) { return test(start + allowed(place)); },
            [&](const auto& passes, const auto& place) {
                hit = weft::min(hit, select(passes, allowed(place), none));
            });
        hit = cooperative::reduce(group, hit, minimum<>{});

        weft::if_(group.thread() == 0u, [&] {
            weft::store(hits, group.index(), select(hit == none, weft::load(n), start + hit));
            if (!earliest.empty())
                weft::if_(hit != none, [&] { weft::atomic_min(earliest, 0u, group.index()); });
        });
    }
};

/// Queues `found[0] =` the first `i` from `Test::least` on for which `test(i)` holds, or else `n`.
/// `Test::element` is what a test reads, and `test.functor` the user's.
template <class System, class Test>
void find_first_hit(size_on<System> n, const Test& test, pointer<System, std::size_t> found) {
    if constexpr (host_system<System>) {
        found[0] = first_hit_on_threads<System>(n.bound(), test);
    } else {
        using kernel = find_in_stretch<System, Test>;
        using sweep = typename kernel::sweep;
        // With this many of the longest stretches, the last ones leave the GPU idle only briefly.
        constexpr std::size_t long_stretches = 4 * kernel::level_size;
        const std::size_t tiles = divide_up(n.bound(), sweep::tile);
        const auto last_level = static_cast<std::uint32_t>(
            std::bit_width(std::clamp<std::size_t>(tiles / long_stretches, 1, sweep::most_tiles)) -
            1);
        const std::size_t groups = kernel::groups_for(tiles, last_level);

        const temporary<System, std::size_t> hits(groups > 1 ? groups : 0);
        const temporary<System, std::uint32_t> earliest(groups > long_stretches ? 1 : 0);
        if (groups > long_stretches) put_in_slot<System>(earliest.data(), UINT32_MAX);
        for_each_group<System, sweep::threads>(
            groups, kernel{n, last_level, test, groups > 1 ? hits.view() : found, earliest.view()});
        if (groups > 1)
            parallel<System>::reduce(hits.view().begin(), groups, n.bound(), minimum<>{},
                                     found.begin());
    }
}

} // namespace weft::detail
