//===- Exponential.cpp - exp, expm1 and the hyperbolic functions ----------===//
//
// With n the multiple of 1/16 nearest to x / log(2), and r = x - n log(2),
//
//   e^x = 2^floor(n) * 2^frac(n) * (1 + r + r^2 P(r)),
//
// where 2^frac(n) comes from a table. Where tables are slow and 1 ULP will do,
// n is whole and P longer. Only `exp` then has a slower path, for results
// near or beyond the ends of the normal range.
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "Functions.h"

#include <numbers>

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::vmath;

static Rounded countDoublings(Expr x, bool usesTable = true) {
  return {x, std::numbers::log2e, usesTable ? 1.0 / kTableSize : 1};
}

/// x - n log(2). The first step is exact.
static Expr reduce(VectorUnit &unit, Expr x, const Rounded &n) {
  return fma(n.value, -unit[kExpLn2][1], fma(n.value, -unit[kExpLn2][0], x));
}

/// 2^(n + shift) * e^r. Heeding the table's own error saves half an ULP.
static Expr assemble(VectorUnit &unit, const Rounded &n, Expr r,
                     bool heedsError, double shift = 0) {
  SmallVector<Expr> power = unit.lookup(unit[kExpPowers], n.bits);
  Expr series = polynomial(r, unit[kExpSeries]);
  Expr excess =
      heedsError ? r + fma(r * r, series, power[1]) : fma(r * r, series, r);
  Expr product = fma(power[0], excess, power[0]);
  return unit.scale(product, shift == 0 ? n.value : n.value + shift);
}

/// e^r, for what a whole n leaves.
static Expr sumLongSeries(VectorUnit &unit, Expr r) {
  return fma(fma(polynomial(r, unit[kExpLongSeries]), r, 1), r, 1);
}

/// 2^n * e^r, for a whole n.
static Expr assembleWithoutTable(VectorUnit &unit, const Rounded &n, Expr r) {
  return unit.scale(sumLongSeries(unit, r), n.value, /*fractionBits=*/0);
}

/// e^x by the table, within 1.1 ULP, for |x| within the limit.
static Expr expInRange(VectorUnit &unit, Expr x) {
  Rounded n = countDoublings(x);
  return assemble(unit, n, reduce(unit, x, n), /*heedsError=*/false);
}

/// e^|x| / 2 within 0.6 ULP. It is finite for longer than e^|x| is.
static Expr halfExpOfAbs(VectorUnit &unit, Expr x) {
  x = atMost(abs(x), getExpLimit(unit));
  Rounded n = countDoublings(x);
  return assemble(unit, n, reduce(unit, x, n), /*heedsError=*/true, -1);
}

Expr vmath::expOfSum(VectorUnit &unit, Expr a, Expr b, Expr coarse, Expr fine) {
  bool usesTable = unit.hasQuickTables();
  Rounded n =
      countDoublings(fma(a, b, coarse ? coarse + fine : fine), usesTable);
  ArrayRef<double> ln2 = unit[kExpLn2];
  Expr exact = coarse ? fma(n.value, -ln2[0], coarse) : n.value * -ln2[0];
  Expr large = fma(a, b, exact);
  Expr r = large + fma(n.value, -ln2[1], fine);
  return usesTable ? assemble(unit, n, r, /*heedsError=*/true)
                   : assembleWithoutTable(unit, n, r);
}

/// Where the result is normal, adding n to the exponent's field scales it. That
/// gives the bits that `scale` would, and needs no clamping of x.
static Expr expWithoutTable(VectorUnit &unit, Expr x) {
  Rounded n = countDoublings(x, /*usesTable=*/false);
  Expr series = sumLongSeries(unit, reduce(unit, x, n));
  Expr field = n.bits.asUnsigned() << unit.pick(23, 52);
  Expr usual = (series.asUnsigned() + field).as(x.getType());
  Expr isHard = ~(abs(n.value) <= unit.pick(125, 1021));
  return unit.patchLanes(usual, isHard, [&] {
    // Masked rows are full of -inf, so zeros get a short path of their own.
    Expr isZero = n.value < unit.pick(-150, -1075);
    return unit.patchLanes(x.like(0), isHard & ~isZero, [&] {
      Expr isInfinite = n.value > unit.pick(128, 1024);
      Expr power = select(isZero | isInfinite, 0, n.value);
      return select(isInfinite, HUGE_VAL,
                    unit.scale(series, power, /*fractionBits=*/0));
    });
  });
}

Expr vmath::exp(VectorUnit &unit, Expr x) {
  if (!unit.hasQuickTables())
    return expWithoutTable(unit, x);
  return zeroWhere(x < unit.pick(-104, -746), atMost(x, getExpLimit(unit)),
                   [&](Expr within) { return expInRange(unit, within); });
}

Expr vmath::expm1(VectorUnit &unit, Expr x) {
  // Beyond these, the result is -1 or overflows.
  Expr clamped = atMost(atLeast(x, -40), unit.pick(89, 710));
  Rounded n = countDoublings(clamped);
  Expr r = reduce(unit, clamped, n);
  // Half of the result, since 2^n may overflow where that does not.
  SmallVector<Expr> entry = unit.lookup(unit[kExpPowers], n.bits);
  Expr power = unit.scale(entry[0], n.value - 1);
  Expr tableError = entry[1];
  Expr series = polynomial(r, unit[kExpm1Series]);
  Expr tail = fma(fma(r, series, tableError), r, tableError);
  Expr half = fma(power, tail, fma(power, r, power - 0.5));
  // Halving would cost a tiny x its last digit, or its sign.
  return select(abs(x) < 0x1p-60, x, half + half);
}

/// x + x^3 P(x^2) below `limit`, where a difference would cancel, else `far`.
static Expr oddNearZero(VectorUnit &unit, Expr x, const Numbers &limit,
                        const Numbers &series, Expr far) {
  Expr a = abs(x);
  Expr square = a * a;
  Expr near = fma(square * polynomial(square, unit[series]), a, a);
  return flipSign(select(a < unit[limit][0], near, far), x);
}

Expr vmath::sinh(VectorUnit &unit, Expr x) {
  Expr half = halfExpOfAbs(unit, x);
  return oddNearZero(unit, x, kSinhLimit, kSinhSeries, half - 0.25 / half);
}

Expr vmath::cosh(VectorUnit &unit, Expr x) {
  Expr half = halfExpOfAbs(unit, x);
  return half + 0.25 / half;
}

/// e^x + 1, for an x that is far from overflow and underflow.
static Expr expPlusOne(VectorUnit &unit, Expr x) {
  if (unit.hasQuickTables())
    return expInRange(unit, x) + 1;
  Rounded n = countDoublings(x, /*usesTable=*/false);
  return fma(sumLongSeries(unit, reduce(unit, x, n)), unit.powerOfTwo(n.value),
             1);
}

/// A polynomial on each piece, with four to each doubling of |x| * scale + 2,
/// or one in short tables.
static Expr tanhByPieces(VectorUnit &unit, Expr x) {
  Expr a = atMost(abs(x), unit[kTanhEnd][0]);
  Expr growing = fma(a, unit[kTanhScale][0], 2);
  SmallVector<Expr> piece =
      unit.hasQuickTables()
          ? unit.lookup(unit[kTanhPieces], topBits(growing, 2))
          : unit.lookupShort(unit[kTanhShortPieces], topBits(growing, 0));
  return flipSign(oddPiece(a - piece[0], ArrayRef(piece).drop_front()), x);
}

Expr vmath::tanh(VectorUnit &unit, Expr x) {
  // In f64, pieces would take as long as the exponential.
  if (x.getType().isF32() &&
      (unit.hasQuickTables() || unit.hasQuickShortTables()))
    return tanhByPieces(unit, x);
  Expr a = atMost(abs(x), 20);
  Expr far = 1 - 2 / expPlusOne(unit, a + a);
  return oddNearZero(unit, x, kTanhLimit, kTanhSeries, far);
}
