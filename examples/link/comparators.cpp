#include "comparators.hpp"

namespace linker {

namespace linkage = weft::linkage;

linkage::basic_comparator comparator_on(weft::cpu system, const linkage::records& all,
                                        linkage::batch_sizer sizer) {
    return comparator_on<weft::cpu>(system, all, sizer);
}

#if WEFT_HAS_AVX2
linkage::basic_comparator comparator_on(weft::avx2 system, const linkage::records& all,
                                        linkage::batch_sizer sizer) {
    return comparator_on<weft::avx2>(system, all, sizer);
}
#endif

#if WEFT_HAS_VULKAN
linkage::basic_comparator comparator_on(weft::vulkan system, const linkage::records& all,
                                        linkage::batch_sizer sizer) {
    return comparator_on<weft::vulkan>(system, all, sizer);
}
#endif

} // namespace linker
