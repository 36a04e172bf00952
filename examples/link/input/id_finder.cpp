#include "id_finder.hpp"

#include "../words.hpp"

#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/ranks/route.hpp>

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

namespace linker {
namespace {

using weft::linkage::detail::without_zero_fraction;

std::string_view unguarded(std::string_view id) {
    return id.substr(id.starts_with('\'') ? 1 : 0);
}

/// Its name without extensions, and then its folders from the innermost out.
std::vector<std::string> parts_of_path(std::string_view path) {
    std::filesystem::path whole(folded(path));
    if (whole.extension() == ".gz") whole.replace_extension();
    whole.replace_extension();
    std::vector<std::string> parts(whole.begin(), whole.end());
    std::ranges::reverse(parts);
    return parts;
}

} // namespace

std::string_view loose_spelling(std::string_view id) {
    id.remove_prefix(std::min(id.find_first_not_of("' \t"), id.size()));
    return weft::linkage::detail::without_leading_zeros(without_zero_fraction(id));
}

std::optional<std::size_t> file_named(std::string_view source, const row_ids& ids) {
    const std::vector<std::string> wanted = parts_of_path(source);
    std::vector<std::ptrdiff_t> fits;
    for (const std::string& path : ids.sources()) {
        const bool is_exact = path == trimmed(source) || path == unguarded(source);
        const std::vector<std::string> own = parts_of_path(path);
        fits.push_back(is_exact ? PTRDIFF_MAX
                                : std::ranges::mismatch(wanted, own).in1 - wanted.begin());
    }
    const auto best = std::ranges::max_element(fits);
    if (*best == 0 || std::ranges::count(fits, *best) > 1) return {};
    return best - fits.begin();
}

id_list id_list::like(const row_ids& all, const cells& wanted) {
    using namespace weft::linkage::detail;
    std::unordered_set<std::string_view> spellings;
    for (std::size_t row = 0; row < wanted.size(); ++row)
        spellings.insert(loose_spelling(wanted[row]));
    const share& own = all.own();
    const bulk<u32> found = selected(
        own.size(), [&](std::size_t k) { return spellings.contains(loose_spelling(all.id(k))); });
    return {
        gathered(own.ranks(), tabulated<u32>(found.size(),
                                             [&](std::size_t k) {
                                                 return static_cast<u32>(own.first() + found[k]);
                                             })),
        gathered_text(own.ranks(), found.size(), [&](std::size_t k) { return all.id(found[k]); })};
}

id_list id_list::meeting_here(const row_ids& all) {
    using namespace weft::linkage::detail;
    const share& own = all.own();
    const route there(own.ranks(), own.size(), [&](std::size_t k) {
        return rank_for(own.ranks(), loose_spelling(all.id(k)));
    });
    return {there.send([&](std::size_t k) { return static_cast<u32>(own.first() + k); }),
            cells(there.send_lists<char>([&](std::size_t k) { return all.id(k); }))};
}

id_finder::id_finder(const row_ids& all, id_list among, const cells& wanted)
    : all_(all), among_(std::move(among)), wanted_(wanted),
      alike_(size() + wanted.size(),
             [&](std::size_t k) {
                 return loose_spelling(k < size() ? among_.ids[k] : wanted[k - size()]);
             }),
      places_(std::span(alike_.of_item).first(size())) {}

id_finder::finding id_finder::find(std::size_t row, std::optional<std::size_t> file) const {
    const std::size_t group = alike_.of_item[size() + row];
    if (group >= places_.size()) return {};
    const std::string_view cell = wanted_[row];
    const auto misfit = [&](std::string_view id) {
        return id == cell                                                            ? 0
               : id == unguarded(cell)                                               ? 1
               : without_zero_fraction(id) == without_zero_fraction(unguarded(cell)) ? 2
                                                                                     : 3;
    };
    finding best;
    int least = 3;
    for (const std::uint32_t place : places_[group]) {
        const int own = misfit(among_.ids[place]);
        if (own > least || (file && all_.file_of(record(place)) != *file)) continue;
        if (own < least) best = {{}, own <= 1};
        least = own;
        best.places.push_back(place);
    }
    return best;
}

} // namespace linker
