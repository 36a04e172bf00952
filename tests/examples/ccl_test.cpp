#include "on_system.hpp"
#include "png_files.hpp"

#include <zlib.h>

#include <string>
#include <vector>

namespace {

using testing::EndsWith;
using rows = std::vector<std::string>;

const rows shapes = {"##..#....", "#..#..###", "......#.#", "###...###", "..#.#...."};
const rows four_connected = {"aa..b....", "a..c..ddd", "......d.d", "eee...ddd", "..e.f...."};
const rows eight_connected = {"aa..b....", "a..b..ccc", "......c.c", "ddd...ccc", "..d.e...."};

class ccl : public on_system {
protected:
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
};
ON_EACH_SYSTEM(ccl);

TEST_P(ccl, labels_the_grid) {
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

TEST_P(ccl, joins_corners_when_asked) {
    EXPECT_EQ(label(encode_png(shapes), "--connectivity 8"), "components: 5\n");
    EXPECT_EQ(draw_png(read("out.png")), eight_connected);
}

TEST_P(ccl, tells_the_darkest_pixels_from_black) {
    for (const int depth : {1, 2, 4, 8, 16})
        expect_shapes({PNG_COLOR_TYPE_GRAY, depth, {1}, {0}});
    expect_shapes({PNG_COLOR_TYPE_RGB, 8, {0, 0, 1}, {0, 0, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB, 16, {0, 256, 0}, {0, 0, 0}});
    const auto darken = [](png_structp png, png_infop info) { png_set_gAMA(png, info, 0.1); };
    expect_shapes({PNG_COLOR_TYPE_GRAY, 8, {1}, {0}, darken});
}

TEST_P(ccl, takes_only_alpha_zero_as_transparent) {
    expect_shapes({PNG_COLOR_TYPE_GRAY_ALPHA, 8, {1, 1}, {255, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB_ALPHA, 16, {1, 0, 0, 1}, {9, 9, 9, 0}});
    expect_shapes({PNG_COLOR_TYPE_RGB_ALPHA, 8, {9, 9, 9, 255}, {0, 0, 0, 255}});
}

TEST_P(ccl, reads_palettes_and_transparent_colours) {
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

TEST_P(ccl, takes_any_shape) {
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

} // namespace
