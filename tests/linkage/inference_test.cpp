#include "people.hpp"

#include <weft/linkage/infer_fields.hpp>

#include <utility>

namespace test {
namespace {

WEFT_SUITE(inferred_fields);

/// 200 people. The second table has them in reverse, under other names and in other spellings.
struct two_registers {
    linkage::table left;
    std::vector<std::pair<std::string, cells>> right{
        {"Full Name", {}}, {"DOB", {}}, {"E-Mail", {}}};

    two_registers() {
        std::mt19937 random(3);
        const auto word = [&] {
            std::string letters(7, ' ');
            std::ranges::generate(letters, [&] { return 'a' + random() % 26; });
            return letters;
        };
        for (int k = 0; k < 200; ++k) {
            const std::string given = word(), family = word(), mail = word() + "@example.org",
                              year = std::to_string(1940 + random() % 60),
                              month = std::to_string(1 + random() % 12),
                              day = std::to_string(1 + random() % 28);
            left["key"].push_back(word());
            left["first_name"].push_back(given);
            left["surname"].push_back(family);
            left["born"].push_back(weft::detail::message(year, '-', month, '-', day));
            left["email"].push_back(k % 9 == 0 ? "NULL" : mail);
            left["notes"].push_back(word());
            right[0].second.push_back(weft::detail::message(given, ' ', family));
            right[1].second.push_back(weft::detail::message(month, '/', day, '/', year));
            right[2].second.push_back(mail);
        }
        for (auto& [name, column] : right)
            std::ranges::reverse(column);
    }
};

cells described(const linkage::field_selection& chosen) {
    cells fields;
    for (const linkage::field_choice& each : chosen.fields)
        fields.push_back(weft::detail::message(chosen.name(each), '=',
                                               chosen.name(each, chosen.tables.size() - 1), ':',
                                               name_of(each.kind)));
    return fields;
}

TYPED_TEST(inferred_fields, link_two_tables_with_other_names_and_spellings) {
    const two_registers people;
    const linkage::field_selection chosen = linkage::infer_fields({people.left, people.right});
    EXPECT_EQ(described(chosen),
              (cells{"first_name+surname=Full Name:text", "born=DOB:date", "email=E-Mail:email"}));
    EXPECT_TRUE(mentions(chosen.left_out, "notes of table 1 (bookkeeping)"));

    const linkage::resolution found = linkage::resolve<TypeParam>(chosen.records());
    for (u32 k = 0; k < 200; ++k)
        ASSERT_EQ(found.clusters[399 - k], k);
}

TYPED_TEST(inferred_fields, join_the_columns_that_another_table_has_as_one) {
    using weft::detail::message;
    std::vector<std::pair<std::string, cells>> parts{
        {"p", {}}, {"q", {}}, {"d", {}}, {"m", {}}, {"y", {}}};
    linkage::table wholes;
    for (u32 k = 0; k < 100; ++k) {
        const cells row{made_up_word(k), made_up_word(500 + k), message(1 + k % 28),
                        message(1 + k % 12), message(1930 + k % 70)};
        for (std::size_t column = 0; column < row.size(); ++column)
            parts[column].second.push_back(row[column]);
        wholes["Kunde"].push_back(message(row[1], ", ", row[0]));
        wholes["Tag"].push_back(message(row[2], '.', row[3], '.', row[4]));
    }
    const linkage::field_selection chosen = linkage::infer_fields({parts, wholes});
    EXPECT_EQ(described(chosen), (cells{"y+m+d=Tag:date", "p+q=Kunde:text"}));
    EXPECT_EQ(linkage::resolve<TypeParam>(chosen.records()).clusters.back(), 99u);
}

TYPED_TEST(inferred_fields, judge_bookkeeping_by_the_values_too) {
    linkage::table rows;
    for (u32 k = 0; k < 60; ++k) {
        rows["Updated Surname"].push_back(made_up_word(k / 2));
        rows["Updated By Name"].push_back(made_up_word(k % 9));
        rows["Address Updated"].push_back(weft::detail::message("2024-01-", 1 + k % 28));
        rows["group"].push_back(std::to_string(1 + k / 2));
        rows["Cluster"].push_back(std::to_string(k * 7 % 31));
    }
    const linkage::field_selection chosen = linkage::infer_fields({rows});
    EXPECT_EQ(described(chosen), cells{"Updated Surname=Updated Surname:name"});
    EXPECT_TRUE(mentions(chosen.left_out, "group (cluster numbers)"));
}

TYPED_TEST(inferred_fields, leave_out_the_ids_and_refuse_bad_tables) {
    two_registers people;
    EXPECT_EQ(described(linkage::infer_fields({people.left}, {"key"})),
              (cells{"first_name=first_name:name", "surname=surname:name", "born=born:date",
                     "email=email:email"}));

    using refused = weft::invalid_argument;
    EXPECT_TRUE(throws<refused>("at least one table", [] { linkage::infer_fields({}); }));
    EXPECT_TRUE(
        throws<refused>("no column \"id\"", [&] { linkage::infer_fields({people.left}, {"id"}); }));
    people.left["surname"][5] = "\xff";
    EXPECT_TRUE(throws<refused>("column \"surname\": it is not valid UTF-8",
                                [&] { linkage::infer_fields({people.left}); }));
    people.left["surname"].pop_back();
    EXPECT_TRUE(
        throws<refused>("\"surname\" has 199", [&] { linkage::infer_fields({people.left}); }));
}

} // namespace
} // namespace test
