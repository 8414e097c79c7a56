//===- Transcendental.h - What these functions share ------------*- C++ -*-===//
//
// Each call lists the arguments at which every target gives the same bits, and
// so the only ones at which it may be folded.
//
// Derivatives are arranged not to overflow, underflow or cancel where they are
// representable. A second derivative comes from differentiating the formula of
// the first, so the same must hold for each step of that.
//
// The complex functions have the special values and the branch cuts of the
// Array API standard. All but `exp` compute in f64, whatever their type.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_IR_MATH_TRANSCENDENTAL_H
#define CWISE_LIB_IR_MATH_TRANSCENDENTAL_H

#include "Precise.h"
#include "cwise/IR/ElementwiseOps.h"

#include <cmath>
#include <numbers>

namespace mlir::cwise {

/// Calls a function with f(-x) = parity * f(x), given its values for x >= 0.
inline Expr callSymmetric(StringRef function, Expr x, double parity,
                          ArrayRef<SpecialValue> positive) {
  SmallVector<SpecialValue> both(positive);
  for (SpecialValue special : positive)
    both.push_back({-special.argument, parity * special.value});
  return call(function, x, both);
}
inline Expr callOdd(StringRef function, Expr x,
                    ArrayRef<SpecialValue> positive) {
  return callSymmetric(function, x, -1, positive);
}
inline Expr callEven(StringRef function, Expr x,
                     ArrayRef<SpecialValue> positive) {
  return callSymmetric(function, x, 1, positive);
}

/// The vector (x, y), as its larger component times (1, ratio) or (ratio, 1).
struct ScaledVector {
  ScaledVector(Expr x, Expr y)
      : isXLarger(abs(x) >= abs(y)), larger(select(isXLarger, x, y)),
        ratio(select(isXLarger, y, x) / larger),
        squaredLength(1 + ratio * ratio) {}

  Expr isXLarger, larger, ratio, squaredLength;
};

inline Precise getHalfTurn(const Precise &model) {
  return model.like(std::numbers::pi, 0x1.1a62633145c07p-53);
}

/// One infinite part makes a number infinite, even beside a NaN.
inline Expr isInfinite(Complex z) {
  return (abs(z.re) == HUGE_VAL) | (abs(z.im) == HUGE_VAL);
}

/// Unlike `copysign`, it ignores the sign of a NaN, which no op prescribes.
inline Expr withSignOf(Expr magnitude, Expr sign) {
  sign = toF64(sign);
  return select(isNan(sign), magnitude, copysign(magnitude, sign));
}

/// A finite z as it is. Of an infinite one, each infinite part becomes `size`
/// and each finite part 0, with their signs.
inline Complex toDirection(Complex z, double size = 1) {
  Expr isFar = isInfinite(z);
  auto shorten = [&](Expr part) {
    return select(abs(part) == HUGE_VAL, copysign(size, part),
                  select(isFar, 0 * part, part));
  };
  return {shorten(z.re), shorten(z.im)};
}

/// exp(z), given the cosine and the sine of its imaginary part.
Complex scaleByExp(Complex z, Expr cosine, Expr sine);

} // namespace mlir::cwise

#endif // CWISE_LIB_IR_MATH_TRANSCENDENTAL_H
