// Records on a system, and the patterns of their pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/batch_sizer.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/compare/tests.hpp>
#include <weft/linkage/compare/word_tests.hpp>
#include <weft/linkage/custom.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/resident.hpp>
#include <weft/linkage/text/table.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Only where a pair's grade is the larger of its records' do their sketches have any but 0.
inline u32 last_sketched_grade(const field_frequencies& counted) {
    return counted.grades_per_record == 1 && !counted.takes_mean ? sketch_traits::last_grade : 0;
}

template <class System>
class resident_records {
public:
    resident_records(const records& host, batch_sizer sizer)
        : host_(host), sizer_(sizer), table_(host.dictionary()) {
        for (std::size_t f = 0; f < host.schema().size(); ++f) {
            const field_frequencies& own = host.frequencies(f);
            grades_.emplace_back(own.grades);
            texts_.push_back(
                {column(own.text_of), column(own.texts.firsts), column(own.texts.terms)});
        }
        for (const field& each : host.schema().fields())
            for (const level& own : each.levels)
                if (own.test == level::is_custom &&
                    (own.custom == nullptr || !own.custom->runs_on(System::name)))
                    throw invalid_argument(
                        message("field \"", each.name, "\": level \"", own.name,
                                "\" has no functor for ", System::name,
                                "; make the records with a schema that has it from custom_level"));
    }

    table_view<System> values() const { return table_.view({}); }

    /// Each record's grades of crowd.
    input<System> grades(std::size_t f) const { return grades_[f]; }

    /// They are drawn at their first use, when blocking no longer needs its memory.
    field_sketches<System> sketches(std::size_t f) const {
        const std::size_t fields = host_.schema().size();
        const std::scoped_lock alone(drawing_);
        if (sketches_.empty()) {
            allocation<System, sketch<u32>> drawn(fields * std::max<std::size_t>(host_.size(), 1));
            for (std::size_t k = 0; k < fields; ++k)
                parallel<System>::for_each(
                    static_cast<u32>(host_.size()),
                    draw_sketch<System>{values(),
                                        column(host_.entries(k)),
                                        grades(k),
                                        {drawn.subspan(k), static_cast<u32>(fields)},
                                        last_sketched_grade(host_.frequencies(k))});
            sketches_ = std::move(drawn);
        }
        return {std::as_const(sketches_).subspan(f), static_cast<u32>(fields)};
    }

    /// Compares the pairs batch by batch. `use` needs `own_bytes` for each pair. `sift`, if there
    /// is one, drops pairs before they are compared.
    template <class Use>
    void for_each_batch(const stretch& part, std::size_t own_bytes, Use use,
                        const std::function<void(pair_batch<System>&)>& sift = {}) const {
        constexpr std::size_t taking_bytes = 24;
        const std::size_t comparing_bytes = 4 * (4 + words() + table_.scratch_words());
        const auto& typed = static_cast<const pair_source<System>&>(*part.pairs);
        const std::size_t size =
            sizer_.batch_size<System>(taking_bytes + comparing_bytes + own_bytes);
        pair_batch<System> batch;
        for (u64 done = 0; done < part.indices.count; done += size) {
            const index_span indices = part.indices.part(done, size);
            report(part.listener, part.step, indices.first, typed.size());
            typed.take(indices, batch);
            if (sift) sift(batch);
            typed.drop_repeats(batch);
            if (part.without != nullptr)
                static_cast<const pair_source<System>*>(part.without)->remove_own(batch);
            compare(batch);
            use(batch);
        }
    }

private:
    using column = resident<System>;

    /// A field's `term_vectors`, and which of them each record has.
    struct resident_texts {
        column text_of, firsts, terms;
    };

    std::size_t words() const { return pattern_words(host_.schema().size()); }

    /// Fills in the patterns of the batch's pairs.
    void compare(pair_batch<System>& pairs) const {
        pairs.patterns.resize(words());
        for (auto& word : pairs.patterns)
            word.resize(pairs.size());
        pairs.scratch.resize(pairs.size() * table_.scratch_words());
        for (std::size_t f = 0; f < host_.schema().size(); ++f)
            compare_field(pairs, f);
    }

    field_batch<System> field_of(pair_batch<System>& pairs, std::size_t f) const {
        return {table_.view(pairs.scratch),
                sketches(f),
                pairs.left,
                pairs.right,
                pairs.patterns[f / fields_per_word],
                static_cast<u32>(f % fields_per_word * 4)};
    }

    /// The last level that has at least this cosine; "different" for 0.
    static u32 last_with_cosine(const field& own, double least) {
        if (least == 0) return static_cast<u32>(own.levels.size());
        u32 last = 0;
        for (u32 k = 0; k < own.levels.size(); ++k)
            if (own.levels[k].test == level::has_cosine && own.levels[k].amount >= least) last = k;
        return last;
    }

    void compare_field(pair_batch<System>& pairs, std::size_t f) const {
        const field& own = host_.schema()[f];
        const field_batch<System> batch = field_of(pairs, f);
        const auto run = [&](level::test_kind test, auto make) {
            if (const level_thresholds thresholds(own, test); thresholds.size > 0)
                run_pass(batch, thresholds.levels[0], make(thresholds));
        };

        parallel<System>::for_each(static_cast<u32>(pairs.size()),
                                   first_levels<System>{batch, static_cast<u32>(own.levels.size()),
                                                        first_with(own, level::is_equal),
                                                        first_with(own, level::has_same_key)});
        for (u32 k = 0; k < own.levels.size(); ++k) {
            const level& each = own.levels[k];
            if (each.test == level::is_custom) each.custom->run(batch, k);
            if (each.test == level::is_swapped)
                run_pass(
                    batch, k,
                    swapped_test<System>{field_of(pairs, host_.schema().index_of(each.name)), k});
        }
        for (const level::test_kind test : {level::is_within, level::is_within_percent})
            run(test, [&](const level_thresholds&) { return distance_test(own, test); });
        const u32 least_size = has_cosines(own) ? tuning::shortest_edited_text : 0;
        run(level::edits, [&](const level_thresholds& thresholds) {
            return edits_test(thresholds, true, least_size);
        });
        run(level::edits_without_swaps, [&](const level_thresholds& thresholds) {
            return edits_test(thresholds, false, least_size);
        });
        run(level::overlaps, [](const level_thresholds& thresholds) {
            return similarity_test<token_overlap>{thresholds};
        });
        run(level::is_similar,
            [](const level_thresholds& thresholds) { return jaro_winkler_test{{thresholds}}; });
        run(level::has_similar_part,
            [](const level_thresholds& thresholds) { return similar_part_test{{thresholds}}; });
        run(level::has_cosine, [&](const level_thresholds& thresholds) {
            const resident_texts& texts = texts_[f];
            return cosine_test<System>{pairs.left,   pairs.right, texts.text_of,
                                       texts.firsts, texts.terms, thresholds};
        });
        for (u32 k = 0; k < own.levels.size(); ++k)
            if (own.levels[k].test == level::is_abbreviated)
                run_pass(batch, k,
                         abbreviation_test{k, last_with_cosine(own, own.levels[k].amount),
                                           own.levels[k].amount < tuning::matching_cosine});
        if (const u32 level = first_with(own, level::has_other_numbers); level != missing_level)
            parallel<System>::for_each(static_cast<u32>(pairs.size()),
                                       demote_other_numbers<System>{batch, level});
    }

    records host_;
    batch_sizer sizer_;
    value_table<System> table_;
    mutable std::mutex drawing_;
    mutable allocation<System, sketch<u32>> sketches_;
    std::vector<column> grades_;        // for each field
    std::vector<resident_texts> texts_; // likewise
};

} // namespace weft::linkage::detail
