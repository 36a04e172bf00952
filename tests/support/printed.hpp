// Catching what functors print.
#pragma once

#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

namespace test {

/// The lines that `call` has printed by the next wait, in order of their text.
template <class System, class Call>
std::vector<std::string> lines_printed_by(const Call& call) {
    ::testing::internal::CaptureStdout();
    EXPECT_NO_THROW((call(), weft::parallel<System>::synchronize()));
    std::istringstream printed(::testing::internal::GetCapturedStdout());
    std::vector<std::string> lines;
    for (std::string line; std::getline(printed, line);)
        lines.push_back(line);
    std::ranges::sort(lines);
    return lines;
}

} // namespace test
