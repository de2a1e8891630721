#pragma once

#include <torsor/backend/detail/macros.hpp>

#include <Kokkos_MathematicalFunctions.hpp>

/// Overloads of the operations in math/detail/scalar.hpp, where a GPU has a better way than its
/// compiler finds for the general form. They belong to the formulas, in a user's kernel as in ours,
/// so TORSOR_PORTABLE_KERNELS leaves them on.
namespace torsor::detail {

#ifdef TORSOR_DEVICE_PASS

TORSOR_FUNCTION float lesser(float a, float b) {
  return Kokkos::fmin(a, b);
}

TORSOR_FUNCTION float greater(float a, float b) {
  return Kokkos::fmax(a, b);
}

#endif

#ifdef __CUDA_ARCH__

/// This comes free with the preceding operation.
TORSOR_FUNCTION float saturate(float x) {
  return __saturatef(x);
}

/// A double has no such instruction, and its minimum and maximum take five each. But positive
/// doubles are ordered as their high words are, so those can be clamped as integers.
TORSOR_FUNCTION double saturate(double x) {
  constexpr int one = 0x3FF00000; // the high word of 1.0
  const int high = __double2hiint(x);
  const int clamped = high < one ? high : one;
  return __hiloint2double(x > 0 ? clamped : 0, x > 0 && high < one ? __double2loint(x) : 0);
}

/// A quarter of the instructions of a division that is rounded correctly.
TORSOR_FUNCTION float quick_divide(float a, float b) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(b));
  return a * reciprocal;
}

/// The estimate r has 20 bits. With e = 1 - b r, 1 / b is r (1 + e + e^2) to 60.
TORSOR_FUNCTION double quick_divide(double a, double b) {
  double reciprocal;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(b));
  const double error = fma(-b, reciprocal, 1.0);
  return a * fma(reciprocal, fma(error, error, error), reciprocal);
}

/// These reduce the angle once for both results.
TORSOR_FUNCTION void sine_and_cosine(float angle, float& sine, float& cosine) {
  sincosf(angle, &sine, &cosine);
}

TORSOR_FUNCTION void sine_and_cosine(double angle, double& sine, double& cosine) {
  sincos(angle, &sine, &cosine);
}

#endif

#ifdef __SYCL_DEVICE_ONLY__

/// OpenCL lets a cosine miss 1 by a few units in the last place, and Intel's does, so that exp(0)
/// would not be the identity. Below this angle the true cosine rounds to 1.
TORSOR_FUNCTION void sine_and_cosine(double angle, double& sine, double& cosine) {
  sine = Kokkos::sin(angle);
  cosine = Kokkos::abs(angle) < 1e-8 ? 1 : Kokkos::cos(angle);
}

#endif

} // namespace torsor::detail
