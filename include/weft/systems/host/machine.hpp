// What the host offers this process: the machine's memory and cores, within a container's limits.
//
// Linux tells much of that in text files. Elsewhere they are missing, and so set no limit.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/platform.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::host_impl {

inline constexpr std::uint64_t no_limit = UINT64_MAX;

/// None if the file is missing. Of the longest, /proc/cpuinfo, the first processor is enough.
inline std::vector<std::string> first_lines_of(const std::string& path) {
    constexpr std::size_t most_lines = 64, longest = 4200; // more than any path
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "r"),
                                                               &std::fclose);
    std::vector<std::string> lines;
    char buffer[longest];
    while (file && lines.size() < most_lines && std::fgets(buffer, longest, file.get()) != nullptr)
        lines.emplace_back(buffer, std::string_view(buffer).find_last_not_of('\n') + 1);
    return lines;
}

/// The rest of the first line that starts with `key`, without its separators.
inline std::string value_in(const std::string& path, std::string_view key = {}) {
    for (const std::string& line : first_lines_of(path))
        if (line.starts_with(key))
            return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
    return {};
}

/// `otherwise` for "max", "-1" and nothing.
inline std::uint64_t number_in(const std::string& text, std::uint64_t otherwise) {
    return !text.empty() && text[0] >= '0' && text[0] <= '9'
               ? std::strtoull(text.c_str(), nullptr, 10)
               : otherwise;
}

/// The control groups of this process. The limits of all groups above its own hold too.
class container {
public:
    /// Tests have their own /proc and /sys under `root`.
    explicit container(const std::string& root = {}) {
        for (const std::string& line : first_lines_of(root + "/proc/self/cgroup")) {
            // NUMBER:CONTROLLERS:PATH, where version 2 names no controllers
            const std::size_t first = line.find(':') + 1, second = line.find(':', first);
            if (second == line.npos) continue;
            const std::string names = ',' + line.substr(first, second - first) + ',';
            const auto add = [&](std::vector<std::string>& folders, const char* mount) {
                const std::string top = root + "/sys/fs/cgroup" + mount,
                                  path = line.substr(second + 1) + '/';
                for (std::size_t end = path.find('/'); end != path.npos;
                     end = path.find('/', end + 1))
                    folders.push_back(top + path.substr(0, end + 1));
            };
            if (first == second) add(unified_, "");
            if (names.find(",memory,") != names.npos) add(memory_, "/memory");
            if (names.find(",cpu,") != names.npos) add(cpu_, "/cpu");
        }
    }

    /// Its quota of processor time, rounded up to whole cores.
    std::uint64_t cores() const {
        std::uint64_t least = no_limit;
        const auto take = [&](const std::string& quota, const std::string& period) {
            if (const std::uint64_t time = number_in(quota, 0), each = number_in(period, 0);
                time > 0 && each > 0)
                least = std::min<std::uint64_t>(least, divide_up(time, each));
        };
        for (const std::string& folder : unified_) {
            const std::string both = value_in(folder + "cpu.max");
            take(both, both.substr(both.find(' ') + 1));
        }
        for (const std::string& folder : cpu_)
            take(value_in(folder + "cpu.cfs_quota_us"), value_in(folder + "cpu.cfs_period_us"));
        return least;
    }

    struct room {
        std::uint64_t total, free;
    };

    /// What it leaves of the machine's memory. Files in its cache count as free.
    room memory_within(room least) const {
        const auto take = [&](const std::string& files, const char* limit, const char* usage,
                              const std::string& prefix) {
            const std::uint64_t total = number_in(value_in(files + limit), no_limit);
            if (total > no_limit / 4) return; // version 1 writes nearly 2^63 for none
            std::uint64_t used = number_in(value_in(files + usage), 0);
            for (const char* cache : {"active_file ", "inactive_file "})
                used -= std::min(used, number_in(value_in(files + "stat", prefix + cache), 0));
            least = {std::min(least.total, total),
                     std::min(least.free, total - std::min(total, used))};
        };
        for (const std::string& folder : unified_)
            take(folder + "memory.", "max", "current", "");
        for (const std::string& folder : memory_)
            take(folder + "memory.", "limit_in_bytes", "usage_in_bytes", "total_");
        return least;
    }

private:
    std::vector<std::string> unified_, memory_, cpu_; // of version 2, and of version 1
};

/// The processor's model, or its architecture where the kernel names no model.
inline std::string processor_name() {
    const std::string model = value_in("/proc/cpuinfo", "model name");
    return model.empty() ? platform::architecture() : model;
}

/// Free memory includes the caches that the kernel would drop to supply it.
inline container::room host_memory() {
    const std::string kilobytes = value_in("/proc/meminfo", "MemAvailable");
    return container().memory_within(
        {platform::memory_bytes(),
         kilobytes.empty() ? platform::free_memory_bytes() : number_in(kilobytes, 0) << 10});
}

} // namespace weft::detail::host_impl
