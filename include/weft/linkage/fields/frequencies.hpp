// How common each record's value of a field is.
//
// A pair's *crowd* is the number of other records that agree with it as closely. Strangers agree
// by chance in proportion to their crowd, and matches whatever it is.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/neighbours.hpp>
#include <weft/linkage/text/terms.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline bool weighs_by_frequency(const field& own) {
    return own.by_frequency && own.levels.front().test == level::is_equal;
}

inline bool has_cosines(const field& own) {
    return std::ranges::count(own.levels, level::has_cosine, &level::test) > 0;
}

/// What the pairs of a level reach, or for a level that is no cosine about do.
inline double cosine_of(const field& own, std::size_t level) {
    if (own.levels[level].test == level::has_other_numbers && level > 0) --level;
    const auto [test, amount] = std::pair(own.levels[level].test, own.levels[level].amount);
    if (test == level::has_cosine) return amount;
    if (level == 0) return 1;
    return test == level::is_abbreviated ? amount + tuning::cosine_above_abbreviated
                                         : 1 - tuning::cosine_per_edit * amount;
}

class field_frequencies {
public:
    double present = 0;       ///< The records that have a value.
    std::size_t distinct = 0; ///< Their values.
    /// Each record's *grade*, which stands for a crowd. With cosines it has one for each level.
    bulk<u32> grades;
    u32 grades_per_record = 1;
    bool takes_mean = false;         ///< Of the grades of a pair.
    std::vector<double> mean_crowds; ///< Of a record, at each level.

    // For a field with cosines.
    term_vectors texts;
    std::vector<u32> text_of; ///< Each record's.
    std::vector<u32> nearest; ///< For each text: itself, and its nearest others.

    field_frequencies() = default;

    /// `is_counted` leaves records out of all crowds. With `across`, a text's nearest others are
    /// those of other tables. It has the first record of each, and then the end.
    field_frequencies(const field& own, const dictionary& values, std::span<const u32> entries,
                      const std::vector<bool>& is_counted, std::span<const std::size_t> across)
        : mean_crowds(own.levels.size()) {
        if (has_cosines(own)) texts = term_vectors(number_texts(values, entries));
        const std::span<const u32> keys = has_cosines(own) ? text_of : entries;
        const entry_counts counts(keys, [&](std::size_t r) { return is_counted[r]; });
        present = static_cast<double>(counts.total);
        distinct = counts.distinct;
        if (has_cosines(own))
            grade_by_neighbours(search(own, counts, across), counts, own.levels.size());
        else
            grade_by_counts(keys, counts);
        for (double& sum : mean_crowds)
            sum /= std::max(present, 1.0);
    }

    /// Whether most texts have a close one, and add words to their nearest or leave some out.
    bool has_families() const {
        return !takes_mean && std::min(with_variants_, nested_) > present / 2;
    }

    /// Whether those are one text that was typed afresh for each mention, as an affiliation is.
    /// Some mentions then come out the same. Sequels and subsidiaries form families too, but never
    /// do.
    bool lists_variants() const {
        return has_families() && with_copies_ > tuning::least_copied * present;
    }

    std::size_t grade_count() const { return sizes_.size(); }

    /// A pair is as common as the more common of its values, of which the other may be a slip.
    /// The texts of linked tables take the mean, since their links also compete.
    u32 grade(record_pair pair, unsigned level) const {
        const std::size_t step = grades_per_record, place = step > 1 ? level : 0;
        if (takes_mean)
            return (grades[pair.left * step + place] + grades[pair.right * step + place]) / 2;
        return std::max(grades[pair.left * step + place], grades[pair.right * step + place]);
    }

    double crowd(u32 grade, unsigned level) const {
        return grades_per_record > 1 ? sizes_[grade]
                                     : std::max(sizes_[grade] - (level == 0 ? 2 : 1), 0.0);
    }

private:
    /// The grades are the distinct counts of values, in ascending order.
    void grade_by_counts(std::span<const u32> entries, const entry_counts& counts) {
        std::vector<u32> grade_of(static_cast<std::size_t>(present) + 1);
        double others = 0;
        for (const u32 count : counts.in_range) {
            grade_of[count] = 1;
            others += count * (count - 1.0);
        }
        std::ranges::fill(mean_crowds, others);
        for (u32 count = 1; count < grade_of.size(); ++count)
            if (grade_of[count] != 0) {
                grade_of[count] = static_cast<u32>(sizes_.size());
                sizes_.push_back(count);
            }
        grade_of[0] = 0;
        grades = tabulated<u32>(entries.size(), [&](std::size_t r) {
            return entries[r] != no_entry ? grade_of[counts[entries[r]]] : 0;
        });
    }

    /// Fills in `text_of`, and returns the distinct texts.
    std::vector<std::string_view> number_texts(const dictionary& values,
                                               std::span<const u32> entries) {
        std::vector<std::string_view> distinct;
        std::vector<u32> of_entry(values.size(), no_entry);
        for (const u32 entry : entries) {
            if (entry != no_entry && of_entry[entry] == no_entry) {
                of_entry[entry] = static_cast<u32>(distinct.size());
                distinct.push_back(values.characters[entry]);
            }
            text_of.push_back(entry != no_entry ? of_entry[entry] : no_entry);
        }
        return distinct;
    }

    /// Fills in `nearest`, and returns for each text in turn its crowd at each level.
    std::vector<float> search(const field& own, const entry_counts& counts,
                              std::span<const std::size_t> across) {
        takes_mean = !across.empty();
        std::vector<std::uint8_t> has_variant(texts.size()), is_nested(texts.size());
        constexpr u32 several = no_entry - 1;
        std::vector<u32> tables(texts.size(), across.empty() ? several : no_entry);
        for (u32 table = 0; table + 1 < across.size(); ++table)
            for (std::size_t r = across[table]; r < across[table + 1]; ++r)
                if (const u32 text = text_of[r]; text != no_entry)
                    tables[text] =
                        tables[text] == no_entry || tables[text] == table ? table : several;

        const std::size_t levels = own.levels.size();
        std::vector<float> crowds(texts.size() * levels);
        nearest.assign(texts.size() * tuning::blocked_neighbours, no_entry);
        find_neighbours(texts, [&](std::size_t text, std::span<const near_text> found) {
            for (std::size_t level = 0; level < levels; ++level) {
                const double least = cosine_of(own, level);
                double crowd = std::max(counts[text] - 1.0, 0.0);
                for (const near_text& other : found)
                    crowd += counts[other.text] * nearness(other.cosine, least);
                crowds[text * levels + level] = static_cast<float>(crowd);
            }
            if (!found.empty()) {
                has_variant[text] = found[0].cosine >= tuning::close_overlap ? 1 : 0;
                is_nested[text] =
                    texts.containment(text, found[0].text) >= tuning::least_containment ? 1 : 0;
            }
            u32* const chosen = &nearest[text * tuning::blocked_neighbours];
            chosen[0] = static_cast<u32>(text);
            for (std::size_t k = 0, n = 1; k < found.size() && n < tuning::blocked_neighbours; ++k)
                if (tables[text] == several || tables[text] != tables[found[k].text])
                    chosen[n++] = found[k].text;
        });
        texts.texts_with = {};
        for (std::size_t text = 0; text < texts.size(); ++text) {
            with_copies_ += counts[text] > 1 ? counts[text] : 0;
            with_variants_ += counts[text] * has_variant[text];
            nested_ += counts[text] * is_nested[text];
        }
        return crowds;
    }

    /// The grades are steps of half a bit.
    void grade_by_neighbours(std::span<const float> crowds, const entry_counts& counts,
                             std::size_t levels) {
        grades_per_record = static_cast<u32>(levels + 1);
        grades = filled(text_of.size() * grades_per_record, 0u);
        u32 last = 0;
        for (std::size_t r = 0; r < text_of.size(); ++r)
            for (std::size_t level = 0; level < levels && text_of[r] != no_entry; ++level) {
                // The other record of a pair is no part of its crowd.
                const double crowd = crowds[text_of[r] * levels + level] - 1;
                u32& grade = grades[r * grades_per_record + level];
                grade = static_cast<u32>(
                    std::lround(2 * std::log2(std::max(crowd / tuning::least_crowd, 1.0))));
                last = std::max(last, grade);
            }
        for (u32 grade = 1; grade <= last; ++grade)
            sizes_.push_back(tuning::least_crowd * std::exp2(grade / 2.0));
        for (std::size_t k = 0; k < crowds.size(); ++k)
            mean_crowds[k % levels] += counts[k / levels] * static_cast<double>(crowds[k]);
    }

    /// A text that falls short of a level still shows that strangers come near it.
    static double nearness(double cosine, double least) {
        return std::exp2(std::min(cosine - least, 0.0) / tuning::cosine_half_width);
    }

    // The records whose text others have too; whose nearest text is close; and is nested.
    double with_copies_ = 0, with_variants_ = 0, nested_ = 0;
    std::vector<double> sizes_{0}; // by grade
};

} // namespace weft::linkage::detail
