// What a call does on vulkan, as a list of operations. Equal lists share a shader.
//
// An operation is its GLSL, with `{0}` to `{2}` for earlier operations and `{n}` for its count.
// The host's numbers stand beside the list, so that a new number need not mean a new shader.
#pragma once

#include <weft/core/error.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/report.hpp>
#include <weft/lanes/stack_watch.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::detail::vulkan_impl {

/// `pair` is two words: an address, or the bits of a 64-bit number.
enum class scalar : std::uint32_t { boolean, i8, u8, i16, u16, i32, u32, f32, i64, u64, f64, pair };

template <class T>
inline constexpr scalar scalar_of = [] {
    using enum scalar;
    constexpr scalar integers[2][4] = {{u8, u16, u32, u64}, {i8, i16, i32, i64}};
    if (std::same_as<T, bool>) return boolean;
    if (std::is_pointer_v<T>) return pair;
    constexpr std::size_t bytes = sizeof(T); // NOLINT(bugprone-sizeof-expression)
    if (std::is_floating_point_v<T>) return bytes == 4 ? f32 : f64;
    return integers[std::is_signed_v<T> ? 1 : 0][std::countr_zero(bytes)];
}();

constexpr bool is_wide(scalar type) {
    return type >= scalar::i64;
}

constexpr bool is_real(scalar type) {
    return type == scalar::f32 || type == scalar::f64;
}

/// How GLSL spells a type. Narrow integers live in 32 bits, as they do while C++ computes.
struct spelling {
    const char* name;
    const char* to_bits;   ///< Gives a `uint`, or a `uvec2` if the type is wide.
    const char* from_bits; ///< Ignores bits beyond the type's own.
    const char* convert;   ///< From any type.
};

constexpr spelling spelling_of(scalar type) {
    constexpr spelling table[] = {
        {"bool", "uint({0})", "{0} != 0u", "bool({0})"},
        {"int", "uint({0})", "as_int8(int({0}))", "as_int8(int({0}))"},
        {"uint", "{0}", "{0} & 0xffu", "uint({0}) & 0xffu"},
        {"int", "uint({0})", "as_int16(int({0}))", "as_int16(int({0}))"},
        {"uint", "{0}", "{0} & 0xffffu", "uint({0}) & 0xffffu"},
        {"int", "uint({0})", "int({0})", "int({0})"},
        {"uint", "{0}", "{0}", "uint({0})"},
        {"float", "floatBitsToUint({0})", "uintBitsToFloat({0})", "float({0})"},
        {"int64_t", "unpackUint2x32(uint64_t({0}))", "int64_t(packUint2x32({0}))", "int64_t({0})"},
        {"uint64_t", "unpackUint2x32({0})", "packUint2x32({0})", "uint64_t({0})"},
        {"double", "unpackDouble2x32({0})", "packDouble2x32({0})", "double({0})"},
        {"uvec2", "{0}", "{0}", "{0}"}};
    return table[static_cast<std::size_t>(type)];
}

enum class role : std::uint32_t {
    number,       ///< From the functor: a literal while that lasts, else an argument.
    divisor,      ///< A number that is much faster as a literal.
    argument,     ///< A number that is expected to change.
    thread,       ///< The thread's number in its group.
    expression,   ///< Pure.
    place,        ///< An element in memory, which its user spells out.
    local_array,  ///< `count` elements of the type that the text names, for each thread.
    shared_array, ///< The same for each group. Its first operand is the bytes of an element.
    load,         ///< Reads memory, so it keeps its place, but it can be left out.
    atomic,       ///< Has a result, and changes memory or races with others who do.
    collective,   ///< All threads of a group must get here together.
    assignment,   ///< To its first operand.
    statement,    ///< It opens a block if it ends in `{`, and closes one if it begins with `}`.
    function,     ///< Opens a function with this signature, which returns `result`.
    setting,      ///< `#define text count`
    source        ///< A whole file of GLSL.
};

using trace_id = std::uint32_t;

/// Callers name this type: nvcc mistranslates a bare braced list within a template.
struct trace_ids {
    trace_ids(trace_id a = 0, trace_id b = 0, trace_id c = 0) : ids{a, b, c} {}
    trace_id operator[](std::size_t k) const { return ids[k]; }

    bool operator==(const trace_ids&) const = default;

    trace_id ids[3];
};

struct operation {
    const char* text; ///< Static, and compared by address.
    trace_ids operands;
    std::uint32_t count; ///< For a number, its place in `trace::numbers`.
    role kind;
    scalar type;

    bool operator==(const operation&) const = default;
};
static_assert(std::has_unique_object_representations_v<operation>);

// Texts that later passes look for.
inline constexpr char loop_head[] = "for (;;) {", loop_test[] = "if (!{0}) break;",
                      fence_text[] = "fence();", shared_element[] = "{0}[{1}]";

inline constexpr const char* lane_variable_advice =
    "A variable that changes inside if_ or while_ must be a lane value: declare it as U or as "
    "weft::lane<T, U>";

class trace {
public:
    std::vector<operation> operations;
    std::vector<std::uint64_t> numbers;
    std::string constants; ///< Structs that the call takes by value.
    const std::byte* constants_address = nullptr;
    std::vector<std::string_view (*)()> functors; ///< The names of the user's, as they are called.

    bool is_trusted = false; ///< Whether it is of a `trusted_kernel`.

    /// What the operations need, noted as they come, since a search would slow every call.
    struct {
        bool doubles = false;
        bool channels[std::size(all_channels)] = {}; ///< On which they report.
    } needs;

    static bool is_running() { return running_ != nullptr; }

    static trace& current() {
        if (running_ == nullptr) refuse_outside_a_trace();
        return *running_;
    }

    /// Whether `describe` gives this trace again if any body of an `if_` or a `while_` runs
    /// twice, or not at all. It does unless a body changes a variable of the host. This finds those
    /// that the stack watch cannot, on the heap or in static memory, if the trace depends on them.
    template <class Describe>
    bool is_repeatable(const Describe& describe) const {
        trace again;
        again.constants_address = constants_address;
        again.original_ = this;
        for (again.probed_ = 0;
             again.probed_ < std::clamp<std::size_t>(bodies_.size(), 1, probe_spacing);
             ++again.probed_)
            for (const bool skips : {false, true}) {
                again.skips_ = skips;
                again.record(describe);
                if (again.operations != operations || again.numbers != numbers) return false;
            }
        return true;
    }

    /// Starts afresh, with what `describe(trace&)` does.
    template <class Describe>
    void record(const Describe& describe) {
        operations.clear();
        numbers.clear();
        constants.clear();
        functors.clear();
        bodies_.clear();
        is_trusted = false;
        needs = original_ != nullptr ? original_->needs : decltype(needs){};
        struct scope {
            ~scope() {
                running_ = nullptr;
                record_fence = nullptr;
            }
        } const ending;
        running_ = this;
        record_fence = [] { current().statement(fence_text); };
        describe(*this);
    }

    trace_id add(role kind, scalar type, const char* text, trace_ids operands = {},
                 std::uint32_t count = 0) {
        if (type == scalar::f64) needs.doubles = true;
        return append(text, pair_of(operands[0], operands[1]), pair_of(operands[2], count),
                      pair_of(static_cast<std::uint32_t>(kind), static_cast<std::uint32_t>(type)));
    }

    trace_id expression(scalar type, const char* text, trace_ids operands = {},
                        std::uint32_t count = 0) {
        return add(role::expression, type, text, operands, count);
    }

    void statement(const char* text, trace_ids operands = {}, std::uint32_t count = 0) {
        add(role::statement, scalar::boolean, text, operands, count);
    }

    void define(const char* name, std::size_t value) {
        add(role::setting, scalar::u32, name, {}, static_cast<std::uint32_t>(value));
    }

    void include(const char* glsl) { add(role::source, scalar::boolean, glsl); }

    template <class T>
    trace_id number(T value, role kind = role::number) {
        std::uint64_t bits = 0;
        if constexpr (std::integral<T>)
            bits = static_cast<std::uint64_t>(+value);
        else
            std::memcpy(&bits, static_cast<const void*>(&value),
                        sizeof value); // NOLINT(bugprone-sizeof-expression)
        return add_number(kind, scalar_of<T>, bits);
    }

    /// Calls `visit(operand, position)` for each `{0}` to `{2}` in the text.
    template <class Visit>
    static void for_each_operand(const operation& op, Visit visit) {
        if (op.kind == role::source) return;
        const std::string_view pattern = op.text;
        for (std::size_t at = 0; at + 2 < pattern.size(); ++at)
            if (pattern[at] == '{' && pattern[at + 1] != 'n' && pattern[at + 2] == '}')
                visit(op.operands[pattern[at + 1] - '0'], at);
    }

    template <class Body>
    void function(const char* signature, const Body& body) {
        add(role::function, scalar::boolean, signature);
        body();
        statement("}");
    }

    /// Runs the body of a branch or a loop. Watching the stack would take most of the time of a
    /// long kernel, so in a trusted one only the user's bodies are watched.
    template <class Body>
    void nest(Body& body, bool is_wefts) {
        const std::size_t own = bodies_.size();
        const bool is_probed = original_ != nullptr && own % probe_spacing == probed_;
        bodies_.emplace_back();
        const sizes start = sizes_now();
        if (is_probed && skips_) {
            if (own < original_->bodies_.size()) take_up_to(original_->bodies_[own]);
        } else {
            for (int runs = is_probed ? 2 : 1; runs > 0; --runs) {
                operations.resize(start.operations);
                numbers.resize(start.numbers);
                bodies_.resize(start.bodies);
                if (is_trusted && is_wefts)
                    body();
                else
                    stack_watch::run_body([&] { body(); });
            }
        }
        bodies_[own] = sizes_now();
    }

private:
    /// Bodies this far apart are probed in one run, so the check's time is linear in the trace.
    /// Their changes could cancel only if they went to one variable that nothing between them uses.
    static constexpr std::size_t probe_spacing = 31;

    struct sizes {
        std::size_t operations, numbers, bodies;
    };

    sizes sizes_now() const { return {operations.size(), numbers.size(), bodies_.size()}; }

    /// A body that is skipped gets the operations that it had in the original.
    void take_up_to(sizes end) {
        while (operations.size() < end.operations)
            operations.push_back(original_->operations[operations.size()]);
        while (numbers.size() < end.numbers)
            numbers.push_back(original_->numbers[numbers.size()]);
        bodies_.resize(end.bodies);
    }

    [[noreturn, gnu::noinline, gnu::cold]] static void refuse_outside_a_trace() {
        throw invalid_argument(
            "vulkan: loads, stores and lane values work only within a "
            "functor that a primitive of vulkan runs; on the host, use weft::copy");
    }

    using two_words = std::uint64_t;
    static two_words pair_of(std::uint32_t first, std::uint32_t second) {
        return std::bit_cast<two_words>(std::array{first, second});
    }

    /// Every call traces thousands of operations, so each travels in four registers.
    [[gnu::noinline]] trace_id append(const char* text, two_words a, two_words b, two_words c) {
        operation& added = operations.emplace_back();
        added.text = text;
        // A word at a time: a copy of the whole would wait for the stores that made it.
        auto* const rest = reinterpret_cast<std::byte*>(&added) + offsetof(operation, operands);
        std::memcpy(rest, &a, sizeof a);
        std::memcpy(rest + sizeof a, &b, sizeof b);
        std::memcpy(rest + 2 * sizeof a, &c, sizeof c);
        return static_cast<trace_id>(operations.size() - 1);
    }

    [[gnu::noinline]] trace_id add_number(role kind, scalar type, std::uint64_t bits) {
        numbers.push_back(bits);
        return add(kind, type, "", {}, static_cast<std::uint32_t>(numbers.size() - 1));
    }

    static inline thread_local trace* running_ = nullptr;
    std::vector<sizes> bodies_; ///< In the order in which they begin, the sizes at their ends.

    // Of a trace that checks another.
    const trace* original_ = nullptr;
    std::size_t probed_ = 0;
    bool skips_ = false;
};

} // namespace weft::detail::vulkan_impl
