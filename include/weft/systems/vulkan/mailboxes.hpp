// Where the shaders of a device leave their failed checks and printed lines.
//
// Each channel has a count in the device's memory, where atomics are fast, and a tray of reports in
// the host's. Both are allocated for the first shader that uses the channel.
#pragma once

#include <weft/core/error.hpp>
#include <weft/lanes/report.hpp>
#include <weft/systems/vulkan/device/commands.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/trace/reports.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>

namespace weft::detail::vulkan_impl {

inline constexpr const char* mailboxes_glsl =
#include <weft/systems/vulkan/mailboxes.glsl>
    ;

/// Call its members with the runtime's lock held.
class mailboxes {
public:
    mailboxes(vulkan_heap& memory, vulkan_heap& host_memory, command_stream& commands)
        : memory_(memory), host_memory_(host_memory), commands_(commands) {}

    /// Within `main`: adds what the reports of the trace need, which is nothing if it has none.
    void connect(trace& out) {
        if (std::ranges::count(out.needs.channels, true) == 0) return;

        out.define("REPORT_BYTES", sizeof(sent_report));
        out.define("CHANNELS", std::size(all_channels));
        out.define("BOUNDS_CHANNEL", static_cast<std::size_t>(channel::bounds));
        out.include(mailboxes_glsl);
        for (const channel kind : all_channels) {
            const auto k = static_cast<std::uint32_t>(kind);
            if (!out.needs.channels[k]) continue;
            mailbox& box = boxes_[k];
            if (box.tray == nullptr) box = open(kind);
            const trace_id count = out.number(box.count, role::argument);
            const trace_id tray = out.number(box.tray, role::argument);
            const trace_id room =
                out.expression(scalar::u32, "{n}u", trace_ids(), mailbox_capacity(kind));
            out.statement("mailboxes[{n}] = mailbox({0}, {1}, {2});", trace_ids(count, tray, room),
                          k);
        }
    }

    /// Once the device is idle: prints the lines, and returns a failure if there was one.
    std::optional<lane_failure> collect() {
        std::optional<lane_failure> failure;
        for (const channel kind : all_channels) {
            const mailbox& box = boxes_[static_cast<std::size_t>(kind)];
            if (box.tray == nullptr || box.reports[0].is_written == 0) continue;
            const std::uint64_t count = take_count(box, kind);
            const auto spelled = [&](std::uint32_t k) {
                report made = report_sites::at(box.reports[k].site, kind);
                std::ranges::copy(box.reports[k].bits, made.bits);
                return spell_report(made);
            };
            if (kind == channel::lines)
                print_mailbox(count, spelled);
            else if (!failure)
                failure = lane_failure{kind, spelled(0)};
        }
        return failure;
    }

private:
    struct sent_report {
        std::uint32_t site, is_written;
        std::uint64_t bits[report::most_values];
    };

    struct mailbox {
        void* count = nullptr;
        void* tray = nullptr;           ///< After its last report comes a copy of the count.
        sent_report* reports = nullptr; ///< The tray, at the host's address.
    };

    static constexpr std::size_t count_bytes = sizeof(std::uint64_t);

    mailbox open(channel kind) {
        mailbox box{memory_.allocate(count_bytes),
                    host_memory_.allocate((mailbox_capacity(kind) + 1) * sizeof(sent_report))};
        box.reports = reinterpret_cast<sent_report*>(host_memory_.place_of(box.tray, 0).mapped);
        box.reports[0].is_written = 0;
        commands_.clear(memory_.place_of(box.count, count_bytes), count_bytes);
        return box;
    }

    /// Empties the mailbox. Its reports stay readable until the next shader runs.
    std::uint64_t take_count(const mailbox& box, channel kind) {
        const buffer_place count = memory_.place_of(box.count, count_bytes);
        buffer_place copy = host_memory_.place_of(box.tray, 0);
        copy.offset += mailbox_capacity(kind) * sizeof(sent_report) + offsetof(sent_report, bits);
        commands_.copy(count, copy, count_bytes);
        commands_.clear(count, count_bytes);
        commands_.synchronize();
        box.reports[0].is_written = 0;
        return box.reports[mailbox_capacity(kind)].bits[0];
    }

    vulkan_heap &memory_, &host_memory_;
    command_stream& commands_;
    mailbox boxes_[std::size(all_channels)];
};

} // namespace weft::detail::vulkan_impl
