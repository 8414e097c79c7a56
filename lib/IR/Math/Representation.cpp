//===- Representation.cpp - Signs, roundings, classes and casts -----------===//

#include "Transcendental.h"

#include <array>
#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

Expr AbsOp::scalar(Expr x) { return abs(x); }
Partials AbsOp::partials(Expr x, Expr) { return {conj(call("sign", x))}; }

static Complex toUnitLength(Complex z) {
  Complex direction = toDirection(z);
  Binade binade(toF64(largerMagnitude(direction.re, direction.im)));
  Expr x = toF64(direction.re) * binade.inverse;
  Expr y = toF64(direction.im) * binade.inverse;
  Expr length = sqrt(multiplyAdd(x, x, y * y));
  // As in NumPy, two infinite parts have no direction.
  Expr isUnknown = IsInfOp::scalar(z.re) & IsInfOp::scalar(z.im);
  length = select(isUnknown, NAN, length);
  return z.like(select(length == 0, 0, x / length),
                select(length == 0, 0, y / length));
}

Expr SignOp::scalar(Expr x) {
  if (x.isComplex())
    return toUnitLength(Complex(x));
  return select(x > 0, 1, select(x < 0, -1, select(x == 0, 0, x)));
}
Partials SignOp::partials(Expr x, Expr out) {
  if (!x.isComplex())
    return {Expr()};
  // Only the part of the cotangent that runs along the unit circle counts.
  Partial partial(x != 0, /*divisor=*/select(x == 0, 1, abs(x)));
  partial.ofCotangent = [=](Expr cotangent) {
    return Expr(Complex(out).timesI()) * imag(cotangent * conj(out));
  };
  return {partial};
}

Expr SignbitOp::scalar(Expr x) { return signbit(x); }

Expr CopysignOp::scalar(Expr x, Expr y) { return copysign(x, y); }
Partials CopysignOp::partials(Expr x, Expr, Expr out) {
  return {call("sign", x) * call("sign", out), Expr()};
}

static Expr rounding(Primitive direction, Expr x) {
  return x.isFloat() ? apply(direction, x) : x;
}

Expr FloorOp::scalar(Expr x) { return rounding(Primitive::Floor, x); }
Partials FloorOp::partials(Expr, Expr) { return {Expr()}; }

Expr CeilOp::scalar(Expr x) { return rounding(Primitive::Ceil, x); }
Partials CeilOp::partials(Expr, Expr) { return {Expr()}; }

Expr TruncOp::scalar(Expr x) { return rounding(Primitive::Trunc, x); }
Partials TruncOp::partials(Expr, Expr) { return {Expr()}; }

Expr RoundOp::scalar(Expr x) { return rounding(Primitive::Round, x); }
Partials RoundOp::partials(Expr, Expr) { return {Expr()}; }

Expr RoundEvenOp::scalar(Expr x) { return rounding(Primitive::RoundEven, x); }
Partials RoundEvenOp::partials(Expr, Expr) { return {Expr()}; }

Expr IsNanOp::scalar(Expr x) { return isNan(x); }
Expr IsInfOp::scalar(Expr x) {
  return x.isComplex() ? isInfinite(Complex(x)) : abs(x) == HUGE_VAL;
}
Expr IsFiniteOp::scalar(Expr x) {
  if (x.isComplex())
    return scalar(real(x)) & scalar(imag(x));
  return lacksInfinity(x.getType()) ? x == x : abs(x) < HUGE_VAL;
}

Expr NextafterOp::scalar(Expr x, Expr y) {
  // Floats of one sign are ordered as their bits are.
  Expr bits = x.asSigned();
  Expr neighbour = select((x < y) == (x > 0), bits + 1, bits - 1);
  Expr smallest = copysign(x.like(APInt(x.getWidth(), 1)), y);
  Expr step = select(x == 0, smallest, neighbour.as(x.getType()));
  return select(isNan(x) | isNan(y), x + y, select(x == y, y, step));
}
Partials NextafterOp::partials(Expr x, Expr, Expr) {
  return {x.like(1), Expr()};
}

namespace {
/// Where a float type keeps its exponent.
struct ExponentField {
  explicit ExponentField(Expr x) {
    const llvm::fltSemantics &semantics =
        cast<FloatType>(x.getType()).getFloatSemantics();
    shift = int(APFloat::semanticsPrecision(semantics)) - 1;
    bias = APFloat::semanticsMaxExponent(semantics);
  }

  int shift, bias;
};
} // namespace

static Type i32(Expr x) {
  return IntegerType::get(x.getType().getContext(), 32);
}

Expr LogbOp::scalar(Expr x) {
  Expr size = abs(x.widened());
  auto [shift, bias] = ExponentField(size);
  Expr isSubnormal = size < std::ldexp(1, 1 - bias);
  Expr normal = select(isSubnormal, size * std::ldexp(1, shift), size);
  Expr field = (normal.asSigned() >> shift).to(i32(x)).to(size.getType());
  Expr exponent = field - select(isSubnormal, size.like(bias + shift), bias);
  return select(size == 0, -HUGE_VAL, select(size < HUGE_VAL, exponent, size))
      .to(x.getType());
}
Partials LogbOp::partials(Expr, Expr) { return {Expr()}; }

Expr ScalbOp::scalar(Expr x, Expr y) {
  Expr product = x.widened();
  auto [shift, bias] = ExponentField(product);
  Expr count = y.widened();
  count = select(count < 3 * bias, count, 3 * bias);
  Expr rest = select(count > 3 * (1 - bias), count, 3 * (1 - bias)).to(i32(x));
  // Three normal factors reach from any float to any other. The farthest from 1
  // comes last, so that a product which rounds earlier ends as 0 anyway.
  std::array<Expr, 3> steps;
  for (Expr &step : llvm::reverse(steps)) {
    step = max(min(rest, bias), 1 - bias);
    rest = rest - step;
  }
  for (Expr step : steps) {
    Expr field = (step + bias).to(product.asSigned().getType());
    product = product * (field << shift).as(product.getType());
  }
  return select(isNan(y), y, product.to(x.getType()));
}
Partials ScalbOp::partials(Expr x, Expr y, Expr) {
  return {Partial(x.like(1), /*divisor=*/{}, /*exponent=*/y), Expr()};
}

static Expr saturate(Expr x, Type to) {
  unsigned width = to.getIntOrFloatBitWidth();
  bool isSigned = !to.isUnsignedInteger();
  // Powers of two, which unlike the largest integer every float holds exactly.
  double above = std::ldexp(1.0, static_cast<int>(width - isSigned));
  double lowest = isSigned ? -above : 0;
  if (width < 32) {
    // Here the float holds the largest too, and processors convert to i32.
    Expr low = select(x > lowest, x, lowest);
    if (isSigned)
      low = select(isNan(x), 0, low);
    return select(low < above - 1, low, above - 1).to(i32(x)).to(to);
  }
  Expr inRange = select(x < above, max(x, lowest), 0).to(to);
  return select(x >= above, inRange.highest(), inRange);
}

Expr CastOp::scalar(Expr x, Type to) {
  if (to.isInteger(1))
    return x != 0;
  if (!x.isInteger() && isa<IntegerType>(to))
    return saturate(real(x).widened(), to);
  return x.to(to);
}
Partials CastOp::partials(Expr, Expr out) { return {out.like(1)}; }
