// One job that calls everything that takes memory, for the tests that refuse it some.
#pragma once

#include "support/data.hpp"
#include "support/functors.hpp"

#include <weft/algorithms/label_image.hpp>
#include <weft/weft.hpp>

#include <functional>
#include <vector>

namespace test {

/// What it returns depends on every step.
template <class System>
std::vector<u32> whole_pipeline(const std::vector<u32>& in) {
    using par = weft::parallel<System>;
    using column = weft::allocation<System, u32>;
    const column input(in);
    column keys(in.size()), distinct, totals;
    keys.resize(par::copy_if(input.begin(), in.size(), keys.begin(), is_odd{}));
    column values(keys.size()), lengths(keys.size());
    par::inclusive_scan(keys.begin(), keys.size(), values.begin(), std::plus<>{});
    par::sort_by_key(keys, values);
    totals.resize(par::reduce_by_key(keys, values, distinct, totals, std::plus<>{}));
    lengths.resize(
        par::run_length_encode(keys.begin(), keys.size(), distinct.begin(), lengths.begin()));

    const std::size_t width = 100, height = in.size() / width;
    weft::allocation<System, i32> labels(width * height);
    const std::size_t components =
        weft::label_image<System>(input.subspan(0, labels.size()), width, height, labels);

    std::vector<u32> results = weft::to_vector(totals);
    results.push_back(par::sum(lengths.begin(), lengths.size()));
    results.push_back(static_cast<u32>(components));
    return results;
}

} // namespace test
