// Each program of this folder makes every public call of one component, for all the systems of a
// build, in one file. nvcc reads a functor as device code even where only avx2 or vulkan calls it,
// so a call can work on each system and fail beside another. The suites check the results in depth,
// and these programs check one of each. As one file, they would take nvcc more than 5 GB.
#pragma once

#include <weft/weft.hpp>

#include <cstdio>
#include <exception>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds) throw std::runtime_error("line " + std::to_string(where.line()) + " is wrong");
}

template <class Range>
bool holds(const Range& range, const std::vector<typename Range::value_type>& expected) {
    return weft::to_vector(range.subspan(0, expected.size())) == expected;
}

/// Calls `check` with each system that is present, and returns the program's exit status.
template <class Check>
int check_each_system(Check check) try {
    for (const weft::backend& backend : weft::backend::available()) {
        std::puts(backend.name().c_str());
        backend.visit(check);
    }
    return 0;
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
}

} // namespace test
