#pragma once

#include <weft/core/context.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/common/zero_stock.hpp>
#include <weft/systems/cuda/call.hpp>

#include <cstddef>
#include <mutex>

namespace weft::detail::cuda_impl {

/// What a context keeps for `zeroed`.
struct stocked_zeros {
    cuda_driver& owner = current_driver<cuda>();
    std::byte* const block = static_cast<std::byte*>(allocate_or_trim(
        context<cuda>::current(), [&] { return owner.allocate(zero_stock::bytes); }));
    zero_stock stock;
    std::mutex mutex;

    stocked_zeros() = default;
    ~stocked_zeros() { owner.deallocate(block); }
};

/// `size` elements whose bytes are zero for the one kernel that is launched while this lives.
template <class T>
class zeroed {
public:
    zeroed(const cuda_call& call, std::size_t size)
        : own_(size > zero_stock::largest_piece / sizeof(T) || is_capturing<cuda>() ? size : 0),
          data_(own_.data()) {
        const auto clear = [&](void* first, std::size_t bytes) {
            call.check(cudaMemsetAsync(first, 0, bytes, call.stream()));
        };
        if (own_.size() > 0) {
            clear(data_, size * sizeof(T));
        } else if (size > 0) {
            auto& zeros = current_driver<cuda>().attachment<stocked_zeros>();
            lock_ = std::unique_lock(zeros.mutex);
            data_ = reinterpret_cast<T*>(zeros.block + zeros.stock.take(size * sizeof(T), [&] {
                clear(zeros.block, zero_stock::bytes);
            }));
        }
    }

    T* data() const { return data_; }

private:
    temporary<cuda, T> own_;
    T* data_;
    std::unique_lock<std::mutex> lock_;
};

} // namespace weft::detail::cuda_impl
