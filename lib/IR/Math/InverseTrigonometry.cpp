//===- InverseTrigonometry.cpp - asin, atanh and their relatives ----------===//

#include "Transcendental.h"

using namespace mlir;
using namespace mlir::cwise;

/// From here on, 1 + x^2 rounds to x^2 in f64, and x^-4 is still normal in f32.
static constexpr double kFarFromOne = 0x1p27;

namespace {
/// The magnitudes of a complex number's parts, divided by a power of two if
/// they are so large that only their ratio and their logarithm matter.
struct FirstQuadrant {
  explicit FirstQuadrant(Complex z)
      : FirstQuadrant(Precise(z.re),
                      toDirection({toF64(z.re), toF64(z.im)}, kFar)) {}

  static constexpr double kFar = 0x1p100;
  Binade excess;
  Precise x, y;

private:
  FirstQuadrant(const Precise &model, Complex z)
      : excess(max(largerMagnitude(z.re, z.im) * (1 / kFar), 1)),
        x(model.like(abs(z.re) * excess.inverse)),
        y(model.like(abs(z.im) * excess.inverse)) {}
};

/// asin(z) for any z is atan2(real(z), `leg`) + `height` i, with the sign of
/// imag(z). Both follow from A, the mean of the distances to -1 and 1, as in
/// Hull, Fairgrieve and Tang's method: leg = sqrt(A^2 - x^2), and height =
/// asinh(sqrt(A^2 - 1)).
struct Arcsine {
  explicit Arcsine(Complex z) {
    FirstQuadrant point(z);
    Precise x = point.x;
    Precise y = point.y;
    Precise square = y * y;
    Precise right = x + 1;
    Expr isInside = x.high < 1;
    Precise left = select(isInside, -x + 1, x + -1);
    Precise toRight = sqrt(right * right + square);
    Precise toLeft = sqrt(left * left + square);
    Precise mean = (toRight + toLeft).scaled(0.5);

    // One of A - 1 and A - x is y^2 `small`, and the other is `large`. Written
    // so, neither cancels.
    Precise first = x.like(0.5) / (toRight + right);
    Precise small = first + x.like(0.5) / (toLeft + left);
    Precise large = first * square + (toLeft + left).scaled(0.5);
    Expr fromSmall =
        (y * sqrt(small * (mean + select(isInside, x.like(1), x)))).rounded();
    Expr fromLarge =
        sqrt(large * (mean + select(isInside, x, x.like(1)))).rounded();
    // Next to the branch point, y^2 underflows, and both are the root of y.
    Expr isAtOne = (x.high == 1) & (y.high < 0x1p-200);
    Expr root = sqrt(y.high);
    leg = select(isAtOne, root, select(isInside, fromLarge, fromSmall));
    height = AsinhOp::scalar(
        select(isAtOne, root, select(isInside, fromSmall, fromLarge)));

    across = withSignOf(x.high, z.re);
    leg = select(z.re == 0, 1, leg);
    height = multiplyAdd(point.excess.getExponent(),
                         height.like(std::numbers::ln2), height);
    height = select(isInfinite(z), HUGE_VAL, height);
  }

  /// The real part, scaled as `leg` is.
  Expr across;
  Expr leg, height;
};
} // namespace

/// 1 - x^2. The difference cancels near 1, and the product's derivative near 0.
static Expr oneMinusSquare(Expr x) {
  if (x.isComplex())
    return (1 - x) * (1 + x);
  return select(abs(x) < 0.5, 1 - x * x, (1 - x) * (1 + x));
}

Expr AsinOp::scalar(Expr x) { return callOdd("asin", x, {{0, 0}}); }
Expr AsinOp::complexScalar(Complex z) {
  Arcsine arc(z);
  return z.like(Atan2Op::scalar(arc.across, arc.leg),
                withSignOf(arc.height, z.im));
}
Partials AsinOp::partials(Expr x, Expr) {
  // Subtracting keeps the sign of an imaginary zero, and so the side of a cut.
  if (x.isComplex())
    return {1 / sqrt(-(x - 1)) / sqrt(x - -1)};
  return {1 / sqrt(oneMinusSquare(x))};
}

Expr AcosOp::scalar(Expr x) { return call("acos", x, {{1, 0}}); }
Expr AcosOp::complexScalar(Complex z) {
  Arcsine arc(z);
  return z.like(Atan2Op::scalar(arc.leg, arc.across),
                -withSignOf(arc.height, z.im));
}
Partials AcosOp::partials(Expr x, Expr out) {
  return {-AsinOp::partials(x, out)[0].factor};
}

Expr AtanOp::scalar(Expr x) { return callOdd("atan", x, {{0, 0}}); }
Expr AtanOp::complexScalar(Complex z) {
  return Complex(AtanhOp::complexScalar(z.timesI())).overI();
}
Partials AtanOp::partials(Expr x, Expr out) {
  if (x.isComplex())
    return AtanhOp::partials(Complex(x).timesI(), out);
  return {select(abs(x) > kFarFromOne, 1 / x / x, 1 / (1 + x * x))};
}

Expr Atan2Op::scalar(Expr x, Expr y) { return call("atan2", {x, y}); }
Partials Atan2Op::partials(Expr x, Expr y, Expr) {
  ScaledVector v(x, y);
  return {select(v.isXLarger, v.ratio, 1) / v.squaredLength / v.larger,
          -select(v.isXLarger, 1, v.ratio) / v.squaredLength / v.larger};
}

Expr AsinhOp::scalar(Expr x) {
  return callOdd("asinh", x, {{0, 0}, {HUGE_VAL, HUGE_VAL}});
}
Expr AsinhOp::complexScalar(Complex z) {
  return Complex(AsinOp::complexScalar(z.timesI())).overI();
}
Partials AsinhOp::partials(Expr x, Expr out) {
  if (x.isComplex())
    return AsinOp::partials(Complex(x).timesI(), out);
  return {1 / select(abs(x) > kFarFromOne, abs(x), sqrt(1 + x * x))};
}

Expr AcoshOp::scalar(Expr x) {
  return call("acosh", x, {{1, 0}, {HUGE_VAL, HUGE_VAL}});
}
Expr AcoshOp::complexScalar(Complex z) {
  Arcsine arc(z);
  return z.like(arc.height,
                withSignOf(Atan2Op::scalar(arc.leg, arc.across), z.im));
}
Partials AcoshOp::partials(Expr x, Expr) {
  return {1 / sqrt(x - 1) / sqrt(x - -1)};
}

Expr AtanhOp::scalar(Expr x) {
  return callOdd("atanh", x, {{0, 0}, {1, HUGE_VAL}});
}
/// log1p(4 x / |1 - z|^2) / 4 + atan2(2 y, 1 - |z|^2) i / 2
Expr AtanhOp::complexScalar(Complex z) {
  FirstQuadrant point(z);
  Precise x = point.x;
  // Next to the pole, y is raised so that its square does not underflow.
  Expr isAtOne = x.high == 1;
  Binade lack(select(isAtOne, min(point.y.high * 0x1p200, 1), 1));
  Precise y = point.y.scaled(lack.inverse);
  Precise left = -x + 1;
  Precise square = y * y;
  Expr ratio = (x.scaled(4) / (left * left + square)).rounded();
  Expr re = 0.25 * Log1pOp::scalar(ratio) * point.excess.inverse -
            lack.getExponent() * (0.5 * std::numbers::ln2);
  re = select(isAtOne & (y.high == 0), HUGE_VAL,
              select(isInfinite(z) | (z.re == 0), 0, re));
  Expr im = 0.5 * Atan2Op::scalar(2 * y.high, (left * (x + 1) - square).high);
  im = select(abs(z.im) == HUGE_VAL, std::numbers::pi / 2, im);
  return z.like(withSignOf(re, z.re), withSignOf(im, z.im));
}
Partials AtanhOp::partials(Expr x, Expr) { return {1 / oneMinusSquare(x)}; }
