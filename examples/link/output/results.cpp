#include "results.hpp"

#include "../../common/files.hpp"
#include "../../common/signals.hpp"
#include "report.hpp"
#include "summary.hpp"
#include "tables.hpp"

#include <weft/linkage/model_file.hpp>

#include <iostream>
#include <list>

namespace linker {

void write_results(const outcome& found, const options& given, const run_facts& run) {
    std::list<example::draft_file> drafts;
    const auto draft = [&](const std::optional<std::string>& path, const auto& write) {
        if (!path) return;
        example::draft_file& file = drafts.emplace_back(*path);
        write([&](std::string_view bytes) { file.write(bytes); });
        file.finish();
    };
    draft(given.output,
          [&](const text_sink& out) { write_clusters(found, given.with_columns, out); });
    draft(given.merged, [&](const text_sink& out) { write_merged(found, out); });
    draft(given.review, [&](const text_sink& out) { write_review(found, out); });
    draft(given.pairs, [&](const text_sink& out) { write_pairs(found, out); });
    draft(given.report, [&](const text_sink& out) { out(report_page(found)); });
    draft(given.save_model,
          [&](const text_sink& out) { out(linkage::to_json(found.resolved.model)); });
    draft(given.summary, [&](const text_sink& out) { out(summary_json(found, run)); });
    if (!given.output)
        write_clusters(found, given.with_columns,
                       [](std::string_view bytes) { std::cout << bytes; });
    example::flush_output();
    const example::signal_delay all_or_none;
    for (example::draft_file& each : drafts)
        each.commit();
}

} // namespace linker
