// Groups on the host. One thread runs a whole group, with a fiber for each subgroup, and a barrier
// switches to the next fiber. So a functor means exactly what it means on a GPU, and nothing within
// a group needs an atomic instruction.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/core/platform.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/systems/common/shared_layout.hpp>
#include <weft/systems/host/fiber.hpp>
#include <weft/systems/host/schedule.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::detail::host_impl {

/// More than any GPU's, so that a kernel which runs there also runs here.
inline constexpr std::size_t group_shared_bytes = std::size_t{256} << 10;

/// The fibers and the shared memory of one group at a time. Each thread keeps one for its next
/// call.
class fiber_ring {
public:
    /// Calls `body(ring, fiber)` on a fiber for each `width` of `threads`, for each group from
    /// `first` up to `last`.
    static void run(unsigned threads, unsigned width, unsigned first, unsigned last,
                    function_ref<fiber_ring&, unsigned> body) {
        static thread_local std::unique_ptr<fiber_ring> idle;
        std::unique_ptr<fiber_ring> ring = std::move(idle);
        if (ring == nullptr || ring->fibers_.size() < threads) ring.reset(new fiber_ring(threads));
        const std::exception_ptr failure =
            ring->run_groups(threads / width, width * stack_bytes + stagger, first, last, body);
        idle = std::move(ring);
        if (failure != nullptr) std::rethrow_exception(failure);
    }

    fiber_ring(const fiber_ring&) = delete;
    fiber_ring& operator=(const fiber_ring&) = delete;
    ~fiber_ring() { platform::unmap_pages(memory_, bytes_); }

    unsigned group() const { return group_; }
    std::byte* shared_memory() const { return memory_; }
    std::byte* scratch() const { return memory_ + 2 * group_shared_bytes; }

    /// Runs the other fibers up to the barrier at `site`.
    [[gnu::noinline]] void barrier(int site) {
        fiber& own = fibers_[running_];
        if (running_ == 0) site_ = site;
        if (site != site_) fail("for_each_group: " WEFT_DIVERGENT_BARRIER);
        if (!own.has_room(stack_reserve))
            fail("for_each_group: on the host, a thread's variables may take at most 224 KB");
        if (++running_ == count_) running_ = 0;
        own.switch_to(fibers_[running_]);
    }

    /// Ends the call. The fibers are abandoned, so that no exception need pass through the functor.
    [[gnu::noinline, gnu::cold]] void fail(const char* text) {
        failure_ = std::make_exception_ptr(invalid_argument(text));
        leave();
    }

private:
    /// For each thread of a group. Only the pages that are touched cost memory.
    static constexpr std::size_t stack_bytes = std::size_t{256} << 10;
    /// A cache line, which spreads the tops of the stacks over the sets of the cache.
    static constexpr std::size_t stagger = 64;
    /// For what a functor calls between its barriers, such as the throw of an exception.
    static constexpr std::size_t stack_reserve = std::size_t{32} << 10;
    /// The arrays, their padding, and the scratch of 1024 subgroups of 256 bytes.
    static constexpr std::size_t stacks_offset = 3 * group_shared_bytes;
    static constexpr int end_of_group = -1;

    explicit fiber_ring(unsigned threads)
        : fibers_(threads), bytes_(stacks_offset + threads * (stack_bytes + stagger)) {
        void* const mapped = platform::map_pages(bytes_);
        if (mapped == nullptr)
            throw out_of_memory(message("for_each_group: cannot map ", bytes_, " bytes of stacks"));
        platform::advise_huge_pages(mapped, bytes_, false);
        memory_ = static_cast<std::byte*>(mapped);
    }

    std::exception_ptr run_groups(unsigned fibers, std::size_t each, unsigned first, unsigned last,
                                  const function_ref<fiber_ring&, unsigned>& body) {
        count_ = fibers;
        running_ = 0;
        group_ = first;
        last_group_ = last;
        body_ = &body;
        for (unsigned k = 0; k < fibers; ++k)
            fibers_[k].start(memory_ + stacks_offset + k * each, each, begin);
        fiber_ring* const outer = std::exchange(current_, this);
        caller_.switch_to(fibers_[0]);
        current_ = outer;
        return std::exchange(failure_, nullptr);
    }

    static void begin() {
        fiber_ring& ring = *current_;
        const unsigned own = ring.running_;
        fiber::has_begun(own == 0 ? &ring.caller_ : nullptr);
        try {
            // The first fiber is the first past each barrier, so it moves the ring to the next
            // group.
            do {
                (*ring.body_)(ring, own);
                ring.barrier(end_of_group);
            } while (own > 0 || ++ring.group_ < ring.last_group_);
        } catch (...) {
            ring.failure_ = std::current_exception();
        }
        ring.leave();
    }

    void leave() { fibers_[running_].switch_to(caller_); }

    static inline constinit thread_local fiber_ring* current_ = nullptr;

    std::vector<fiber> fibers_;
    fiber caller_;
    std::size_t bytes_;
    std::byte* memory_ = nullptr;
    const function_ref<fiber_ring&, unsigned>* body_ = nullptr;
    unsigned count_ = 0, running_ = 0, group_ = 0, last_group_ = 0;
    int site_ = 0;
    std::exception_ptr failure_;
};

/// What the threads of cpu and avx2 have in common.
struct fiber_threads {
    template <class T>
    using cells = T*;

    fiber_ring& ring;
    unsigned subgroup, groups;

    void refuse_staging() const { ring.fail(WEFT_SMALL_STAGING); }

    template <class T>
    T* scratch(unsigned) const {
        return reinterpret_cast<T*>(ring.scratch());
    }
};

/// An atomic on memory that no other thread can reach. It returns what `element` was.
template <class Op, class T, class... Operands>
T change_alone(Op op, T& element, Operands... operands) {
    const T before = element;
    if constexpr (requires { typename Op::fold; }) {
        const typename Op::fold fold{};
        element = combine(fold, before, operands...);
    } else {
        op(element, operands...);
    }
    return before;
}

/// Runs `call(threads, arrays...)` for each subgroup of each group.
template <class System, unsigned Size, class Threads, class Call, class... T>
void run_groups(unsigned count, const Call& call, shared<T>... arrays) {
    shared_layout layout;
    const std::tuple<placed_array<T>...> placed{layout.place(arrays)...};
    const auto body = [&](fiber_ring& ring, unsigned subgroup) {
        Threads threads{{ring, subgroup, count}};
        std::apply(
            [&](placed_array<T>... array) {
                call(threads, array.template in<Threads>(ring.shared_memory())...);
            },
            placed);
    };
    share_range<System>(count, [&](std::size_t first, std::size_t last) {
        [[maybe_unused]] const typename Threads::scope outer_lanes{};
        fiber_ring::run(Size, Threads::subgroup_size(), static_cast<unsigned>(first),
                        static_cast<unsigned>(last), body);
    });
}

template <host_system System>
group_limits do_limits_of_groups(on<System>) {
    return {1024, group_shared_bytes};
}

} // namespace weft::detail::host_impl
