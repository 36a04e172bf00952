// Connected components of an image.
//
// A scan links each pixel to the start of its run within the row. Runs are then united with those
// above them, once where two begin to touch rather than at every pixel.
#pragma once

#include <weft/algorithms/union_find.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace weft {

/// Whether pixels touch at their edges only, or at their corners too.
enum class connectivity { four = 4, eight = 8 };

namespace detail {

template <class System, class Pixel, class Label>
struct image_view {
    pointer<System, const Pixel> pixels;
    Label width;

    /// Whether the pixel `offset` places from `i` is foreground, where `exists`.
    template <class U, class Exists>
    WEFT_HD auto is_set(const U& i, Label offset, const Exists& exists) const {
        lane<bool, U> set = false;
        if_(exists, [&] { set = load(pixels, i + offset) != Pixel{0}; });
        return set;
    }
};

/// A pixel's own index, or 0 if it continues a run. The running maximum is the run's start.
template <class System, class Pixel, class Label>
struct run_start {
    using is_lanewise = void;
    image_view<System, Pixel, Label> image;

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        const auto follows_set = image.is_set(i, -1, i > 0);
        return select(follows_set && i % image.width > 0, Label{0}, i);
    }
};

template <class System, class Pixel, class Label>
struct unite_with_row_above {
    using is_lanewise = void;
    image_view<System, Pixel, Label> image;
    forest<System, Label> trees;
    bool corners;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        const Label width = image.width;
        const U column = i % width;
        const auto here = image.is_set(i, 0, true), up = image.is_set(i, -width, i >= width);
        const auto left = image.is_set(i, -1, i > 0) && column > 0;
        const auto up_left = image.is_set(i, -width - 1, i > width) && column > 0;

        // Where the pixel to the left is set, it has seen to `up_left`, and so to `up` beside it.
        const auto straight = up && !(left && (up_left || corners));
        const auto slanted = corners && !up && !left && up_left;
        if_(here && (straight || slanted),
            [&] { trees.unite(i, U(select(up, i - width, i - width - 1))); });
        if (corners) {
            const auto up_right = image.is_set(i, 1 - width, i >= width) && column < width - 1;
            if_(here && up_right && !up, [&] { trees.unite(i, U(i - width + 1)); });
        }
        if_(!here, [&] { store(trees.parents, i, -1); });
    }
};

} // namespace detail

/// Labels each non-zero pixel of a row-major image with the smallest index in its component, and
/// each zero pixel with -1. Returns the number of components. Labels are signed 32- or 64-bit
/// integers, as many as the pixels, and do not overlap them.
template <class System, range_on<System> Pixels, writable_range_on<System> Labels>
std::size_t label_image(const Pixels& pixels, std::size_t width, std::size_t height,
                        Labels&& labels, connectivity touching = connectivity::four) {
    using par = parallel<System>;
    using pixel = detail::range_value<const Pixels>;
    using label = detail::range_value<Labels>;
    static_assert(std::is_signed_v<label>, "the labels of an image are signed: background is -1");

    const auto parents = detail::view_of<System>(labels);
    const std::size_t n = std::size(pixels);
    if (width == 0 ? n != 0 : n % width != 0 || n / width != height)
        throw invalid_argument(detail::message("label_image: ", n, " pixels are not an image of ",
                                               width, " x ", height));
    detail::require_same_size("label_image", "the image", n, "labels", parents.size());
    detail::require_labels_fit<label>(n);
    if (n == 0) return 0;

    const detail::image_view<System, pixel, label> image{detail::view_of<System>(pixels),
                                                         static_cast<label>(width)};
    const transform_iterator starts(counting_iterator<label>(0),
                                    detail::run_start<System, pixel, label>{image});
    par::inclusive_scan(starts, n, parents.begin(), maximum{});
    par::for_each(static_cast<label>(n), detail::unite_with_row_above<System, pixel, label>{
                                             image, {parents}, touching == connectivity::eight});
    return detail::finish_labels(parents);
}

} // namespace weft
