// Several stacks on one thread, and the switch from one to another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifndef __x86_64__
#include <ucontext.h>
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
#ifdef __x86_64__
        std::byte* const return_address = stack + bytes - sizeof(entry);
        std::memset(return_address, 0, sizeof(entry)); // where an unwinder stops
        registers_ = {return_address, nullptr, begin};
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
#ifdef __x86_64__
        auto* call = &swap;
        asm("" : "+r"(call)); // the caller of an unknown function saves all but six registers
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
#ifdef __x86_64__
    struct registers {
        void *stack, *frame;
        entry code;
    };

    /// `swapcontext` also asks the kernel for the signal mask, which takes many times as long.
    static void swap(registers* from, registers* to) {
        asm volatile("leaq 1f(%%rip), %%rax\n"
                     "movq %%rsp, (%0)\n movq %%rbp, 8(%0)\n movq %%rax, 16(%0)\n"
                     "movq (%1), %%rsp\n movq 8(%1), %%rbp\n jmpq *16(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "memory", "cc");
    }
#else
    using registers = ucontext_t;
#endif

    registers registers_{};
    const void* stack_ = nullptr;
    std::size_t stack_bytes_ = 0;
};

} // namespace weft::detail::host_impl
