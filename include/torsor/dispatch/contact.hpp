#pragma once

#include <torsor/box/batch_contact.hpp>
#include <torsor/dispatch/tensor.hpp>

/// The calls of box/batch_contact.hpp on Tensors. In a paired one, leading axes broadcast.
namespace torsor::box {

/// What boxes meet. A shape does not tell, since (8, 3) is one box or eight points.
struct Shapes {
  enum class Kind : std::uint8_t { boxes, half_spaces, points };

  Tensor rows;
  Kind kind;

  Shapes(Tensor values, Kind of = Kind::boxes) : rows(std::move(values)), kind(of) {}
};

/// (..., 4): a normal and an offset, as in HalfSpace.
inline Shapes half_spaces(Tensor rows) {
  return {std::move(rows), Shapes::Kind::half_spaces};
}

/// (..., 3)
inline Shapes points(Tensor rows) {
  return {std::move(rows), Shapes::Kind::points};
}

/// The states are uint8.
using TensorContacts = Contacts<Tensor, Tensor, Tensor, Tensor, Tensor>;
using TensorPatches = Patches<Tensor, Tensor, Tensor, Tensor>;

struct TensorIntersections {
  Tensor volume, centroid;
};

struct TensorFit {
  Tensor poses, distance;
};

TensorContacts contact_paired(const Tensor& a, const Shapes& b);
TensorContacts contact_listed(const Tensor& a, const Shapes& b, const TensorList& pairs);
TensorPatches patch_paired(const Tensor& a, const Shapes& b, double margin = 0);
TensorPatches patch_listed(const Tensor& a, const Shapes& b, const TensorList& pairs,
                           double margin = 0);
TensorIntersections intersection_paired(const Tensor& a, const Tensor& b);
TensorIntersections intersection_listed(const Tensor& a, const Tensor& b, const TensorList& pairs);

/// `grad` broadcasts to the distances.
Gradients<Tensor> distance_paired_backward(const Tensor& grad, const Tensor& a, const Shapes& b);
Gradients<Tensor> distance_listed_backward(const Tensor& grad, const Tensor& a, const Shapes& b,
                                           const TensorList& pairs);

/// (..., 6)
Tensor wrench(const Tensor& gradient, const Tensor& boxes);

TensorFit fit(const Tensor& boxes);

/// By their row-major positions. Waits for the executor.
std::vector<InvalidBox> validate_contact(const Tensor& boxes);

} // namespace torsor::box
