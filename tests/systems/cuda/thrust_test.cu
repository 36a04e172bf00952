// Thrust's iterators and vectors in weft's calls, and weft's in Thrust's.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/gather.hpp>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace test {

using par = weft::parallel<weft::cuda>;
class cuda_thrust : public on_system<weft::cuda> {};

static_assert(weft::iterator_on<thrust::device_vector<int>::iterator, weft::cuda>);
static_assert(!weft::iterator_on<thrust::device_vector<int>::iterator, weft::cpu>);
static_assert(weft::iterator_on<thrust::counting_iterator<int>, weft::cpu>);
static_assert(!weft::iterator_on<int*, weft::cuda>);

TEST_F(cuda_thrust, takes_thrusts_iterators) {
    const std::vector<u32> in = compose<u32>::maps(many, 1);
    thrust::device_vector<u32> data(in.rbegin(), in.rend()), out(many);
    const auto download = [&] {
        return weft::to_vector(weft::pointer<weft::cuda, u32>(out.data().get(), out.size()));
    };

    par::inclusive_scan(data.rbegin(), many, out.begin(), compose<u32>{});
    EXPECT_TRUE(same(download(), serial::inclusive_scan<u32>(in, compose<u32>{})));
    out.resize(par::copy_if(data.rbegin(), many, out.begin(), is_odd{}));
    EXPECT_TRUE(same(download(), serial::copy_if(in, is_odd{})));
    EXPECT_EQ(par::sum(data.begin(), many), std::accumulate(in.begin(), in.end(), 0u));
    EXPECT_EQ(par::run_length_encode(thrust::counting_iterator<u32>(0), 5, out.begin(),
                                     thrust::make_discard_iterator()),
              5u);
    EXPECT_EQ(download()[4], 4u);
}

TEST_F(cuda_thrust, sees_the_overlap_of_thrusts_vectors) {
    const std::vector<u32> in = random_bits<u32>(3'000'000, 1);
    thrust::device_vector<u32> data(in.begin(), in.end());
    EXPECT_TRUE(throws<weft::invalid_argument>("overlaps", [&] {
        par::inclusive_scan(data.begin(), 100, data.begin() + 1, std::plus{});
    }));
    const std::size_t kept = par::copy_if(data.begin(), in.size(), data.begin(), is_odd{});
    EXPECT_TRUE(same(weft::to_vector(weft::pointer<weft::cuda, u32>(data.data().get(), kept)),
                     serial::copy_if(in, is_odd{})));
}

static_assert(weft::writable_range_on<thrust::device_vector<int>&, weft::cuda>);
static_assert(!weft::writable_range_on<const thrust::device_vector<int>&, weft::cuda>);
static_assert(!weft::range_on<thrust::device_vector<int>&, weft::cpu>);

TEST_F(cuda_thrust, takes_thrusts_vectors_as_ranges) {
    thrust::device_vector<u32> keys(4), values{0, 1, 2, 3};
    weft::copy(std::vector<u32>{7, 5, 7, 6}, keys);
    par::sort_by_key(keys, values);
    EXPECT_EQ(weft::to_vector(values), (std::vector<u32>{1, 3, 0, 2}));

    weft::allocation<weft::cuda, u32> distinct(std::as_const(keys)), sums;
    EXPECT_EQ(par::reduce_by_key(std::as_const(keys), values, distinct, sums, std::plus{}), 3u);
    const weft::pointer<weft::cuda, const u32> view = keys;
    EXPECT_EQ(par::sum(view.begin(), view.size()), 25u);

    par::sort_by_key(values, weft::zip_iterator(keys.begin(), sums.begin()));
    EXPECT_EQ(weft::to_vector(keys), (std::vector<u32>{7, 5, 7, 6}));
    weft::gather<weft::cuda>(values.rbegin(), 4, keys.begin(), distinct.begin());
    EXPECT_EQ(weft::to_vector(distinct), (std::vector<u32>{6, 7, 5, 7}));
}

TEST_F(cuda_thrust, gives_thrust_its_iterators_as_the_devices) {
    weft::allocation<weft::cuda, int> values{3, 1, 2, 5};
    const weft::pointer<weft::cuda, int> p = values;
    EXPECT_EQ(thrust::reduce(p.begin(), p.end()), 11);
    const weft::transform_iterator odd(p.begin(), is_odd{});
    EXPECT_EQ(thrust::reduce(odd, odd + 4, 0), 3);
    thrust::sort(p.begin(), p.end());
    std::vector<int> host(4);
    thrust::copy(p.begin(), p.end(), host.begin());
    EXPECT_EQ(host, (std::vector{1, 2, 3, 5}));

    weft::allocation<weft::cpu, int> on_host(host);
    EXPECT_EQ(thrust::reduce(on_host.begin(), on_host.end()), 11);
}

} // namespace test
