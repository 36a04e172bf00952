#include "id_finder.hpp"

#include "../words.hpp"

#include <weft/linkage/fields/numbers.hpp>

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>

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

id_finder::id_finder(const row_ids& ids, const cells& wanted)
    : ids_(ids), wanted_(wanted),
      alike_(ids.size() + wanted.size(),
             [&](std::size_t k) {
                 return loose_spelling(k < ids.size() ? ids.id(k) : wanted[k - ids.size()]);
             }),
      records_(std::span(alike_.of_item).first(ids.size())) {}

id_finder::finding id_finder::find(std::size_t row, std::optional<std::size_t> file) const {
    const std::size_t group = alike_.of_item[ids_.size() + row];
    if (group >= records_.size()) return {};
    const std::string_view cell = wanted_[row];
    const auto misfit = [&](std::string_view id) {
        return id == cell                                                            ? 0
               : id == unguarded(cell)                                               ? 1
               : without_zero_fraction(id) == without_zero_fraction(unguarded(cell)) ? 2
                                                                                     : 3;
    };
    finding best;
    int least = 3;
    for (const std::uint32_t record : records_[group]) {
        const int own = misfit(ids_.id(record));
        if (own > least || (file && ids_.place(record).file != *file)) continue;
        if (own < least) best = {{}, own <= 1};
        least = own;
        best.records.push_back(record);
    }
    return best;
}

} // namespace linker
