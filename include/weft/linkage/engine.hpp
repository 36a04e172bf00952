// The steps that run on a system, behind an interface that names none.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/algorithms/histogram.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/batch_sizer.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/compare/batch.hpp>
#include <weft/linkage/compare/blocked_pairs.hpp>
#include <weft/linkage/compare/pair_source.hpp>
#include <weft/linkage/compare/rules.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/merge.hpp>
#include <weft/linkage/score/patterns.hpp>
#include <weft/linkage/score/sharing.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {

/// The levels of some pairs.
struct comparisons {
    std::size_t fields = 0;
    std::vector<record_pair> pairs{};
    std::vector<std::uint8_t> levels{}; ///< For each pair in turn, one for each field.

    /// An index into the field's levels; their number for "different"; or `missing_level`.
    unsigned level(std::size_t pair, std::size_t field) const {
        return levels.at(pair * fields + field);
    }

    bool operator==(const comparisons&) const = default;
};

namespace detail {

using source = std::shared_ptr<const any_pair_source>;

/// Some indices of a source, and who hears of the progress through them.
struct stretch {
    const any_pair_source* pairs;
    index_span indices;
    std::string_view step{};
    progress listener{};
    const any_pair_source* without = nullptr; ///< Its pairs are left out.
};

class engine {
public:
    const records all;
    const std::string_view system;
    const value_frequencies frequencies{all};

    engine(const records& given, std::string_view name) : all(given), system(name) {}
    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;
    virtual ~engine() = default;

    virtual source all_pairs(u64 most) const = 0;
    virtual source listed_pairs(std::span<const record_pair> pairs) const = 0;
    virtual source blocked_pairs(const std::vector<blocking_rule>& rules, u64 max_pairs,
                                 u32 max_block, blocking_report& report) const = 0;

    virtual comparisons compare(const source& pairs) const = 0;
    virtual void count(const stretch& pairs, pattern_counts& counts) const = 0;
    /// Appends those that weigh at least `least`, and adds all to a histogram that is not null.
    virtual void score(const stretch& pairs, const fixed_model& model, i32 least,
                       std::vector<scored_pair>& links, weight_histogram* spread) const = 0;
    virtual ranked_links rank(std::span<const scored_pair> links) const = 0;
};

/// All its work runs in the context that was current when it was made.
template <class System>
class engine_on final : public engine {
public:
    engine_on(const records& given, batch_sizer sizer)
        : engine(given, System::name), sizer_(sizer) {}

    source all_pairs(u64 most) const override {
        return std::make_shared<all_pairs_source<System>>(all, most);
    }

    source listed_pairs(std::span<const record_pair> pairs) const override {
        return std::make_shared<listed_pairs_source<System>>(pairs);
    }

    source blocked_pairs(const std::vector<blocking_rule>& rules, u64 max_pairs, u32 max_block,
                         blocking_report& report) const override {
        const auto scope = context_.make_current();
        block_list<System> blocks(all, rules, max_pairs, max_block);
        report = blocks.report;
        return std::make_shared<blocked_pairs_source<System>>(std::move(blocks), all.size());
    }

    comparisons compare(const source& pairs) const override {
        comparisons made{all.schema().size()};
        for_each_batch({pairs.get(), {0, pairs->size()}}, 0, [&](const pair_batch<System>& batch) {
            const std::vector<u32> left = to_vector(batch.left), right = to_vector(batch.right);
            std::vector<std::vector<u32>> words;
            words.reserve(batch.patterns.size());
            for (const column& each : batch.patterns)
                words.push_back(to_vector(each));
            for (std::size_t k = 0; k < batch.size(); ++k) {
                made.pairs.push_back({left[k], right[k]});
                for (std::size_t f = 0; f < made.fields; ++f)
                    made.levels.push_back(static_cast<std::uint8_t>(
                        level_in(&words[f / fields_per_word][k], f % fields_per_word)));
            }
        });
        return made;
    }

    void count(const stretch& pairs, pattern_counts& counts) const override {
        for_each_batch(pairs, counting_bytes,
                       [&](const pair_batch<System>& batch) { count_patterns(batch, counts); });
    }

    void score(const stretch& pairs, const fixed_model& model, i32 least,
               std::vector<scored_pair>& links, weight_histogram* spread) const override {
        const auto scope = context_.make_current();
        const allocation<System, i32> table(model.weights);
        const u64 most = sizer_.link_limit<System>();
        allocation<System, i32> weights, kept_weights;
        column kept_left, kept_right;
        for_each_batch(pairs, 20, [&](const pair_batch<System>& batch) {
            const std::size_t n = batch.size();
            weigh(batch, model, table, least, weights);
            if (spread != nullptr) tally(weights, *spread);
            kept_weights.resize(n);
            kept_left.resize(n);
            kept_right.resize(n);
            const std::size_t kept = par::copy_if(
                zip_iterator(batch.left.begin(), batch.right.begin(), weights.begin()), n,
                zip_iterator(kept_left.begin(), kept_right.begin(), kept_weights.begin()),
                weighs_at_least{least});
            if (links.size() + kept > most)
                throw out_of_memory(
                    message("more than ", most, " of the ", pairs.pairs->size(),
                            " pairs are links, which is the batch_sizer's "
                            "max_links; raise it or the review threshold, or block more tightly"));
            const auto left = to_vector(kept_left.subspan(0, kept)),
                       right = to_vector(kept_right.subspan(0, kept));
            const auto weight = to_vector(kept_weights.subspan(0, kept));
            for (std::size_t k = 0; k < kept; ++k)
                links.push_back(model.scored({left[k], right[k]}, weight[k]));
        });
    }

    ranked_links rank(std::span<const scored_pair> links) const override {
        const auto scope = context_.make_current();
        const std::size_t n = links.size();
        const auto column_of = [&](auto part) {
            std::vector<u32> host(n);
            std::transform(links.begin(), links.end(), host.begin(), part);
            return column(host);
        };
        const column left = column_of([](const scored_pair& link) { return link.pair.left; });
        const column right = column_of([](const scored_pair& link) { return link.pair.right; });
        const column weakness = column_of([](const scored_pair& link) {
            return INT32_MAX - static_cast<u32>(fixed_weight(link.weight));
        });
        column of_record(all.size()), of_link(n), order(n), keys(n), lengths(n);
        connected_components<System>(left.begin(), right.begin(), n, of_record);
        par::transform(left.begin(), n, of_link.begin(), look_up<System>{of_record});

        // Stable sorts, from the last tie-break to the first key.
        par::transform(counting_iterator(0u), n, order.begin(), std::identity{});
        for (const column* by : {&right, &left, &weakness, &std::as_const(of_link)}) {
            par::transform(order.begin(), n, keys.begin(), look_up<System>{*by});
            par::sort_by_key(keys, order);
        }
        lengths.resize(
            par::run_length_encode(keys.begin(), n, discard_iterator{}, lengths.begin()));
        return {to_vector(order), to_vector(lengths)};
    }

private:
    using par = parallel<System>;
    using column = allocation<System, u32>;

    /// Compares the pairs batch by batch. `use` needs `own_bytes` for each pair.
    template <class Use>
    void for_each_batch(const stretch& part, std::size_t own_bytes, Use use) const {
        constexpr std::size_t taking_bytes = 12;
        const auto scope = context_.make_current();
        const auto& typed = static_cast<const pair_source<System>&>(*part.pairs);
        const std::size_t size =
            sizer_.batch_size<System>(resident_.bytes_per_pair() + taking_bytes + own_bytes);
        pair_batch<System> batch;
        for (u64 done = 0; done < part.indices.count; done += size) {
            const index_span indices = part.indices.part(done, size);
            report(part.listener, part.step, indices.first, typed.size());
            typed.take(indices, batch);
            if (part.without != nullptr)
                static_cast<const pair_source<System>*>(part.without)->remove_own(batch);
            resident_.compare(batch);
            use(batch);
        }
    }

    void weigh(const pair_batch<System>& batch, const fixed_model& model, input<System, i32> table,
               i32 least, allocation<System, i32>& weights) const {
        allocation<System, i32> sums(batch.patterns.size() > 1 ? batch.size() : 0);
        weights.resize(batch.size());
        par::fill(weights.begin(), batch.size(), INT32_MAX);
        for (std::size_t against = 0; against < model.priors.size(); ++against)
            for (std::size_t first = 0; first < model.fields; first += fields_per_word) {
                const std::size_t fields = std::min(fields_per_word, model.fields - first);
                par::for_each(static_cast<u32>(batch.size()),
                              add_weights<System>{table.subspan(model.place(against, first)),
                                                  rarities_.subspan(first * all.size()), batch.left,
                                                  batch.patterns[first / fields_per_word], sums,
                                                  weights, static_cast<u32>(fields), all.size(),
                                                  model.priors[against], least, first == 0,
                                                  first + fields == model.fields});
            }
    }

    static void tally(const allocation<System, i32>& weights, weight_histogram& spread) {
        column bins(spread.pairs.size());
        histogram<System>(transform_iterator(weights.begin(), bin_of_weight{}), weights.size(),
                          bins);
        const std::vector<u32> found = to_vector(bins);
        std::transform(found.begin(), found.end(), spread.pairs.begin(), spread.pairs.begin(),
                       std::plus<>{});
    }

    context<System> context_ = context<System>::current();
    batch_sizer sizer_;
    resident_records<System> resident_{all};
    allocation<System, i32> rarities_{frequencies.rarities};
};

} // namespace detail
} // namespace weft::linkage
