//===- Precise.cpp - Numbers with more digits than their type -------------===//

#include "Precise.h"

using namespace mlir;
using namespace mlir::cwise;

Expr cwise::toF64(Expr x) {
  return x.to(Float64Type::get(x.getType().getContext()));
}

Precise::Precise(Expr x)
    : high(toF64(x)), low(x.getWidth() == 64 ? x.like(0) : Expr()) {}

Precise Precise::like(double otherHigh, double otherLow) const {
  return {high.like(otherHigh), low ? high.like(otherLow) : Expr()};
}

Precise Precise::like(Expr value) const {
  return {value, low ? high.like(0) : Expr()};
}

Precise Precise::scaled(Term power) const {
  return {high * power, low ? low * power : Expr()};
}

Precise cwise::operator-(const Precise &x) {
  return {-x.high, x.low ? -x.low : Expr()};
}

Precise cwise::operator+(const Precise &x, const Precise &y) {
  Expr sum = x.high + y.high;
  if (!x.low)
    return {sum, Expr()};
  // After cancellation, the low words hold the leading digits.
  Expr rest = additionError(x.high, y.high, sum) + (x.low + y.low);
  Expr high = sum + rest;
  return {high, (sum - high) + rest};
}

Precise cwise::operator*(const Precise &x, const Precise &y) {
  Expr product = x.high * y.high;
  if (!x.low)
    return {product, Expr()};
  Expr error = multiplyAdd(x.high, y.high, -product);
  return {product,
          multiplyAdd(x.high, y.low, multiplyAdd(x.low, y.high, error))};
}

Precise cwise::operator/(const Precise &x, const Precise &y) {
  Expr quotient = x.high / y.high;
  if (!x.low)
    return {quotient, Expr()};
  Expr rest = multiplyAdd(-quotient, y.high, x.high) + x.low;
  return {quotient, multiplyAdd(-quotient, y.low, rest) / y.high};
}

Precise cwise::sqrt(const Precise &x) {
  Expr root = sqrt(x.high);
  if (!x.low)
    return {root, Expr()};
  Expr rest = multiplyAdd(-root, root, x.high) + x.low;
  return {root, select(root == 0, 0, rest / (2 * root))};
}

Precise cwise::select(Expr condition, const Precise &onTrue,
                      const Precise &onFalse) {
  return {select(condition, onTrue.high, onFalse.high),
          onTrue.low ? select(condition, onTrue.low, onFalse.low) : Expr()};
}

Expr cwise::largerMagnitude(Expr x, Expr y) {
  Expr first = abs(x);
  Expr second = abs(y);
  return select(first > second, first, second);
}

static constexpr int kFractionBits = 52;
static constexpr int kBias = 1023;

Binade::Binade(Expr size) {
  size = select(size < 0x1p1022, size, 0x1p1022);
  size = select(size > 0x1p-1022, size, 0x1p-1022);
  Expr field = size.asSigned() & -0x1p52;
  power = field.as(size.getType());
  inverse = (2 * kBias * 0x1p52 - field).as(size.getType());
}

Expr Binade::getExponent() const {
  Type i32 = IntegerType::get(power.getType().getContext(), 32);
  return toF64((power.asUnsigned() >> kFractionBits).to(i32)) - kBias;
}
