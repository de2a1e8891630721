#include "backend/sort.hpp"

#include "backend/pool.hpp"
#include "support/kokkos.hpp"

#include <algorithm>
#include <random>

namespace torsor::test {
namespace {

TORSOR_SUITE(CoreSort);

TYPED_TEST(CoreSort, AgreesWithTheStandardLibrary) {
  TORSOR_SETTING;
  using detail::SortItem;
  std::mt19937_64 random(sizeof(T));
  for (const int count : {0, 1, 200, 257, 4097, 12'289, 70'001, 1'100'003}) {
    std::vector<SortItem> items(count);
    std::ranges::generate(items,
                          [&] { return SortItem{random() % 9, random() % 9, random() % 9}; });
    const auto sorted = detail::Temporary<SortItem, Space>::copy_of(Space(), items);
    detail::sort(Space(), sorted.data(), count);
    std::ranges::sort(items, std::less());
    EXPECT_TRUE(std::ranges::equal(sorted.to_host(Space()), items,
                                   [](auto a, auto b) { return !(a < b) && !(b < a); }));
  }
}

} // namespace
} // namespace torsor::test
