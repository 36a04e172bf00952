#include "count_distinct.hpp"

#include <weft/weft.hpp>

template <class System>
std::size_t count_distinct(const std::vector<std::uint32_t>& host) {
    using par = weft::parallel<System>;
    weft::allocation<System, std::uint32_t> keys(host);
    weft::allocation<System, std::uint32_t> distinct(keys.size()), counts(keys.size());
    par::sort(keys);
    return par::run_length_encode(keys.begin(), keys.size(), distinct.begin(), counts.begin());
}

std::vector<std::size_t> count_distinct_everywhere(const std::vector<std::uint32_t>& values) {
    std::vector<std::size_t> counts;
    for (const weft::backend& backend : weft::backend::available())
        counts.push_back(
            backend.visit([&]<class System>(System) { return count_distinct<System>(values); }));
    return counts;
}
