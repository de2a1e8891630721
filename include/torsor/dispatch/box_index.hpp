#pragma once

#include <torsor/dispatch/tensor.hpp>

#include <memory>

namespace torsor::box {

/// Shifts are there in a periodic cell, and the last two for overlapping boxes.
using TensorPairs =
    PairList<Tensor, Tensor, std::optional<Tensor>, std::optional<Tensor>, std::optional<Tensor>>;

struct Located {
  Tensor first;  ///< for each point, the lowest row that contains it, or -1
  Tensor counts; ///< of the points in each box
};

/// A BoxIndex on Tensors, with the executor and the dtype of its boxes. Points are a BoxList too.
class TensorIndex {
public:
  explicit TensorIndex(const BoxList& boxes, const IndexOptions& options = {});

  void refit(const BoxList& boxes);

  template <class Boxes>
  TensorPairs query(const Overlapping<Boxes>& predicate, const QueryOptions& options = {}) const {
    return query(detail::relation_of(predicate), list_of(predicate.boxes), options);
  }

  template <class Boxes>
  TensorPairs query(const Within<Boxes>& predicate, const QueryOptions& options = {}) const {
    return query(detail::relation_of(predicate), list_of(predicate.boxes), options);
  }

  template <class Points>
  TensorPairs query(const Containing<Points>& predicate, const QueryOptions& options = {}) const {
    return query(detail::relation_of(predicate), list_of(predicate.points), options);
  }

  Located locate(const BoxList& points) const;

  std::int64_t size() const { return size_; }
  Bounds<double> bounds() const;
  std::int64_t invalid_count() const;

private:
  static std::optional<BoxList> list_of(Skip /*none*/) { return std::nullopt; }
  static std::optional<BoxList> list_of(const BoxList& list) { return list; }

  TensorPairs query(const detail::Relation& relation, const std::optional<BoxList>& others,
                    const QueryOptions& options) const;

  /// Returns job(exec, the detail::IndexCore).
  template <class Job>
  auto visit(const Job& job) const;

  Tensor like_; ///< empty, with the executor and the dtype
  std::int64_t size_;
  bool is_periodic_;
  std::shared_ptr<void> core_;
};

} // namespace torsor::box
