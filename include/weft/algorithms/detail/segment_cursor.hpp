#pragma once

#include <weft/algorithms/detail/segment_path.hpp>
#include <weft/groups.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// One thread's walk over the segments that end in a stretch, which the threads take in turn.
/// Segments and places count from the start of the stretch, `from`. The offsets of `AtOnce`
/// segments are loaded together.
template <unsigned AtOnce, class Offsets, class Group>
struct segment_cursor {
    using U = lane<std::size_t, Group>;
    using number = lane<std::uint32_t, Group>;
    using word = std::conditional_t<(sizeof(value_of<Offsets>) > 4), std::size_t, std::uint32_t>;
    using offset = lane<word, Group>;

    const Offsets& offsets;
    const path_point<U>& from;
    const number& segments;
    number segment;
    /// It is at hand, so a tile within a long segment reads no offsets.
    number end = place_of(read(1));

    /// Calls `f(begin)` at each of this thread's segments that ends by `limit`.
    template <class F>
    WEFT_HD void walk(const number& limit, const F& f) {
        weft::while_([&] { return end <= limit; },
                     [&, this] {
                         auto begins = blank_items<offset, AtOnce>(), ends = begins;
                         unrolled<AtOnce>([&, this](unsigned k) {
                             begins[k] = read(0, k * Group::size());
                             ends[k] = read(1, (k + 1) * Group::size());
                         });
                         unrolled<AtOnce>([&, this](unsigned k) {
                             weft::if_(end <= limit, [&, this] {
                                 f(place_of(begins[k]));
                                 segment += Group::size();
                                 end = place_of(ends[k]);
                             });
                         });
                     });
    }

private:
    /// The begin (0) or the end (1) of a segment `ahead` of this one. Past the last segment, it is
    /// an offset before the stretch.
    WEFT_HD offset read(unsigned side, unsigned ahead = 0) const {
        offset found = cast<word>(from.index) - 1u;
        weft::if_(segment + ahead < segments, [&] {
            found = cast<word>(
                read_element<engine_of<U>>(offsets, from.segment + segment, ahead + side));
        });
        return found;
    }

    /// An offset before the stretch wraps around, and lies past all of its elements.
    WEFT_HD number place_of(const offset& found) const {
        return cast<std::uint32_t>(weft::min(found - cast<word>(from.index), word{UINT32_MAX}));
    }
};

} // namespace weft::detail
