#include "../../examples/common/linkage_kernels.hpp"
#include "linkage/people.hpp"
#include "ranks.hpp"

#include <weft/linkage.hpp>

#include <random>

namespace test {
namespace {

/// Firms with a title, a town, a date and a code. Some come with slips, one comes 60 times, and a
/// stand-in fills some dates.
linkage::table firms(std::size_t rows) {
    linkage::table made;
    std::mt19937 random(3);
    const auto next = [&](u32 limit) { return static_cast<u32>(random() % limit); };
    for (std::size_t row = 0; row < rows; ++row) {
        const u32 firm = row % (rows / 60) == 1 ? 0 : next(static_cast<u32>(rows));
        const bool has_slip = firm > 0 && next(3) == 0;
        std::string name = made_up_word(firm) + ' ' + made_up_word(firm % 37) + " ltd";
        if (has_slip) name.erase(next(12), 1);
        made["company"].push_back(name);
        made["city"].push_back(firm > 0 && next(10) == 0 ? "" : made_up_word(firm % 23));
        made["founded"].push_back(
            firm > 0 && next(20) == 0
                ? "01/01/1900"
                : weft::detail::message(firm % 12 + 1, '/', firm % 28 + 1, '/', 1920 + firm % 97));
        made["phone"].push_back(std::to_string(5'550'000 + firm * 7 + (has_slip ? next(2) : 0)));
    }
    return made;
}

class shared_linkage : public on_ranks {
protected:
    static constexpr std::size_t rows = 600;
    const linkage::table whole = firms(rows);

    /// The part of `own` of each table, which start at `firsts`.
    std::vector<linkage::table> tables(const std::vector<std::size_t>& firsts,
                                       const distributed::share& own) const {
        std::vector<linkage::table> made(firsts.size() - 1);
        for (std::size_t k = 0; k < made.size(); ++k)
            for (const auto& [name, column] : whole) {
                cells& part = made[k][name];
                for (std::size_t row = firsts[k]; row < firsts[k + 1]; ++row)
                    if (own.has(row)) part.push_back(column[row]);
            }
        return made;
    }

    linkage::basic_comparator hold(const linkage::records& all) const {
        std::optional<linkage::basic_comparator> made;
        // A small budget makes several windows.
        on_own_system(
            [&]<class System>(System) { made = linkage::comparator<System>(all, {400'000}); });
        return made.value(); // NOLINT(bugprone-unchecked-optional-access)
    }

    void expect_as_alone(const std::vector<std::size_t>& firsts, const distributed::share& own,
                         linkage::resolve_options options) const {
        options.with_histogram = true;
        options.training.random_pairs = 1000;
        options.training.max_iterations = 11;
        const auto all_rows = tables(firsts, distributed::share(rows)),
                   own_rows = tables(firsts, own);
        const linkage::records
            alone = linkage::infer_fields({all_rows.begin(), all_rows.end()}).records(),
            shared = linkage::infer_fields(ranks, {own_rows.begin(), own_rows.end()}).records();
        EXPECT_TRUE(shared.schema() == alone.schema());
        EXPECT_EQ(shared.entries(0).size(), own.size());

        const linkage::resolution expected = linkage::resolve<weft::cpu>(alone, options),
                                  found = linkage::resolve(hold(shared), options);
        EXPECT_GT(expected.links.size(), 20u);
        EXPECT_TRUE(found.model == expected.model);
        EXPECT_TRUE(found.blocking == expected.blocking);
        EXPECT_TRUE(found.histogram == expected.histogram);
        EXPECT_EQ(found.warnings, expected.warnings);
        EXPECT_TRUE(joins_to(ranks, found.links, expected.links));
        EXPECT_TRUE(joins_to(ranks, found.clusters, expected.clusters));

        const linkage::assessment judged(shared, found), judged_alone(alone, expected);
        EXPECT_EQ(judged.precision, judged_alone.precision);
        EXPECT_EQ(judged.recall, judged_alone.recall);
        EXPECT_EQ(distributed::share(ranks, judged.doubts.size()).total(),
                  judged_alone.doubts.size());
    }
};

TEST_F(shared_linkage, deduplicates_as_one_process_does) {
    expect_as_alone(
        {0, rows}, shares_of(rows)[2],
        {.blocking = {.max_pairs = 4000}, .decisions = {{{0, rows - 1}, true}, {{1, 11}, false}}});
}

TEST_F(shared_linkage, links_tables_as_one_process_does) {
    expect_as_alone({0, 100, 350, rows}, shares_of(rows)[0], {.blocking = {.max_pairs = 4000}});
    expect_as_alone({0, 60, rows}, shares_of(rows)[1], {.one_to_one = true});
}

TEST_F(shared_linkage, compares_a_rank_s_own_list_and_blocks_that_cross_ranks) {
    const linkage::schema fields = linkage::schema_builder()
                                       .field("company", field_kind::text)
                                       .field("city", field_kind::category)
                                       .build();
    const linkage::comparator<weft::cpu> alone(linkage::records(fields, whole));
    const linkage::basic_comparator shared =
        hold(linkage::records(MPI_COMM_WORLD, fields, tables({0, rows}, shares_of(rows)[0])[0]));
    const linkage::record_pair own{static_cast<u32>(ranks.rank()), rows - 1};
    EXPECT_EQ(shared.compare(own), alone.compare(own));

    const linkage::blocking loose{
        {{linkage::key_part::prefix_of("city", 0), linkage::key_part::word_of("company")},
         {"city"}},
        30'000};
    const linkage::comparisons expected = alone.compare(alone.blocked_pairs(loose)),
                               found = shared.compare(shared.blocked_pairs(loose));
    EXPECT_GT(expected.pairs.size(), 1000u);
    EXPECT_TRUE(joins_to(ranks, found.pairs, expected.pairs));
    EXPECT_TRUE(joins_to(ranks, found.levels, expected.levels));
    EXPECT_TRUE(throws<weft::invalid_argument>("no record 5000", [&] {
        shared.compare(linkage::record_pair{0, ranks.rank() == 0 ? 5000u : 1u});
    }));
}

TEST_F(shared_linkage, hands_down_cluster_numbers_along_chains_of_ranks) {
    std::vector<u32> clusters(rows);
    std::vector<linkage::earlier_row> earlier;
    for (u32 r = 0; r < rows; ++r) {
        clusters[r] = r / 2 * 2;
        earlier.push_back({r % 50 < 3 ? std::nullopt : std::optional(r), (r + 1) / 2 + 10});
    }
    const distributed::share own = shares_of(rows)[2];
    const linkage::cluster_numbers expected(clusters, earlier),
        found(stretch(clusters, own), stretch(earlier, shares_of(rows)[0]), own);
    EXPECT_TRUE(joins_to(ranks, found.of_record, expected.of_record));
    EXPECT_TRUE(found.changes == expected.changes);
}

TEST_F(shared_linkage, refuses_shares_that_are_no_stretches) {
    if (ranks.is_alone()) GTEST_SKIP() << "one rank's share is always a stretch";
    const linkage::table one{{"x", {"a"}}};
    EXPECT_TRUE(throws<weft::invalid_argument>("one stretch of all tables", [&] {
        return linkage::records(ranks, one_field(field_kind::name, {level::equal()}),
                                std::vector{one, one});
    }));
}

TEST_F(shared_linkage, refuses_on_all_ranks_what_one_gives_wrongly) {
    if (ranks.is_alone()) GTEST_SKIP() << "one rank has none to differ from";
    const linkage::table own = tables({0, rows}, shares_of(rows)[0])[0], none;
    linkage::table ragged = own;
    ragged["phone"].pop_back();
    const bool is_odd = ranks.rank() == 1;
    const auto infer = [&](const linkage::table& odd, const std::vector<std::string>& ids) {
        return [&, ids] { linkage::infer_fields(ranks, {is_odd ? odd : own}, ids); };
    };
    EXPECT_TRUE(throws<weft::invalid_argument>("the ranks differ", infer(none, {})));
    EXPECT_TRUE(throws<weft::invalid_argument>("the ranks differ",
                                               infer(own, {is_odd ? "city" : "phone"})));
    EXPECT_TRUE(throws<weft::invalid_argument>("no column", infer(none, {"phone"})));
    EXPECT_TRUE(throws<weft::invalid_argument>("column \"phone\"", infer(ragged, {})));

    const linkage::basic_comparator shared = hold(linkage::infer_fields(ranks, {own}).records());
    EXPECT_TRUE(throws<weft::invalid_argument>("differ in their decisions", [&] {
        linkage::resolve(shared, {.decisions = {{{0, 1}, is_odd}}});
    }));
    EXPECT_TRUE(throws<linkage::contradiction>("calls them different", [&] {
        linkage::resolve(shared, {.decisions = {{{0, 1}, true}, {{1, 0}, false}}});
    }));
}

} // namespace
} // namespace test
