//===- ConstantEvaluator.cpp - Expressions over constants -----------------===//

#include "cwise/IR/ConstantEvaluator.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/APSInt.h"

#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

static APFloat floatOf(Expr x) {
  return cast<FloatAttr>(cast<Attribute>(x.getHandle())).getValue();
}

static APSInt integerOf(Expr x) {
  return APSInt(cast<IntegerAttr>(cast<Attribute>(x.getHandle())).getValue(),
                !x.isSigned());
}

static APFloat rounded(APFloat x, llvm::RoundingMode mode) {
  x.roundToIntegral(mode);
  return x;
}

static APFloat converted(APFloat x, const llvm::fltSemantics &to) {
  bool inexact = false;
  x.convert(to, APFloat::rmNearestTiesToEven, &inexact);
  return x;
}

static APFloat compute(Primitive primitive, APFloat x, const APFloat &y) {
  switch (primitive) {
  case Primitive::Add:
    return x + y;
  case Primitive::Sub:
    return x - y;
  case Primitive::Mul:
    return x * y;
  case Primitive::Div:
    return x / y;
  case Primitive::Rem:
    x.mod(y);
    return x;
  case Primitive::Min:
    return llvm::minimum(x, y);
  case Primitive::Max:
    return llvm::maximum(x, y);
  case Primitive::Neg:
    return -x;
  case Primitive::Abs:
    return llvm::abs(x);
  case Primitive::Sqrt:
    // A double has enough digits that rounding its root again is harmless.
    return converted(APFloat(std::sqrt(x.convertToDouble())), x.getSemantics());
  case Primitive::Floor:
    return rounded(x, APFloat::rmTowardNegative);
  case Primitive::Ceil:
    return rounded(x, APFloat::rmTowardPositive);
  case Primitive::Trunc:
    return rounded(x, APFloat::rmTowardZero);
  case Primitive::Round:
    return rounded(x, APFloat::rmNearestTiesToAway);
  case Primitive::RoundEven:
    return rounded(x, APFloat::rmNearestTiesToEven);
  default:
    llvm_unreachable("not a primitive on floats");
  }
}

static APInt compute(Primitive primitive, const APSInt &x, const APSInt &y) {
  switch (primitive) {
  case Primitive::Add:
    return x + y;
  case Primitive::Sub:
    return x - y;
  case Primitive::Mul:
    return x * y;
  case Primitive::Div:
    return x / y;
  case Primitive::Rem:
    return x % y;
  case Primitive::Pow:
    return llvm::APIntOps::pow(x, y.getSExtValue());
  case Primitive::Gcd:
    return llvm::APIntOps::GreatestCommonDivisor(x, y);
  case Primitive::Min:
    return std::min(x, y);
  case Primitive::Max:
    return std::max(x, y);
  case Primitive::And:
    return x & y;
  case Primitive::Or:
    return x | y;
  case Primitive::Xor:
    return x ^ y;
  case Primitive::ShiftLeft:
    return x << y.getZExtValue();
  case Primitive::ShiftRight:
    return x >> y.getZExtValue();
  default:
    llvm_unreachable("not a primitive on integers");
  }
}

template <typename Number>
static bool compare(Primitive primitive, const Number &x, const Number &y) {
  if (primitive == Primitive::Less)
    return x < y;
  if (primitive == Primitive::LessEqual)
    return x <= y;
  return (x == y) == (primitive == Primitive::Equal);
}

static TypedAttr convert(Expr x, Type result) {
  if (auto floating = dyn_cast<FloatType>(result)) {
    const llvm::fltSemantics &semantics = floating.getFloatSemantics();
    if (x.isFloat())
      return FloatAttr::get(result, converted(floatOf(x), semantics));
    APFloat value(semantics);
    value.convertFromAPInt(integerOf(x), x.isSigned(),
                           APFloat::rmNearestTiesToEven);
    return FloatAttr::get(result, value);
  }
  unsigned width = result.getIntOrFloatBitWidth();
  if (!x.isFloat())
    return IntegerAttr::get(result, integerOf(x).extOrTrunc(width));
  APSInt value(width, result.isUnsignedInteger());
  bool exact = false;
  floatOf(x).convertToInteger(value, APFloat::rmTowardZero, &exact);
  return IntegerAttr::get(result, value);
}

Expr ConstantEvaluator::constant(TypedAttr value) {
  return {*this, value.getType(), value};
}

Expr ConstantEvaluator::apply(Primitive primitive, Type result,
                              ArrayRef<Expr> in) {
  if (Expr byParts = applyToParts(primitive, result, in))
    return byParts;
  Expr x = in.front();
  Expr y = in.back();
  if (primitive == Primitive::Select && x.getHandle())
    return integerOf(x).isZero() ? in[2] : in[1];
  if (llvm::any_of(in, [](Expr operand) { return !operand.getHandle(); }))
    return {*this, result, nullptr};

  switch (primitive) {
  case Primitive::Convert:
    return constant(convert(x, result));
  case Primitive::Bitcast:
    return Expr(*this, result, nullptr)
        .like(x.isFloat() ? floatOf(x).bitcastToAPInt() : APInt(integerOf(x)));
  case Primitive::Real:
  case Primitive::Imag: {
    auto z = cast<complex::NumberAttr>(cast<Attribute>(x.getHandle()));
    return constant(FloatAttr::get(
        result, primitive == Primitive::Real ? z.getReal() : z.getImag()));
  }
  case Primitive::Complex:
    return constant(complex::NumberAttr::get(cast<ComplexType>(result),
                                             floatOf(x).convertToDouble(),
                                             floatOf(y).convertToDouble()));
  case Primitive::Fma: {
    APFloat value = floatOf(x);
    value.fusedMultiplyAdd(floatOf(in[1]), floatOf(in[2]),
                           APFloat::rmNearestTiesToEven);
    return constant(FloatAttr::get(result, value));
  }
  case Primitive::Equal:
  case Primitive::NotEqual:
  case Primitive::Less:
  case Primitive::LessEqual:
    return constant(BoolAttr::get(
        result.getContext(),
        x.isFloat() ? compare(primitive, floatOf(x), floatOf(y))
                    : compare(primitive, integerOf(x), integerOf(y))));
  default:
    if (x.isFloat())
      return constant(
          FloatAttr::get(result, compute(primitive, floatOf(x), floatOf(y))));
    return x.like(compute(primitive, integerOf(x), integerOf(y)));
  }
}

Expr ConstantEvaluator::call(StringRef, ArrayRef<Expr> in,
                             ArrayRef<SpecialValue> specialValues) {
  Expr x = in.front();
  if (in.size() == 1 && x.getHandle()) {
    APFloat argument = converted(floatOf(x), APFloat::IEEEdouble());
    if (argument.isNaN())
      return x;
    for (SpecialValue special : specialValues)
      if (argument.bitwiseIsEqual(APFloat(special.argument)))
        return x.like(special.value);
  }
  return {*this, x.getType(), nullptr};
}
