//===- Fold.cpp - Constants, laws and identities of elementwise ops -------===//
//
// Every fold here holds for all values, NaN, infinity and -0 included, keeps
// the gradient, and applies only where no shape error can be lost.
//
//===----------------------------------------------------------------------===//

#include "Laws.h"
#include "cwise/IR/ConstantEvaluator.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::cwise;

/// The element of `operand` that lies at `position` in the op's index space.
static TypedAttr elementAt(DenseElementsAttr operand,
                           const Placement &placement,
                           ArrayRef<int64_t> position) {
  int64_t index = 0;
  if (!operand.isSplat())
    for (auto [along, size] :
         llvm::zip(placement.axes, operand.getType().getShape()))
      index = index * size + (size == 1 ? 0 : position[along]);
  return getElement(operand, index);
}

static OpFoldResult foldConstants(ElementwiseOp op,
                                  ArrayRef<Attribute> attributes) {
  SmallVector<DenseElementsAttr, 3> operands;
  for (Attribute attribute : attributes)
    if (!operands.emplace_back(
            dyn_cast_if_present<DenseElementsAttr>(attribute)))
      return {};
  auto type = cast<TensorType>(op->getResult(0).getType());
  if (!type.hasStaticShape())
    return {};

  std::optional<int64_t> count = 1;
  for (int64_t size : type.getShape())
    count = count ? llvm::checkedMul(*count, size) : count;
  if (count > 0 &&
      llvm::all_of(operands, [](auto operand) { return operand.isSplat(); }))
    count = 1;
  FailureOr<Alignment> alignment = getAlignment(op);
  if (!count || *count > kMaxFoldedElements || failed(alignment))
    return {};

  ConstantEvaluator evaluator;
  SmallVector<Attribute> values;
  for (int64_t index : llvm::seq(*count)) {
    SmallVector<int64_t> position =
        delinearize(index, computeStrides(type.getShape()));
    SmallVector<Expr, 3> in;
    for (auto [operand, placement] : llvm::zip(operands, alignment->operands))
      in.push_back(evaluator.constant(elementAt(operand, placement, position)));
    OpFoldResult value = op.evaluate(in).getHandle();
    if (!value)
      return {};
    values.push_back(cast<Attribute>(value));
  }
  return getElements(type, values);
}

/// Operand `index` in place of a result that is known to hold its values.
static OpFoldResult forward(Operation *op, unsigned index) {
  Value operand = op->getOperand(index);
  if (operand.getType() == op->getResult(0).getType() &&
      (op->getNumOperands() == 1 ||
       resultIsShapedLike(cast<AlignedOp>(op), index)))
    return operand;
  return {};
}

static OpFoldResult foldUnaryLaws(Operation *op, bool onIntegers) {
  Operation *inner = op->getOperand(0).getDefiningOp();
  if (op->hasTrait<trait::Rounding>() &&
      (onIntegers || (inner && inner->hasTrait<trait::Rounding>())))
    return forward(op, 0);
  if (isa<RealOp, ImagOp>(op) && isa_and_present<ComplexOp>(inner) &&
      inner->getOperand(isa<ImagOp>(op)).getType() ==
          op->getResult(0).getType())
    return hasProvenShapes(inner) ? inner->getOperand(isa<ImagOp>(op))
                                  : Value();
  if (!inner || inner->getName() != op->getName())
    return {};
  if (op->hasTrait<trait::Idempotence>() &&
      !isa<ComplexType>(getElementTypeOrSelf(op->getOperand(0))))
    return forward(op, 0);
  if (op->hasTrait<trait::SelfInverse>() && forward(op, 0))
    return forward(inner, 0);
  return {};
}

static OpFoldResult foldBinaryLaws(Operation *op, ArrayRef<Attribute> operands,
                                   bool onIntegers) {
  if (hasLaw<trait::RightNeutral>(op, operands[1]))
    return forward(op, 0);
  if (hasLaw<trait::LeftNeutral>(op, operands[0]) ||
      isa<CopyOp, BroadcastCopyOp>(op))
    return forward(op, 1);
  if (op->getOperand(0) == op->getOperand(1) &&
      (op->hasTrait<trait::Idempotence>() ||
       (onIntegers && op->hasTrait<trait::IntegerIdempotence>())))
    return forward(op, 0);
  return {};
}

OpFoldResult cwise::foldElementwise(Operation *op,
                                    ArrayRef<Attribute> operands) {
  if (OpFoldResult constant = foldConstants(cast<ElementwiseOp>(op), operands))
    return constant;
  bool onIntegers = isa<IntegerType>(getElementTypeOrSelf(op->getOperand(0)));
  if (operands.size() == 1)
    return foldUnaryLaws(op, onIntegers);
  if (operands.size() == 2)
    return foldBinaryLaws(op, operands, onIntegers);
  return {};
}

/// Whether every value survives a cast to `other` and back.
static bool survives(Type type, Type other) {
  if (isa<ComplexType>(other))
    return survives(getPartType(type), getPartType(other));
  if (isa<ComplexType>(type))
    return false;
  auto floating = dyn_cast<FloatType>(other);
  if (auto own = dyn_cast<FloatType>(type))
    return floating && APFloat::isRepresentableBy(own.getFloatSemantics(),
                                                  floating.getFloatSemantics());
  return type.getIntOrFloatBitWidth() <= (floating
                                              ? floating.getFPMantissaWidth()
                                              : other.getIntOrFloatBitWidth());
}

OpFoldResult CastOp::fold(FoldAdaptor) {
  auto inner = getOperand().getDefiningOp<CastOp>();
  if (inner && inner.getOperand().getType() == getType() &&
      hasProvenShapes(inner) &&
      survives(inferElementType(), inner.inferElementType()))
    return inner.getOperand();
  return forward(*this, 0);
}

static OpFoldResult foldSelect(Operation *op, ArrayRef<Attribute> operands) {
  Attribute condition = operands[0];
  // `forward` sees to it that the result is a bool.
  if (isSplatOf(operands[1], Special::One) &&
      isSplatOf(operands[2], Special::Zero))
    if (OpFoldResult same = forward(op, 0))
      return same;
  if (op->getOperand(1) == op->getOperand(2) ||
      isSplatOf(condition, Special::One))
    return forward(op, 1);
  if (isSplatOf(condition, Special::Zero))
    return forward(op, 2);
  return {};
}

OpFoldResult SelectOp::fold(FoldAdaptor adaptor) {
  return foldSelect(*this, adaptor.getOperands());
}

OpFoldResult BroadcastSelectOp::fold(FoldAdaptor adaptor) {
  return foldSelect(*this, adaptor.getOperands());
}
