#include "count_distinct.hpp"

#include <weft/backend.hpp>

#include <algorithm>
#include <exception>
#include <iostream>

int main() try {
    std::vector<std::uint32_t> values(100'000);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<std::uint32_t>(i * 7 % 1000);

    const std::vector<std::size_t> counts = count_distinct_everywhere(values);
    const auto right = static_cast<std::size_t>(std::ranges::count(counts, 1000));
    std::cout << right << " of " << counts.size() << " systems are right\n";
    return right == counts.size() && right >= weft::backend::available().size() ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
