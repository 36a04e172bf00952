// The kernels of all systems but cuda are compiled apart, so that nvcc need not compile them.
#pragma once

#include <weft/linkage/comparator.hpp>

namespace linker {

template <class System>
weft::linkage::basic_comparator comparator_on(System, const weft::linkage::records& all,
                                              weft::linkage::batch_sizer sizer) {
    return weft::linkage::comparator<System>(all, sizer);
}

weft::linkage::basic_comparator comparator_on(weft::cpu, const weft::linkage::records& all,
                                              weft::linkage::batch_sizer sizer);
weft::linkage::basic_comparator comparator_on(weft::avx2, const weft::linkage::records& all,
                                              weft::linkage::batch_sizer sizer);
weft::linkage::basic_comparator comparator_on(weft::vulkan, const weft::linkage::records& all,
                                              weft::linkage::batch_sizer sizer);

} // namespace linker
