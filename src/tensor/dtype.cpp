#include "tensor/visit.hpp"

#include <torsor/core/error.hpp>
#include <torsor/core/error_kinds.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>

namespace torsor {

static_assert(std::numeric_limits<long double>::digits >= 64 &&
              std::endian::native == std::endian::little);

std::string DType::name() const {
  constexpr const char* stems[] = {"bool", "int", "uint", "float"};
  if (kind_ == Kind::object) {
    return detail::text("object(", type_->name(), ", ", size_, " bytes)");
  }
  return stems[static_cast<int>(kind_)] + (kind_ == Kind::boolean ? "" : std::to_string(8 * size_));
}

std::ostream& operator<<(std::ostream& out, const DType& dtype) {
  return out << dtype.name();
}

std::uint64_t Scalar::bits_in(DType dtype) const {
  return detail::visit_number(dtype, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const bool in_range =
        value_ >= Limits::lowest() && value_ <= (dtype == bool_ ? 1 : Limits::max());
    const bool fits = std::is_integral_v<T> ? in_range && static_cast<T>(value_) == value_
                                            : in_range || !std::isfinite(value_);
    if (!fits || dtype.kind() == DType::Kind::object) {
      detail::fail_with<OverflowError>("the scalar ", std::setprecision(20), value_,
                                       " does not fit in ", dtype);
    }
    const auto value = static_cast<T>(value_);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    return bits;
  });
}

} // namespace torsor
