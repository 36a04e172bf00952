#include "results.hpp"

#include "../../common/files.hpp"
#include "../../common/signals.hpp"
#include "report.hpp"
#include "tables.hpp"

#include <weft/linkage/model_file.hpp>

#include <iostream>
#include <list>

namespace linker {

void write_results(const outcome& found, const options& given) {
    std::list<example::draft_file> drafts;
    const auto draft = [&](const std::optional<std::string>& path, const auto& write) {
        if (!path) return;
        example::draft_file& file = drafts.emplace_back(*path);
        write([&](std::string_view bytes) { file.write(bytes); });
        file.finish();
    };
    draft(given.output, [&](const text_sink& out) { write_clusters(found, out); });
    draft(given.pairs, [&](const text_sink& out) { write_pairs(found, out); });
    draft(given.report, [&](const text_sink& out) { out(report_page(found)); });
    draft(given.save_model, [&](const text_sink& out) { out(linkage::to_json(found.model)); });
    if (!given.output) write_clusters(found, [](std::string_view bytes) { std::cout << bytes; });
    example::flush_output();
    const example::signal_delay all_or_none;
    for (example::draft_file& each : drafts)
        each.commit();
}

} // namespace linker
