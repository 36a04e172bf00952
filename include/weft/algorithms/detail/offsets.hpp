// The check of the offsets that cut a sequence into segments. Segment `s` has the elements from
// `offsets[s]` up to `offsets[s + 1]`, so there is one more offset than there are segments.
#pragma once

#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace weft::detail {

/// What sound offsets cover. It is all zeros if there are no segments.
struct segments_extent {
    std::size_t segments = 0;
    std::size_t first = 0, last = 0; ///< The first offset and the last.
    std::size_t longest = 0;
};

/// `offsets[i]` in 64 unsigned bits, where a negative one lies past the room of any input.
template <class Offsets, class Index>
WEFT_HD inline auto offset_at(const Offsets& offsets, const Index& i) {
    return cast<std::size_t>(read_element<engine_of<Index>>(offsets, i));
}

/// The length of a segment or, if its offsets are bad, the complement of its number. So the
/// greatest of these is the longest segment, or the first bad one.
struct length_or_fault {
    using is_lanewise = void;

    template <class Row>
    WEFT_HD auto operator()(const Row& row) const {
        const auto begin = cast<std::size_t>(std::get<1>(row)),
                   end = cast<std::size_t>(std::get<2>(row));
        return select(end < begin || end > std::size_t{PTRDIFF_MAX}, ~std::get<0>(row),
                      end - begin);
    }
};

/// Writes the number of segments, the first offset and the last.
template <class System, class Offsets>
struct note_extent {
    Offsets offsets;
    size_on<System> segments;
    pointer<System, std::size_t> count, first, last;

    template <class U>
    WEFT_HD void operator()(const U& zero) const {
        const U size = weft::load(segments);
        weft::store(count, 0, size);
        weft::store(first, 0, offset_at(offsets, zero));
        weft::store(last, 0, offset_at(offsets, size));
    }
};

/// It takes a few comparisons, and reads nothing.
template <class System, class Offsets>
void require_offsets(std::string_view call, const Offsets& offsets, size_on<System> segments) {
    static_assert(std::integral<value_of<Offsets>> && sizeof(value_of<Offsets>) <= 8,
                  "offsets are integers of at most 64 bits");
    if (segments.bound() == 0) return;
    // A negative size arrives as the greatest, which must not wrap around.
    require_room(call, "the sequence of offsets", offsets,
                 std::max(segments.bound(), segments.bound() + 1));
}

template <class System, class Offsets>
[[noreturn]] void refuse_segment(std::string_view call, const Offsets& offsets, std::size_t bad) {
    using number =
        std::conditional_t<std::is_signed_v<value_of<Offsets>>, std::int64_t, std::size_t>;
    const temporary<System, number> copied(2);
    parallel<System>::transform(offsets + static_cast<std::ptrdiff_t>(bad), 2,
                                copied.view().begin(), std::identity{});
    const auto pair = to_vector(copied.view());
    throw invalid_argument(message(call, ": offsets[", bad, "] is ", pair[0], " and offsets[",
                                   bad + 1, "] is ", pair[1],
                                   ", but offsets lie from 0 to 2^63 - 1 and do not fall"));
}

/// Reads the offsets once, and waits once. It throws `invalid_argument`, with the name `call`, if
/// one is negative or less than the one before. The caller checks its room against `last`.
template <class System, class Offsets>
segments_extent check_offsets(std::string_view call, const Offsets& offsets,
                              size_on<System> segments) {
    require_offsets(call, offsets, segments);
    if (segments.bound() == 0) return {};

    using number = returned<System, std::size_t>;
    number count(call), first(call), last(call), longest(call);
    const auto slot_of = [](number& x) { return pointer<System, std::size_t>(x.slot(), 1); };
    const counting_iterator<std::size_t> numbers(0);
    const zip_iterator rows(numbers, offsets, offsets + 1);
    parallel<System>::reduce(transform_iterator(rows, length_or_fault{}), segments, std::size_t{0},
                             maximum<>{}, slot_of(longest).begin());
    parallel<System>::for_each(numbers, 1,
                               note_extent<System, Offsets>{offsets, segments, slot_of(count),
                                                            slot_of(first), slot_of(last)});

    const segments_extent found{count.wait(), first.wait(), last.wait(), longest.wait()};
    if (found.longest > PTRDIFF_MAX) refuse_segment<System>(call, offsets, ~found.longest);
    return found.segments == 0 ? segments_extent{} : found;
}

} // namespace weft::detail
