// Brings the values of any records to one rank, as a dictionary of their own.
#pragma once

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

namespace weft::linkage::detail {

/// It fetches the records' entries, then each distinct value once, and then each of their words.
class fetched_values {
public:
    dictionary values;
    bulk<u32> entries; ///< For each field in turn, each wanted record's.

    /// `own_entries` are those of this rank's records in `own`, for each field in turn.
    fetched_values(const share& records, const lookup& owners, std::span<const u32> wanted,
                   const dictionary& own, std::span<const u32> own_entries, std::size_t fields)
        : own_(own) {
        const std::size_t n = wanted.size();
        const bulk<origin> cells =
            owners.get_rows<origin>(fields, [&, this](std::size_t r, std::size_t f) {
                return origin_of(own_entries[f * records.size() + r]);
            });
        const numbering wholes = distinct(cells);
        entries.resize(cells.size());
        for (std::size_t f = 0; f < fields; ++f)
            chunking{n}.for_each([&, this](std::size_t, std::size_t first, std::size_t end) {
                for (std::size_t r = first, k = r * fields + f; r < end; ++r, k += fields)
                    entries[f * n + r] = cells[k].own != no_entry ? wholes.of_item[k] : no_entry;
            });

        const ragged<origin> parts = add_values(nearest(cells, wholes));
        const numbering words = distinct(parts.items);
        add_values(nearest(parts.items, words));
        values.first_parts = tabulated<u32>(values.size() + 1, [&](std::size_t e) {
            return static_cast<u32>(parts.firsts[std::min(e, parts.size())]);
        });
        values.parts = tabulated<u32>(parts.items.size(), [&](std::size_t k) {
            return static_cast<u32>(parts.size() + words.of_item[k]);
        });
        weft::detail::on_host_threads(parts.size(), [&, this](std::size_t e) {
            std::sort(values.parts.data() + parts.firsts[e],
                      values.parts.data() + parts.firsts[e + 1]);
        });
    }

private:
    /// An entry as all ranks know it, and where one of them has it.
    struct origin {
        u32 shared, rank, own;
    };

    origin origin_of(u32 entry) const {
        return {own_.shared(entry), static_cast<u32>(own_.shared.ranks.rank()), entry};
    }

    static numbering distinct(std::span<const origin> all) {
        return numbering::of_keys(all.size(), [&](std::size_t k) { return all[k].shared; });
    }

    /// For each number, the origin on the nearest rank from this one on. So common values are asked
    /// of all ranks evenly, if of any other.
    bulk<origin> nearest(std::span<const origin> all, const numbering& numbers) const {
        const auto own_rank = static_cast<u32>(own_.shared.ranks.rank());
        bulk<origin> chosen = tabulated<origin>(
            numbers.firsts.size(), [&](std::size_t k) { return all[numbers.firsts[k]]; });
        for (std::size_t k = 0; k < all.size(); ++k)
            if (origin& best = chosen[numbers.of_item[k]];
                all[k].rank - own_rank < best.rank - own_rank)
                best = all[k];
        return chosen;
    }

    /// Appends those values, and returns their parts. A missing value is an empty one.
    ragged<origin> add_values(std::span<const origin> wanted) {
        const route asking(own_.shared.ranks, wanted.size(),
                           [&](std::size_t k) { return wanted[k].rank; });
        const bulk<u32> asked = asking.send([&](std::size_t k) { return wanted[k].own; });
        const auto is_there = [&](std::size_t k) { return asked[k] != no_entry; };
        const auto append = [](auto& to, const auto& more) {
            to.insert(to.end(), more.begin(), more.end());
        };
        values.characters.append(packed_strings(asking.answer_lists<char>([&, this](std::size_t k) {
            return is_there(k) ? own_.characters[asked[k]] : std::string_view();
        })));
        append(values.keys, asking.answer([&, this](std::size_t k) {
            return is_there(k) ? own_.keys[asked[k]] : 0;
        }));
        append(values.numbers, asking.answer_rows<i64>(3, [&, this](std::size_t k, std::size_t j) {
            return is_there(k) ? own_.numbers[3 * std::size_t{asked[k]} + j] : 0;
        }));
        const auto parts = ragged<u32>::of(asked.size(), [&, this](std::size_t k) {
            return is_there(k) ? own_.parts_of(asked[k]) : std::span<const u32>();
        });
        const bulk<origin> origins = tabulated<origin>(
            parts.items.size(), [&, this](std::size_t k) { return origin_of(parts.items[k]); });
        return asking.answer_lists<origin>([&](std::size_t k) {
            return std::span(origins).subspan(parts.firsts[k], parts[k].size());
        });
    }

    const dictionary& own_;
};

} // namespace weft::linkage::detail
