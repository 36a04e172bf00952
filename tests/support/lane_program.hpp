// Interprets a random program over every operation and type. The host follows the program, so each
// system sees it as if it had been written out in C++.
#pragma once

#include "data.hpp"
#include "random_program.hpp"

#include <weft/weft.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <tuple>
#include <type_traits>

namespace test {

template <template <class> class Each>
using for_each_type = std::tuple<Each<bool>, Each<i8>, Each<u8>, Each<i16>, Each<u16>, Each<i32>,
                                 Each<u32>, Each<i64>, Each<u64>, Each<float>, Each<double>>;

inline constexpr unsigned cells_of_a_lane = 4, local_size = 5;
constexpr u32 constant_shift = 5;

/// In memory it has padding, within and at its end.
template <class Narrow, class Real, class Word>
struct mixed_record {
    Narrow narrow;
    Real real;
    Word word;
};
using plain_record = mixed_record<i8, double, u32>;

/// Each lane keeps to its own few cells of each type, so their order does not matter.
template <class System>
struct program_cells {
    weft::pointer<System, u32> words;
    weft::pointer<System, float> reals;
    weft::pointer<System, plain_record> records;
};

/// Registers of every type, in the lanes of `U`. What C++ leaves undefined is kept out, as are
/// subnormals. An inexact result goes to `rough`, which nothing reads.
template <class U>
class machine {
public:
    template <class T>
    using lane = weft::lane<T, U>;
    template <class T>
    using file = std::array<lane<T>, registers_of_a_type>;

    for_each_type<file> files{};
    lane<float> rough = 0;
    u32 plain = 1; ///< The same in all lanes.

    explicit machine(const U& seed) : first_cell_(seed * cells_of_a_lane) {
        lane<u64> bits = seed;
        for (unsigned type = 0; type < type_count; ++type)
            with_type(type, [&]<class T>(T) {
                for (lane<T>& x : std::get<file<T>>(files)) {
                    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15u + 1u;
                    x = converted<T>(weft::cast<i64>(bits) >> (bits & 63u));
                }
            });
        for (unsigned k = 0; k < local_size; ++k) {
            weft::store(local_words_, k, bits + k);
            weft::store(local_bytes_, k, bits >> k);
        }
    }

    template <class Cells>
    [[gnu::noinline]] void run(std::span<const instruction> program, const Cells& cells) {
        for (std::size_t k = 0; k < program.size(); ++k) {
            const instruction& next = program[k];
            const auto condition = [&] { return (in<u8>(next.a) & 1) != in<bool>(next.b); };
            const auto body = [&] { run(next.body, cells); };
            if (next.kind == instruction::branch) {
                weft::if_(condition(), body, [&] { run(next.otherwise, cells); });
            } else if (next.kind == instruction::loop) {
                lane<u16> rounds = in<u16>(next.a) % 4;
                weft::while_([&] { return rounds-- > 0; }, body);
            } else if (next.kind == instruction::guard) {
                guard(next, condition(), body);
            } else if (next.kind == instruction::early_return) {
                // All lanes leave by a return; some, by putting the rest under a condition.
                if (next.operation % 2 == 0) return;
                return weft::if_(condition(), [&] { run(program.subspan(k + 1), cells); });
            } else if (next.kind == instruction::constant) {
                weft::if_(condition(), [&, captured = static_cast<u32>(next.number)] {
                    in<u32>(next.target) ^= (in<u32>(next.a) >> constant_shift) + captured + plain;
                });
            } else if (next.kind == instruction::plain) {
                plain = plain * 3 + 1;
            } else if (next.kind == instruction::access) {
                access(next, cells.words);
            } else if (next.kind == instruction::real_access) {
                real_access(next, cells.reals);
            } else if (next.kind == instruction::local_access) {
                next.type % 2 == 0 ? local_access(next, local_words_)
                                   : local_access(next, local_bytes_);
            } else if (next.kind == instruction::structure) {
                structure(next, cells.records);
            } else if (next.kind == instruction::draw) {
                in<u32>(next.target) =
                    weft::random_bits(next.number, in<i64>(next.a), in<u8>(next.b));
            } else if (next.kind == instruction::check) {
                // It would fail in each lane that is not active.
                const lane<bool> holds = condition();
                weft::if_(holds, [&] { weft::check(holds, "an idle lane was checked"); });
            } else {
                with_type(next.type, [&]<class T>(T) { step<T>(next); });
            }
        }
    }

    template <class F>
    static void with_type(unsigned type, F f) {
        std::apply([&](auto... zero) { ((type-- == 0 ? f(zero) : void()), ...); },
                   for_each_type<std::type_identity_t>{});
    }

private:
    template <class T>
    using word = std::conditional_t<sizeof(T) == 4, u32, u64>;

    template <class T>
    lane<T>& in(unsigned k) {
        return std::get<file<T>>(files)[k];
    }

    template <class T>
    [[gnu::noinline]] static lane<T> tamed(const lane<T>& x, T most = 1e15) {
        return weft::select(weft::abs(x) > T{1e-15F} && weft::abs(x) < most, x, T{1.5});
    }

    template <class T, class From>
    static lane<T> converted(const From& x) {
        if constexpr (std::is_floating_point_v<T>)
            return tamed<T>(weft::cast<T>(x));
        else if constexpr (std::is_same_v<From, lane<float>> || std::is_same_v<From, lane<double>>)
            return weft::cast<T>(weft::clamp(x, std::is_signed_v<T> ? -127 : 0, 127));
        else
            return weft::cast<T>(x);
    }

    /// Runs `body` on the right of `&&` or `||`, with lanes or a plain `bool` on either side.
    template <class Body>
    void guard(const instruction& next, lane<bool> left, const Body& body) {
        const bool fixed = next.number % 2 == 0;
        const auto right = [&] { return body(), lane<bool>(in<bool>(next.a)); };
        const unsigned k = next.operation % 6;
        in<bool>(next.target) = k == 0   ? left && right()
                                : k == 1 ? left || right()
                                : k == 2 ? fixed && right()
                                : k == 3 ? fixed || right()
                                : k == 4 ? left && (body(), fixed)
                                         : !left || (in<u8>(next.b) > 9 && right());
    }

    lane<u32> cell(const instruction& next) {
        return first_cell_ + in<u16>(next.a) % cells_of_a_lane;
    }

    template <class Cells>
    [[gnu::noinline]] void access(const instruction& next, const Cells& cells) {
        const lane<u32> a = in<u32>(next.a), b = in<u32>(next.b), i = cell(next);
        lane<u32>& target = in<u32>(next.target);
        const unsigned k = next.operation % 13;
        if (k == 0) weft::store(cells, i, a);
        if (k == 1) target = weft::load(cells, i);
        if (k == 2) target = weft::atomic_load(cells, i);
        if (k == 3) target = weft::atomic_add(cells, i, a);
        if (k == 4) target = weft::atomic_min(cells, i, a);
        if (k == 5) target = weft::atomic_max(cells, i, a);
        if (k == 6) target = weft::atomic_compare_exchange(cells, i, a & 1u, b);
        if (k == 7) target = weft::atomic_and(cells, i, a);
        if (k == 8) target = weft::atomic_or(cells, i, a);
        if (k == 9) target = weft::atomic_xor(cells, i, a);
        if (k == 10) target = weft::atomic_exchange(cells, i, a);
        if (k == 11) weft::atomic_store(cells, i, a);
        if (k == 12) weft::fence();
    }

    template <class Cells>
    [[gnu::noinline]] void real_access(const instruction& next, const Cells& cells) {
        const lane<float> a = in<float>(next.a);
        const lane<u32> i = cell(next);
        lane<float>& target = in<float>(next.target);
        const unsigned k = next.operation % 5;
        if (k == 0) weft::atomic_store(cells, i, a);
        if (k == 1) target = tamed<float>(weft::atomic_load(cells, i));
        if (k == 2) target = tamed<float>(weft::atomic_exchange(cells, i, a));
        if (k >= 3) target = tamed<float>(weft::atomic_add(cells, i, a));
    }

    /// It stores and then loads, each by a plain index or by lanes.
    template <class T>
    [[gnu::noinline]] void local_access(const instruction& next,
                                        weft::local_array<T, local_size, U>& array) {
        const unsigned k = next.operation, fixed = next.number % local_size;
        if (k % 3 == 0) weft::store(array, fixed, in<T>(next.a));
        if (k % 3 == 1) weft::store(array, in<u16>(next.a) % local_size, in<T>(next.a));
        in<T>(next.target) =
            k % 4 == 0 ? weft::load(array, fixed) : weft::load(array, in<u8>(next.b) % local_size);
    }

    template <class Cells>
    [[gnu::noinline]] void structure(const instruction& next, const Cells& cells) {
        const lane<plain_record> made{in<i8>(next.a), in<double>(next.a), in<u32>(next.b)};
        const lane<u32> i = cell(next);
        const unsigned k = next.operation % 6;
        if (k == 0) record_ = made;
        if (k == 1) record_ = weft::select(in<bool>(next.b), made, record_);
        if (k == 2) record_ = weft::load(cells, i);
        if (k == 3) weft::store(cells, i, made);
        if (k == 4) record_.real = weft::load(cells, i, &plain_record::real);
        if (k == 5) weft::store(cells, i, &plain_record::narrow, made.narrow);
        in<i8>(next.target) = record_.narrow;
        in<double>(next.target) = record_.real;
        in<u32>(next.target) ^= record_.word;
    }

    template <class T>
    [[gnu::noinline]] void step(const instruction& next) {
        lane<T>& target = in<T>(next.target);
        const lane<T> a = in<T>(next.a), b = in<T>(next.b);
        const unsigned k = next.operation / 8;
        if (next.kind == instruction::convert)
            with_type(next.other_type,
                      [&]<class From>(From) { target = converted<T>(in<From>(next.a)); });
        else if (next.operation % 8 == 0)
            in<bool>(next.target) = compared(k, a, b);
        else if (next.operation % 8 == 1)
            target = k % 3 == 0   ? weft::select(in<bool>(next.b), a, b)
                     : k % 3 == 1 ? weft::min(a, b)
                                  : weft::max(a, b);
        else if constexpr (std::is_same_v<T, bool>)
            target = k % 3 == 0 ? a && b : k % 3 == 1 ? a || b : !a;
        else if constexpr (std::is_integral_v<T>)
            target = integer<T>(k, a,
                                next.operation % 8 == 2 ? lane<T>(static_cast<T>(next.number)) : b);
        else if (next.operation % 8 == 3)
            in<bool>(next.target) = classified<T>(k, in<word<T>>(next.a));
        else if (next.operation % 8 == 4)
            rough = weft::cast<float>(rounded<T>(k, a, b));
        else if (std::is_same_v<T, float> && next.operation % 8 >= 5)
            rough = inexact(k, in<float>(next.a), in<float>(next.b));
        else
            target = tamed<T>(real<T>(
                k, a, next.operation % 8 == 2 ? lane<T>(static_cast<T>(next.number) / 7) : b));
    }

    template <class Lanes>
    static lane<bool> compared(unsigned k, const Lanes& a, const Lanes& b) {
        switch (k % 6) {
        case 0:
            return a < b;
        case 1:
            return a <= b;
        case 2:
            return a > b;
        case 3:
            return a >= b;
        case 4:
            return a == b;
        default:
            return a != b;
        }
    }

    template <class T>
    static lane<T> integer(unsigned k, const lane<T>& a, const lane<T>& b) {
        constexpr bool wraps = std::is_unsigned_v<decltype(+T{})>;
        constexpr int bits = 8 * sizeof(T), spare = wraps ? 0 : 1, half = wraps ? 0 : bits / 2 + 1;
        const auto divisor = [&] {
            return weft::select(b == T{0} || b == static_cast<T>(-1), T{3}, b);
        };
        const auto narrow = [](const auto& x) { return weft::cast<T>(x); };
        switch (k % 18) {
        case 0:
            return narrow((a >> spare) + (b >> spare));
        case 1:
            return narrow((a >> spare) - (b >> spare));
        case 2:
            return narrow((a >> half) * (b >> half));
        case 3:
            return narrow(a / divisor());
        case 4:
            return narrow(a % divisor());
        case 5:
            return narrow(a & b);
        case 6:
            return narrow(a | b);
        case 7:
            return narrow(a ^ b);
        case 8:
            return narrow(~a);
        case 9:
            return narrow(-(a >> spare));
        case 10:
            return narrow(weft::abs(a >> spare));
        case 11:
            return narrow(a << (b & (bits - 1)));
        case 12:
            return narrow(a >> (b & (bits - 1)));
        case 13:
            return narrow(weft::popcount(a));
        case 14:
            return narrow(weft::countl_zero(a));
        case 15:
            return narrow(weft::countr_zero(a));
        case 16:
            return narrow(weft::bit_width(a));
        default:
            return narrow(a / static_cast<T>(k % 100 + 1));
        }
    }

    template <class T>
    static lane<T> real(unsigned k, const lane<T>& a, const lane<T>& b) {
        switch (k % 11) {
        case 0:
            return a + b;
        case 1:
            return a - b;
        case 2:
            return a * b;
        case 3:
            return -a;
        case 4:
            return weft::abs(a);
        case 5:
            return weft::floor(a);
        case 6:
            return weft::ceil(a);
        case 7:
            return weft::trunc(a);
        case 8:
            return weft::round(a);
        case 9:
            return weft::copysign(a, b);
        default:
            return weft::bit_cast<T>(weft::bit_cast<word<T>>(a) ^ 0x1234u);
        }
    }

    /// Shifted, small negative integers have the bits of an infinity.
    template <class T>
    static lane<bool> classified(unsigned k, const lane<word<T>>& bits) {
        const lane<T> x =
            weft::bit_cast<T>(bits << (k % 2 == 0 ? 0 : std::numeric_limits<T>::digits - 1));
        return k % 3 == 0 ? weft::isnan(x) : k % 3 == 1 ? weft::isinf(x) : weft::isfinite(x);
    }

    template <class T>
    static lane<T> rounded(unsigned k, const lane<T>& a, const lane<T>& b) {
        return k % 4 == 0   ? a / b
               : k % 4 == 1 ? weft::sqrt(a)
               : k % 4 == 2 ? weft::rsqrt(a)
                            : weft::fma(a, a, weft::abs(b));
    }

    static lane<float> inexact(unsigned k, const lane<float>& a, const lane<float>& b) {
        switch (k % 16) {
        case 0:
            return weft::exp(a);
        case 1:
            return weft::exp2(a);
        case 2:
            return weft::log(a);
        case 3:
            return weft::log2(a);
        case 4:
            return weft::log10(a);
        case 5:
            return weft::pow(a, b);
        case 6:
            return weft::sin(a);
        case 7:
            return weft::cos(a);
        case 8:
            return weft::tan(a);
        case 9:
            return weft::asin(a * 0x1p-7F);
        case 10:
            return weft::acos(a * 0x1p-7F);
        case 11:
            return weft::atan(a);
        case 12:
            return weft::atan2(a, b);
        case 13:
            return weft::sinh(a);
        case 14:
            return weft::cosh(a);
        default:
            return weft::tanh(a);
        }
    }

    lane<u32> first_cell_;
    lane<plain_record> record_{1, 2, 3};
    weft::local_array<u64, local_size, U> local_words_;
    weft::local_array<i8, local_size, U> local_bytes_;
};

} // namespace test
