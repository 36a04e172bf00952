#include "flags.hpp"

#include "../words.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace linker {
namespace {

template <class T>
T one_of(std::string_view flag, std::string_view given,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::string known;
    for (const auto& [name, value] : choices) {
        if (folded(given) == name) return value;
        known += message(known.empty() ? "" : ", ", name);
    }
    refuse(flag, ' ', cited(given), " is none of ", known);
}

char delimiter_named(std::string_view name) {
    if (name.size() == 1 && name != "\"" && name != "\n") return name[0];
    return one_of<char>("--delimiter", name,
                        {{"tab", '\t'}, {"\\t", '\t'}, {"comma", ','}, {"semicolon", ';'}});
}

void add_date_order(spelling_hints& hints, std::string_view argument) {
    const std::size_t colon = argument.rfind(':');
    const auto order = one_of<date_order>("--date-order", argument.substr(colon + 1),
                                          {{"dmy", date_order::day_first},
                                           {"mdy", date_order::month_first},
                                           {"ymd", date_order::year_first}});
    if (colon == argument.npos)
        hints.order = order;
    else
        hints.order_of_column.emplace_back(argument.substr(0, colon), order);
}

} // namespace

reading_flags::reading_flags(example::command_line& line) {
    for (flag* const each :
         {&encoding_, &delimiter_, &quotes_, &header_line_, &date_order_, &decimal_})
        line.add_list(each->name, each->arguments);
}

sheet_format reading_flags::format_of(const std::string& path, file_role role) const {
    const bool is_table = role == file_role::table, is_own = role == file_role::own_output;
    sheet_format format{.encoding = value_of(encoding_, path, !is_own),
                        .quotes = is_own ? quoting::standard : quoting::checked,
                        .scope = inputs.size() > 1 ? path + '=' : ""};
    if (const auto name = value_of(delimiter_, path, is_table))
        format.delimiter = delimiter_named(*name);
    if (const auto name = value_of(quotes_, path, is_table))
        format.quotes = one_of<quoting>(quotes_.name, *name,
                                        {{"standard", quoting::standard}, {"none", quoting::none}});
    if (const auto number = value_of(header_line_, path, is_table)) {
        if (!is_digits(*number) || number->size() > 9)
            refuse(header_line_.name, ' ', cited(*number), " is not the number of a line");
        format.header_line = std::stoul(*number);
    }
    return format;
}

spelling_hints reading_flags::hints_of(const std::string& path) const {
    spelling_hints hints;
    if (const auto mark = value_of(decimal_, path))
        hints.decimal_mark = one_of<char>(decimal_.name, *mark,
                                          {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}});
    for (const std::string& argument : shared_values(date_order_))
        add_date_order(hints, argument);
    for (const std::string& argument : own_values(date_order_, path))
        add_date_order(hints, argument);
    return hints;
}

std::vector<std::string> reading_flags::own_values(const flag& which, const std::string& path) {
    std::vector<std::string> values;
    for (const std::string& argument : which.arguments)
        if (argument.starts_with(path + '=')) values.push_back(argument.substr(path.size() + 1));
    return values;
}

std::vector<std::string> reading_flags::shared_values(const flag& which) const {
    std::vector<std::string> values = which.arguments;
    for (const std::string& path : inputs)
        std::erase_if(values,
                      [&](const std::string& each) { return each.starts_with(path + '='); });
    return values;
}

std::optional<std::string> reading_flags::value_of(const flag& which, const std::string& path,
                                                   bool takes_shared) const {
    const std::vector<std::string> own = own_values(which, path), shared = shared_values(which);
    for (const std::string& value : shared)
        if (value.size() > 1 && value.find('=') != value.npos)
            refuse(which.name, ' ', cited(value), " must start with one of the files, as in ",
                   inputs.back(), value.substr(value.rfind('=')));
    if (own.size() > 1 || shared.size() > 1)
        refuse(which.name, " is given twice for ", path, "; for one file alone, write ", which.name,
               " FILE=VALUE");
    if (!own.empty()) return own[0];
    return takes_shared && !shared.empty() ? std::optional(shared[0]) : std::nullopt;
}

} // namespace linker
