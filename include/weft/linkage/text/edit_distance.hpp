// Edit distance by Myers' bit vectors, with Hyyrö's term for transpositions.
//
// A word holds 32 cells of a column of the textbook matrix, as the signs of their differences. One
// block of `a` meets all of `b`, and leaves the differences along its last row for the next block.
// Under a limit it meets only the blocks near the diagonal, which is Ukkonen's band. The cells
// outside count as reached by insertions or deletions, so no distance comes out too small.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/text/text.hpp>

#include <cstdint>

namespace weft::linkage {

/// The fewest insertions, deletions and substitutions of characters that turn one text into the
/// other. With `transpositions`, swapping two neighbours counts as one too, if neither is edited
/// again.
struct levenshtein {
    bool transpositions = false;
    /// A greater distance comes out as some number above this. With a small limit, the time grows
    /// with the length of the texts, and not with its square.
    std::uint16_t limit = max_string_length;

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        const detail::u32 band = (limit + 31u) & ~31u;
        // A path within the limit crosses each row at most `limit + band` cells from its end.
        const detail::u32 hopeless = 2u * limit + band;
        const U a_size = a.size(), b_size = b.size();
        const U start = equal_start(a, b);
        U a_first = start, b_end = start, distance = 0u; // the last cell so far, and its value
        while_([&] { return a_first < a_size && distance <= hopeless; },
               [&, this] {
                   const U above_end = b_end;
                   b_end = weft::min(b_size, a_first + 32u + band);
                   distance += b_end - above_end;
                   const U b_first = weft::max(a_first, start + band) - band;
                   distance += descend(a, b, a_first, b_first, above_end, b_end);
                   a_first += 32u;
               });
        return distance + (b_size - b_end);
    }

private:
    template <class U>
    struct column {
        U rises = ~0u, falls = 0u; ///< Against the cell above.
        U level = 0u;              ///< Equal to the cell on the diagonal.
        U equal = 0u;              ///< The rows that held the last character.
    };

    /// The row above a block. Each step takes the lowest bits, and puts its own in at the top.
    template <class U>
    struct edge {
        U rises = ~0u, falls = 0u, may_swap = 0u;
    };

    /// The characters of the leading blocks that are equal, and so need no edit.
    template <class System, class U>
    WEFT_HD static U equal_start(const text<System, U>& a, const text<System, U>& b) {
        U start = 0u;
        if (a.table.scratch_words == 0) return start;
        U end = weft::min(a.size(), b.size());
        while_([&] { return start + 32u < end; },
               [&] {
                   const detail::block<System, U> own(a, start), other(b, start);
                   if_(own.differs(0u, other, 0u) == 0u, [&] { start += 32u; }, [&] { end = 0u; });
               });
        return start;
    }

    /// Fills in one block of rows from `b_first` to `b_end`, and returns what they add to the last
    /// column. The row above is known up to `above_end`.
    template <class System, class U>
    WEFT_HD U descend(const text<System, U>& a, const text<System, U>& b, const U& a_first,
                      U b_first, const U& above_end, const U& b_end) const {
        const U rows_left = a.size() - a_first;
        const detail::block<System, U> rows(a, a_first);
        column<U> cells;
        while_([&] { return b_first < b_end; },
               [&, this] {
                   const detail::block<System, U> characters(b, b_first);
                   const U count = weft::min(b_end - b_first, 32u), place = (b_first >> 5) * 3u;
                   edge<U> row;
                   if_(b_first < above_end, [&] {
                       row = {a.scratch(place), a.scratch(place + 1u), a.scratch(place + 2u)};
                   });
                   U j = 0u;
                   while_([&] { return j < count; },
                          [&, this] {
                              advance(cells, row, rows.equal_to(characters, j));
                              j += 1u;
                          });
                   if_(rows_left > 32u, [&] {
                       a.set_scratch(place, row.rises >> (32u - count));
                       a.set_scratch(place + 1u, row.falls >> (32u - count));
                       a.set_scratch(place + 2u, row.may_swap >> (32u - count));
                   });
                   b_first += 32u;
               });
        const U used = detail::low_bits(rows_left);
        return cast<detail::u32>(popcount(cells.rises & used) - popcount(cells.falls & used));
    }

    template <class U>
    WEFT_HD void advance(column<U>& cells, edge<U>& row, const U& equal) const {
        constexpr detail::u32 top = 0x80000000;
        const U seeds = equal | (row.falls & 1u), may_swap = ~cells.level & equal;
        const U swapped =
            (may_swap << 1 | (row.may_swap & 1u)) & cells.equal & (transpositions ? ~0u : 0u);
        const U level =
            (((seeds & cells.rises) + cells.rises) ^ cells.rises) | seeds | cells.falls | swapped;
        const U rises = cells.falls | ~(level | cells.rises), falls = level & cells.rises;
        const U rises_above = rises << 1 | (row.rises & 1u),
                falls_above = falls << 1 | (row.falls & 1u);
        cells = {falls_above | ~(level | rises_above), rises_above & level, level, equal};
        row = {row.rises >> 1 | (rises & top), row.falls >> 1 | (falls & top),
               row.may_swap >> 1 | (may_swap & top)};
    }
};

} // namespace weft::linkage
