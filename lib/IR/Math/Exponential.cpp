//===- Exponential.cpp - Exponentials, logarithms and roots ---------------===//

#include "Transcendental.h"

using namespace mlir;
using namespace mlir::cwise;

Complex cwise::scaleByExp(Complex z, Expr cosine, Expr sine) {
  auto [x, y] = z;
  // Where e^x overflows, its product with a cosine or a sine may not.
  Expr isHuge = x > (x.getWidth() == 32 ? 88.72 : 709.78);
  Expr factor = ExpOp::scalar(select(isHuge, 0.5 * x, x));
  Expr again = select(isHuge, factor, 1);
  Expr lacksAngle = isNan(sine) & (abs(x) == HUGE_VAL);
  return {select(lacksAngle, factor, factor * cosine * again),
          select(y == 0, y,
                 select(lacksAngle & (x < 0), 0, factor * sine * again))};
}

Expr ExpOp::scalar(Expr x) {
  return call("exp", x,
              {{0, 1}, {-0.0, 1}, {HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, 0}});
}
Expr ExpOp::complexScalar(Complex z) {
  return scaleByExp(z, CosOp::scalar(z.im), SinOp::scalar(z.im));
}
Partials ExpOp::partials(Expr, Expr out) { return {out}; }

Expr Expm1Op::scalar(Expr x) {
  return call("expm1", x,
              {{0, 0}, {-0.0, -0.0}, {HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -1}});
}
Expr Expm1Op::complexScalar(Complex z) {
  Expr x = toF64(z.re);
  Expr y = toF64(z.im);
  Expr cosine = CosOp::scalar(y);
  Expr sine = SinOp::scalar(y);
  Complex power = scaleByExp({x, y}, cosine, sine);
  // Where the power is near 1, this is (e^x - 1) cos(y) - (1 - cos(y)).
  Expr small = multiplyAdd(scalar(x), cosine, 0 - sine * sine / (1 + cosine));
  Expr cancels = (abs(x) < 1) & (cosine > 0.5);
  return z.like(select(cancels, small, power.re - 1), power.im);
}
Partials Expm1Op::partials(Expr x, Expr) { return {call("exp", x)}; }

static Expr callLogarithm(StringRef function, Expr x) {
  return call(
      function, x,
      {{0, -HUGE_VAL}, {-0.0, -HUGE_VAL}, {1, 0}, {HUGE_VAL, HUGE_VAL}});
}

/// log(z) in f64. `x` is its real part, which may have more digits than `z`.
static Complex takeLogarithm(Complex z, const Precise &x) {
  Expr size = largerMagnitude(z.re, z.im);
  // Near the unit circle, a power of two would cancel against the rest.
  Binade binade(select((size > 0x1p-400) & (size < 0x1p400), 1, size));
  Precise across = x.scaled(binade.inverse);
  Precise up = x.like(z.im * binade.inverse);
  Precise square = across * across + up * up;
  Expr twice = LogOp::scalar(square.high);
  if (square.low)
    twice = twice + select(size == 0, 0, square.low / square.high);
  Expr length = multiplyAdd(binade.getExponent(), twice.like(std::numbers::ln2),
                            0.5 * twice);
  return {select(isInfinite(z), HUGE_VAL, length), Atan2Op::scalar(z.im, z.re)};
}

static Complex takeLogarithm(Complex z) {
  return takeLogarithm({toF64(z.re), toF64(z.im)}, Precise(z.re));
}

/// log(z) times the sum of two constants, of which the second is far smaller.
static Complex changeBase(Complex z, double high, double low) {
  auto scale = [&](Expr part) {
    return multiplyAdd(part, part.like(high), part * low);
  };
  Complex log = takeLogarithm(z);
  return z.like(scale(log.re), scale(log.im));
}

Expr LogOp::scalar(Expr x) { return callLogarithm("log", x); }
Expr LogOp::complexScalar(Complex z) {
  Complex log = takeLogarithm(z);
  return z.like(log.re, log.im);
}
Partials LogOp::partials(Expr x, Expr) {
  return {Partial(x.like(1), /*divisor=*/x)};
}

Expr Log2Op::scalar(Expr x) { return callLogarithm("log2", x); }
Expr Log2Op::complexScalar(Complex z) {
  return changeBase(z, std::numbers::log2e, 0x1.777d0ffda0d24p-56);
}
Partials Log2Op::partials(Expr x, Expr) {
  return {Partial(x.like(std::numbers::log2e), /*divisor=*/x)};
}

Expr Log10Op::scalar(Expr x) { return callLogarithm("log10", x); }
Expr Log10Op::complexScalar(Complex z) {
  return changeBase(z, std::numbers::log10e, 0x1.95355baaafad3p-57);
}
Partials Log10Op::partials(Expr x, Expr) {
  return {Partial(x.like(std::numbers::log10e), /*divisor=*/x)};
}

Expr Log1pOp::scalar(Expr x) {
  return call("log1p", x,
              {{0, 0}, {-0.0, -0.0}, {-1, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL}});
}
Expr Log1pOp::complexScalar(Complex z) {
  Expr x = toF64(z.re);
  Complex log = takeLogarithm({x + 1, toF64(z.im)}, Precise(x) + 1);
  return z.like(log.re, log.im);
}
Partials Log1pOp::partials(Expr x, Expr) { return {1 / (1 + x)}; }

Expr SqrtOp::scalar(Expr x) { return sqrt(x); }
/// Made of exact ops, so that it has the same bits on every target.
Expr SqrtOp::complexScalar(Complex z) {
  Expr x = toF64(z.re);
  Expr y = toF64(z.im);
  Expr size = largerMagnitude(x, y);
  auto pickScale = [&](double ifTiny) {
    return select(size < 0x1p-500, ifTiny,
                  select(size > 0x1p500, 1 / ifTiny, x.like(1)));
  };
  Expr scale = pickScale(0x1p600);
  Expr across = abs(x) * scale;
  Expr up = y * scale;
  Expr length = sqrt(multiplyAdd(across, across, up * up));
  // The larger part of the root is a sum of positive terms, and gives the
  // other.
  Expr larger = select(isInfinite(z), HUGE_VAL,
                       sqrt(0.5 * (across + length)) * pickScale(0x1p-300));
  Expr smaller = select(abs(y) == HUGE_VAL, HUGE_VAL,
                        select(larger == 0, 0, abs(y) / (2 * larger)));
  return z.like(select(x < 0, smaller, larger),
                withSignOf(select(x < 0, larger, smaller), y));
}
Partials SqrtOp::partials(Expr, Expr out) { return {0.5 / out}; }

Expr RsqrtOp::scalar(Expr x) { return 1 / sqrt(x); }
Expr RsqrtOp::complexScalar(Complex z) { return 1 / SqrtOp::complexScalar(z); }
Partials RsqrtOp::partials(Expr x, Expr out) { return {{-0.5 * out, x}}; }

Expr CbrtOp::scalar(Expr x) {
  return callOdd("cbrt", x, {{0, 0}, {HUGE_VAL, HUGE_VAL}});
}
Partials CbrtOp::partials(Expr, Expr out) { return {1 / (3 * out * out)}; }

Expr HypotOp::scalar(Expr x, Expr y) { return call("hypot", {x, y}); }
Partials HypotOp::partials(Expr x, Expr y, Expr) {
  ScaledVector v(x, y);
  Expr isOrigin = (x == 0) & (y == 0);
  Expr byLarger = call("sign", v.larger) / sqrt(v.squaredLength);
  Expr bySmaller = v.ratio * byLarger;
  return {select(isOrigin, 0, select(v.isXLarger, byLarger, bySmaller)),
          select(isOrigin, 0, select(v.isXLarger, bySmaller, byLarger))};
}

Expr LogaddexpOp::scalar(Expr x, Expr y) {
  Expr a = x.widened();
  Expr b = y.widened();
  // Equal infinities have no difference.
  Expr gap = select(a == b, 0, abs(a - b));
  return (max(a, b) + Log1pOp::scalar(ExpOp::scalar(-gap))).to(x.getType());
}
Partials LogaddexpOp::partials(Expr x, Expr y, Expr) {
  // Spelt without `abs`, whose kink would spoil the second derivative at a tie.
  Expr infiniteTie = (x == y) & (abs(x) == HUGE_VAL);
  Expr ratio =
      call("exp", select(infiniteTie, 0, select(x >= y, y - x, x - y)));
  return {select(x >= y, 1, ratio) / (1 + ratio),
          select(x >= y, ratio, 1) / (1 + ratio)};
}
