// Whole tables of the shapes that mislead a plain Fellegi-Sunter model, with inferred fields.
#include "people.hpp"

#include <weft/linkage/infer_fields.hpp>

#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(matching);

using weft::detail::message;
using clusters = std::vector<u32>;

template <class System>
linkage::resolution resolved(const linkage::table& rows) {
    return linkage::resolve<System>(linkage::infer_fields({rows}).records(),
                                    {.blocking = {.max_pairs = 20'000}});
}

clusters all_apart(std::size_t rows) {
    clusters made(rows);
    std::iota(made.begin(), made.end(), 0);
    return made;
}

/// Different people, and a second record of the first `repeated`.
linkage::table members(u32 people, u32 repeated) {
    linkage::table rows;
    for (u32 r = 0; r < people + repeated; ++r) {
        const u32 person = r % people;
        rows["first_name"].push_back(made_up_word(person % 97));
        rows["surname"].push_back(made_up_word(1000 + person));
        rows["dob"].push_back(
            message(1940 + person % 59, '-', 1 + person % 11, '-', 1 + person % 23));
        rows["address"].push_back(
            message(1 + person % 71, ' ', made_up_word(5000 + person), " Road"));
    }
    return rows;
}

void add_rows(linkage::table& rows, const linkage::table& more) {
    for (auto& [name, column] : rows)
        column.insert(column.end(), more.at(name).begin(), more.at(name).end());
}

TYPED_TEST(matching, keeps_the_strangers_of_a_tiny_table_apart) {
    const cells names{"Ann Lee", "Bob Ray", "Cy Fox",  "Di Orr",
                      "Ed Poe",  "Flo Kay", "Gus Nye", "Hal Wu"},
        towns{"York", "York", "Hull", "York", "Bath", "Hull", "York", "Ely"};
    for (const int rows : {3, 5, 8})
        EXPECT_EQ(resolved<TypeParam>({{"name", {names.begin(), names.begin() + rows}},
                                       {"city", {towns.begin(), towns.begin() + rows}}})
                      .clusters,
                  all_apart(rows));
}

TYPED_TEST(matching, joins_very_many_identical_rows_and_still_finds_the_others) {
    linkage::table rows = members(300, 20), copies;
    for (const auto& [name, column] : rows)
        copies[name] = cells(2000, column[100]);
    add_rows(rows, copies);
    clusters expected = all_apart(320);
    std::iota(expected.begin() + 300, expected.end(), 0);
    expected.resize(2320, 100);
    EXPECT_EQ(resolved<TypeParam>(rows).clusters, expected);
    EXPECT_EQ(resolved<TypeParam>(copies).clusters, clusters(2000, 0));
}

TYPED_TEST(matching, joins_any_number_of_copies_beside_any_number_of_strangers) {
    for (const u32 strangers : {0, 1, 150})
        for (const u32 copies : {3, 20}) {
            linkage::table rows = members(strangers + 1, 0);
            for (auto& [name, column] : rows)
                column.resize(strangers + copies, std::string(column.back()));
            for (u32 r = 0; r < strangers + copies; ++r)
                rows["customer_id"].push_back(message('C', 1000 + 7 * r));
            clusters expected = all_apart(strangers);
            expected.resize(strangers + copies, strangers);
            EXPECT_EQ(resolved<TypeParam>(rows).clusters, expected) << strangers << ' ' << copies;
        }
}

TYPED_TEST(matching, does_not_join_nameless_rows_by_their_town) {
    EXPECT_EQ(resolved<TypeParam>({{"name", {"", "", "Cy Fox", "Bob Ray"}},
                                   {"city", {"York", "York", "Hull", "Leeds"}}})
                  .clusters,
              all_apart(4));
}

TYPED_TEST(matching, knows_nil_and_na_as_names_unless_they_fill_a_column) {
    linkage::table rows{{"given_name", {"Nil", "Nil", "Ann"}},
                        {"surname", {"Na", "Na", "Lee"}},
                        {"town", {"Ely", "Ely", "Ely"}},
                        {"postcode", {"CB7 4DL", "CB7 4DL", "CB7 5AH"}}};
    EXPECT_EQ(resolved<TypeParam>(rows).clusters, (clusters{0, 0, 2}));
    const linkage::records blank(one_field(field_kind::name, {level::equal()}),
                                 {{"x", cells(9, "Null")}});
    EXPECT_TRUE(mentions(blank.warnings(), "has no values"));
}

TYPED_TEST(matching, takes_a_forms_defaults_for_missing_values) {
    linkage::table rows = members(400, 20);
    for (std::size_t r = 0; r < 400; r += 8) {
        rows["dob"][r] = "1970-01-01";
        rows["address"][r] = "no fixed abode";
    }
    const linkage::resolution found = resolved<TypeParam>(rows);
    clusters expected = all_apart(420);
    std::iota(expected.begin() + 400, expected.end(), 0);
    EXPECT_EQ(found.clusters, expected);
    EXPECT_TRUE(mentions(found.warnings, "\"no fixed abode\" fills 50 rows"));

    const linkage::field plain{
        .name = "address", .kind = field_kind::address, .finds_stand_ins = false};
    EXPECT_EQ(linkage::records(linkage::schema({plain}), rows).warnings(), cells{});
}

TYPED_TEST(matching, compares_by_the_levels_of_a_model_whatever_those_of_the_records) {
    linkage::table rows{{"x", cells(5, "000 000 000")}};
    rows["x"].emplace_back("123 456 789");
    const linkage::field plain{
        "x", field_kind::phone, {level::equal()}, false, linkage::date_order::day_first, false};
    const linkage::model model{linkage::schema({plain}), {{{0.9, 0.1}, {0.1, 0.9}}}};
    const linkage::comparator<TypeParam> own(linkage::records(model.schema, rows)),
        other(linkage::records(linkage::schema({{"x", field_kind::phone}}), rows)),
        unlike(linkage::records(linkage::schema({{"x", field_kind::id}}), rows));
    const linkage::scorer<TypeParam> scorer(model);
    ASSERT_TRUE(mentions(other.records().warnings(), "missing value"));
    EXPECT_TRUE(scorer.score(other.all_pairs()) == scorer.score(own.all_pairs()));
    EXPECT_EQ(scorer.explain(other, {0, 1}).fields[0].label, "equal");
    EXPECT_TRUE(throws<weft::invalid_argument>("another schema",
                                               [&] { scorer.score(unlike.all_pairs()); }));
}

TYPED_TEST(matching, leaves_households_without_duplicates_alone) {
    linkage::table rows = members(600, 0);
    for (std::size_t r = 0; r < 600; ++r)
        for (const char* const shared : {"surname", "address"})
            rows[shared][r] = rows[shared][r / 3 * 3];
    EXPECT_EQ(resolved<TypeParam>(rows).clusters, all_apart(600));
}

TYPED_TEST(matching, is_not_misled_by_columns_of_noise) {
    linkage::table rows = members(200, 50);
    std::mt19937 random(1);
    for (int k = 0; k < 10; ++k)
        for (int r = 0; r < 250; ++r)
            rows[message("score", k)].push_back(std::to_string(random() % 100));
    clusters expected = all_apart(250);
    std::iota(expected.begin() + 200, expected.end(), 0);
    EXPECT_EQ(resolved<TypeParam>(rows).clusters, expected);
}

TYPED_TEST(matching, says_so_where_the_columns_cannot_tell_rows_apart) {
    linkage::table rows;
    for (u32 r = 0; r < 400; ++r) {
        rows["sex"].emplace_back(r % 3 == 0 ? "f" : "m");
        rows["town"].push_back(made_up_word(r % 7));
        rows["region"].push_back(made_up_word(r % 7 / 2 + 50));
    }
    const linkage::resolution found = resolved<TypeParam>(rows);
    EXPECT_EQ(found.clusters, all_apart(400));
    EXPECT_TRUE(mentions(found.warnings, "cannot tell one entity from another"));
}

TYPED_TEST(matching, links_titles_that_two_sources_word_differently) {
    linkage::table shop, maker;
    for (u32 k = 0; k < 120; ++k) {
        const std::string brand = made_up_word(k % 6), line = made_up_word(100 + k / 4),
                          model = message(line.substr(0, 2), 300 + 7 * k);
        shop["title"].push_back(message(brand, ' ', line, " black - ", model));
        maker["title"].push_back(message(model, ' ', brand, ' ', line, " with cable"));
    }
    const linkage::records all = linkage::infer_fields({shop, maker}).records();
    const linkage::resolution found = linkage::resolve<TypeParam>(all, {.one_to_one = true});
    for (u32 k = 0; k < 120; ++k)
        ASSERT_EQ(found.clusters[120 + k], k);
}

TYPED_TEST(matching, joins_nested_texts_only_where_copies_show_them_to_be_variants) {
    cells nested, editions;
    clusters families;
    for (u32 k = 0; k < 40; ++k) {
        const std::string firm = message(made_up_word(k), ' ', made_up_word(100 + k), ' ',
                                         made_up_word(200 + k), ' ', made_up_word(300 + k));
        for (const char* const end : {"", " Leeds", " Leeds England"}) {
            nested.push_back(firm + end);
            editions.push_back(message(firm, ' ', made_up_word(1000 + families.size())));
            families.push_back(3 * k);
        }
    }
    const linkage::resolution doubted = resolved<TypeParam>({{"name", nested}});
    EXPECT_EQ(doubted.clusters, all_apart(120));
    EXPECT_GE(doubted.links.size(), 120u);

    clusters apart = all_apart(120);
    for (u32 row = 0; row < 30; row += 3) {
        nested.push_back(nested[row]);
        editions.push_back(editions[row]);
        families.push_back(row);
        apart.push_back(row);
    }
    EXPECT_EQ(resolved<TypeParam>({{"name", nested}}).clusters, families);
    EXPECT_EQ(resolved<TypeParam>({{"name", editions}}).clusters, apart);
}

TYPED_TEST(matching, reads_the_numbers_between_ideographs) {
    const linkage::comparator<TypeParam> comparator(linkage::records(
        one_field(field_kind::text, {level::equal(), level::cosine(0.2), level::other_numbers()}),
        {{"x", {"中山路88号花园1栋101室", "中山路88号花园1栋102室", "中山路88号1栋101"}}}));
    EXPECT_EQ(comparator.compare({{0, 1}, {0, 2}}).levels, (std::vector<u8>{2, 1}));
}

TYPED_TEST(matching, links_firms_whose_names_and_addresses_have_no_spaces) {
    const auto ideographs = [](u32 seed, u32 count) {
        std::u32string codes;
        for (u32 k = 0; k < count; ++k)
            codes += static_cast<char32_t>(0x4e00 + (seed * 131 + k * 29) * (seed + k + 7) % 499);
        return linkage::detail::encode(codes);
    };
    linkage::table one, other;
    for (u32 k = 0; k < 80; ++k) {
        one["address"].push_back(ideographs(k % 5, 3) + ideographs(500 + k, 6));
        one["firm_title"].push_back(ideographs(100 + k, 5) + "株式会社");
        other["address"].push_back(ideographs(500 + k, 6) + "番地");
        other["firm_title"].push_back("株式会社" + ideographs(100 + k, 5));
    }
    const clusters found =
        linkage::resolve<TypeParam>(linkage::infer_fields({one, other}).records()).clusters;
    for (u32 k = 0; k < 80; ++k)
        ASSERT_EQ(found[80 + k], k);
}

TYPED_TEST(matching, lowers_a_link_whose_record_has_a_better_one) {
    const linkage::schema fields =
        one_field(field_kind::number, {level::within(0), level::within(1)});
    const linkage::comparator<TypeParam> comparator(
        linkage::records(fields, {{"x", {"5"}}}, {{"x", {"5", "6"}}}));
    linkage::model model{fields, {{{0.8, 0.1, 0.1}, {0.025, 0.025, 0.95}}}};
    model.competition.further = {1e-6, 1e-6};
    const linkage::scorer<TypeParam> scorer(model);

    // Alone, the odds are 32 and 4. Of no link, the first or the second, that makes 1 : 32 : 4.
    const std::vector<linkage::scored_pair> links = scorer.links(comparator.all_pairs());
    ASSERT_EQ(links.size(), 2u);
    EXPECT_NEAR(links[0].probability(), 32.0 / 37, 0.001);
    EXPECT_NEAR(links[1].probability(), 4.0 / 37, 0.001);
    const linkage::explanation second = scorer.explain(comparator, links)[1];
    EXPECT_EQ(second.prior_weight + second.fields[0].weight, links[1].weight);
}

} // namespace
} // namespace test
