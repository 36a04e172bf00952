#include "check.hpp"
#include "support/constants.hpp"

#include <array>
#include <functional>

namespace test {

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

/// Sorts, merges and scans the 64 numbers from 63 down, and draws on the rest of the vocabulary.
template <class System>
struct whole_kernel {
    weft::pointer<System, unsigned> out;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        namespace cooperative = weft::cooperative;
        const auto t = group.thread();
        weft::local_array<unsigned, 2, Group> own;
        weft::store(own, t % 2u, 63u - t);
        std::array items{weft::load(own, t % 2u)};
        cooperative::sort(group, items, staging);
        cooperative::store_blocked(group, items, out.begin(), 0u, 64u, staging);
        items = cooperative::merge<1>(group, staging, 32u, 32u);
        const auto total = cooperative::inclusive_scan(group, items, std::plus<>{});
        weft::check(total == 2016u && group.ballot(true) != 0u, "the scan is wrong");
        weft::if_(t > 64u,
                  [&] { weft::print("{} {}", weft::random_bits(1u, t), weft::rsqrt(2.0F)); });
        weft::fence();
        group.barrier();
        weft::atomic_xor(out, t, items[0]);
    }
};

template <class System>
void kernels() {
    using par = weft::parallel<System>;
    weft::allocation<System, unsigned> out(64);
    weft::for_each_group<System, 64>(1, whole_kernel<System>{out}, weft::shared<unsigned>{64});
    expect(holds(out, {0, 0, 1, 5}));

    weft::result<System> count;
    weft::result<System, unsigned> total;
    const auto n = par::copy_if(out.begin(), 4, out.begin(), below_shift{}, count);
    par::sort(out.begin(), n);
    par::sum(out.begin(), n, total);
    expect(n.get() == 3 && total.get() == 1);
}

} // namespace test

int main() {
    return test::check_each_system([]<class System>(System) {
        test::primitives<System>();
        test::kernels<System>();
    });
}
