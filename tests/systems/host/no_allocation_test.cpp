// A program of its own, because it intercepts the allocation functions.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

#include <atomic>
#include <cstddef>
#include <functional>

namespace {
std::atomic<std::size_t> allocations{0};
}

// The linker's --wrap sends weft's own calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __real_posix_memalign(void**, std::size_t, std::size_t);
extern "C" int __wrap_posix_memalign(void** data, std::size_t alignment, std::size_t bytes) {
    ++allocations;
    return __real_posix_memalign(data, alignment, bytes);
}
extern "C" void* __real__Znwm(std::size_t);
extern "C" void* __wrap__Znwm(std::size_t bytes) { // operator new
    ++allocations;
    return __real__Znwm(bytes);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace test {
namespace {

WEFT_SUITE(repeated_calls);

TYPED_TEST(repeated_calls, allocate_nothing) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u32> in(random_bits<u32>(many, 1));
    weft::allocation<TypeParam, u32> a(many), b(many);
    const auto allocations_of_all = [&] {
        const std::size_t before = allocations;
        par::sum(in.begin(), many);
        par::inclusive_scan(in.begin(), many, a.begin(), std::plus<>{});
        par::copy_if(in.begin(), many, b.begin(), is_odd{});
        par::fill(b.begin(), many, 1);
        par::sort_by_key(a, b);
        par::run_length_encode(in.begin(), many, a.begin(), b.begin());
        par::reduce_by_key(in, in, a, b, std::plus<>{});
        return allocations - before;
    };
    EXPECT_GT(allocations_of_all(), 0u);
    EXPECT_EQ(allocations_of_all(), 0u);
    EXPECT_EQ(allocations_of_all(), 0u);
}

} // namespace
} // namespace test
