#include "levels.hpp"

#include "profile.hpp"

#include <utility>

namespace linker {
namespace {

using weft::linkage::level;

bool is_prose(const sheet& file, std::span<const std::size_t> columns) {
    std::size_t bytes = 0, filled = 0;
    for (std::size_t row = 0; row < file.size(); ++row) {
        const std::size_t before = bytes;
        for (const std::size_t k : columns)
            bytes += file.columns[k][row].size();
        filled += bytes > before ? 1 : 0;
    }
    return bytes > longest_identifier * filled;
}

} // namespace

std::optional<std::vector<level>> levels_for_prose(const field_choice& field,
                                                   std::span<const sheet> files) {
    if (!is_prose(files.front(), field.columns.front()) &&
        !is_prose(files.back(), field.columns.back()))
        return {};

    // Any two long texts have a Jaro-Winkler similarity near 0.8, and any two long lists a similar
    // alias, so those slow tests say little. The strictest of each gets a quick stand-in.
    constexpr unsigned few_edits = 32;  // fills the narrowest band of the measure
    constexpr double any_shared = 1e-5; // below one alias in the longest list
    std::vector<level> levels;
    bool has_stand_in = false;
    for (const level& each : weft::linkage::default_levels(field.kind)) {
        if (each.test != level::is_similar && each.test != level::has_similar_part)
            levels.push_back(each);
        else if (!std::exchange(has_stand_in, true))
            levels.push_back(each.test == level::is_similar ? level::within_edits(few_edits)
                                                            : level::token_overlap(any_shared));
    }
    return levels;
}

} // namespace linker
