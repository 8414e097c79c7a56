//===- Expr.cpp - The language of each op's mathematics -------------------===//

#include "cwise/IR/Expr.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::cwise;

Expr Expr::like(double value) const {
  if (auto complex = dyn_cast<ComplexType>(type))
    return builder->constant(complex::NumberAttr::get(complex, value, 0));
  if (isFloat())
    return builder->constant(FloatAttr::get(type, value));
  return like(APInt(getWidth(), static_cast<int64_t>(value), /*isSigned=*/true,
                    /*implicitTrunc=*/true));
}

Expr Expr::like(const APInt &bits) const {
  if (auto floating = dyn_cast<FloatType>(type))
    return builder->constant(
        FloatAttr::get(type, APFloat(floating.getFloatSemantics(), bits)));
  return builder->constant(IntegerAttr::get(type, bits));
}

Expr Expr::highest() const {
  if (!isFloat())
    return like(isSigned() ? APInt::getSignedMaxValue(getWidth())
                           : APInt::getMaxValue(getWidth()));
  const llvm::fltSemantics &semantics =
      cast<FloatType>(type).getFloatSemantics();
  return like((lacksInfinity(type) ? APFloat::getLargest(semantics)
                                   : APFloat::getInf(semantics))
                  .bitcastToAPInt());
}

Expr Expr::to(Type other) const {
  return other == type ? *this
                       : builder->apply(Primitive::Convert, other, *this);
}

Expr Expr::as(Type other) const {
  return other == type ? *this
                       : builder->apply(Primitive::Bitcast, other, *this);
}

Expr Expr::asSigned() const {
  return as(IntegerType::get(type.getContext(), getWidth()));
}

Expr Expr::asUnsigned() const {
  return as(
      IntegerType::get(type.getContext(), getWidth(), IntegerType::Unsigned));
}

Expr Expr::widened() const {
  return isNarrowFloat(type) ? to(Float32Type::get(type.getContext())) : *this;
}

Partial Partial::mapping(Expr model, Map ofCotangent) {
  Partial partial(model.like(1));
  partial.ofCotangent = std::move(ofCotangent);
  return partial;
}

Expr Term::beside(const Term &sibling) const {
  if (expr)
    return expr;
  return Expr(sibling.expr.getBuilder(), getPartType(sibling.expr.getType()),
              nullptr)
      .like(literal);
}

/// Makes a real operand complex if the other one is.
static void promote(Expr &x, Expr &y) {
  if (x.isComplex())
    y = y.to(x.getType());
  else if (y.isComplex())
    x = x.to(y.getType());
}

Expr cwise::apply(Primitive primitive, Expr x) {
  return x.getBuilder().apply(primitive, x.getType(), x);
}

Expr cwise::apply(Primitive primitive, Term x, Term y) {
  Expr lhs = x.beside(y);
  Expr rhs = y.beside(x);
  assert(getPartType(lhs.getType()) == getPartType(rhs.getType()) &&
         "operands of one type");
  if (primitive != Primitive::Mul && primitive != Primitive::Div)
    promote(lhs, rhs);
  bool compares = llvm::is_contained({Primitive::Equal, Primitive::NotEqual,
                                      Primitive::Less, Primitive::LessEqual},
                                     primitive);
  Type result = compares ? IntegerType::get(lhs.getType().getContext(), 1)
                         : (lhs.isComplex() ? lhs : rhs).getType();
  return lhs.getBuilder().apply(primitive, result, {lhs, rhs});
}

Expr cwise::select(Expr condition, Term onTrue, Term onFalse) {
  Expr lhs = onTrue.beside(onFalse);
  Expr rhs = onFalse.beside(onTrue);
  promote(lhs, rhs);
  return lhs.getBuilder().apply(Primitive::Select, lhs.getType(),
                                {condition, lhs, rhs});
}

Expr cwise::abs(Expr x) {
  if (!x.isInteger())
    return x.getBuilder().apply(Primitive::Abs, getPartType(x.getType()), x);
  return x.isSigned() ? max(x, -x) : x;
}

// Signs are read as bits, since float instructions need not keep a NaN's.
Expr cwise::signbit(Expr x) { return x.asSigned() < 0; }

Expr cwise::copysign(Term magnitude, Expr sign) {
  Expr bits = sign.asSigned();
  APInt mask = APInt::getSignMask(sign.getWidth());
  Expr low = magnitude.beside(sign).asSigned() & bits.like(~mask);
  return (low | (bits & bits.like(mask))).as(sign.getType());
}

Type cwise::inexactType(Type element) {
  return isa<IntegerType>(element) ? Float64Type::get(element.getContext())
                                   : element;
}

Type cwise::complexType(Type part) {
  return part.isIntOrFloat() ? ComplexType::get(part) : part;
}

Expr cwise::makeComplex(Expr re, Expr im) {
  return re.getBuilder().apply(Primitive::Complex, complexType(re.getType()),
                               {re, im});
}

Expr cwise::real(Expr z) {
  if (!z.isComplex())
    return z;
  return z.getBuilder().apply(Primitive::Real, getPartType(z.getType()), z);
}

Expr cwise::imag(Expr z) {
  if (!z.isComplex())
    return z.like(0);
  return z.getBuilder().apply(Primitive::Imag, getPartType(z.getType()), z);
}

Expr cwise::conj(Expr z) {
  return z.isComplex() ? makeComplex(real(z), -imag(z)) : z;
}
