// Decisions, the judging of a result, and more than two tables.
#include "people.hpp"

#include <weft/linkage/assessment.hpp>
#include <weft/linkage/infer_fields.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace test {
namespace {

using linkage::decision;

WEFT_SUITE(reviews);

inline std::vector<u32> halves(std::size_t n) {
    std::vector<u32> truth(n);
    for (u32 r = 0; r < n; ++r)
        truth[r] = r / 2;
    return truth;
}

/// Too few fields to be sure of many pairs.
inline twins doubtful_twins() {
    return {400, {400, 200, 100, 60}, {0.85, 0.8, 0.8, 0.8}};
}

TYPED_TEST(reviews, estimate_their_accuracy_and_list_what_matters_most) {
    const twins clear(300, {100'000, 50'000, 20'000, 9000}, {0.95, 0.95, 0.95, 0.95});
    const linkage::records sure(clear.fields, clear.rows);
    const linkage::assessment good(sure, linkage::resolve<TypeParam>(sure));
    EXPECT_GT(std::min(good.precision, good.recall), 0.98);

    const twins data = doubtful_twins();
    const linkage::records all(data.fields, data.rows);
    const linkage::resolution found = linkage::resolve<TypeParam>(all);
    const linkage::assessment judged(all, found);
    const linkage::accuracy real(found.clusters, halves(all.size()));
    EXPECT_LT(real.f1, 0.97);
    EXPECT_NEAR(judged.precision, real.precision, 0.05);
    EXPECT_NEAR(judged.recall, real.recall, 0.08);
    EXPECT_NE(judged.trust, linkage::trust::high);
    ASSERT_GT(judged.doubts.size(), 20u);
    EXPECT_TRUE(
        std::ranges::is_sorted(judged.doubts, std::greater{}, &linkage::doubt::expected_errors));
    for (const auto& [link, is_joined, errors] : judged.doubts)
        EXPECT_EQ(is_joined, found.clusters[link.pair.left] == found.clusters[link.pair.right]);

    // Deciding them mends the result, and none comes up again.
    linkage::resolve_options options;
    for (const linkage::doubt& each : judged.doubts)
        options.decisions.push_back(
            {each.link.pair, each.link.pair.left / 2 == each.link.pair.right / 2});
    const linkage::resolution again = linkage::resolve<TypeParam>(all, options);
    EXPECT_GT(linkage::accuracy(again.clusters, halves(all.size())).f1, real.f1 + 0.01);
    for (const linkage::doubt& each : linkage::assessment(all, again).doubts)
        EXPECT_EQ(std::ranges::count(options.decisions, each.link.pair, &decision::pair), 0);
}

TYPED_TEST(reviews, have_clusters_obey_decisions_against_any_score) {
    twins data(60, {100'000, 50'000, 20'000}, {1, 1, 1});
    for (auto& [name, column] : data.rows)
        column[2] = column[3] = column[0]; // four copies
    const linkage::records all(data.fields, data.rows);
    const std::vector<decision> decisions{{{1, 0}, false},  {{10, 50}, true}, {{50, 90}, true},
                                          {{10, 50}, true}, {{7, 7}, true},   {{90, 91}, false}};
    const linkage::resolution trained = linkage::resolve<TypeParam>(all, {.decisions = decisions});
    for (const auto& clusters :
         {trained.clusters,
          linkage::resolve<TypeParam>(all, {.model = trained.model, .decisions = decisions})
              .clusters}) {
        for (const auto& [pair, is_match] : decisions)
            EXPECT_EQ(clusters[pair.left] == clusters[pair.right], is_match) << pair.left;
        EXPECT_EQ(std::set(clusters.begin(), clusters.begin() + 4).size(), 2u);
        EXPECT_EQ(clusters[20], clusters[21]);
    }
    EXPECT_EQ(
        std::ranges::count(trained.links, linkage::record_pair{0, 1}, &linkage::scored_pair::pair),
        0);
    EXPECT_EQ(std::ranges::count(trained.links, linkage::record_pair{10, 50},
                                 &linkage::scored_pair::pair),
              1);
}

TYPED_TEST(reviews, can_take_one_of_very_many_copies_out_of_its_cluster) {
    cells names(50, "test test");
    for (u32 k = 0; k < 200; ++k)
        names.push_back(made_up_word(k));
    const linkage::records all(one_field(field_kind::text, {level::equal()}), {{"x", names}});
    ASSERT_EQ(all.surplus().size(), 49u);
    std::vector<decision> decisions{{{5, 0}, false}, {{6, 100}, true}};
    for (u32 copy = 10; copy < 30; ++copy)
        decisions.push_back({{copy, 200}, false});
    const auto clusters = linkage::resolve<TypeParam>(all, {.decisions = decisions}).clusters;
    EXPECT_EQ(clusters[5], 5u);
    EXPECT_EQ(clusters[6], clusters[100]);
    EXPECT_EQ(std::ranges::count(clusters, 0u), 50);
}

TYPED_TEST(reviews, teach_training_which_levels_to_believe) {
    const twins data = doubtful_twins();
    const linkage::comparator<TypeParam> comparator(linkage::records(data.fields, data.rows));
    const linkage::resolution found = linkage::resolve(comparator);
    const auto weight_of_last = [&](bool is_believed) {
        linkage::resolve_options options;
        std::vector<bool> is_named(comparator.records().size());
        for (const auto& [link, is_joined, errors] :
             linkage::assessment(comparator.records(), found).doubts) {
            const auto [left, right] = link.pair;
            if (is_named[left] || is_named[right]) continue;
            is_named[left] = is_named[right] = true;
            options.decisions.push_back(
                {link.pair, (comparator.compare(link.pair)[3] == 0) == is_believed});
        }
        const linkage::field_model last = linkage::resolve(comparator, options).model.fields[3];
        return last.m[0] / last.m[1];
    };
    const double before = found.model.fields[3].m[0] / found.model.fields[3].m[1];
    EXPECT_GT(weight_of_last(true), 1.3 * before);
    EXPECT_LT(weight_of_last(false), before / 1.3);
}

TYPED_TEST(reviews, name_the_decisions_that_contradict_each_other) {
    const twins data(5, {1000, 1000}, {1, 1});
    const auto chain_of = [](const linkage::records& all, const linkage::resolve_options& options) {
        try {
            linkage::resolve<TypeParam>(all, options);
        } catch (const linkage::contradiction& found) {
            std::vector<std::size_t> places = found.matches;
            places.push_back(found.different.value_or(99));
            return places;
        }
        return std::vector<std::size_t>();
    };
    using places = std::vector<std::size_t>;
    const linkage::records one(data.fields, data.rows), two(data.fields, data.rows, data.rows);
    EXPECT_EQ(
        chain_of(one,
                 {.decisions = {{{3, 2}, true}, {{7, 8}, true}, {{1, 3}, false}, {{1, 2}, true}}}),
        (places{3, 0, 2}));
    EXPECT_EQ(chain_of(one, {.decisions = {{{1, 2}, true}, {{2, 1}, false}}}), (places{0, 1}));
    EXPECT_EQ(chain_of(one, {.decisions = {{{4, 4}, false}}}), (places{0}));
    EXPECT_EQ(chain_of(two, {.one_to_one = true, .decisions = {{{0, 10}, true}, {{1, 10}, true}}}),
              (places{0, 1, 99}));
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "no record 10", [&] { chain_of(one, {.decisions = {{{0, 10}, true}}}); }));
}

WEFT_SUITE(three_tables);

TYPED_TEST(three_tables, link_across_and_infer_fields_that_some_lack) {
    constexpr u32 people = 120;
    std::vector<linkage::table> tables(3);
    std::vector<u32> truth;
    for (u32 t = 0; t < 3; ++t)
        for (u32 k = 0; k < people; ++k) {
            if (k % 4 == t) continue;
            const std::string given = made_up_word(k), family = made_up_word(1000 + k);
            if (t == 2) {
                tables[t]["Full Name"].push_back(weft::detail::message(given, ' ', family));
            } else {
                tables[t]["first_name"].push_back(given);
                tables[t]["surname"].push_back(family);
            }
            tables[t][t == 1 ? "DOB" : "born"].push_back(
                weft::detail::message(1930 + k % 70, "-01-", 10 + k % 19));
            if (t > 0) tables[t]["email"].push_back(made_up_word(2000 + k) + "@post.example");
            truth.push_back(k);
        }
    const linkage::field_selection chosen =
        linkage::infer_fields({tables[0], tables[1], tables[2]});
    cells names;
    for (const linkage::field_choice& each : chosen.fields)
        names.push_back(weft::detail::message(chosen.name(each, 0), '=', chosen.name(each, 1), '=',
                                              chosen.name(each, 2)));
    EXPECT_EQ(names, (cells{"first_name+surname=first_name+surname=Full Name", "born=DOB=born",
                            "=email=email"}));
    EXPECT_TRUE(chosen.left_out.empty());
    const linkage::records all = chosen.records();
    EXPECT_EQ(all.possible_pairs(), 3u * 90 * 90);
    EXPECT_EQ(all.table_of(180), 2u);
    for (const u64 budget : {0, 5000})
        EXPECT_EQ(
            linkage::accuracy(
                linkage::resolve<TypeParam>(all, {.blocking = {.max_pairs = budget}}).clusters,
                truth)
                .f1,
            1);
}

TYPED_TEST(three_tables, look_within_each_only_if_asked_and_can_be_one_to_one) {
    const twins data(40, {100'000, 50'000, 20'000}, {1, 1, 1}),
        others(50, {90'000, 40'000, 10'000}, {1, 1, 1});
    const std::vector tables{data.rows, others.rows, data.rows};
    const linkage::records across(data.fields, tables),
        within(data.fields, tables, linkage::task::link_and_deduplicate);
    const linkage::resolution linked = linkage::resolve<TypeParam>(across);
    EXPECT_EQ(linked.links.size(), 160u);
    EXPECT_EQ(linked.candidates, 2u * 80 * 100 + 80 * 80);
    const linkage::table none{{"f0", {}}, {"f1", {}}, {"f2", {}}};
    const linkage::records gapped(data.fields, std::vector{none, data.rows, none, data.rows, none});
    EXPECT_EQ(linkage::resolve<TypeParam>(gapped).links.size(), 160u);
    for (const linkage::scored_pair& link : linked.links)
        EXPECT_TRUE(across.may_match(link.pair));
    EXPECT_NE(linked.clusters[80], linked.clusters[81]);
    const auto deduplicated = linkage::resolve<TypeParam>(within).clusters;
    EXPECT_EQ(deduplicated[80], deduplicated[81]);
    EXPECT_EQ(deduplicated[0], deduplicated[181]);

    const linkage::records thrice(data.fields, std::vector{data.rows, data.rows, data.rows});
    const auto clusters = linkage::resolve<TypeParam>(thrice, {.one_to_one = true}).clusters;
    std::set<std::pair<u32, std::size_t>> seats;
    for (std::size_t r = 0; r < clusters.size(); ++r)
        EXPECT_TRUE(seats.emplace(clusters[r], thrice.table_of(r)).second) << r;
}

} // namespace
} // namespace test
