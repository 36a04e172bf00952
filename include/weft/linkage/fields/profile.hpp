// What a column's name and values say about it.
#pragma once

#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/kind_of_column.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/tuning.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Whether whole numbers count the rows, as they stand or shuffled.
class counter_test {
public:
    void add(std::string_view value) {
        if (!is_whole_) return;
        std::uint64_t number = 0;
        const auto read = std::from_chars(value.data(), value.data() + value.size(), number);
        is_whole_ = read.ptr == value.data() + value.size();
        rises_ = rises_ && number >= largest_;
        if (number > largest_ + 1) largest_leap_ = number;
        smallest_ = std::min(smallest_, number);
        largest_ = std::max(largest_, number);
    }

    /// Adds those that follow.
    void add(const counter_test& later) {
        is_whole_ = is_whole_ && later.is_whole_;
        rises_ = rises_ && later.rises_ && later.smallest_ >= largest_;
        if (later.largest_leap_ > largest_ + 1) largest_leap_ = later.largest_leap_;
        smallest_ = std::min(smallest_, later.smallest_);
        largest_ = std::max(largest_, later.largest_);
    }

    bool holds(std::size_t rows) const {
        return is_whole_ && rows > 0 &&
               (largest_ - smallest_) /
                       (rises_ ? tuning::sparsest_rising_count : tuning::sparsest_shuffled_count) <
                   rows;
    }

    /// Whether each is at most one more than all before it, as the numbers of clusters are.
    bool numbers_groups() const { return is_whole_ && largest_leap_ == 0; }

private:
    bool is_whole_ = true, rises_ = true;
    std::uint64_t smallest_ = UINT64_MAX, largest_ = 0;
    std::uint64_t largest_leap_ = 0; // of the numbers that passed all before them by more than 1
};

/// This rank's range of the distinct hashes of all.
inline std::vector<u64> distinct_hashes(const communicator& ranks, bulk<u64> hashes) {
    const auto keep_distinct = [&] {
        parallel<weft::detail::plain_host>::sort(hashes);
        hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    };
    keep_distinct();
    if (!ranks.is_alone()) {
        std::vector<std::size_t> cuts(ranks.size() + 1, hashes.size());
        for (std::size_t r = 0; r < ranks.size(); ++r)
            cuts[r] = static_cast<std::size_t>(
                std::ranges::lower_bound(hashes, UINT64_MAX / ranks.size() * r) - hashes.begin());
        hashes = moved(transfer(ranks, cuts), hashes);
        keep_distinct();
    }
    return {hashes.begin(), hashes.end()};
}

struct profile {
    detail::role role = role::unknown;
    field_kind kind = field_kind::category;
    std::size_t rows = 0, filled = 0, distinct = 0; ///< Of all ranks.
    /// A hash of each distinct value, in ascending order. Each rank has an equal range of hashes.
    std::vector<std::uint64_t> values;
    communicator ranks;
    std::uint64_t digest = 0; ///< Equal for columns that are equal row by row.
    bool numbers_rows = false, numbers_groups = false;
    bool is_prose = false;

    profile() = default;
    profile(std::string_view name, const column_view& column, const share& own_rows);

    /// The share of the values of the column with fewer that the other has too.
    double overlap(const profile& other) const;
};

inline profile::profile(std::string_view name, const column_view& column, const share& own_rows)
    : role(role_of(name)), rows(own_rows.total()), ranks(own_rows.ranks()) {
    struct stretch {
        bulk<std::uint32_t> filled_rows;
        bulk<std::uint64_t> hashes;
        std::uint64_t digest = 0;
        counter_test counter;
        bool is_prose = false;
    };
    const auto value_at = [&](std::size_t row) { return without_zero_fraction(column[row]); };
    const auto stretches =
        chunking{column.size()}.collect<stretch>([&](stretch& own, std::size_t row) {
            const std::string_view value = value_at(row);
            if (is_missing(value) && !(role <= role::name && may_be_name(value))) return;
            own.filled_rows.push_back(static_cast<std::uint32_t>(row));
            own.hashes.push_back(std::hash<std::string>{}(folded(without_leading_zeros(value))));
            own.digest += own.hashes.back() * (2 * (own_rows.first() + row) + 1);
            own.counter.add(value);
            own.is_prose = own.is_prose || value.size() > max_string_length;
        });
    counter_test counter;
    for (const stretch& each : stretches) {
        digest += each.digest;
        counter.add(each.counter);
        is_prose = is_prose || each.is_prose;
    }
    digest = sum_over(ranks, digest);
    is_prose = on_any(ranks, is_prose);
    counter = fold_over(ranks, counter, [](counter_test sum, const counter_test& later) {
        return sum.add(later), sum;
    });
    const auto filled_rows = concatenated<std::uint32_t>(
        stretches.size(), [&](std::size_t k) { return std::span(stretches[k].filled_rows); });
    auto hashes = concatenated<std::uint64_t>(
        stretches.size(), [&](std::size_t k) { return std::span(stretches[k].hashes); });
    const share own_values(ranks, hashes.size());
    filled = own_values.total();
    values = distinct_hashes(ranks, std::move(hashes));
    distinct = sum_over(ranks, values.size());
    numbers_rows = distinct == rows && counter.holds(rows);
    numbers_groups = filled == rows && counter.numbers_groups() &&
                     (role == role::unknown || role == role::code) &&
                     distinct > std::max<std::size_t>(rows / tuning::most_categories, 2);

    const std::vector<std::size_t> sampled = every(own_values, filled / tuning::sampled_values + 1);
    const packed_strings sample = gathered_text(
        ranks, sampled.size(), [&](std::size_t k) { return value_at(filled_rows[sampled[k]]); });
    value_sample some;
    for (std::size_t k = 0; k < sample.size(); ++k)
        some.values.push_back(sample[k]);
    kind = kind_of(role, some, distinct);
    // Such as "Address Updated", with the day on which it was, or a yes or a no.
    if (tells_of_change(name) &&
        ((role != role::birth && some.mostly(is_written_date)) || (distinct <= 2 && filled > 2)))
        role = role::bookkeeping;
}

inline double profile::overlap(const profile& other) const {
    if (other.distinct < distinct) return other.overlap(*this);
    const auto shared = std::ranges::count_if(values, [&](std::uint64_t value) {
        return std::ranges::binary_search(other.values, value);
    });
    return static_cast<double>(sum_over(ranks, static_cast<u64>(shared))) /
           static_cast<double>(std::max<std::size_t>(distinct, 1));
}

} // namespace weft::linkage::detail
