#include "check.hpp"

#include <weft/algorithms.hpp>

#include <functional>

namespace test {

struct is_odd {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return (x & 1) == 1;
    }
};

/// An order that no radix sort can take.
struct goes_first {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        return a < b;
    }
};

template <class System>
struct note_segment {
    weft::pointer<System, int> out;

    template <class Index, class Segment>
    WEFT_HD void operator()(const Index& i, const Segment& segment, const Index&) const {
        weft::store(out, i, weft::cast<int>(segment));
    }
};

template <class System>
struct algorithms {
    using column = weft::allocation<System, int>;
    const column in{3, 0, 1, 1}, sorted{0, 1, 1, 3}, offsets{0, 3, 4};
    column a = column(8), b = column(8);

    void moves() {
        weft::sequence<System>(a.begin(), 4, 3, -1);
        weft::gather<System>(a.begin(), 4, in.begin(), b.begin());
        expect(holds(b, {1, 1, 0, 3}));
        weft::scatter<System>(sorted.begin(), 4, a.begin(), b.begin());
        weft::adjacent_difference<System>(weft::reverse_iterator(b.begin() + 4), 4, a.begin());
        expect(holds(a, {0, 1, 0, 2}));
    }

    void searches() {
        expect(weft::count_if<System>(in.begin(), 4, is_odd{}) == 3);
        expect(weft::find_if<System>(sorted.begin(), 4, is_odd{}) == 1);
        expect(weft::minmax_element<System>(in.begin(), 4).first == 1);
        expect(weft::is_sorted<System>(sorted.begin(), 4));
        weft::lower_bound<System>(sorted.begin(), 4, in.begin(), 4, a.begin());
        expect(holds(a, {3, 0, 1, 1}));
        weft::top_k<System>(in.begin(), 4, 2, a.begin(), b.begin());
        expect(holds(b, {0, 2}) && weft::nth_value<System>(in.begin(), 4, 3) == 3);
    }

    void compactions() {
        expect(weft::partition_copy<System>(in.begin(), 4, a.begin(), b.begin(), is_odd{}) == 3);
        expect(weft::remove_if<System>(a.begin(), 3, is_odd{}) == 0);
        expect(weft::unique<System>(in.begin(), 4, a.begin()) == 3);
        expect(weft::unique_by_key<System>(in.begin(), 4, in.begin(), a.begin(), b.begin()) == 3);
        weft::inclusive_scan_by_key<System>(in.begin(), 4, in.begin(), a.begin());
        expect(holds(a, {3, 0, 1, 2}));
    }

    void merges_and_sorts() {
        weft::merge<System>(sorted.begin(), 4, sorted.begin(), 1, a.begin());
        expect(holds(a, {0, 0, 1, 1, 3}));
        expect(weft::set_union<System>(sorted.begin(), 4, sorted.begin(), 2, a.begin()) == 4);
        expect(weft::inner_join<System>(in.begin(), 4, in.begin(), 4).left.size() == 6);
        weft::copy(in, a.subspan(0, 4));
        weft::segmented_sort<System>(a.begin(), offsets.begin(), 2, goes_first{});
        expect(holds(a, {0, 1, 3, 1}));
        weft::stable_sort<System>(a.begin(), 4, goes_first{});
        expect(holds(a, {0, 1, 1, 3}));
    }

    void segments_and_groups() {
        const std::plus<> add;
        weft::segmented_reduce<System>(in.begin(), offsets.begin(), 2, a.begin(), 0, add);
        expect(holds(a, {4, 1}));
        weft::for_each_in_segments<System>(offsets.begin(), 2, note_segment<System>{a});
        expect(holds(a, {0, 0, 0, 1}) &&
               holds(weft::expand<System>(in.begin(), 4), {0, 0, 0, 2, 3}));
        expect(weft::group_by<System>(in.begin(), 4, in.begin(), a.begin(), b.begin(), add) == 3);
        expect(holds(b, {0, 2, 3}));
    }

    void counts_and_components() {
        column out(4);
        weft::histogram<System>(in.begin(), 4, out);
        expect(holds(out, {1, 2, 0, 1}));
        weft::histogram_even<System>(in.begin(), 4, out, 0, 8);
        expect(holds(out, {3, 1, 0, 0}));
        expect(weft::connected_components<System>(in.begin(), in.begin() + 1, 1, out) == 3);
        expect(weft::label_image<System>(in, 4, 1, out) == 2 && holds(out, {0, -1, 2, 2}));
    }
};

} // namespace test

int main() {
    return test::check_each_system([]<class System>(System) {
        test::algorithms<System> calls;
        calls.moves();
        calls.searches();
        calls.compactions();
        calls.merges_and_sorts();
        calls.segments_and_groups();
        calls.counts_and_components();
    });
}
