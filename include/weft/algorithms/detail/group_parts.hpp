// Joins the parts that the stretches of group_tables.hpp leave.
//
// One kernel enters all their keys into one table, and another folds the parts of each key in the
// order of the stretches. So any operator will do, and a floating sum has the same bits on every
// run.
#pragma once

#include <weft/algorithms/detail/group_tables.hpp>
#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/optional_fold.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

namespace weft::detail::grouping {

/// The shape of the two kernels here, which every device allows.
inline constexpr unsigned threads = 128, items = 4;
/// So many stretches fill a GPU. A short one spends its time on its table, and a long one would
/// pass lavapipe's limit on loops.
inline constexpr std::size_t many_stretches = 2048, shortest_stretch = 4 * tile,
                             longest_stretch = 1 << 17;

/// What the last kernel reports instead of a number of keys.
inline constexpr std::size_t too_many_in_all = 0, too_many_in_one = SIZE_MAX;

/// The table of all keys. Its words begin as zeros.
template <class System, class Keys, class Folded>
struct shared_table {
    using is_trusted = void;
    using words = pointer<System, std::uint32_t>;
    /// The places in `state`.
    enum : unsigned { key_count, has_given_up, state_size };

    Keys keys;
    std::uint32_t most_keys, stretches;
    words state, owners;
    /// The slot of each key and a copy of it, in no order.
    words slots;
    columns_of<System, value_of<Keys>> copies;
    /// For each slot and stretch, the part, and a bit that says whether there is one.
    columns_of<System, Folded> folds;
    words has_fold;
};

template <class System, class Keys, class Folded>
struct enter_parts : shared_table<System, Keys, Folded> {
    parts<System, Folded> from;
    probing probes;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        using U = count_in<Group>;
        const std::uint32_t most = this->most_keys, each = (most + (threads - 1)) / threads;
        const U stretch = group.index() / each, i = group.index() % each * threads + group.thread();
        const U count = weft::load(from.counts, stretch), part = stretch * most + i;
        weft::if_(count > most && i == 0u,
                  [&] { weft::atomic_store(this->state, +this->has_given_up, 1u); });
        weft::if_(count <= most && i < count, [&, this] {
            const U at = weft::load(from.firsts, part);
            const auto fold = group.read(from.folds, part);
            const U place = enter(group.read(this->keys, at), at) * this->stretches + stretch;
            group.write(this->folds, place, fold);
            weft::atomic_or(this->has_fold, place / 32u, 1u << place % 32u);
        });
    }

private:
    template <class Key, class U>
    WEFT_HD U enter(const Key& key, const U& at) const {
        return enter_key(
            this->owners, probes, hash_key(key), at,
            [&](const U& other) { return ties<Key>(weft::load(this->keys, other), key); },
            [&](const U& slot) {
                const U number = weft::atomic_add(this->state, U(+this->key_count), 1u);
                weft::if_(number < this->most_keys, [&] {
                    weft::store(this->slots, number, slot);
                    weft::store(this->copies, number, key);
                });
            },
            [&] { return weft::atomic_load(this->state, U(+this->key_count)) > this->most_keys; });
    }
};

/// Each group takes one key, whose place in the output is the number of keys that are less.
template <class System, class Keys, class Folded, class OutKeys, class OutValues, class Op>
struct write_keys : shared_table<System, Keys, Folded> {
    OutKeys out_keys;
    OutValues out_values;
    optional_fold<Op> op;
    std::uint32_t room;
    pointer<System, std::size_t> count;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        using U = count_in<Group>;
        const U found = weft::load(this->state, +this->key_count);
        lane<std::size_t, Group> report = found;
        weft::if_(found > this->most_keys, [&] { report = std::size_t{too_many_in_all}; });
        weft::if_(weft::load(this->state, +this->has_given_up) != 0u,
                  [&] { report = std::size_t{too_many_in_one}; });
        weft::if_(group.index() == 0u && group.thread() == 0u,
                  [&] { weft::store(count, 0u, report); });

        weft::if_(report == found && group.index() < found, [&, this] {
            const U slot = weft::load(this->slots, group.index());
            const auto key = group.read(this->keys, ~weft::load(this->owners, slot));
            U place = 0u;
            cooperative::for_each<4>(group, this->copies, 0u, found, [&](const auto& other) {
                place += key_order<ascending_t>{}(other, key);
            });
            place = cooperative::reduce(group, place, std::plus<>{});
            const auto fold = fold_parts(group, U(slot * this->stretches));
            weft::if_(group.thread() == 0u && place < room, [&] {
                group.write(out_keys, place, key);
                group.write(out_values, place, fold);
            });
        });
    }

private:
    template <class Group, class U>
    WEFT_HD auto fold_parts(Group group, U first) const {
        using part = std::tuple<U, lane<Folded, Group>>;
        const U last = first + this->stretches;
        part total = blank_items<part, 1>()[0];
        const auto fold_tile = [&] {
            auto own = blank_items<part, items>();
            const U start = first + group.thread() * items;
            unrolled<items>([&](unsigned k) {
                const U i = weft::min(start + k, last - 1u);
                std::get<0>(own[k]) = weft::load(this->has_fold, i / 32u) >> i % 32u & 1u;
            });
            unrolled<items>([&](unsigned k) {
                weft::if_(std::get<0>(own[k]) != 0u && start + k < last,
                          [&] { std::get<1>(own[k]) = group.read(this->folds, start, k); });
            });
            total = op(total, cooperative::reduce(group, own, op, last - first));
            first += threads * items;
        };
        weft::while_([&] { return first < last; }, fold_tile);
        return std::get<1>(total);
    }
};

template <class System>
struct holds_part {
    pointer<System, const std::uint32_t> counts;
    std::uint32_t most_keys;

    template <class U>
    WEFT_HD auto operator()(const U& place) const {
        return place % most_keys < weft::load(counts, place / most_keys);
    }
};

/// A device may keep each number of a row in a word or two of its own.
template <class Key, class Folded>
inline constexpr std::size_t slot_bytes = 4 + std::max(sizeof(Key), 4 * number_count<Key>) +
                                          std::max(sizeof(Folded), 4 * number_count<Folded>);

/// Every device has room for 256 such slots.
template <class Key, class Folded>
concept fits_tables = has_only_numbers<Key> && slot_bytes<Key, Folded> <= 56;

/// One attempt to do without a sort, on `n` rows that it `takes`.
template <class System, class Keys, class Folded>
class tables {
    using key = value_of<Keys>;
    using word = std::uint32_t;

public:
    template <class Op>
    static bool takes(std::size_t n, const Op&) {
        return n >= tile && n <= INT32_MAX &&
               limits_of_groups<System>().threads >= table_threads<System, Op, Folded>;
    }

    tables(Keys keys, std::size_t n) : keys_(keys), n_(static_cast<word>(n)) {}

    /// Queues the work, and stores the number of keys to `count`, or else one of the `too_many`. It
    /// then writes no output.
    template <class Values, class OutKeys, class OutValues, class Op>
    void run(Values values, OutKeys out_keys, OutValues out_values, std::size_t room, const Op& op,
             pointer<System, std::size_t> count) {
        using table = shared_table<System, Keys, Folded>;
        // The longest search of all is the time of `enter_parts`, so its table is sparse.
        const word all_slots = 4 * slots_;
        const word share = (table::state_size + all_slots) / stretches_ + 1 + all_slots / 32;
        const temporary<System, word> zeros(std::size_t{share} * stretches_), slots(most_keys_);
        temporary_columns<System, key> copies(most_keys_);
        temporary_columns<System, Folded> folds(std::size_t{all_slots} * stretches_);
        const auto state = zeros.view().subspan(0, table::state_size);
        const auto owners = zeros.view().subspan(state.size(), all_slots);
        const auto has_fold = zeros.view().subspan(state.size() + all_slots);
        const table all{keys_,        most_keys_,     stretches_,    state,   owners,
                        slots.view(), copies.begin(), folds.begin(), has_fold};

        using first = fold_stretches<System, Keys, Values, Folded, Op>;
        for_each_group<System, first::threads>(
            stretches_,
            first{keys_, values, op, n_, stretch_, probing(slots_), left(), zeros.view(), share},
            shared<word>{slots_}, shared<word>{2}, shared<key>{slots_},
            shared<typename first::cell>{slots_ * first::cells});
        for_each_group<System, threads>(
            stretches_ * divide_up(most_keys_, threads),
            enter_parts<System, Keys, Folded>{all, left(), probing(all_slots)});
        for_each_group<System, threads>(
            most_keys_, write_keys<System, Keys, Folded, OutKeys, OutValues, Op>{
                            all, out_keys, out_values, {op}, static_cast<word>(room), count});
    }

    // The next three serve after `too_many_in_all`.

    /// Whether it saves time to sort the parts instead of the rows.
    bool has_few_parts() const { return 4 * places() <= n_; }

    std::size_t count_parts() const {
        return parallel<System>::sum(counts_.view().begin(), stretches_);
    }

    /// Writes the first position and the fold of each part, stretch by stretch.
    template <class Firsts, class Folds>
    void copy_parts(Firsts firsts, Folds folds) {
        parallel<System>::copy_flagged(
            zip_iterator(firsts_.view().begin(), folds_.begin()), places(),
            zip_iterator(firsts, folds),
            transform_iterator(counting_iterator<word>(0),
                               holds_part<System>{counts_.view(), most_keys_}));
    }

private:
    parts<System, Folded> left() {
        return {most_keys_, counts_.view(), firsts_.view(), folds_.begin()};
    }
    std::size_t places() const { return std::size_t{stretches_} * most_keys_; }

    Keys keys_;
    word n_;
    word slots_ = static_cast<word>(std::bit_floor(std::min<std::size_t>(
        (limits_of_groups<System>().shared_bytes - 64) / slot_bytes<key, Folded>, 1 << slot_bits)));
    /// In a fuller table, searches take too long.
    word most_keys_ = slots_ / 8 * 5;
    word stretch_ = static_cast<word>(std::clamp(
        divide_up(divide_up(n_, tile), many_stretches) * tile, shortest_stretch, longest_stretch));
    word stretches_ = static_cast<word>(divide_up(n_, stretch_));
    temporary<System, word> counts_{stretches_}, firsts_{places()};
    temporary_columns<System, Folded> folds_{places()};
};

} // namespace weft::detail::grouping
