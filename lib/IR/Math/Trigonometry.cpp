//===- Trigonometry.cpp - Circular and hyperbolic functions ---------------===//

#include "Transcendental.h"

using namespace mlir;
using namespace mlir::cwise;

Expr SinOp::scalar(Expr x) {
  return callOdd("sin", x, {{0, 0}, {HUGE_VAL, NAN}});
}
Expr SinOp::complexScalar(Complex z) {
  return Complex(SinhOp::complexScalar(z.timesI())).overI();
}
Partials SinOp::partials(Expr x, Expr) { return {call("cos", x)}; }

Expr CosOp::scalar(Expr x) {
  return callEven("cos", x, {{0, 1}, {HUGE_VAL, NAN}});
}
Expr CosOp::complexScalar(Complex z) {
  return CoshOp::complexScalar(z.timesI());
}
Partials CosOp::partials(Expr x, Expr) { return {-call("sin", x)}; }

Expr TanOp::scalar(Expr x) {
  return callOdd("tan", x, {{0, 0}, {HUGE_VAL, NAN}});
}
Expr TanOp::complexScalar(Complex z) {
  return Complex(TanhOp::complexScalar(z.timesI())).overI();
}
Partials TanOp::partials(Expr, Expr out) { return {1 + out * out}; }

namespace {
/// The factors of sinh(x + y i) and of cosh(x + y i).
struct HyperbolicFactors {
  explicit HyperbolicFactors(Complex z)
      : x(toF64(z.re)), y(toF64(z.im)), sine(SinOp::scalar(y)),
        cosine(CosOp::scalar(y)), lacksAngle(isNan(sine)) {
    // Where they overflow, their products with a cosine or a sine may not.
    Expr isHuge = abs(x) > 710.4;
    Expr argument = select(isHuge, 0.5 * x, x);
    sinh = SinhOp::scalar(argument);
    cosh = CoshOp::scalar(argument);
    rest = select(isHuge, 2 * cosh, 1);
  }

  Expr x, y, sine, cosine, lacksAngle;
  /// The functions of x are each of the first two times `rest`.
  Expr sinh, cosh, rest;
};
} // namespace

Expr SinhOp::scalar(Expr x) {
  return callOdd("sinh", x, {{0, 0}, {HUGE_VAL, HUGE_VAL}});
}
Expr SinhOp::complexScalar(Complex z) {
  HyperbolicFactors f(z);
  Expr keepsX = f.lacksAngle & ((f.x == 0) | (abs(f.x) == HUGE_VAL));
  return z.like(select(keepsX, f.x, f.sinh * f.cosine * f.rest),
                select(f.y == 0, f.y, f.cosh * f.sine * f.rest));
}
Partials SinhOp::partials(Expr x, Expr) { return {call("cosh", x)}; }

Expr CoshOp::scalar(Expr x) {
  return callEven("cosh", x, {{0, 1}, {HUGE_VAL, HUGE_VAL}});
}
Expr CoshOp::complexScalar(Complex z) {
  HyperbolicFactors f(z);
  Expr im =
      select(f.y == 0, select(f.x < 0, -f.y, f.y), f.sinh * f.sine * f.rest);
  im = select(f.x == 0, select(f.lacksAngle, f.x, f.x * f.sine), im);
  return z.like(select(f.lacksAngle & (abs(f.x) == HUGE_VAL), HUGE_VAL,
                       f.cosh * f.cosine * f.rest),
                im);
}
Partials CoshOp::partials(Expr x, Expr) { return {call("sinh", x)}; }

Expr TanhOp::scalar(Expr x) {
  return callOdd("tanh", x, {{0, 0}, {HUGE_VAL, 1}});
}
/// With a = tanh(x) and b = tan(y), this is (a + b i) / (1 + a b i), which
/// hardly magnifies their errors.
Expr TanhOp::complexScalar(Complex z) {
  Precise x(z.re);
  Expr y = toF64(z.im);
  Precise a = x.like(scalar(x.high));
  Precise b = x.like(TanOp::scalar(y));
  Precise product = a * b;
  Precise norm = product * product + 1;
  // 1 - a^2, which would cancel for a large x.
  Expr sech = 1 / CoshOp::scalar(x.high);
  Precise slope = select(abs(x.high) < 1, -(a * a) + 1, x.like(sech * sech));
  Expr re = copysign((a * (b * b + 1) / norm).rounded(), x.high);
  Expr im = copysign((b * slope / norm).rounded(), b.high);
  Expr isFar = abs(x.high) == HUGE_VAL;
  return z.like(select(isFar | (x.high == 0), a.high, re),
                select(isFar | (y == 0), withSignOf(y.like(0), y), im));
}
Partials TanhOp::partials(Expr x, Expr out) {
  if (x.isComplex())
    return {1 - out * out};
  // 1 - out^2 cancels in the tails, and the derivative of sech^2 near 0.
  Expr decay = call("exp", select(x < 0, x, -x));
  Expr sech = 2 * decay / (1 + decay * decay);
  return {select(abs(x) < 0.5, 1 - out * out, sech * sech)};
}
