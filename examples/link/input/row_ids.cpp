#include "row_ids.hpp"

#include "../words.hpp"

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <utility>

namespace linker {
namespace {

void require_unique(const sheet& file, std::size_t column) {
    using namespace weft::linkage::detail;
    const cells& ids = file.columns[column];
    for (const std::size_t row :
         selected(ids.size(), [&](std::size_t r) { return trimmed(ids[r]).empty(); }))
        refuse(file.place(row), ": the id in column ", cited(file.names[column]), " is empty");
    const numbering equal(ids.size(), [&](std::size_t row) { return ids[row]; });
    for (std::size_t row = 0; row < ids.size() && equal.firsts.size() < ids.size(); ++row)
        if (equal.of_item[row] != row)
            refuse(file.place(row), ": the id ", cited(ids[row]), " is repeated from line ",
                   file.lines[equal.of_item[row]]);
}

} // namespace

row_ids::row_ids(std::span<const sheet> files, std::vector<std::size_t> columns)
    : columns_(std::move(columns)),
      firsts_(weft::linkage::detail::offsets_of(files.size(),
                                                [&](std::size_t k) { return files[k].size(); })) {
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (!columns_.empty()) require_unique(files[file], columns_[file]);
        const auto earlier = std::ranges::count(files.first(file), files[file].path, &sheet::path);
        sources_.push_back(files[file].path + (earlier > 0 ? message(" (", earlier + 1, ')') : ""));
    }
    const auto chunks = weft::linkage::detail::chunking{firsts_.back()}.collect<cells>(
        [&](cells& own, std::size_t record) {
            const auto [file, row] = place(record);
            if (columns_.empty())
                own.push_back(std::to_string(row + 1));
            else
                own.push_back(files[file].columns[columns_[file]][row]);
        });
    ids_ = cells::joined(chunks.size(), [&](std::size_t k) -> auto& { return chunks[k]; });
}

row_place row_ids::place(std::size_t record) const {
    const auto first = std::ranges::upper_bound(firsts_, record) - 1;
    return {static_cast<std::size_t>(first - firsts_.begin()), record - *first};
}

std::string row_ids::label(std::size_t record) const {
    return cited(id(record)) + (has_sources() ? " of " + source(record) : "");
}

} // namespace linker
