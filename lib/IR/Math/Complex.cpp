//===- Complex.cpp - The parts of complex numbers, and arithmetic ---------===//

#include "Precise.h"
#include "cwise/IR/ElementwiseOps.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

Expr ComplexOp::scalar(Expr x, Expr y) { return makeComplex(x, y); }
Partials ComplexOp::partials(Expr x, Expr y, Expr) {
  return {Partial::mapping(x, real), Partial::mapping(y, imag)};
}

Expr RealOp::scalar(Expr z) { return real(z); }
Partials RealOp::partials(Expr, Expr out) { return {out.like(1)}; }

Expr ImagOp::scalar(Expr z) { return imag(z); }
Partials ImagOp::partials(Expr z, Expr out) {
  if (!z.isComplex())
    return {Expr()};
  return {Partial::mapping(out, [](Expr cotangent) {
    return makeComplex(cotangent.like(0), cotangent);
  })};
}

Expr ConjOp::scalar(Expr z) { return conj(z); }
Partials ConjOp::partials(Expr z, Expr) { return {Partial::mapping(z, conj)}; }

Expr AngleOp::scalar(Expr z) { return call("atan2", {imag(z), real(z)}); }
/// The angle is the imaginary part of the logarithm.
Partials AngleOp::partials(Expr z, Expr out) {
  if (!z.isComplex())
    return {Expr()};
  Partial partial = ImagOp::partials(z, out).front();
  partial.factor = z != 0;
  partial.divisor = select(z == 0, 1, z);
  return {partial};
}

static Complex multiply(Expr x, Expr y) {
  if (!x.isComplex())
    std::swap(x, y);
  auto [a, b] = Complex(x);
  if (!y.isComplex())
    return {a * y, b * y};
  auto [c, d] = Complex(y);
  return {a * c - b * d, a * d + b * c};
}

/// x * conj(y) * scale
static Complex project(Complex x, Complex y, Expr scale) {
  return {(x.re * y.re + x.im * y.im) * scale,
          (x.im * y.re - x.re * y.im) * scale};
}

/// Improves the quotient q of x and y by its residual. `inverse` is 1 / |y|^2.
static Complex refineQuotient(Complex q, Complex x, Complex y, Expr inverse) {
  Complex residual(multiplyAdd(-q.re, y.re, multiplyAdd(q.im, y.im, x.re)),
                   multiplyAdd(-q.im, y.re, multiplyAdd(-q.re, y.im, x.im)));
  Complex step = project(residual, y, inverse);
  // A step of 0 would lose the sign of a zero, and one of NaN an infinity.
  auto take = [](Expr part, Expr change) {
    return select(abs(change) > 0, part + change, part);
  };
  return {take(q.re, step.re), take(q.im, step.im)};
}

/// z times two powers of two, whose product may be out of range. It is applied
/// in equal halves, so the first overflows or underflows only if both do.
static Complex scaleByProduct(Complex z, Expr first, Expr second) {
  Expr fields = first.asUnsigned() + second.asUnsigned();
  Expr half = (fields >> 53) << 52;
  Expr one = half.as(first.getType());
  Expr other = (fields - half).as(first.getType());
  return {z.re * one * other, z.im * one * other};
}

/// The textbook's formula, in f64. That is wide enough for the products of f32.
/// Those of f64 are scaled into range, and their rounding is corrected.
static Complex divide(Complex dividend, Complex divisor) {
  Complex x(toF64(dividend.re), toF64(dividend.im));
  // A divisor of 0 is 1, and an infinite one is finite, until the last factor.
  auto makeFinite = [](Expr part) {
    part = select(part > DBL_MAX, DBL_MAX, part);
    return select(part < -DBL_MAX, -DBL_MAX, part);
  };
  Expr size = toF64(largerMagnitude(divisor.re, divisor.im));
  Expr isZero = (divisor.re == 0) & (divisor.im == 0);
  Complex y(makeFinite(toF64(select(isZero, 1, divisor.re))),
            makeFinite(toF64(divisor.im)));
  auto invertNorm = [&] {
    Expr inverse = 1 / (y.re * y.re + y.im * y.im);
    return select(isZero, HUGE_VAL, select(size == HUGE_VAL, 0, inverse));
  };
  Binade below(select(isZero, 1, size));
  y = {y.re * below.inverse, y.im * below.inverse};
  if (dividend.re.getWidth() == 32) {
    auto [re, im] = project(x, y, invertNorm() * below.inverse);
    return dividend.like(re, im);
  }
  Binade above(largerMagnitude(x.re, x.im));
  x = {x.re * above.inverse, x.im * above.inverse};
  Expr inverse = invertNorm();
  return scaleByProduct(refineQuotient(project(x, y, inverse), x, y, inverse),
                        above.power, below.inverse);
}

Expr cwise::applyToParts(Primitive primitive, Type result, ArrayRef<Expr> in) {
  if (primitive == Primitive::Real || primitive == Primitive::Imag ||
      primitive == Primitive::Complex ||
      (!isa<ComplexType>(result) && !in.front().isComplex()))
    return {};
  Expr x = in.front();
  Expr y = in.back();
  switch (primitive) {
  case Primitive::Add:
  case Primitive::Sub:
    return Complex(apply(primitive, real(x), real(y)),
                   apply(primitive, imag(x), imag(y)));
  case Primitive::Neg:
    return Complex(-real(x), -imag(x));
  case Primitive::Mul:
    return multiply(x, y);
  case Primitive::Div:
    return y.isComplex() ? divide(Complex(x), Complex(y))
                         : Complex(real(x) / y, imag(x) / y);
  case Primitive::Abs:
    return call("hypot", {real(x), imag(x)});
  case Primitive::Equal:
    return (real(x) == real(y)) & (imag(x) == imag(y));
  case Primitive::NotEqual:
    return (real(x) != real(y)) | (imag(x) != imag(y));
  case Primitive::Select:
    return Complex(select(x, real(in[1]), real(y)),
                   select(x, imag(in[1]), imag(y)));
  case Primitive::Convert: {
    Expr re = real(x).to(getPartType(result));
    if (!isa<ComplexType>(result))
      return re;
    return Complex(re, x.isComplex() ? imag(x).to(re.getType()) : re.like(0));
  }
  default:
    llvm_unreachable("not a primitive on complex numbers");
  }
}
