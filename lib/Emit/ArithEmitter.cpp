//===- ArithEmitter.cpp - Expressions as arith and math ops ---------------===//

#include "cwise/Emit/ArithEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::cwise;

Type cwise::signless(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

Type cwise::packed(Type type) {
  if (!isa<ComplexType>(type))
    return signless(type);
  return IntegerType::get(type.getContext(),
                          2 * getPartType(type).getIntOrFloatBitWidth());
}

static Value retype(OpBuilder &builder, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

Type ArithEmitter::shaped(Type element) const {
  Type lane = packs ? packed(element) : signless(element);
  return model ? VectorType::get(model.getShape(), lane) : lane;
}

Expr ArithEmitter::wrap(Value value) {
  Type element = getElementTypeOrSelf(value);
  return wrap(retype(builder, loc, value, shaped(element)), element);
}

Value ArithEmitter::unwrap(Expr x) {
  return model ? x.getValue() : retype(builder, loc, x.getValue(), x.getType());
}

Expr ArithEmitter::constant(TypedAttr value) {
  Type element = value.getType();
  if (auto z = dyn_cast<complex::NumberAttr>(value)) {
    Expr re = constant(FloatAttr::get(getPartType(element), z.getReal()));
    return makeComplex(re, constant(FloatAttr::get(re.getType(), z.getImag())));
  }
  if (auto integer = dyn_cast<IntegerAttr>(value))
    value = IntegerAttr::get(signless(element), integer.getValue());
  if (model)
    value = DenseElementsAttr::get(cast<VectorType>(shaped(element)), value);
  return wrap(arith::ConstantOp::create(builder, loc, value), element);
}

Value ArithEmitter::convert(Expr x, Type to) {
  Type type = shaped(to);
  Value value = x.getValue();
  unsigned width = to.getIntOrFloatBitWidth();
  if (!x.isFloat() && isa<FloatType>(to))
    return x.isSigned()
               ? arith::SIToFPOp::create(builder, loc, type, value)
               : Value(arith::UIToFPOp::create(builder, loc, type, value));
  if (x.isFloat() && !isa<FloatType>(to))
    return to.isUnsignedInteger()
               ? arith::FPToUIOp::create(builder, loc, type, value)
               : Value(arith::FPToSIOp::create(builder, loc, type, value));
  if (x.isFloat() && width > x.getWidth())
    return arith::ExtFOp::create(builder, loc, type, value);
  if (x.isFloat())
    return arith::TruncFOp::create(builder, loc, type, x.widened().getValue());
  if (width == x.getWidth())
    return value;
  if (width < x.getWidth())
    return arith::TruncIOp::create(builder, loc, type, value);
  return x.isSigned()
             ? arith::ExtSIOp::create(builder, loc, type, value)
             : Value(arith::ExtUIOp::create(builder, loc, type, value));
}

/// Returns the interleaving from which `joinParts` has made `z`, if it has.
static vector::InterleaveOp findInterleaving(Value z) {
  auto cast = z.getDefiningOp<vector::BitCastOp>();
  return cast ? cast.getSource().getDefiningOp<vector::InterleaveOp>()
              : nullptr;
}

Value ArithEmitter::getPart(Expr z, int64_t index) {
  Value value = z.getValue();
  Type part = getPartType(z.getType());
  if (!packs)
    return index == 0 ? builder.createOrFold<complex::ReOp>(loc, part, value)
                      : builder.createOrFold<complex::ImOp>(loc, part, value);
  if (vector::InterleaveOp parts = findInterleaving(value))
    return parts.getOperand(index);
  int64_t lanes = model ? model.getNumElements() : 1;
  if (!model)
    value = vector::BroadcastOp::create(
        builder, loc, VectorType::get(1, value.getType()), value);
  Value pairs = vector::BitCastOp::create(
      builder, loc, VectorType::get(2 * lanes, part), value);
  if (!model)
    return vector::ExtractOp::create(builder, loc, pairs, index);
  return vector::ShuffleOp::create(
      builder, loc, pairs, pairs,
      llvm::map_to_vector(llvm::seq(lanes),
                          [&](int64_t lane) { return 2 * lane + index; }));
}

Value ArithEmitter::joinParts(Type result, Value re, Value im) {
  if (!packs)
    return complex::CreateOp::create(builder, loc, result, re, im);
  if (model)
    return vector::BitCastOp::create(
        builder, loc, shaped(result),
        vector::InterleaveOp::create(builder, loc, re, im));
  Value pair = vector::FromElementsOp::create(
      builder, loc, VectorType::get(2, re.getType()), ValueRange{re, im});
  Value whole = vector::BitCastOp::create(
      builder, loc, VectorType::get(1, shaped(result)), pair);
  return vector::ExtractOp::create(builder, loc, whole, 0);
}

namespace {
/// Creates the op that suits the class of the operands.
struct ByClass {
  template <typename OnFloat, typename OnSigned = OnFloat,
            typename OnUnsigned = OnSigned>
  Value create() {
    auto values =
        llvm::map_to_vector<3>(in, [](Expr x) { return x.getValue(); });
    StringRef name = in[0].isFloat()    ? OnFloat::getOperationName()
                     : in[0].isSigned() ? OnSigned::getOperationName()
                                        : OnUnsigned::getOperationName();
    OperationState state(loc, name, values, values.back().getType());
    return builder.create(state)->getResult(0);
  }

  Value compare(arith::CmpFPredicate onFloat, arith::CmpIPredicate onSigned,
                arith::CmpIPredicate onUnsigned) {
    Value x = in[0].getValue();
    Value y = in[1].getValue();
    if (in[0].isFloat())
      return arith::CmpFOp::create(builder, loc, onFloat, x, y);
    return arith::CmpIOp::create(
        builder, loc, in[0].isSigned() ? onSigned : onUnsigned, x, y);
  }

  OpBuilder &builder;
  Location loc;
  ArrayRef<Expr> in;
};
} // namespace

Value ArithEmitter::emit(Primitive primitive, Type result, ArrayRef<Expr> in) {
  using namespace arith;
  using F = CmpFPredicate;
  using I = CmpIPredicate;
  ByClass op{builder, loc, in};
  // clang-format off
  switch (primitive) {
  case Primitive::Add: return op.create<AddFOp, AddIOp>();
  case Primitive::Sub: return op.create<SubFOp, SubIOp>();
  case Primitive::Mul: return op.create<MulFOp, MulIOp>();
  case Primitive::Div: return op.create<DivFOp, DivSIOp, DivUIOp>();
  case Primitive::Rem: return op.create<RemFOp, RemSIOp, RemUIOp>();
  case Primitive::Pow: return op.create<math::IPowIOp>();
  case Primitive::Gcd: return op.create<cwl::GcdOp>();
  case Primitive::Min: return op.create<MinimumFOp, MinSIOp, MinUIOp>();
  case Primitive::Max: return op.create<MaximumFOp, MaxSIOp, MaxUIOp>();
  case Primitive::Neg: return op.create<NegFOp>();
  case Primitive::Abs: return op.create<math::AbsFOp>();
  case Primitive::Sqrt: return op.create<math::SqrtOp>();
  case Primitive::Fma: return op.create<math::FmaOp>();
  case Primitive::Floor: return op.create<math::FloorOp>();
  case Primitive::Ceil: return op.create<math::CeilOp>();
  case Primitive::Trunc: return op.create<math::TruncOp>();
  case Primitive::Round: return op.create<math::RoundOp>();
  case Primitive::RoundEven: return op.create<math::RoundEvenOp>();
  case Primitive::And: return op.create<AndIOp>();
  case Primitive::Or: return op.create<OrIOp>();
  case Primitive::Xor: return op.create<XOrIOp>();
  case Primitive::ShiftLeft: return op.create<ShLIOp>();
  case Primitive::ShiftRight: return op.create<ShRSIOp, ShRSIOp, ShRUIOp>();
  case Primitive::Equal: return op.compare(F::OEQ, I::eq, I::eq);
  case Primitive::NotEqual: return op.compare(F::UNE, I::ne, I::ne);
  case Primitive::Less: return op.compare(F::OLT, I::slt, I::ult);
  case Primitive::LessEqual: return op.compare(F::OLE, I::sle, I::ule);
  case Primitive::Select: return op.create<SelectOp>();
  case Primitive::Convert: return convert(in[0], result);
  case Primitive::Bitcast:
    return builder.createOrFold<BitcastOp>(loc, shaped(result), in[0].getValue());
  case Primitive::Real: return getPart(in[0], 0);
  case Primitive::Imag: return getPart(in[0], 1);
  case Primitive::Complex: return joinParts(result, in[0].getValue(), in[1].getValue());
  }
  // clang-format on
  llvm_unreachable("unknown primitive");
}

Expr ArithEmitter::apply(Primitive primitive, Type result, ArrayRef<Expr> in) {
  if (Expr byParts = applyToParts(primitive, result, in))
    return byParts;
  return wrap(emit(primitive, result, in), result);
}

Expr ArithEmitter::call(StringRef function, ArrayRef<Expr> in,
                        ArrayRef<SpecialValue>) {
  auto values =
      llvm::map_to_vector<2>(in, [](Expr x) { return x.widened().getValue(); });
  Value result =
      cwl::LibmOp::create(builder, loc, values[0].getType(), function, values);
  return wrap(result).to(in[0].getType());
}

Value ArithEmitter::anyLane(Expr condition) {
  if (!model)
    return condition.getValue();
  return vector::ReductionOp::create(builder, loc, vector::CombiningKind::OR,
                                     condition.getValue());
}

ArithEmitter::State
ArithEmitter::repeat(const State &initial,
                     function_ref<Expr(const State &)> isActive,
                     function_ref<State(const State &)> step) {
  auto toValues = [](const State &state) {
    return llvm::map_to_vector(state, [](Expr x) { return x.getValue(); });
  };
  auto toState = [&](ValueRange values) {
    State state;
    for (auto [value, first] : llvm::zip(values, initial))
      state.push_back(wrap(value, first.getType()));
    return state;
  };
  return toState(flow.whileLoop(
      toValues(initial),
      [&](ValueRange values) { return anyLane(isActive(toState(values))); },
      [&](ValueRange values) { return toValues(step(toState(values))); }));
}
