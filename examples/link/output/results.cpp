#include "results.hpp"

#include "../../common/files.hpp"
#include "report.hpp"
#include "tables.hpp"

#include <weft/linkage/model_file.hpp>

#include <iostream>
#include <list>

namespace linker {

void write_results(const outcome& found, const options& given) {
    std::list<example::draft_file> drafts;
    const auto draft = [&](const std::string& path) -> text_sink {
        return [&file = drafts.emplace_back(path)](std::string_view bytes) { file.write(bytes); };
    };
    if (given.output) write_clusters(found, draft(*given.output));
    if (given.pairs) write_pairs(found, draft(*given.pairs));
    if (given.report) draft (*given.report)(report_page(found));
    if (given.save_model) draft (*given.save_model)(linkage::to_json(found.model));
    for (example::draft_file& each : drafts)
        each.finish();
    if (!given.output) write_clusters(found, [](std::string_view bytes) { std::cout << bytes; });
    example::flush_output();
    for (example::draft_file& each : drafts)
        each.commit();
}

} // namespace linker
