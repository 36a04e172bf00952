// PNG files of every kind, made from their samples.
#pragma once

#include <gtest/gtest.h>
#include <png.h>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

struct png_kind {
    int colour_type = PNG_COLOR_TYPE_GRAY;
    int depth = 8;
    std::vector<int> set = {255}; ///< The samples of a pixel drawn as '#'.
    std::vector<int> clear = {0}; ///< The samples of any other.
    std::function<void(png_structp, png_infop)> add_chunks = [](png_structp, png_infop) {};
};

/// The bytes of a PNG with these rows.
inline std::string encode_png(const std::vector<std::string>& rows, const png_kind& kind = {},
                              int interlace = PNG_INTERLACE_NONE) {
    std::vector<std::vector<png_byte>> samples;
    std::vector<png_bytep> row_starts;
    for (const std::string& row : rows) {
        auto& line = samples.emplace_back();
        for (const char pixel : row) {
            for (const int sample : pixel == '#' ? kind.set : kind.clear) {
                if (kind.depth == 16) line.push_back(static_cast<png_byte>(sample >> 8));
                line.push_back(static_cast<png_byte>(sample));
            }
        }
        row_starts.push_back(line.data());
    }

    std::string bytes;
    const auto append = [](png_structp to, png_bytep from, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(to))->append(from, from + count);
    };
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, rows[0].size(), rows.size(), kind.depth, kind.colour_type, interlace,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    kind.add_chunks(png, info);
    png_set_rows(png, info, row_starts.data());
    png_write_png(png, info, PNG_TRANSFORM_PACKING, nullptr);
    png_destroy_write_struct(&png, &info);
    return bytes;
}

/// The rows of a PNG, with '.' for black and a letter for each other colour as it appears.
inline std::vector<std::string> draw_png(const std::string& bytes) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
    image.format = PNG_FORMAT_RGB;
    std::string samples(PNG_IMAGE_SIZE(image), '\0');
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr));

    std::map<std::string, char> letters{{std::string(3, '\0'), '.'}};
    std::vector<std::string> rows(image.height);
    for (std::size_t i = 0; i < samples.size() / 3; ++i) {
        const auto next = static_cast<char>('a' + letters.size() - 1);
        rows[i / image.width] += letters.try_emplace(samples.substr(3 * i, 3), next).first->second;
    }
    return rows;
}
