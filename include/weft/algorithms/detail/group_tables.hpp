// group_by without a sort, for few keys on a GPU. Here a *key* names one group of rows, and a
// *group* is threads.
//
// Each group folds a stretch of the input, in input order, into a hash table in shared memory. The
// keys and folds that it leaves are its *parts*, and group_parts.hpp joins those.
#pragma once

#include <weft/algorithms/detail/fold_in_turns.hpp>
#include <weft/algorithms/detail/hash.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/groups.hpp>

#include <array>
#include <cstdint>
#include <type_traits>

namespace weft::detail::grouping {

/// Half as many rows between two rounds of searches take 8% longer on an H100.
inline constexpr unsigned tile = 1024;
/// With 1,000 keys, half of the slots are free. More would leave a multiprocessor too few groups.
inline constexpr unsigned slot_bits = 11;

/// On an H100 or H200, 256 threads that take turns need 13% longer than 128, and 512 that add
/// atomically 30% longer than 256. But shaders get less shared memory, and so fewer groups at a
/// time, and there twice the threads need 7 to 9% less.
template <class System, class Op, class Folded>
inline constexpr unsigned table_threads =
    (adds_integers<Op, Folded> ? 256 : 128) * (traces_functors<System> ? 2 : 1);

/// What the stretches leave. Each has `most_keys` places, and fills the first few in no order.
template <class System, class Folded>
struct parts {
    std::uint32_t most_keys;
    pointer<System, std::uint32_t> counts; ///< Above `most_keys` if a stretch has given up.
    pointer<System, std::uint32_t> firsts; ///< The first position of each key.
    columns_of<System, Folded> folds;
};

/// A group's table. Each slot has an owner, as in `enter_key`, a copy of its key, and its fold.
template <class Words, class Copies, class Folds>
struct table {
    Words owners, count;
    Copies copies;
    Folds folds;
};

template <class System, class Keys, class Values, class Folded, class Op>
struct fold_stretches {
    using is_trusted = void;
    /// Such sums are the same in any order. Every device adds words atomically, so a wide sum has
    /// its low words in the first half of the `folds`, and its high words in the second.
    static constexpr bool adds_atomically = adds_integers<Op, Folded>;
    using cell = std::conditional_t<adds_atomically, std::uint32_t, Folded>;
    static constexpr unsigned cells = adds_atomically && sizeof(Folded) > 4 ? 2 : 1;
    static constexpr unsigned threads = table_threads<System, Op, Folded>, items = tile / threads;

    Keys keys;
    Values values;
    Op op;
    std::uint32_t n, stretch;
    probing probes;
    parts<System, Folded> out;
    /// The next kernel needs `zeros` cleared, and each group takes `share` of them.
    pointer<System, std::uint32_t> zeros;
    std::uint32_t share;

    template <class Group, class Words, class Copies, class Folds>
    WEFT_HD void operator()(Group group, Words owners, Words count, Copies copies,
                            Folds folds) const {
        using U = count_in<Group>;
        const table<Words, Copies, Folds> own{owners, count, copies, folds};
        const U start = group.index() * stretch, end = start + weft::min(n - start, stretch);
        cooperative::for_each_index(
            group, share, [&](const U& i) { weft::store(zeros, group.index() * share + i, 0u); });

        // Free slots hold a copy of the first key, so a search needs no second word to see them.
        const auto filler = group.read(keys, start);
        const U filler_slot = probes.first(hash_key(filler));
        cooperative::for_each_index(group, owners.size(), [&](const U& slot) {
            weft::store(owners, slot, weft::select(slot == filler_slot, ~start, 0u));
            weft::store(copies, slot, filler);
            if constexpr (adds_atomically)
                unrolled<cells>(
                    [&](unsigned k) { weft::store(folds, slot + k * owners.size(), 0u); });
        });
        weft::if_(group.thread() == 0u, [&] { weft::store(count, 0u, 1u); });
        group.barrier();

        const auto has_room = [&] { return weft::load(count, 0u) <= out.most_keys; };
        U first = start;
        weft::while_([&] { return first < end && has_room(); },
                     [&, this] {
                         fold_tile(group, own, first, first == start, filler, filler_slot);
                         first += unsigned{tile};
                     });

        weft::if_(group.thread() == 0u, [&] {
            weft::store(out.counts, group.index(), weft::load(count, 0u));
            weft::store(count, 1u, group.index() * out.most_keys);
        });
        group.barrier();
        cooperative::for_each_index(group, owners.size(), [&](const U& slot) {
            const U owner = weft::load(owners, slot);
            weft::if_(owner != 0u && has_room(), [&] {
                const U place = weft::atomic_add(count, 1u, 1u);
                weft::store(out.firsts, place, ~owner);
                const auto held = weft::load(folds, slot);
                if constexpr (cells == 2)
                    group.write(out.folds, place,
                                cast<std::uint64_t>(weft::load(folds, slot + owners.size())) << 32 |
                                    held);
                else
                    group.write(out.folds, place, held);
            });
        });
    }

private:
    /// Looks all keys up, then enters those that are missing, and then folds the values.
    template <class Group, class Table, class U, class Flag, class Key>
    WEFT_HD void fold_tile(Group group, const Table& own, const U& wanted, const Flag& is_first,
                           const Key& filler, const U& filler_slot) const {
        // The last tile moves back to be whole, and leaves out the rows before those it wants.
        const U first = weft::min(wanted, n - tile), at = first + group.thread();
        const U repeats = (wanted + (threads - 1) - at) / threads;
        const auto row_keys = cooperative::load_striped<items>(group, keys, first);
        const auto row_values = cooperative::load_striped<items>(group, values, first);
        std::array<U, items> slots{};
        U missing = weft::select(is_first, (1u << items) - 1, 0u); // a bit for each item
        unrolled<items>([&](unsigned k) {
            const U hash = hash_key(row_keys[k]);
            U& slot = slots[k] = probes.first(hash);
            Key held = weft::load(own.copies, slot);
            weft::if_(!ties(held, row_keys[k]), [&] {
                const auto goes_on = [&] {
                    const auto is_taken = !ties(held, filler), differs = !ties(held, row_keys[k]);
                    return differs & (is_taken | (slot == filler_slot));
                };
                weft::while_(goes_on, [&] {
                    slot = probes.next(slot, hash);
                    held = weft::load(own.copies, slot);
                });
                missing |= weft::select(ties(held, row_keys[k]), 0u, 1u << k);
            });
        });
        missing &= ~0u << repeats;
        group.barrier();

        U left = missing;
        weft::while_([&, this] { return left != 0u && !is_full(own); },
                     [&, this] {
                         const U next = cast<std::uint32_t>(weft::countr_zero(left));
                         const U slot = enter(own, U(at + next * threads));
                         unrolled<items>([&](unsigned k) {
                             slots[k] = weft::select(next == k, slot, slots[k]);
                         });
                         left &= left - 1u;
                     });

        if constexpr (adds_atomically) {
            unrolled<items>([&](unsigned k) {
                weft::if_(repeats <= k, [&] { add(own, slots[k], cast<Folded>(row_values[k])); });
            });
            group.barrier();
        } else {
            group.barrier();
            U fresh = 0u; // the items whose key no earlier subgroup has had
            weft::if_(missing != 0u, [&] {
                unrolled<items>([&](unsigned k) {
                    const U earliest = ~weft::load(own.owners, slots[k]);
                    const U subgroup_first = weft::max(at + k * threads - group.lane(), wanted);
                    fresh |= weft::select(earliest >= subgroup_first, 1u << k, 0u);
                });
            });
            // In a table that has overflowed, slots mean nothing, and the operator must see none.
            const U idle =
                weft::select(weft::load(own.count, 0u) <= out.most_keys, repeats, unsigned{items});
            unrolled<items>([&](unsigned k) {
                fold_in_turns<slot_bits>(group, own.folds, idle <= k, slots[k],
                                         (fresh >> k & 1u) != 0u,
                                         as_item<lane<Folded, Group>>(row_values[k]), op);
            });
        }
    }

    template <class Table, class U, class Value>
    WEFT_HD static void add(const Table& own, const U& slot, const Value& x) {
        const U low = cast<std::uint32_t>(x);
        [[maybe_unused]] const U before = weft::atomic_add(own.folds, slot, low);
        if constexpr (cells == 2) {
            const U high = cast<std::uint32_t>(x >> 32) + cast<std::uint32_t>(before + low < low);
            weft::if_(high != 0u,
                      [&] { weft::atomic_add(own.folds, slot + own.owners.size(), high); });
        }
    }

    /// A copy may be half written meanwhile, so this compares with the input.
    template <class Table, class U>
    WEFT_HD U enter(const Table& own, const U& at) const {
        using Key = lane<value_of<Keys>, U>;
        const Key key = weft::load(keys, at);
        return enter_key(
            own.owners, probes, hash_key(key), at,
            [&](const U& other) { return ties<Key>(weft::load(keys, other), key); },
            [&](const U& slot) {
                weft::store(own.copies, slot, key);
                weft::atomic_add(own.count, 0u, 1u);
            },
            [&, this] { return is_full(own); });
    }

    template <class Table>
    WEFT_HD auto is_full(const Table& own) const {
        return weft::atomic_load(own.count, 0u) > out.most_keys;
    }
};

} // namespace weft::detail::grouping
