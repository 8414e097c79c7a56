//===- TensorOps.cpp - Constants, reductions, scans -----------------------===//

#include "cwise/IR/TensorOps.h"
#include "AttributeNames.h"
#include "Laws.h"
#include "Syntax.h"
#include "cwise/IR/ShapeAnalysis.h"

using namespace mlir;
using namespace mlir::cwise;

static OpFoldResult foldReduction(Operation *op, Attribute constant) {
  if (DenseElementsAttr result =
          reduceConstant(cast<ReductionOp>(op), constant))
    return result;
  // A reduction over nothing but 1s is its input. A float extremum stays, since
  // a NaN takes no gradient from it, but would from the input.
  Value input = op->getOperand(0);
  if (cast<ReductionOp>(op).getReduction()->isIdempotent() &&
      isa<FloatType>(getElementTypeOrSelf(input)))
    return {};
  if (input.getType() == op->getResult(0).getType() &&
      resultIsShapedLike(cast<AlignedOp>(op), 0))
    return input;
  return {};
}

static bool hasUnitAxis(Operation *op, uint64_t axis) {
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  return type && type.getDimSize(axis) == 1 && hasProvenShapes(op);
}

/// The only element of an axis is at position 0.
static OpFoldResult foldPosition(Operation *op, uint64_t axis) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!type.hasStaticShape() || !hasUnitAxis(op, axis))
    return {};
  return Builder(op).getZeroAttr(type);
}

/// A scan over one element is its input, with the exception of `foldReduction`.
static OpFoldResult foldScan(ScanOp op) {
  Value input = op->getOperand(0);
  if (Reduction::lookup(op.getContext(), op.getReductionName())
          ->isIdempotent() &&
      isa<FloatType>(getElementTypeOrSelf(input)))
    return {};
  if (input.getType() == op->getResult(0).getType() &&
      hasUnitAxis(op, op.getAxis()))
    return input;
  return {};
}

#define GET_OP_CLASSES
#include "cwise/IR/TensorOps.cpp.inc"

void CwiseDialect::registerTensorOps() {
  addOperations<
#define GET_OP_LIST
#include "cwise/IR/TensorOps.cpp.inc"
      >();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::verify() {
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(getValue()))
    return emitOpError() << "needs a dense or dense_resource value";
  return verifyAttributeNames(*this);
}

const Reduction *SumToOp::getReduction() { return ReduceSumOp::getReduction(); }

FailureOr<Alignment> SumToOp::align(ArrayRef<int64_t> ranks,
                                    ErrorEmitter emitError) {
  return alignSumTo(ranks[0], ranks[1], emitError);
}

OpFoldResult SumToOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType() &&
      shareShapeSource(getInput(), getLike()))
    return getInput();
  return foldReduction(*this, /*constant=*/{});
}
