// Which pairs are worth comparing.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Something about a field that two records can share.
struct key_part {
    enum part_kind : std::uint8_t { whole, prefix, key, word, neighbour, end };

    std::string field;
    part_kind kind = whole;
    unsigned length = 0;

    key_part(const char* name) : field(name) {}
    key_part(std::string name, part_kind what = whole, unsigned characters = 0)
        : field(std::move(name)), kind(what), length(characters) {}

    static key_part prefix_of(std::string name, unsigned characters) {
        return {std::move(name), prefix, characters};
    }
    /// Its first or its last characters. One slip leaves either of them as it was.
    static key_part end_of(std::string name, unsigned characters) {
        return {std::move(name), end, characters};
    }
    /// What `level::same_key` compares: for a name, its sound.
    static key_part key_of(std::string name) { return {std::move(name), key}; }
    /// Any of a value's four rarest words or aliases, among those that other records have too.
    static key_part word_of(std::string name) { return {std::move(name), word}; }
    /// A text, or any of the few that are most like it, by the field's levels of `cosine`.
    static key_part neighbour_of(std::string name) { return {std::move(name), neighbour}; }

    std::string label() const {
        if (kind == whole) return field;
        if (kind == neighbour) return "neighbour of " + field;
        return kind == prefix || kind == end
                   ? detail::message(kind == end ? "end " : "prefix ", length, " of ", field)
                   : (kind == key ? "key of " : "word of ") + field;
    }
};

/// The records that share all of these form a block, and each pair in a block is a candidate.
using blocking_rule = std::vector<key_part>;

struct blocking {
    /// None for automatic rules: each field, each pair of fields, and the words of long text.
    std::vector<blocking_rule> rules{};
    /// The largest blocks are dropped until the rest have at most this many pairs. With 0,
    /// automatic rules get `default_budget`, and your own have no limit.
    std::uint64_t max_pairs = 0;
    /// Blocks of more records than this are dropped; 0 for no limit.
    std::size_t max_block = 0;

    /// A pair counts for each rule that finds it, so the budget grows with the rules, and with the
    /// number of copies in which records usually come.
    static std::uint64_t default_budget(std::size_t records, std::size_t rules,
                                        std::size_t copies = 1) {
        namespace tuning = detail::tuning;
        const std::size_t per_rule =
            std::clamp<std::size_t>(copies, 3, tuning::most_copy_factor + 2) - 2;
        return tuning::free_pairs + records * (tuning::pairs_per_record + rules * per_rule);
    }
};

struct blocking_report {
    struct rule {
        std::string label;
        std::uint64_t pairs = 0; ///< In its kept blocks. Another rule may have some of them too.
        std::uint64_t dropped_blocks = 0;
        std::uint64_t dropped_pairs = 0;

        bool operator==(const rule&) const = default;
    };

    std::vector<rule> rules;
    std::size_t largest_block = 0; ///< Larger ones were dropped.

    bool operator==(const blocking_report&) const = default;
};

} // namespace weft::linkage
