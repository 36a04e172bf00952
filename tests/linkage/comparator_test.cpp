#include "people.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(comparators);

/// The label of the level on which cell 2k agrees with cell 2k + 1. Copies of the pairs fill packs.
template <class System>
cells labels_of(const linkage::schema& fields, const cells& column) {
    const linkage::comparator<System> comparator(linkage::records(fields, {{"x", column}}));
    std::vector<linkage::record_pair> pairs;
    for (int copy = 0; copy < 9; ++copy)
        for (u32 k = 0; k < column.size(); k += 2)
            pairs.push_back({k + copy % 2, k + 1 - copy % 2});
    const linkage::comparisons found = comparator.compare(pairs);
    cells labels;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        if (k < column.size() / 2)
            labels.push_back(linkage::level_label(fields[0], found.level(k, 0)));
        EXPECT_EQ(found.level(k, 0), found.level(k % (column.size() / 2), 0));
    }
    return labels;
}

template <class System>
cells labels_of(field_kind kind, const cells& column) {
    return labels_of<System>(one_field(kind, linkage::default_levels(kind)), column);
}

TYPED_TEST(comparators, normalise_text_and_treat_empty_as_missing) {
    EXPECT_EQ(labels_of<TypeParam>(field_kind::name,
                                   {"Ren\u00e9", "RENE\u0301", "STRASSE", " straße ", "O'Neil-Ray",
                                    "oneil ray", "", "", " ", "x", "jon", "john", "dwayne", "duane",
                                    "philips", "pflebz", "ann", "bob"}),
              (cells{"equal", "equal", "equal", "missing", "missing", "edits 1", "jaro_winkler 0.8",
                     "same_key", "different"}));
}

TYPED_TEST(comparators, reach_a_level_exactly_at_its_threshold) {
    const auto fields =
        one_field(field_kind::text, {level::jaro_winkler(0.950001), level::jaro_winkler(0.95),
                                     level::jaro_winkler(41.0 / 45), level::within_edits(1, false),
                                     level::token_overlap(0.6)});
    EXPECT_EQ(labels_of<TypeParam>(fields, {"abcdefgh", "abcdefgx", "ab", "abc", "ab", "ba", "xb",
                                            "yb", "p q r s", "t s r q"}),
              (cells{"jaro_winkler 0.95", "jaro_winkler 0.9111111111111111", "different",
                     "edits_without_swaps 1", "token_overlap 0.6"}));
}

TYPED_TEST(comparators, band_dates_and_times) {
    EXPECT_EQ(
        labels_of<TypeParam>(field_kind::date,
                             {"2019-12-31", "2020-01-01", "2021-02-30", "2021-02-20", "3.4.2001",
                              "20010403", "2001-03-14T09:00", "2001/3/14", "2001-04-11",
                              "2001-11-04", "2020-01-15", "2019-06-28", "spring", "Spring"}),
        (cells{"within 1", "edits 1", "equal", "equal", "same_key", "within 366", "equal"}));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::timestamp,
                                   {"2024-03-01T00:30:00+01:00", "2024-02-29 23:30Z",
                                    "2024-03-01 12:00:00.5", "2024-03-01 12:01", "2024-03-01 12:00",
                                    "2024-03-01 12:01:01", "1970-01-01T00:00:09", "9"}),
              (cells{"equal", "within 60", "within 3600", "different"}));
}

TYPED_TEST(comparators, band_numbers_and_places) {
    const auto numbers = one_field(field_kind::number,
                                   {level::equal(), level::within(0.1), level::within_percent(5)});
    EXPECT_EQ(labels_of<TypeParam>(numbers, {"1e3", "1000.00", "-0", "0", "1.1", "1", "-100", "-95",
                                             "100", "94.99", "5", "-5", "4e12", "-4e12"}),
              (cells{"equal", "equal", "within 0.1", "within_percent 5", "different", "different",
                     "different"}));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::coordinate,
                                   {"52.5, 13.4", "52.50 13.40", "0, 179.9999", "0, -179.9999",
                                    "60, 10", "60, 10.05", "90, 0", "-90, 0"}),
              (cells{"equal", "within 30", "within 3000", "different"}));
}

TYPED_TEST(comparators, know_each_kind_of_code_and_list) {
    EXPECT_EQ(labels_of<TypeParam>(field_kind::phone, {"(312) 555-0100", "312.555.0100",
                                                       "+1 312 555 0100", "555 0100", "n/a", "1"}),
              (cells{"equal", "same_key", "missing"}));
    EXPECT_EQ(
        labels_of<TypeParam>(field_kind::licence_plate, {"AB-12 CD", "ab12cd", "AB12CD", "AB21CD"}),
        (cells{"equal", "edits 1"}));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::email, {"Ann@home.test", "ann@work.example"}),
              cells{"same_key"});
    EXPECT_EQ(labels_of<TypeParam>(field_kind::category, {"A+", "A-"}), cells{"edits 1"});
    EXPECT_EQ(labels_of<TypeParam>(field_kind::address,
                                   {"12 High St., Upper Town", "Upper Town 12 High St"}),
              cells{"abbreviated"});
    EXPECT_EQ(labels_of<TypeParam>(field_kind::alias_list,
                                   {"Bob; Rob", "rob|bob", "Bob; Rob Roy", "Al|rob roy",
                                    "Bob; Jonathan", "Al; Jonathon", "Bob", "Al"}),
              (cells{"equal", "similar_part 1", "similar_part 0.9", "different"}));
}

TYPED_TEST(comparators, read_phones_and_codes_as_they_are_typed) {
    EXPECT_EQ(labels_of<TypeParam>(field_kind::phone, {"0113 496 0363", "0113 496 0363 ext. 214",
                                                       "07700 900585", "٠٧٧٠٠ ٩٠٠٥٨٥"}),
              cells(2, "equal"));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::id, {"0004402953", "4402953", "0a1234", "a1234"}),
              (cells{"same_key", "edits 1"}));
}

TYPED_TEST(comparators, know_abbreviations_and_the_numbers_within_values) {
    EXPECT_EQ(labels_of<TypeParam>(field_kind::address,
                                   {"Flat 3A, 27 Tanner Street", "FLAT 3A 27 TANNER ST",
                                    "Flat 3A, 27 Tanner Street", "Flat 3C, 27 Tanner Street",
                                    "27 Tanner Street", "Flat 8, 27 Tanner Street"}),
              (cells{"abbreviated", "other_numbers", "abbreviated"}));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::name,
                                   {"Reyburn Sr", "Reyburn Jr", "R", "Robert", "R", "Albert"}),
              (cells{"other_numbers", "abbreviated", "different"}));
    EXPECT_EQ(labels_of<TypeParam>(field_kind::text,
                                   {"R Watson", "Watson, Robert", "Oakley", "Jo Oakley"}),
              (cells{"abbreviated 0.5", "cosine 0.7"}));
}

TYPED_TEST(comparators, weigh_the_words_of_a_cosine_by_their_rarity) {
    cells firms{"Zorbel Limited", "Zorbel", "Kip Limited", "Oda Limited"};
    for (u32 k = 0; k < 200; ++k)
        firms.push_back(made_up_word(k) + " Limited");
    const cells labels = labels_of<TypeParam>(
        one_field(field_kind::text, {level::cosine(0.95), level::cosine(0.1)}), firms);
    EXPECT_EQ(labels[0], "cosine 0.95");
    EXPECT_EQ(labels[1], "different");
}

TYPED_TEST(comparators, find_swapped_names) {
    const auto fields = linkage::schema_builder()
                            .field("given", field_kind::name)
                            .field("family", field_kind::name)
                            .build();
    const linkage::comparator<TypeParam> comparator(linkage::records(
        fields, {{"given", {"ann", "lee", "kay"}}, {"family", {"lee", "ann", "ann"}}}));
    const auto labels = [&](u32 a, u32 b) {
        const auto levels = comparator.compare({a, b});
        return cells{linkage::level_label(fields[0], levels[0]),
                     linkage::level_label(fields[1], levels[1])};
    };
    EXPECT_EQ(labels(0, 1), (cells{"swapped family", "swapped given"}));
    EXPECT_EQ(labels(0, 2), (cells{"swapped family", "different"}));
    EXPECT_EQ(labels(2, 0), labels(0, 2));
    EXPECT_TRUE(throws<weft::invalid_argument>("no record 3 among the 3", [&] { labels(0, 3); }));
}

/// A text holds the other, as far as their lengths and distance can tell.
struct only_longer {
    template <class Text>
    WEFT_HD auto operator()(const Text& a, const Text& b) const {
        return linkage::levenshtein{}(a, b) ==
               weft::max(a.size(), b.size()) - weft::min(a.size(), b.size());
    }
};

TYPED_TEST(comparators, run_the_users_own_level) {
    const level own = linkage::custom_level("contained", only_longer{});
    EXPECT_EQ(labels_of<TypeParam>(one_field(field_kind::name, {level::equal(), own}),
                                   {"al", "al", "alex", "alexandra", "alex", "sandra"}),
              (cells{"equal", "contained", "different"}));
    EXPECT_TRUE(throws<weft::invalid_argument>("\"contained\" has no functor", [] {
        labels_of<TypeParam>(one_field(field_kind::name, {{level::is_custom, 0, "contained"}}),
                             {"a", "b"});
    }));
}

TYPED_TEST(comparators, give_the_same_levels_in_batches_of_any_size) {
    const twins data(30, std::vector<u64>(11, 3), std::vector<double>(11, 0.9));
    const linkage::records all(data.fields, data.rows);
    const linkage::comparator<TypeParam> roomy(all), tight(all, {.budget = 5000}),
        starved(all, {.budget = 8});
    const linkage::comparisons found = tight.compare(tight.all_pairs());
    EXPECT_TRUE(found == roomy.compare(roomy.all_pairs()));
    for (std::size_t k = 0; k < found.pairs.size(); ++k)
        for (std::size_t f = 0; f < 11; ++f) {
            const cells& column = data.rows.at(data.fields[f].name);
            ASSERT_EQ(found.level(k, f),
                      column[found.pairs[k].left] == column[found.pairs[k].right] ? 0u : 1u);
        }
    EXPECT_TRUE(
        throws<weft::invalid_argument>("no room for one pair", [&] { starved.compare({0, 1}); }));
}

} // namespace
} // namespace test
