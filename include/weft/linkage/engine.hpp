// The stages that run on a system, behind an interface that names none.
#pragma once

#include <weft/core/temporary.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/batch_sizer.hpp>
#include <weft/linkage/block/blocked_pairs.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/compare/compared_pairs.hpp>
#include <weft/linkage/compare/resident_records.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/pair_scorer.hpp>
#include <weft/linkage/score/sieve.hpp>
#include <weft/linkage/score/weights.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

class engine {
public:
    const records all;
    const std::string_view system;
    /// How many records it compares at a time, if ranks share them.
    const std::size_t window_records;

    engine(const records& given, std::string_view name, batch_sizer sizer)
        : all(given), system(name),
          window_records(sizer.budget == 0
                             ? tuning::window_records
                             : std::max<u64>(sizer.budget / tuning::bytes_per_window_record, 2)) {}
    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;
    virtual ~engine() = default;

    /// An engine for these records under that schema, which takes this one's pairs. It keeps the
    /// last.
    std::shared_ptr<const engine> under(const schema& fields) const {
        const std::scoped_lock alone(mutex_);
        if (last_ == nullptr || last_->all.schema() != fields) last_ = like_this(all.under(fields));
        return last_;
    }

    virtual source all_pairs(u64 most) const = 0;
    virtual source listed_pairs(std::span<const record_pair> pairs) const = 0;
    virtual source blocked_pairs(const std::vector<blocking_rule>& rules, u64 max_pairs,
                                 u32 max_block, blocking_report& report) const = 0;

    /// Appends the pair of each index, repeats too, and its block if it has one.
    virtual void take_pairs(const any_pair_source& from, index_span indices,
                            bulk<record_pair>& pairs, bulk<u32>& blocks) const = 0;

    /// The same system and context, for other records.
    virtual std::shared_ptr<const engine> like_this(const records& others) const = 0;

    // These two are for records that one process has. ranks/pairs.hpp builds on them.

    virtual void append_patterns(const stretch& pairs, compared_pairs& to) const = 0;
    /// Appends those that weigh at least `least`, and adds all to a histogram that is not null.
    virtual void score(const stretch& pairs, const fixed_model& model, i32 least,
                       std::vector<scored_pair>& links, weight_histogram* spread) const = 0;

private:
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const engine> last_;
};

/// All its work runs in the context that was current when it was made.
template <class System>
class engine_on final : public engine {
public:
    engine_on(const records& given, batch_sizer sizer)
        : engine(given, System::name, sizer), sizer_(sizer),
          resident_(all.ranks().is_alone() ? std::make_unique<resident_records<System>>(all, sizer)
                                           : nullptr) {}

    source all_pairs(u64 most) const override {
        const auto scope = context_.make_current();
        return std::make_shared<all_pairs_source<System>>(all, most);
    }

    source listed_pairs(std::span<const record_pair> pairs) const override {
        return std::make_shared<listed_pairs_source<System>>(pairs, all.ranks());
    }

    source blocked_pairs(const std::vector<blocking_rule>& rules, u64 max_pairs, u32 max_block,
                         blocking_report& report) const override {
        const auto scope = context_.make_current();
        weft::detail::passing_scratch<System>
            scratch; // the sorts need far more than any later step
        block_list<System> blocks(all, rules, max_pairs, max_block);
        report = blocks.report;
        weft::detail::passing_scratch<weft::detail::plain_host>
            host_scratch; // ranks also sort there
        return std::make_shared<blocked_pairs_source<System>>(std::move(blocks), all);
    }

    void take_pairs(const any_pair_source& from, index_span indices, bulk<record_pair>& pairs,
                    bulk<u32>& blocks) const override {
        const auto scope = context_.make_current();
        pair_batch<System> batch;
        static_cast<const pair_source<System>&>(from).take(indices, batch);
        const std::vector<u32> left = to_vector(batch.left), right = to_vector(batch.right);
        std::vector<u32> met_in = to_vector(batch.blocks);
        from.share_numbers(met_in);
        blocks.insert(blocks.end(), met_in.begin(), met_in.end());
        for (std::size_t k = 0; k < left.size(); ++k)
            pairs.push_back({left[k], right[k]});
    }

    std::shared_ptr<const engine> like_this(const records& others) const override {
        const auto scope = context_.make_current();
        return std::make_shared<engine_on>(others, sizer_);
    }

    void append_patterns(const stretch& pairs, compared_pairs& to) const override {
        const auto scope = context_.make_current();
        resident_->for_each_batch(pairs, 0,
                                  [&](const pair_batch<System>& batch) { to.append(batch); });
    }

    void score(const stretch& pairs, const fixed_model& model, i32 least,
               std::vector<scored_pair>& links, weight_histogram* spread) const override {
        const auto scope = context_.make_current();
        pair_scorer<System> scorer(model, all, *resident_, least);
        const u64 most = sizer_.link_limit<System>();
        const auto keep_links = [&](const pair_batch<System>& batch) {
            if (links.size() + scorer.score(batch, spread) > most)
                throw out_of_memory(
                    message("more than ", most, " of the ", pairs.out_of,
                            " pairs are links, which is the batch_sizer's "
                            "max_links; raise it or the review threshold, or block more tightly"));
            scorer.append_kept(links);
        };
        std::function<void(pair_batch<System>&)> sift;
        if (spread == nullptr && least != INT32_MIN)
            sift = sieve<System>(model, all, *resident_, least);
        resident_->for_each_batch(pairs, scorer.bytes_per_pair, keep_links, sift);
    }

private:
    context<System> context_ = context<System>::current();
    batch_sizer sizer_;
    std::unique_ptr<const resident_records<System>> resident_;
};

} // namespace weft::linkage::detail
