// Folds of floats in which almost every addition rounds, so that another grouping shows.
#pragma once

#include "support/data.hpp"

#include <weft/weft.hpp>

#include <bit>
#include <cstddef>
#include <functional>
#include <vector>

namespace test {

template <class System>
class rounding_folds {
public:
    explicit rounding_folds(std::size_t n) {
        std::vector<float> values = random_below<float>(n, 1 << 24, 4);
        std::vector<u32> keys(n);
        for (std::size_t i = 0; i < n; ++i) {
            values[i] = values[i] / 3 - 2e6F;
            keys[i] = static_cast<u32>(std::bit_width(i)); // the last runs span many tiles
        }
        values_ = weft::allocation<System, float>(values);
        keys_ = weft::allocation<System, u32>(keys);
    }

    /// The bits of a scan, and after them those of a reduction by key.
    std::vector<u32> run() const {
        using par = weft::parallel<System>;
        const std::size_t n = values_.size();
        weft::allocation<System, float> out(n + 64);
        weft::allocation<System, u32> keys(64);
        par::inclusive_scan(values_.begin(), n, out.begin(), std::plus<>{});
        out.resize(n + par::reduce_by_key(keys_.begin(), keys_.end(), values_.begin(), keys.begin(),
                                          out.subspan(n).begin(), std::plus<>{}));
        std::vector<u32> bits;
        for (const float x : weft::to_vector(out))
            bits.push_back(std::bit_cast<u32>(x));
        return bits;
    }

private:
    weft::allocation<System, float> values_;
    weft::allocation<System, u32> keys_;
};

} // namespace test
