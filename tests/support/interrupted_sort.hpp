// Sorts on a GPU whose driver fails part of the way.
#pragma once

#include "conformance.hpp"
#include "data.hpp"

#include <weft/weft.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <vector>

namespace test {

/// `arm(spared)` makes the driver of a `fresh()` context fail after that many steps, until
/// `disarm()`. Whichever step that is, each key must still be there, beside its value.
template <class System, class Arm, class Disarm, class Fresh>
void expect_rows_to_survive(const Arm& arm, const Disarm& disarm, const Fresh& fresh) {
    constexpr std::size_t n = 30'001;
    std::vector<float> in = random_below<float>(n, 1000, 1);
    for (std::size_t i = 0; i < n; i += 7)
        in[i] = std::bit_cast<float>(0x7fc00000u);

    const auto with_values = [&]<class Value>(std::vector<Value> numbers) {
        for (std::size_t i = 0; i < n; ++i)
            numbers[i] = {static_cast<u16>(i)};
        std::size_t spared = 0;
        for (bool failed = true; failed; ++spared) {
            const auto scope = fresh().make_current();
            weft::allocation<System, float> keys(in);
            weft::allocation<System, Value> values(numbers);
            arm(spared);
            failed = throws<weft::out_of_memory>(
                "", [&] { weft::parallel<System>::sort_by_key(keys, values); });
            disarm();

            const std::vector<float> keys_after = weft::to_vector(keys);
            std::vector<float> restored(n, -1);
            for (std::size_t i = 0; const Value& value : weft::to_vector(values))
                restored.at(value[0]) = keys_after[i++];
            ASSERT_TRUE(same(restored, in)) << "after " << spared << " steps";
        }
        EXPECT_GT(spared, 1u);
    };
    with_values(std::vector<std::array<u16, 1>>(n));
    with_values(std::vector<std::array<u16, 9>>(n)); // sorted through their positions
}

} // namespace test
