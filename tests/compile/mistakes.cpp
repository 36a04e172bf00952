// Each macro turns on one mistake, which must not compile.
#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct functor {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
#ifdef PLAIN_IF
        if (x > 1) x = 1;
#endif
#ifdef SCALAR_CAST
        x = static_cast<int>(x);
#endif
#ifdef RETURN_IN_BRANCH
        weft::if_(x > 1, [&] { return x; });
#endif
#ifdef RETURN_IN_LOOP
        weft::while_([&] { return x > 1; }, [&] { return --x; });
#endif
#ifdef PRINTF
        std::printf("%d", x + 1);
#endif
#ifdef PRINT_BRACES
        weft::print("{} {}", x);
#endif
#ifdef SCALAR_VARIABLE
        int total = 0;
        total += x;
#endif
#ifdef SCALAR_ASSIGNED
        int least = 0;
        least = x;
#endif
#ifdef STANDARD_MATHS
        std::sqrt(weft::cast<float>(x));
#endif
#ifdef SUBSCRIPT
        x = weft::pointer<weft::avx2, int>()[x];
#endif
#ifdef ALLOCATION_IN_FUNCTOR
        weft::store(weft::allocation<weft::avx2, int>(), x, x);
#endif
        return x;
    }
};

#ifndef SYSTEM
#define SYSTEM avx2
#endif

void make_mistakes(weft::allocation<weft::SYSTEM, int>& values) {
    using par = weft::parallel<weft::SYSTEM>;
    par::transform(values.begin(), values.size(), values.begin(), functor{});
#ifdef CHANGES_A_MEMBER
    par::for_each(values, weft::lanewise([calls = 0](auto) mutable { ++calls; }));
#endif
#ifdef MIXED_SYSTEMS
    weft::parallel<weft::cpu>::sort(values);
#endif
#ifdef VECTOR_ON_VULKAN
    weft::parallel<weft::vulkan>::sum(std::vector{1}.begin(), 1);
#endif
#ifdef NOT_GENERIC
    weft::parallel<weft::vulkan>::for_each(1, [](int) {});
#endif
#ifdef STRUCT_ON_VULKAN
    weft::allocation<weft::vulkan, std::div_t> structs(1);
    weft::parallel<weft::vulkan>::for_each(structs, [](auto) {});
#endif
#ifdef HOST_POINTER_ON_VULKAN
    weft::parallel<weft::vulkan>::for_each(1, [&](auto i) { weft::store(values.view(), i, 0); });
#endif
#ifdef CUDA_WITHOUT_NVCC
    const weft::allocation<weft::cuda, int> on_gpu(1);
#endif
}
