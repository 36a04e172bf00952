#include "job.hpp"

#include "input/file_column.hpp"
#include "words.hpp"

#include <weft/linkage/model_file.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace linker {
namespace {

/// The names of columns that the flags and the model use.
std::vector<std::string> names_in_use(const options& given,
                                      const std::optional<linkage::model>& model) {
    std::vector<std::string> names;
    const auto add = [&](std::string_view joined_names) {
        names.emplace_back(joined_names);
        for (const std::string_view name : split(joined_names, "+="))
            names.emplace_back(name);
    };
    if (given.id) add(*given.id);
    for (const std::string& field : given.fields)
        add(field.substr(0, field.rfind(':')));
    if (model)
        for (const linkage::field& each : model->schema.fields())
            add(each.name);
    return names;
}

std::optional<linkage::model> read_model(const options& given, const communicator& ranks) {
    if (!given.model) return {};
    require_same_copies(ranks, *given.model);
    return linkage::load_model(*given.model);
}

std::vector<sheet> read_files(const options& given, const std::optional<linkage::model>& model,
                              const communicator& ranks) {
    const std::vector<file_part> parts = parts_of(ranks, given.files);
    std::vector<sheet> files;
    files.reserve(given.files.size());
    for (const std::string& path : given.files) {
        sheet_format format = given.formats.at(path);
        format.expected_names = names_in_use(given, model);
        files.emplace_back(path, format, parts[files.size()]);
    }
    for (const spelling_hints& hints : given.hints)
        for (const auto& told : hints.order_of_column)
            if (std::ranges::none_of(
                    files, [&](const sheet& file) { return file.find(told.first).has_value(); }))
                files[0].column(told.first, "; it is named by --date-order");
    return files;
}

std::vector<std::size_t> id_columns(const options& given, std::span<const sheet> files) {
    std::vector<std::size_t> columns;
    if (!given.id) return columns;
    for (const std::vector<std::size_t>& own : columns_named(*given.id, files)) {
        if (own.size() != 1) refuse("--id takes one column of each file");
        columns.push_back(own[0]);
    }
    return columns;
}

/// Whether the first row has only the likes of "$" and "(kg)".
bool starts_with_units(const sheet& file) {
    return std::ranges::all_of(file.columns, [](const cells& column) {
        const std::string_view cell = trimmed(column[0]);
        return cell.starts_with('(') || cell.starts_with('[') || squashed(cell).empty();
    });
}

void warn_of_layout(const sheet& file, std::vector<std::string>& warnings) {
    if (file.title_rows > 0)
        warnings.push_back(
            message(file.path, ':', file.header_line,
                    ": this is taken as the header, and what stands above it as a title"));
    if (file.header_is_doubtful)
        warnings.push_back(message(file.path, ':', file.header_line,
                                   ": this is taken as the header; if it is a record, give "
                                   "--header-line 0"));
    if (const std::size_t count = file.repeated_headers.count; count > 0)
        warnings.push_back(message(file.path, ':', file.repeated_headers.first,
                                   ": this is a header again, and is skipped",
                                   count > 1 ? message(" with ", count - 1, " more") : ""));
    if (const std::size_t count = file.doubtful_rows.count; count > 0)
        warnings.push_back(message(file.path, ':', file.doubtful_rows.first,
                                   ": the lines of a quoted cell are taken as one row",
                                   count > 1 ? message(", here and in ", count - 1, " more") : "",
                                   "; if they are rows, give --quotes none"));
    if (file.rows.total() == 0) return;
    const auto warn_of_row = [&](std::size_t row, std::string_view what, const auto& is_it) {
        const auto place = [&](std::size_t own) { return is_it(own) ? file.place(own) : ""; };
        if (const std::string found = linkage::detail::text_at(file.rows, row, place);
            !found.empty())
            warnings.push_back(
                message(found, ": this looks like a row of ", what, ", and is taken as a record"));
    };
    warn_of_row(0, "units", [&](std::size_t) { return starts_with_units(file); });
    warn_of_row(file.rows.total() - 1, "totals", [&](std::size_t own) {
        const std::string word = squashed(file.columns[0][own]);
        return word == "total" || word == "totals" || word == "grandtotal";
    });
}

bool is_choice_of(const linkage::field& wanted, const field_choice& choice,
                  const field_selection& among) {
    return squashed(among.name(choice)) == squashed(wanted.name);
}

field_selection inferred(const job& input) {
    std::vector<std::string> ids;
    for (const std::size_t column : input.ids.columns())
        ids.push_back(input.files[ids.size()].names[column]);
    return linkage::infer_fields(input.chosen.tables, ids);
}

/// A model knows the columns of the first file, so those of the others are inferred again.
std::vector<field_choice> partners_for(const linkage::schema& wanted, const field_selection& all) {
    std::vector<field_choice> found;
    for (const field_choice& choice : all.fields)
        for (const linkage::field& each : wanted.fields())
            if (is_choice_of(each, choice, all)) found.push_back({each.kind, choice.columns});
    return found;
}

/// The model's fields, each where the job has it or else in the columns of its own name.
std::vector<field_choice> fields_of(const linkage::schema& wanted, const job& input,
                                    const std::string& path) {
    std::vector<field_choice> fields, named = input.chosen.fields;
    for (const linkage::field& each : wanted.fields()) {
        const auto found = std::ranges::find_if(named, [&](const field_choice& choice) {
            return choice.kind == each.kind && is_choice_of(each, choice, input.chosen);
        });
        fields.push_back(found != named.end()
                             ? *found
                             : field_choice{each.kind, columns_named(each.name, input.files)});
        if (found != named.end()) named.erase(found);
    }
    if (!named.empty())
        refuse(path, ": the model has no field ", argument_for(named[0], input.chosen));
    return fields;
}

} // namespace

job::job(const options& given, const communicator& ranks)
    : model(read_model(given, ranks)), files(read_files(given, model, ranks)),
      ids(files, id_columns(given, files)) {
    for (const sheet& file : files) {
        warn_of_layout(file, warnings);
        chosen.tables.push_back(file.view());
    }
    if (const auto& path = given.truth)
        truth = read_truth(*path, given.formats.at(*path), ids, warnings);
    if (const auto& path = given.previous)
        previous = read_previous(*path, given.formats.at(*path), ids, warnings);
    for (const std::string& path : given.decisions) {
        const std::size_t before = decided.decisions.size();
        decided.read(path, given.formats.at(path));
        if (decided.decisions.size() == before)
            warnings.push_back(
                path +
                " has no decisions; write \"match\" or \"different\" in its column \"decision\"");
    }
    if (given.review) decided.require_no_others_in(*given.review);
}

void job::choose_fields(const options& given) {
    for (const std::string& argument : given.fields)
        chosen.fields.push_back(parse_field(argument, files));
    if (model && chosen.fields.empty() && files.size() > 1)
        chosen.fields = partners_for(model->schema, inferred(*this));
    if (model) chosen.fields = fields_of(model->schema, *this, given.model.value_or(""));
    if (!chosen.fields.empty()) return;

    for (const sheet& file : files)
        if (file.rows.total() == 0)
            refuse(file.path, ':', file.header_line, ": there are no rows below the header");
    chosen = inferred(*this);
    if (chosen.fields.empty())
        refuse(files[0].path, ": no column is worth comparing",
               chosen.left_out.empty() ? "" : ", such as " + chosen.left_out.back(),
               "; name some with --field");
    is_inferred = true;
}

linkage::schema job::schema() const {
    return model ? model->schema : chosen.schema();
}

linkage::records job::encode(const options& given) {
    const auto make_column = [&](const field_choice& field, std::size_t file) {
        const std::vector<std::size_t>& own = field.columns[file];
        return file_column({chosen.columns(field, file), field.kind}, files[file],
                           own.empty() ? 0 : own[0], given.hints[file], warnings);
    };
    linkage::records made = chosen.records(
        schema(), given.deduplicate ? linkage::task::link_and_deduplicate : linkage::task::link,
        make_column);
    if (!given.shows_values())
        for (sheet& file : files)
            std::ranges::generate(file.columns, [] { return cells(); });
    return made;
}

std::string job::value(std::size_t k, std::size_t field) const {
    const auto [file, row] = ids.place(k);
    return linkage::detail::typed_text(chosen.columns(chosen.fields[field], file), row);
}

} // namespace linker
