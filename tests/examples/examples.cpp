// The examples, run as a user runs them.
#include "../../examples/common/example.hpp"
#include "png_files.hpp"
#include "sandbox.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

using namespace std::string_literals;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using rows = std::vector<std::string>;

const std::string checked = "check: matches a serial loop\n";
const rows shapes = {"##..#....", "#..#..###", "......#.#", "###...###", "..#.#...."};
const rows four_connected = {"aa..b....", "a..c..ddd", "......d.d", "eee...ddd", "..e.f...."};
const rows eight_connected = {"aa..b....", "a..b..ccc", "......c.c", "ddd...ccc", "..d.e...."};

class on_system : public sandbox, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        const outcome info = run("weft-info --backend " + GetParam());
        if (info.err.starts_with("weft-info: " + GetParam() + " is unavailable"))
            GTEST_SKIP() << info.err;
    }

    /// What a command prints after it has named this system and checked its result.
    std::string report(const std::string& command) const {
        SCOPED_TRACE(command);
        const outcome result = run(command + " --backend " + GetParam());
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(result.err, "");
        EXPECT_THAT(result.out, StartsWith("system: " + GetParam() + " ("));
        const std::string rest = result.out.substr(result.out.find('\n') + 1);
        EXPECT_THAT(rest, StartsWith(checked));
        return rest.substr(rest.find('\n') + 1);
    }

    std::string label(const std::string& png, const std::string& options = "") const {
        write("in.png", png);
        return report("weft-ccl in.png out.png " + options);
    }

    void expect_shapes(const png_kind& kind) const {
        SCOPED_TRACE(testing::Message() << "type " << kind.colour_type << ", depth " << kind.depth);
        for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
            EXPECT_EQ(label(encode_png(shapes, kind, interlace)), "components: 6\n");
            EXPECT_EQ(draw_png(read("out.png")), four_connected);
        }
    }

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

INSTANTIATE_TEST_SUITE_P(systems, on_system,
                         testing::ValuesIn(rows{"cpu", "avx2", "cuda", "vulkan"}),
                         [](const auto& test) { return test.param; });

// info

TEST_P(on_system, info_describes_only_that_system) {
    const outcome result = run("weft-info --backend " + GetParam());
    const std::map<std::string, std::string> widths{
        {"cpu", "1"}, {"avx2", "8"}, {"cuda", "32"}, {"vulkan", "[0-9]+"}};
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out.rfind("system: "), 0u);
    EXPECT_THAT(result.out, StartsWith("system: " + GetParam() + "\n"));
    EXPECT_THAT(result.out, ContainsRegex("lane_width +" + widths.at(GetParam()) + "\n"));
    EXPECT_THAT(result.out, ContainsRegex("global_memory_bytes +[1-9]"));
    EXPECT_THAT(result.out, EndsWith("sum of 1 to 1000: 500500\n" + checked));
}

TEST_F(sandbox, info_accounts_for_every_system) {
    const outcome result = run("WEFT_BACKEND=cpu weft-info");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, ContainsRegex("system: cuda\n|cuda is unavailable: [a-z]"));
    EXPECT_THAT(result.out, ContainsRegex("system: vulkan\n|vulkan is unavailable: [a-z]"));
    EXPECT_THAT(result.out, ContainsRegex("system: avx2\n|avx2 is unavailable: [a-z]"));
    EXPECT_THAT(result.out, HasSubstr("system: cpu\n"));
    EXPECT_THAT(result.out, EndsWith("default: cpu\n"));
}

// regression

TEST_P(on_system, regression_recovers_the_truth_within_its_errors) {
    std::istringstream table(report("weft-regression --rows 20001 --features 5 --seed 3"));
    std::string term;
    while (table >> term && term != "truth") {
    }
    int terms = 0;
    for (double estimate = 0, error = 0, truth = 0; table >> term >> estimate >> error >> truth;
         ++terms) {
        EXPECT_NEAR(estimate, truth, 4 * error) << term;
        EXPECT_NEAR(error, 0.025, 0.015) << term;
    }
    EXPECT_EQ(terms, 6);
}

TEST_P(on_system, regression_refuses_too_few_rows) {
    for (const char* const count : {"0", "3", "10"}) {
        const outcome result = run("weft-regression --backend " + GetParam() + " --rows " + count);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, HasSubstr("too few rows for the features"));
    }
}

// collatz and fibonacci

TEST_P(on_system, collatz_summarises_its_numbers) {
    EXPECT_EQ(report("weft-collatz"),
              "numbers: 65535\noverflowed: 39384\nlongest: 577 steps, from 463842385\n");
    EXPECT_EQ(report("weft-collatz --count 1001 --seed 7"),
              "numbers: 1001\noverflowed: 598\nlongest: 442 steps, from 1772744504\n");
    EXPECT_EQ(report("weft-collatz --count 1"), "numbers: 1\noverflowed: 1\n");
    EXPECT_EQ(report("weft-collatz --count 0"), "numbers: 0\noverflowed: 0\n");
}

TEST_P(on_system, fibonacci_prints_the_known_numbers) {
    EXPECT_THAT(report("weft-fibonacci"), EndsWith("F(30) = 832040\nF(31) = 1346269\n"));
    EXPECT_EQ(report("weft-fibonacci --count 4"), "F(0) = 0\nF(1) = 1\nF(2) = 1\nF(3) = 2\n");
    EXPECT_THAT(report("weft-fibonacci --count 94"), EndsWith("F(93) = 12200160415121876738\n"));
    EXPECT_THAT(report("weft-fibonacci --count 010"), EndsWith("F(9) = 34\n"));
    EXPECT_EQ(report("weft-fibonacci --count 0"), "");
}

// ccl

TEST_P(on_system, ccl_labels_the_grid) {
    EXPECT_EQ(report("weft-ccl"), " -1 -1 -1 -1 -1 -1 -1 -1\n"
                                  " -1  9  9 -1 12 12 12 -1\n"
                                  " -1  9  9 -1 12 12 12 -1\n"
                                  "  9  9  9 -1 -1 -1 -1 31\n"
                                  " -1  9  9  9 -1 -1 -1 31\n"
                                  " -1 -1 -1 -1 -1 45 45 -1\n"
                                  " -1 45 -1 45 45 45 45 -1\n"
                                  " -1 45 45 45 -1 -1 -1 -1\n"
                                  "components: 4\n");
    EXPECT_THAT(report("weft-ccl --connectivity 8"), EndsWith("components: 2\n"));
}

TEST_P(on_system, ccl_joins_corners_when_asked) {
    EXPECT_EQ(label(encode_png(shapes), "--connectivity 8"), "components: 5\n");
    EXPECT_EQ(draw_png(read("out.png")), eight_connected);
}

TEST_P(on_system, ccl_tells_the_darkest_pixels_from_black) {
    for (const int depth : {1, 2, 4, 8, 16})
        expect_shapes({PNG_COLOR_TYPE_GRAY, depth, {1}, {0}});
    expect_shapes({PNG_COLOR_TYPE_RGB, 8, {0, 0, 1}, {0, 0, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB, 16, {0, 256, 0}, {0, 0, 0}});
    const auto darken = [](png_structp png, png_infop info) { png_set_gAMA(png, info, 0.1); };
    expect_shapes({PNG_COLOR_TYPE_GRAY, 8, {1}, {0}, darken});
}

TEST_P(on_system, ccl_takes_only_alpha_zero_as_transparent) {
    expect_shapes({PNG_COLOR_TYPE_GRAY_ALPHA, 8, {1, 1}, {255, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB_ALPHA, 16, {1, 0, 0, 1}, {9, 9, 9, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB_ALPHA, 8, {9, 9, 9, 255}, {0, 0, 0, 255}});
}

TEST_P(on_system, ccl_reads_palettes_and_transparent_colours) {
    const auto palette = [](png_structp png, png_infop info) {
        const png_color colours[] = {{0, 1, 0}, {255, 255, 255}, {0, 0, 0}};
        const png_byte alphas[] = {1, 0};
        png_set_PLTE(png, info, colours, 3);
        png_set_tRNS(png, info, alphas, 2, nullptr);
    };
    expect_shapes({PNG_COLOR_TYPE_PALETTE, 2, {0}, {1}, palette});
    expect_shapes({PNG_COLOR_TYPE_PALETTE, 8, {0}, {2}, palette});

    const auto hide_threes = [](png_structp png, png_infop info) {
        const png_color_16 hidden{0, 3, 3, 3, 3};
        png_set_tRNS(png, info, nullptr, 0, &hidden);
    };
    expect_shapes({PNG_COLOR_TYPE_GRAY, 4, {2}, {3}, hide_threes});
    expect_shapes({PNG_COLOR_TYPE_RGB, 16, {3, 3, 2}, {3, 3, 3}, hide_threes});
}

TEST_P(on_system, ccl_takes_any_shape) {
    EXPECT_EQ(label(encode_png({"."})), "components: 0\n");
    EXPECT_EQ(label(encode_png({"#", ".", "#"})), "components: 2\n");
    EXPECT_EQ(label(encode_png({std::string(1'000'000, '#') + ".#"})), "components: 2\n");
}

TEST_F(sandbox, ccl_writes_over_its_input_and_through_a_link) {
    write("in.png", encode_png(shapes));
    EXPECT_EQ(run("ln -s in.png link.png && weft-ccl in.png link.png").status, 0);
    EXPECT_EQ(draw_png(read("in.png")), four_connected);
    EXPECT_EQ(run("weft-ccl in.png in.png --connectivity 8").status, 0);
    EXPECT_EQ(draw_png(read("in.png")), eight_connected);
}

TEST_F(sandbox, ccl_writes_nothing_but_the_picture_to_standard_output) {
    write("in.png", encode_png(shapes));
    EXPECT_EQ(run("weft-ccl in.png out.png").status, 0);
    EXPECT_EQ(run("echo a; weft-ccl in.png /dev/stdout").out, "a\n" + read("out.png"));
}

TEST_F(sandbox, ccl_keeps_an_earlier_output_when_it_fails) {
    const std::string png = encode_png(shapes);
    write("out.png", "earlier");
    write("text.png", "This is not a picture.");
    write("cut.png", png.substr(0, png.size() - 20));
    write("wide.png", encode_png({std::string(1'000'000, '#')}));
    expect_refusal("weft-ccl missing.png out.png", "missing.png: No such file");
    expect_refusal("weft-ccl text.png out.png", "text.png: Not a PNG");
    expect_refusal("weft-ccl cut.png out.png", "cut.png: it ends before");
    expect_refusal("trap '' XFSZ; ulimit -f 1; weft-ccl wide.png out.png --backend cpu",
                   "out.png: File too large");
    EXPECT_EQ(read("out.png"), "earlier");
    EXPECT_EQ(run("LC_ALL=C ls -A").out, "cut.png\nout.png\nstderr\nstdout\ntext.png\nwide.png\n");
}

TEST_F(sandbox, ccl_refuses_bad_arguments) {
    write("in.png", encode_png(shapes));
    expect_refusal("weft-ccl in.png", "OUT is missing");
    expect_refusal("weft-ccl --connectivity 6", "4 or 8");
    expect_refusal("weft-ccl in.png nowhere/out.png", "nowhere/out.png: No such file");
    expect_refusal("mkdir folder && weft-ccl in.png folder", "folder: Is a directory");
}

TEST_F(sandbox, ccl_refuses_more_pixels_than_labels) {
    std::string png = encode_png(shapes);
    const auto header = reinterpret_cast<png_bytep>(&png[png.find("IHDR")]);
    png_save_uint_32(header + 4, 65536);
    png_save_uint_32(header + 8, 32768);
    png_save_uint_32(header + 17, crc32(0, header, 17));
    write("in.png", png);
    expect_refusal("weft-ccl in.png out.png", "65536 x 32768 pixels; the limit is 2147483647");
}

// wordcount

TEST_P(on_system, wordcount_ranks_by_count_and_then_by_appearance) {
    const std::string text = "Zebra, the cat; THE dog. The cat-flap!";
    EXPECT_EQ(count(text), "words: 8 distinct: 5 3 the 2 cat 1 zebra 1 dog 1 flap");
    EXPECT_EQ(count(text, "--top 2"), "words: 8 distinct: 5 3 the 2 cat");
    EXPECT_EQ(count("a b a"), "words: 3 distinct: 2 2 a 1 b");
}

TEST_P(on_system, wordcount_folds_and_normalises_any_script) {
    EXPECT_EQ(count("Straße STRASSE caf\u00e9 CAFE\u0301 Мир мир हिन्दी 東京 ٤٢"),
              "words: 9 distinct: 6 2 strasse 2 caf\u00e9 2 мир 1 हिन्दी 1 東京 1 ٤٢");
    EXPECT_EQ(count("co\u00adop coop\u200bcoop \u2764\ufe0f"), "words: 3 distinct: 1 3 coop");
}

TEST_P(on_system, wordcount_keeps_inner_apostrophes) {
    EXPECT_EQ(count("don't Don’t 'dogs' ‘dogs’ dogs''dogs'"),
              "words: 6 distinct: 2 4 dogs 2 don't");
    EXPECT_EQ(count("don´t don`t donʼt"), "words: 3 distinct: 1 3 don't");
}

TEST_P(on_system, wordcount_takes_any_separators_and_no_words) {
    EXPECT_EQ(count("\ufeffone\r\ntwo\0one\u00a0two\tone"s), "words: 5 distinct: 2 3 one 2 two");
    EXPECT_EQ(count(""), "words: 0 distinct: 0");
    EXPECT_EQ(count("... '\n"), "words: 0 distinct: 0");
    EXPECT_EQ(report("echo to to | weft-wordcount /dev/stdin"),
              "words: 2\ndistinct: 1\n        2 to\n");
}

TEST_P(on_system, wordcount_compares_long_words_to_the_end) {
    const std::string stem(30'000, 'x');
    EXPECT_EQ(count(stem + "a " + stem + "b " + stem + "b", "--top 1"),
              "words: 3 distinct: 2 2 " + stem + "b");
}

TEST_P(on_system, wordcount_separates_words_whose_hashes_collide) {
    // Each pair collides under the first seed, in a text of fewer than 16 words.
    EXPECT_EQ(count("transformation transformations"),
              "words: 2 distinct: 2 1 transformation 1 transformations");
    EXPECT_EQ(count("alone language alone language alone language alone language language"),
              "words: 9 distinct: 2 5 language 4 alone");
}

TEST_P(on_system, wordcount_counts_a_large_text) {
    std::string text;
    for (int i = 0; i < 300'000; ++i)
        text += std::to_string(i % 100'000) + (i % 3 == 0 ? "x é\n" : "x ");
    for (const std::string encoding : {"", " --encoding UTF-8"})
        EXPECT_EQ(count(text, "--top 3" + encoding),
                  "words: 400000 distinct: 100001 100000 é 3 0x 3 1x");
}

TEST_P(on_system, wordcount_converts_a_named_encoding) {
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

// bfs

TEST_P(on_system, bfs_searches_a_graph_with_hubs_and_lone_vertices) {
    EXPECT_THAT(report("weft-bfs --vertices 5000 --edges 9000 --seed 3"),
                StartsWith("vertices: 5000\nedges: 9000\nreached: 4166\n"));
    EXPECT_THAT(report("weft-bfs --edges 0"), EndsWith("reached: 1\ngreatest depth: 0\n"));
    expect_refusal("weft-bfs --vertices 0", "--vertices must be at least 1");
}

// mpi-sort

TEST_F(sandbox, mpi_sort_spreads_a_frequent_key_over_the_ranks) {
    EXPECT_THAT(run("weft-mpi-sort --keys 1000 --backend cpu").out,
                StartsWith("rank 0 on cpu has 1000 keys, from 0 to 4"));
    const std::string launcher = WEFT_LAUNCH;
    if (launcher.empty()) GTEST_SKIP() << "this build has no MPI";
    const outcome shared = run(launcher + " 4 weft-mpi-sort --keys 1000 --backend cpu");
    EXPECT_EQ(shared.status, 0);
    EXPECT_THAT(shared.out, HasSubstr("rank 1 on cpu has 250 keys, from 0 to 0\n"));
}

// query

TEST_P(on_system, query_totals_few_regions_many_and_none) {
    EXPECT_THAT(report("weft-query --orders 9000 --customers 700 --regions 3"),
                ContainsRegex("^regions: 3\nregion 0: [1-9][0-9]* orders, [1-9]"));
    EXPECT_THAT(report("weft-query --orders 50000 --customers 9000 --regions 4000000000"),
                ContainsRegex("^regions: [1-9][0-9]{3}\n"));
    EXPECT_EQ(report("weft-query --orders 100 --customers 10 --days 0"), "regions: 0\n");
    expect_refusal("weft-query --regions 0", "must be at least 1");
}

// bvh and nbody

TEST_P(on_system, bvh_draws_the_spheres_that_its_rays_hit) {
    const std::string out = report("weft-bvh out.png --spheres 1001 --width 61 --height 47");
    EXPECT_THAT(out, StartsWith("spheres: 1001\nrays: 2867\nchecked: 2867\nhits: "));
    const rows picture = draw_png(read("out.png"));
    ASSERT_EQ(picture.size(), 47u);
    EXPECT_EQ(picture.front(), std::string(61, '.'));
    const int hits = std::stoi(out.substr(out.rfind(' ')));
    EXPECT_NEAR(hits, 880, 2); // a ray may graze a sphere
}

TEST_P(on_system, bvh_takes_one_sphere_and_equal_morton_codes) {
    for (const std::string count : {"1", "2", "100000"})
        EXPECT_THAT(report("weft-bvh --width 24 --height 24 --seed 5 --spheres " + count),
                    ContainsRegex("checked: 576\nhits: [1-9]"));
}

TEST_F(sandbox, bvh_refuses_an_empty_scene_and_a_file_that_it_cannot_write) {
    expect_refusal("weft-bvh --spheres 0", "must be at least 1");
    expect_refusal("weft-bvh --height 0", "must be at least 1");
    expect_refusal("weft-bvh missing/out.png", "missing/out.png");
}

TEST_P(on_system, nbody_moves_bodies_that_fill_no_whole_tile) {
    EXPECT_THAT(report("weft-nbody --bodies 777 --steps 3 --seed 2"),
                ContainsRegex("^bodies: 777\nsteps: 3\nkinetic energy: [0.]*[1-9]"));
    EXPECT_THAT(report("weft-nbody --bodies 1"), StartsWith("bodies: 1\nsteps: 10\n"));
}

// shader

TEST_F(sandbox, shader_checks_three_shaders_against_the_portable_versions) {
    const outcome result = run("weft-shader");
    if (result.status == 127 || result.err.starts_with("weft-shader: vulkan is unavailable"))
        GTEST_SKIP() << result.err;
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out, EndsWith("collatz, from GLSL source: 65535 numbers match\n"
                                     "fibonacci, from a SPIR-V file: 32 numbers match\n"
                                     "labelling, in three passes: 777 x 333 pixels match\n"));
    EXPECT_THAT(run("weft-shader --width 1 --height 5").out, EndsWith("1 x 5 pixels match\n"));
    expect_refusal("weft-shader --backend cpu", "shaders run on vulkan");
    expect_refusal("weft-shader --spirv missing.spv", "missing.spv: No such file");
}

// All of them

const rows commands = {"weft-info",
                       "weft-collatz",
                       "weft-fibonacci",
                       "weft-ccl",
                       "weft-wordcount /dev/null",
                       "weft-bfs --vertices 9 --edges 9",
                       "weft-query --orders 9 --customers 9",
                       "weft-bvh --spheres 9 --width 9 --height 9",
                       "weft-nbody --bodies 9"};

TEST_F(sandbox, all_give_help) {
    for (const std::string& command : commands) {
        const std::string program = command.substr(0, command.find(' '));
        const outcome result = run(program + " --help");
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, HasSubstr("Usage: " + program));
        EXPECT_THAT(result.out, HasSubstr("--backend"));
    }
}

TEST_F(sandbox, all_refuse_unknown_systems_and_options) {
    for (const std::string& command : commands) {
        expect_refusal(command + " --backend abacus", "no system named \"abacus\"");
        expect_refusal("WEFT_BACKEND=abacus " + command, "no system named \"abacus\"");
        expect_refusal(command + " --loudly", "--loudly");
    }
}

TEST_F(sandbox, all_fail_when_their_output_is_lost) {
    for (const std::string& command : commands)
        expect_refusal(command + " >/dev/full", "cannot write to standard output");
}

TEST(checking, a_mismatch_fails_the_program) {
    const auto body = [](example::command_line&) { example::check(1, 2); };
    std::string name = "example";
    char* arguments = name.data();
    EXPECT_EXIT(std::_Exit(example::command_line::run(1, &arguments, body)),
                testing::ExitedWithCode(1), "differs from a serial loop");
}

TEST_F(sandbox, numbers_are_whole_and_within_their_limits) {
    for (const std::string count : {"95", "-1", "3.5", "many", "99999999999999999999"})
        expect_refusal("weft-fibonacci --count " + count, "not a whole number from 0 to 94");
}

} // namespace
