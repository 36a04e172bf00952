// The public data sets, read from the folder that WEFT_LINKAGE_DATA names. docs/performance.md
// lists them.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/files.hpp>
#include <weft/linkage/records.hpp>

#include <csv.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace test {

inline std::filesystem::path data_folder() {
    return weft::detail::environment("WEFT_LINKAGE_DATA");
}

inline weft::linkage::table read_table(const std::string& name) {
    using rows = std::vector<std::vector<std::string>>;
    const std::string bytes = weft::detail::read_required(data_folder() / (name + ".csv"));
    const auto add_cell = [](void* cell, std::size_t size, void* all) {
        static_cast<rows*>(all)->back().emplace_back(static_cast<char*>(cell), size);
    };
    const auto end_row = [](int, void* all) { static_cast<rows*>(all)->emplace_back(); };
    rows read(1);
    csv_parser parser{};
    csv_init(&parser, CSV_APPEND_NULL);
    csv_parse(&parser, bytes.data(), bytes.size(), add_cell, end_row, &read);
    csv_fini(&parser, add_cell, end_row, &read);
    csv_free(&parser);

    weft::linkage::table columns;
    for (std::size_t row = 1; row + 1 < read.size(); ++row)
        for (std::size_t k = 0; k < read[0].size(); ++k)
            columns[read[0][k]].push_back(read[row].at(k));
    return columns;
}

struct data_set {
    std::string name;
    std::vector<std::string> files;
    std::vector<std::pair<std::string, weft::linkage::field_kind>> fields;

    bool is_present() const {
        return !data_folder().empty() &&
               std::filesystem::exists(data_folder() / (name + ".truth.csv"));
    }

    weft::linkage::records records() const {
        weft::linkage::schema_builder builder;
        for (const auto& [column, kind] : fields)
            builder.field(column, kind);
        if (files.size() == 1) return {builder.build(), read_table(files[0])};
        return {builder.build(), read_table(files[0]), read_table(files[1])};
    }

    /// Each record's true cluster.
    std::vector<std::uint32_t> truth() const {
        const weft::linkage::table labels = read_table(name + ".truth");
        std::map<std::string, std::uint32_t> by_id;
        for (std::size_t k = 0; k < labels.at("id").size(); ++k)
            by_id[labels.at("id")[k]] =
                static_cast<std::uint32_t>(std::stoul(labels.at("cluster")[k]));
        std::vector<std::uint32_t> clusters;
        for (const std::string& file : files) {
            const weft::linkage::table rows = read_table(file);
            for (const std::string& id : rows.at("id"))
                clusters.push_back(by_id.at(id));
        }
        return clusters;
    }
};

inline std::vector<data_set> data_sets() {
    using enum weft::linkage::field_kind;
    const decltype(data_set::fields) febrl{{"given_name", name},        {"surname", name},
                                           {"date_of_birth", date},     {"soc_sec_id", id},
                                           {"street_number", category}, {"postcode", id}};
    return {{"fake_1000",
             {"fake_1000"},
             {{"first_name", name},
              {"surname", name},
              {"dob", date},
              {"city", category},
              {"email", email}}},
            {"historical_50k",
             {"historical_50k"},
             {{"first_name", name},
              {"surname", name},
              {"dob", date},
              {"postcode", id},
              {"birth_place", category},
              {"occupation", category}}},
            {"febrl3", {"febrl3"}, febrl},
            {"febrl4", {"febrl4a", "febrl4b"}, febrl},
            {"chicago",
             {"chicago"},
             {{"site_name", text}, {"address", address}, {"zip", category}, {"phone", phone}}}};
}

} // namespace test
