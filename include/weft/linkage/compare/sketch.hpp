// What a glance at a value shows.
//
// Most tests fail plainly, and a *sketch* of four words is enough to see that. A record's sketches
// lie together in a cache line or two, where the dictionary would take a line for each word.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/text/table.hpp>
#include <weft/linkage/text/text.hpp>

#include <cstddef>

namespace weft::linkage::detail {

/// The small numbers that share a sketch's last word.
struct sketch_traits {
    static constexpr u32 size = 0xff;      ///< The length, or this for any beyond.
    static constexpr u32 initial = 0xf00;  ///< The first character's number, modulo 16.
    static constexpr u32 key = 0x7f000;    ///< A hash of the key, or 0 for none.
    static constexpr u32 parts = 0x380000; ///< How many it has, or 7 for any more.
    static constexpr u32 initial_shift = 8, key_shift = 12, parts_shift = 19, grade_shift = 22;
    static constexpr u32 last_grade = 1023;
};

/// All bounds hold for values that are present.
template <class U>
struct sketch {
    U entry, letters, repeats, traits;

    WEFT_HD U size() const { return traits & u32{sketch_traits::size}; }

    /// At most this many characters of the two can be paired.
    WEFT_HD U most_shared(const sketch& other) const {
        return weft::min(size() - lacking_in(other), other.size() - other.lacking_in(*this));
    }

    WEFT_HD U fewest_edits(const sketch& other) const {
        return weft::max(size(), other.size()) - most_shared(other);
    }

    /// Their Jaro-Winkler similarity lies at least this far below 1, even with no transposition and
    /// the longest prefix. The margin covers any rounding.
    WEFT_HD lane<float, U> least_dissimilarity(const sketch& other) const {
        constexpr float margin = 1e-3f, boosted = 0.3f, most_boost = 0.4f;
        const auto real = [](const U& n) { return cast<float>(cast<i32>(n)); };
        const U a = size(), b = other.size();
        // The division need not wait for the counts of bits.
        const auto per_shared = real(a + b) / real(weft::max(3u * a * b, 1u));
        const auto by_jaro = (2.0f / 3 - margin) - real(most_shared(other)) * per_shared;
        const auto has_prefix = ((traits ^ other.traits) & u32{sketch_traits::initial}) == 0u;
        return select(
            weft::max(a, b) == u32{sketch_traits::size}, 0.0f,
            select(has_prefix & (by_jaro < boosted), by_jaro * (1 - most_boost), by_jaro));
    }

    WEFT_HD lane<bool, U> may_share_key(const sketch& other) const {
        const U key = traits & u32{sketch_traits::key};
        return (key != 0u) & (key == (other.traits & u32{sketch_traits::key}));
    }

    /// Of the one that has fewer.
    WEFT_HD U fewer_parts(const sketch& other) const {
        constexpr u32 mask = sketch_traits::parts;
        return weft::min(traits & u32{mask}, other.traits & u32{mask}) >>
               u32{sketch_traits::parts_shift};
    }

    /// Whether the other has all letters of one, as it must to have all its words or their starts.
    WEFT_HD lane<bool, U> may_be_within(const sketch& other) const {
        const U common = letters & other.letters;
        return (common == letters) | (common == other.letters);
    }

private:
    WEFT_HD U lacking_in(const sketch& other) const {
        return cast<u32>(popcount(letters & ~other.letters) + popcount(repeats & ~other.repeats));
    }
};

/// The sketches of one field.
template <class System, class Sketch = const sketch<u32>>
struct field_sketches {
    pointer<System, Sketch> all; ///< From the first record's on.
    u32 fields;

    /// `access(place)` for a record's, in a type that holds it.
    template <class U, class Access>
    WEFT_HD auto at(const U& record, const Access& access) const {
        if (all.size() <= UINT32_MAX) return access(U(record * fields));
        return access(cast<u64>(record) * fields);
    }

    template <class U>
    WEFT_HD sketch<U> operator[](const U& record) const {
        return at(record, [&](const auto& place) -> sketch<U> { return load(all, place); });
    }

    template <class U>
    WEFT_HD U entry_of(const U& record) const {
        return at(record,
                  [&](const auto& place) -> U { return load(all, place, &sketch<u32>::entry); });
    }
};

template <class System>
struct draw_sketch {
    using is_lanewise = void;
    table_view<System> table;
    input<System> entries, grades;
    field_sketches<System, sketch<u32>> sketches;
    u32 last_grade;

    template <class U>
    WEFT_HD void operator()(const U& record) const {
        const text<System, U> value{table, load(entries, record), record};
        sketch<U> made{value.entry, 0u, 0u, 0u};
        if_(value.entry != u32{no_entry}, [&] {
            const U key = value.key();
            made.letters = load(table.letters, value.entry);
            made.repeats = load(table.repeats, value.entry);
            made.traits =
                weft::min(value.size(), u32{sketch_traits::size}) |
                block<System, U>(value, 0u).initial() << u32{sketch_traits::initial_shift} |
                select(key == 0u, 0u, weft::max(key * 0x9e3779b1u >> 25, 1u))
                    << u32{sketch_traits::key_shift} |
                weft::min(value.end_part() - value.first_part(), 7u)
                    << u32{sketch_traits::parts_shift} |
                weft::min(load(grades, record), last_grade) << u32{sketch_traits::grade_shift};
        });
        sketches.at(record, [&](const auto& place) { store(sketches.all, place, made); });
    }
};

} // namespace weft::linkage::detail
