// A container's limits, from files that are laid out as Linux has them.
#include "support/scratch_folder.hpp"

#include <weft/systems/host/machine.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

namespace test {
namespace {

using weft::detail::host_impl::container;
using weft::detail::host_impl::no_limit;

class container_limits : public ::testing::Test {
protected:
    void write(const std::string& path, const std::string& text) const {
        folder_.write(path, text + '\n');
    }

    void expect(std::uint64_t cores, std::uint64_t total, std::uint64_t free) const {
        const container found(folder_.path().string());
        const container::room left = found.memory_within({9000, 8000});
        EXPECT_EQ(found.cores(), cores);
        EXPECT_EQ(left.total, total);
        EXPECT_EQ(left.free, free);
    }

private:
    scratch_folder folder_;
};

TEST_F(container_limits, of_version_2_hold_from_every_group_above) {
    expect(no_limit, 9000, 8000);
    write("proc/self/cgroup", "0::/pod/job");
    write("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
    write("sys/fs/cgroup/pod/job/memory.max", "max");
    expect(no_limit, 9000, 8000);

    write("sys/fs/cgroup/pod/cpu.max", "250000 100000");
    write("sys/fs/cgroup/pod/memory.max", "5000");
    write("sys/fs/cgroup/pod/memory.current", "4000");
    write("sys/fs/cgroup/pod/memory.stat",
          "anon 3300\nfile 700\ninactive_file 500\nactive_file 200");
    expect(3, 5000, 1700);

    write("sys/fs/cgroup/pod/job/cpu.max", "1000 100000");
    write("sys/fs/cgroup/pod/job/memory.max", "3000");
    write("sys/fs/cgroup/pod/job/memory.current", "3100");
    expect(1, 3000, 0);
}

// Docker mounts the container's own group at the top, but /proc names it as the machine does.
TEST_F(container_limits, of_version_1_are_found_at_the_top_of_a_mount) {
    write("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n0::/");
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    expect(no_limit, 9000, 8000);

    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "2000");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 400");
    expect(2, 6000, 4400);
}

} // namespace
} // namespace test
