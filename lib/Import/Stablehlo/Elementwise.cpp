//===- Elementwise.cpp - StableHLO's and CHLO's elementwise ops -----------===//

#include "Reader.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/StringSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

namespace {
/// An op that means what one of cwise's does.
struct Row {
  StringLiteral name, function;
  size_t arity = 1;
  /// The function that it is on bools, if that is another.
  StringLiteral onBools = "";
};
} // namespace

static constexpr std::array kRows{
    Row{"stablehlo.abs", "abs"},
    Row{"stablehlo.add", "add", 2, "bitwise_or"},
    Row{"stablehlo.and", "bitwise_and", 2},
    Row{"stablehlo.atan2", "atan2", 2},
    Row{"stablehlo.cbrt", "cbrt"},
    Row{"stablehlo.ceil", "ceil"},
    Row{"stablehlo.complex", "complex", 2},
    Row{"stablehlo.cosine", "cos"},
    Row{"stablehlo.exponential", "exp"},
    Row{"stablehlo.exponential_minus_one", "expm1"},
    Row{"stablehlo.floor", "floor"},
    Row{"stablehlo.imag", "imag"},
    Row{"stablehlo.is_finite", "is_finite"},
    Row{"stablehlo.log", "log"},
    Row{"stablehlo.log_plus_one", "log1p"},
    Row{"stablehlo.maximum", "maximum", 2, "bitwise_or"},
    Row{"stablehlo.minimum", "minimum", 2, "bitwise_and"},
    Row{"stablehlo.multiply", "mul", 2, "bitwise_and"},
    Row{"stablehlo.negate", "neg"},
    Row{"stablehlo.not", "bitwise_not"},
    Row{"stablehlo.or", "bitwise_or", 2},
    Row{"stablehlo.power", "pow", 2},
    Row{"stablehlo.real", "real"},
    Row{"stablehlo.round_nearest_afz", "round"},
    Row{"stablehlo.round_nearest_even", "round_even"},
    Row{"stablehlo.rsqrt", "rsqrt"},
    Row{"stablehlo.shift_left", "shift_left", 2},
    Row{"stablehlo.sine", "sin"},
    Row{"stablehlo.sqrt", "sqrt"},
    Row{"stablehlo.subtract", "sub", 2},
    Row{"stablehlo.tan", "tan"},
    Row{"stablehlo.tanh", "tanh"},
    Row{"stablehlo.xor", "bitwise_xor", 2},
    Row{"chlo.acos", "acos"},
    Row{"chlo.acosh", "acosh"},
    Row{"chlo.asin", "asin"},
    Row{"chlo.asinh", "asinh"},
    Row{"chlo.atan", "atan"},
    Row{"chlo.atanh", "atanh"},
    Row{"chlo.conj", "conj"},
    Row{"chlo.cosh", "cosh"},
    Row{"chlo.digamma", "digamma"},
    Row{"chlo.erf", "erf"},
    Row{"chlo.erfc", "erfc"},
    Row{"chlo.is_inf", "is_inf"},
    Row{"chlo.lgamma", "lgamma"},
    Row{"chlo.next_after", "nextafter", 2},
    Row{"chlo.sinh", "sinh"},
    Row{"chlo.square", "square"},
    Row{"chlo.tan", "tan"},
};

static StringRef getFunction(const Row &row, Expr x) {
  return x.isBool() && !row.onBools.empty() ? row.onBools : row.function;
}

Expr stablehlo::combine(Reader &in, StringRef name, Expr x, Expr y) {
  for (const Row &row : kRows)
    if (row.arity == 2 && row.name == ("stablehlo." + name).str())
      return call(getFunction(row, x), {x, y});
  in.expect(false, "has a body that cwise cannot import");
  return x;
}

/// The pairwise op tells that a `?` does not stretch.
static Expr applyPairwise(Reader &in, StringRef function) {
  return in.emit.create(
      function, llvm::map_to_vector(in.operands,
                                    [&](Value x) { return in.emit.wrap(x); }));
}

static Expr withSignedness(Expr x, IntegerType::SignednessSemantics sign) {
  return x.to(IntegerType::get(x.getType().getContext(), x.getWidth(), sign));
}

/// The bits of x as another type of the same width.
static Expr reinterpret(Reader &in, Expr x, Type to) {
  if (!x.isFloat() && !isa<FloatType>(to))
    return x.to(to);
  Type bits = in.builder.getIntegerType(x.getWidth());
  Value from = (x.isFloat() ? x : x.to(bits)).getValue();
  Type type =
      cast<ShapedType>(from.getType()).clone(isa<FloatType>(to) ? to : bits);
  return in.emit.wrap(arith::BitcastOp::create(in.builder, in.loc, type, from))
      .to(to);
}

static Expr importBitcast(Reader &in) {
  Type to = in.getResultType().getElementType();
  return in.expect(!in[0].isComplex() && !isa<ComplexType>(to) &&
                       to.getIntOrFloatBitWidth() == in[0].getWidth(),
                   "can be imported only between real types of one width")
             ? reinterpret(in, in[0], to)
             : in[0];
}

static Expr importCompare(Reader &in) {
  std::string direction = getEnumCase(in.op, "comparison_direction");
  StringRef function = llvm::StringSwitch<StringRef>(direction)
                           .Case("EQ", "equal")
                           .Case("NE", "not_equal")
                           .Case("LT", "less")
                           .Case("LE", "less_equal")
                           .Case("GT", "greater")
                           .Case("GE", "greater_equal")
                           .Default("");
  if (!in.expect(!function.empty(), "needs a 'comparison_direction'"))
    return in[0];
  if (getEnumCase(in.op, "compare_type") == "TOTALORDER" &&
      in.expect(in[0].isFloat() && in[1].isFloat(), "needs floats"))
    for (Value &operand : in.operands) {
      Expr x = in.emit.wrap(operand);
      // As signed integers, the bits of negative floats are in reverse order.
      Expr bits = reinterpret(in, x, in.builder.getIntegerType(x.getWidth()));
      Expr magnitude = bits.like(APInt::getSignedMaxValue(x.getWidth()));
      operand = select(bits < 0, bits ^ magnitude, bits).getValue();
    }
  return applyPairwise(in, function);
}

/// StableHLO leaves an integer quotient by 0 open. These are XLA's values.
static Expr importDivide(Reader &in) {
  Expr quotient = applyPairwise(in, "div");
  return in[0].isInteger() ? select(in[1] == 0, ~in[0].like(0), quotient)
                           : quotient;
}
static Expr importRemainder(Reader &in) {
  Expr remainder = applyPairwise(in, "mod");
  return in[0].isInteger() ? select(in[1] == 0, in[0], remainder) : remainder;
}

static Expr importSelect(Reader &in) {
  bool isScalar = getRank(in.operands[0]) < getRank(in.operands[1]);
  return applyPairwise(in, isScalar ? "broadcast_select" : "select");
}

/// JAX writes this op where it rounds nothing, to keep XLA from fusing.
static Expr importReducePrecision(Reader &in) {
  auto getBits = [&](StringRef name) {
    auto bits = in.op->getAttrOfType<IntegerAttr>(name);
    return bits ? bits.getValue().getLimitedValue() : 0;
  };
  auto type = dyn_cast<FloatType>(in[0].getType());
  in.expect(type && getBits("mantissa_bits") + 1 >= type.getFPMantissaWidth() &&
                getBits("exponent_bits") >=
                    type.getWidth() - type.getFPMantissaWidth(),
            "can be imported only if it keeps all bits");
  return in[0];
}

static Expr shiftRight(Expr x, double count) {
  return call("shift_right", {x, x.like(count)});
}

/// Adds up the bits in fields that double in width.
static Expr countOnes(Expr x) {
  for (unsigned field = 1; field < x.getWidth(); field *= 2) {
    Expr mask = x.like(
        APInt::getSplat(x.getWidth(), APInt::getLowBitsSet(2 * field, field)));
    x = (x & mask) + (shiftRight(x, field) & mask);
  }
  return x;
}

static Expr countLeadingZeros(Expr x) {
  for (unsigned count = 1; count < x.getWidth(); count *= 2)
    x = x | shiftRight(x, count);
  return countOnes(~x);
}

/// Winitzki's approximation, which is good to 0.2%, and then Halley's method.
static Expr invertErf(Expr argument) {
  using namespace std::numbers;
  constexpr double kWinitzki = 0.147;
  Expr x = abs(argument.widened());
  Expr logarithm = call("log1p", -x) + call("log1p", x);
  Expr t = 2 / (pi * kWinitzki) + logarithm / 2;
  Expr u = max(logarithm / -kWinitzki, 0);
  Expr y = sqrt(u / (sqrt(t * t + u) + t));
  for (int step = x.getWidth() > 32 ? 3 : 2; step > 0; --step) {
    Expr excess =
        select(x < 0.5, call("erf", y) - x, (1 - x) - call("erfc", y));
    Expr newton = excess * call("exp", y * y) / (2 * inv_sqrtpi);
    y = y - newton / (1 + y * newton);
  }
  y = select(x == 1, std::numeric_limits<double>::infinity(), y);
  return call("copysign", {y.to(argument.getType()), argument});
}

static Expr importConstant(Reader &in) {
  auto value = in.op->getAttrOfType<ElementsAttr>("value");
  if (!in.expect(value && value.getType() == in.getResultType(),
                 "needs a 'value' of its result's type"))
    return {};
  return in.emit.wrap(cwise::ConstantOp::create(in.builder, in.loc, value));
}

static Expr importConstantLike(Reader &in) {
  auto value = dyn_cast_if_present<TypedAttr>(in.op->getAttr("value"));
  if (!in.expect(
          isa_and_present<IntegerAttr, FloatAttr, complex::NumberAttr>(value) &&
              value.getType() == in.getResultType().getElementType(),
          "needs a 'value' of its result's element type"))
    return {};
  return in.emit.stretch(in.emit.constant(value), in.operands[0]);
}

/// Stretches the operands to one shape, and then applies the rule of `plain`.
static Results importBroadcasting(Reader &in, const Rules::Rule &plain) {
  if (!in.expect(!in.operands.empty(), "needs operands"))
    return {};
  int64_t rank = std::ranges::max(llvm::map_to_vector(in.operands, getRank));
  for (Value &operand : in.operands)
    if (getRank(operand) < rank && in.op->hasAttr("broadcast_dimensions")) {
      Integers axes = in.getAxes("broadcast_dimensions", rank);
      if (!in.expect(std::ssize(axes) == getRank(operand) &&
                         llvm::is_sorted(axes),
                     "needs an increasing axis for each of its operand's"))
        return {};
      operand = insertUnitAxes(in.builder, in.loc, operand, axes, rank);
    }
  Value all = in.operands.front();
  for (Value operand : llvm::drop_begin(in.operands))
    all = in.emit.stretch(in.emit.wrap(operand), all).getValue();
  if (!in.expect(isa<RankedTensorType>(all.getType()),
                 "has operands that cannot be broadcast together"))
    return {};
  for (Value &operand : in.operands)
    operand = in.emit.stretch(in.emit.wrap(operand), all).getValue();
  return plain(in);
}

void stablehlo::addElementwiseRules(Rules &rules) {
  using Formula = std::function<Expr(Reader &)>;
  auto add = [&](StringRef name, size_t arity, const Formula &formula) {
    rules.add(name, arity, [=](Reader &in) {
      Expr result = formula(in);
      return result ? result.getValue() : Value();
    });
  };
  // The formula sees the operands' bits as integers of this signedness.
  auto addOnBits = [&](StringRef name, size_t arity,
                       IntegerType::SignednessSemantics sign,
                       const Formula &formula) {
    add(name, arity, [=](Reader &in) {
      Expr first = in[0];
      if (!in.expect(first.isInteger() && !first.isBool(), "needs integers"))
        return first;
      for (Value &operand : in.operands)
        operand = withSignedness(in.emit.wrap(operand), sign).getValue();
      return formula(in).to(first.getType());
    });
  };
  auto shift = [](Reader &in) { return applyPairwise(in, "shift_right"); };

  for (const Row &row : kRows)
    add(row.name, row.arity, [&row](Reader &in) {
      return applyPairwise(in, getFunction(row, in[0]));
    });
  // clang-format off
  add("stablehlo.bitcast_convert", 1, importBitcast);
  add("stablehlo.clamp", 3, [](Reader &in) { return min(max(in[1], in[0]), in[2]); });
  add("stablehlo.compare", 2, importCompare);
  add("stablehlo.constant", 0, importConstant);
  add("stablehlo.convert", 1, [](Reader &in) { return in[0].to(in.getResultType().getElementType()); });
  add("stablehlo.divide", 2, importDivide);
  add("stablehlo.logistic", 1, [](Reader &in) { return (1 / (1 + call("exp", -in[0].widened()))).to(in[0].getType()); });
  add("stablehlo.reduce_precision", 1, importReducePrecision);
  add("stablehlo.remainder", 2, importRemainder);
  add("stablehlo.select", 3, importSelect);
  add("stablehlo.sign", 1, [](Reader &in) { return select(in[0] == 0, in[0], call("sign", in[0])); });
  addOnBits("stablehlo.count_leading_zeros", 1, IntegerType::Unsigned, [](Reader &in) { return countLeadingZeros(in[0]); });
  addOnBits("stablehlo.popcnt", 1, IntegerType::Unsigned, [](Reader &in) { return countOnes(in[0]); });
  addOnBits("stablehlo.shift_right_arithmetic", 2, IntegerType::Signless, shift);
  addOnBits("stablehlo.shift_right_logical", 2, IntegerType::Unsigned, shift);
  add("chlo.constant", 0, importConstant);
  add("chlo.constant_like", 1, importConstantLike);
  add("chlo.erf_inv", 1, [](Reader &in) { return in.expect(in[0].isFloat(), "needs floats") ? invertErf(in[0]) : in[0]; });
  add("chlo.is_neg_inf", 1, [](Reader &in) { return call("is_inf", in[0]) & (in[0] < 0); });
  add("chlo.is_pos_inf", 1, [](Reader &in) { return call("is_inf", in[0]) & (in[0] > 0); });
  // clang-format on

  for (StringRef name :
       {"add", "and", "atan2", "compare", "complex", "divide", "maximum",
        "minimum", "multiply", "next_after", "or", "power", "remainder",
        "select", "shift_left", "shift_right_arithmetic", "shift_right_logical",
        "subtract", "xor"}) {
    Rules::Rule plain = rules.lookup(("stablehlo." + name).str());
    plain = plain ? plain : rules.lookup(("chlo." + name).str());
    rules.add(("chlo.broadcast_" + name).str(),
              [=](Reader &in) { return importBroadcasting(in, plain); });
  }
}
