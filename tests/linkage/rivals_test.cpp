// Pairs that agree more than chance, and are no matches.
#include "people.hpp"

#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(rivals);

TYPED_TEST(rivals, keep_families_apart_that_outnumber_the_duplicates) {
    // 300 families of three in 20 towns, and a second record of every thirtieth person.
    linkage::schema_builder builder;
    linkage::table rows;
    for (const auto& [name, kind] : {std::pair{"given", field_kind::name},
                                     {"family", field_kind::name},
                                     {"born", field_kind::date},
                                     {"home", field_kind::address},
                                     {"town", field_kind::category},
                                     {"code", field_kind::id}})
        builder.field(name, kind, {level::equal()});
    std::vector<u32> truth;
    for (u32 person = 0; person < 900; ++person)
        for (int copy = 0; copy < (person % 30 == 0 ? 2 : 1); ++copy) {
            std::mt19937 own(person), home(1000 + person / 3);
            const auto town = home() % 20;
            rows["given"].push_back(std::to_string(3 * (own() % 100) + person % 3));
            rows["born"].push_back(std::to_string(1900 + own() % 100) + "-01-" +
                                   std::to_string(10 + 3 * (own() % 6) + person % 3));
            rows["family"].push_back(std::to_string(home() % 5000));
            rows["home"].push_back(std::to_string(home()));
            rows["town"].push_back(std::to_string(town));
            rows["code"].push_back(std::to_string(2 * town + home() % 2));
            truth.push_back(person);
        }
    const linkage::comparator<TypeParam> comparator(linkage::records(builder.build(), rows));
    const linkage::resolution found =
        linkage::resolve(comparator, {.blocking = {.max_pairs = 50'000}, .with_histogram = true});
    EXPECT_EQ(linkage::accuracy(found.clusters, truth).f1, 1);
    EXPECT_NEAR(found.training.expected_matches, 30, 1);
    EXPECT_TRUE(
        linkage::basic_scorer(comparator, found.model)
            .explain(comparator, {0, 2})
            .rival.starts_with("others with the same family + home + town + code but another "));
    const auto from_zero = found.histogram.pairs.begin() - linkage::weight_histogram::lowest;
    EXPECT_EQ(std::accumulate(from_zero, found.histogram.pairs.end(), u64{0}), 30u);
}

/// 300 people at 20 firms, with 15 given names among them, and a second record of every tenth.
struct contacts {
    linkage::table rows;
    std::vector<u32> truth;

    contacts() {
        const auto word = made_up_word;
        for (u32 person = 0; person < 300; ++person)
            for (int copy = 0; copy < (person % 10 == 0 ? 2 : 1); ++copy) {
                const std::string given = word(person % 15), family = word(100 + person),
                                  firm = word(500 + person / 15);
                rows["given"].push_back(given);
                rows["family"].push_back(family);
                rows["whole"].emplace_back(given).append(" ").append(family);
                rows["email"].emplace_back(given).append(".").append(family).append("@").append(
                    firm);
                rows["firm"].push_back(firm);
                rows["town"].push_back(word(900 + person / 30));
                rows["land"].emplace_back(person % 50 == 1 ? "nl" : "uk");
                truth.push_back(person);
            }
    }

    template <class System>
    double f1_by(std::vector<linkage::field> fields) const {
        for (linkage::field& each : fields)
            each.levels = {level::equal(), level::within_edits(1), level::jaro_winkler(0.8)};
        const linkage::records all(linkage::schema(fields), rows);
        return linkage::accuracy(linkage::resolve<System>(all).clusters, truth).f1;
    }
};

TYPED_TEST(rivals, keep_lookalikes_and_colleagues_apart_and_leave_the_matches) {
    using enum field_kind;
    const contacts data;
    EXPECT_EQ(data.f1_by<TypeParam>({{"whole", text}, {"email", email}}), 1);
    EXPECT_EQ(data.f1_by<TypeParam>(
                  {{"given", name}, {"family", name}, {"firm", text}, {"town", category}}),
              1);
    // Namesakes would differ from matches in the land alone, which nearly all share.
    EXPECT_EQ(data.f1_by<TypeParam>(
                  {{"given", name}, {"family", name}, {"email", email}, {"land", category}}),
              1);
}

TYPED_TEST(rivals, lower_a_weight_as_its_explanation_says) {
    const twins data(20, std::vector<u64>(10, 3), std::vector(10, 0.6)); // two words to a pattern
    std::vector<linkage::field> fields = data.fields.fields();
    fields[9].by_frequency = true;
    linkage::model model{linkage::schema(fields),
                         std::vector(10, linkage::field_model{{0.8, 0.2}, {0.3, 0.7}}), 0.05};
    model.rivals.assign(2, {"kin", 0.1, std::vector<std::vector<double>>(10)});
    model.rivals[0].chances[0] = model.rivals[0].chances[9] = {0.99, 0.01};
    model.rivals[1].chances[3] = model.rivals[1].chances[9] = {0.9, 0.1};
    model.rivals[1].by_frequency.resize(10);
    model.rivals[1].by_frequency[9] = {0.7, 1};
    model.fields[9].by_frequency = {0.1, 1};

    const linkage::comparator<TypeParam> comparator(linkage::records(model.schema, data.rows));
    const linkage::scorer<TypeParam> scorer(model);
    const std::vector<linkage::scored_pair> scored = scorer.score(comparator.all_pairs());
    const auto explained =
        scorer.explain(comparator, comparator.compare(comparator.all_pairs()).pairs);
    std::vector<linkage::scored_pair> links;
    std::size_t against_kin = 0;
    for (std::size_t k = 0; k < scored.size(); ++k) {
        ASSERT_TRUE(scored[k] == explained[k]) << k;
        double sum = explained[k].prior_weight;
        for (const auto& share : explained[k].fields)
            sum += share.weight;
        EXPECT_EQ(sum, scored[k].weight);
        against_kin += explained[k].rival == "kin" ? 1 : 0;
        if (scored[k].band != linkage::band::reject) links.push_back(scored[k]);
    }
    EXPECT_GT(against_kin, 0u);
    EXPECT_LT(against_kin, scored.size());
    EXPECT_TRUE(scorer.links(comparator.all_pairs()) == links);
}

} // namespace
} // namespace test
