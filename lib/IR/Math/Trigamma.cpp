//===- Trigamma.cpp - trigamma, from exact ops alone ----------------------===//
//
// The function is the sum of 1 / (x + k)^2 over k = 0, 1, ... It is taken in
// pairs of f64, so it has the same bits on every target.
//
//===----------------------------------------------------------------------===//

#include "Precise.h"
#include "cwise/IR/ElementwiseOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

/// After this many terms, the asymptotic series is exact to the last bit.
static constexpr int kTerms = 10;

/// The Bernoulli numbers B(2), B(4), ...
static constexpr double kBernoulli[] = {
    1.0 / 6,       -1.0 / 30, 1.0 / 42,      -1.0 / 30,    5.0 / 66,
    -691.0 / 2730, 7.0 / 6,   -3617.0 / 510, 43867.0 / 798};

static Precise square(const Precise &x) { return x * x; }

/// 1 / (x + shift)
static Precise invert(Expr x, Expr shift) {
  Expr sum = x + shift;
  Expr high = 1 / sum;
  Expr residue = multiplyAdd(-high, sum, x.like(1));
  return {high, high * (residue - high * additionError(x, shift, sum))};
}

/// The sum over all k from `first` on.
static Precise sumFrom(Expr x, Expr first) {
  Precise inverse = invert(x, first + kTerms);
  Expr squared = inverse.high * inverse.high;
  Expr series = x.like(0);
  for (double coefficient : llvm::reverse(kBernoulli))
    series = series * squared + coefficient;
  Precise sum = inverse + Precise(squared * (0.5 + series * inverse.high));
  for (int k = 0; k < kTerms; ++k)
    sum = sum + square(invert(x, first + k));
  return sum;
}

/// The sum of 1 / (f + k)^2 over all integers k, for |f| <= 1/2.
static Precise sumOverAllIntegers(Expr f) {
  Precise sum = square(invert(f, f.like(0)));
  for (int k : {-1, 1})
    sum = sum + square(invert(f, f.like(k)));
  Expr series = f.like(0);
  for (int power = 30; power >= 0; power -= 2)
    series = series * (f * f) +
             double(2 * (power + 1) * (std::riemann_zetal(power + 2) - 1));
  return sum + Precise(series);
}

Expr TrigammaOp::scalar(Expr x) {
  Type type = x.getType();
  x = toF64(x);
  // Below 0, the terms are those of all integers, less those of 1 - x.
  Expr isNegative = x < 0;
  Expr fraction = x - apply(Primitive::RoundEven, x);
  Precise tail = sumFrom(abs(x), isNegative.to(x.getType()));
  Precise reflected = sumOverAllIntegers(fraction) - tail;
  Expr value = select(isNegative, reflected, tail).rounded();
  // At a pole, and where the first term overflows, the pairs hold NaNs.
  Expr isInfinite = (abs(x) <= 0x1p-512) | (isNegative & (fraction == 0));
  value = select(isInfinite, HUGE_VAL, value);
  return select(x == HUGE_VAL, 0, value).to(type);
}
Partials TrigammaOp::partials(Expr, Expr) { return {}; }
