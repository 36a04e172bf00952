// The ways in which the benchmarks cut their input into segments.
#pragma once

#include "../inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace bench {

struct segment_lengths {
    const char* name;
    /// Lengths are uniform from 0 to twice this. 0 stands for Pareto with exponent 1.1, cut at
    /// 10^7.
    u64 mean;

    /// From 0 to `n`, which is below 2^32. The last segment is cut short.
    std::vector<u32> offsets(std::size_t n) const {
        std::vector<u32> all{0};
        while (all.back() < n)
            all.push_back(
                static_cast<u32>(std::min<u64>(all.back() + draw(scrambled(all.size())), n)));
        return all;
    }

private:
    u64 draw(u64 bits) const {
        if (mean > 0) return bits % (2 * mean + 1);
        const double unit = static_cast<double>((bits >> 11) + 1) * 0x1p-53;
        return static_cast<u64>(std::min(std::pow(unit, -1 / 1.1), 1e7));
    }
};

inline constexpr segment_lengths all_segment_lengths[] = {{"mean 8", 8},
                                                          {"mean 100", 100},
                                                          {"mean 1000", 1000},
                                                          {"mean 100000", 100'000},
                                                          {"power law", 0}};

} // namespace bench
