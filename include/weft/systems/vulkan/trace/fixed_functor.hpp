// A functor of weft's own that is traced only once, where a trace would take longer than its
// kernel.
//
// It must do nothing with its members but turn them into lanes and addresses. While it is traced,
// each of its words holds a *mark* with that word's offset. So the trace shows where every argument
// of the shader comes from, and later calls just copy those.
#pragma once

#include <weft/core/effects.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace weft::detail::vulkan_impl {

struct fixed_functor {
    /// All that its trace depends on.
    struct identity {
        lazy_name name;
        std::array<unsigned, 7> shape;

        bool operator==(const identity&) const = default;
    };

    identity which;
    std::span<std::byte> members;

    /// Runs `trace` while the members are marks.
    template <class Trace>
    void with_marks(const Trace& trace) const {
        const std::vector<std::byte> kept(members.begin(), members.end());
        for (std::uint32_t offset = 0; offset + 4 <= members.size(); offset += 4) {
            const std::uint32_t word = mark + offset;
            std::memcpy(&members[offset], &word, 4);
        }
        trace();
        std::memcpy(members.data(), kept.data(), kept.size());
    }

    bool is_mark(std::uint64_t bits, bool is_wide) const {
        const auto low = static_cast<std::uint32_t>(bits);
        return low - mark < members.size() && (!is_wide || bits >> 32 == low + 4);
    }

    /// What a number of the trace stands for.
    const void* value_of(const std::uint64_t& bits, bool is_wide) const {
        if (!is_mark(bits, is_wide)) return &bits;
        return &members[static_cast<std::uint32_t>(bits) - mark];
    }

private:
    static constexpr std::uint32_t mark = 0x7a5c0000; ///< No constant of a kernel lies near it.
};

} // namespace weft::detail::vulkan_impl
