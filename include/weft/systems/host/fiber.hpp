// Several stacks on one thread, and the switch from one to another.
#pragma once

#include <weft/core/platform.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace weft::detail::host_impl {

/// A place at which the thread can go on. One that was never started stands for the thread's own
/// stack.
class fiber {
public:
    using entry = void (*)();

    /// `begin` calls `has_begun` first, and never returns. `stack` and `bytes` are aligned to 16.
    void start(std::byte* stack, std::size_t bytes, entry begin) {
        stack_ = stack;
        stack_bytes_ = bytes;
#ifdef __SANITIZE_ADDRESS__
        __asan_unpoison_memory_region(stack, bytes);
#endif
#if defined(__x86_64__)
        std::byte* const return_address = stack + bytes - home_bytes - sizeof(entry);
        std::memset(return_address, 0, sizeof(entry)); // where an unwinder stops
        registers_ = {return_address, nullptr, begin};
#ifdef _WIN32
        bounds_ = {stack + bytes, stack, no_handlers};
#endif
#elif defined(__aarch64__)
        registers_ = {stack + bytes, nullptr, begin};
#else
        getcontext(&registers_);
        registers_.uc_stack.ss_sp = stack;
        registers_.uc_stack.ss_size = bytes;
        registers_.uc_link = nullptr;
        makecontext(&registers_, begin, 0);
#endif
    }

    /// `origin` is the thread's own stack if that has switched here, and else null.
    static void has_begun([[maybe_unused]] fiber* origin) {
#ifdef __SANITIZE_ADDRESS__
        __sanitizer_finish_switch_fiber(nullptr, origin != nullptr ? &origin->stack_ : nullptr,
                                        origin != nullptr ? &origin->stack_bytes_ : nullptr);
#endif
    }

    /// Returns when another fiber switches back to this one.
    void switch_to(fiber& next) {
#ifdef __SANITIZE_ADDRESS__
        void* variables = nullptr;
        __sanitizer_start_switch_fiber(&variables, next.stack_, next.stack_bytes_);
#endif
#if defined(__x86_64__) && defined(_WIN32)
        swap_bounds(next);
#endif
#if defined(__x86_64__) || defined(__aarch64__)
        auto* call = &swap;
        asm("" : "+r"(call)); // the caller of an unknown function saves all other registers
        call(&registers_, &next.registers_);
#else
        swapcontext(&registers_, &next.registers_);
#endif
#ifdef __SANITIZE_ADDRESS__
        __sanitizer_finish_switch_fiber(variables, nullptr, nullptr);
#endif
    }

    /// On the running fiber: whether its stack has at least `bytes` left.
    bool has_room(std::size_t bytes) const {
        return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) >=
               reinterpret_cast<std::uintptr_t>(stack_) + bytes;
    }

private:
#if defined(__x86_64__) || defined(__aarch64__)
    struct registers {
        void *stack, *frame;
        entry code;
    };
#else
    using registers = ucontext_t;
#endif

    // `swapcontext` also asks the kernel for the signal mask, which takes many times as long.
#if defined(__x86_64__)
    /// Windows lets a function use this much above its return address.
    static constexpr std::size_t home_bytes = 32;

    [[gnu::sysv_abi]] static void swap(registers* from, registers* to) {
        asm volatile("leaq 1f(%%rip), %%rax\n"
                     "movq %%rsp, (%0)\n movq %%rbp, 8(%0)\n movq %%rax, 16(%0)\n"
                     "movq (%1), %%rsp\n movq 8(%1), %%rbp\n jmpq *16(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "memory", "cc");
    }
#elif defined(__aarch64__)
    static void swap(registers* from, registers* to) {
        asm volatile("mov x9, sp\n adr x16, 1f\n"
                     "stp x9, x29, [%0]\n str x16, [%0, 16]\n"
                     "ldp x9, x29, [%1]\n ldr x16, [%1, 16]\n"
                     "mov sp, x9\n mov x30, xzr\n br x16\n"
                     "1: hint 34" // bti c: branch protection lets a jump land here
                     : "+r"(from), "+r"(to)
                     :
                     : "x9", "x16", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
                       "x28", "x30", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "memory",
                       "cc");
    }
#endif

#if defined(__x86_64__) && defined(_WIN32)
    /// Windows unwinds only frames within the bounds that the thread's information block gives.
    /// Wine also keeps a list of the stack's handlers there.
    void swap_bounds(const fiber& next) {
        asm volatile("movq %%gs:8, %0\n movq %%gs:16, %1\n movq %%gs:0, %2"
                     : "=r"(bounds_.top), "=r"(bounds_.bottom), "=r"(bounds_.handlers));
        asm volatile("movq %0, %%gs:8\n movq %1, %%gs:16\n movq %2, %%gs:0"
                     :
                     : "r"(next.bounds_.top), "r"(next.bounds_.bottom), "r"(next.bounds_.handlers));
    }

    static constexpr std::intptr_t no_handlers = -1;
    struct {
        void *top, *bottom;
        std::intptr_t handlers;
    } bounds_{};
#endif

    registers registers_{};
    const void* stack_ = nullptr;
    std::size_t stack_bytes_ = 0;
};

} // namespace weft::detail::host_impl
