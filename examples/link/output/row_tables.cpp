#include "tables.hpp"

#include "../words.hpp"
#include "shown_rows.hpp"

#include <weft/linkage/cluster_members.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace linker {
namespace {

/// The columns of all files. Those of one name, whatever its case and punctuation, are one.
class input_columns {
public:
    struct column {
        std::string name;
        std::vector<std::optional<std::size_t>> in_file;
    };

    std::vector<column> all;

    explicit input_columns(const job& input) : input_(input) {
        std::multimap<std::string, std::size_t> named;
        for (std::size_t file = 0; file < input.files.size(); ++file)
            for (std::size_t k = 0; k < input.files[file].names.size(); ++k) {
                const std::string& name = input.files[file].names[k];
                const std::string key = squashed(name).empty() ? name : squashed(name);
                auto [known, end] = named.equal_range(key);
                while (known != end && all[known->second].in_file[file])
                    ++known;
                if (known == end) {
                    known = named.emplace(key, all.size());
                    all.push_back(
                        {name, std::vector<std::optional<std::size_t>>(input.files.size())});
                }
                all[known->second].in_file[file] = k;
            }
    }

    /// Drops a column "id" that holds the ids and nothing else.
    void drop_ids() {
        std::erase_if(all, [&](const column& each) {
            bool has_ids = !input_.ids.columns().empty() && squashed(each.name) == "id";
            for (std::size_t file = 0; has_ids && file < each.in_file.size(); ++file)
                has_ids = !each.in_file[file] || each.in_file[file] == input_.ids.columns()[file];
            return has_ids;
        });
    }

    /// Our own columns, and then these. One that has a name of ours gives way.
    void write_names(const text_sink& out, const std::vector<std::string>& own) const {
        std::set<std::string> taken;
        for (const column& each : all)
            taken.insert(each.name);
        write_header(out, [&](csv_writer& csv) {
            for (const std::string& name : own)
                csv.plain(name);
            for (const column& each : all) {
                std::string name = each.name;
                if (std::ranges::count(own, squashed(name)) > 0)
                    while (!taken.insert(name += " (input)").second) {
                    }
                csv.text(name);
            }
        });
    }

    /// Of this rank's `own`-th record.
    std::string_view cell(const column& which, std::size_t own) const {
        const auto [file, row] = input_.ids.place(own);
        const std::optional<std::size_t> k = which.in_file[file];
        return k ? input_.files[file].columns[*k][row] : "";
    }

    /// For each file, the field that a column is all of.
    std::vector<std::optional<std::size_t>> fields_of(const column& which) const {
        std::vector<std::optional<std::size_t>> fields(which.in_file.size());
        for (std::size_t file = 0; file < fields.size(); ++file)
            for (std::size_t f = 0; f < input_.chosen.fields.size(); ++f)
                if (const auto& own = input_.chosen.fields[f].columns[file];
                    own.size() == 1 && own[0] == which.in_file[file])
                    fields[file] = f;
        return fields;
    }

private:
    const job& input_;
};

} // namespace

void write_clusters(const outcome& found, bool with_columns, const text_sink& out) {
    const row_ids& ids = found.input.ids;
    input_columns columns(found.input);
    columns.drop_ids();
    if (!with_columns) columns.all.clear();
    std::vector<std::string> own{"id", "cluster"};
    if (ids.has_sources()) own.emplace_back("source");
    if (found.leads()) columns.write_names(out, own);
    write_rows(out, ids.own().size(), [&](csv_writer& csv, std::size_t k) {
        csv.text(ids.id(k)).plain(std::to_string(found.numbers.of_record[k]));
        if (ids.has_sources()) csv.text(ids.source(ids.own().first() + k));
        for (const input_columns::column& each : columns.all)
            csv.text(columns.cell(each, k));
    });
}

void write_merged(const outcome& found, const text_sink& out) {
    const input_columns columns(found.input);
    std::vector<std::vector<std::optional<std::size_t>>> fields;
    fields.reserve(columns.all.size());
    for (const input_columns::column& each : columns.all)
        fields.push_back(columns.fields_of(each));

    const auto is_present = [&](std::size_t own, std::size_t k) -> char {
        const std::optional<std::size_t> field = fields[k][found.input.ids.place(own).file];
        return static_cast<char>(field
                                     ? found.records().has_value(found.own().first() + own, *field)
                                     : !columns.cell(columns.all[k], own).empty());
    };

    if (found.leads()) columns.write_names(out, {"cluster", "size"});
    in_rounds(found.ranks(), found.members.size(), [&](std::size_t first, std::size_t n) {
        const auto members = linkage::detail::ragged<std::uint32_t>::of(
            n, [&](std::size_t k) { return found.members[first + k]; });
        const linkage::detail::lookup owners(found.own(), members.items);
        const std::size_t width = columns.all.size();
        std::vector<cells> texts(width);
        std::vector<linkage::detail::bulk<char>> present(width);
        for (std::size_t k = 0; k < width; ++k)
            present[k] = owners.get([&](std::size_t own) { return is_present(own, k); });
        for (std::size_t k = 0; k < width; ++k)
            texts[k] =
                owners.get_text([&](std::size_t own) { return columns.cell(columns.all[k], own); });

        write_rows(out, n, [&](csv_writer& csv, std::size_t cluster) {
            csv.plain(std::to_string(
                          found.numbers.of_record[members[cluster][0] - found.own().first()]))
                .plain(std::to_string(members[cluster].size()));
            std::vector<std::string_view> values, stand_ins;
            for (std::size_t k = 0; k < width; ++k) {
                values.clear();
                stand_ins.clear();
                for (std::size_t r = members.firsts[cluster]; r < members.firsts[cluster + 1]; ++r)
                    (present[k][r] != 0 ? values : stand_ins).push_back(texts[k][r]);
                csv.text(linkage::commonest_value(values.empty() ? stand_ins : values));
            }
        });
    });
}

} // namespace linker
