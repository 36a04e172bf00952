// One pass over a batch of pairs: it applies one measure to one field.
//
// A pair's *pattern* has four bits for each field, eight fields to a word. The first pass of a
// field sets its level, and each later one may lower it.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/sketch.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/table.hpp>
#include <weft/linkage/text/text.hpp>
#include <weft/parallel.hpp>

#include <cstddef>

namespace weft::linkage::detail {

inline constexpr std::size_t fields_per_word = 8;

inline std::size_t pattern_words(std::size_t fields) {
    return divide_up(fields, fields_per_word);
}

/// One field of a batch of pairs.
template <class System>
struct field_batch {
    table_view<System> table;
    field_sketches<System> sketches;
    input<System> left, right;
    pointer<System, u32> words; ///< Those of the patterns that hold this field.
    u32 shift;

    template <class U>
    WEFT_HD text<System, U> text_of(input<System> records, const U& pair) const {
        return {table, sketches.entry_of(U(load(records, pair))), pair};
    }

    template <class U>
    WEFT_HD sketch<U> sketch_of(input<System> records, const U& pair) const {
        return sketches[U(load(records, pair))];
    }

    /// Whether a pair has both values, and a level above `lowest`.
    template <class U>
    WEFT_HD lane<bool, U> is_above(const U& word, u32 lowest) const {
        const U level = word >> shift & 15u;
        return level > lowest && level != u32{missing_level};
    }

    template <class U>
    WEFT_HD void set_level(const U& pair, const U& word, const U& level) const {
        store(words, pair, (word & ~(15u << shift)) | level << shift);
    }
};

/// `test(a, b)` is a level, or `missing_level` for none. It is asked only where it could matter.
template <class System, class Test>
struct lower_level {
    using is_lanewise = void;
    field_batch<System> batch;
    u32 lowest; ///< The lowest level that the test gives.
    Test test;

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const U word = load(batch.words, pair);
        if_(batch.is_above(word, lowest), [&] {
            const U found = test(batch.text_of(batch.left, pair), batch.text_of(batch.right, pair));
            if_(found < (word >> batch.shift & 15u), [&] { batch.set_level(pair, word, found); });
        });
    }
};

template <class System, class Test>
struct flag_hopeful : lower_level<System, Test> {
    template <class U>
    WEFT_HD U operator()(const U& pair) const {
        const field_batch<System>& own = this->batch;
        U hopeful = 0u;
        const U word = load(own.words, pair);
        if_(own.is_above(word, this->lowest), [&] {
            hopeful =
                this->test.could_pass(own.sketch_of(own.left, pair), own.sketch_of(own.right, pair),
                                      U(word >> own.shift & 15u));
        });
        return hopeful;
    }
};

/// A slow test may have `could_pass(a, b, level)` on sketches, which most pairs fail. The others
/// are then gathered, so that they fill the lanes.
template <class System, class Test>
void run_pass(const field_batch<System>& batch, u32 lowest, const Test& test) {
    using par = parallel<System>;
    const auto n = static_cast<u32>(batch.words.size());
    const lower_level<System, Test> pass{batch, lowest, test};
    if constexpr (requires { typename Test::is_screened; }) {
        allocation<System, u32> flags(n), hopeful(n);
        par::transform(counting_iterator(0u), n, flags.begin(), flag_hopeful<System, Test>{pass});
        hopeful.resize(par::copy_flagged(counting_iterator(0u), n, hopeful.begin(), flags.begin()));
        par::for_each(input<System>(hopeful), pass);
    } else {
        par::for_each(n, pass);
    }
}

} // namespace weft::linkage::detail
