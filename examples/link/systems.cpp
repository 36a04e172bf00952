#include "systems.hpp"

#include "../common/linkage_kernels.hpp"

#include <weft/backend.hpp>

namespace linker {

chosen_system::chosen_system(const std::optional<std::string>& wanted) {
    const auto can_link = [](const weft::capabilities& offer) { return offer.long_integers; };
    const auto backend =
        wanted ? weft::backend::select(*wanted) : weft::backend::auto_detect_if(can_link);
    name_ = backend.name();
    description_ = name_ + " (" + backend.capabilities().device + ")";
}

weft::linkage::basic_comparator chosen_system::hold(const weft::linkage::records& all,
                                                    weft::linkage::batch_sizer sizer) const {
    return weft::linkage::device_comparator(weft::backend::select(name_), all, sizer);
}

} // namespace linker
