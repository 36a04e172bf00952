// Every public call, for all the systems of a build, in one file. nvcc reads a functor as device
// code even where only avx2 or vulkan calls it, so a call can work on each system and fail beside
// another. The suites check the results in depth; this checks one of each.
#include "support/constants.hpp"

#include <weft/algorithms/connected_components.hpp>
#include <weft/algorithms/histogram.hpp>
#include <weft/algorithms/label_image.hpp>
#include <weft/algorithms/unique.hpp>
#include <weft/linalg.hpp>
#include <weft/linkage.hpp>
#include <weft/linkage/strings.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <functional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

void expect(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds) throw std::runtime_error("line " + std::to_string(where.line()) + " is wrong");
}

template <class Range>
bool holds(const Range& range, const std::vector<typename Range::value_type>& expected) {
    return weft::to_vector(range.subspan(0, expected.size())) == expected;
}

struct below_shift {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return enabled && x < shift;
    }
};

template <class System>
void primitives() {
    using par = weft::parallel<System>;
    const weft::allocation<System, unsigned> in{3, 1, 1, 2};
    weft::allocation<System, unsigned> a(4), b(4, 5);
    const std::plus<> add;

    par::for_each(4u, uses_constants<System>{b});
    expect(holds(b, {3, 3, 17, 5}));
    par::fill(a.begin(), 4, 2);
    expect(par::sum(a.begin(), 4) == 8 && par::reduce(in.begin(), 4, 0u, weft::maximum{}) == 3);
    par::transform(in.begin(), 4, a.begin(), below_shift{});
    expect(par::copy_flagged(in.begin(), 4, b.begin(), a.begin()) == 3);
    expect(par::copy_if(in.begin(), 4, b.begin(), below_shift{}) == 3 && holds(b, {1, 1, 2}));
    par::inclusive_scan(in.begin(), 4, a.begin(), add);
    par::exclusive_scan(in.begin(), 4, b.begin(), 0u, add);
    par::sort_by_key(a, b, weft::descending);
    expect(holds(a, {7, 5, 4, 3}) && holds(b, {5, 4, 3, 0}));
    par::sort(a);
    expect(holds(a, {3, 4, 5, 7}));
    expect(par::reduce_by_key(in, in, a, b, add) == 3 && holds(b, {3, 2, 2}));
    expect(par::run_length_encode(in.begin(), 4, a.begin(), b.begin()) == 3 && holds(b, {1, 2, 1}));
    par::synchronize();
    par::check_errors();
    expect(par::capabilities().backend == System::name);
}

template <class System>
void algorithms() {
    const weft::allocation<System, int> in{3, 0, 1, 1};
    weft::allocation<System, int> out(4);
    weft::histogram<System>(in.begin(), 4, out);
    expect(holds(out, {1, 2, 0, 1}));
    weft::histogram_even<System>(in.begin(), 4, out, 0, 8);
    expect(holds(out, {3, 1, 0, 0}));
    expect(weft::unique<System>(in.begin(), 4, out.begin()) == 3);
    expect(weft::connected_components<System>(in.begin(), in.begin() + 1, 1, out) == 3);
    expect(weft::label_image<System>(in, 4, 1, out) == 2 && holds(out, {0, -1, 2, 2}));
}

template <class System>
void linear_algebra() {
    namespace la = weft::linalg;
    const weft::allocation<System, float> diagonal{4, 0, 0, 16}, b{4, 16};
    const weft::allocation<System, int> places{0, 1};
    weft::allocation<System, float> x(2), product(4);
    const la::matrix_view a(diagonal, 2, 2);
    const auto solved = [&] { return std::abs(la::dot(x, x) - 2) < 1e-5F; };

    la::cholesky(a).solve(b, x);
    expect(solved());
    la::lu(a).solve(b, x);
    expect(solved());
    la::qr(la::dense_matrix(a)).solve(b, x);
    expect(solved());
    expect(la::batched_cholesky(la::batch_view(diagonal, 1, 2, 2)).log_determinants().size() == 1);
    const auto sparse = la::from_triplets(2, 2, places, places, b);
    la::sparse_cholesky(sparse).solve(b, x);
    expect(solved());

    la::gemm(1, a, a, 0, la::matrix_view(product, 2, 2));
    la::gemm(1, sparse, a, 1, la::matrix_view(product, 2, 2));
    expect(holds(product, {32, 0, 0, 512}));
    la::gemv(1, a, b, 0, x);
    la::gemv(1, sparse, b, 1, x);
    la::triangular_solve(a, la::triangle::lower, x);
    la::scale(0.5F, x);
    la::axpy(-1, b, x);
    expect(la::norm(x) < 1e-4F);
}

struct differs_by_shift {
    template <class Text>
    WEFT_HD auto operator()(const Text& a, const Text& b) const {
        return a.size() + shift == b.size() || b.size() + shift == a.size();
    }
};

template <class System>
void entity_resolution() {
    namespace linkage = weft::linkage;
    const linkage::strings<System> names({"ann lee", "ann lea"});
    weft::allocation<System, float> found(1);
    const auto measure = [&](auto f) {
        names.measure(weft::constant_iterator(0), weft::constant_iterator(1), 1, found.begin(), f);
        return weft::to_vector(found)[0];
    };
    expect(measure(linkage::levenshtein{}) == 1 && measure(linkage::sounds_alike{}) == 1);
    expect(measure(linkage::token_overlap{}) < 0.5F);
    expect(measure(linkage::jaro{}) < measure(linkage::jaro_winkler{}));

    const auto schema =
        linkage::schema_builder()
            .field("name", linkage::field_kind::name,
                   {linkage::level::equal(), linkage::custom_level("longer", differs_by_shift{})})
            .build();
    const linkage::records all(schema, linkage::table{{"name", {"al", "alexa", "al"}}});
    expect(linkage::comparator<System>(all).compare({0, 1})[0] == 1);
    expect(linkage::resolve<System>(all).clusters.size() == 3);
}

} // namespace test

int main() try {
    for (const weft::backend& backend : weft::backend::available()) {
        std::printf("%s\n", backend.name().c_str());
        backend.visit([]<class System>(System) {
            test::primitives<System>();
            test::algorithms<System>();
            test::linear_algebra<System>();
            test::entity_resolution<System>();
        });
    }
    return 0;
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
}
