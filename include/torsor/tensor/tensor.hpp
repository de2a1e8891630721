#pragma once

#include <torsor/tensor/detail/nested_list.hpp>
#include <torsor/tensor/detail/op_lists.hpp>
#include <torsor/tensor/device.hpp>
#include <torsor/tensor/dims.hpp>
#include <torsor/tensor/dtype.hpp>
#include <torsor/tensor/key.hpp>

#include <array>
#include <bit>
#include <vector>

namespace torsor {

namespace detail {
struct Storage;
struct TensorAccess;
} // namespace detail

/// An argument that may be either. It refers to its tensor, so do not keep one.
class TensorOrScalar {
public:
  TensorOrScalar(const Tensor& tensor) : tensor_(&tensor) {}
  TensorOrScalar(Scalar scalar) : scalar_(scalar) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  TensorOrScalar(T number) : scalar_(number) {}

  const Tensor* tensor() const { return tensor_; } ///< null for a scalar
  Scalar scalar() const { return scalar_; }

private:
  const Tensor* tensor_ = nullptr;
  Scalar scalar_ = 0;
};

/// A strided array whose dtype, shape and device are run-time values. It behaves as NumPy's array
/// does, except that dtypes are never mixed. Like a Kokkos::View it is a handle: copies share the
/// elements, and const does not protect them. Ops are queued on the executor of their first
/// tensor, and only those that return values to the host wait for it. Misuse throws Error.
class Tensor {
public:
  /// @name Creation
  /// @{

  /// No elements: float32, of shape (0).
  Tensor() = default;

  static Tensor empty(const Dims& shape, DType dtype = float32, const Executor& where = {});
  static Tensor empty_like(const Tensor& other);
  static Tensor zeros(const Dims& shape, DType dtype = float32, const Executor& where = {});
  static Tensor ones(const Dims& shape, DType dtype = float32, const Executor& where = {});
  static Tensor full(const Dims& shape, Scalar value, DType dtype, const Executor& where = {});
  static Tensor eye(std::int64_t size, DType dtype = float32, const Executor& where = {});

  /// A matrix with a vector on its diagonal, or a copy of a matrix's diagonal.
  static Tensor diag(const Tensor& input);

  /// start, start + step and so on, short of stop.
  static Tensor arange(Scalar start, Scalar stop, Scalar step = 1, DType dtype = int64,
                       const Executor& where = {});

  /// `Tensor::of<float>({{1, 2}, {3, 4}})`, or without braces a single value of rank 0.
  template <class Element>
  static Tensor of(const detail::NestedList<Element>& list, const Executor& where = {}) {
    return Tensor(list.values, list.shape, where);
  }

  /// These copy values in row-major order from the host.
  template <class Element>
  Tensor(const Element* values, const Dims& shape, const Executor& where = {})
      : Tensor(from_host(values, shape, DType::of<Element>(), where)) {}
  template <class Element>
  Tensor(const std::vector<Element>& values, const Dims& shape, const Executor& where = {});
  template <class Element>
  explicit Tensor(const std::vector<Element>& values) : Tensor(values, Dims{std::ssize(values)}) {}

  /// Over memory that is someone else's, read-only if const. Strides count elements, and are
  /// row-major if empty. `owner` is dropped with the last tensor that shares the memory.
  static Tensor wrap(void* data, DType dtype, const Dims& shape, const Dims& strides = {},
                     const Executor& where = {}, std::shared_ptr<const void> owner = {});
  static Tensor wrap(const void* data, DType dtype, const Dims& shape, const Dims& strides = {},
                     const Executor& where = {}, std::shared_ptr<const void> owner = {});

  /// @}
  /// @name Assignment
  /// A named tensor is rebound. A temporary view, as in `t[1] = 0`, is written through.
  /// @{

  Tensor(const Tensor&) = default;
  // NOLINTNEXTLINE(bugprone-exception-escape): the default shape is within the greatest rank
  Tensor(Tensor&& other) noexcept { swap(other); }
  ~Tensor() = default;
  Tensor& operator=(Tensor other) & noexcept {
    swap(other);
    return *this;
  }
  void operator=(const Tensor& values) &&;
  void operator=(Scalar value) &&;

  /// The source is broadcast, and may be on another device.
  const Tensor& copy_from(const Tensor& source) const;
  const Tensor& fill(Scalar value) const;
  template <class Object>
    requires(DType::of<Object>().kind() == DType::Kind::object &&
             !std::is_convertible_v<Object, Scalar>)
  const Tensor& fill(const Object& value) const {
    return copy_from(Tensor(&value, {}));
  }

  /// @}
  /// @name Inspection
  /// @{

  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; } ///< in elements
  std::int64_t shape(int axis) const;
  std::int64_t stride(int axis) const;
  int rank() const { return shape_.size(); }
  std::int64_t size() const { return detail::element_count(shape_); }
  DType dtype() const { return dtype_; }
  Device device() const { return executor_.device(); }
  const Executor& executor() const { return executor_; }
  bool is_contiguous() const;
  bool is_read_only() const { return read_only_; }

  /// Whether both see the same elements in the same way.
  bool is_same(const Tensor& other) const;

  /// An extent of -1 matches any.
  void assert_shape(const Dims& expected) const;
  void assert_dtype(DType expected) const;
  void assert_device(Device expected) const;

  /// The element at index 0, on the tensor's device.
  void* data() const { return data_; }
  template <class Element>
  Element* data() const {
    assert_dtype(DType::of<std::remove_const_t<Element>>());
    return static_cast<Element*>(data());
  }

  /// The only element. Element must be its type.
  template <class Element>
  Element item() const {
    std::array<std::byte, sizeof(Element)> bytes;
    to_host(bytes.data(), DType::of<Element>(), 1);
    return std::bit_cast<Element>(bytes);
  }

  /// In row-major order. Element must be the elements' type.
  template <class Element>
  std::vector<Element> to_vector() const;

  std::string to_string() const;
  friend std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
    return out << tensor.to_string();
  }

  /// @}
  /// @name Views, which share memory
  /// @{

  Tensor operator[](std::int64_t index) const { return index_along(0, index); }
  Tensor index_along(int axis, std::int64_t index) const;
  Tensor slice(int axis, const Slice& range) const;
  Tensor slice(int axis, std::int64_t start, std::int64_t stop, std::int64_t step = 1) const {
    return slice(axis, {start, stop, step});
  }

  /// One extent may be -1. Where the strides allow no view, reshape copies and view throws.
  Tensor view(const Dims& shape) const;
  Tensor reshape(const Dims& shape) const;

  /// Broadcasts with strides of zero, so the result cannot be written to.
  Tensor expand(const Dims& shape) const;

  Tensor permute(const Dims& axes) const;
  Tensor transpose(int first = -2, int second = -1) const;
  Tensor T() const; ///< all axes reversed

  /// Strides and the offset count elements, from data(). The result must lie within the storage.
  Tensor as_strided(const Dims& shape, const Dims& strides, std::int64_t offset = 0) const;

  Tensor squeeze(const Axes& axes = {}) const;
  Tensor unsqueeze(int axis) const;

  /// The same elements, with ops queued on another instance, after the work queued so far.
  Tensor on(const Executor& where) const;

  /// @}
  /// @name Copies
  /// @{

  Tensor clone() const;
  Tensor broadcast_to(const Dims& shape) const { return expand(shape).clone(); }

  /// These three return the tensor itself if it is already as asked.
  Tensor contiguous() const { return is_contiguous() ? *this : clone(); }
  Tensor to(DType dtype) const;
  Tensor to(const Executor& where) const;

  /// @}
  /// @name Indexing, by NumPy's rules
  /// @{

  /// A view, unless a key is a tensor: `t.get({1, Slice{.step = -1}, mask})`.
  Tensor get(const std::vector<Key>& keys) const;
  const Tensor& set(const std::vector<Key>& keys, const TensorOrScalar& values) const;

  /// The indices of the elements that are not zero, as (rank, count), or as one tensor an axis.
  Tensor nonzero() const;
  std::vector<Tensor> nonzero_per_axis() const;

  /// @}
  /// @name Element by element
  /// Each of TORSOR_UNARY_OPS and TORSOR_BINARY_OPS, as `a.add(b)` and in place as `a.add_(b)`.
  /// @{

#define TORSOR_UNARY_METHODS(name)                                                                 \
  Tensor name() const;                                                                             \
  const Tensor& name##_() const;
#define TORSOR_BINARY_METHODS(name)                                                                \
  Tensor name(const TensorOrScalar& other) const;                                                  \
  const Tensor& name##_(const TensorOrScalar& other) const;
  TORSOR_UNARY_OPS(TORSOR_UNARY_METHODS)
  TORSOR_BINARY_OPS(TORSOR_BINARY_METHODS)
#undef TORSOR_UNARY_METHODS
#undef TORSOR_BINARY_METHODS

  Tensor operator-() const { return neg(); }
  Tensor operator!() const { return logical_not(); }
  const Tensor& operator+=(const TensorOrScalar& other) const { return add_(other); }
  const Tensor& operator-=(const TensorOrScalar& other) const { return sub_(other); }
  const Tensor& operator*=(const TensorOrScalar& other) const { return mul_(other); }
  const Tensor& operator/=(const TensorOrScalar& other) const { return div_(other); }

  /// |this - other| <= atol + rtol |other|
  Tensor isclose(const TensorOrScalar& other, double rtol = 1e-5, double atol = 1e-8,
                 bool equal_nan = false) const;
  bool allclose(const TensorOrScalar& other, double rtol = 1e-5, double atol = 1e-8,
                bool equal_nan = false) const {
    return isclose(other, rtol, atol, equal_nan).all().item<bool>();
  }

  /// @}
  /// @name Reductions
  /// @{

  Tensor sum(const Axes& axes = {}, bool keepdims = false) const;
  Tensor prod(const Axes& axes = {}, bool keepdims = false) const;
  Tensor mean(const Axes& axes = {}, bool keepdims = false) const;
  Tensor min(const Axes& axes = {}, bool keepdims = false) const;
  Tensor max(const Axes& axes = {}, bool keepdims = false) const;
  Tensor all(const Axes& axes = {}, bool keepdims = false) const;
  Tensor any(const Axes& axes = {}, bool keepdims = false) const;
  Tensor norm(const Axes& axes = {}, bool keepdims = false) const; ///< Euclidean

  /// Along one axis, or by default as a row-major position among all the elements.
  Tensor argmin(std::optional<int> axis = {}, bool keepdims = false) const;
  Tensor argmax(std::optional<int> axis = {}, bool keepdims = false) const;

  Tensor dot(const Tensor& other, int axis = -1, bool keepdims = false) const;
  Tensor cross(const Tensor& other, int axis = -1) const;

  /// @}

private:
  friend detail::TensorAccess;

  static Tensor from_host(const void* values, const Dims& shape, DType dtype,
                          const Executor& where);
  void to_host(void* values, DType dtype, std::int64_t count) const;
  void swap(Tensor& other) noexcept;

  std::shared_ptr<detail::Storage> storage_;
  std::byte* data_ = nullptr;
  Dims shape_{0};
  Dims strides_{1};
  DType dtype_ = float32;
  Executor executor_;
  bool read_only_ = false;
  bool gathered_ = false; ///< get copied it, so writing through it would be lost
};

/// Each element-wise op as a function, and into an existing tensor that the inputs broadcast to.
#define TORSOR_UNARY_FUNCTIONS(name)                                                               \
  Tensor name(const Tensor& a);                                                                    \
  void name(const Tensor& a, const Tensor& out);
#define TORSOR_BINARY_FUNCTIONS(name)                                                              \
  Tensor name(const TensorOrScalar& a, const TensorOrScalar& b);                                   \
  void name(const TensorOrScalar& a, const TensorOrScalar& b, const Tensor& out);
TORSOR_UNARY_OPS(TORSOR_UNARY_FUNCTIONS)
TORSOR_BINARY_OPS(TORSOR_BINARY_FUNCTIONS)
#undef TORSOR_UNARY_FUNCTIONS
#undef TORSOR_BINARY_FUNCTIONS

#define TORSOR_OPERATOR(symbol, name)                                                              \
  inline Tensor operator symbol(const Tensor& a, const Tensor& b) {                                \
    return name(a, b);                                                                             \
  }                                                                                                \
  template <class T>                                                                               \
    requires std::is_convertible_v<T, Scalar>                                                      \
  Tensor operator symbol(const Tensor& a, T b) {                                                   \
    return name(a, b);                                                                             \
  }                                                                                                \
  template <class T>                                                                               \
    requires std::is_convertible_v<T, Scalar>                                                      \
  Tensor operator symbol(T a, const Tensor& b) {                                                   \
    return name(a, b);                                                                             \
  }
TORSOR_OPERATOR(+, add)
TORSOR_OPERATOR(-, sub)
TORSOR_OPERATOR(*, mul)
TORSOR_OPERATOR(/, div)
TORSOR_OPERATOR(&&, logical_and)
TORSOR_OPERATOR(||, logical_or)
TORSOR_OPERATOR(>, gt)
TORSOR_OPERATOR(<, lt)
TORSOR_OPERATOR(>=, ge)
TORSOR_OPERATOR(<=, le)
TORSOR_OPERATOR(==, eq)
TORSOR_OPERATOR(!=, ne)
#undef TORSOR_OPERATOR

/// a where the boolean condition holds, and b elsewhere. One of them must be a tensor.
Tensor where(const Tensor& condition, const TensorOrScalar& a, const TensorOrScalar& b);

Tensor concatenate(const std::vector<Tensor>& tensors, int axis = 0);
Tensor stack(const std::vector<Tensor>& tensors, int axis = 0);

Dims broadcast_shapes(const Dims& a, const Dims& b);

template <class Element>
Tensor::Tensor(const std::vector<Element>& values, const Dims& shape, const Executor& where) {
  if constexpr (std::is_same_v<Element, bool>) {
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    *this = from_host(bytes.data(), Dims{std::ssize(values)}, bool_, where).view(shape);
  } else {
    *this = Tensor(values.data(), Dims{std::ssize(values)}, where).view(shape);
  }
}

template <class Element>
std::vector<Element> Tensor::to_vector() const {
  std::vector<std::conditional_t<std::is_same_v<Element, bool>, std::uint8_t, Element>> values(
      size());
  to_host(values.data(), DType::of<Element>(), size());
  if constexpr (std::is_same_v<Element, bool>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

} // namespace torsor
