// Groups on avx2: each subgroup is a fiber that runs packs.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/inspection.hpp>
#include <weft/systems/avx2/iterator_access.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/vetting.hpp>
#include <weft/systems/cpu/groups.hpp>
#include <weft/systems/host/groups.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::avx2_impl {

struct pack_threads : fiber_threads {
    using system = avx2;
    using engine = pack_lanes;
    using scope = lane_scope;
    using number = packed<std::uint32_t>;

    WEFT_AVX2 number thread() const { return lanes_of(iota(subgroup * pack_width)); }
    WEFT_AVX2 number index() const { return ring.group(); }
    WEFT_AVX2 number count() const { return groups; }
    static constexpr unsigned subgroup_size() { return pack_width; }

    WEFT_AVX2 void barrier(int site) const {
        require_all_lanes();
        ring.barrier(site);
        activate(splat(true)); // they are, but the compiler no longer knows
    }

    WEFT_AVX2 number ballot(const packed<bool>& condition) const {
        require_all_lanes();
        return bits_of(condition.storage());
    }

    template <class T>
    WEFT_AVX2 packed<T> shuffle(const packed<T>& x, const number& source) const {
        require_all_lanes();
        if constexpr (pack<T>::wide)
            return lanes_of(gather(spilled(x.storage()).lanes, source.storage(), splat(true)));
        else
            return lanes_of(make_pack<T>(
                _mm256_permutevar8x32_epi32(raw(low(x.storage())), raw(low(source.storage())))));
    }

    template <class Op, class T, class... Operands>
    WEFT_AVX2 static packed<T> atomic(Op op, T* first, const number& index,
                                      const Operands&... operands) {
        const auto alone = [op](T& element, auto... values) {
            return change_alone(op, element, values...);
        };
        return lanes_of(pack_lanes::apply(alone, first, index.storage(), operands.storage()...));
    }

private:
    WEFT_AVX2 void require_all_lanes() const {
        if (bits_of(active_lanes) != all_lanes)
            ring.fail("for_each_group: " WEFT_DIVERGENT_BARRIER);
    }
};

/// Threads that do nothing, on which a functor is tried before it gets packs.
struct inspected_threads {
    using system = avx2;
    using engine = inspected_lanes;
    using number = varying<std::uint32_t, engine>;
    template <class T>
    using cells = T*;

    static number thread() { return {}; }
    static number index() { return {}; }
    static number count() { return {}; }
    static constexpr unsigned subgroup_size() { return pack_width; }
    static void barrier(int) { stack_watch::note_synchronisation(); }
    static void refuse_staging() {}
    static number ballot(const auto&) { return {}; }
    static auto shuffle(const auto& x, const number&) { return x; }

    template <class T>
    static T* scratch(unsigned) {
        return nullptr;
    }

    template <class T>
    static varying<T, engine> atomic(auto, T*, const auto&...) {
        return {};
    }
};

template <unsigned Size, class F, class... Arrays>
WEFT_AVX2_KERNEL void run_subgroup(const F& f, pack_threads& threads, Arrays... arrays) {
    activate(splat(true));
    f(group<Size, pack_threads>(threads), arrays...);
}

/// Packs cannot hold a plain struct, so a kernel that shares one runs on scalars.
template <unsigned Size, class F, class... T>
void do_for_each_group(on<avx2>, unsigned count, const F& f, shared<T>... arrays) {
    cpu_impl::run_scalar_groups<avx2, Size>(count, f, arrays...);
}

template <unsigned Size, class F, class... T>
    requires(lane_value<T> && ...)
void do_for_each_group(on<avx2>, unsigned count, const F& f, shared<T>... arrays) {
    using inspected_group = group<Size, inspected_threads>;
    constexpr bool is_noexcept = std::is_nothrow_invocable_v<const F&, inspected_group,
                                                             shared_array<T, inspected_threads>...>;
    const bool uses_packs = suits_packs<F>(is_noexcept, [&] {
        const kernel_copy<const F> own = f;
        inspected_threads threads;
        own(inspected_group(threads), shared_array<T, inspected_threads>(
                                          nullptr, static_cast<std::uint32_t>(arrays.size))...);
    });
    if (!uses_packs) return cpu_impl::run_scalar_groups<avx2, Size>(count, f, arrays...);
    run_groups<avx2, Size, pack_threads>(
        count,
        [&](pack_threads& threads, auto... array) { run_subgroup<Size>(f, threads, array...); },
        arrays...);
}

} // namespace weft::detail::avx2_impl
