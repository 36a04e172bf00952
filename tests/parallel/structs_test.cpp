// Aggregate templates as elements and accumulators, and the members of plain structs.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace test::structs {

/// `x -> scale * x + shift`. Composition is associative, and does not commute.
template <class U>
struct affine {
    U scale, shift;
};

template <class U>
WEFT_HD affine<U> operator*(const affine<U>& f, const affine<U>& g) {
    return {g.scale * f.scale, g.scale * f.shift + g.shift};
}

/// Two parameters, nesting, arrays, derived lanes, and padding within and at the end.
template <class U, class F>
struct alignas(16) sample {
    weft::lane<i8, U> mark;
    affine<U> maps[2];
    std::array<F, 1> weight;
    weft::lane<u16, U> count;
};

using map = affine<u32>;
using row = sample<u32, double>;

struct tagged {
    u8 tag;
};

struct particle : tagged {
    float x, y;
    map path;
    tagged plain;
};

template <class F>
struct half_plain {
    F value;
    int index;
};

template <class F>
struct with_union {
    union {
        F first, second;
    };
};

template <class F>
struct with_base : affine<F> {
    F more;
};

using weft::detail::lane_value;
static_assert(lane_value<row> && lane_value<std::tuple<int, map>> && !lane_value<particle>);
static_assert(!lane_value<half_plain<float>> && !lane_value<affine<half_plain<float>>>);
static_assert(!lane_value<with_union<int>> && !lane_value<with_base<int>>);
static_assert(!lane_value<std::pair<int, int>> && !lane_value<std::complex<float>>);
static_assert(!lane_value<std::array<int, 65>> && !lane_value<affine<std::array<int, 33>>>);

struct compose {
    using is_lanewise = void;

    template <class U>
    WEFT_HD affine<U> operator()(const affine<U>& f, const affine<U>& g) const {
        return f * g;
    }

    template <class U, class F>
    WEFT_HD sample<U, F> operator()(sample<U, F> a, const sample<U, F>& b) const {
        sample<U, F> both = weft::select(b.mark < a.mark, b, a);
        both.maps[0] = a.maps[0] * b.maps[0];
        weft::if_(b.mark == a.mark, [&] { both.maps[1] = b.maps[1]; });
        both.count = a.count + b.count;
        return both;
    }

    template <class U, class W>
    WEFT_HD auto operator()(const std::tuple<affine<U>, W>& a,
                            const std::tuple<affine<U>, W>& b) const {
        return weft::tuple_of(std::get<0>(a) * std::get<0>(b), std::get<1>(a) + std::get<1>(b));
    }
};

struct row_from {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(U x) const {
        using F = weft::lane<double, U>;
        return sample<U, F>{weft::cast<i8>(x >> 8),
                            {{x | 1u, x >> 3}, {x + 1u, x * 3u}},
                            {{weft::cast<double>(x)}},
                            weft::cast<u16>(x)};
    }
};

struct has_odd_count {
    using is_lanewise = void;

    template <class U, class F>
    WEFT_HD auto operator()(const sample<U, F>& x) const {
        return (x.count & 1) == 1;
    }
};

/// Changes one member through the reference, and another by a store.
template <class System>
struct restart {
    using is_lanewise = void;
    weft::pointer<System, row> rows;

    template <class Pair>
    WEFT_HD void operator()(Pair pair) const {
        auto& x = std::get<0>(pair);
        weft::if_(x.mark < 0, [&] { x.maps[1] = x.maps[0]; });
        weft::store(rows, std::get<1>(pair), &row::count, 7);
    }
};

template <class System>
struct move_particle {
    using is_lanewise = void;
    weft::pointer<System, particle> particles;
    weft::pointer<System, const map> steps;
    weft::pointer<System, map> log;

    template <class U>
    WEFT_HD void operator()(U i) const {
        weft::lane<map, U> path = weft::load(particles, i, &particle::path);
        weft::if_(weft::load(particles, i, &particle::tag) > 100, [&] {
            path = path * weft::load(steps, i % 5u) * weft::to_lanes<U>(weft::load(steps, 0));
            weft::store(particles, i, &particle::y, weft::load(particles, i, &particle::x) + 1);
        });
        weft::store(particles, i, &particle::path, path);
        weft::store(log, i, path);
    }
};

template <class System>
struct shift_at {
    using is_lanewise = void;
    weft::pointer<System, const map> maps;

    template <class U>
    WEFT_HD auto operator()(U i) const {
        const affine<U> found = weft::load(maps, i);
        return found.shift;
    }
};

/// avx2 loads four words at once.
template <class A, class B>
struct four_words {
    A first, second, third;
    B last;
};

template <class System>
struct weigh_row {
    using is_lanewise = void;
    weft::pointer<System, const four_words<u32, float>> rows;

    template <class U>
    WEFT_HD U operator()(U i) const {
        U sum = 0u;
        weft::if_(i < static_cast<u32>(rows.size()), [&] {
            const auto own = weft::load(rows, i);
            sum = own.first + 2u * own.second + 3u * own.third + weft::cast<u32>(own.last);
        });
        return sum;
    }
};

/// Leaves out the padding, which a struct of lanes does not keep.
inline std::vector<double> numbers_in(const std::vector<row>& rows) {
    std::vector<double> numbers;
    for (const row& x : rows)
        numbers.insert(numbers.end(),
                       {1.0 * x.mark, 1.0 * x.maps[0].scale, 1.0 * x.maps[0].shift,
                        1.0 * x.maps[1].scale, 1.0 * x.maps[1].shift, x.weight[0], 1.0 * x.count});
    return numbers;
}

/// With odd scales, so that no product forgets its early factors.
inline std::vector<map> random_maps(std::size_t n) {
    std::vector<map> maps = random_bits<map>(n, 5);
    for (map& f : maps)
        f.scale |= 1;
    return maps;
}

/// Several tiles on every system.
inline constexpr std::size_t some = 40'003;

inline std::vector<particle> random_particles() {
    std::vector<particle> particles = random_bits<particle>(some, 3);
    for (particle& p : particles)
        p.x = static_cast<float>(p.path.shift % 16), p.y = 0;
    return particles;
}

WEFT_SUITE(structs);

TYPED_TEST(structs, accumulate_in_order) {
    using par = weft::parallel<TypeParam>;
    for (const std::size_t n : {std::size_t{1}, std::size_t{49}, std::size_t{97}, some}) {
        const std::vector<map> maps = random_maps(n);
        fenced<TypeParam, map> in(maps), out(n);
        const map init{3, 4};
        std::vector<map> expected(n);
        std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), init, compose{});
        par::exclusive_scan(in.begin(), n, out.begin(), init, compose{});
        EXPECT_TRUE(out.holds(expected));

        const map all = expected.back() * maps.back();
        EXPECT_TRUE(same<map>({par::reduce(in.begin(), n, init, compose{})}, {all}));
        EXPECT_TRUE(same<map>({par::reduce(in.begin(), n, init, std::multiplies<map>{})}, {all}));
    }
}

TYPED_TEST(structs, of_any_layout_are_made_scanned_changed_and_kept) {
    using par = weft::parallel<TypeParam>;
    const std::vector<u32> seeds = random_bits<u32>(some, 1);
    std::vector<row> expected(some);
    std::transform(seeds.begin(), seeds.end(), expected.begin(), row_from{});
    const weft::allocation<TypeParam, u32> in(seeds);
    weft::allocation<TypeParam, row> rows(some), out(some);
    par::transform(in.begin(), some, rows.begin(), row_from{});
    EXPECT_TRUE(same(numbers_in(weft::to_vector(rows)), numbers_in(expected)));

    std::vector<row> results(some);
    std::partial_sum(expected.begin(), expected.end(), results.begin(), compose{});
    par::inclusive_scan(rows.begin(), some, out.begin(), compose{});
    EXPECT_TRUE(same(numbers_in(weft::to_vector(out)), numbers_in(results)));

    results.clear();
    std::copy_if(expected.begin(), expected.end(), std::back_inserter(results), has_odd_count{});
    out.resize(par::copy_if(rows.begin(), some, out.begin(), has_odd_count{}));
    EXPECT_TRUE(same(numbers_in(weft::to_vector(out)), numbers_in(results)));

    for (row& x : expected)
        x.maps[1] = x.maps[x.mark < 0 ? 0 : 1], x.count = 7;
    const weft::zip_iterator numbered(rows.begin(), weft::counting_iterator(0));
    par::for_each(numbered, numbered + some, restart<TypeParam>{rows.view()});
    EXPECT_TRUE(same(numbers_in(weft::to_vector(rows)), numbers_in(expected)));
}

TYPED_TEST(structs, within_tuples_are_reduced_by_key) {
    const std::vector<map> maps = random_maps(some);
    for (const u64 average : {2, 9000}) {
        const std::vector<u32> keys = random_runs<u32>(some, average, 2);
        std::vector<map> products;
        std::vector<u64> lengths;
        for (std::size_t i = 0; i < some; ++i) {
            if (i == 0 || keys[i] != keys[i - 1]) products.push_back({1, 0}), lengths.push_back(0);
            products.back() = products.back() * maps[i], ++lengths.back();
        }
        fenced<TypeParam, u32> in_keys(keys);
        fenced<TypeParam, map> in(maps), out(products.size());
        fenced<TypeParam, u64> out_lengths(lengths.size());
        weft::parallel<TypeParam>::reduce_by_key(
            in_keys.begin(), in_keys.end(),
            weft::zip_iterator(in.begin(), weft::constant_iterator(1u)), weft::discard_iterator{},
            weft::zip_iterator(out.begin(), out_lengths.begin()), compose{});
        EXPECT_TRUE(out.holds(products));
        EXPECT_TRUE(out_lengths.holds(lengths));
    }
}

TYPED_TEST(structs, and_their_members_are_loaded_and_stored) {
    using par = weft::parallel<TypeParam>;
    std::vector<particle> expected = random_particles();
    const std::vector<map> maps = random_maps(5);
    fenced<TypeParam, particle> particles(expected);
    fenced<TypeParam, map> steps(maps), log(some);
    par::for_each(u32{some}, move_particle<TypeParam>{particles.view(), steps.view(), log.view()});

    std::vector<map> paths;
    u32 shifts = 0;
    for (std::size_t i = 0; i < some; ++i) {
        particle& p = expected[i];
        if (p.tag > 100) p.path = p.path * maps[i % 5] * maps[0], p.y = p.x + 1;
        paths.push_back(p.path);
        shifts += p.path.shift;
    }
    EXPECT_TRUE(particles.holds(expected));
    EXPECT_TRUE(log.holds(paths));
    const weft::transform_iterator gathered(weft::counting_iterator(0u),
                                            shift_at<TypeParam>{log.view()});
    EXPECT_EQ(par::sum(gathered, some), shifts);
}

TYPED_TEST(structs, of_four_words_are_loaded_in_the_active_lanes_alone) {
    std::vector<four_words<u32, float>> rows(100);
    for (u32 k = 0; k < rows.size(); ++k)
        rows[k] = {k, 100 * k, 10'000 * k, 2.5f};
    std::vector<u32> places = random_bits<u32>(1003, 9), expected;
    for (std::size_t k = 0; k < places.size(); ++k) {
        places[k] = k < 16 || k % 5 == 0 ? places[k] | 1u << 30 : places[k] % 100;
        expected.push_back(places[k] < 100 ? 30'201 * places[k] + 2 : 0);
    }
    const weft::allocation<TypeParam, four_words<u32, float>> table(rows);
    weft::allocation<TypeParam, u32> sums(places);
    weft::parallel<TypeParam>::transform(sums.begin(), sums.size(), sums.begin(),
                                         weigh_row<TypeParam>{table});
    EXPECT_EQ(weft::to_vector(sums), expected);
}

TYPED_TEST(structs, have_members_that_are_columns) {
    using par = weft::parallel<TypeParam>;
    std::vector<particle> expected = random_particles();
    fenced<TypeParam, particle> particles(expected);
    const weft::member_iterator x(particles.begin(), &particle::x),
        y(particles.begin(), &particle::y);
    const weft::member_iterator paths(particles.begin(), &particle::path);
    const auto shifts = weft::make_member_iterator(paths, &map::shift);

    // Another member of the same array is no overlap, even a few elements on.
    par::inclusive_scan(x, some - 2, y + 2, std::plus<>{});
    par::transform(weft::member_iterator(particles.begin(), &particle::tag), some, shifts,
                   std::negate<>{});
    par::fill(weft::member_iterator(particles.begin(), &particle::plain), some, tagged{9});
    float total = 0;
    for (std::size_t i = 0; i < some; ++i) {
        if (i >= 2) expected[i].y = total += expected[i - 2].x;
        expected[i].path.shift = 0u - expected[i].tag;
        expected[i].plain = {9};
    }
    EXPECT_TRUE(particles.holds(expected));

    EXPECT_EQ(par::copy_flagged(y, 3, y, weft::counting_iterator(0u)), 2u);
    expected[0].y = std::exchange(expected[1].y, expected[2].y);
    EXPECT_TRUE(particles.holds(expected));

    const auto refused = [&](const char* text, auto from, std::size_t n, auto to) {
        return throws<weft::invalid_argument>(
            text, [&] { weft::detail::require_one_to_one<TypeParam>("call", from, n, to); });
    };
    EXPECT_TRUE(refused("overlaps", x, 10, x + 1));
    EXPECT_TRUE(refused("overlaps", paths + 1, 10, shifts));
    EXPECT_TRUE(refused("overlaps", particles.begin(), 10, y + 9));
    EXPECT_TRUE(refused("overlaps", std::reverse_iterator(x + 10), 10, x));
    EXPECT_TRUE(refused("room for 40002", x, some, y + 1));
    EXPECT_TRUE(refused("room for 3", std::reverse_iterator(x + 3), 4, y));
    EXPECT_FALSE(refused("", particles.begin(), some, y));
    EXPECT_FALSE(refused("", std::reverse_iterator(x + 10), 10, y));
}

} // namespace test::structs
