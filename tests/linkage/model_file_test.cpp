#include "people.hpp"
#include "support/scratch_folder.hpp"

#include <weft/linkage/model_file.hpp>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>

namespace test {
namespace {

TEST(drafts, are_never_opened_over_another_file) {
    const scratch_folder folder;
    const std::filesystem::path path = folder.path() / "draft";
    const auto create = [&] {
        return weft::detail::open_file(weft::detail::platform::open_file(path.c_str(), "wbx"));
    };
    EXPECT_NE(create(), nullptr);
    EXPECT_EQ(create(), nullptr);
}

/// Every option of version 1 differs from its default.
linkage::model first_model() {
    const linkage::schema fields({{"naïve \"name\"",
                                   field_kind::alias_list,
                                   {level::similar_part(0.1 + 0.2), {level::is_custom, 0, "mine"}},
                                   false,
                                   linkage::date_order::day_first,
                                   false},
                                  {"born",
                                   field_kind::date,
                                   {level::within_edits(3, false)},
                                   false,
                                   linkage::date_order::month_first,
                                   false}});
    return {fields,
            {{{1.0 / 3, 0.5, 1.0 / 6}, {1e-300, 0.25, 0.75}}, {{0.9, 0.1}, {0.2, 0.8}}},
            1.0 / 7,
            {0.93, 0.31},
            {{"twins", 1e-7, {{}, {0.99, 0.01}}, {{}, {1, 1}}}}};
}

linkage::model unusual_model() {
    linkage::model made = first_model();
    made.fields[1] = {{0.9, 0.1}, {0.2, 0.8}, {0.25, 1}, {0.125}, {0.5}};
    made.rivals[0].by_frequency[1] = {0.75, 1};
    made.competition = {{0.5, 0.25}, 3};
    return made;
}

TEST(model_files, keep_every_option_and_every_bit) {
    const scratch_folder folder;
    const auto path = folder.path() / "modèle.json";
    const linkage::model saved = unusual_model();
    linkage::save(saved, path);
    EXPECT_TRUE(linkage::load_model(path) == saved);
    EXPECT_EQ(linkage::to_json(linkage::load_model(path)), linkage::to_json(saved));

    linkage::model broken = saved;
    broken.prior = 1;
    EXPECT_TRUE(throws<weft::invalid_argument>("prior", [&] { linkage::save(broken, path); }));
    EXPECT_TRUE(linkage::load_model(path) == saved);
    EXPECT_TRUE(
        throws<weft::error>("cannot write", [&] { linkage::save(saved, path / "below_a_file"); }));
    std::filesystem::remove(path);
    EXPECT_TRUE(throws<weft::invalid_argument>("No such file", [&] { linkage::load_model(path); }));
}

// What users have stored must open for ever: add to this, and never change it.
constexpr const char* version_1 = R"({"format": "weft-linkage-model", "version": 1, "prior": 0.25,
    "thresholds": {"match": 0.75, "review": 0.5},
    "fields": [{"name": "x", "kind": "number", "by_frequency": true, "date_order": "day_first",
                "levels": [{"test": "within_percent", "amount": 5}], "m": [0.75, 0.25], "u": [0.125, 0.875]}]})";

TEST(model_files, of_version_1_open) {
    EXPECT_TRUE(linkage::from_json(version_1) ==
                (linkage::model{linkage::schema({{"x",
                                                  field_kind::number,
                                                  {level::within_percent(5)},
                                                  true,
                                                  linkage::date_order::day_first,
                                                  false}}),
                                {{{0.75, 0.25}, {0.125, 0.875}}},
                                0.25,
                                {0.75, 0.5}}));
}

// As weft 0.1 wrote it, but for the spaces.
constexpr const char* version_1_whole = R"({"format": "weft-linkage-model", "version": 1,
    "prior": 0.14285714285714285, "thresholds": {"match": 0.93, "review": 0.31},
    "fields": [{"name": "naïve \"name\"", "kind": "alias_list", "by_frequency": false, "date_order": "day_first",
                "levels": [{"test": "similar_part", "amount": 0.30000000000000004},
                           {"test": "custom", "amount": 0.0, "name": "mine"}],
                "m": [0.3333333333333333, 0.5, 0.16666666666666666], "u": [1e-300, 0.25, 0.75]},
               {"name": "born", "kind": "date", "by_frequency": false, "date_order": "month_first",
                "levels": [{"test": "edits_without_swaps", "amount": 3.0}], "m": [0.9, 0.1], "u": [0.2, 0.8]}],
    "rivals": [{"name": "twins", "prior": 1e-07, "by_frequency": true, "chances": [[], [0.99, 0.01]]}]})";

TEST(model_files, of_version_1_open_with_every_key) {
    EXPECT_TRUE(linkage::from_json(version_1_whole) == first_model());
}

constexpr const char* version_2_whole = R"({"format": "weft-linkage-model", "version": 2,
    "prior": 0.14285714285714285, "thresholds": {"match": 0.93, "review": 0.31},
    "fields": [{"name": "naïve \"name\"", "kind": "alias_list", "by_frequency": false, "date_order": "day_first",
                "finds_stand_ins": false,
                "levels": [{"test": "similar_part", "amount": 0.30000000000000004},
                           {"test": "custom", "amount": 0.0, "name": "mine"}],
                "m": [0.3333333333333333, 0.5, 0.16666666666666666], "u": [1e-300, 0.25, 0.75],
                "m_by_frequency": [], "crowding": [], "smoothing": []},
               {"name": "born", "kind": "date", "by_frequency": false, "date_order": "month_first",
                "finds_stand_ins": false,
                "levels": [{"test": "edits_without_swaps", "amount": 3.0}], "m": [0.9, 0.1], "u": [0.2, 0.8],
                "m_by_frequency": [0.25, 1.0], "crowding": [0.125], "smoothing": [0.5]}],
    "rivals": [{"name": "twins", "prior": 1e-07, "by_frequency": [[], [0.75, 1.0]], "chances": [[], [0.99, 0.01]]}],
    "competition": {"further_left": 0.5, "further_right": 0.25, "boost": 3.0}})";

TEST(model_files, of_version_2_open_with_every_key) {
    EXPECT_TRUE(linkage::from_json(version_2_whole) == unusual_model());
}

void expect_each_bad_key_to_be_named(const std::string& whole) {
    for (std::size_t end = whole.find("\": "); end != whole.npos;
         end = whole.find("\": ", end + 1)) {
        const std::size_t start = whole.rfind('"', end - 1) + 1;
        const std::string key = whole.substr(start, end - start);
        const auto refused = [&](const std::string& text, const std::string& cause) {
            return throws<weft::invalid_argument>(cause, [&] { linkage::from_json(text); });
        };
        EXPECT_TRUE(refused(std::string(whole).insert(end, "x"), key));
        EXPECT_TRUE(
            refused(std::string(whole).insert(end, "\": 0, \"" + key), key + "\" is repeated"));
    }
    const nlohmann::json leaves = nlohmann::json::parse(whole).flatten();
    for (const auto& leaf : leaves.items())
        for (nlohmann::json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
            nlohmann::json changed = nlohmann::json::parse(whole);
            changed[place] = nullptr;
            EXPECT_TRUE(throws<weft::invalid_argument>(", not null", [&] {
                linkage::from_json(changed.dump());
            })) << place.to_string();
        }
}

TEST(model_files, name_any_key_that_is_misspelt_repeated_or_of_another_type) {
    expect_each_bad_key_to_be_named(version_1_whole);
    expect_each_bad_key_to_be_named(version_2_whole);
}

#ifndef _WIN32
TEST(model_files, do_not_replace_a_file_that_is_held_open) {
    std::FILE* const log = std::tmpfile();
    ASSERT_NE(log, nullptr);
    std::fputs("earlier\n", log);
    std::fflush(log);
    const std::string path = "/dev/fd/" + std::to_string(fileno(log));
    linkage::save(unusual_model(), path);
    EXPECT_EQ(weft::detail::read_required(path), "earlier\n" + linkage::to_json(unusual_model()));
    std::fclose(log);
}
#endif

TEST(model_files, that_are_damaged_are_refused_with_the_cause) {
    const auto refused = [](const std::string& from, const std::string& to,
                            const std::string& cause) {
        std::string text = version_1;
        text.replace(text.find(from), from.size(), to);
        return throws<weft::invalid_argument>(cause, [&] { linkage::from_json(text, "m.json"); });
    };
    EXPECT_TRUE(refused("]}]}", "]", "cannot load m.json: "));
    EXPECT_TRUE(refused("weft-linkage-model", "other", "not a weft model"));
    EXPECT_TRUE(
        refused("\"version\": 1", "\"version\": 3", "version 3, and this weft reads 1 to 2"));
    EXPECT_TRUE(refused("\"number\"", "\"colour\"", "no kind \"colour\""));
    EXPECT_TRUE(
        refused("\"prior\"", "\"p\"", "unknown key \"p\"; the keys are format, version, prior"));
    EXPECT_TRUE(refused("\"prior\": 0.25,", "", "it lacks the key \"prior\""));
    EXPECT_TRUE(refused("\"fields", "\"rivls\": [], \"fields", "unknown key \"rivls\""));
    EXPECT_TRUE(refused("\"fields", "\"prior\": 0.5, \"fields", "the key \"prior\" is repeated"));
    EXPECT_TRUE(
        refused("0.125", "\"0.125\"", "\"fields[0].u[0]\" must be a number, not \"0.125\""));
    EXPECT_TRUE(refused("0.25,", "1e999,", "it is not valid JSON: number overflow"));
    EXPECT_TRUE(refused("0.25,", std::string(60'000, '[') + std::string(60'000, ']') + ',',
                        "\"prior\" is nested more than 8 deep"));
    EXPECT_TRUE(refused("0.125, ", "", "for each of 2 levels"));
    EXPECT_TRUE(refused("0.125", "0", "not above 0"));
    EXPECT_TRUE(refused("\"match\": 0.75", "\"match\": 0.25", "review <= match"));
}

} // namespace
} // namespace test
