// Each macro turns on one mistake, which must not compile.
#include <weft/weft.hpp>

struct functor {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
#ifdef PLAIN_IF
        if (x > 1) x = 1;
#endif
#ifdef SCALAR_VARIABLE
        int total = 0;
        total += x;
#endif
        return x;
    }
};

void make_mistakes(weft::allocation<weft::avx2, int>& values) {
    weft::parallel<weft::avx2>::transform(values.begin(), values.size(), values.begin(), functor{});
#ifdef MIXED_SYSTEMS
    weft::parallel<weft::cpu>::sort(values);
#endif
#ifdef CUDA_WITHOUT_NVCC
    const weft::allocation<weft::cuda, int> on_gpu(1);
#endif
}
