// The lane engine of avx2: lane values are packs, and control flow is a mask of active lanes.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/avx2/arithmetic.hpp>
#include <weft/systems/avx2/inspection.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace weft::detail::avx2_impl {

/// Outside a kernel that runs packs a thread is one lane, which is how scalar code behaves.
alignas(32) inline constinit thread_local pack<bool> active_lanes{{-1}};

WEFT_AVX2 void activate(const pack<bool>& lanes) {
    overwrite(active_lanes, lanes);
}

/// The rounds that loops on packs have run, and the lanes that were active in them.
struct loop_tally {
    std::uint64_t rounds = 0, lanes = 0;

    void add(loop_tally more) {
        rounds += more.rounds;
        lanes += more.lanes;
    }
};

/// What race.hpp has not yet collected from this thread.
inline constinit thread_local loop_tally recent_loops;

/// Restores the active lanes when it ends, also if the functor throws.
class lane_scope {
public:
    WEFT_AVX2 lane_scope() : outer_(recast<bool>(active_lanes)) {}
    lane_scope(const lane_scope&) = delete;
    lane_scope& operator=(const lane_scope&) = delete;
    WEFT_AVX2 ~lane_scope() { activate(outer_); }

private:
    pack<bool> outer_;
};

/// The lanes of a thread that runs scalars.
WEFT_AVX2 void activate_one_lane() {
    activate(make_pack<bool>(_mm256_setr_epi32(-1, 0, 0, 0, 0, 0, 0, 0)));
}

WEFT_AVX2 pack<std::uint32_t> interleaved(const pack<std::uint32_t>& index) {
    return make_pack<std::uint32_t>(low(index) * pack_width + low(iota(0u)));
}

/// Puts the C library's results into the `lanes` of `results`.
template <class Op, class T>
[[gnu::noinline, gnu::cold]] void ask_library(unsigned lanes, const T* arguments, T* results) {
    for (; lanes != 0; lanes &= lanes - 1)
        results[std::countr_zero(lanes)] = Op::library(arguments[std::countr_zero(lanes)]);
}

struct pack_lanes {
    static constexpr engine_traits traits{.has_fallback = true};

    template <class T>
    using storage = pack<T>;

    /// Element `i` of all lanes lies together, so lanes that agree on `i` need no gather.
    template <class T, std::size_t Size>
    struct array {
        T elements[Size * pack_width];
    };

    struct outer_lanes {
        pack<bool> active, left;
        bool idle;
    };

    template <class Op, class... T>
    WEFT_AVX2 static auto apply(Op op, const pack<T>&... operands) {
        return compute(op, operands...);
    }

    /// The functions of lanes/elementary.hpp.
    template <class Op, class T>
        requires requires { typename Op::own; }
    WEFT_AVX2_KERNEL static pack<T> apply(Op, const pack<T>& x) {
        const varying<T, pack_lanes> lanes(computed{}, op::copy{}, x);
        pack<T> result = recast<T>(Op::own::of(lanes).storage());
        const unsigned covered = bits_of(Op::own::covers(lanes).storage());
        if (covered != all_lanes) [[unlikely]] {
            if (const unsigned others = bits_of(active_lanes) & ~covered; others != 0) {
                spilled mended(result);
                ask_library<Op>(others, spilled(x).lanes, mended.lanes);
                overwrite(result, load_pack(mended.lanes));
            }
        }
        return recast<T>(result);
    }

    template <class T>
    WEFT_AVX2 static pack<T> apply(op::broadcast<T>, T value) {
        return splat(value);
    }

    template <class T>
    WEFT_AVX2 static pack<T> apply(op::copy, const pack<T>& x) {
        return recast<T>(x);
    }

    template <class T>
    WEFT_AVX2 static void apply(op::assign, pack<T>& target, const pack<T>& x) {
        overwrite(target, blend(active_lanes, x, target));
    }

    template <class T>
    WEFT_AVX2 static pack<T> apply(op::select, const pack<bool>& condition, const pack<T>& a,
                                   const pack<T>& b) {
        return blend(condition, a, b);
    }

    template <class Then, class Otherwise>
    WEFT_AVX2_KERNEL static void apply(op::branch, const pack<bool>& condition, Then& then,
                                       Otherwise& otherwise) {
        const pack<bool> outer = recast<bool>(active_lanes);
        const pack<bool> taken = compute(std::logical_and<>{}, outer, condition);
        const pack<bool> others = compute(std::bit_xor<>{}, outer, taken);
        if (bits_of(taken) != 0) {
            activate(taken);
            then();
        }
        if (bits_of(others) != 0) {
            activate(others);
            otherwise();
        }
        activate(outer);
    }

    template <class Condition, class Body>
    WEFT_AVX2_KERNEL static void apply(op::loop, Condition& condition, Body& body) {
        const pack<bool> outer = recast<bool>(active_lanes);
        pack<bool> running = recast<bool>(outer);
        loop_tally tally;
        for (;;) {
            overwrite(running,
                      compute(std::logical_and<>{}, running, convert<bool>(condition().storage())));
            const unsigned lanes = bits_of(running);
            if (lanes == 0) break;
            tally.add({1, static_cast<std::uint64_t>(_mm_popcnt_u64(lanes))});
            activate(running);
            body();
        }
        recent_loops.add(tally);
        activate(outer);
    }

    template <bool GoesOnIf>
    WEFT_AVX2 static outer_lanes apply(op::narrow, std::bool_constant<GoesOnIf>,
                                       const pack<bool>& left) {
        outer_lanes outer{recast<bool>(active_lanes), recast<bool>(left), current_rules.idle};
        const pack<bool> open =
            compute(std::logical_and<>{}, outer.active,
                    GoesOnIf ? recast<bool>(left) : compute(std::logical_not<>{}, left));
        activate(open);
        current_rules.idle = bits_of(open) == 0;
        return outer;
    }

    template <bool GoesOnIf>
    WEFT_AVX2 static pack<bool> apply(op::widen, std::bool_constant<GoesOnIf>,
                                      const outer_lanes& outer, const pack<bool>& right) {
        activate(outer.active);
        current_rules.idle = outer.idle;
        return compute(std::conditional_t<GoesOnIf, std::logical_and<>, std::logical_or<>>{},
                       outer.left, right);
    }

    /// Vetting has found this, unless the functor's path depends on memory that the call changes.
    template <class T>
    static T apply(op::only_lane, const pack<T>&) {
        throw lanes_as_scalar();
    }

    template <class T, class Index>
    WEFT_AVX2 static pack<T> apply(op::load, const T* base, const pack<Index>& index) {
        return gather(base, index, active_lanes);
    }

    template <class T, class Index>
    WEFT_AVX2 static void apply(op::store, T* base, const pack<Index>& index, const pack<T>& x) {
        scatter(base, index, x, active_lanes);
    }

    template <class T, std::size_t Size>
    WEFT_AVX2 static pack<T> apply(op::load_local, const array<T, Size>& own,
                                   const pack<std::uint32_t>& index) {
        return gather(own.elements, interleaved(index), active_lanes);
    }

    template <class T, std::size_t Size>
    WEFT_AVX2 static void apply(op::store_local, array<T, Size>& own,
                                const pack<std::uint32_t>& index, const pack<T>& x) {
        scatter(own.elements, interleaved(index), x, active_lanes);
    }

    /// Atomics, lane by lane.
    template <class Op, class T, class Index, class... Operands>
        requires std::invocable<Op, T&, Operands...>
    WEFT_AVX2 static pack<T> apply(Op op, T* base, const pack<Index>& index,
                                   const pack<Operands>&... operands) {
        spilled before(splat(T{}));
        const auto run = [&](const auto& places, const auto&... values) {
            for_each_lane(active_lanes, [&](unsigned k) {
                before.lanes[k] = op(base[places.lanes[k]], values.lanes[k]...);
            });
        };
        run(spilled(index), spilled(operands)...);
        return load_pack(before.lanes);
    }
};

/// The lanes of `atomic_add(total, 0, 1)`. Its operands do not tell whether the functor runs on
/// packs, on scalars or under inspection, so its result serves as any of them.
struct any_width_lanes : pack_lanes, inspected_lanes {
    static constexpr engine_traits traits{.may_be_scalar = true};

    template <class T>
    using storage = pack<T>;
    using outer_lanes = pack_lanes::outer_lanes;
    using pack_lanes::array;

    using pack_lanes::apply;

    template <class T>
    WEFT_AVX2 static T apply(op::only_lane, const pack<T>& x) {
        const unsigned lanes = bits_of(active_lanes);
        if (lanes == 0 && stack_watch::is_on())
            return inspected_lanes::apply(op::only_lane{}, inspected_lanes::storage<T>{});
        if (lanes == 0) return T{}; // nothing will use it
        if (!std::has_single_bit(lanes)) throw lanes_as_scalar();
        return spilled(x).lanes[std::countr_zero(lanes)];
    }

    template <class To, class From>
    WEFT_AVX2 static pack<To> apply(op::convert<To>, const inspected_lanes::storage<From>&) {
        return splat(To{});
    }

    template <class Then, class Otherwise>
    static void apply(op::branch op, const pack<bool>& condition, Then& then,
                      Otherwise& otherwise) {
        stack_watch::is_on() ? inspected_lanes::apply(op, condition, then, otherwise)
                             : pack_lanes::apply(op, condition, then, otherwise);
    }

    template <class Condition, class Body>
    static void apply(op::loop op, Condition& condition, Body& body) {
        stack_watch::is_on() ? inspected_lanes::apply(op, condition, body)
                             : pack_lanes::apply(op, condition, body);
    }
};

template <class T>
using packed = varying<T, pack_lanes>;

} // namespace weft::detail::avx2_impl
