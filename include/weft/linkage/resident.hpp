// Arrays that the host has made, where a system can read them.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>

#include <memory>
#include <span>
#include <utility>

namespace weft::linkage::detail {

/// A GPU gets a copy, and a host system reads the elements where they are.
template <class System, class T = u32>
class resident {
public:
    resident() = default;

    /// The elements must outlive it.
    explicit resident(std::span<const T> lasting) {
        if constexpr (host_system<System>) {
            view_ = {lasting.data(), lasting.size()};
        } else {
            const auto copy = std::make_shared<const allocation<System, T>>(lasting);
            view_ = copy->view();
            owner_ = copy;
        }
    }

    explicit resident(bulk<T>&& made) : resident(std::span<const T>(made)) {
        if constexpr (host_system<System>) owner_ = std::make_shared<bulk<T>>(std::move(made));
    }

    input<System, T> view() const { return view_; }
    operator input<System, T>() const { return view_; }

private:
    std::shared_ptr<const void> owner_;
    input<System, T> view_;
};

} // namespace weft::linkage::detail
