// Sifting saves work, and must change no link.
#include "people.hpp"

#include <cstddef>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(sieves);

/// Values from a few families, with slips of every sort, so that each level has pairs.
inline cells slipped(const cells& families, std::size_t rows, std::mt19937& random) {
    cells column(rows);
    for (std::string& cell : column) {
        if (random() % 12 == 0) continue;
        cell = families[random() % families.size()];
        for (auto slips = random() % 4; slips > 0 && cell.size() > 1; --slips) {
            const std::size_t at = random() % (cell.size() - 1), other = random() % cell.size();
            switch (random() % 5) {
            case 0:
                std::swap(cell[at], cell[at + 1]);
                break;
            case 1:
                cell.erase(at, 1);
                break;
            case 2:
                cell.erase(0, cell.find(' ') + 1);
                break;
            default:
                cell[at] = cell[other];
            }
        }
    }
    return column;
}

/// Its weights rise and fall at random from level to level, and so do those of its rivals.
inline linkage::model erratic_model(const linkage::schema& fields, std::mt19937& random) {
    const auto chances = [&](const linkage::field& own) {
        std::vector<double> made(own.levels.size() + 1);
        for (double& chance : made)
            chance = 1.0 / (1 << random() % 9);
        return made;
    };
    linkage::model made{fields, {}, 0.02};
    made.rivals = {{"a", 0.1}, {"b", 0.001}, {"c", 0.01}, {"d", 0.03}};
    for (const linkage::field& own : fields.fields()) {
        made.fields.push_back({chances(own), chances(own)});
        made.fields.back().m.back() /= 16;
        for (linkage::rival& each : made.rivals)
            each.chances.push_back(random() % 2 == 0 ? chances(own) : std::vector<double>());
    }
    return made;
}

TYPED_TEST(sieves, lose_no_link_of_any_kind_of_field) {
    std::mt19937 random(5);
    const cells names{"anna", "hannah", "ann marie", "mary ann", "jon", "john jr", "john sr"};
    const std::vector<std::pair<field_kind, cells>> kinds{
        {field_kind::name, names},
        {field_kind::name, names},
        {field_kind::date, {"1980-03-04", "1980-04-03", "1980-03-05", "1999-12-30"}},
        {field_kind::address,
         {"12 mill lane", "flat 3 12 mill lane", "a b c d e f g h", "a b c d e f g z",
          "1 2 3 4 5 6", "1 2 3 4 5 7"}},
        {field_kind::id, {"000123", "123", "998877", std::string(300, 'x') + "12345"}},
        {field_kind::email, {"ann.lee@post.example", "ann.lee@mail.example", "lee@post.example"}},
        {field_kind::number, {"100", "101", "110", "2500"}},
        {field_kind::text, {"the blue mill company", "blue mill co", "red barn company 2"}},
        {field_kind::alias_list, {"ann;nan", "nan;hannah", "jon"}}};
    linkage::table rows;
    for (std::size_t f = 0; f < kinds.size(); ++f)
        rows["f" + std::to_string(f)] = slipped(kinds[f].second, 90, random);

    // Few fields leave no slack to hide a wrong bound, and nine take two words of pattern.
    for (const std::vector<std::size_t>& chosen : std::vector<std::vector<std::size_t>>{
             {0, 1}, {2}, {3}, {4, 5}, {6, 7, 8}, {0, 1, 2, 3, 4, 5, 6, 7, 8}}) {
        linkage::schema_builder builder;
        for (const std::size_t f : chosen)
            builder.field("f" + std::to_string(f), kinds[f].first);
        const linkage::comparator<TypeParam> comparator(linkage::records(builder.build(), rows));
        std::size_t links = 0;
        for (int trial = 0; trial < 6; ++trial) {
            const linkage::scorer<TypeParam> scorer(
                erratic_model(comparator.records().schema(), random));
            std::vector<linkage::scored_pair> expected = scorer.score(comparator.all_pairs());
            std::erase_if(expected,
                          [](const auto& each) { return each.band == linkage::band::reject; });
            EXPECT_TRUE(scorer.links(comparator.all_pairs()) == expected)
                << chosen[0] << ' ' << trial;
            links += expected.size();
        }
        EXPECT_GT(links, 100u) << chosen[0];
    }
}

} // namespace
} // namespace test
