// How common each record's value of a field is.
//
// A pair's *crowd* is the number of other records that agree with it as closely. Strangers agree
// by chance in proportion to their crowd, and matches whatever it is.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/ranks/neighbours.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/table_layout.hpp>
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
    std::vector<u32> nearest; ///< For each text, the shared numbers of itself and its nearest.

    field_frequencies() = default;

    /// For this rank's `entries`, of the records from `first` on. `is_counted` leaves records out
    /// of all crowds. Where tables are linked, a text's nearest others are those of other tables.
    field_frequencies(const field& own, const dictionary& values, std::span<const u32> entries,
                      const std::vector<bool>& is_counted, const table_layout& tables,
                      std::size_t first)
        : mean_crowds(own.levels.size()) {
        const auto count = [&, this](std::span<const u32> keys, const shared_numbers& shared) {
            entry_counts counts(keys, shared, [&](std::size_t r) { return is_counted[r]; });
            present = static_cast<double>(counts.total);
            distinct = counts.distinct;
            return counts;
        };
        if (has_cosines(own)) {
            const bulk<u32> of_text = number_texts(values, entries);
            const shared_numbers numbers(values.shared.ranks, of_text.size(),
                                         [&](std::size_t k) { return values.shared(of_text[k]); });
            const distinct_texts found =
                describe(count(text_of, numbers), numbers, of_text.size(), tables, first);
            texts = term_vectors(
                tabulated<std::string_view>(
                    of_text.size(), [&](std::size_t k) { return values.characters[of_text[k]]; }),
                found.counted, found.all);
            takes_mean = tables.links_only;
            grade_by_neighbours(search(own, found), found, own.levels.size());
        } else {
            grade_by_counts(entries, count(entries, values.shared), values.shared.ranks);
        }
        for (double& sum : mean_crowds)
            sum /= std::max(present, 1.0);
    }

    /// The same grades, with room for those of `n` other records.
    field_frequencies for_window(std::size_t n) const {
        field_frequencies made;
        made.present = present;
        made.grades_per_record = grades_per_record;
        made.takes_mean = takes_mean;
        made.sizes_ = sizes_;
        made.grades.resize(n * grades_per_record);
        return made;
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
    static constexpr u32 several_tables = no_entry - 1;

    struct distinct_texts {
        std::vector<text_facts> facts;
        bulk<u32> counted; ///< Those that no earlier rank has.
        share all;
    };

    /// The grades are the distinct counts of values, in ascending order.
    void grade_by_counts(std::span<const u32> entries, const entry_counts& counts,
                         const communicator& ranks) {
        std::vector<u32> grade_of(tuning::tabled_counts), seen;
        u64 others = 0;
        counts.for_each([&](u32, u32 count) {
            if (count >= tuning::tabled_counts || std::exchange(grade_of[count], 1) == 0)
                seen.push_back(count);
            others += u64{count} * (count - 1);
        });
        std::ranges::fill(mean_crowds, static_cast<double>(sum_over(ranks, others)));
        bulk<u32> all = gathered(ranks, seen);
        std::ranges::sort(all);
        sizes_.insert(sizes_.end(), all.begin(), std::unique(all.begin(), all.end()));
        for (u32 grade = 0; grade < sizes_.size() && sizes_[grade] < tuning::tabled_counts; ++grade)
            grade_of[static_cast<std::size_t>(sizes_[grade])] = grade;
        grades = tabulated<u32>(entries.size(), [&, this](std::size_t r) {
            const u32 count = entries[r] != no_entry ? counts[entries[r]] : 0;
            return count < tuning::tabled_counts
                       ? grade_of[count]
                       : static_cast<u32>(std::ranges::lower_bound(sizes_, count) - sizes_.begin());
        });
    }

    /// Fills in `text_of`, and returns the entry of each text.
    bulk<u32> number_texts(const dictionary& values, std::span<const u32> entries) {
        bulk<u32> of_text;
        std::vector<u32> of_entry(values.size(), no_entry);
        for (const u32 entry : entries) {
            if (entry != no_entry && of_entry[entry] == no_entry) {
                of_entry[entry] = static_cast<u32>(of_text.size());
                of_text.push_back(entry);
            }
            text_of.push_back(entry != no_entry ? of_entry[entry] : no_entry);
        }
        return of_text;
    }

    distinct_texts describe(const entry_counts& counts, const shared_numbers& numbers,
                            std::size_t n, const table_layout& tables, std::size_t first) const {
        const auto either = [](u32 a, u32 b) {
            return a == no_entry || a == b ? b : several_tables;
        };
        bulk<u32> table = filled(n, tables.links_only ? no_entry : several_tables);
        for (std::size_t r = 0; r < text_of.size() && tables.links_only; ++r)
            if (const u32 text = text_of[r]; text != no_entry)
                table[text] = either(table[text], static_cast<u32>(tables.table_of(first + r)));
        const meeting equal(numbers.ranks, n,
                            [&](std::size_t k) { return numbers(static_cast<u32>(k)); });
        table = equal.fold([&](std::size_t k) { return table[k]; }, either);
        const bulk<std::uint8_t> leads = equal.leaders();

        distinct_texts made{{}, selected(n, [&](std::size_t k) { return leads[k] != 0; }), share()};
        made.all = share(numbers.ranks, made.counted.size());
        for (u32 k = 0; k < n; ++k)
            made.facts.push_back({numbers(k), counts[k], table[k]});
        return made;
    }

    /// Fills in `nearest`, and returns for each text in turn its crowd at each level.
    std::vector<float> search(const field& own, const distinct_texts& found) {
        const std::size_t levels = own.levels.size();
        std::vector<std::uint8_t> has_variant(texts.size()), is_nested(texts.size());
        std::vector<float> crowds(texts.size() * levels);
        nearest.assign(texts.size() * tuning::blocked_neighbours, no_entry);
        const auto visit = [&, this](std::size_t text, std::span<const near_text> near,
                                     const text_list& others) {
            const text_facts& facts = found.facts[text];
            for (std::size_t level = 0; level < levels; ++level) {
                const double least = cosine_of(own, level);
                double crowd = std::max(facts.records - 1.0, 0.0);
                for (const near_text& other : near)
                    crowd += others.facts[other.text].records * nearness(other.cosine, least);
                crowds[text * levels + level] = static_cast<float>(crowd);
            }
            if (!near.empty()) {
                has_variant[text] = near[0].cosine >= tuning::close_overlap ? 1 : 0;
                is_nested[text] =
                    term_vectors::containment(texts[text], others.vectors[near[0].text]) >=
                            tuning::least_containment
                        ? 1
                        : 0;
            }
            u32* const chosen = &nearest[text * tuning::blocked_neighbours];
            chosen[0] = facts.number;
            for (std::size_t k = 0, n = 1; k < near.size() && n < tuning::blocked_neighbours; ++k)
                if (const text_facts& other = others.facts[near[k].text];
                    facts.table == several_tables || facts.table != other.table)
                    chosen[n++] = other.number;
        };
        const text_list all{texts, found.facts};
        if (found.all.ranks().is_alone())
            find_neighbours(all, visit);
        else
            shared_neighbours(all, found.counted, found.all).for_each(visit);
        texts.texts_with = std::vector<u32>();

        const auto records_where = [&](const auto& holds) {
            u64 records = 0;
            for (const u32 text : found.counted)
                records += holds(text) ? found.facts[text].records : 0;
            return static_cast<double>(sum_over(found.all.ranks(), records));
        };
        with_copies_ = records_where([&](u32 text) { return found.facts[text].records > 1; });
        with_variants_ = records_where([&](u32 text) { return has_variant[text] != 0; });
        nested_ = records_where([&](u32 text) { return is_nested[text] != 0; });
        return crowds;
    }

    /// The grades are steps of half a bit.
    void grade_by_neighbours(std::span<const float> crowds, const distinct_texts& found,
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
        last = static_cast<u32>(most_over(found.all.ranks(), last));
        for (u32 grade = 1; grade <= last; ++grade)
            sizes_.push_back(tuning::least_crowd * std::exp2(grade / 2.0));
        for (std::size_t level = 0; level < levels; ++level) {
            exact_sum sum;
            for (const u32 text : found.counted)
                sum.add(found.facts[text].records *
                        static_cast<double>(crowds[text * levels + level]));
            mean_crowds[level] = sum.over(found.all.ranks());
        }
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
