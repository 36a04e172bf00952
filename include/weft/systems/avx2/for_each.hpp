#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/avx2/race.hpp>
#include <weft/systems/cpu/for_each.hpp>
#include <weft/systems/host/traffic.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl {

template <class T>
WEFT_AVX2 bool same_bits(const packed<T>& a, const packed<T>& b) {
    __m256i difference = raw(low(a.storage())) ^ raw(low(b.storage()));
    if constexpr (pack<T>::wide) difference |= raw(high(a.storage())) ^ raw(high(b.storage()));
    return _mm256_testz_si256(difference, difference) != 0;
}

/// Eight elements that a functor may change. Only a change is written back, so a functor that
/// reads dirties no cache line, and does not undo a `store` of its own.
template <class It>
class element_lanes {
public:
    WEFT_AVX2 element_lanes(const It& it, std::size_t i)
        : before_(read_lanes(it, i)), now_(before_) {}

    WEFT_AVX2 auto& get() { return now_; }

    WEFT_AVX2 void write_back(const It& it, std::size_t i) const {
        if constexpr (is_writable<It> && lane_scalar<value>) {
            if (!same_bits(before_, now_)) write_lanes(it, i, now_);
        } else if constexpr (is_writable<It>) {
            for_each_place<value>([&, this](auto k) { this->write_back(it, i, k); });
        }
    }

private:
    using value = value_of<It>;

    template <std::size_t k>
    WEFT_AVX2 void write_back(const It& it, std::size_t i, place<k> number) const {
        if (same_bits(number_at(number, before_), number_at(number, now_))) return;
        const spilled changed(number_at(number, now_).storage());
        for (unsigned lane = 0; lane < pack_width; ++lane) {
            auto&& element = at(it, i + lane);
            number_at(number, element) = changed.lanes[lane];
        }
    }

    in_packs<value> before_, now_;
};

/// A tuple of references, as on scalars: a functor that takes it by value still writes through.
template <class... Its>
class element_lanes<zip_iterator<Its...>> {
public:
    WEFT_AVX2 element_lanes(const zip_iterator<Its...>& it, std::size_t i)
        : element_lanes(it, i, std::index_sequence_for<Its...>{}) {}

    WEFT_AVX2 auto& get() { return references_; }

    WEFT_AVX2 void write_back(const zip_iterator<Its...>& it, std::size_t i) const {
        write_back(it, i, std::index_sequence_for<Its...>{});
    }

private:
    template <std::size_t... k>
    WEFT_AVX2 element_lanes(const zip_iterator<Its...>& it, std::size_t i,
                            std::index_sequence<k...>)
        : parts_(element_lanes<Its>(std::get<k>(it.parts()), i)...),
          references_(std::get<k>(parts_).get()...) {}

    template <std::size_t... k>
    WEFT_AVX2 void write_back(const zip_iterator<Its...>& it, std::size_t i,
                              std::index_sequence<k...>) const {
        (std::get<k>(parts_).write_back(std::get<k>(it.parts()), i), ...);
    }

    std::tuple<element_lanes<Its>...> parts_;
    std::tuple<decltype(std::declval<element_lanes<Its>&>().get())...> references_;
};

/// An element as `for_each` passes it.
template <class In>
struct passed_element {
    using plain = void(std::iter_reference_t<In>&);
    using packs = void(decltype(std::declval<element_lanes<In>&>().get()));
};

template <class F, class In>
concept visits_packs = gets_packs<F, passed_element<In>, value_of<In>>;

template <class F, class In>
WEFT_AVX2_KERNEL void for_each_packs(In first, std::size_t n, F f) {
    const rules_scope stated_here({}); // as on cpu
    const lane_scope scope;
    for (std::size_t i = 0; i < n; i += pack_width) {
        element_lanes<In> elements(first, i);
        call_packed(f, elements.get());
        elements.write_back(first, i);
    }
}

/// cpu's loop, with the functor inlined. g++ would not flatten through cpu's own, which is
/// `always_inline`, and a call for each element more than doubles the time of a short row.
template <class F, class In>
WEFT_AVX2_KERNEL void for_each_scalars(In first, std::size_t n, F f) {
    const rules_scope stated_here({});
    for (std::size_t i = 0; i < n; ++i) {
        current_rules.idle = false; // clang forgets it, and would test it at each load
        auto&& element = at(first, i);
        f(element);
    }
}

template <class F, class In>
WEFT_AVX2 void for_each_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n, F f) {
    if constexpr (visits_packs<F, In>)
        run_in_best_form(
            system, n,
            [&](tile part) { for_each_packs<F>(advanced(first, part.offset), part.size, f); },
            [&](tile part) { for_each_scalars<F>(advanced(first, part.offset), part.size, f); });
    else
        for_each_tile<F>(on<cpu>{}, first, n, f);
}

/// Whether each store lands just ahead of the next loads in the low 12 bits of its address. The
/// processor then holds those loads back for it (4K aliasing), which takes long if it streams.
template <class Out, class In>
bool shadows([[maybe_unused]] const Out& out, [[maybe_unused]] const In& in) {
    if constexpr (std::is_pointer_v<In> && std::is_pointer_v<Out>) {
        const std::size_t ahead =
            (reinterpret_cast<std::uintptr_t>(out) - reinterpret_cast<std::uintptr_t>(in)) % 4096;
        return sizeof(*in) == sizeof(*out) && ahead > 0 && ahead < tuning::shadow_bytes;
    } else {
        return false;
    }
}

template <class Result, class F, class In, class Out>
WEFT_AVX2_KERNEL void transform_packs(In first, std::size_t n, Out out, F f, stores mode) {
    const rules_scope stated_here(cpu_impl::rules_of_transform<In>());
    const lane_scope scope;
    for (std::size_t i = 0; i < n; i += pack_width) {
        // A long functor fills the processor's window, so that few loads would be under way.
        if constexpr (std::is_pointer_v<In> && declared_lanewise<F>)
            prefetch(reinterpret_cast<std::uintptr_t>(first + i) + tuning::functor_ahead_bytes);
        auto lanes = read_lanes(first, i);
        write_lanes(out, i, lanes_as<Result>(call_packed(f, lanes)), mode);
    }
}

template <class F, class In, class Out>
WEFT_AVX2_KERNEL void transform_scalars(In first, std::size_t n, Out out, F f) {
    const rules_scope stated_here(cpu_impl::rules_of_transform<In>());
    for (std::size_t i = 0; i < n; ++i) {
        current_rules.idle = false; // as above
        const value_of<In>& element = at(first, i);
        at(out, i) = static_cast<value_of<Out>>(f(element));
    }
}

template <class F, class In, class Out>
WEFT_AVX2 void transform_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n, Out out,
                              F f, stores mode) {
    if constexpr (maps_packs<F, In>) {
        const bool streams = !system.computes_long && !shadows(out, first);
        const auto packs = [&](tile part) {
            const Out to = advanced(out, part.offset);
            transform_packs<result_of<F, In>, F>(advanced(first, part.offset), part.size, to, f,
                                                 streams ? stores_at(to, mode) : stores::cached);
        };
        const auto scalars = [&](tile part) {
            transform_scalars<F>(advanced(first, part.offset), part.size,
                                 advanced(out, part.offset), f);
        };
        run_in_best_form(system, n, packs, scalars);
    } else {
        transform_tile<F>(on<cpu>{}, first, n, out, f, mode);
    }
}

} // namespace weft::detail::avx2_impl
