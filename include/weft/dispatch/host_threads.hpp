#pragma once

#include <weft/core/iterators.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/cpu/for_each.hpp>
#include <weft/systems/host/for_each.hpp>

#include <cstddef>

namespace weft::detail {

/// The system for the steps of an algorithm that stay on the host, whichever runs the rest.
using plain_host = cpu;

/// Calls `f(0)` to `f(n - 1)` there.
template <class F>
void on_host_threads(std::size_t n, F f) {
    do_for_each(on<plain_host>{}, counting_iterator<std::size_t>(0), n, f, {});
}

} // namespace weft::detail
