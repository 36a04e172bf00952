// What every example does around its algorithm: choose a system, and check the result.
#pragma once

#include "command_line.hpp"

#include <weft/backend.hpp>

#include <iostream>
#include <stdexcept>

namespace example {

/// Says which system the command line chooses, and returns `f(System{})` for it.
template <class F>
auto on_chosen_system(const command_line& arguments, F f) {
    const auto& name = arguments.backend();
    const auto backend = name ? weft::backend::select(*name) : weft::backend::auto_detect();
    std::cout << "system: " << backend.name() << " (" << backend.capabilities().device << ")\n";
    flush_output();
    return backend.visit(f);
}

/// Throws unless a system has found what a serial loop finds.
template <class Result>
void check(const Result& parallel, const Result& serial) {
    if (parallel != serial) throw std::runtime_error("the result differs from a serial loop's");
    std::cout << "check: matches a serial loop\n";
}

} // namespace example
