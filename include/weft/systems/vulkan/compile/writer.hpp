// From a trace to GLSL that a person can read.
//
// Every lane value is an operation, temporaries and copies included. The writer drops those that
// nothing uses, and folds an expression into its user where no statement lies between them.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan_impl {

inline constexpr const char* prelude_glsl =
#include <weft/systems/vulkan/compile/prelude.glsl>
    ;
inline constexpr const char* maths_glsl =
#include <weft/systems/vulkan/compile/maths.glsl>
    ;
inline constexpr const char* float_atomics_glsl =
#include <weft/systems/vulkan/compile/float_atomics.glsl>
    ;

/// A number of the trace, and the first of its words among the shader's arguments.
struct argument_slot {
    std::uint32_t number;
    std::uint32_t word;
    bool wide;
};

class glsl_writer {
public:
    std::string text;
    std::vector<argument_slot> arguments;
    std::vector<trace_id> literals;
    std::uint32_t argument_words = 0;

    /// The first `push_words` of the arguments are push constants, and the rest a uniform buffer.
    /// `is_literal(id)` says which numbers go into the text, and the others have the words of
    /// `twins[id]`.
    template <class IsLiteral>
    glsl_writer(const trace& source, const logical_device& device, std::uint32_t push_words,
                IsLiteral is_literal, const std::vector<trace_id>& twins)
        : source_(source), twins_(twins), push_words_(push_words),
          values_(source.operations.size()) {
        find_uses();
        for (trace_id id = 0; id < values_.size(); ++id)
            write(id, source.operations[id].kind <= role::argument && is_literal(id));
        const auto uses = [&](const char* name) { return body_.find(name) != body_.npos; };
        if (uses("add_atomically")) {
            set("ADDS_FLOATS", device.features.float_atomics.shaderBufferFloat32AtomicAdd);
            set("ADDS_DOUBLES", device.features.float_atomics.shaderBufferFloat64AtomicAdd);
        }
        if (uses(fence_text)) set("FENCE_WAITS", device.physical.is_lavapipe());
        text = message("#version 460\n", settings_, "#define PUSH_WORDS ",
                       std::clamp(argument_words, 1u, push_words), "\n#define MORE_WORDS ",
                       std::max(argument_words, push_words) - push_words, "\n", prelude_glsl,
                       uses("maths_") ? maths_glsl : "",
                       uses("add_atomically") ? float_atomics_glsl : "", sources_,
                       "\n// Traced from C++.\n", body_);
    }

private:
    static constexpr std::size_t longest_fold = 60;

    struct value {
        std::string text;     ///< How its users spell it.
        std::string argument; ///< The words that hold a number.
        unsigned uses = 0;
        trace_id last_use = 0;
        unsigned statements_before = 0;
        bool changes = false;
        bool is_stable = false; ///< Its text is a name or a number whose meaning never changes.
        trace_id block = 0;
    };

    static bool is_statement(const operation& op) { return op.kind >= role::assignment; }

    [[noreturn]] static void refuse_stray_value() {
        throw invalid_argument("vulkan: a lane value is used outside the call, branch or loop "
                               "that made it; declare it beforehand, and assign to it");
    }

    void find_uses() {
        for (auto id = static_cast<trace_id>(values_.size()); id-- > 0;) {
            const operation& op = source_.operations[id];
            if (op.kind <= role::load && values_[id].uses == 0) continue;
            trace::for_each_operand(op, [&](trace_id operand, std::size_t) {
                if (operand >= id) refuse_stray_value();
                ++values_[operand].uses;
                values_[operand].last_use = std::max(values_[operand].last_use, id);
            });
            if (op.kind == role::assignment) values_[op.operands[0]].changes = true;
        }
        for (std::size_t id = 1; id < values_.size(); ++id)
            values_[id].statements_before = values_[id - 1].statements_before +
                                            (is_statement(source_.operations[id - 1]) ? 1 : 0);
    }

    void write(trace_id id, bool literal) {
        const operation& op = source_.operations[id];
        if (op.kind <= role::load && values_[id].uses == 0) return;
        switch (op.kind) {
        case role::number:
        case role::divisor:
        case role::argument:
            return define(id, literal ? literal_for(id) : argument_for(twins_[id]), true);
        case role::thread:
        case role::expression: {
            const bool is_copy = std::string_view(op.text) == "{0}";
            bool has_operands = false;
            trace::for_each_operand(op, [&](trace_id, std::size_t) { has_operands = true; });
            return define(id, expand(op),
                          is_copy ? values_[op.operands[0]].is_stable : !has_operands);
        }
        case role::place:
            values_[id].text = expand(op);
            values_[id].block = blocks_.back();
            return;
        case role::local_array:
        case role::shared_array:
            return declare_array(id, op);
        case role::load:
        case role::atomic:
        case role::collective:
            return values_[id].uses > 0 ? declare(id, expand(op)) : line(expand(op) + ";");
        case role::assignment:
        case role::statement:
            return statement(id, expand(op));
        case role::function:
            return open_function(id, op.text);
        case role::setting:
            return set(op.text, op.count);
        case role::source:
            sources_ += op.text;
            return;
        }
    }

    void set(const char* name, std::uint32_t number) {
        settings_ += message("#define ", name, " ", number, "\n");
    }

    void define(trace_id id, const std::string& spelled, bool is_stable) {
        value& own = values_[id];
        const bool is_name = spelled.find_first_of(" (") == spelled.npos;
        // Only a declaration can be `precise`, which keeps floating operations as they are.
        const bool folds = own.statements_before == values_[own.last_use].statements_before &&
                           (is_name || (own.uses == 1 && spelled.size() <= longest_fold &&
                                        !is_real(source_.operations[id].type)));
        if (own.changes || !(is_stable || folds)) return declare(id, spelled);
        own.text = spelled;
        own.is_stable = is_stable;
        own.block = blocks_.back();
    }

    void declare(trace_id id, const std::string& spelled) {
        const scalar type = source_.operations[id].type;
        value& own = values_[id];
        own.text = message("v", ++variables_);
        own.is_stable = !own.changes;
        own.block = blocks_.back();
        line(message(is_real(type) ? "precise " : "", spelling_of(type).name, " ", own.text, " = ",
                     spelled, ";"));
    }

    void declare_array(trace_id id, const operation& op) {
        const bool is_shared = op.kind == role::shared_array;
        value& own = values_[id];
        own.text = message(is_shared ? "shared" : "local", ++arrays_);
        own.block = is_shared ? blocks_.front() : blocks_.back();
        const std::string declaration = message(op.text, " ", own.text, "[", op.count, "];");
        if (is_shared)
            sources_ += message("shared ", declaration, "\n");
        else
            line(declaration);
    }

    void open_function(trace_id id, std::string_view signature) {
        body_ += '\n';
        statement(id, message(signature, " {"));
        variables_ = 0;
        returns_ = !signature.starts_with("void");
        if (returns_) line(message(signature.substr(0, signature.find(' ')), " result;"));
    }

    void statement(trace_id id, const std::string& spelled) {
        if (spelled.front() == '}') {
            if (blocks_.size() == 1 && returns_) line("return result;");
            blocks_.pop_back();
        }
        line(spelled);
        if (spelled.back() == '{') blocks_.push_back(id);
    }

    void line(const std::string& spelled) {
        body_.append(4 * blocks_.size(), ' ').append(spelled) += '\n';
    }

    std::string literal_for(trace_id id) {
        literals.push_back(id);
        const operation& op = source_.operations[id];
        const std::uint64_t bits = source_.numbers[op.count];
        const std::string_view type = spelling_of(op.type).name;
        if (op.type == scalar::boolean) return bits != 0 ? "true" : "false";
        const char* const width = is_wide(op.type) ? "l" : "";
        if (type.front() == 'u') return message(bits, "u", width);
        const auto number = static_cast<std::int64_t>(bits);
        return number >= 0 ? message(number, width) : message("~", ~number, width);
    }

    std::string argument_for(trace_id id) {
        const operation& op = source_.operations[id];
        std::string& bits = values_[id].argument;
        if (bits.empty()) {
            const auto next_word = [&] {
                const std::uint32_t k = argument_words++;
                return k < push_words_ ? message("call.words[", k, "]")
                                       : message("MORE(", k - push_words_, ")");
            };
            arguments.push_back({op.count, argument_words, is_wide(op.type)});
            bits = next_word();
            if (is_wide(op.type)) bits = message("uvec2(", bits, ", ", next_word(), ")");
        }
        std::string spelled = spelling_of(op.type).from_bits;
        return spelled.replace(spelled.find("{0}"), 3, bits);
    }

    static bool is_compound(std::string_view spelled) {
        int depth = 0;
        for (const char c : spelled) {
            depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
            if (depth == 0 && (c == ' ' || c == '-')) return true;
        }
        return false;
    }

    std::string expand(const operation& op) const {
        const std::string_view pattern = op.text;
        std::string spelled;
        std::size_t done = 0;
        trace::for_each_operand(op, [&](trace_id id, std::size_t at) {
            const value& operand = values_[id];
            if (std::find(blocks_.begin(), blocks_.end(), operand.block) == blocks_.end())
                refuse_stray_value();
            const std::string_view before = pattern.substr(0, at), after = pattern.substr(at + 3);
            const bool stands_alone = pattern == "{0}" || after == ";" ||
                                      ((before.ends_with('(') || before.ends_with(", ")) &&
                                       (after.starts_with(')') || after.starts_with(',')));
            spelled += before.substr(done);
            spelled += stands_alone || !is_compound(operand.text) ? operand.text
                                                                  : message("(", operand.text, ")");
            done = at + 3;
        });
        spelled += pattern.substr(done);
        if (const std::size_t at = spelled.find("{n}"); at != spelled.npos)
            spelled.replace(at, 3, std::to_string(op.count));
        return spelled;
    }

    const trace& source_;
    const std::vector<trace_id>& twins_;
    std::uint32_t push_words_;
    std::vector<value> values_;
    std::vector<trace_id> blocks_; ///< The operations that opened those we are in.
    std::string settings_, sources_, body_;
    unsigned variables_ = 0, arrays_ = 0;
    bool returns_ = false;
};

} // namespace weft::detail::vulkan_impl
