//===- ErrorFunction.cpp - erf and erfc -----------------------------------===//
//
// Each is a polynomial on each of 16 pieces, or 4, with a table per
// coefficient.
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "Functions.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::vmath;

/// erf(k * step + t) = c + t Q(t), with an exact t.
Expr vmath::erf(VectorUnit &unit, Expr x) {
  bool isShort = unit.hasQuickShortTables();
  double step = unit[isShort ? kErfShortStep : kErfStep][0];
  // By the end of the last piece, erf has rounded to 1.
  Expr a =
      atMost(abs(x), ((isShort ? kShortTableSize : kTableSize) - 0.51) * step);
  Rounded k(a, 1 / step);
  Expr t = fma(k.value, -step, a);
  SmallVector<Expr> piece =
      isShort ? unit.lookupShort(unit[kErfShortPieces], k.bits)
              : unit.lookup(unit[kErfPieces], k.bits);
  return flipSign(oddPiece(t, piece), x);
}

/// erfc(x) = e^(-x^2 + c + Q(x - centre)) for x >= 0, with four pieces to each
/// doubling of x + 2.
Expr vmath::erfc(VectorUnit &unit, Expr x) {
  auto ofPositive = [&](Expr a) {
    SmallVector<Expr> piece = unit.lookup(unit[kErfcPieces], topBits(a + 2, 2));
    Expr fine = polynomial(a - piece[0], ArrayRef(piece).drop_front(2));
    return expOfSum(unit, -a, a, piece[1], fine);
  };
  // Below -6, erfc has rounded to 2.
  Expr right =
      zeroWhere(x > unit.pick(10.1, 27.3), abs(atLeast(x, -6)), ofPositive);
  return select(x < 0, 2 - right, right);
}
