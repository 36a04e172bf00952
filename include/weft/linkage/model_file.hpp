// Models as JSON. docs/linkage.md describes the format.
#pragma once

#include <weft/core/files.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/schema.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {

inline constexpr int model_version = 1;

namespace detail {

using json = nlohmann::ordered_json;

inline constexpr std::string_view model_format = "weft-linkage-model";
inline constexpr std::array<std::string_view, 2> date_order_names{"day_first", "month_first"};

template <class Enum, std::size_t Count>
Enum named_in(const json& object, const char* key,
              const std::array<std::string_view, Count>& names) {
    const auto name = object.at(key).get<std::string>();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        throw invalid_argument(message("there is no ", key, " \"", name, "\""));
    return static_cast<Enum>(found - names.begin());
}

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
            {"levels", levels},
            {"m", chances.m},
            {"u", chances.u}};
}

inline field field_in(const json& object) {
    field read{object.at("name").get<std::string>(),
               named_in<field_kind>(object, "kind", field_kind_names),
               {},
               object.at("by_frequency").get<bool>(),
               named_in<date_order>(object, "date_order", date_order_names)};
    for (const json& each : object.at("levels"))
        read.levels.push_back({named_in<level::test_kind>(each, "test", level::test_names),
                               each.at("amount").get<double>(), each.value("name", "")});
    return read;
}

inline model model_in(const json& whole) {
    if (!whole.is_object() || whole.value("format", "") != model_format)
        throw invalid_argument("it is not a weft model");
    if (const json& version = whole.at("version"); version != model_version)
        throw invalid_argument(
            message("it has version ", version.dump(), ", and this weft reads ", model_version));
    std::vector<field> fields;
    std::vector<field_model> chances;
    for (const json& each : whole.at("fields")) {
        fields.push_back(field_in(each));
        chances.push_back(
            {each.at("m").get<std::vector<double>>(), each.at("u").get<std::vector<double>>()});
    }
    const json& bands = whole.at("thresholds");
    model read{schema(std::move(fields)),
               std::move(chances),
               whole.at("prior").get<double>(),
               {bands.at("match").get<double>(), bands.at("review").get<double>()}};
    for (const json& each : whole.value("rivals", json::array()))
        read.rivals.push_back({each.at("name").get<std::string>(), each.at("prior").get<double>(),
                               each.at("chances").get<std::vector<std::vector<double>>>(),
                               each.at("by_frequency").get<bool>()});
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
    return whole.dump(2) + '\n';
}

/// A custom level comes back by name alone. `name` is what error messages call the text.
inline model from_json(std::string_view text, std::string_view name = "the model") {
    const auto refuse = [&](const std::exception& cause) {
        return invalid_argument(detail::message("cannot load ", name, ": ", cause.what()));
    };
    try {
        return detail::model_in(detail::json::parse(text));
    } catch (const detail::json::exception& cause) {
        throw refuse(cause);
    } catch (const invalid_argument& cause) {
        throw refuse(cause);
    }
}

/// The file appears whole, or an earlier one stays as it was.
inline void save(const model& saved, const std::filesystem::path& path) {
    if (const auto failure = weft::detail::write_whole(path, to_json(saved)))
        throw error(detail::message("cannot write ", path.string(), ": ", failure.message()));
}

inline model load_model(const std::filesystem::path& path) {
    return from_json(weft::detail::read_required(path), path.string());
}

} // namespace weft::linkage
