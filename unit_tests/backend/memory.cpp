#include "backend/host/memory.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace torsor::test {
namespace {

/// The limit on a system that has only these files.
std::optional<std::int64_t> limit_with(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = detail::text(testing::TempDir(), "torsor-system-", getpid());
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const auto limit = detail::control_group_limit(root);
  remove_all(root);
  return limit;
}

TEST(CoreMemory, TheLeastLimitOfAJobAndItsStepsHolds) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0\n"},
                        {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                        {"sys/fs/cgroup/slurm/job_7/memory.max", "4096\n"},
                        {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"},
                        {"sys/fs/cgroup/slurm/job_8/memory.max", "1\n"}}),
            4096);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job_7\n0::/\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                        {"sys/fs/cgroup/memory/job_7/memory.limit_in_bytes", "8192\n"}}),
            8192);
}

TEST(CoreMemory, AContainersLimitIsAtTheTop) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "4:memory:/docker/3fa9\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1024\n"}}),
            1024);
}

TEST(CoreMemory, ThereMayBeNoLimit) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            std::nullopt);
  EXPECT_EQ(limit_with({}), std::nullopt);
}

} // namespace
} // namespace torsor::test
