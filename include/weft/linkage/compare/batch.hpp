// Records on a system, and the patterns of a batch of their pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/compare/tests.hpp>
#include <weft/linkage/custom.hpp>
#include <weft/linkage/measures/table.hpp>
#include <weft/linkage/records.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

template <class System>
struct pair_batch {
    using column = allocation<System, u32>;

    column left, right, scratch;
    std::vector<column> patterns; ///< A column for each word.

    std::size_t size() const { return left.size(); }

    void resize(std::size_t pairs) {
        left.resize(pairs);
        right.resize(pairs);
    }
};

template <class System>
class resident_records {
public:
    explicit resident_records(const records& host)
        : host_(host), table_(host.dictionary()), entries_(host.entries()) {
        for (const field& each : host.schema().fields())
            for (const level& own : each.levels)
                if (own.test == level::is_custom &&
                    (own.custom == nullptr || !own.custom->runs_on(System::name)))
                    throw invalid_argument(
                        message("field \"", each.name, "\": level \"", own.name,
                                "\" has no functor for ", System::name,
                                "; make the records with a schema that has it from custom_level"));
    }

    const records& host() const { return host_; }
    std::size_t words() const { return pattern_words(host_.schema().size()); }

    /// What `compare` needs.
    std::size_t bytes_per_pair() const { return 4 * (4 + words() + table_.scratch_words()); }

    /// Fills in the patterns of the batch's pairs.
    void compare(pair_batch<System>& pairs) const {
        pairs.patterns.resize(words());
        for (auto& word : pairs.patterns)
            word.resize(pairs.size());
        pairs.scratch.resize(pairs.size() * table_.scratch_words());
        for (std::size_t f = 0; f < host_.schema().size(); ++f)
            compare_field(pairs, f);
    }

private:
    field_batch<System> field_of(pair_batch<System>& pairs, std::size_t f) const {
        return {table_.view(pairs.scratch),
                entries_.subspan(f * host_.size(), host_.size()),
                pairs.left,
                pairs.right,
                pairs.patterns[f / fields_per_word],
                static_cast<u32>(f % fields_per_word * 4)};
    }

    void compare_field(pair_batch<System>& pairs, std::size_t f) const {
        const field& own = host_.schema()[f];
        const field_batch<System> batch = field_of(pairs, f);
        const auto first_with = [&](level::test_kind test) {
            const ladder rungs(own, test);
            return rungs.size > 0 ? rungs.levels[0] : missing_level;
        };
        const auto run = [&](level::test_kind test, auto make) {
            if (const ladder rungs(own, test); rungs.size > 0)
                run_pass(batch, rungs.levels[0], make(rungs));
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
        const auto band =
            own.kind == field_kind::coordinate ? distance_test::on_sphere : distance_test::absolute;
        run(level::is_within, [&](const ladder& rungs) { return distance_test{band, rungs}; });
        run(level::is_within_percent,
            [](const ladder& rungs) { return distance_test{distance_test::relative, rungs}; });
        run(level::edits, [](const ladder& rungs) { return edits_test(rungs, true); });
        run(level::edits_without_swaps,
            [](const ladder& rungs) { return edits_test(rungs, false); });
        run(level::overlaps,
            [](const ladder& rungs) { return similarity_test<token_overlap>{rungs}; });
        run(level::is_similar, [](const ladder& rungs) { return jaro_winkler_test(rungs); });
        run(level::has_similar_part,
            [](const ladder& rungs) { return similar_part_test{{rungs}}; });
    }

    records host_;
    value_table<System> table_;
    allocation<System, u32> entries_;
};

} // namespace weft::linkage::detail
