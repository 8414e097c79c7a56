//===- Power.cpp - Powers of integers, floats and complex numbers ---------===//

#include "Transcendental.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::cwise;

/// x + t x / 3 + t^2 x / 5 + ..., for |t| < 0.03. With t = x^2 that is
/// atanh(x), and with t = -x^2 it is atan(x).
static Precise sumOddSeries(const Precise &x, const Precise &t) {
  constexpr int kTerms = 18;
  constexpr int kPreciseTerms = 8;
  Expr tail = t.high.like(0);
  for (int n = kTerms - 1; n >= kPreciseTerms; --n)
    tail = multiplyAdd(tail, t.high, tail.like(1.0 / (2 * n + 1)));
  Precise sum = t.like(tail);
  for (int n = kPreciseTerms - 1; n >= 0; --n) {
    double odd = 2 * n + 1;
    sum = sum * t + t.like(1 / odd, std::fma(-1 / odd, odd, 1) / odd);
  }
  return sum * x;
}

/// log(hypot(x, y) * 2^exponent), where x and y are scaled.
static Precise logOfLength(const Precise &x, const Precise &y, Expr exponent) {
  Precise square = x * x + y * y;
  Binade binade(square.high * std::numbers::sqrt2);
  Precise nearOne = square.scaled(binade.inverse);
  Precise ratio = (nearOne + -1) / (nearOne + 1);
  return x.like(exponent + 0.5 * binade.getExponent()) *
             x.like(std::numbers::ln2, 0x1.abc9e3b39803fp-56) +
         sumOddSeries(ratio, ratio * ratio);
}

/// atan2(y, x), from the nearest of the angles whose tangents are quarters.
static Precise findAngle(Expr x, Expr y) {
  static constexpr std::pair<double, double> kAngles[] = {
      {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
      {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
      {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
      {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
  Expr isSteep = abs(y) > abs(x);
  Precise small(abs(select(isSteep, x, y)));
  Precise large(abs(select(isSteep, y, x)));
  Expr quarters = apply(Primitive::RoundEven, 4 * small.high / large.high);
  Precise angle = small.like(0);
  for (auto [index, known] : llvm::enumerate(kAngles))
    angle = select(quarters == double(index + 1),
                   small.like(known.first, known.second), angle);
  Precise tangent(0.25 * quarters);
  Precise rest = (small - tangent * large) / (large + tangent * small);
  angle = angle + sumOddSeries(rest, -(rest * rest));
  Precise halfTurn = getHalfTurn(angle);
  angle = select(isSteep, halfTurn.scaled(0.5) - angle, angle);
  angle = select(signbit(x), halfTurn - angle, angle);
  return select(signbit(y), -angle, angle);
}

namespace {
/// A logarithm with enough digits that a power's exponent may magnify its
/// error. Only the high words mean anything if z is zero or not finite.
struct PreciseLogarithm {
  static PreciseLogarithm of(Complex z) {
    if (z.re.getWidth() == 32) {
      Complex log(LogOp::complexScalar({toF64(z.re), toF64(z.im)}));
      return {{log.re, Expr()}, {log.im, Expr()}};
    }
    Expr isZero = (z.re == 0) & (z.im == 0);
    Complex direction = toDirection(z);
    direction.re = select(isZero, copysign(1, z.re), direction.re);
    Binade binade(largerMagnitude(direction.re, direction.im));
    Expr x = direction.re * binade.inverse;
    Expr y = direction.im * binade.inverse;
    Precise length = logOfLength(Precise(x), Precise(y), binade.getExponent());
    length.high =
        select(isZero, -HUGE_VAL, select(isInfinite(z), HUGE_VAL, length.high));
    return {length, findAngle(x, y)};
  }

  Precise re, im;
};
} // namespace

/// exp(w * log(z))
static Complex raise(Complex z, Complex w) {
  PreciseLogarithm log = PreciseLogarithm::of(z);
  Precise a(w.re);
  Precise b(w.im);
  Precise growth = a * log.re - b * log.im;
  Precise angle = a * log.im + b * log.re;
  if (!angle.low) {
    Complex power(ExpOp::complexScalar({growth.high, angle.high}));
    return z.like(power.re, power.im);
  }
  // Without whole turns, the low word is small enough for a linear correction.
  Expr turns =
      apply(Primitive::RoundEven, angle.high * (std::numbers::inv_pi / 2));
  angle = angle - Precise(2 * turns) * getHalfTurn(angle);
  Expr isTame = (abs(growth.high) < 2048) & (abs(angle.high) < 8);
  Complex exponent(
      select(isTame, growth.high, a.high * log.re.high - b.high * log.im.high),
      select(isTame, angle.high, a.high * log.im.high + b.high * log.re.high));
  Expr stretch = select(isTame, growth.low, 0);
  Expr turn = select(isTame, angle.low, 0);
  Expr cosine = CosOp::scalar(exponent.im);
  Expr sine = SinOp::scalar(exponent.im);
  return scaleByExp(exponent, cosine + (cosine * stretch - sine * turn),
                    sine + (sine * stretch + cosine * turn));
}

Expr PowOp::scalar(Expr x, Expr y) {
  if (x.isComplex())
    return select(y == 0, 1, Expr(raise(Complex(x), Complex(y))));
  if (x.isFloat())
    return select((y == 0) | (x == 1), 1, call("pow", {x, y}));
  Expr topBit = y.asSigned() < 0;
  if (x.isSigned()) {
    Expr power = apply(Primitive::Pow, x, select(topBit, y & 1, y));
    return select(topBit & (x != 1) & (x != -1), 0, power);
  }
  // Modulo 2^w, powers repeat with period 2^(w-2) from that exponent on.
  Expr period = y.like(APInt::getOneBitSet(y.getWidth(), y.getWidth() - 2));
  return apply(Primitive::Pow, x,
               select(topBit, (y & (period - 1)) | period, y));
}

/// y x^(y - 1) and x^y log(x), from one call of `pow`.
Partials PowOp::partials(Expr x, Expr y, Expr out) {
  if (x.isComplex())
    return {select(y == 0, 0, y * call("pow", {x, y - 1})),
            select((x == 0) & (real(y) >= 0), 0, out * call("log", x))};

  // `pow` itself knows the signs that go with -0 and -inf.
  Expr isNegative = (x < 0) & (x > -HUGE_VAL);
  Expr base = select(isNegative, -x, x);
  Expr log = call("log", base);
  Expr isOrdinary = call("is_finite", log);

  // The power is x^y, which is divided by x, or else x^(y - 1), which is
  // multiplied. For a small y the subtraction would round, and from near 1 on
  // the quotient's own derivative would cancel.
  Expr isLowered = (y >= 0.9375) | ~isOrdinary;
  Expr exponent = select(isLowered, y - 1, y);
  // Near the ends of the range it comes in two equal factors, since it may
  // overflow or underflow where its product with the others does not. They are
  // separate ops until CSE, so that a second derivative sums two halves.
  double limit = x.getWidth() == 64 ? 700 : 80;
  Expr isSplit = isOrdinary & (abs(exponent * log) > limit);
  auto power = [&] {
    return call("pow", {base, select(isSplit, 0.5 * exponent, exponent)});
  };
  Expr first = power();
  Expr second = select(isSplit, power(), 1);

  // Masking every y of 0 would lose this one's own derivative by y.
  Expr masked = select((y != 0) | isOrdinary, first, 0);
  Expr byX = y * masked / select(isLowered, 1, base) * second;
  Expr byY = first * log * select(isLowered, base, 1) * second;

  // Half of y has no fraction if y is even, and one of 1/2 if it is odd.
  // Only a base with a sign needs that, and so no launch is made for y alone.
  Expr half = 0.5 * select(call("signbit", x), y, 0);
  Expr fraction = half - call("floor", half);
  Expr isOdd = fraction == 0.5;
  Expr sign = select(isOdd, 1, select(fraction > 0, NAN, y.like(-1)));
  // At 0 and at infinity, x^y is not x^(y - 1) times x.
  Expr pole = select(isOdd & call("signbit", x), HUGE_VAL, log);
  byY = select(~isOrdinary & (y >= 0), select(x == 0, 0, log),
               select((x == 0) & (y < 0), pole, byY));
  return {byX * select(isNegative, sign, 1), select(isNegative, NAN, byY)};
}
