#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// The number of distinct values, as each system that this file was built with counts them.
std::vector<std::size_t> count_distinct_everywhere(const std::vector<std::uint32_t>& values);
