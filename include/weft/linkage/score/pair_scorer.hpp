// Weighs batches of pairs on a system, and brings the links to the host.
#pragma once

#include <weft/algorithms/histogram.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/tuning.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace weft::linkage::detail {

/// Each record's grades of crowd, for each field in turn.
template <class System>
struct resident_grades {
    std::vector<u64> firsts{0}; ///< Of each field.
    allocation<System, u32> grades;

    explicit resident_grades(const records& all) {
        for (std::size_t f = 0; f < all.schema().size(); ++f)
            firsts.push_back(firsts.back() + all.frequencies(f).grades.size());
        grades.resize(firsts.back());
        for (std::size_t f = 0; f < all.schema().size(); ++f)
            weft::copy(all.frequencies(f).grades,
                       grades.subspan(firsts[f], firsts[f + 1] - firsts[f]));
    }
};

/// Adds the fields of one word of a pattern to a pair's weight against strangers or one rival.
template <class System>
struct add_weights {
    using is_lanewise = void;
    input<System, i32> weights;
    input<System> grades, left, right, words;
    pointer<System, i32> sums, lightest;
    u32 fields;
    i32 prior;
    bool is_first_word, is_last_word, is_first_class;
    struct {
        u64 first_grade;
        u32 grades_per_record, first_weight, crowded_levels;
        bool takes_mean;
    } of[fields_per_word]{};

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const U word = load(words, pair);
        lane<i32, U> sum = prior;
        if (!is_first_word) sum = load(sums, pair);
        for (u32 f = 0; f < fields; ++f) {
            const U level = word >> 4 * f & 15u;
            U place = level + of[f].first_weight;
            if_(level < of[f].crowded_levels, [&] {
                const u32 step = of[f].grades_per_record;
                const auto grade_of = [&](input<System> records) {
                    return load(grades, cast<u64>(load(records, pair)) * step +
                                            level * (step > 1 ? 1u : 0u) + of[f].first_grade);
                };
                const U one = grade_of(left), other = grade_of(right);
                place +=
                    16u * (of[f].takes_mean ? U((one + other) >> 1) : U(weft::max(one, other)));
            });
            sum += load(weights, place);
        }
        if (is_last_word && !is_first_class) sum = weft::min(sum, load(lightest, pair));
        store(is_last_word ? lightest : sums, pair, sum);
    }
};

struct bin_of_weight {
    using is_lanewise = void;

    template <class I>
    WEFT_HD I operator()(const I& weight) const {
        constexpr i32 lowest = weight_histogram::lowest, highest = weight_histogram::highest;
        return weft::min(weft::max(weight >> int{tuning::fraction_bits}, i32{lowest}),
                         i32{highest}) -
               i32{lowest};
    }
};

struct weighs_at_least {
    using is_lanewise = void;
    i32 least;

    template <class I>
    WEFT_HD lane<u32, I> operator()(const I& weight) const {
        return weight >= least;
    }
};

template <class System>
class pair_scorer {
public:
    /// What `score` needs for each pair.
    static constexpr std::size_t bytes_per_pair = 24;

    /// It keeps the pairs that weigh at least `least`.
    pair_scorer(const fixed_model& model, const records& all, const resident_grades<System>& grades,
                i32 least)
        : model_(model), all_(all), grades_(grades), table_(model.weights), least_(least) {}

    /// Returns how many pairs it keeps, and adds all to a histogram that is not null.
    std::size_t score(const pair_batch<System>& batch, weight_histogram* spread) {
        const std::size_t n = batch.size();
        weigh(batch);
        if (spread != nullptr) tally(*spread);
        kept_weights_.resize(n);
        kept_left_.resize(n);
        kept_right_.resize(n);
        return kept_ = par::copy_flagged(
                   zip_iterator(batch.left.begin(), batch.right.begin(), weights_.begin()), n,
                   zip_iterator(kept_left_.begin(), kept_right_.begin(), kept_weights_.begin()),
                   is_kept());
    }

    /// Those of the last batch.
    void append_kept(std::vector<scored_pair>& links) const {
        const auto left = to_vector(kept_left_.subspan(0, kept_)),
                   right = to_vector(kept_right_.subspan(0, kept_));
        const auto weight = to_vector(kept_weights_.subspan(0, kept_));
        for (std::size_t k = 0; k < kept_; ++k)
            links.push_back(model_.scored({left[k], right[k]}, weight[k]));
    }

private:
    using par = parallel<System>;

    auto is_kept() const { return transform_iterator(weights_.begin(), weighs_at_least{least_}); }

    /// A rival can only lower a weight, so it meets only the pairs that strangers leave.
    void weigh(const pair_batch<System>& batch) {
        const std::size_t n = batch.size();
        allocation<System, i32> sums(batch.patterns.size() > 1 ? n : 0);
        allocation<System, u32> hopeful(n);
        weights_.resize(n);
        for (std::size_t word = 0; word < batch.patterns.size(); ++word)
            par::for_each(static_cast<u32>(n), adder(batch, sums, 0, word));
        hopeful.resize(par::copy_flagged(counting_iterator(0u), n, hopeful.begin(), is_kept()));
        for (std::size_t against = 1; against < model_.priors.size(); ++against)
            for (std::size_t word = 0; word < batch.patterns.size(); ++word)
                par::for_each(input<System>(hopeful), adder(batch, sums, against, word));
    }

    add_weights<System> adder(const pair_batch<System>& batch, pointer<System, i32> sums,
                              std::size_t against, std::size_t word) {
        const std::size_t first = word * fields_per_word,
                          fields = std::min(fields_per_word, model_.crowded.size() - first);
        add_weights<System> made{table_.subspan(model_.place(against, 0)),
                                 grades_.grades,
                                 batch.left,
                                 batch.right,
                                 batch.patterns[word],
                                 sums,
                                 weights_,
                                 static_cast<u32>(fields),
                                 model_.priors[against],
                                 word == 0,
                                 word + 1 == batch.patterns.size(),
                                 against == 0};
        for (std::size_t k = 0, f = first; k < fields; ++k, ++f)
            made.of[k] = {grades_.firsts[f], all_.frequencies(f).grades_per_record,
                          model_.firsts[f], model_.crowded[f], all_.frequencies(f).takes_mean};
        return made;
    }

    void tally(weight_histogram& spread) const {
        allocation<System, u32> bins(spread.pairs.size());
        histogram<System>(transform_iterator(weights_.begin(), bin_of_weight{}), weights_.size(),
                          bins);
        const std::vector<u32> found = to_vector(bins);
        std::transform(found.begin(), found.end(), spread.pairs.begin(), spread.pairs.begin(),
                       std::plus<>{});
    }

    const fixed_model& model_;
    const records& all_;
    const resident_grades<System>& grades_;
    const allocation<System, i32> table_;
    std::size_t kept_ = 0;
    i32 least_;
    allocation<System, i32> weights_, kept_weights_;
    allocation<System, u32> kept_left_, kept_right_;
};

} // namespace weft::linkage::detail
