// A chain of five calls with one wait at its end: the share that each distinct key has of those
// that pass a filter. Thrust waits after each call.
#pragma once

#include "contest.hpp"
#include "inputs.hpp"

#include <weft/weft.hpp>

#if WEFT_HAS_CUDA
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#endif

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace bench {

/// Keys with random bits, of which each comes about eight times.
template <class T>
struct repeating_key {
    using is_lanewise = void;
    u64 n;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        return sort_key<T>{spread::uniform, n}(U(scrambled(index) % (n / 8)));
    }
};

/// A count as parts in 2^28 of the total, which is a number or a pointer to one.
template <class Total>
struct share_of {
    using is_lanewise = void;
    Total total;

    template <class U>
    WEFT_HD U operator()(const U& count) const {
        if constexpr (std::integral<Total>)
            return count * ((1u << 28) / total);
        else
            return count * ((1u << 28) / weft::load(total, 0));
    }
};

template <class System, class T>
class chain {
public:
    explicit chain(std::size_t n) : keys_(n), kept_(n), distinct_(n), counts_(n), shares_(n) {
        par::transform(weft::counting_iterator<u64>(0), n, keys_.begin(), repeating_key<T>{n});
    }

    void queue() {
        const auto n =
            par::copy_if(keys_.begin(), keys_.size(), kept_.begin(), keeps_half<T>{}, kept_count_);
        par::sort(kept_.begin(), n);
        const auto m = par::reduce_by_key(kept_.begin(), n, weft::constant_iterator(1u),
                                          distinct_.begin(), counts_.begin(), std::plus<>{}, runs_);
        par::sum(counts_.begin(), m, total_);
        par::transform(counts_.begin(), m, shares_.begin(),
                       share_of<decltype(total_.view())>{total_.view()});
    }

    /// `run` is followed by a wait. Both happen in the context that is current now.
    void enter(const std::string& contender, std::function<void()> run) {
        const auto in_context = [own = weft::context<System>::current()](auto step) {
            return [own, step] {
                const auto scope = own.make_current();
                return step();
            };
        };
        bench::enter({"chain", name_of<T>, keys_.size(), contender, in_context([this] {
                          par::fill(shares_.begin(), shares_.size(), 0);
                          par::fill(distinct_.begin(), distinct_.size(), 0);
                          par::synchronize();
                      }),
                      in_context([run = std::move(run)] {
                          run();
                          par::synchronize();
                      }),
                      in_context([this] {
                          return digest_of(distinct_, distinct_.size()) +
                                 digest_of(shares_, shares_.size());
                      })});
    }

#if WEFT_HAS_CUDA
    void run_thrust() {
        const auto on = thrust::device;
        T *const keys = keys_.data(), *const kept = kept_.data();
        u32* const counts = counts_.data();
        T* const kept_end = thrust::copy_if(on, keys, keys + keys_.size(), kept, keeps_half<T>{});
        thrust::sort(on, kept, kept_end);
        u32* const counts_end =
            thrust::reduce_by_key(on, kept, kept_end, thrust::make_constant_iterator(1u),
                                  distinct_.data(), counts)
                .second;
        const u32 total = thrust::reduce(on, counts, counts_end);
        thrust::transform(on, counts, counts_end, shares_.data(), share_of<u32>{total});
    }

    /// Captures the chain, and returns what launches its graph.
    std::function<void()> capture() {
        const auto require = [](cudaError_t status) {
            if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
        };
        const cudaStream_t stream = weft::context<System>::current().native().stream();
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t ready = nullptr;
        require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        queue();
        require(cudaStreamEndCapture(stream, &graph));
        require(cudaGraphInstantiate(&ready, graph));
        require(cudaGraphDestroy(graph));
        keep(std::shared_ptr<void>(ready, cudaGraphExecDestroy));
        return [=] { require(cudaGraphLaunch(ready, stream)); };
    }
#endif

private:
    using par = weft::parallel<System>;

    weft::allocation<System, T> keys_, kept_, distinct_;
    weft::allocation<System, u32> counts_, shares_;
    weft::result<System> kept_count_, runs_;
    weft::result<System, u32> total_;
};

template <class System, class T>
void enter_chain_of(std::size_t n) {
    auto& work = make_owned<chain<System, T>>(n);
    work.enter(std::string(System::name), [&work] { work.queue(); });
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>) {
        work.enter("Thrust", [&work] { work.run_thrust(); });
        // The legacy default stream cannot be captured.
        const int device = weft::context<System>::current().native().device();
        const auto scope = weft::context<System>(device).make_current();
        auto& captured = make_owned<chain<System, T>>(n);
        captured.enter("graph", captured.capture());
    }
#endif
}

template <class System>
void enter_chain() {
    for (const std::size_t n : {10'000, 100'000, 10'000'000}) {
        enter_chain_of<System, u32>(n);
        enter_chain_of<System, float>(n);
    }
}

} // namespace bench
