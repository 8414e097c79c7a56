//===- IntRanges.cpp - The range of a result's integers -------------------===//

#include "Attach.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::intrange;

/// A float has the range of no bits.
static ConstantIntRanges getFullRange(Type type) {
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(type));
}

namespace {

/// Represents an expression by its range, so that the mathematics of each op
/// serves here too.
class RangeEvaluator final : public ExprBuilder {
public:
  Expr wrap(Type type, const ConstantIntRanges &range) {
    ranges.push_back(range);
    return {*this, type,
            Builder(type.getContext()).getIndexAttr(std::ssize(ranges) - 1)};
  }
  ConstantIntRanges getRange(Expr x) const {
    return ranges[cast<IntegerAttr>(cast<Attribute>(x.getHandle())).getInt()];
  }

  Expr constant(TypedAttr value) override {
    auto integer = dyn_cast<IntegerAttr>(value);
    return wrap(value.getType(),
                integer ? ConstantIntRanges::constant(integer.getValue())
                        : getFullRange(value.getType()));
  }
  Expr apply(Primitive primitive, Type result, ArrayRef<Expr> in) override {
    bool onIntegers = isa<IntegerType>(result) &&
                      llvm::all_of(in, std::mem_fn(&Expr::isInteger));
    return wrap(result, onIntegers ? infer(primitive, result, in)
                                   : getFullRange(result));
  }
  Expr call(StringRef, ArrayRef<Expr> in, ArrayRef<SpecialValue>) override {
    return wrap(in.front().getType(), getFullRange(in.front().getType()));
  }

private:
  ConstantIntRanges infer(Primitive primitive, Type result,
                          ArrayRef<Expr> operands) const {
    auto in =
        llvm::map_to_vector(operands, [&](Expr x) { return getRange(x); });
    bool isSigned = operands.front().isSigned();
    auto compare = [&](CmpPredicate predicate) {
      std::optional<bool> holds = evaluatePred(predicate, in[0], in[1]);
      return holds ? ConstantIntRanges::constant(APInt(1, *holds))
                   : getFullRange(result);
    };
    // clang-format off
    switch (primitive) {
    case Primitive::Add: return inferAdd(in);
    case Primitive::Sub: return inferSub(in);
    case Primitive::Mul: return inferMul(in);
    case Primitive::Div: return isSigned ? inferDivS(in) : inferDivU(in);
    case Primitive::Rem: return isSigned ? inferRemS(in) : inferRemU(in);
    case Primitive::Min: return isSigned ? inferMinS(in) : inferMinU(in);
    case Primitive::Max: return isSigned ? inferMaxS(in) : inferMaxU(in);
    case Primitive::And: return inferAnd(in);
    case Primitive::Or: return inferOr(in);
    case Primitive::Xor: return inferXor(in);
    case Primitive::ShiftLeft: return inferShl(in);
    case Primitive::ShiftRight: return isSigned ? inferShrS(in) : inferShrU(in);
    case Primitive::Equal: return compare(CmpPredicate::eq);
    case Primitive::NotEqual: return compare(CmpPredicate::ne);
    case Primitive::Less: return compare(isSigned ? CmpPredicate::slt : CmpPredicate::ult);
    case Primitive::LessEqual: return compare(isSigned ? CmpPredicate::sle : CmpPredicate::ule);
    case Primitive::Select: return select(in[0], in[1], in[2]);
    case Primitive::Convert: return convert(in[0], isSigned, result.getIntOrFloatBitWidth());
    case Primitive::Bitcast: return in[0];
    default: return getFullRange(result);
    }
    // clang-format on
  }

  static ConstantIntRanges select(const ConstantIntRanges &condition,
                                  const ConstantIntRanges &onTrue,
                                  const ConstantIntRanges &onFalse) {
    if (std::optional<APInt> known = condition.getConstantValue())
      return known->isZero() ? onFalse : onTrue;
    return onTrue.rangeUnion(onFalse);
  }

  static ConstantIntRanges convert(const ConstantIntRanges &x, bool isSigned,
                                   unsigned width) {
    if (width == x.umin().getBitWidth())
      return x;
    if (width < x.umin().getBitWidth())
      return truncRange(x, width);
    return isSigned ? extSIRange(x, width) : extUIRange(x, width);
  }

  SmallVector<ConstantIntRanges> ranges;
};

} // namespace

static ConstantIntRanges inferConstant(ConstantOp op) {
  auto values = dyn_cast<DenseIntElementsAttr>(op.getValue());
  if (!values || values.empty())
    return getFullRange(op.getType());
  ConstantIntRanges range = ConstantIntRanges::constant(*values.begin());
  if (!values.isSplat())
    for (const APInt &value : values)
      range = range.rangeUnion(ConstantIntRanges::constant(value));
  return range;
}

/// The range of the positions along an axis of the first operand.
static ConstantIntRanges inferPositions(Operation *op, uint64_t axis) {
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  int64_t size = type && !type.isDynamicDim(axis)
                     ? type.getDimSize(axis)
                     : std::numeric_limits<int64_t>::max();
  auto range = ConstantIntRanges::fromUnsigned(
      APInt(64, 0), APInt(64, std::max<int64_t>(size, 1) - 1));
  unsigned width =
      ConstantIntRanges::getStorageBitwidth(op->getResult(0).getType());
  return width < 64 ? truncRange(range, width) : range;
}

/// An extremum is one of the terms, or the result over none.
static ConstantIntRanges inferReduction(Operation *op,
                                        const Reduction &reduction,
                                        const ConstantIntRanges &terms) {
  auto type = cast<ShapedType>(op->getOperand(0).getType());
  if (!reduction.isIdempotent())
    return getFullRange(type);
  if (isa<ScanOp>(op) ||
      (type.hasStaticShape() && !llvm::is_contained(type.getShape(), 0)))
    return terms;
  return terms.rangeUnion(ConstantIntRanges::constant(
      cast<IntegerAttr>(reduction.getEmptyResult(type.getElementType()))
          .getValue()));
}

static ConstantIntRanges inferRange(Operation *op,
                                    ArrayRef<ConstantIntRanges> in) {
  return TypeSwitch<Operation *, ConstantIntRanges>(op)
      .Case([&](ElementwiseOp elementwise) {
        RangeEvaluator evaluator;
        SmallVector<Expr> operands;
        for (auto [type, range] : llvm::zip_equal(op->getOperandTypes(), in))
          operands.push_back(evaluator.wrap(getElementTypeOrSelf(type), range));
        return evaluator.getRange(elementwise.evaluate(operands));
      })
      .Case<ReductionOp, ScanOp>([&](auto own) {
        return inferReduction(
            op, *Reduction::lookup(op->getContext(), own.getReductionName()),
            in.front());
      })
      .Case([](ConstantOp constant) { return inferConstant(constant); })
      .Case<IotaOp, ReduceArgminOp, ReduceArgmaxOp>(
          [&](auto own) { return inferPositions(op, own.getAxis()); })
      .Case<GatherOp, PadOp, RollOp>([&](auto) { return in.front(); })
      .Case([&](BroadcastToOp) { return in.back(); })
      .Case([&](ScatterOp) { return in.front().rangeUnion(in.back()); })
      .Default(getFullRange(op->getResult(0).getType()));
}

namespace {
struct Model : InferIntRangeInterface::FallbackModel<Model> {
  void inferResultRanges(Operation *op, ArrayRef<ConstantIntRanges> in,
                         SetIntRangeFn setRange) const {
    Value result = op->getResult(0);
    auto type = cast<ShapedType>(result.getType());
    if (!isa<IntegerType>(type.getElementType()))
      return setRange(result, getFullRange(type));
    ConstantIntRanges range = inferRange(op, in);
    // Upstream replaces a result of one value by a constant. That needs a
    // static shape, and would lose any error on the way.
    if (range.getConstantValue() &&
        (!type.hasStaticShape() || findRisk(result) != Risk::None))
      range = getFullRange(type);
    // Upstream's own ops would become constants of a dynamic shape too.
    auto isForeign = [&](Operation *user) {
      return user->getDialect() != op->getDialect();
    };
    if (!type.hasStaticShape() && llvm::any_of(result.getUsers(), isForeign))
      range = getFullRange(type);
    setRange(result, range);
  }

  void inferResultRangesFromOptional(Operation *op,
                                     ArrayRef<IntegerValueRange> in,
                                     SetIntLatticeFn setRange) const {
    intrange::detail::defaultInferResultRanges(cast<InferIntRangeInterface>(op),
                                               in, setRange);
  }
};
} // namespace

void cwise::attachIntRangeModel(OperationName op) {
  op.attachInterface<Model>();
}
