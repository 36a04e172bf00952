#include "field_flags.hpp"

#include "words.hpp"

#include <algorithm>
#include <functional>
#include <optional>

namespace linker {
namespace {

namespace linkage = weft::linkage;

/// A column's own name may hold the signs that join others, so it is tried whole first.
std::vector<std::size_t> columns_in(const sheet& file, std::string_view names,
                                    std::string_view advice) {
    if (std::ranges::find(file.names, names) != file.names.end()) return {file.column(names)};
    std::vector<std::size_t> columns;
    for (const std::string_view name : split(names, "+"))
        columns.push_back(file.column(name, advice));
    return columns;
}

field_kind kind_named(std::string_view name, std::string_view argument) {
    std::string known;
    for (std::size_t k = 0; k < linkage::field_kind_count; ++k) {
        if (squashed(linkage::field_kind_names()[k]) == squashed(name))
            return static_cast<field_kind>(k);
        known += message(k == 0 ? "" : ", ", linkage::field_kind_names()[k]);
    }
    refuse("--field ", cited(argument), " must end in a colon and one of ", known);
}

std::optional<std::string> field_named(std::string_view name, const linkage::schema& fields) {
    for (const bool exactly : {true, false})
        for (const linkage::field& each : fields.fields())
            if (exactly ? each.name == name : squashed(each.name) == squashed(name))
                return each.name;
    return {};
}

std::optional<linkage::key_part> part_named(std::string_view text, const linkage::schema& fields) {
    const std::size_t colon = text.rfind(':');
    const auto field =
        colon != text.npos ? field_named(text.substr(0, colon), fields) : std::nullopt;
    if (!field) return field_named(text, fields);
    const std::string how = folded(text.substr(colon + 1));
    if (how == "key") return linkage::key_part::key_of(*field);
    if (how == "word") return linkage::key_part::word_of(*field);
    if (how == "neighbour") return linkage::key_part::neighbour_of(*field);
    if (how == "end") return linkage::key_part::end_of(*field, linkage::detail::tuning::end_length);
    if (!is_digits(how) || how.size() > 5 || std::stoi(how) == 0)
        refuse("--block ", cited(text),
               ": after the colon comes a length, \"key\", \"word\", \"end\" or \"neighbour\"");
    return linkage::key_part::prefix_of(*field, static_cast<unsigned>(std::stoi(how)));
}

std::string for_shell(std::string_view word) {
    const auto is_plain = [](char c) {
        return is_letter(c) || is_digit(c) ||
               std::string_view("_-+=:.,/").find(c) != std::string_view::npos;
    };
    if (std::ranges::all_of(word, is_plain)) return std::string(word);
    std::string safe = "'";
    for (const char c : word) {
        // Names are found whatever their spacing, so a line break need not be pasted.
        safe += is_ascii(c) && c < ' ' ? ' ' : c;
        if (c == '\'') safe += "\\''";
    }
    return safe + "'";
}

} // namespace

std::string argument_for(const field_choice& field, const field_selection& among) {
    const std::string first = among.name(field, 0);
    std::string others;
    bool are_alike = true;
    for (std::size_t table = 1; table < among.tables.size(); ++table) {
        others += '=' + among.name(field, table);
        are_alike = are_alike && among.name(field, table) == first;
    }
    return message(first, are_alike ? "" : others, ':', linkage::name_of(field.kind));
}

std::vector<std::vector<std::size_t>> columns_named(std::string_view names,
                                                    std::span<const sheet> files) {
    const bool is_one_name =
        files.size() == 1 || std::ranges::find(files[0].names, names) != files[0].names.end();
    std::vector<std::string_view> each = is_one_name ? std::vector{names} : split(names, "=");
    if (each.size() > files.size()) { // the last file's name holds the sign
        each.resize(files.size());
        each.back() = names.substr(static_cast<std::size_t>(each.back().data() - names.data()));
    }
    if (each.size() != 1 && each.size() != files.size())
        refuse(cited(names), " needs one name for all files, or one for each of the ",
               files.size());

    const std::string advice =
        files.size() == 2
            ? message("; if it has another name there, write ", names, "=NAME")
            : "; write a name for each file between = signs, and none for a file that lacks it";
    std::vector<std::vector<std::size_t>> columns(files.size());
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (each.size() == 1)
            columns[file] = columns_in(files[file], names, file > 0 ? advice : "");
        else if (!each[file].empty())
            columns[file] = columns_in(files[file], each[file], "");
    }
    if (each.size() > 1 && std::ranges::count_if(each, std::not_fn(&std::string_view::empty)) < 2)
        refuse(cited(names), " needs a column in at least two files");
    return columns;
}

field_choice parse_field(std::string_view argument, std::span<const sheet> files) {
    const std::size_t colon = argument.rfind(':');
    return {kind_named(colon != argument.npos ? argument.substr(colon + 1) : "", argument),
            columns_named(argument.substr(0, colon), files)};
}

linkage::blocking_rule parse_rule(std::string_view argument, const linkage::schema& fields) {
    // The name of a field may hold a plus too, so a part runs on until it names one.
    linkage::blocking_rule rule;
    std::string pending;
    for (const std::string_view piece : split(argument, "+,")) {
        pending += message(pending.empty() ? "" : "+", piece);
        if (const auto part = part_named(pending, fields)) {
            rule.push_back(*part);
            pending.clear();
        }
    }
    if (!pending.empty() || rule.empty())
        refuse("--block ", cited(argument), ": ", cited(split(pending, "+")[0]),
               " is not among the fields that are compared");
    return rule;
}

std::string flags_for(const field_selection& chosen) {
    std::string flags;
    for (const field_choice& each : chosen.fields)
        flags += (flags.empty() ? "--field " : " --field ") + for_shell(argument_for(each, chosen));
    return flags;
}

} // namespace linker
