// The calls whose number of results depends on the data. With `no_slot` each returns that number,
// and with a `count_slot` the size of its output.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/dispatch/counts.hpp>
#include <weft/dispatch/in_place.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/lanes.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <tuple>
#include <type_traits>

namespace weft::detail {

WEFT_NAME_CALL(copy_if);
WEFT_NAME_CALL(copy_flagged);
WEFT_NAME_CALL(reduce_by_key);
WEFT_NAME_CALL(run_length_encode);
WEFT_NAME_CALL(unique);

/// Vets the functors and queues the primitive, for any call that tests elements.
template <class System, class In, class Out, class Pred, class Rest = discard_iterator<>>
void queue_copy_if(In first, size_on<System> n, Out out, std::size_t room, Pred& pred,
                   pointer<System, std::size_t> count, rejects<Rest> rest = {}) {
    purely<Pred>([&] {
        do_copy_if(vetting<System>(n.bound())
                       .iterator(first)
                       .template function<value_of<In>>(pred)
                       .system(),
                   detail::unwrap(first), for_system(n), out, room, pred, count.data(), rest);
    });
}

template <class System, class In, class Out, class Pred, class Slot>
auto compact_if(In first, size_on<System> n, Out out, Pred& pred, Slot slot) {
    auto call = counting<System, copy_if_call>(slot, n.bound(), out);
    n = call.compacts(first, n);
    return compact_into<System>(call, detail::unwrap(out), [&](auto to) {
        return call.run([&](auto count) { queue_copy_if(first, n, to, call.room(), pred, count); });
    });
}

template <class System, class In, class Out, class Flags, class Slot>
auto compact_flagged(In first, size_on<System> n, Out out, Flags flags, Slot slot) {
    const zip_iterator inputs(first, flags);
    auto call = counting<System, copy_flagged_call>(slot, n.bound(), out);
    n = call.compacts(inputs, n);
    return purely<Flags>([&] {
        const auto system = vetting<System>(n.bound()).iterator(inputs).system();
        return compact_into<System>(call, detail::unwrap(out), [&](auto to) {
            return call.run([&](pointer<System, std::size_t> count) {
                do_copy_flagged(system, detail::unwrap(first), for_system(n), to, call.room(),
                                detail::unwrap(flags), count.data());
            });
        });
    });
}

/// Likewise for any call that folds runs. `outs` zips the outputs of the keys and the values.
template <class Acc, class System, class Keys, class Values, class Outs, class Op>
void queue_reduce_by_key(Keys keys, size_on<System> n, Values values, const Outs& outs,
                         std::size_t room, Op& op, pointer<System, std::size_t> count) {
    folding<System, Acc>(zip_iterator(keys, values), n.bound(), op, [&](auto system) {
        do_reduce_by_key<Acc>(system, detail::unwrap(keys), for_system(n), detail::unwrap(values),
                              std::get<0>(outs.parts()), std::get<1>(outs.parts()), room, op,
                              count.data());
    });
}

template <class Name = reduce_by_key_call, class System, class Keys, class Values, class OutKeys,
          class OutValues, class Op, class Slot>
auto fold_runs(Keys keys, size_on<System> n, Values values, OutKeys out_keys, OutValues out_values,
               Op& op, Slot slot) {
    const zip_iterator outs(out_keys, out_values);
    auto call = counting<System, Name>(slot, n.bound(), outs);
    n = call.reads(zip_iterator(keys, values), n);
    return call.run([&](auto count) {
        queue_reduce_by_key<accumulator<Values, OutValues>>(keys, n, values, detail::unwrap(outs),
                                                            call.room(), op, count);
    });
}

WEFT_HD constexpr const char* run_is_too_long() {
    return "run_length_encode: a run is longer than the type of its length holds; use a wider type";
}

template <class System>
struct check_lengths {
    pointer<System, const std::uint64_t> total;
    size_on<System> n;
    pointer<System, std::size_t> runs; ///< Already 0 if they did not fit the outputs.

    template <class U>
    WEFT_HD void operator()(const U&) const {
        const auto fits = weft::load(total, 0) == weft::load(n) || weft::load(runs, 0) == 0u;
        detail::check_argument(fits, run_is_too_long());
        weft::if_(!fits, [&] { weft::store(runs, 0, 0u); });
    }
};

/// A length that has wrapped around is too small, so the lengths no longer add up to `n`.
template <class System, class Lengths, class Slot>
void require_lengths_fit(Lengths lengths, size_on<System> runs, size_on<System> n,
                         [[maybe_unused]] Slot slot) {
    constexpr auto longest =
        static_cast<std::size_t>(std::numeric_limits<value_of<Lengths>>::max());
    constexpr bool has_slot = !std::same_as<Slot, no_slot>;
    // Each of the other runs takes at least one element.
    runs = for_system(runs);
    const std::size_t least_runs = runs.count().empty() ? runs.bound() : 1;
    if (runs.bound() == 0 || n.bound() - least_runs < longest) return;
    std::plus<> add;
    if constexpr (has_slot && !host_system<System>) {
        const temporary<System, std::uint64_t> total(1);
        do_reduce(on<System>{}, lengths, runs, std::uint64_t{0}, add, total.data());
        run_once<System>(check_lengths<System>{total.view(), n, {slot.get(), 1}});
    } else if (reduce_and_wait<System>({}, lengths, runs, std::uint64_t{0}, add) != n.get()) {
        if constexpr (has_slot) *slot.get() = 0;
        throw invalid_argument(message(run_is_too_long(), " than ", type_name<value_of<Lengths>>(),
                                       ", which ends at ", longest));
    }
}

template <class System, class In, class OutKeys, class OutLengths, class Slot>
auto encode_runs(In first, size_on<System> n, OutKeys out_keys, OutLengths out_lengths, Slot slot) {
    using length = value_of<OutLengths>;
    static_assert(std::integral<length> || is_discard<OutLengths> || takes_any<length>,
                  "run lengths are of an integer type");
    using counter = std::conditional_t<sizeof(length) <= 4, std::uint32_t, std::uint64_t>;
    constexpr bool keeps_lengths = !is_discard<OutLengths>;
    using name = std::conditional_t<keeps_lengths, run_length_encode_call, unique_call>;
    auto call = counting<System, name>(slot, n.bound(), zip_iterator(out_keys, out_lengths));
    n = keeps_lengths ? call.reads(first, n) : call.compacts(first, n);
    const auto encode = [&](auto to) {
        return purely<In>([&] {
            const auto system = vetting<System>(n.bound()).iterator(first).system();
            return call.run([&](pointer<System, std::size_t> count) {
                do_run_length_encode<counter>(system, detail::unwrap(first), for_system(n), to,
                                              detail::unwrap(out_lengths), call.room(),
                                              count.data());
            });
        });
    };
    if constexpr (keeps_lengths) {
        const auto runs = encode(detail::unwrap(out_keys));
        if constexpr (sizeof(length) < sizeof(std::int64_t) && std::indirectly_readable<OutLengths>)
            require_lengths_fit(detail::unwrap(out_lengths), size_on<System>(runs), n, slot);
        return runs;
    } else {
        return compact_into<System>(call, detail::unwrap(out_keys), encode);
    }
}

} // namespace weft::detail
