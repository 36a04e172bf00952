#include "people.hpp"
#include "textbook.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(measures);

/// String 2k against string 2k + 1.
template <class System, class Result, class Measure>
std::vector<Result> measure_pairs(const cells& texts, Measure measure,
                                  linkage::batch_sizer sizer = {}) {
    std::vector<u32> evens, odds;
    for (u32 k = 0; k < texts.size(); ++k)
        (k % 2 == 0 ? evens : odds).push_back(k);
    const weft::allocation<System, u32> left(evens), right(odds);
    weft::allocation<System, Result> out(odds.size());
    linkage::strings<System>(texts).measure(left.begin(), right.begin(), out.size(), out.begin(),
                                            measure, sizer);
    return weft::to_vector(out);
}

/// Random strings, each followed by an edited copy or by a stranger.
std::vector<std::u32string> random_texts(std::size_t alphabet,
                                         const std::vector<std::size_t>& lengths, u64 seed) {
    std::mt19937_64 random(seed);
    const auto letter = [&] {
        const auto k = static_cast<char32_t>(random() % alphabet);
        return k == 0       ? U' '
               : k < 20     ? U'a' + k
               : k < 50     ? U'а' + k - 20
               : k % 2 == 0 ? U'\u4e00' + k
                            : U'\U00020000' + k;
    };
    const auto fresh = [&] {
        std::u32string text(lengths[random() % lengths.size()], U' ');
        std::generate(text.begin(), text.end(), letter);
        return text;
    };
    std::vector<std::u32string> texts;
    for (int pair = 0; pair < 403; ++pair) {
        std::u32string copy = texts.emplace_back(fresh());
        for (u64 edits = random() % 8; edits > 0 && copy.size() > 1; --edits) {
            // Half of them lie on the border between two blocks.
            const std::size_t i =
                random() % 2 == 0 && copy.size() > 33 ? 31 : random() % (copy.size() - 1);
            if (edits % 3 == 0) copy.erase(i, 1);
            if (edits % 3 == 1) std::swap(copy[i], copy[i + 1]);
            if (edits % 3 == 2) copy.insert(i, 1, letter());
        }
        texts.push_back(pair % 4 == 0 ? fresh() : copy);
    }
    return texts;
}

template <class System>
void expect_textbook(const std::vector<std::u32string>& texts) {
    cells utf8;
    for (const std::u32string& text : texts)
        utf8.push_back(linkage::detail::encode(text));
    const linkage::batch_sizer small{.budget = 20'000};
    const auto plain = measure_pairs<System, u32>(utf8, linkage::levenshtein{}, small);
    const auto swaps = measure_pairs<System, u32>(utf8, linkage::levenshtein{true});
    constexpr std::array<std::uint16_t, 3> limits{0, 3, 40};
    std::vector<std::vector<u32>> limited;
    limited.reserve(limits.size());
    for (const std::uint16_t limit : limits)
        limited.push_back(measure_pairs<System, u32>(utf8, linkage::levenshtein{true, limit}));
    const auto jaro = measure_pairs<System, double>(utf8, linkage::jaro{}, small);
    const auto winkler = measure_pairs<System, double>(utf8, linkage::jaro_winkler{});
    const auto overlap = measure_pairs<System, double>(utf8, linkage::token_overlap{});
    const auto sounds = measure_pairs<System, u32>(utf8, linkage::sounds_alike{});
    for (std::size_t k = 0; k < plain.size(); ++k) {
        const std::u32string &a = texts[2 * k], &b = texts[2 * k + 1];
        SCOPED_TRACE(utf8[2 * k] + " | " + utf8[2 * k + 1]);
        ASSERT_EQ(plain[k], textbook::levenshtein(a, b, false));
        ASSERT_EQ(swaps[k], textbook::levenshtein(a, b, true));
        for (std::size_t l = 0; l < limits.size(); ++l)
            ASSERT_EQ(std::min(limited[l][k], limits[l] + 1u), std::min(swaps[k], limits[l] + 1u));
        ASSERT_NEAR(jaro[k], textbook::jaro(a, b), 1e-12);
        ASSERT_NEAR(winkler[k], textbook::jaro_winkler(a, b), 1e-12);
        ASSERT_NEAR(overlap[k], textbook::token_overlap(a, b), 1e-12);
        ASSERT_EQ(sounds[k] != 0, textbook::sounds_alike(a, b));
    }
}

TYPED_TEST(measures, match_the_textbook_on_random_unicode) {
    expect_textbook<TypeParam>(random_texts(4, {0, 1, 2, 3, 5, 8, 13, 29}, 1));
    expect_textbook<TypeParam>(random_texts(25, {2, 530}, 2));
    for (const std::size_t alphabet : {3u, 100u, 1500u})
        expect_textbook<TypeParam>(
            random_texts(alphabet, {0, 1, 7, 31, 32, 33, 64, 65, 128, 129, 300}, alphabet));
}

// The comparator skips the measures where it can tell that they reach no level.
TYPED_TEST(measures, decide_levels_as_the_textbook_does) {
    const std::vector<std::u32string> texts = random_texts(45, {2, 3, 5, 8, 13, 40}, 9);
    cells column;
    std::vector<linkage::record_pair> pairs;
    for (const std::u32string& text : texts) {
        column.push_back(linkage::normalise("a" + linkage::detail::encode(text)));
        if (const auto k = static_cast<u32>(column.size()); k % 2 == 0)
            pairs.push_back({k - 2, k - 1});
    }
    for (const double least : {0.5, 0.75, 0.9}) {
        const auto fields =
            one_field(field_kind::category, {level::within_edits(2), level::jaro_winkler(least)});
        const auto found = linkage::comparator<TypeParam>(linkage::records(fields, {{"x", column}}))
                               .compare(pairs);
        for (std::size_t k = 0; k < pairs.size(); ++k) {
            const std::u32string a = linkage::detail::decode(column[2 * k]),
                                 b = linkage::detail::decode(column[2 * k + 1]);
            ASSERT_EQ(found.level(k, 0), textbook::levenshtein(a, b, true) <= 2          ? 0u
                                         : textbook::jaro_winkler(a, b) >= least - 1e-12 ? 1u
                                                                                         : 2u)
                << k;
        }
    }
}

TYPED_TEST(measures, give_the_known_values) {
    const cells edited{"né", "ne", "да", "ад", "zx", "xyz"};
    EXPECT_EQ((measure_pairs<TypeParam, u32>(edited, linkage::levenshtein{})),
              (std::vector<u32>{1, 2, 3}));
    EXPECT_EQ((measure_pairs<TypeParam, u32>(edited, linkage::levenshtein{true})),
              (std::vector<u32>{1, 1, 3}));
    EXPECT_DOUBLE_EQ((measure_pairs<TypeParam, double>({"abcdef", "bcadef"}, linkage::jaro{})[0]),
                     17.0 / 18);
    const auto winkler = measure_pairs<TypeParam, double>(
        {"abcdefgh", "abcdefgx", "abcd", "abxy", "ab", "abc"}, linkage::jaro_winkler{});
    EXPECT_DOUBLE_EQ(winkler[0], 19.0 / 20);
    EXPECT_DOUBLE_EQ(winkler[1], 2.0 / 3);
    EXPECT_DOUBLE_EQ(winkler[2], 41.0 / 45);
    EXPECT_EQ((measure_pairs<TypeParam, u32>({"Robert", "Rupért", "Ashcraft", "Asrop", "Tymczak",
                                              "Tenseg", "Pfister", "Pester", "Rubin", "Robert",
                                              "да", "да"},
                                             linkage::sounds_alike{})),
              (std::vector<u32>{1, 1, 1, 1, 0, 0}));
}

TYPED_TEST(measures, hear_latin_letters_that_do_not_decompose) {
    const cells names{"Łukasz",  "Lukasz",  "Ødegaard", "Odegaard", "Đặng",  "Dang",
                      "Ħal",     "Hal",     "Þór",      "Thor",     "Ægir",  "Aegir",
                      "Œuvre",   "Oeuvre",  "Weiß",     "Weiss",    "Ruŧ",   "Rut",
                      "Guðrún",  "Gudrun",  "Ŋoma",     "Noma",     "Ĳssel", "Ijssel",
                      "Ɗanjuma", "Danjuma", "ılgaz",    "Ilgaz",    "Ǿrn",   "Orn"};
    EXPECT_EQ((measure_pairs<TypeParam, u32>(names, linkage::sounds_alike{})),
              std::vector<u32>(names.size() / 2, 1));
}

TYPED_TEST(measures, follow_edits_along_the_edge_of_their_band) {
    std::u32string middle;
    for (char32_t k = 0; k < 200; ++k)
        middle += U'\u4e00' + k;
    for (const std::uint16_t shift : {1, 31, 32, 33, 64}) {
        const std::string pad(shift, 'x'), same = linkage::detail::encode(middle);
        EXPECT_EQ((measure_pairs<TypeParam, u32>({pad + same, same, same, pad + same},
                                                 linkage::levenshtein{true, shift})),
                  std::vector<u32>(2, shift));
    }
}

// Loops of the square of this length would also pass lavapipe's limit.
TYPED_TEST(measures, decide_the_levels_of_long_texts_exactly) {
    const std::vector<std::u32string> texts = random_texts(20, {4000}, 3);
    for (std::size_t k = 0; k < 12; k += 2) {
        const cells column{linkage::normalise(linkage::detail::encode(texts[k])),
                           linkage::normalise(linkage::detail::encode(texts[k + 1]))};
        const double exact = textbook::jaro_winkler(linkage::detail::decode(column[0]),
                                                    linkage::detail::decode(column[1]));
        if (exact == 1) continue;
        const auto fields = one_field(field_kind::category,
                                      {level::within_edits(0), level::jaro_winkler(exact + 2e-6),
                                       level::jaro_winkler(exact - 1e-6)});
        const linkage::comparator<TypeParam> comparator(linkage::records(fields, {{"x", column}}));
        EXPECT_EQ(comparator.compare({0, 1})[0], 2) << k;
    }
}

TYPED_TEST(measures, refuse_bad_strings_and_indices) {
    using strings = linkage::strings<TypeParam>;
    EXPECT_TRUE(throws<weft::invalid_argument>("string 1: it is not valid UTF-8",
                                               [] { strings({"a", "caf\xe9"}); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("the limit is 65535",
                                               [] { strings({std::string(65536, 'x')}); }));
    weft::allocation<TypeParam, u32> indices{0, 2}, out(2);
    EXPECT_TRUE(throws<weft::invalid_argument>("no string 2 among the 2", [&] {
        strings(cells{"a", "b"})
            .measure(std::as_const(indices).begin(), std::as_const(indices).begin(), 2, out.begin(),
                     linkage::levenshtein{});
    }));
}

} // namespace
} // namespace test
