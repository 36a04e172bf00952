#include "results.hpp"

#include "../../common/files.hpp"
#include "../../common/signals.hpp"
#include "report.hpp"
#include "summary.hpp"
#include "tables.hpp"

#include <weft/linkage/model_file.hpp>

#include <deque>
#include <functional>
#include <iostream>
#include <list>
#include <string>

namespace linker {

namespace {

using table_writer = std::function<void(const text_sink&)>;

/// All ranks write their rows at once, and the first rank's `out` gets them in turn.
void write_in_turn(const communicator& ranks, const table_writer& write, const text_sink& out) {
    constexpr std::size_t at_once = 1 << 23;
    std::deque<std::string> held;
    write(ranks.rank() == 0 ? out : [&](std::string_view bytes) {
        if (held.empty() || held.back().size() >= at_once) held.emplace_back();
        held.back() += bytes;
    });
    const share pieces(ranks, held.size());
    for (std::size_t k = 0; k < pieces.total(); ++k) {
        const std::string own = pieces.has(k) ? std::move(held[k - pieces.first()]) : "";
        const auto arrived =
            linkage::detail::moved(linkage::detail::transfer::to_one(ranks, 0, own.size()), own);
        if (ranks.rank() == 0) out({arrived.data(), arrived.size()});
    }
}

} // namespace

void write_results(const outcome& found, const options& given, const run_facts& run) {
    std::list<example::draft_file> drafts;
    const auto draft = [&](const std::optional<std::string>& path, const table_writer& write) {
        if (!path) return;
        if (found.leads()) drafts.emplace_back(*path);
        write_in_turn(found.ranks(), write,
                      [&](std::string_view bytes) { drafts.back().write(bytes); });
        if (found.leads()) drafts.back().finish();
    };
    const auto draft_whole = [&](const std::optional<std::string>& path, const auto& make) {
        draft(path, [&](const text_sink& out) {
            if (const std::string text = make(); found.leads()) out(text);
        });
    };
    const auto clusters = [&](const text_sink& out) {
        write_clusters(found, given.with_columns, out);
    };
    draft(given.output, clusters);
    draft(given.merged, [&](const text_sink& out) { write_merged(found, out); });
    draft(given.review, [&](const text_sink& out) { write_review(found, out); });
    draft(given.pairs, [&](const text_sink& out) { write_pairs(found, out); });
    draft_whole(given.report, [&] { return report_page(found); });
    draft_whole(given.save_model, [&] { return linkage::to_json(found.resolved.model); });
    draft_whole(given.summary, [&] { return summary_json(found, run); });
    if (!given.output)
        write_in_turn(found.ranks(), clusters, [](std::string_view bytes) { std::cout << bytes; });
    example::flush_output();
    const example::signal_delay all_or_none;
    for (example::draft_file& each : drafts)
        each.commit();
}

} // namespace linker
