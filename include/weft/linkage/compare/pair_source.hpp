// Pairs that are computed from their index, batch by batch.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/batch.hpp>
#include <weft/linkage/records.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

struct any_pair_source {
    any_pair_source() = default;
    any_pair_source(const any_pair_source&) = delete;
    any_pair_source& operator=(const any_pair_source&) = delete;
    virtual ~any_pair_source() = default;

    /// How many indices there are. An index may give no pair.
    virtual u64 size() const = 0;
};

template <class System>
struct pair_source : any_pair_source {
    /// Makes the batch hold the pairs of `count` indices from `first` on.
    virtual void take(u64 first, std::size_t count, pair_batch<System>& batch) const = 0;
};

template <class U>
WEFT_HD inline U scrambled(const U& x) {
    const U once = (x ^ x >> 32) * 0xd6e8feb86659fd93u,
            twice = (once ^ once >> 32) * 0xd6e8feb86659fd93u;
    return twice ^ twice >> 32;
}

/// The pairs among `size` records, of which the first `left` are of the first table.
template <class U>
struct pair_grid {
    bool links_only;
    U size, left;

    WEFT_HD lane<u64, U> pairs() const {
        return links_only ? cast<u64>(left) * (size - left) : cast<u64>(size) * (size - 1u) >> 1;
    }

    /// Neighbouring indices share their first record. A triangle is folded into a rectangle: its
    /// longest row and its shortest make one.
    template <class Index>
    WEFT_HD auto operator()(const Index& k) const {
        const auto width = links_only ? size - left : size - 1u;
        const auto row = cast<u32>(k / width);
        const auto column = cast<u32>(k) - row * width;
        if (links_only) return std::make_tuple(row, left + column);
        const auto is_long = column < width - row;
        return std::make_tuple(select(is_long, row, width - row),
                               select(is_long, row + column, column) + 1u);
    }
};

struct every_pair : pair_grid<u32> {
    using is_lanewise = void;
    u64 sample_of; ///< If not 0, an index stands for a random one below this.

    template <class Index>
    WEFT_HD auto operator()(const Index& k) const {
        return pair_grid::operator()(sample_of != 0 ? Index(scrambled(Index(k + 1u)) % sample_of)
                                                    : k);
    }
};

/// All pairs; or `most` drawn at random, the same each time, if there are more.
template <class System>
class all_pairs_source : public pair_source<System> {
public:
    all_pairs_source(const records& all, u64 most)
        : size_(std::min(all.possible_pairs(), most)),
          pair_at_{
              {all.links_only(), static_cast<u32>(all.size()), static_cast<u32>(all.left_size())},
              size_ < all.possible_pairs() ? all.possible_pairs() : 0} {}

    u64 size() const override { return size_; }

    void take(u64 first, std::size_t count, pair_batch<System>& batch) const override {
        batch.resize(count);
        parallel<System>::transform(counting_iterator(first), count,
                                    zip_iterator(batch.left.begin(), batch.right.begin()),
                                    pair_at_);
    }

private:
    u64 size_;
    every_pair pair_at_;
};

template <class System>
class listed_pairs_source : public pair_source<System> {
public:
    explicit listed_pairs_source(std::span<const record_pair> pairs) {
        for (const record_pair& pair : pairs) {
            left_.push_back(pair.left);
            right_.push_back(pair.right);
        }
    }

    u64 size() const override { return left_.size(); }

    void take(u64 first, std::size_t count, pair_batch<System>& batch) const override {
        batch.resize(count);
        weft::copy(std::span(left_).subspan(first, count), batch.left);
        weft::copy(std::span(right_).subspan(first, count), batch.right);
    }

private:
    std::vector<u32> left_, right_;
};

} // namespace weft::linkage::detail
