#include "job.hpp"

#include "fields/inference.hpp"
#include "fields/levels.hpp"
#include "input/standardise.hpp"

#include "words.hpp"

#include <weft/linkage/model_file.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace linker {
namespace {

/// A field's values as weft reads them, and as its warnings quote them.
struct field_column : cells {
    const sheet* file = nullptr;
    std::span<const std::size_t> columns{};

    std::string as_typed(std::size_t row) const { return shown_value(*file, columns, row); }
};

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

std::vector<sheet> read_files(const options& given, const std::optional<linkage::model>& model) {
    std::vector<sheet> files;
    files.reserve(given.files.size());
    for (std::size_t file = 0; file < given.files.size(); ++file) {
        sheet_format format = given.formats[file];
        format.expected_names = names_in_use(given, model);
        files.emplace_back(given.files[file], format);
    }
    for (const spelling_hints& hints : given.hints)
        for (const auto& told : hints.order_of_column)
            if (!files.back().find(told.first))
                files[0].column(told.first, "; it is named by --date-order");
    return files;
}

std::vector<std::size_t> id_columns(const options& given, std::span<const sheet> files) {
    std::vector<std::size_t> columns;
    if (!given.id) return columns;
    for (const std::vector<std::size_t>& own : columns_named(*given.id, files)) {
        if (own.size() > 1) refuse("--id takes one column of each file");
        columns.push_back(own[0]);
    }
    return columns;
}

/// Whether the first row has only the likes of "$" and "(kg)".
bool starts_with_units(const sheet& file) {
    return file.size() > 0 && std::ranges::all_of(file.columns, [](const cells& column) {
               const std::string_view cell = trimmed(column[0]);
               return cell.starts_with('(') || cell.starts_with('[') || squashed(cell).empty();
           });
}

void warn_of_layout(const sheet& file, std::vector<std::string>& warnings) {
    if (file.title_rows > 0)
        warnings.push_back(
            joined(file.path, ':', file.header_line,
                   ": this is taken as the header, and what stands above it as a title"));
    if (file.header_is_doubtful)
        warnings.push_back(joined(file.path, ':', file.header_line,
                                  ": this is taken as the header; if it is a record, give "
                                  "--header-line 0"));
    if (const std::size_t count = file.repeated_headers.size(); count > 0)
        warnings.push_back(joined(file.path, ':', file.repeated_headers[0],
                                  ": this is a header again, and is skipped",
                                  count > 1 ? joined(" with ", count - 1, " more") : ""));
    if (const std::size_t count = file.doubtful_rows.size(); count > 0)
        warnings.push_back(joined(file.path, ':', file.doubtful_rows[0],
                                  ": the lines of a quoted cell are taken as one row",
                                  count > 1 ? joined(", here and in ", count - 1, " more") : "",
                                  "; if they are rows, give --quotes none"));
    if (starts_with_units(file))
        warnings.push_back(file.place(0) +
                           ": this looks like a row of units, and is taken as a record");
    const std::string last = file.size() > 0 ? squashed(file.columns[0][file.size() - 1]) : "";
    if (last == "total" || last == "totals" || last == "grandtotal")
        warnings.push_back(file.place(file.size() - 1) +
                           ": this looks like a row of totals, and is taken as a record");
}

bool is_choice_of(const linkage::field& wanted, const field_choice& choice,
                  std::span<const sheet> files) {
    return squashed(choice.name(files)) == squashed(wanted.name);
}

/// A model knows the columns of the first file, so those of the second are inferred again.
std::vector<field_choice> partners_for(const linkage::schema& wanted, std::span<const sheet> files,
                                       std::span<const std::size_t> id_columns) {
    std::vector<field_choice> found;
    for (const field_choice& choice : infer_fields(files, id_columns).fields)
        for (const linkage::field& each : wanted.fields())
            if (is_choice_of(each, choice, files)) found.push_back({each.kind, choice.columns});
    return found;
}

/// The model's fields, each where `named` puts it or else in the columns of its own name.
std::vector<field_choice> fields_of(const linkage::schema& wanted, std::vector<field_choice> named,
                                    std::span<const sheet> files, const std::string& path) {
    std::vector<field_choice> fields;
    for (const linkage::field& each : wanted.fields()) {
        const auto found = std::ranges::find_if(named, [&](const field_choice& choice) {
            return choice.kind == each.kind && is_choice_of(each, choice, files);
        });
        fields.push_back(found != named.end()
                             ? *found
                             : field_choice{each.kind, columns_named(each.name, files)});
        if (found != named.end()) named.erase(found);
    }
    if (!named.empty()) refuse(path, ": the model has no field ", named[0].argument(files));
    return fields;
}

} // namespace

job::job(const options& given)
    : model(given.model ? std::optional(linkage::load_model(*given.model)) : std::nullopt),
      files(read_files(given, model)), ids(files, id_columns(given, files)) {
    if (given.truth) truth = read_truth(*given.truth, given.truth_format, ids);
    for (const sheet& file : files)
        warn_of_layout(file, warnings);

    for (const std::string& argument : given.fields)
        fields.push_back(parse_field(argument, files));
    if (model && fields.empty() && files.size() == 2)
        fields = partners_for(model->schema, files, ids.columns());
    if (model)
        fields = fields_of(model->schema, std::move(fields), files, given.model.value_or(""));
    if (!fields.empty()) return;

    for (const sheet& file : files)
        if (file.size() == 0)
            refuse(file.path, ':', file.header_line, ": there are no rows below the header");
    inference found = infer_fields(files, ids.columns());
    if (found.fields.empty())
        refuse(files[0].path, ": no column is worth comparing",
               found.left_out.empty() ? "" : ", such as " + found.left_out.back(),
               "; name some with --field");
    is_inferred = true;
    fields = std::move(found.fields);
    left_out = std::move(found.left_out);
}

linkage::schema job::schema() const {
    if (model) return model->schema;
    linkage::schema_builder builder;
    for (const field_choice& each : fields) {
        if (const auto levels = levels_for_prose(each, files))
            builder.field(each.name(files), each.kind, *levels);
        else
            builder.field(each.name(files), each.kind);
    }
    return builder.build();
}

linkage::records job::encode(const options& given) {
    const linkage::schema all = schema();
    std::vector<std::map<std::string, field_column>> tables(files.size());
    for (std::size_t file = 0; file < files.size(); ++file)
        for (std::size_t f = 0; f < fields.size(); ++f)
            tables[file][all[f].name] = {standardise(files[file], fields[f].columns[file],
                                                     fields[f].kind, given.hints[file], warnings),
                                         &files[file], fields[f].columns[file]};
    if (files.size() == 1) return {all, tables[0]};
    return {all, tables[0], tables[1],
            given.deduplicate ? linkage::task::link_and_deduplicate : linkage::task::link};
}

std::string job::value(std::size_t record, std::size_t field) const {
    const auto [file, row] = ids.place(record);
    return shown_value(files[file], fields[field].columns[file], row);
}

} // namespace linker
