//===- Expr.h - The language of each op's mathematics -----------*- C++ -*-===//
//
// An op states its value and its derivatives once, as expressions. The builder
// behind them decides what they become: constants for the folder, `arith` ops
// for the lowering, or cwise ops for a gradient.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_IR_EXPR_H
#define CWISE_IR_EXPR_H

#include "cwise/IR/ElementTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::cwise {

/// Operations with IEEE or two's complement meaning; signedness is the type's.
/// An integer `Div` or `Rem` must not trap, a shift count and the result of a
/// `Convert` to an integer must be in range, `Pow` takes integers and an
/// exponent whose top bit is clear, and `Gcd` takes unsigned integers. `Mul`
/// and `Div` may have one complex operand and one real.
// clang-format off
enum class Primitive : uint8_t {
  Add, Sub, Mul, Div, Rem, Pow, Gcd, Min, Max, Neg, Abs, Sqrt, Fma,
  Floor, Ceil, Trunc, Round, RoundEven,
  And, Or, Xor, ShiftLeft, ShiftRight,
  Equal, NotEqual, Less, LessEqual,
  Select, Convert, Bitcast,
  Real, Imag, Complex,
};
// clang-format on

/// An argument at which Annex F of the C standard fixes a function's value.
struct SpecialValue {
  double argument;
  double value;
};

class Expr;

class ExprBuilder {
public:
  virtual ~ExprBuilder() = default;

  virtual Expr constant(TypedAttr value) = 0;
  virtual Expr apply(Primitive primitive, Type result, ArrayRef<Expr> in) = 0;
  /// Calls the function that has this mnemonic in the dialect.
  virtual Expr call(StringRef function, ArrayRef<Expr> in,
                    ArrayRef<SpecialValue> specialValues) = 0;
};

class Expr {
public:
  Expr() = default;
  Expr(ExprBuilder &builder, Type type, OpFoldResult handle)
      : builder(&builder), type(type), handle(handle) {}

  explicit operator bool() const { return builder != nullptr; }
  ExprBuilder &getBuilder() const { return *builder; }
  /// The element type, with its signedness.
  Type getType() const { return type; }
  /// Whatever the builder represents the expression by.
  OpFoldResult getHandle() const { return handle; }
  Value getValue() const { return cast<Value>(handle); }

  bool isFloat() const { return isa<FloatType>(type); }
  bool isComplex() const { return isa<ComplexType>(type); }
  /// A bool counts as an integer.
  bool isInteger() const { return isa<IntegerType>(type); }
  bool isBool() const { return type.isInteger(1); }
  bool isSigned() const {
    return isInteger() && !isBool() && !type.isUnsignedInteger();
  }
  /// Of a complex number, that of each part.
  unsigned getWidth() const {
    return getPartType(type).getIntOrFloatBitWidth();
  }

  /// A constant of this expression's type.
  Expr like(double value) const;
  Expr like(const APInt &bits) const;
  /// The greatest value of this expression's type.
  Expr highest() const;

  /// The same value in another type.
  Expr to(Type other) const;
  /// The same bits in another type.
  Expr as(Type other) const;
  Expr asSigned() const;
  Expr asUnsigned() const;
  /// A narrow float as f32; anything else as it is.
  Expr widened() const;

private:
  ExprBuilder *builder = nullptr;
  Type type;
  OpFoldResult handle;
};

/// The derivative by one operand: factor / divisor * 2^exponent. Each part is
/// applied to the cotangent in turn, so a gradient can be finite where a
/// reciprocal or a power of two is not. A complex cotangent is multiplied by
/// the derivative's conjugate.
struct Partial {
  using Map = std::function<Expr(Expr)>;
  /// For a function that has no complex derivative, as `conj` has none.
  static Partial mapping(Expr model, Map ofCotangent);

  Partial(Expr factor = {}, Expr divisor = {}, Expr exponent = {})
      : factor(factor), divisor(divisor), exponent(exponent) {}

  /// A null one is zero, and one of type bool says where the cotangent passes.
  Expr factor;
  /// Null ones are left out.
  Expr divisor, exponent;
  /// If set, the cotangent goes through this linear map first.
  Map ofCotangent;
};
using Partials = SmallVector<Partial, 3>;

/// An operand that may be a literal, which takes the type of its sibling, or of
/// its sibling's parts.
class Term {
public:
  Term(Expr expr) : expr(expr) {}
  Term(double literal) : literal(literal) {}
  Expr beside(const Term &sibling) const;

private:
  Expr expr;
  double literal = 0;
};

Expr apply(Primitive primitive, Expr x);
Expr apply(Primitive primitive, Term x, Term y);

inline Expr operator+(Term x, Term y) { return apply(Primitive::Add, x, y); }
inline Expr operator-(Term x, Term y) { return apply(Primitive::Sub, x, y); }
inline Expr operator*(Term x, Term y) { return apply(Primitive::Mul, x, y); }
inline Expr operator/(Term x, Term y) { return apply(Primitive::Div, x, y); }
inline Expr operator%(Term x, Term y) { return apply(Primitive::Rem, x, y); }
inline Expr operator&(Term x, Term y) { return apply(Primitive::And, x, y); }
inline Expr operator|(Term x, Term y) { return apply(Primitive::Or, x, y); }
inline Expr operator^(Term x, Term y) { return apply(Primitive::Xor, x, y); }
inline Expr operator<<(Expr x, Term y) {
  return apply(Primitive::ShiftLeft, x, y);
}
inline Expr operator>>(Expr x, Term y) {
  return apply(Primitive::ShiftRight, x, y);
}
inline Expr operator==(Expr x, Term y) { return apply(Primitive::Equal, x, y); }
inline Expr operator!=(Expr x, Term y) {
  return apply(Primitive::NotEqual, x, y);
}
inline Expr operator<(Expr x, Term y) { return apply(Primitive::Less, x, y); }
inline Expr operator>(Expr x, Term y) { return apply(Primitive::Less, y, x); }
inline Expr operator<=(Expr x, Term y) {
  return apply(Primitive::LessEqual, x, y);
}
inline Expr operator>=(Expr x, Term y) {
  return apply(Primitive::LessEqual, y, x);
}
inline Expr operator~(Expr x) {
  return x ^ x.like(APInt::getAllOnes(x.getWidth()));
}
inline Expr operator-(Expr x) {
  return x.isInteger() ? 0 - x : apply(Primitive::Neg, x);
}

inline Expr min(Term x, Term y) { return apply(Primitive::Min, x, y); }
inline Expr max(Term x, Term y) { return apply(Primitive::Max, x, y); }
inline Expr sqrt(Expr x) { return apply(Primitive::Sqrt, x); }
inline Expr multiplyAdd(Expr x, Expr y, Expr z) {
  return x.getBuilder().apply(Primitive::Fma, x.getType(), {x, y, z});
}
/// What rounding has taken from `sum`, which is x + y. This is Knuth's TwoSum.
inline Expr additionError(Expr x, Expr y, Expr sum) {
  Expr fromY = sum - x;
  return (x - (sum - fromY)) + (y - fromY);
}
inline Expr isNan(Expr x) { return apply(Primitive::NotEqual, x, x); }
Expr abs(Expr x);
Expr select(Expr condition, Term onTrue, Term onFalse);
Expr signbit(Expr x);
Expr copysign(Term magnitude, Expr sign);

/// Calls a function of the math library, or in a derivative any op.
inline Expr call(StringRef function, ArrayRef<Expr> in,
                 ArrayRef<SpecialValue> specialValues = {}) {
  return in.front().getBuilder().call(function, in, specialValues);
}

/// The type that transcendental functions compute in: f64 for integers.
Type inexactType(Type element);
inline Expr inexact(Expr x) { return x.to(inexactType(x.getType())); }

/// The complex type with such parts. A type that cannot be one stays, and the
/// verifier then refuses it.
Type complexType(Type part);
Expr makeComplex(Expr re, Expr im);
// These three take real numbers too.
Expr real(Expr z);
Expr imag(Expr z);
Expr conj(Expr z);

/// A complex number, taken apart.
struct Complex {
  explicit Complex(Expr z) : re(real(z)), im(imag(z)) {}
  Complex(Expr re, Expr im) : re(re), im(im) {}
  operator Expr() const { return makeComplex(re, im); }

  /// The number with these parts, rounded to this one's type.
  Complex like(Expr otherRe, Expr otherIm) const {
    return {otherRe.to(re.getType()), otherIm.to(re.getType())};
  }
  Complex timesI() const { return {-im, re}; }
  Complex overI() const { return {im, -re}; }

  Expr re, im;
};

/// Applies a primitive that involves a complex number through primitives on its
/// parts, and returns null for any other. So a builder of scalars needs to know
/// only `Real`, `Imag` and `Complex`.
Expr applyToParts(Primitive primitive, Type result, ArrayRef<Expr> in);

} // namespace mlir::cwise

#endif // CWISE_IR_EXPR_H
