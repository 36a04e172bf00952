// A query on columns, as a database would run it:
//
//     SELECT region, COUNT(*), SUM(cents) FROM orders JOIN customers ON customer = id
//     WHERE day < :days GROUP BY region ORDER BY region
#include "common/example.hpp"

#include <weft/algorithms/group_by.hpp>
#include <weft/algorithms/inner_join.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <stdexcept>
#include <tuple>
#include <unordered_map>
#include <vector>

using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct is_before {
    using is_lanewise = void;
    u32 end;

    template <class U>
    WEFT_HD auto operator()(const U& day) const {
        return day < end;
    }
};

/// Adds counts of orders, and their cents.
struct add_totals {
    using is_lanewise = void;

    template <class Totals>
    WEFT_HD Totals operator()(const Totals& a, const Totals& b) const {
        return {std::get<0>(a) + std::get<0>(b), std::get<1>(a) + std::get<1>(b)};
    }
};

namespace {

struct tables {
    std::vector<u32> id, region;           // of each customer
    std::vector<u32> customer, day, cents; // of each order
};

struct answer {
    std::vector<u32> region;
    std::vector<u64> orders, cents;

    bool operator==(const answer&) const = default;
};

/// Customers have the even ids, in no order, so half of the orders match none.
tables random_tables(std::size_t orders, u64 customers, u64 regions, u64 seed) {
    std::mt19937_64 random(seed);
    const auto below = [&](u64 limit) { return static_cast<u32>(random() % limit); };
    tables made;
    for (u32 k = 0; k < customers; ++k) {
        made.id.push_back(2 * k);
        made.region.push_back(below(regions));
    }
    std::shuffle(made.id.begin(), made.id.end(), random);
    for (std::size_t i = 0; i < orders; ++i) {
        made.customer.push_back(below(2 * customers));
        made.day.push_back(below(365));
        made.cents.push_back(below(100'000));
    }
    return made;
}

template <class System>
answer query(const tables& given, u32 days) {
    using column = weft::allocation<System, u32>;
    const column id(given.id), region(given.region);
    const column customer(given.customer), day(given.day), cents(given.cents);

    // WHERE
    column buyer(day.size()), paid(day.size());
    const std::size_t kept = weft::parallel<System>::copy_flagged(
        weft::zip_iterator(customer.begin(), cents.begin()), day.size(),
        weft::zip_iterator(buyer.begin(), paid.begin()),
        weft::transform_iterator(day.begin(), is_before{days}));

    // JOIN gives positions, through which GROUP BY reads the columns without copying them.
    const auto [left, right] = weft::inner_join<System>(buyer.begin(), kept, id.begin(), id.size());
    column regions(id.size());
    weft::allocation<System, u64> orders(id.size()), sums(id.size());
    const std::size_t groups = weft::group_by<System>(
        weft::permutation_iterator(region.begin(), right.begin()), left.size(),
        weft::zip_iterator(weft::constant_iterator(1u),
                           weft::permutation_iterator(paid.begin(), left.begin())),
        regions.begin(), weft::zip_iterator(orders.begin(), sums.begin()), add_totals{});

    return {weft::to_vector(regions.subspan(0, groups)), weft::to_vector(orders.subspan(0, groups)),
            weft::to_vector(sums.subspan(0, groups))};
}

answer query_serially(const tables& given, u32 days) {
    std::unordered_map<u32, u32> region_of;
    for (std::size_t k = 0; k < given.id.size(); ++k)
        region_of[given.id[k]] = given.region[k];
    std::map<u32, std::tuple<u64, u64>> totals;
    for (std::size_t i = 0; i < given.day.size(); ++i) {
        const auto match = region_of.find(given.customer[i]);
        if (given.day[i] >= days || match == region_of.end()) continue;
        auto& [orders, cents] = totals[match->second];
        orders += 1;
        cents += given.cents[i];
    }
    answer found;
    for (const auto& [region, total] : totals) {
        found.region.push_back(region);
        found.orders.push_back(std::get<0>(total));
        found.cents.push_back(std::get<1>(total));
    }
    return found;
}

void run(example::command_line& arguments) {
    u64 orders = 1'000'000, customers = 100'000, regions = 5, days = 90, seed = 1;
    arguments.add_number("--orders", orders, u64{1} << 28, "How many orders");
    arguments.add_number("--customers", customers, u64{1} << 26, "How many customers");
    arguments.add_number("--regions", regions, UINT32_MAX, "How many regions they live in");
    arguments.add_number("--days", days, 365, "How many days of the year count");
    arguments.add_number("--seed", seed, UINT32_MAX, "The seed of the tables");
    arguments.parse("Filters random orders, joins them with customers, and sums them by region.");
    if (customers == 0 || regions == 0)
        throw std::runtime_error("--customers and --regions must be at least 1");

    const tables given = random_tables(orders, customers, regions, seed);
    const answer found = example::on_chosen_system(arguments, [&]<class System>(System) {
        return query<System>(given, static_cast<u32>(days));
    });
    example::check(found, query_serially(given, static_cast<u32>(days)));

    std::cout << "regions: " << found.region.size() << '\n';
    for (std::size_t g = 0; g < std::min<std::size_t>(found.region.size(), 10); ++g)
        std::cout << "region " << found.region[g] << ": " << found.orders[g] << " orders, "
                  << found.cents[g] << " cents\n";
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
