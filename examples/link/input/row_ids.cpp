#include "row_ids.hpp"

#include "../words.hpp"

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/meeting.hpp>

#include <algorithm>
#include <utility>

namespace linker {
namespace {

using weft::linkage::detail::offsets_of;

void require_unique(const sheet& file, std::size_t column) {
    using namespace weft::linkage::detail;
    const cells& ids = file.columns[column];
    for (const std::size_t row :
         selected(ids.size(), [&](std::size_t r) { return trimmed(ids[r]).empty(); }))
        refuse(file.place(row), ": the id in column ", cited(file.names[column]), " is empty");
    const meeting equal(file.rows.ranks(), ids.size(), [&](std::size_t row) { return ids[row]; });
    if (!equal.has_repeats()) return;
    const auto first_lines =
        equal.fold([&](std::size_t row) { return file.lines[row]; }, weft::minimum{});
    for (std::size_t row = 0; row < ids.size(); ++row)
        if (first_lines[row] != file.lines[row])
            refuse(file.place(row), ": the id ", cited(ids[row]), " is repeated from line ",
                   first_lines[row]);
}

std::size_t part_with(std::span<const std::size_t> firsts, std::size_t position) {
    return static_cast<std::size_t>(std::ranges::upper_bound(firsts, position) - firsts.begin() -
                                    1);
}

} // namespace

row_ids::row_ids(std::span<const sheet> files, std::vector<std::size_t> columns)
    : columns_(std::move(columns)),
      firsts_(offsets_of(files.size(), [&](std::size_t k) { return files[k].rows.total(); })),
      own_firsts_(offsets_of(files.size(), [&](std::size_t k) { return files[k].size(); })),
      own_(files[0].rows.ranks(), own_firsts_.back()) {
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (!columns_.empty()) require_unique(files[file], columns_[file]);
        const auto earlier = std::ranges::count(files.first(file), files[file].path, &sheet::path);
        sources_.push_back(files[file].path + (earlier > 0 ? message(" (", earlier + 1, ')') : ""));
    }
    const auto chunks =
        weft::linkage::detail::chunking{own_.size()}.collect<cells>([&](cells& own, std::size_t k) {
            const auto [file, row] = place(k);
            if (columns_.empty())
                own.push_back(std::to_string(files[file].rows.first() + row + 1));
            else
                own.push_back(files[file].columns[columns_[file]][row]);
        });
    ids_ = cells::joined(chunks.size(), [&](std::size_t k) -> auto& { return chunks[k]; });
}

std::size_t row_ids::file_of(std::size_t record) const {
    return part_with(firsts_, record);
}

row_place row_ids::place(std::size_t k) const {
    const std::size_t file = part_with(own_firsts_, k);
    return {file, k - own_firsts_[file]};
}

std::string row_ids::label(std::size_t record, std::string_view its_id) const {
    return cited(its_id) + (has_sources() ? " of " + source(record) : "");
}

} // namespace linker
