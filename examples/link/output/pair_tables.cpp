#include "tables.hpp"

#include "../input/id_finder.hpp"
#include "../words.hpp"
#include "shown_rows.hpp"

#include <weft/distributed/sort.hpp>
#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/ranks/meeting.hpp>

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

/// Knows those of this rank's ids that a spreadsheet could save so that they cannot be found again.
class fragile_ids {
public:
    explicit fragile_ids(const row_ids& ids) : ids_(ids) {
        const linkage::detail::meeting alike(
            ids.own().ranks(), ids.own().size(),
            [&](std::size_t k) { return loose_spelling(ids.id(k)); });
        spellings_ =
            alike.fold([&](std::size_t k) { return std::hash<std::string_view>{}(ids.id(k)) | 1; },
                       [](std::size_t a, std::size_t b) { return a == b ? a : 0; });
    }

    bool contains(std::size_t k) const {
        constexpr std::size_t most_digits = 11; // more are saved as 1.23457E+11
        const std::string_view id = trimmed(ids_.id(k));
        if (spellings_[k] == 0) return true;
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
    linkage::detail::bulk<std::size_t> spellings_; // a hash of each id, or 0 if its likes differ
};

} // namespace

void write_pairs(const outcome& found, const text_sink& out) {
    const row_ids& ids = found.input.ids;
    if (found.leads())
        write_header(out, [&](csv_writer& csv) {
            csv.plain(names_of_pair(ids))
                .plain("probability,band,same_cluster,weight,against,prior");
            for (const linkage::field& each : found.resolved.model.schema.fields())
                csv.text("weight_" + each.name);
        });

    std::vector<linkage::scored_pair> links = found.resolved.links;
    auto keys = linkage::detail::tabulated<std::uint64_t>(
        links.size(), [&](std::size_t k) { return linkage::detail::word_of(links[k].pair); });
    weft::distributed::sort_by_key<weft::detail::plain_host>(found.ranks(), keys, links);
    in_rounds(found.ranks(), links.size(), [&](std::size_t first, std::size_t n) {
        const std::span<const linkage::scored_pair> own(links.data() + first, n);
        const std::vector<linkage::explanation> some = found.explain(own);
        const shown_rows rows(found, own, false);
        write_rows(out, n, [&](csv_writer& csv, std::size_t k) {
            const linkage::explanation& link = some[k];
            csv.text(rows.ids[2 * k]).text(rows.ids[2 * k + 1]);
            if (ids.has_sources())
                csv.text(ids.source(link.pair.left)).text(ids.source(link.pair.right));
            csv.plain(decimal(link.probability(), 6))
                .plain(link.band == linkage::band::match ? "match" : "review")
                .plain(rows.is_joined(k) ? "yes" : "no")
                .plain(decimal(link.weight, 3))
                .text(link.rival.empty() ? "strangers" : link.rival)
                .plain(decimal(link.prior_weight, 3));
            for (const linkage::explanation::share& field : link.fields)
                csv.plain(decimal(field.weight, 3));
        });
    });
}

void write_review(const outcome& found, const text_sink& out) {
    const row_ids& ids = found.input.ids;
    const std::vector<linkage::field>& fields = found.resolved.model.schema.fields();
    if (found.leads())
        write_header(out, [&](csv_writer& csv) {
            csv.plain(names_of_pair(ids)).plain("decision,probability,same_cluster");
            for (const linkage::field& each : fields) {
                const bool is_ours = squashed(each.name) == "id" || squashed(each.name) == "source";
                const std::string name = each.name + (is_ours ? " (input)" : "");
                csv.text("left_" + name).text("right_" + name);
            }
        });
    const fragile_ids fragile(ids);
    in_rounds(found.ranks(), found.judged.doubts.size(), [&](std::size_t first, std::size_t n) {
        const auto links = linkage::detail::tabulated<linkage::scored_pair>(
            n, [&](std::size_t k) { return found.judged.doubts[first + k].link; });
        const shown_rows rows(found, links, true);
        const auto is_fragile =
            rows.owners.get([&](std::size_t k) { return static_cast<char>(fragile.contains(k)); });
        write_rows(out, n, [&](csv_writer& csv, std::size_t k) {
            for (const std::size_t end : {2 * k, 2 * k + 1})
                csv.text(rows.ids[end], is_fragile[end] != 0);
            if (ids.has_sources())
                csv.text(ids.source(links[k].pair.left)).text(ids.source(links[k].pair.right));
            csv.plain("")
                .plain(decimal(links[k].probability(), 3))
                .plain(rows.is_joined(k) ? "yes" : "no");
            for (const cells& field : rows.values)
                csv.text(field[2 * k]).text(field[2 * k + 1]);
        });
    });
}

} // namespace linker
