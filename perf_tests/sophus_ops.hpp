#pragma once

#include <torsor/lie/batch.hpp>

#include <sophus/interpolate.hpp>
#include <sophus/se3.hpp>
#include <sophus/sim3.hpp>

#include <functional>

/// The ops that Sophus shares with Torsor, in an OpenMP loop over the same arrays.
namespace torsor::perf {

template <Group Id, class T>
auto sophus_element(const T* values) {
  constexpr int q = has_translation(Id) ? 3 : 0;
  const Eigen::Map<const Eigen::Vector3<T>> translation(values);
  const Sophus::SO3<T> rotation{Eigen::Quaternion<T>(values + q)};
  if constexpr (Id == Group::SO3) {
    return rotation;
  } else if constexpr (Id == Group::RxSO3) {
    return Sophus::RxSO3<T>(values[q + 4], rotation);
  } else if constexpr (Id == Group::SE3) {
    return Sophus::SE3<T>(rotation, translation);
  } else {
    return Sophus::Sim3<T>(Sophus::RxSO3<T>(values[q + 4], rotation), translation);
  }
}

/// Elements are written in Sophus's own layout, which spares it a conversion.
template <class Result, class T>
void store_result(const Result& result, T* to) {
  if constexpr (requires { Result::num_parameters; }) {
    std::copy_n(result.data(), Result::num_parameters, to);
  } else {
    Eigen::Map<typename Result::PlainObject>{to} = result;
  }
}

template <Group Id, class T>
std::function<void()> sophus_loop(Op op, const std::vector<detail::LieArgument<T>>& arrays) {
  using G = decltype(sophus_element<Id, T>(nullptr));
  using Tangent = typename G::Tangent;
  using Row = std::int64_t;

  const detail::Rows<T> first = arrays.front().rows;
  const detail::Rows<T> second = arrays[arrays.size() > 1 ? 1 : 0].rows;
  const detail::Rows<T> output = arrays.back().rows;
  const auto x = [=](Row i) { return sophus_element<Id>(first.data + i * element_size(Id)); };
  const auto y = [=](Row i) { return sophus_element<Id>(second.data + i * element_size(Id)); };
  const auto a = [=](Row i) { return Tangent(first.data + i * G::DoF); };
  const auto b = [=](Row i) { return Tangent(second.data + i * G::DoF); };
  const auto loop = [=](auto function) -> std::function<void()> {
    return [=] {
#pragma omp parallel for
      for (Row i = 0; i < output.count(); ++i) {
        store_result(function(i), output.data + i * output.stride[0]);
      }
    };
  };

  switch (op) {
  case Op::exp:
    return loop([=](Row i) { return G::exp(a(i)); });
  case Op::log:
    return loop([=](Row i) { return x(i).log(); });
  case Op::inv:
    return loop([=](Row i) { return x(i).inverse(); });
  case Op::mul:
    return loop([=](Row i) { return x(i) * y(i); });
  case Op::adj:
    return loop([=](Row i) { return Tangent(x(i).Adj() * b(i)); });
  case Op::adjT:
    return loop([=](Row i) { return Tangent(x(i).Adj().transpose() * b(i)); });
  case Op::act:
    return loop([=](Row i) { return x(i) * Eigen::Vector3<T>(second.data + 3 * i); });
  case Op::act4:
    return loop([=](Row i) { return x(i) * Eigen::Vector4<T>(second.data + 4 * i); });
  case Op::retract:
    return loop([=](Row i) { return G::exp(b(i)) * x(i); });
  case Op::relative:
    return loop([=](Row i) { return x(i).inverse() * y(i); });
  case Op::interpolate:
    return loop([=](Row i) { return Sophus::interpolate(x(i), y(i), T(0.3)); });
  case Op::Ad:
    return loop([=](Row i) { return x(i).Adj(); });
  default:
    break;
  }
  if constexpr (has_translation(Id)) {
    if (op == Op::as_matrix) {
      return loop([=](Row i) { return x(i).matrix(); });
    }
    if (op == Op::hat) {
      return loop([=](Row i) { return G::hat(a(i)); });
    }
  }
  if constexpr (!has_scale(Id)) {
    if (op == Op::left_jacobian) {
      return loop([=](Row i) { return G::leftJacobian(a(i)); });
    }
    if (op == Op::left_jacobian_inverse) {
      return loop([=](Row i) { return G::leftJacobianInverse(a(i)); });
    }
  }
  return {};
}

/// Empty for an op that Sophus lacks.
template <class T>
std::function<void()> sophus_loop(Group group, Op op,
                                  const std::vector<detail::LieArgument<T>>& arrays) {
  switch (group) {
  case Group::SO3:
    return sophus_loop<Group::SO3>(op, arrays);
  case Group::RxSO3:
    return sophus_loop<Group::RxSO3>(op, arrays);
  case Group::SE3:
    return sophus_loop<Group::SE3>(op, arrays);
  default:
    return sophus_loop<Group::Sim3>(op, arrays);
  }
}

} // namespace torsor::perf
