#include "backend/pool.hpp"

#include "backend/spaces.hpp"
#include "support/errors.hpp"

#include <torsor/core/memory.hpp>

namespace torsor::test {
namespace {

using detail::allocate;

class CorePool : public testing::Test {
protected:
  void SetUp() override { release_memory(); }

  Kokkos::DefaultExecutionSpace exec;
};

TEST_F(CorePool, ReusesABlockOnlyOnceItIsDropped) {
  auto first = allocate(exec, 1000);
  const void* const address = first.get();
  const auto second = allocate(exec, 1000);
  EXPECT_NE(second.get(), address);
  EXPECT_EQ(cached_memory(), 0U);

  first.reset();
  EXPECT_EQ(cached_memory(), 1024U);
  EXPECT_EQ(allocate(exec, 900).get(), address);
  release_memory();
  EXPECT_EQ(cached_memory(), 0U);
}

TEST_F(CorePool, KeepsTheNewestBlocksWithinItsLimit) {
  const std::size_t usual = set_cached_memory_limit(4096);
  for (const std::size_t bytes : {1024, 2048, 1536, 8192}) {
    allocate(exec, bytes);
  }
  EXPECT_EQ(cached_memory(), 2048U + 1536);
  EXPECT_EQ(set_cached_memory_limit(2000), 4096U);
  EXPECT_EQ(cached_memory(), 1536U);
  set_cached_memory_limit(usual);
}

TEST_F(CorePool, AnImpossibleSizeIsAnError) {
  EXPECT_THAT(error_of([&] { allocate(exec, std::size_t{1} << 63); }),
              HasSubstr("cannot allocate 9223372036854775808 bytes"));
}

TEST_F(CorePool, KeepsStreamsApart) {
  if (!detail::has_gpu) {
    GTEST_SKIP() << "the host has no streams";
  }
  const auto streams = Kokkos::Experimental::partition_space(exec, std::vector{1, 1});
  const void* const address = allocate(streams[0], 1000).get();
  EXPECT_NE(allocate(streams[1], 1000).get(), address);
  EXPECT_EQ(allocate(streams[0], 1000).get(), address);
}

/// Dropped after Kokkos::finalize, when freeing a View would abort this program.
std::shared_ptr<void> survivor;

TEST_F(CorePool, AHandleMayOutliveKokkos) {
  survivor = allocate(exec, 1000);
  EXPECT_NE(survivor, nullptr);
}

} // namespace
} // namespace torsor::test
