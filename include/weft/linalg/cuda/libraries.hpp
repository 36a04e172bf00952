// The handles of cuBLAS, cuSOLVER and cuSPARSE: one of each for a context, made when first used.
#pragma once

#include <weft/core/context.hpp>
#include <weft/linalg/base.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/driver.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::linalg::detail {

struct cublas {
    using handle = cublasHandle_t;
    static constexpr auto create = cublasCreate;
    static constexpr auto set_stream = cublasSetStream;
    static constexpr auto destroy = cublasDestroy;
    static constexpr auto no_memory = CUBLAS_STATUS_ALLOC_FAILED;
    static std::string describe(cublasStatus_t status) { return cublasGetStatusName(status); }
};

struct cusolver {
    using handle = cusolverDnHandle_t;
    static constexpr auto create = cusolverDnCreate;
    static constexpr auto set_stream = cusolverDnSetStream;
    static constexpr auto destroy = cusolverDnDestroy;
    static constexpr auto no_memory = CUSOLVER_STATUS_ALLOC_FAILED;
    static std::string describe(cusolverStatus_t status) {
        return message("cuSOLVER status ", static_cast<int>(status));
    }
};

struct cusparse {
    using handle = cusparseHandle_t;
    static constexpr auto create = cusparseCreate;
    static constexpr auto set_stream = cusparseSetStream;
    static constexpr auto destroy = cusparseDestroy;
    static constexpr auto no_memory = CUSPARSE_STATUS_ALLOC_FAILED;
    static std::string describe(cusparseStatus_t status) { return cusparseGetErrorName(status); }
};

template <class Library>
struct library_handle {
    std::mutex mutex;
    std::unique_ptr<std::remove_pointer_t<typename Library::handle>,
                    std::decay_t<decltype(Library::destroy)>>
        handle{nullptr, Library::destroy};
};

/// One operation's hold on a library's handle, on the current context's device and stream.
template <class Library>
class library_call {
public:
    explicit library_call(std::string_view name) : name_(name) {
        weft::detail::current_driver<cuda>().require_own_stream(name);
        if (shared_.handle != nullptr) return;
        typename Library::handle made = nullptr;
        weft::detail::allocate_or_trim(context<cuda>::current(),
                                       [&] { check(Library::create(&made)); });
        decltype(shared_.handle) own(made, Library::destroy);
        check(Library::set_stream(made, call_.stream()));
        shared_.handle.swap(own);
    }

    /// Calls `function(handle, arguments...)`.
    template <class Function, class... Arguments>
    void operator()(Function function, Arguments... arguments) const {
        check(function(shared_.handle.get(), arguments...));
    }

    void check(decltype(Library::no_memory) status) const {
        if (static_cast<int>(status) == 0) return;
        const std::string text = message("cuda: ", name_, " failed: ", Library::describe(status));
        if (status == Library::no_memory) throw out_of_memory(text);
        throw device_error(text);
    }

private:
    std::string_view name_;
    weft::detail::cuda_impl::cuda_call call_{name_};
    library_handle<Library>& shared_ =
        weft::detail::current_driver<cuda>().template attachment<library_handle<Library>>();
    std::lock_guard<std::mutex> lock_{shared_.mutex};
};

} // namespace weft::linalg::detail
