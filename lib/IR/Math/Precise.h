//===- Precise.h - Numbers with more digits than their type -----*- C++ -*-===//

#ifndef CWISE_LIB_IR_MATH_PRECISE_H
#define CWISE_LIB_IR_MATH_PRECISE_H

#include "cwise/IR/Expr.h"

namespace mlir::cwise {

Expr toF64(Expr x);

/// A real number with about twice the digits of the f32 or f64 that it came
/// from: an f64 for the first, and the sum of two for the second. The operands
/// of an operator must be of one kind, and finite.
struct Precise {
  explicit Precise(Expr x);
  Precise(Expr high, Expr low) : high(high), low(low) {}

  /// A constant of this number's kind.
  Precise like(double otherHigh, double otherLow = 0) const;
  /// An f64, as a number of this one's kind.
  Precise like(Expr value) const;
  /// The product with a power of two, which is exact.
  Precise scaled(Term power) const;
  /// The nearest f64.
  Expr rounded() const { return low ? high + low : high; }

  Expr high;
  /// What rounding has taken from `high`. It is null for a number from an f32.
  Expr low;
};

Precise operator-(const Precise &x);
Precise operator+(const Precise &x, const Precise &y);
Precise operator*(const Precise &x, const Precise &y);
Precise operator/(const Precise &x, const Precise &y);
inline Precise operator-(const Precise &x, const Precise &y) { return x + -y; }
inline Precise operator+(const Precise &x, double y) { return x + x.like(y); }
Precise sqrt(const Precise &x);
Precise select(Expr condition, const Precise &onTrue, const Precise &onFalse);

/// The larger of two magnitudes. A NaN may be lost.
Expr largerMagnitude(Expr x, Expr y);

/// The power of two at or below a positive f64, as far as both it and its
/// inverse are normal. Dividing by it keeps a number's square in range.
struct Binade {
  explicit Binade(Expr size);
  Expr getExponent() const;

  Expr power, inverse;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_IR_MATH_PRECISE_H
