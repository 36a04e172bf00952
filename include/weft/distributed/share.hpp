// Where each rank's stretch lies in one long array.
#pragma once

#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/collectives.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace weft::distributed {

/// The stretches follow each other in the order of the ranks, and any may be empty.
class share {
public:
    /// All of an array, in this process alone.
    explicit share(std::size_t size = 0) : firsts_{0, size} {}

    /// This rank has `size` elements. It is collective.
    share(const communicator& among, std::size_t size)
        : ranks_(among), firsts_(detail::distribution::of_each_rank(among, size)) {
        firsts_.insert(firsts_.begin(), 0);
        std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    }

    /// `total` elements in stretches that differ by at most one.
    static share evenly(const communicator& among, std::size_t total) {
        share made;
        made.ranks_ = among;
        made.firsts_.resize(among.size() + 1);
        for (std::size_t r = 0; r <= among.size(); ++r)
            made.firsts_[r] = total / among.size() * r + std::min(r, total % among.size());
        return made;
    }

    const communicator& ranks() const { return ranks_; }

    /// The positions of this rank's stretch are those from `first()` up to `end()`.
    std::size_t first() const { return firsts_[ranks_.rank()]; }
    std::size_t end() const { return firsts_[ranks_.rank() + 1]; }
    std::size_t size() const { return end() - first(); }
    bool has(std::size_t position) const { return position - first() < size(); }

    std::size_t total() const { return firsts_.back(); }

    /// The first position of each rank, and then the total.
    std::span<const std::size_t> firsts() const { return firsts_; }

    /// The rank that has a position.
    std::size_t owner(std::size_t position) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(firsts_, position) -
                                        firsts_.begin() - 1);
    }

private:
    communicator ranks_;
    std::vector<std::size_t> firsts_;
};

} // namespace weft::distributed
