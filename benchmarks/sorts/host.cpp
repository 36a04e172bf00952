// avx2's sort on the grid of keys: on one thread beside vqsort, which is held to AVX2, and then on
// all threads beside IPS4o. With WEFT_BENCH_HUGE set, the grid also has 2^28 keys, which take 6 GB.
#include "../contest.hpp"
#include "keys.hpp"

#include <weft/weft.hpp>

#include <oneapi/tbb/info.h>

#ifdef WEFT_BENCH_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#endif
#ifdef WEFT_BENCH_IPS4O
#include <ips4o.hpp>
#endif

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {
namespace {

/// A run sorts at least so many keys, in inputs that all differ, so that no branch is learned.
constexpr std::size_t run_keys = 200'000;
constexpr std::size_t huge = std::size_t{1} << 28;

/// The keys of one cell, and the copy of them that a run sorts.
template <class Key>
struct cell {
    grid_key<Key> key;
    std::size_t calls = std::max<std::size_t>(run_keys / key.n, 1);
    weft::allocation<weft::cpu, Key> input{}, work{};

    void prepare() {
        if (input.empty()) {
            input.resize(calls * key.n);
            weft::parallel<weft::cpu>::transform(weft::counting_iterator<u64>(0), input.size(),
                                                 input.begin(), key);
        }
        work.resize(input.size());
        std::copy_n(input.data(), input.size(), work.data());
    }

    /// Returns the digest of the sorted keys, and frees what the other cells need room for.
    u64 finish() {
        u64 digest = 0;
        for (std::size_t i = 0; i < work.size(); ++i)
            digest =
                scrambled(digest ^ std::bit_cast<std::conditional_t<sizeof(Key) == 4, u32, u64>>(
                                       work.data()[i]));
        work = {};
        if (key.n == huge) input = {};
        return digest;
    }
};

/// Enters avx2 on so many threads, and `peer(keys, n)` unless it is null.
template <class Key, class Peer>
void enter_type(const char* type, int threads, const char* peer_name, Peer peer) {
    std::vector<std::size_t> sizes(std::begin(grid_sizes), std::end(grid_sizes));
    if (secure_getenv("WEFT_BENCH_HUGE") == nullptr) sizes.pop_back();
    const auto& context = make_owned<weft::context<weft::avx2>>(threads);

    for (const std::size_t n : sizes)
        for (const auto& distribution : distributions_of<Key>()) {
            auto& own = make_owned<cell<Key>>(cell<Key>{{distribution.first, n}});
            const auto enter_sort = [&](const char* contender, auto sort) {
                const auto run = [&own, &context, n, sort] {
                    const auto scope = context.make_current();
                    for (std::size_t call = 0; call < own.calls; ++call)
                        sort(own.work.data() + call * n, n);
                };
                enter({distribution.second, type, n, contender, [&own] { own.prepare(); }, run,
                       [&own] { return own.finish(); }, own.calls});
            };
            if constexpr (!std::is_null_pointer_v<Peer>) enter_sort(peer_name, peer);
            enter_sort("avx2", [](Key* first, std::size_t count) {
                weft::parallel<weft::avx2>::sort(first, count);
            });
        }
}

template <class Peer>
int run_grid(int argc, char** argv, const char* suite, int threads, const char* peer_name,
             Peer peer) {
    return run_contest(argc, argv, {suite, yardstick::best, "", peer_name}, [&] {
        enter_type<u32>("u32", threads, peer_name, peer);
        enter_type<u64>("u64", threads, peer_name, peer);
        enter_type<float>("float", threads, peer_name, peer);
        enter_type<double>("double", threads, peer_name, peer);
        return weft::parallel<weft::avx2>::capabilities().device + ", " + std::to_string(threads) +
               (threads == 1 ? " thread" : " threads");
    });
}

auto vqsort_on_avx2() {
#ifdef WEFT_BENCH_VQSORT
    hwy::DisableTargets(HWY_AVX2 - 1); // wider targets have lower bits
    return [sorter = std::make_shared<hwy::Sorter>()](auto* first, std::size_t n) {
        (*sorter)(first, n, hwy::SortAscending{});
    };
#else
    return nullptr;
#endif
}

auto ips4o_on([[maybe_unused]] int threads) {
#ifdef WEFT_BENCH_IPS4O
    return [pool = std::make_shared<ips4o::StdThreadPool>(threads)](auto* first, std::size_t n) {
        ips4o::parallel::sort(first, first + n, std::less<>{}, *pool);
    };
#else
    return nullptr;
#endif
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    const int threads = tbb::info::default_concurrency();
    const int status = run_grid(argc, argv, "sorts-one-thread", 1, "vqsort", vqsort_on_avx2());
    return std::max(status,
                    run_grid(argc, argv, "sorts-all-threads", threads, "IPS4o", ips4o_on(threads)));
}
