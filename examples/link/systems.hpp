// The one part of weft-link that is compiled for every system.
#pragma once

#include <weft/linkage/comparator.hpp>

#include <optional>
#include <string>

namespace linker {

/// The system that is wanted, or else the fastest.
class chosen_system {
public:
    explicit chosen_system(const std::optional<std::string>& wanted);

    /// "cuda (NVIDIA H100)"
    const std::string& description() const { return description_; }

    weft::linkage::basic_comparator hold(const weft::linkage::records& all,
                                         weft::linkage::batch_sizer sizer) const;

private:
    std::string name_, description_;
};

} // namespace linker
