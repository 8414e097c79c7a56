//===- SoftFloats.cpp - Rounding by integer ops ---------------------------===//

#include "cwise/Vectorize/SoftFloats.h"

#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

Expr cwise::roundToBits(Expr x, FloatType to) {
  constexpr int kFractionBits = 23, kLeastExponent = -126;
  const llvm::fltSemantics &semantics = to.getFloatSemantics();
  int dropped = kFractionBits + 1 - int(APFloat::semanticsPrecision(semantics));
  int least = APFloat::semanticsMinExponent(semantics);
  auto getBits = [](const APFloat &value) {
    return double(value.bitcastToAPInt().getZExtValue());
  };

  Expr magnitude = abs(x);
  Expr bits = magnitude.asSigned();
  // Just under half a unit, plus the lowest bit that is kept, rounds to even.
  int offset =
      (1 << (dropped - 1)) - 1 - ((least - kLeastExponent) << kFractionBits);
  Expr normal = (bits + offset + ((bits >> dropped) & 1)) >> dropped;
  // After the largest number comes the infinity, or else the NaN.
  normal = min(normal, getBits(APFloat::getLargest(semantics)) + 1);
  if (!lacksInfinity(to))
    normal = select(isNan(x), getBits(APFloat::getQNaN(semantics)), normal);
  // The last place of this float is the least subnormal, so a sum rounds right.
  Expr shifter = x.like(std::ldexp(1, least + dropped));
  Expr subnormal = (magnitude + shifter).asSigned() - shifter.asSigned();

  Expr sign =
      (x.asSigned() >> (32 - to.getWidth())) & double(1 << (to.getWidth() - 1));
  return (select(magnitude < std::ldexp(1, least), subnormal, normal) | sign)
      .to(IntegerType::get(to.getContext(), to.getWidth()));
}
