// Weighs batches of pairs on a system, and brings the links to the host.
#pragma once

#include <weft/algorithms/histogram.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/compare/resident_records.hpp>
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

/// Adds the fields of one word of a pattern to a pair's weight against some classes, each of which
/// is strangers or a rival. Only a pattern of one word takes several at once.
template <class System>
struct add_weights {
    using is_lanewise = void;
    input<System, i32> weights, priors; ///< From the first class on.
    input<System> left, right, words;
    pointer<System, i32> sums, lightest;
    u32 fields, classes, weights_per_class;
    bool is_first_word, is_last_word, is_first_class;
    struct {
        input<System> grades;
        u32 grades_per_record, first_weight, crowded_levels;
        bool takes_mean;
    } of[fields_per_word]{};

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const U word = load(words, pair);
        U places[fields_per_word]{};
        for (u32 f = 0; f < fields; ++f) {
            const U level = word >> 4 * f & 15u;
            U& place = places[f];
            place = level + of[f].first_weight;
            if_(level < of[f].crowded_levels, [&] {
                const u32 step = of[f].grades_per_record;
                const auto grade_of = [&](input<System> records) {
                    const U record = load(records, pair);
                    return step == 1 ? U(load(of[f].grades, record))
                                     : U(load(of[f].grades, cast<u64>(record) * step + level));
                };
                const U one = grade_of(left), other = grade_of(right);
                place +=
                    16u * (of[f].takes_mean ? U((one + other) >> 1) : U(weft::max(one, other)));
            });
        }
        const auto weight_against = [&](const U& which) {
            lane<i32, U> sum = is_first_word ? load(priors, which) : load(sums, pair);
            for (u32 f = 0; f < fields; ++f)
                sum += load(weights, places[f] + which * weights_per_class);
            return sum;
        };
        U which = 0u;
        lane<i32, U> least = weight_against(which);
        if (!is_first_class) {
            if (is_last_word) least = weft::min(least, load(lightest, pair));
            while_([&] { return which + 1u < classes; },
                   [&] {
                       which += 1u;
                       least = weft::min(least, weight_against(which));
                   });
        }
        store(is_last_word ? lightest : sums, pair, least);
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
    pair_scorer(const fixed_model& model, const records& all, const resident_records<System>& on,
                i32 least)
        : model_(model), all_(all), on_(on), table_(model.weights), priors_(model.priors),
          least_(least) {}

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
        const std::size_t before = links.size();
        links.resize(before + kept_);
        weft::detail::on_host_threads(kept_, [&](std::size_t k) {
            links[before + k] = model_.scored({left[k], right[k]}, weight[k]);
        });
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
            par::for_each(static_cast<u32>(n), adder(batch, sums, 0, 1, word));
        hopeful.resize(par::copy_flagged(counting_iterator(0u), n, hopeful.begin(), is_kept()));
        const std::size_t classes = model_.priors.size(), at_once = sums.empty() ? classes - 1 : 1;
        for (std::size_t against = 1; against < classes && n > 0; against += at_once)
            for (std::size_t word = 0; word < batch.patterns.size(); ++word)
                par::for_each(input<System>(hopeful), adder(batch, sums, against, at_once, word));
    }

    add_weights<System> adder(const pair_batch<System>& batch, pointer<System, i32> sums,
                              std::size_t against, std::size_t classes, std::size_t word) {
        const std::size_t first = word * fields_per_word,
                          fields = std::min(fields_per_word, model_.crowded.size() - first);
        add_weights<System> made{table_.subspan(model_.place(against, 0)),
                                 priors_.subspan(against),
                                 batch.left,
                                 batch.right,
                                 batch.patterns[word],
                                 sums,
                                 weights_,
                                 static_cast<u32>(fields),
                                 static_cast<u32>(classes),
                                 model_.firsts.back(),
                                 word == 0,
                                 word + 1 == batch.patterns.size(),
                                 against == 0};
        for (std::size_t k = 0, f = first; k < fields; ++k, ++f)
            made.of[k] = {on_.grades(f), all_.frequencies(f).grades_per_record, model_.firsts[f],
                          model_.crowded[f], all_.frequencies(f).takes_mean};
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
    const resident_records<System>& on_;
    const allocation<System, i32> table_, priors_;
    std::size_t kept_ = 0;
    i32 least_;
    allocation<System, i32> weights_, kept_weights_;
    allocation<System, u32> kept_left_, kept_right_;
};

} // namespace weft::linkage::detail
