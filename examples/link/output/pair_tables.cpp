#include "tables.hpp"

#include "../input/id_finder.hpp"
#include "../words.hpp"

#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace linker {
namespace {

std::string_view names_of_pair(const row_ids& ids) {
    return ids.has_sources() ? "left_id,right_id,left_source,right_source" : "left_id,right_id";
}

std::string_view same_cluster(const outcome& found, linkage::record_pair pair) {
    return found.resolved.clusters[pair.left] == found.resolved.clusters[pair.right] ? "yes" : "no";
}

/// Knows the ids that a spreadsheet could save so that they cannot be found again.
class fragile_ids {
public:
    explicit fragile_ids(const row_ids& ids)
        : ids_(ids), alike_(ids.size(), [&](std::size_t r) { return loose_spelling(ids.id(r)); }),
          is_shared_(alike_.firsts.size()) {
        for (std::size_t record = 0; record < ids.size(); ++record)
            if (const std::size_t group = alike_.of_item[record];
                ids.id(record) != ids.id(alike_.firsts[group]))
                is_shared_[group] = true;
    }

    bool contains(std::size_t record) const {
        constexpr std::size_t most_digits = 11; // more are saved as 1.23457E+11
        const std::string_view id = trimmed(ids_.id(record));
        if (is_shared_[alike_.of_item[record]]) return true;
        if (is_digits(id)) return id.size() > most_digits;
        const std::string word = folded(id);
        return word == "true" || word == "false" || looks_like_quantity(word);
    }

private:
    /// Such as 1.50, 1e5, 3-4, 12:30 and mar1.
    static bool looks_like_quantity(std::string word) {
        if (std::ranges::none_of(word, is_digit)) return false;
        if (weft::linkage::detail::is_written_number(word)) return true;
        constexpr std::size_t longest_date = 19; // with its time
        if (word.size() > longest_date) return false;
        std::erase_if(word, [](char c) { return !is_letter(c); });
        constexpr std::string_view months =
            " january february march april may june july august september "
            "october november december";
        return word.empty() || (word.size() >= 3 && months.find(' ' + word) != months.npos);
    }

    const row_ids& ids_;
    weft::linkage::detail::numbering alike_;
    std::vector<bool> is_shared_;
};

} // namespace

void write_pairs(const outcome& found, const text_sink& out) {
    constexpr std::size_t at_once = 1 << 15;
    const row_ids& ids = found.input.ids;
    write_header(out, [&](csv_writer& csv) {
        csv.plain(names_of_pair(ids)).plain("probability,band,same_cluster,weight,against,prior");
        for (const linkage::field& each : found.resolved.model.schema.fields())
            csv.text("weight_" + each.name);
    });

    std::vector<linkage::scored_pair> links = found.resolved.links;
    tbb::parallel_sort(links, [](const linkage::scored_pair& a, const linkage::scored_pair& b) {
        return std::pair(a.pair.left, a.pair.right) < std::pair(b.pair.left, b.pair.right);
    });
    for (std::size_t first = 0; first < links.size(); first += at_once) {
        const std::vector<linkage::explanation> some =
            found.explain(std::span(links).subspan(first, std::min(at_once, links.size() - first)));
        write_rows(out, some.size(), [&](csv_writer& csv, std::size_t k) {
            const linkage::explanation& link = some[k];
            csv.text(ids.id(link.pair.left)).text(ids.id(link.pair.right));
            if (ids.has_sources())
                csv.text(ids.source(link.pair.left)).text(ids.source(link.pair.right));
            csv.plain(decimal(link.probability(), 6))
                .plain(link.band == linkage::band::match ? "match" : "review")
                .plain(same_cluster(found, link.pair))
                .plain(decimal(link.weight, 3))
                .text(link.rival.empty() ? "strangers" : link.rival)
                .plain(decimal(link.prior_weight, 3));
            for (const linkage::explanation::share& field : link.fields)
                csv.plain(decimal(field.weight, 3));
        });
    }
}

void write_review(const outcome& found, const text_sink& out) {
    const row_ids& ids = found.input.ids;
    const std::vector<linkage::field>& fields = found.resolved.model.schema.fields();
    write_header(out, [&](csv_writer& csv) {
        csv.plain(names_of_pair(ids)).plain("decision,probability,same_cluster");
        for (const linkage::field& each : fields) {
            const bool is_ours = squashed(each.name) == "id" || squashed(each.name) == "source";
            const std::string name = each.name + (is_ours ? " (input)" : "");
            csv.text("left_" + name).text("right_" + name);
        }
    });
    const fragile_ids fragile(ids);
    write_rows(out, found.judged.doubts.size(), [&](csv_writer& csv, std::size_t k) {
        const linkage::scored_pair& link = found.judged.doubts[k].link;
        const auto [left, right] = link.pair;
        csv.text(ids.id(left), fragile.contains(left)).text(ids.id(right), fragile.contains(right));
        if (ids.has_sources()) csv.text(ids.source(left)).text(ids.source(right));
        csv.plain("").plain(decimal(link.probability(), 3)).plain(same_cluster(found, link.pair));
        for (std::size_t f = 0; f < fields.size(); ++f)
            csv.text(found.input.value(left, f)).text(found.input.value(right, f));
    });
}

} // namespace linker
