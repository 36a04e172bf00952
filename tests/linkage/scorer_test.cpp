#include "people.hpp"
#include "support/public_data.hpp"

#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(scorers);

const std::vector<u64> twin_values{1000, 200, 50, 500, 20, 100, 10, 2, 300};
const std::vector<double> twin_copies{0.9, 0.8, 0.95, 0.7, 0.85, 0.6, 0.9, 0.9, 0.75};

TYPED_TEST(scorers, recover_known_m_and_u_and_start_warm) {
    const twins data(2000, twin_values, twin_copies);
    const linkage::comparator<TypeParam> comparator(linkage::records(data.fields, data.rows));
    const linkage::candidates pairs = comparator.blocked_pairs({.max_pairs = 300'000});
    linkage::scorer<TypeParam> scorer;
    const linkage::training_report cold = scorer.train(pairs, {.random_pairs = 200'000});
    EXPECT_TRUE(cold.converged);
    EXPECT_TRUE(cold.warnings.empty());
    EXPECT_NEAR(scorer.model().prior * static_cast<double>(comparator.records().possible_pairs()),
                2000, 40);
    for (std::size_t f = 0; f < twin_values.size(); ++f) {
        const double chance = 1 / static_cast<double>(twin_values[f]);
        EXPECT_NEAR(scorer.model().fields[f].m[0], twin_copies[f] + (1 - twin_copies[f]) * chance,
                    0.03)
            << f;
        EXPECT_NEAR(scorer.model().fields[f].u[0], chance, 0.0005 + chance / 20) << f;
    }
    EXPECT_LE(scorer.train(pairs, {.random_pairs = 200'000}).iterations, cold.iterations);
    EXPECT_TRUE(mentions(linkage::scorer<TypeParam>().train(pairs, {1000, 1}).warnings,
                         "not converged after 1"));
}

TYPED_TEST(scorers, add_sixty_fields_without_underflow) {
    const twins data(1, std::vector<u64>(60, u64{1} << 40), std::vector<double>(60, 0));
    const linkage::comparator<TypeParam> comparator(linkage::records(data.fields, data.rows));
    const linkage::scorer<TypeParam> scorer(linkage::model{
        data.fields, std::vector(60, linkage::field_model{{1 - 0x1p-21, 0x1p-21}, {0.5, 0.5}})});
    const linkage::scored_pair scored = scorer.score(comparator.all_pairs()).at(0);
    EXPECT_EQ(scored.weight, -1200);
    EXPECT_EQ(scored.probability(), 0);
    EXPECT_EQ(scored.band, linkage::band::reject);
}

TYPED_TEST(scorers, weigh_rare_values_more_and_explain_each_field) {
    const auto fields = linkage::schema_builder()
                            .field("name", field_kind::name, {level::equal()})
                            .field({"town", field_kind::category, {level::equal()}, false})
                            .build();
    const linkage::table rows{{"name", {"zed", "zed", "al", "al", "al", "al", "al", "al"}},
                              {"town", {"x", "x", "", "x", "y", "y", "y", "y"}}};
    const linkage::comparator<weft::cpu> comparator(linkage::records(fields, rows));
    const linkage::comparator<TypeParam> own(comparator.records());
    const linkage::scorer<TypeParam> scorer(
        linkage::model{fields, {{{0.75, 0.25}, {0.5, 0.5}}, {{0.8, 0.2}, {0.2, 0.8}}}, 1.0 / 3});

    const linkage::explanation rare = scorer.explain(own, {0, 1}),
                               common = scorer.explain(own, {2, 3});
    EXPECT_EQ(rare.prior_weight, -1);
    EXPECT_NEAR(rare.fields[0].weight, std::log2(0.75 / (1.0 / 8)), 0.002);
    EXPECT_EQ(rare.fields[1].weight, 2);
    EXPECT_EQ(rare.weight, rare.prior_weight + rare.fields[0].weight + rare.fields[1].weight);
    EXPECT_EQ(rare.band, linkage::band::match);
    EXPECT_EQ(common.fields[1].label, "missing");
    EXPECT_EQ(common.fields[1].weight, 0);
    EXPECT_NEAR(common.weight, -1 + std::log2(0.75 / (5.0 / 8)), 0.002);
    EXPECT_EQ(common.band, linkage::band::review);
    EXPECT_EQ(scorer.explain(own, {0, 7}).band, linkage::band::reject);
    EXPECT_EQ(linkage::device_scorer(weft::backend::select("cpu"), scorer.model())
                  .score(comparator.all_pairs()),
              scorer.score(own.all_pairs()));
    if (TypeParam::name != "cpu") {
        EXPECT_TRUE(throws<weft::invalid_argument>("but the comparator on cpu",
                                                   [&] { scorer.score(comparator.all_pairs()); }));
    }
}

TYPED_TEST(scorers, stay_finite_and_warn_where_there_is_nothing_to_learn) {
    const auto fields = linkage::schema_builder()
                            .field("name", field_kind::name)
                            .field("land", field_kind::category)
                            .build();
    const auto resolve = [&](const cells& names, const cells& lands) {
        linkage::resolution found = linkage::resolve<TypeParam>(
            linkage::records(fields, {{"name", names}, {"land", lands}}));
        EXPECT_NO_THROW(found.model.check());
        return found;
    };
    EXPECT_EQ(resolve({"ann", "bob", "cy"}, {"x", "y", "z"}).clusters, (std::vector<u32>{0, 1, 2}));
    const linkage::resolution apart = linkage::resolve<TypeParam>(
        linkage::records(fields, {{"name", {"ann", "bob"}}, {"land", {"x", "x"}}}),
        {.blocking = {{{"name"}}}});
    EXPECT_EQ(apart.clusters, (std::vector<u32>{0, 1}));
    EXPECT_TRUE(mentions(apart.warnings, "no pairs"));
    EXPECT_TRUE(resolve({}, {}).clusters.empty());
    EXPECT_EQ(resolve({"ann"}, {""}).clusters, std::vector<u32>{0});

    const linkage::resolution strangers =
        resolve({"ann", "bob", "cy", "dimitri", "eve", "flo"}, cells(6, "x"));
    EXPECT_EQ(strangers.clusters, (std::vector<u32>{0, 1, 2, 3, 4, 5}));
    EXPECT_TRUE(mentions(strangers.warnings, "only \"name\" tells rows apart"));
    EXPECT_EQ(resolve({"ann", "bob", "ann", "cy"}, cells(4, "x")).clusters,
              (std::vector<u32>{0, 1, 0, 3}));
    EXPECT_EQ(resolve(cells(40, "ann"), cells(40, "x")).clusters, std::vector<u32>(40, 0));
    EXPECT_EQ(resolve({"ann", "ann", "bob"}, {"x", "x", "y"}).clusters,
              (std::vector<u32>{0, 0, 2}));
}

TYPED_TEST(scorers, count_a_listed_pair_once_in_training) {
    const twins data(100, {50, 20, 30, 10}, std::vector(4, 0.9));
    const linkage::comparator<TypeParam> comparator(linkage::records(data.fields, data.rows));
    linkage::scorer<TypeParam> on_all, on_list;
    on_all.train(comparator.all_pairs());
    on_list.train(comparator.listed_pairs(comparator.compare(comparator.all_pairs()).pairs));
    EXPECT_TRUE(on_list.model() == on_all.model());
}

TYPED_TEST(scorers, cluster_without_chaining_and_one_to_one) {
    const auto fields = one_field(field_kind::id, {level::equal()});
    const linkage::scorer<TypeParam> scorer(linkage::model{fields, {{{0.5, 0.5}, {0.5, 0.5}}}});
    const auto link = [](u32 a, u32 b, double weight) {
        return linkage::scored_pair{
            {a, b}, weight, weight >= 0 ? linkage::band::match : linkage::band::review};
    };

    // Two triangles with a stray link between them, a record that hangs on one, and a doubtful
    // pair.
    const linkage::comparator<TypeParam> one(linkage::records(fields, {{"x", cells(9, "a")}}));
    const std::vector links{link(2, 3, 8), link(0, 1, 9), link(0, 2, 9),
                            link(1, 2, 9), link(3, 4, 9), link(3, 5, 9),
                            link(4, 5, 9), link(5, 6, 4), link(7, 8, -1)};
    EXPECT_EQ(scorer.cluster(one, links), (std::vector<u32>{0, 0, 0, 3, 3, 3, 3, 7, 8}));
    EXPECT_TRUE(throws<weft::invalid_argument>("needs two tables",
                                               [&] { scorer.cluster(one, links, true); }));

    const linkage::comparator<TypeParam> two(
        linkage::records(fields, {{"x", cells(2, "a")}}, {{"x", cells(2, "a")}}));
    const std::vector across{link(0, 2, 3), link(0, 3, 9), link(1, 2, 8), link(1, 3, 2)};
    EXPECT_EQ(scorer.cluster(two, across), (std::vector<u32>{0, 0, 0, 0}));
    EXPECT_EQ(scorer.cluster(two, across, true), (std::vector<u32>{0, 1, 1, 0}));
}

TYPED_TEST(scorers, give_what_one_cpu_thread_gives_and_score_new_records) {
    const twins data(300, twin_values, twin_copies);
    const linkage::records all(data.fields, data.rows);
    cells steps;
    linkage::resolve_options options{.sizer = {.budget = 1 << 20}};
    options.progress = [&](std::string_view step, u64 done, u64 total) {
        if (done == total) steps.emplace_back(step);
    };
    const linkage::resolution found = linkage::resolve<TypeParam>(all, options);
    EXPECT_EQ(steps, (cells{"block", "compare", "sample", "score", "cluster"}));
    const auto alone = weft::context<weft::cpu>(1).make_current();
    const linkage::resolution serial = linkage::resolve<weft::cpu>(all);
    EXPECT_TRUE(found.model == serial.model);
    EXPECT_TRUE(found.links == serial.links);
    EXPECT_EQ(found.clusters, serial.clusters);

    linkage::table newcomer;
    for (const auto& [name, column] : data.rows)
        newcomer[name] = {column[40]};
    const linkage::resolution added = linkage::resolve<TypeParam>(
        linkage::records(data.fields, data.rows, newcomer), {.model = found.model});
    EXPECT_EQ(added.training.iterations, 0u);
    EXPECT_EQ(added.clusters.back(), 40u);
}

// It compiles every system's kernels, so the GPU suites leave it to weft-bench-linkage.
#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
TYPED_TEST(scorers, run_on_a_system_that_is_chosen_by_name) {
    const twins data(50, twin_values, twin_copies);
    const linkage::records all(data.fields, data.rows);
    const weft::backend chosen = weft::backend::select(TypeParam::name);
    const linkage::device_comparator comparator(chosen, all);
    linkage::device_scorer scorer(chosen);
    EXPECT_EQ(comparator.system(), TypeParam::name);
    EXPECT_TRUE(throws<weft::invalid_argument>("has no model",
                                               [&] { scorer.links(comparator.all_pairs()); }));
    scorer.train(comparator.all_pairs());
    EXPECT_EQ(scorer.cluster(comparator, scorer.links(comparator.all_pairs())),
              linkage::resolve(chosen, all, {.all_pairs = true}).clusters);
}
#endif

TYPED_TEST(scorers, reach_their_accuracy_on_public_data) {
    const std::map<std::string, double> least{{"fake_1000", 0.965},
                                              {"historical_50k", 0.935},
                                              {"febrl3", 0.998},
                                              {"febrl4", 0.999},
                                              {"chicago", 0.88}};
    for (const data_set& data : data_sets()) {
        if (!data.is_present())
            GTEST_SKIP() << data.name << " is not in the folder WEFT_LINKAGE_DATA";
        // The others would take minutes on a software driver.
        if (weft::parallel<TypeParam>::capabilities().device.starts_with("llvmpipe") &&
            data.name != "fake_1000" && data.name != "febrl3")
            continue;
        EXPECT_GE(
            linkage::accuracy(linkage::resolve<TypeParam>(data.records()).clusters, data.truth())
                .f1,
            least.at(data.name))
            << data.name;
    }
}

} // namespace
} // namespace test
