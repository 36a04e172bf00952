#include "shown_rows.hpp"

#include <algorithm>

namespace linker {

shown_rows::shown_rows(const outcome& found, std::span<const std::uint32_t> records,
                       bool with_values)
    : owners(found.own(), records),
      ids(owners.get_text([&](std::size_t k) { return found.input.ids.id(k); })),
      clusters(owners.get([&](std::size_t k) { return found.numbers.of_record[k]; })) {
    for (std::size_t f = 0; with_values && f < found.input.chosen.fields.size(); ++f)
        values.push_back(owners.get_text([&](std::size_t k) { return found.input.value(k, f); }));
}

shown_rows::shown_rows(const outcome& found, std::span<const linkage::scored_pair> links,
                       bool with_values)
    : shown_rows(found,
                 linkage::detail::tabulated<std::uint32_t>(
                     2 * links.size(),
                     [&](std::size_t k) { return linkage::detail::end_of(links[k / 2].pair, k); }),
                 with_values) {}

void in_rounds(const communicator& ranks, std::size_t n,
               const std::function<void(std::size_t, std::size_t)>& visit) {
    constexpr std::size_t at_once = 1 << 15; // explained pairs take 20 MB
    const std::size_t most = linkage::detail::most_over(ranks, n);
    for (std::size_t done = 0; done < most; done += at_once) {
        const std::size_t first = std::min(done, n);
        visit(first, std::min(at_once, n - first));
    }
}

} // namespace linker
