// Functors whose lanes leave a loop at different times.
#pragma once

#include "../algorithms/segment_lengths.hpp"
#include "../contest.hpp"
#include "../inputs.hpp"
#include "plain.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

template <class T>
using column = weft::pointer<weft::avx2, T>;

struct page_rank {
    using is_lanewise = void;
    column<const u32> offsets, sources;
    column<const float> shares;
    column<float> ranks;

    template <class U>
    WEFT_HD void operator()(U row) const {
        auto edge = weft::load(offsets, row);
        const auto end = weft::load(offsets, row + 1u);
        weft::lane<float, U> sum = 0.0f;
        weft::while_([&] { return edge < end; },
                     [&] {
                         sum += weft::load(shares, weft::load(sources, edge));
                         edge += 1u;
                     });
        weft::store(ranks, row, 0.15f + 0.85f * sum);
    }
};

struct search {
    using is_lanewise = void;
    column<const u32> sorted;

    template <class U>
    WEFT_HD U operator()(U needle) const {
        U low = 0u, high = static_cast<u32>(sorted.size());
        weft::while_([&] { return low < high; },
                     [&] {
                         const U middle = (low + high) >> 1u;
                         const auto is_below = weft::load(sorted, middle) < needle;
                         low = weft::select(is_below, middle + 1u, low);
                         high = weft::select(is_below, high, middle);
                     });
        return low;
    }
};

struct collatz {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
        U count = 0u;
        weft::while_([&] { return x > 1u; },
                     [&] {
                         x = weft::select((x & 1u) == 0u, x >> 1u, x * 3u + 1u);
                         count += 1u;
                     });
        return count;
    }
};

struct mandelbrot {
    using is_lanewise = void;
    u32 side;

    template <class U>
    WEFT_HD U operator()(U i) const {
        using F = weft::lane<float, U>;
        const float pixel = 3.0f / static_cast<float>(side);
        const F a = weft::cast<float>(i % side) * pixel - 2.0f,
                b = weft::cast<float>(i / side) * pixel - 1.5f;
        F x = 0.0f, y = 0.0f;
        U count = 0u;
        weft::while_([&] { return count < 200u && x * x + y * y < 4.0f; },
                     [&] {
                         const F next = x * x - y * y + a;
                         y = 2.0f * x * y + b;
                         x = next;
                         count += 1u;
                     });
        return count;
    }
};

/// It only computes, for as many rounds as its argument says.
struct shuffle_bits {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U rounds) const {
        U x = rounds, round = 0u;
        weft::while_([&] { return round < rounds; },
                     [&] {
                         x = (x ^ x >> 15u) * 0x2c1b3c6du + round;
                         round += 1u;
                     });
        return x;
    }
};

/// Enters two ways to fill `out`, which must give the same bits.
template <class T, class Plain, class Weft>
void enter_loop(const std::string& task, std::size_t size, std::vector<T>& out, Plain plain,
                Weft weft) {
    const auto clear = [&out] { std::ranges::fill(out, T{}); };
    const auto digest = [&out] {
        return std::accumulate(out.begin(), out.end(), u64{0},
                               [](u64 all, T x) { return scrambled(all + std::bit_cast<u32>(x)); });
    };
    enter({task, name_of<T>, size, "plain", clear, plain, digest});
    enter({task, name_of<T>, size, "avx2", clear, weft, digest});
}

inline std::vector<u32>& random_below(std::size_t n, u64 limit) {
    auto& numbers = make_owned<std::vector<u32>>(n);
    for (std::size_t i = 0; i < n; ++i)
        numbers[i] = static_cast<u32>(scrambled(~i) % limit);
    return numbers;
}

inline void enter_page_rank(const std::string& lengths, std::vector<u32> row_offsets) {
    const auto& offsets = make_owned<std::vector<u32>>(std::move(row_offsets));
    const std::size_t rows = offsets.size() - 1, edges = offsets.back();
    const auto& sources = random_below(edges, rows);
    auto& shares = make_owned<std::vector<float>>(rows);
    auto& ranks = make_owned<std::vector<float>>(rows);
    for (std::size_t row = 0; row < rows; ++row)
        shares[row] = 1.0f / static_cast<float>(1 + row % 7);
    const page_rank step{column<const u32>(offsets), column<const u32>(sources),
                         column<const float>(shares), column<float>(ranks)};
    enter_loop(
        "rows, " + lengths, edges, ranks,
        [&, rows] {
            plain::page_rank(offsets.data(), sources.data(), shares.data(), rows, ranks.data());
        },
        [=] { weft::parallel<weft::avx2>::for_each(weft::counting_iterator(0u), rows, step); });
}

/// Rows of `length`, but for one in each `hub_distance`, which is as long as the others together.
inline std::vector<u32> even_offsets(std::size_t edges, u32 length, u32 hub_distance = 0) {
    std::vector<u32> offsets{0};
    while (offsets.back() < edges) {
        const bool is_hub = hub_distance > 0 && offsets.size() % hub_distance == 0;
        offsets.push_back(static_cast<u32>(
            std::min<u64>(offsets.back() + (is_hub ? hub_distance : 1) * length, edges)));
    }
    return offsets;
}

/// Each task runs the body of its loop about `rounds` times.
inline void enter_loops(std::size_t rounds) {
    using par = weft::parallel<weft::avx2>;
    const std::vector<u32> power_law = segment_lengths{"", 0}.offsets(rounds),
                           hubs = even_offsets(rounds, 30, 1000);
    enter_page_rank("all 4", even_offsets(rounds, 4));
    enter_page_rank("all 200", even_offsets(rounds, 200));
    enter_page_rank("mean 8", segment_lengths{"", 8}.offsets(rounds));
    enter_page_rank("mean 100", segment_lengths{"", 100}.offsets(rounds));
    enter_page_rank("power law", power_law);
    enter_page_rank("all 30 but hubs", hubs);

    const auto enter_transform = [=](const char* task, const std::vector<u32>& in, auto plain,
                                     auto f) {
        auto& out = make_owned<std::vector<u32>>(in.size());
        enter_loop(
            task, rounds, out, [&, plain] { plain(in.data(), in.size(), out.data()); },
            [&, f] { par::transform(in.data(), in.size(), out.data(), f); });
    };
    for (const auto& [task, offsets] :
         {std::pair{"rounds, power law", &power_law}, {"rounds, all 30 but hubs", &hubs}}) {
        auto& lengths = make_owned<std::vector<u32>>(offsets->size());
        std::adjacent_difference(offsets->begin(), offsets->end(), lengths.begin());
        enter_transform(task, lengths, plain::shuffle_bits, shuffle_bits{});
    }
    enter_transform("collatz", random_below(rounds / 100, 100'000), plain::collatz, collatz{});

    auto& sorted = random_below(rounds / 16, UINT32_MAX);
    std::ranges::sort(sorted);
    enter_transform(
        "search", random_below(rounds / 16, UINT32_MAX),
        [&](const u32* needles, std::size_t n, u32* places) {
            plain::search(sorted.data(), static_cast<u32>(sorted.size()), needles, n, places);
        },
        search{column<const u32>(sorted)});

    const auto side = static_cast<u32>(std::sqrt(rounds / 40));
    auto& pixels = make_owned<std::vector<u32>>(std::size_t{side} * side);
    enter_loop(
        "mandelbrot", rounds, pixels, [&, side] { plain::mandelbrot(side, pixels.data()); },
        [&, side] {
            par::transform(weft::counting_iterator(0u), pixels.size(), pixels.data(),
                           mandelbrot{side});
        });
}

} // namespace bench
