// Groups on cpu: each thread is a fiber, and a subgroup of its own.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/groups.hpp>

namespace weft::detail::cpu_impl {

template <class System>
struct scalar_threads : fiber_threads {
    using system = System;
    using engine = void;
    struct scope {};

    unsigned thread() const { return subgroup; }
    unsigned index() const { return ring.group(); }
    unsigned count() const { return groups; }
    static constexpr unsigned subgroup_size() { return 1; }
    void barrier(int site) const { ring.barrier(site); }
    static unsigned ballot(bool condition) { return condition ? 1 : 0; }

    template <class T>
    static T shuffle(T x, unsigned) {
        return x;
    }

    template <class Op, class T, class... Operands>
    static T atomic(Op op, T* first, unsigned index, Operands... operands) {
        return change_alone(op, first[index], operands...);
    }
};

template <class System, unsigned Size, class F, class... T>
void run_scalar_groups(unsigned count, const F& f, shared<T>... arrays) {
    run_groups<System, Size, scalar_threads<System>>(
        count,
        [&](scalar_threads<System>& threads, auto... array) {
            f(group<Size, scalar_threads<System>>(threads), array...);
        },
        arrays...);
}

template <unsigned Size, class F, class... T>
void do_for_each_group(on<cpu>, unsigned count, const F& f, shared<T>... arrays) {
    run_scalar_groups<cpu, Size>(count, f, arrays...);
}

} // namespace weft::detail::cpu_impl
