#include "on_system.hpp"

#include <sstream>
#include <string>

namespace {

using namespace std::string_literals;

class wordcount : public on_system {
protected:
    /// The total, the distinct and the listed words of a text, on one line.
    std::string count(const std::string& text, const std::string& options = "") const {
        write("text", text);
        std::istringstream fields(report("weft-wordcount text " + options));
        std::string line;
        for (std::string field; fields >> field;)
            line += (line.empty() ? "" : " ") + field;
        return line;
    }
};
ON_EACH_SYSTEM(wordcount);

TEST_P(wordcount, ranks_by_count_and_then_by_appearance) {
    const std::string text = "Zebra, the cat; THE dog. The cat-flap!";
    EXPECT_EQ(count(text), "words: 8 distinct: 5 3 the 2 cat 1 zebra 1 dog 1 flap");
    EXPECT_EQ(count(text, "--top 2"), "words: 8 distinct: 5 3 the 2 cat");
    EXPECT_EQ(count("a b a"), "words: 3 distinct: 2 2 a 1 b");
}

TEST_P(wordcount, folds_and_normalises_any_script) {
    EXPECT_EQ(count("Straße STRASSE caf\u00e9 CAFE\u0301 Мир мир हिन्दी 東京 ٤٢"),
              "words: 9 distinct: 6 2 strasse 2 caf\u00e9 2 мир 1 हिन्दी 1 東京 1 ٤٢");
    EXPECT_EQ(count("co\u00adop coop\u200bcoop \u2764\ufe0f"), "words: 3 distinct: 1 3 coop");
}

TEST_P(wordcount, keeps_inner_apostrophes) {
    EXPECT_EQ(count("don't Don’t 'dogs' ‘dogs’ dogs''dogs'"),
              "words: 6 distinct: 2 4 dogs 2 don't");
    EXPECT_EQ(count("don´t don`t donʼt"), "words: 3 distinct: 1 3 don't");
}

TEST_P(wordcount, takes_any_separators_and_no_words) {
    EXPECT_EQ(count("\ufeffone\r\ntwo\0one\u00a0two\tone"s), "words: 5 distinct: 2 3 one 2 two");
    EXPECT_EQ(count(""), "words: 0 distinct: 0");
    EXPECT_EQ(count("... '\n"), "words: 0 distinct: 0");
    EXPECT_EQ(report("echo to to | weft-wordcount /dev/stdin"),
              "words: 2\ndistinct: 1\n        2 to\n");
}

TEST_P(wordcount, compares_long_words_to_the_end) {
    const std::string stem(30'000, 'x');
    EXPECT_EQ(count(stem + "a " + stem + "b " + stem + "b", "--top 1"),
              "words: 3 distinct: 2 2 " + stem + "b");
}

TEST_P(wordcount, separates_words_whose_hashes_collide) {
    // Each pair collides under the first seed, in a text of fewer than 16 words.
    EXPECT_EQ(count("transformation transformations"),
              "words: 2 distinct: 2 1 transformation 1 transformations");
    EXPECT_EQ(count("alone language alone language alone language alone language language"),
              "words: 9 distinct: 2 5 language 4 alone");
}

TEST_P(wordcount, counts_a_large_text) {
    std::string text;
    for (int i = 0; i < 300'000; ++i)
        text += std::to_string(i % 100'000) + (i % 3 == 0 ? "x é\n" : "x ");
    for (const std::string encoding : {"", " --encoding UTF-8"})
        EXPECT_EQ(count(text, "--top 3" + encoding),
                  "words: 400000 distinct: 100001 100000 é 3 0x 3 1x");
}

TEST_P(wordcount, converts_a_named_encoding) {
    EXPECT_EQ(count("Caf\xe9 caf\xc9", "--encoding WINDOWS-1252"), "words: 2 distinct: 1 2 café");
    EXPECT_EQ(count("\xff\xfeH\0i\0"s, "--encoding UTF-16"), "words: 1 distinct: 1 1 hi");
    EXPECT_EQ(count("Nam", "--encoding WINDOWS-1258"), "words: 1 distinct: 1 1 nam");
}

TEST_F(sandbox, wordcount_refuses_what_it_cannot_read) {
    write("latin.txt", "one\ntwo\ncaf\xe9\nfour");
    write("cut.txt", "\nna\xc3");
    expect_refusal("weft-wordcount latin.txt", "latin.txt:3: this is not valid UTF-8");
    expect_refusal("weft-wordcount latin.txt", "--encoding");
    expect_refusal("gzip -k cut.txt && weft-wordcount cut.txt.gz",
                   "cut.txt.gz:2: this is not valid");
    write("wide.txt", "H\0i\0"s);
    expect_refusal("weft-wordcount wide.txt", "give --encoding UTF-16LE");
    expect_refusal("weft-wordcount cut.txt", "cut.txt:2: this is not valid UTF-8");
    expect_refusal("weft-wordcount latin.txt --encoding ASCII", ":3: this is not valid ASCII");
    expect_refusal("weft-wordcount latin.txt --encoding runes", "no encoding named \"runes\"");
    expect_refusal("weft-wordcount missing.txt", "missing.txt: No such file");
    expect_refusal("mkdir folder && weft-wordcount folder", "folder: Is a directory");
    expect_refusal("weft-wordcount", "FILE is required");
}

} // namespace
