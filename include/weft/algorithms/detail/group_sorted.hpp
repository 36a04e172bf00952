// group_by for any number of keys: it sorts a copy of the rows, and folds its runs.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/optional_fold.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/algorithms/segmented_reduce.hpp>
#include <weft/algorithms/stable_sort.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

namespace weft::detail::grouping {

/// A GPU sorts fewer rows in place, by a faster method than the passes of `do_sort_copy`.
inline constexpr std::size_t rows_for_passes = 131'073;

template <class T>
inline constexpr bool has_only_integers = std::integral<T>;
template <class... Fields>
inline constexpr bool has_only_integers<std::tuple<Fields...>> = (has_only_integers<Fields> && ...);

template <class Keys>
struct starts_run {
    Keys sorted;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        const key_order<ascending_t> less;
        return i == 0u || less(weft::load(sorted, i - 1u), weft::load(sorted, i));
    }
};

/// Writes the first offset of the runs and the last, and hands their count on.
template <class System>
struct close_runs {
    pointer<System, std::size_t> offsets, found, count;
    size_on<System> n;

    template <class U>
    WEFT_HD void operator()(const U&) const {
        weft::store(offsets, 0, 0u);
        weft::store(offsets, weft::load(found, 0), weft::load(n));
        weft::store(count, 0, weft::load(found, 0));
    }
};

/// Room for `n` rows, which are filled, sorted and folded in turn.
template <class System, class Key, class Value>
class rows_to_sort {
public:
    explicit rows_to_sort(size_on<System> n) : n_(n), keys_(n.bound()), values_(n.bound()) {}

    auto keys() { return keys_.begin(); }
    auto values() { return values_.begin(); }
    void sort() { stable_sort_by_key<System>(keys(), n_, values()); }

    template <class Keys, class Values>
    void sort_copy_of(Keys from_keys, Values from_values) {
        if constexpr (!host_system<System> && has_address<Keys> && has_address<Values> &&
                      std::integral<Key> && sizeof(Value) <= 16) {
            const auto rows_at = [](const Key* key, const Value* value) {
                using moved = opaque_of<Value>;
                return rows<Key, moved>{const_cast<Key*>(key),
                                        reinterpret_cast<moved*>(const_cast<Value*>(value))};
            };
            if (n_.count().empty() && n_.bound() >= rows_for_passes)
                return do_sort_copy(on<System>{}, rows_at(unwrap(from_keys), unwrap(from_values)),
                                    n_.bound(), rows_at(unwrap(keys()), unwrap(values())));
        }
        transform_purely(zip_iterator(from_keys, from_values), n_, zip_iterator(keys(), values()));
        sort();
    }

    /// Writes at most `room` runs, and stores the number of all to `count`. It does not wait.
    template <class Folded, class OutKeys, class OutValues, class Op>
    void fold_runs(OutKeys out_keys, OutValues out_values, std::size_t room, Op& op,
                   pointer<System, std::size_t> count) {
        if constexpr (has_only_integers<Key>) { // reduce_by_key would part NaNs
            folding<System, Folded>(values(), n_.bound(), op, [&](auto system) {
                do_reduce_by_key<Folded>(system, unwrap(keys()), for_system(n_), unwrap(values()),
                                         unwrap(out_keys), unwrap(out_values), room, op,
                                         count.data());
            });
        } else {
            const temporary<System, std::size_t> memory(n_.bound() + 2);
            const auto found = memory.view().subspan(0, 1), offsets = memory.view().subspan(1);
            const size_on<System> runs(std::min(room, n_.bound()), found);
            parallel<System>::copy_if(counting_iterator<std::size_t>(0), n_, offsets.begin(),
                                      starts_run<decltype(keys())>{keys()}, found.begin());
            transform_purely(permutation_iterator(keys(), offsets.begin()), runs, out_keys);
            run_once<System>(close_runs<System>{offsets, found, count, n_});
            // Only -0 leaves every floating sum as it is, and a flag costs as much as a float.
            if constexpr (std::floating_point<Folded> && is_operator<Op, Folded, std::plus<>>)
                fold_segments(values(), offsets, runs, out_values, -Folded{0}, op);
            else
                fold_segments(zip_iterator(constant_iterator(1u), values()), offsets, runs,
                              zip_iterator(discard_iterator<>{}, out_values),
                              std::tuple(0u, skipped<Folded>()), optional_fold<Op>{op});
        }
    }

private:
    /// `segmented_reduce`, without its checks and its wait.
    template <class In, class Out, class Init, class Op>
    void fold_segments(In in, pointer<System, std::size_t> offsets, size_on<System> runs, Out out,
                       const Init& init, Op op) {
        const temporary<System, std::uint32_t> faults(1);
        folding<System, Init>(in, n_.bound(), op, [&](auto system) {
            queue_segment_folds(system, in, n_.bound(), offsets.begin(), runs, out, init, op,
                                faults.data());
        });
    }

    size_on<System> n_;
    temporary_columns<System, Key> keys_;
    temporary_columns<System, Value> values_;
};

} // namespace weft::detail::grouping
