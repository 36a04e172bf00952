// The operations of a group, recorded.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail::vulkan_impl {

/// A shared array of the shader. A number that atomics take has the type that they need. Any other
/// element is words, in the widest vectors that it fills.
template <class T>
struct shared_cells {
    static constexpr bool is_typed = lane_scalar<T> && sizeof(T) >= 4;
    static constexpr unsigned width = words_in<T> % 4 == 0 ? 4 : 2 - words_in<T> % 2;
    static constexpr unsigned vectors = words_in<T> / width;

    trace_id id;

    /// Scratch of one type and size is declared only once.
    static shared_cells declare(std::size_t size, bool is_scratch = false) {
        const char* type = width == 4 ? "uvec4" : width == 2 ? "uvec2" : "uint";
        if constexpr (is_typed) type = spelling_of(scalar_of<atomic_word<T>>).name;
        const operation wanted{type, trace_ids(4 * width, is_scratch ? 1 : 0),
                               static_cast<std::uint32_t>(std::max<std::size_t>(size, 1) * vectors),
                               role::shared_array, scalar::u32};
        std::vector<operation>& all = trace::current().operations;
        auto found = is_scratch ? std::find(all.begin(), all.end(), wanted) : all.end();
        if (found == all.end()) found = all.insert(found, wanted);
        return {static_cast<trace_id>(found - all.begin())};
    }

    trace_id element(trace_id index) const {
        return trace::current().add(role::place, scalar_of<atomic_word<T>>, shared_element,
                                    trace_ids(id, index));
    }

    trace_id word(trace_id index, unsigned k) const {
        trace& out = trace::current();
        if (vectors > 1) {
            index = out.expression(scalar::u32, "{0} * {n}u", trace_ids(index), vectors);
            index = out.expression(scalar::u32, "{0} + {n}u", trace_ids(index), k / width);
        }
        return out.add(role::place, scalar::u32, width > 1 ? "{0}[{1}][{n}]" : "{0}[{1}]",
                       trace_ids(id, index), k % width);
    }
};

struct traced_threads {
    using system = vulkan;
    using engine = traced_lanes;
    using number = traced<std::uint32_t>;
    template <class T>
    using cells = shared_cells<T>;

    unsigned lanes;

    static number thread() {
        return lanes_of(
            variable<std::uint32_t>{trace::current().add(role::thread, scalar::u32, "THREAD")});
    }
    static number index() { return kernel_number("(call.first_group + gl_WorkGroupID.x)"); }
    static number count() { return kernel_number("call.groups"); }
    unsigned subgroup_size() const { return lanes; }

    static void barrier(int) { trace::current().add(role::collective, scalar::u32, "barrier()"); }

    static void refuse_staging() { throw invalid_argument(WEFT_SMALL_STAGING); }

    static number ballot(const traced<bool>& condition) {
        return lanes_of(variable<std::uint32_t>{trace::current().add(
            role::collective, scalar::u32, "ballot({0})", trace_ids(condition.storage().id))});
    }

    /// It moves 32-bit words, so no type needs `shaderSubgroupExtendedTypes`.
    template <class T>
    static traced<T> shuffle(const traced<T>& x, const number& source) {
        return lanes_of(from_bits<T>(trace::current().add(
            role::collective, sizeof(T) == 8 ? scalar::pair : scalar::u32, "shuffle({0}, {1})",
            trace_ids(to_bits(x.storage()), source.storage().id))));
    }

    template <class T>
    static cells<T> scratch(unsigned size) {
        return cells<T>::declare(size, true);
    }

    template <class It>
    static auto read(const It& first, const number& index, unsigned ahead) {
        return read_traced(detail::unwrap(first), position_of(index, ahead));
    }

    template <class It, class Lanes>
    static void write(const It& first, const number& index, unsigned ahead, const Lanes& x) {
        write_traced(detail::unwrap(first), position_of(index, ahead), x);
    }

    template <class T>
    static lane_on<T, engine> read(const cells<T>& from, const number& index, unsigned) {
        trace& out = trace::current();
        const trace_id i = index.storage().id;
        if constexpr (cells<T>::is_typed) {
            using word = atomic_word<T>;
            return lanes_of(with_bits_of<T>(variable<word>{
                out.add(role::load, scalar_of<word>, "{0}", trace_ids(from.element(i)))}));
        } else {
            unsigned k = 0;
            const auto next = [&] {
                return out.add(role::load, scalar::u32, "{0}", trace_ids(from.word(i, k++)));
            };
            return from_numbers<lane_on<T, engine>>([&]<std::size_t n>(place<n>) {
                using type = number_type<n, T>;
                trace_id bits = next();
                if (sizeof(type) == 8)
                    bits = out.expression(scalar::pair, "uvec2({0}, {1})", trace_ids(bits, next()));
                return lanes_of(from_bits<type>(bits));
            });
        }
    }

    template <class T, class Lanes>
    static void write(const cells<T>& to, const number& index, unsigned, const Lanes& element) {
        trace& out = trace::current();
        const trace_id i = index.storage().id;
        if constexpr (cells<T>::is_typed) {
            const trace_id x = with_bits_of<atomic_word<T>>(element.storage()).id;
            out.statement("{0} = {1};", trace_ids(to.element(i), x));
        } else {
            unsigned k = 0;
            for_each_number(
                [&]<class Number>(const traced<Number>& x) {
                    const trace_id bits = to_bits(x.storage());
                    out.statement(sizeof(Number) == 8 ? "{0} = {1}.x;" : "{0} = {1};",
                                  trace_ids(to.word(i, k++), bits));
                    if (sizeof(Number) == 8)
                        out.statement("{0} = {1}.y;", trace_ids(to.word(i, k++), bits));
                },
                element);
        }
    }

    template <class Op, class T, class... Operands>
    static traced<T> atomic(Op op, const cells<T>& to, const number& index,
                            const Operands&... operands) {
        if constexpr (std::floating_point<T> && std::same_as<Op, op::atomic_add>) {
            // Few devices add floating numbers in shared memory, and NVIDIA's do it this way too.
            traced<T> seen = atomic(op::atomic_load{}, to, index);
            const auto has_lost = [&] {
                const traced<T> expected = seen;
                seen = atomic(op::atomic_compare_exchange{}, to, index, expected,
                              (expected + ... + operands));
                return bit_cast<atomic_word<T>>(seen) != bit_cast<atomic_word<T>>(expected);
            };
            weft::while_(has_lost, [] {});
            return seen;
        } else {
            return lanes_of(
                atomic_at<T>(to.element(index.storage().id), op, operands.storage()...));
        }
    }

private:
    static traced_index position_of(const number& index, unsigned ahead) {
        trace& out = trace::current();
        return {out.expression(scalar::pair, "position({0}, {1})",
                               trace_ids(index.storage().id, out.number(ahead)))};
    }
};

} // namespace weft::detail::vulkan_impl
