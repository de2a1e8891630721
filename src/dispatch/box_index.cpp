#include "dispatch/list_call.hpp"

#include <torsor/box/index.hpp>
#include <torsor/dispatch/box_index.hpp>

namespace torsor::box {

using detail::IndexCore;
using detail::ListCall;

template <class Job>
auto TensorIndex::visit(const Job& job) const {
  return detail::visit_real(like_, [&]<class Exec, class T>(const Exec& exec, T) {
    return job(exec, *static_cast<IndexCore<Exec, T>*>(core_.get()));
  });
}

TensorIndex::TensorIndex(const BoxList& boxes, const IndexOptions& options)
    : like_(Tensor::empty({0}, boxes.boxes.dtype(), boxes.boxes.executor())),
      is_periodic_(options.period != Period{}) {
  ListCall call("torsor::BoxIndex", like_);
  detail::visit_real(like_, [&]<class Exec, class T>(const Exec& exec, T) {
    core_ = std::make_shared<IndexCore<Exec, T>>(exec, call.given<T>("boxes", boxes), options);
  });
  size_ = boxes.boxes.shape(0);
}

void TensorIndex::refit(const BoxList& boxes) {
  ListCall call("torsor::BoxIndex::refit", like_);
  visit([&]<class Exec, class T>(const Exec& exec, IndexCore<Exec, T>& core) {
    core.refit(exec, call.given<T>("boxes", boxes));
  });
}

TensorPairs TensorIndex::query(const detail::Relation& relation,
                               const std::optional<BoxList>& others,
                               const QueryOptions& options) const {
  ListCall call("torsor::BoxIndex::query", like_);
  TensorPairs list;
  visit([&]<class Exec, class T>(const Exec& exec, IndexCore<Exec, T>& core) {
    const auto given = others ? call.given<T>("the query", *others) : detail::GivenRows<T>();
    core.query(exec, {relation, given}, options, [&](detail::PairCounts counts) {
      detail::PairRows<T> rows{call.output<std::int64_t>(list.pairs, Dims{counts.pairs, 2}),
                               call.output<std::int64_t>(list.offsets, Dims{counts.offsets})};
      if (is_periodic_) {
        rows.shifts = call.output<std::int32_t>(list.shifts.emplace(), Dims{counts.pairs, 3});
      }
      if (relation.kind == detail::Relation::overlapping) {
        rows.volume = call.output<T>(list.volume.emplace(), Dims{counts.pairs});
        rows.iou = call.output<T>(list.iou.emplace(), Dims{counts.pairs});
      }
      return rows;
    });
  });
  return list;
}

Located TensorIndex::locate(const BoxList& points) const {
  ListCall call("torsor::BoxIndex::locate", like_);
  Located result;
  visit([&]<class Exec, class T>(const Exec& exec, IndexCore<Exec, T>& core) {
    const auto given = call.given<T>("points", points);
    core.locate(exec, given, call.output<std::int64_t>(result.first, Dims{given.rows.count()}),
                call.output<std::int64_t>(result.counts, Dims{size_}));
  });
  return result;
}

Bounds<double> TensorIndex::bounds() const {
  return visit([](const auto& exec, const auto& core) {
    const auto [low, high] = core.bounds(exec);
    return Bounds<double>{low.template cast<double>(), high.template cast<double>()};
  });
}

std::int64_t TensorIndex::invalid_count() const {
  return visit([](const auto& exec, const auto& core) { return core.invalid_count(exec); });
}

} // namespace torsor::box
