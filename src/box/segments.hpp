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

struct StoreOneSegment {
  Index* offsets;
  Index rows;

  KOKKOS_FUNCTION void operator()(Index i) const { offsets[i] = i * rows; }
};

template <class ExecutionSpace>
class Segments {
public:
  /// Without offsets there is one segment, and no wait for `exec`.
  Segments(const ExecutionSpace& exec, std::string_view call, std::string_view argument,
           const Rows<const Index>& offsets, Index rows)
      : Segments(exec, checked(exec, call, argument, offsets, rows)) {}

  Segments(const ExecutionSpace& exec, std::vector<Index> offsets)
      : on_host_(std::move(offsets)), offsets_(exec, std::ssize(on_host_)) {
    if (count() == 1) {
      for_each_index("torsor::box::segments", exec, 2, StoreOneSegment{offsets_.data(), size(0)});
    } else {
      offsets_.assign(exec, on_host_);
    }
  }

  /// With at most so many rows in each.
  Segments cut_to(const ExecutionSpace& exec, Index most) const {
    std::vector<Index> offsets{0};
    for (Index segment = 0; segment < count(); ++segment) {
      offsets.push_back(offsets.back() + std::min(size(segment), most));
    }
    return {exec, std::move(offsets)};
  }

  Index longest() const {
    Index rows = 0;
    for (Index segment = 0; segment < count(); ++segment) {
      rows = std::max(rows, size(segment));
    }
    return rows;
  }

  const std::vector<Index>& offsets() const { return on_host_; }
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
