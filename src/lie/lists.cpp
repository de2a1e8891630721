#include "backend/ordered_fold.hpp"
#include "lie/any_group.hpp"
#include "lie/signature.hpp"

#include <torsor/lie/batch_lists.hpp>
#include <torsor/lie/lists.hpp>

#include <algorithm>
#include <iterator>

namespace torsor::detail {
namespace {

using WideElement = AnyGroup::Element;

/// Checks the shapes of a call on one list or on several, and gives every argument a first axis for
/// the lists.
class ListShapes {
public:
  ListShapes(const char* call, Group group, const RowLayout& first)
      : call_(call), region_(call), is_batched_(first.rank == 3),
        lists_(is_batched_ ? first.extent[0] : 1), count_(first.extent[is_batched_ ? 1 : 0]) {
    require_known(group);
  }

  Index lists() const { return lists_; }
  Index count() const { return count_; }

  /// `shape` is that of one list.
  template <class T>
  Rows<T> checked(const char* argument, Rows<T> rows, const Shape& shape) const {
    Shape whole(is_batched_ ? 1 : 0, lists_);
    std::ranges::copy(shape, std::back_inserter(whole));
    rows.require_input(call_, argument, whole);
    if (!is_batched_) {
      std::shift_right(rows.extent, rows.extent + RowLayout::max_rank, 1);
      std::shift_right(rows.stride, rows.stride + RowLayout::max_rank, 1);
      rows.extent[0] = 1;
      ++rows.rank;
    }
    return rows;
  }

  template <class T>
  Rows<T> if_given(const char* argument, const Rows<T>& rows, const Shape& shape) const {
    return rows.given() ? checked(argument, rows, shape) : rows;
  }

private:
  const char* call_;
  Region region_;
  bool is_batched_;
  Index lists_, count_;
};

template <class T>
struct ElementLists {
  AnyGroup group;
  Rows<const T> values;

  TORSOR_FUNCTION WideElement operator()(Index list, Index i) const {
    return group.element(values_at(values, list, i));
  }
};

template <class T>
TORSOR_FUNCTION double weight_of(const Rows<const T>& weights, Index list, Index i) {
  return weights.given() ? weights(list, i) : 1;
}

template <class T>
struct ProductTerms : ElementLists<T> {
  using Value = WideElement;

  Rows<T> products;

  TORSOR_FUNCTION static Value join(const Value& a, const Value& b) { return a * b; }
  TORSOR_FUNCTION void store(Index list, Index i, const Value& product) const {
    this->group.store(product.values(), values_at(products, list, i));
  }
};

template <class T>
struct PartTerms : Summed<PartSums<double>> {
  ElementLists<T> elements;
  Rows<const T> weights;

  TORSOR_FUNCTION Value operator()(Index list, Index i) const {
    const double weight = weight_of(weights, list, i);
    return weight == 0 ? Value{} : Value::of(elements(list, i), weight);
  }
};

template <class T>
struct LogTerms : Summed<LogSums<WideElement>> {
  ElementLists<T> elements;
  Rows<const T> weights;
  const MeanSearch<WideElement>* searches;

  TORSOR_FUNCTION Value operator()(Index list, Index i) const {
    const double weight = weight_of(weights, list, i);
    return weight == 0 ? Value{}
                       : Value::of(searches[list].mean.between(elements(list, i)), weight);
  }
  TORSOR_FUNCTION bool skips(Index list) const { return searches[list].is_over(); }
};

/// Starts each search from `parts`, or else takes a step by `logs`. It stores the result so far.
template <class T>
struct AdvanceMeans {
  AnyGroup group;
  const PartSums<double>* parts;
  const LogSums<WideElement>* logs;
  MeanSearch<WideElement>* searches;
  Rows<T> means;

  KOKKOS_FUNCTION void operator()(Index list) const {
    if (parts != nullptr) {
      searches[list] = {parts[list].mean<WideElement>()};
    } else if (searches[list].is_over()) {
      return;
    } else {
      searches[list].advance(logs[list]);
    }
    group.store(searches[list].result().values(), values_at(means, list));
  }
};

template <class T>
struct MomentTerms : Summed<Moments<double>> {
  Rows<const T> from, to, weights;

  TORSOR_FUNCTION Value operator()(Index list, Index i) const {
    const auto point = [&](const Rows<const T>& points) {
      return Vec3<double>{points(list, i, 0), points(list, i, 1), points(list, i, 2)};
    };
    const double weight = weight_of(weights, list, i);
    return weight == 0 ? Value{} : Value::of(point(from), point(to), weight);
  }
};

template <class T>
struct FitMoments {
  AnyGroup group;
  const Moments<double>* moments;
  Rows<T> fits;

  KOKKOS_FUNCTION void operator()(Index list) const {
    group.store(from_parts<WideElement>(moments[list].fit(group.group)).values(),
                values_at(fits, list));
  }
};

template <class T>
struct SampleSplines {
  ElementLists<T> controls;
  Rows<const T> times;
  Rows<T> values, velocities;

  struct OneList {
    const ElementLists<T>& all;
    Index list;

    TORSOR_FUNCTION Index size() const { return all.values.extent[1]; }
    TORSOR_FUNCTION WideElement operator[](Index i) const { return all(list, i); }
  };

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index list = index / times.extent[1];
    const Index i = index % times.extent[1];
    const auto [value, velocity] = lie::spline(OneList{controls, list}, times(list, i));
    if (values.given()) {
      controls.group.store(value.values(), values_at(values, list, i));
    }
    if (velocities.given()) {
      controls.group.store(velocity, values_at(velocities, list, i));
    }
  }
};

template <class T>
struct ConvertRotations {
  using Sim3Parts = Layout<Group::Sim3>;

  AnyGroup group;
  bool has_angles, gives_elements;
  EulerOrder order;
  Rows<const T> from;
  Rows<T> to;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto given = values_at(from, row);
    if (has_angles && gives_elements) {
      const auto [t, angles, s] = Sim3Parts::unpack(group.tangent(given));
      return store(row, t, from_euler(angles, order).values(), s);
    }
    const auto [t, q, s] = Sim3Parts::unpack(group.values(given));
    if (has_angles) {
      return store(row, t, to_euler(group.element(given).rotation(), order), s);
    }
    store(row, t,
          gives_elements ? Quaternion<double>::from_wxyz(q).values()
                         : Quaternion<double>::from_values(q).wxyz(),
          s);
  }

  template <int R>
  TORSOR_FUNCTION void store(Index row, const Vec3<double>& t, const Vec<double, R>& rotation,
                             double s) const {
    group.store(Sim3Parts::pack(t, rotation, s), values_at(to, row));
  }
};

} // namespace

template <class ExecutionSpace, class T>
void LieLists<ExecutionSpace, T>::cumulative_product(const ExecutionSpace& exec, Group group,
                                                     In elements, Out products) {
  const char* const call = "torsor::lie::cumulative_product";
  const ListShapes shapes(call, group, elements);
  const Shape list{shapes.count(), element_size(group)};
  scan_in_order(call, exec, shapes.lists(), shapes.count(),
                ProductTerms<T>{{{group}, shapes.checked("elements", elements, list)},
                                shapes.checked("products", products, list)});
}

template <class ExecutionSpace, class T>
void LieLists<ExecutionSpace, T>::mean(const ExecutionSpace& exec, Group group, In elements,
                                       In weights, Out means) {
  const char* const call = "torsor::lie::mean";
  const ListShapes shapes(call, group, elements);
  const Index lists = shapes.lists();
  const ElementLists<T> given{
      {group}, shapes.checked("elements", elements, {shapes.count(), element_size(group)})};
  weights = shapes.if_given("weights", weights, {shapes.count()});
  means.require_input(call, "means", {lists, element_size(group)});

  const Temporary<MeanSearch<WideElement>, ExecutionSpace> searches(exec, lists);
  const auto parts =
      fold_in_order(call, exec, lists, shapes.count(), PartTerms<T>{{}, given, weights});
  for_each_index(call, exec, lists,
                 AdvanceMeans<T>{{group}, parts.data(), nullptr, searches.data(), means});
  // Asking whether all have converged would wait. Those that have skip their steps.
  for (int step = 0; step < MeanSearch<WideElement>::most_steps; ++step) {
    const auto logs = fold_in_order(call, exec, lists, shapes.count(),
                                    LogTerms<T>{{}, given, weights, searches.data()});
    for_each_index(call, exec, lists,
                   AdvanceMeans<T>{{group}, nullptr, logs.data(), searches.data(), means});
  }
}

template <class ExecutionSpace, class T>
void LieLists<ExecutionSpace, T>::umeyama(const ExecutionSpace& exec, Group group, In from, In to,
                                          In weights, Out fits) {
  const char* const call = "torsor::lie::umeyama";
  const ListShapes shapes(call, group, from);
  const MomentTerms<T> terms{{},
                             shapes.checked("from", from, {shapes.count(), 3}),
                             shapes.checked("to", to, {shapes.count(), 3}),
                             shapes.if_given("weights", weights, {shapes.count()})};
  fits.require_input(call, "fits", {shapes.lists(), element_size(group)});
  const auto moments = fold_in_order(call, exec, shapes.lists(), shapes.count(), terms);
  for_each_index(call, exec, shapes.lists(), FitMoments<T>{{group}, moments.data(), fits});
}

template <class ExecutionSpace, class T>
void LieLists<ExecutionSpace, T>::spline(const ExecutionSpace& exec, Group group, In controls,
                                         In times, Out values, Out velocities) {
  const char* const call = "torsor::lie::spline";
  const ListShapes shapes(call, group, controls);
  const Index count = times.extent[std::max(times.rank - 1, 0)];
  const SampleSplines<T> sample{
      {{group}, shapes.checked("controls", controls, {shapes.count(), element_size(group)})},
      shapes.checked("times", times, {count}),
      shapes.if_given("values", values, {count, element_size(group)}),
      shapes.if_given("velocities", velocities, {count, tangent_size(group)})};
  if (shapes.count() < 4) {
    fail(call, ": a cubic spline needs at least 4 controls, but has ", shapes.count());
  }
  for_each_index(call, exec, shapes.lists() * count, sample);
}

template <class ExecutionSpace, class T>
void LieLists<ExecutionSpace, T>::convert(const ExecutionSpace& exec, Group group,
                                          std::optional<EulerOrder> order, bool gives_elements,
                                          In from, Out to) {
  const char* const call =
      order            ? gives_elements ? "torsor::lie::from_euler" : "torsor::lie::to_euler"
      : gives_elements ? "torsor::lie::from_wxyz"
                       : "torsor::lie::to_wxyz";
  const Region region(call);
  require_known(group);
  const Shape elements{from.count(), element_size(group)};
  const Shape rows{from.count(), order ? tangent_size(group) : element_size(group)};
  from.require_input(call, gives_elements ? "rows" : "elements", gives_elements ? rows : elements);
  to.require_input(call, gives_elements ? "elements" : "rows", gives_elements ? elements : rows);
  for_each_index(
      call, exec, from.count(),
      ConvertRotations<T>{
          {group}, order.has_value(), gives_elements, order.value_or(EulerOrder{}), from, to});
}

TORSOR_INSTANTIATE_FOR_REALS(LieLists)

} // namespace torsor::detail
