// PNG files. Failures are exceptions that name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace example {

/// Pixels, row by row.
template <class Pixel>
struct picture {
    std::size_t width = 0, height = 0;
    std::vector<Pixel> pixels;
};

/// 1 where a pixel is neither black nor transparent, and 0 elsewhere. It judges the samples as they
/// are stored, at their full depth. A picture of more than `max_pixels` is refused.
picture<std::uint8_t> read_foreground(const std::string& path, std::size_t max_pixels);

/// Writes pixels of the form 0xRRGGBB. The file appears whole, or stays as it was.
void write_colours(const std::string& path, const picture<std::uint32_t>& colours);

} // namespace example
