#pragma once

#include "backend/gather.hpp"
#include "backend/sort.hpp"

#include <algorithm>

namespace torsor::detail {

/// Checked offsets, as kernels see them.
struct SegmentTable {
  const Index* offsets;
  Index count;

  TORSOR_FUNCTION Index begin(Index segment) const { return offsets[segment]; }
  TORSOR_FUNCTION Index end(Index segment) const { return offsets[segment + 1]; }
  TORSOR_FUNCTION Index of_row(Index row) const {
    return first_not(0, count - 1, [&](Index segment) { return end(segment) <= row; });
  }
};

template <class ExecutionSpace>
class Segments {
public:
  /// Without offsets there is one segment.
  Segments(const ExecutionSpace& exec, std::string_view call, std::string_view argument,
           const Rows<const Index>& offsets, Index rows)
      : on_host_(checked(exec, call, argument, offsets, rows)),
        offsets_(Temporary<Index, ExecutionSpace>::copy_of(exec, on_host_)) {}

  Index count() const { return std::ssize(on_host_) - 1; }
  Index size(Index segment) const { return on_host_[segment + 1] - on_host_[segment]; }
  SegmentTable table() const { return {offsets_.data(), count()}; }

  void require_as_many_as(std::string_view call, const Segments& other) const {
    if (count() != other.count()) {
      fail(call, ": both sets must have equally many segments, but have ", other.count(), " and ",
           count());
    }
  }

private:
  static std::vector<Index> checked(const ExecutionSpace& exec, std::string_view call,
                                    std::string_view argument, const Rows<const Index>& given,
                                    Index rows) {
    if (!given.given()) {
      return {0, rows};
    }
    if (given.rank != 1 || given.count() == 0) {
      fail(call, ": the offsets of ", argument, " must have shape (S + 1), but have ",
           given.shape_text());
    }
    std::vector<Index> offsets = gathered<Index>(exec, given);
    if (offsets.front() != 0 || offsets.back() != rows) {
      fail(call, ": the offsets of ", argument, " must run from 0 to ", rows, ", but run from ",
           offsets.front(), " to ", offsets.back());
    }
    // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.1 cannot resolve that
    if (const auto fall = std::is_sorted_until(offsets.begin(), offsets.end());
        fall != offsets.end()) {
      fail(call, ": the offsets of ", argument, " must not fall, but number ",
           fall - offsets.begin(), " is ", *fall, " after ", fall[-1]);
    }
    return offsets;
  }

  std::vector<Index> on_host_;
  Temporary<Index, ExecutionSpace> offsets_;
};

} // namespace torsor::detail
