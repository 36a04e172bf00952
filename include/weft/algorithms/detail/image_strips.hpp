// Labelling an image on the host: each thread joins the runs of a strip with no atomics, and only
// the seams between strips share the forest.
#pragma once

#include <weft/algorithms/detail/run_forest.hpp>
#include <weft/algorithms/detail/union_find.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::detail {

/// In a form that compilers turn into vector code.
template <class Pixel>
struct pack_pixels_at_once {
    const Pixel* pixels;
    std::size_t n;

    std::uint32_t operator()(std::size_t word) const {
        const Pixel* const first = pixels + 32 * word;
        std::uint8_t flags[32] = {};
        const auto test = [&](std::size_t count) {
            for (std::size_t k = 0; k < count; ++k)
                flags[k] = first[k] != Pixel{0} ? 1 : 0;
        };
        n - 32 * word >= 32 ? test(32) : test(n - 32 * word);

        // The product gathers the low bits of eight bytes in the highest.
        constexpr std::uint64_t gather =
            std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
        std::uint32_t bits = 0;
        for (unsigned k = 0; k < 32; k += 8) {
            std::uint64_t eight = 0;
            std::memcpy(&eight, flags + k, sizeof eight);
            bits |= static_cast<std::uint32_t>(eight * gather >> 56) << k;
        }
        return bits;
    }
};

template <class System, class Label>
class image_strips {
public:
    image_strips(const run_forest<System, Label>& all, pointer<System, Label> out)
        : all_{{as_scalars(all.image.words), all.image.width},
               {as_scalars(all.runs.starts), as_scalars(all.runs.earlier)},
               {as_scalars(all.trees.parents)},
               all.corners},
          out_(out), first_pixels_(all.trees.parents.size()) {}

    std::size_t label() {
        for_each_strip([&, this](Label first, Label end) { join_within(first, end); });
        for_each_strip([&, this](Label first, Label end) { join_seam(first, end); });
        for_each_strip([&, this](Label first, Label end) { paint(first, end); });
        const auto parents = all_.trees.parents;
        return count_roots(pointer<System, Label>(parents.data(), parents.size()));
    }

private:
    // Seams cost atomics, so a strip is many times as long, unless that would leave threads idle.
    static constexpr std::size_t least_strip_words = 4096, seams_in_a_strip = 32, least_strips = 32;

    template <class T>
    static pointer<scalar_side<System>, T> as_scalars(pointer<System, T> view) {
        return {view.data(), view.size()};
    }

    template <class F>
    void for_each_strip(F f) const {
        const std::size_t words = all_.image.words.size();
        const std::size_t strip = std::max(
            least_strip_words, std::min(seams_in_a_strip * seam_words(), words / least_strips));
        parallel<System>::for_each(divide_up(words, strip), [=](std::size_t k) {
            f(static_cast<Label>(k * strip),
              static_cast<Label>(std::min(k * strip + strip, words)));
        });
    }

    /// A run of an earlier strip reaches less than a row into this one, and touches the next row.
    std::size_t seam_words() const { return static_cast<std::size_t>(all_.image.width) / 16 + 2; }

    void join_within(Label first, Label end) {
        const run_forest<scalar_side<System>, Label> all = all_;
        Label* const parents = all.trees.parents.data();
        Label* const first_pixels = first_pixels_.data();
        const auto root = [&](Label run) {
            for (run = parents[run]; parents[run] != run;)
                run = parents[run] = parents[parents[run]];
            return run;
        };
        const Label first_run = load(all.runs.earlier, first) + 1;
        Label next_run = first_run;
        for (Label word = first; word < end; ++word) {
            for (std::uint32_t starts = load(all.runs.starts, word); starts != 0;
                 starts &= starts - 1, ++next_run) {
                parents[next_run] = next_run;
                first_pixels[next_run] = word * 32 + std::countr_zero(starts);
            }
            all.for_each_contact(word, all.contacts_in(word), [&](Label run, Label above) {
                if (above < first_run) return;
                const Label a = root(run), b = root(above);
                parents[std::max(a, b)] = std::min(a, b);
            });
        }
        for (Label run = first_run; run < next_run; ++run)
            parents[run] = parents[parents[run]];
    }

    void join_seam(Label first, Label end) const {
        if (first == 0) return;
        end = std::min(end, first + static_cast<Label>(seam_words()));
        for (Label word = first; word < end; ++word)
            all_.unite_contacts(word, all_.contacts_in(word));
    }

    /// Each change of label paints 32 pixels, and the next paints over those that were too many.
    void paint(Label first, Label end) const {
        const run_forest<scalar_side<System>, Label> all = all_;
        Label* const out = out_.data();
        const Label* const first_pixels = first_pixels_.data();
        const std::size_t limit = std::min(32 * static_cast<std::size_t>(end), out_.size());
        for (Label word = first; word < end; ++word) {
            const auto paint_from = [&](int place, Label label) {
                const std::size_t pixel = 32 * static_cast<std::size_t>(word) + place;
                if (pixel + 32 <= limit)
                    std::fill_n(out + pixel, 32, label);
                else if (pixel < limit)
                    std::fill(out + pixel, out + limit, label);
            };
            const std::uint32_t bits = load(all.image.words, word),
                                starts = load(all.runs.starts, word);
            Label run = load(all.runs.earlier, word) + ((bits & ~starts & 1) != 0 ? 0 : 1);
            paint_from(0, -1);
            for (std::uint32_t open = starts | (bits & 1); open != 0; open &= open - 1, ++run) {
                const int start = std::countr_zero(open);
                paint_from(start,
                           first_pixels[all.trees.root(atomic_load(all.trees.parents, run))]);
                paint_from(start + std::countr_one(bits >> start), -1);
            }
        }
    }

    run_forest<scalar_side<System>, Label> all_;
    pointer<System, Label> out_;
    allocation<System, Label> first_pixels_;
};

} // namespace weft::detail
