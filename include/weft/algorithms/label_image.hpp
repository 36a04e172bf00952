// Connected components of an image.
//
// The nodes of the forest are runs of pixels. Where they touch is found 32 pixels at a time, and
// only the first and the last step visit single pixels.
#pragma once

#include <weft/algorithms/image_runs.hpp>
#include <weft/algorithms/union_find.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>

namespace weft {

/// Whether pixels touch at their edges only, or at their corners too.
enum class connectivity { four = 4, eight = 8 };

namespace detail {

/// The pixels of a word at which a run begins to touch one in the row above.
template <class Bits>
struct contacts {
    Bits straight, to_left, to_right;
};

template <class System, class Label>
struct run_forest {
    bit_image<System, Label> image;
    run_numbers<System, Label> runs;
    forest<System, Label> trees;
    bool corners;

    template <class U>
    WEFT_HD contacts<lane<std::uint32_t, U>> contacts_in(const U& word) const {
        const Label width = image.width;
        const auto here = image.before(word, 0), up = image.before(word, width);
        const auto left = here & ~load(runs.starts, word);
        const auto up_left = up << 1 | image.before(U(word - 1), width) >> 31;
        // A set pixel to the left has seen to `up_left`, and so to `up` beside it.
        if (!corners) return {here & up & ~(left & up_left), 0u, 0u};
        return {here & up & ~left, here & ~up & ~left & up_left & ~image.row_starts(U(word * 32)),
                here & ~up & image.before(word, width - 1) & ~image.row_starts(U(word * 32 + 1))};
    }
};

/// Hangs each run under the first that it touches straight above, within the word in which it
/// starts. That takes no atomics, and is all that most runs need. Returns the contacts that it
/// used.
template <class System, class Label>
struct plant_runs : run_forest<System, Label> {
    using is_lanewise = void;
    pointer<System, Label> first_pixels;

    template <class U>
    WEFT_HD auto operator()(const U& word) const {
        const auto straight = this->contacts_in(word).straight;
        lane<std::uint32_t, U> starts = load(this->runs.starts, word), used = 0u;
        U run = load(this->runs.earlier, word);
        while_([&] { return starts != 0u; },
               [&] {
                   run += 1;
                   const auto start = starts & (0u - starts);
                   starts ^= start;
                   const auto touching = straight & ((starts & (0u - starts)) - start);
                   U parent = run;
                   if_(touching != 0u, [&] {
                       parent =
                           this->runs.at(U(word * 32 + countr_zero(touching) - this->image.width));
                   });
                   used |= touching & (0u - touching);
                   store(this->trees.parents, run, parent);
                   store(first_pixels, run, word * 32 + countr_zero(start));
               });
        return used;
    }
};

template <class System, class Label>
struct unite_runs : run_forest<System, Label> {
    using is_lanewise = void;
    pointer<System, const std::uint32_t> used;

    template <class U>
    WEFT_HD void operator()(const U& word) const {
        auto open = this->contacts_in(word);
        open.straight &= ~load(used, word);
        while_([&] { return (open.straight | open.to_left | open.to_right) != 0u; },
               [&] {
                   const auto is_straight = open.straight != 0u,
                              is_left = !is_straight && open.to_left != 0u;
                   const auto kind = select(is_straight, open.straight,
                                            select(is_left, open.to_left, open.to_right));
                   const auto rest = kind & (kind - 1u);
                   open.to_right = select(is_straight || is_left, open.to_right, rest);
                   open.to_left = select(is_left, rest, open.to_left);
                   open.straight = select(is_straight, rest, open.straight);
                   const U pixel = word * 32 + countr_zero(kind);
                   const U above =
                       pixel - this->image.width + select(is_straight, 0, select(is_left, -1, 1));
                   this->trees.unite(this->runs.at(pixel), this->runs.at(above));
               });
    }
};

template <class System, class Label>
struct label_of_pixel {
    using is_lanewise = void;
    run_numbers<System, Label> runs;
    pointer<System, const Label> of_run;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& index_and_pixel) const {
        const auto& [index, pixel] = index_and_pixel;
        return select(pixel != 0, load(of_run, weft::max(runs.at(index), Label{0})), Label{-1});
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

    const auto out = detail::view_of<System>(labels);
    const std::size_t n = std::size(pixels);
    if (width == 0 ? n != 0 : n % width != 0 || n / width != height)
        throw invalid_argument(detail::message("label_image: ", n, " pixels are not an image of ",
                                               width, " x ", height));
    detail::require_same_size("label_image", "the image", n, "labels", out.size());
    detail::require_labels_fit<label>(n);
    if (n == 0) return 0;

    const pointer<System, const pixel> in = detail::view_of<System>(pixels);
    const counting_iterator<label> indices(0);
    const std::size_t words = (n + 31) / 32;
    allocation<System, std::uint32_t> bits(words), starts(words), used(words);
    allocation<System, label> earlier(words);
    const detail::bit_image<System, label> image{bits, static_cast<label>(width)};
    par::transform(indices, words, bits.begin(),
                   detail::pack_pixels<System, pixel, label>{in, static_cast<label>(n - 1)});
    par::transform(indices, words, starts.begin(), detail::find_run_starts<System, label>{image});
    const transform_iterator counts(starts.begin(), detail::count_bits{});
    par::exclusive_scan(counts, words, earlier.begin(), -1, std::plus<>{});
    const auto runs = static_cast<std::size_t>(par::reduce(counts, words, label{0}, std::plus<>{}));
    if (runs == 0) {
        par::fill(out.begin(), n, -1);
        return 0;
    }

    // Until the last step, the labels have room for each run's first pixel.
    allocation<System, label> parents(runs);
    const detail::run_forest<System, label> all{
        image, {starts, earlier}, {parents}, touching == connectivity::eight};
    par::transform(indices, words, used.begin(), detail::plant_runs<System, label>{all, out});
    par::for_each(static_cast<label>(words), detail::unite_runs<System, label>{all, used});
    const std::size_t components = detail::finish_labels(all.trees.parents);
    par::transform(parents.begin(), runs, parents.begin(), detail::fetch<System, label>{out});
    par::transform(zip_iterator(indices, in.begin()), n, out.begin(),
                   detail::label_of_pixel<System, label>{all.runs, parents});
    return components;
}

} // namespace weft
