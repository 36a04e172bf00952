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
#include <weft/linkage/text/table.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::linkage::detail {

template <class System>
class resident_records {
public:
    resident_records(const records& host, batch_sizer sizer)
        : host_(host), sizer_(sizer), table_(host.dictionary()), entries_(host.entries()) {
        for (std::size_t f = 0; f < host.schema().size(); ++f) {
            const field_frequencies& own = host.frequencies(f);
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

    /// Compares the pairs batch by batch. `use` needs `own_bytes` for each pair.
    template <class Use>
    void for_each_batch(const stretch& part, std::size_t own_bytes, Use use) const {
        constexpr std::size_t taking_bytes = 12;
        const std::size_t comparing_bytes = 4 * (4 + words() + table_.scratch_words());
        const auto& typed = static_cast<const pair_source<System>&>(*part.pairs);
        const std::size_t size =
            sizer_.batch_size<System>(taking_bytes + comparing_bytes + own_bytes);
        pair_batch<System> batch;
        for (u64 done = 0; done < part.indices.count; done += size) {
            const index_span indices = part.indices.part(done, size);
            report(part.listener, part.step, indices.first, typed.size());
            typed.take(indices, batch);
            if (part.without != nullptr)
                static_cast<const pair_source<System>*>(part.without)->remove_own(batch);
            compare(batch);
            use(batch);
        }
    }

private:
    using column = allocation<System, u32>;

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
                entries_.subspan(f * host_.size(), host_.size()),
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
        const auto first_with = [&](level::test_kind test) {
            const level_thresholds thresholds(own, test);
            return thresholds.size > 0 ? thresholds.levels[0] : missing_level;
        };
        const auto run = [&](level::test_kind test, auto make) {
            if (const level_thresholds thresholds(own, test); thresholds.size > 0)
                run_pass(batch, thresholds.levels[0], make(thresholds));
        };

        parallel<System>::for_each(static_cast<u32>(pairs.size()),
                                   first_levels<System>{batch, static_cast<u32>(own.levels.size()),
                                                        first_with(level::is_equal),
                                                        first_with(level::has_same_key)});
        for (u32 k = 0; k < own.levels.size(); ++k) {
            const level& each = own.levels[k];
            if (each.test == level::is_custom) each.custom->run(batch, k);
            if (each.test == level::is_swapped)
                run_pass(
                    batch, k,
                    swapped_test<System>{field_of(pairs, host_.schema().index_of(each.name)), k});
        }
        const auto band = traits_of(own.kind).reading == cell_reading::place
                              ? distance_test::on_sphere
                              : distance_test::absolute;
        run(level::is_within,
            [&](const level_thresholds& thresholds) { return distance_test{band, thresholds}; });
        run(level::is_within_percent, [](const level_thresholds& thresholds) {
            return distance_test{distance_test::relative, thresholds};
        });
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
            [](const level_thresholds& thresholds) { return jaro_winkler_test(thresholds); });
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
                         abbreviation_test<System>{batch.words, batch.shift, k,
                                                   last_with_cosine(own, own.levels[k].amount),
                                                   own.levels[k].amount < tuning::matching_cosine});
        if (const u32 level = first_with(level::has_other_numbers); level != missing_level)
            parallel<System>::for_each(static_cast<u32>(pairs.size()),
                                       demote_other_numbers<System>{batch, level});
    }

    records host_;
    batch_sizer sizer_;
    value_table<System> table_;
    column entries_;
    std::vector<resident_texts> texts_; // for each field
};

} // namespace weft::linkage::detail
