// Models as JSON. docs/linkage.md describes the format.
#pragma once

#include <weft/core/files.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/json_reader.hpp>

#include <nlohmann/json.hpp>

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage {

inline constexpr int model_version = 2;

namespace detail {

using json = nlohmann::ordered_json;

inline constexpr std::string_view model_format = "weft-linkage-model";
inline constexpr std::array<std::string_view, 2> date_order_names{"day_first", "month_first"};

inline json json_of(const field& own, const field_model& chances) {
    json levels = json::array();
    for (const level& each : own.levels) {
        json& written = levels.emplace_back(
            json{{"test", level::test_names.at(each.test)}, {"amount", each.amount}});
        if (!each.name.empty()) written["name"] = each.name;
    }
    return {{"name", own.name},
            {"kind", name_of(own.kind)},
            {"by_frequency", own.by_frequency},
            {"date_order", date_order_names.at(static_cast<std::size_t>(own.order))},
            {"finds_stand_ins", own.finds_stand_ins},
            {"levels", levels},
            {"m", chances.m},
            {"u", chances.u},
            {"m_by_frequency", chances.by_frequency},
            {"crowding", chances.crowding},
            {"smoothing", chances.smoothing}};
}

inline level read_level(const json_reader& object) {
    object.allow_only({"test", "amount", "name"});
    return {object["test"].one_of<level::test_kind>("test", level::test_names),
            object["amount"].number(), object.has("name") ? object["name"].text() : ""};
}

/// Version 1 has no stand-ins, and adjusts only u of `equal` to the frequency.
inline std::pair<field, field_model> read_field(const json_reader& object, bool is_version_1) {
    if (is_version_1)
        object.allow_only({"name", "kind", "by_frequency", "date_order", "levels", "m", "u"});
    else
        object.allow_only({"name", "kind", "by_frequency", "date_order", "finds_stand_ins",
                           "levels", "m", "u", "m_by_frequency", "crowding", "smoothing"});
    field read{object["name"].text(),
               object["kind"].one_of<field_kind>("kind", field_kind_names()),
               {},
               object["by_frequency"].flag(),
               object["date_order"].one_of<date_order>("date_order", date_order_names),
               !is_version_1 && object["finds_stand_ins"].flag()};
    for (const json_reader& each : object["levels"].elements())
        read.levels.push_back(read_level(each));
    field_model chances{object["m"].numbers(), object["u"].numbers()};
    if (!is_version_1) {
        chances.by_frequency = object["m_by_frequency"].numbers();
        chances.crowding = object["crowding"].numbers();
        chances.smoothing = object["smoothing"].numbers();
    }
    return {std::move(read), std::move(chances)};
}

inline std::vector<std::vector<double>> read_lists(const json_reader& lists) {
    std::vector<std::vector<double>> read;
    for (const json_reader& each : lists.elements())
        read.push_back(each.numbers());
    return read;
}

/// In version 1, all of a rival's chances follow the frequency of values, or none.
inline rival read_rival(const json_reader& object, bool is_version_1) {
    object.allow_only({"name", "prior", "by_frequency", "chances"});
    rival read{object["name"].text(), object["prior"].number(), read_lists(object["chances"])};
    if (!is_version_1)
        read.by_frequency = read_lists(object["by_frequency"]);
    else if (object["by_frequency"].flag())
        for (const std::vector<double>& chances : read.chances)
            read.by_frequency.emplace_back(chances.size(), 1);
    return read;
}

inline competition read_competition(const json_reader& object) {
    object.allow_only({"further_left", "further_right", "boost"});
    return {{object["further_left"].number(), object["further_right"].number()},
            object["boost"].number()};
}

inline model read_model(std::string_view text) {
    // A model is nested five deep. Its objects are its fields and their levels, and a few more.
    const nlohmann::json parsed = parse_json(text, 8, 2 * schema::max_fields * schema::max_levels);
    const json_reader whole(parsed);
    if (!whole.has("format") || whole["format"].text() != model_format)
        throw invalid_argument(
            message("it is not a weft model, which has \"format\": \"", model_format, "\""));
    const double version = whole["version"].number();
    const bool is_version_1 = version == 1;
    if (!is_version_1 && version != model_version)
        throw invalid_argument(
            message("it has version ", version, ", and this weft reads 1 to ", model_version));
    if (is_version_1)
        whole.allow_only({"format", "version", "prior", "thresholds", "fields", "rivals"});
    else
        whole.allow_only(
            {"format", "version", "prior", "thresholds", "fields", "rivals", "competition"});

    std::vector<field> fields;
    std::vector<field_model> chances;
    for (const json_reader& each : whole["fields"].elements())
        std::tie(fields.emplace_back(), chances.emplace_back()) = read_field(each, is_version_1);
    const json_reader bands = whole["thresholds"];
    bands.allow_only({"match", "review"});
    model read{schema(std::move(fields)),
               std::move(chances),
               whole["prior"].number(),
               {bands["match"].number(), bands["review"].number()}};
    if (whole.has("rivals"))
        for (const json_reader& each : whole["rivals"].elements())
            read.rivals.push_back(read_rival(each, is_version_1));
    if (!is_version_1) read.competition = read_competition(whole["competition"]);
    read.check();
    return read;
}

} // namespace detail

inline std::string to_json(const model& saved) {
    saved.check();
    detail::json whole{
        {"format", detail::model_format},
        {"version", model_version},
        {"prior", saved.prior},
        {"thresholds", {{"match", saved.thresholds.match}, {"review", saved.thresholds.review}}}};
    for (std::size_t f = 0; f < saved.fields.size(); ++f)
        whole["fields"].push_back(detail::json_of(saved.schema[f], saved.fields[f]));
    whole["rivals"] = detail::json::array();
    for (const rival& each : saved.rivals)
        whole["rivals"].push_back({{"name", each.name},
                                   {"prior", each.prior},
                                   {"by_frequency", each.by_frequency},
                                   {"chances", each.chances}});
    whole["competition"] = {{"further_left", saved.competition.further[0]},
                            {"further_right", saved.competition.further[1]},
                            {"boost", saved.competition.boost}};
    return whole.dump(2) + '\n';
}

/// A custom level comes back by name alone. `name` is what error messages call the text.
inline model from_json(std::string_view text, std::string_view name = "the model") {
    try {
        return detail::read_model(text);
    } catch (const invalid_argument& cause) {
        throw invalid_argument(detail::message("cannot load ", name, ": ", cause.what()));
    }
}

/// The file appears whole, or an earlier one stays as it was.
inline void save(const model& saved, const std::filesystem::path& path) {
    const std::string text = to_json(saved);
    weft::detail::replace_file(weft::detail::draft_file(path), text);
}

inline model load_model(const std::filesystem::path& path) {
    return from_json(weft::detail::read_required(path), path.string());
}

} // namespace weft::linkage
