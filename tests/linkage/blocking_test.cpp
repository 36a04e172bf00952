#include "people.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(blocking);

using pair_list = std::vector<std::pair<u32, u32>>;

pair_list sorted_pairs(const linkage::basic_comparator& comparator,
                       const linkage::candidates& pairs) {
    pair_list found;
    for (const linkage::record_pair pair : comparator.compare(pairs).pairs)
        found.emplace_back(pair.left, pair.right);
    std::sort(found.begin(), found.end());
    return found;
}

template <class Meet>
pair_list pairs_that(const linkage::records& all, Meet meet) {
    pair_list found;
    for (u32 a = 0; a < all.size(); ++a)
        for (u32 b = a + 1; b < all.size(); ++b)
            if ((!all.links_only() || (a < all.left_size() && b >= all.left_size())) && meet(a, b))
                found.emplace_back(a, b);
    return found;
}

TYPED_TEST(blocking, all_pairs_are_each_there_once) {
    const auto fields = one_field(field_kind::id, {level::equal()});
    const auto rows = [](std::size_t n) { return linkage::table{{"x", cells(n, "a")}}; };
    EXPECT_EQ(linkage::records(fields, rows(2), rows(3)).possible_pairs(), 6u);
    EXPECT_EQ(linkage::records(fields, rows(2), rows(3), linkage::task::link_and_deduplicate)
                  .possible_pairs(),
              10u);
    for (const std::size_t n : {0u, 1u, 2u, 3u, 20u, 21u})
        for (const linkage::records& all :
             {linkage::records(fields, rows(n)), linkage::records(fields, rows(n), rows(3))}) {
            const linkage::comparator<TypeParam> comparator(all);
            const pair_list expected = pairs_that(all, [](u32, u32) { return true; });
            EXPECT_EQ(sorted_pairs(comparator, comparator.all_pairs()), expected);
            EXPECT_EQ(sorted_pairs(comparator, comparator.blocked_pairs()), expected);
        }
}

TYPED_TEST(blocking, a_pair_that_meets_under_several_rules_is_one_pair) {
    twins data(100, {300, 8, 6, 500}, {0.8, 0.8, 0.8, 0.8});
    data.rows["f0"][0] = data.rows["f0"][1] = "";
    linkage::table both = data.rows;
    for (auto& [name, column] : both)
        column.insert(column.end(), data.rows[name].begin(), data.rows[name].end());
    const linkage::blocking rules{{{"f0"}, {"f1", "f2"}, {linkage::key_part::prefix_of("f3", 2)}}};
    const auto meet = [&](u32 a, u32 b) {
        const auto same = [&](const char* name, std::size_t length = 9) {
            return !both[name][a].empty() &&
                   both[name][a].substr(0, length) == both[name][b].substr(0, length);
        };
        return same("f0") || (same("f1") && same("f2")) || same("f3", 2);
    };
    for (const linkage::records& all : {linkage::records(data.fields, both),
                                        linkage::records(data.fields, data.rows, data.rows)}) {
        const linkage::comparator<TypeParam> comparator(all, {.budget = 30'000});
        EXPECT_EQ(sorted_pairs(comparator, comparator.blocked_pairs(rules)), pairs_that(all, meet));
    }
}

TYPED_TEST(blocking, reports_the_pairs_of_each_rule_and_what_a_budget_drops) {
    const linkage::records all(one_field(field_kind::text, {level::equal()}),
                               {{"x", {"a b", "a b", "a c", "c", "a", "d", "robert", "rupert"}}});
    const linkage::comparator<TypeParam> comparator(all);
    linkage::blocking options{{{"x"}, {linkage::key_part::word_of("x")}}};
    using rules = std::vector<linkage::blocking_report::rule>;
    EXPECT_TRUE(comparator.blocked_pairs(options).report().rules ==
                (rules{{"x", 1, 0, 0}, {"word of x", 8, 0, 0}}));
    options.max_pairs = 8;
    const linkage::candidates kept = comparator.blocked_pairs(options);
    EXPECT_TRUE(kept.report().rules == (rules{{"x", 1, 0, 0}, {"word of x", 2, 1, 6}}));
    EXPECT_EQ(sorted_pairs(comparator, kept), (pair_list{{0, 1}, {2, 3}}));
    EXPECT_EQ(sorted_pairs(comparator,
                           comparator.blocked_pairs({{{linkage::key_part::key_of("x")}}, 0, 2})),
              (pair_list{{0, 1}, {6, 7}}));
    EXPECT_TRUE(throws<weft::invalid_argument>("no field \"y\"",
                                               [&] { comparator.blocked_pairs({{{"y"}}}); }));
}

TYPED_TEST(blocking, pairs_values_by_either_end_and_texts_with_their_neighbours) {
    const linkage::comparator<TypeParam> comparator(linkage::records(
        one_field(field_kind::text, {level::equal(), level::cosine(0.5)}),
        {{"x", {"žofia", "žofie", "sofia", "blue mill lane", "the bleu mill", "xyz"}}}));
    const auto pairs_by = [&](const linkage::key_part& part) {
        return sorted_pairs(comparator, comparator.blocked_pairs({{{part}}}));
    };
    EXPECT_EQ(pairs_by(linkage::key_part::end_of("x", 3)), (pair_list{{0, 1}, {0, 2}}));
    EXPECT_EQ(pairs_by(linkage::key_part::neighbour_of("x")),
              (pair_list{{0, 1}, {0, 2}, {1, 2}, {3, 4}}));
}

TYPED_TEST(blocking, a_huge_block_is_counted_first_and_then_dropped_or_refused) {
    const linkage::records all(one_field(field_kind::id, {level::equal()}),
                               {{"x", cells(100'000, "same")}});
    const linkage::resolution automatic = linkage::resolve<TypeParam>(all);
    EXPECT_EQ(automatic.blocking.rules.at(0).dropped_pairs, 4'999'950'000u);
    EXPECT_TRUE(mentions(automatic.warnings, "dropped blocks"));

    linkage::resolve_options options{
        .blocking = {{{"x"}}},
        .model = linkage::model{all.schema(), {{{0.9, 0.1}, {0.1, 0.9}}}, 0.9},
        .sizer = {1 << 22, 1000}};
    u64 announced = 0;
    options.progress = [&](std::string_view step, u64 done, u64 total) {
        announced = step == "score" && done == 0 ? total : announced;
    };
    EXPECT_TRUE(throws<weft::out_of_memory>("max_links",
                                            [&] { linkage::resolve<TypeParam>(all, options); }));
    EXPECT_EQ(announced, 4'999'950'000u);
}

} // namespace
} // namespace test
