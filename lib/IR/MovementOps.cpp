//===- MovementOps.cpp - Ops that move elements ---------------------------===//

#include "cwise/IR/MovementOps.h"
#include "AttributeNames.h"
#include "Syntax.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::cwise;

static LogicalResult verifyUpdates(Operation *op, Value dest, Value updates) {
  Type wanted = getElementTypeOrSelf(dest);
  if (getElementTypeOrSelf(updates) != wanted)
    return op->emitOpError()
           << "needs updates of " << wanted << ", but has "
           << getElementTypeOrSelf(updates) << "; convert them with cwise.cast";
  return success();
}

#define GET_OP_CLASSES
#include "cwise/IR/MovementOps.cpp.inc"

void CwiseDialect::registerMovementOps() {
  addOperations<
#define GET_OP_LIST
#include "cwise/IR/MovementOps.cpp.inc"
      >();
}

FailureOr<Alignment> IotaOp::align(ArrayRef<int64_t> ranks,
                                   ErrorEmitter emitError) {
  return alignAlongAxis(ranks[0], int64_t(getAxis()), emitError);
}

FailureOr<Alignment> BroadcastToOp::align(ArrayRef<int64_t> ranks,
                                          ErrorEmitter emitError) {
  FailureOr<Alignment> alignment =
      getMode()
          .value_or(NumpyModeAttr::get(getContext()))
          .align(ranks, emitError);
  if (failed(alignment))
    return failure();
  if (alignment->rank != ranks[0]) {
    if (emitError)
      emitError() << "cannot broadcast rank " << ranks[1]
                  << " to the lower rank " << ranks[0];
    return failure();
  }
  alignment->operands[0].fit = Fit::Exact;
  if (alignment->operands[1].fit == Fit::Mutual)
    alignment->operands[1].fit = Fit::Inward;
  alignment->complaint = "cannot fill {0} with {1}";
  return alignment;
}

OpFoldResult BroadcastToOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType() && resultIsShapedLike(*this, 1))
    return getInput();
  return {};
}

FailureOr<Alignment> GatherOp::align(ArrayRef<int64_t> ranks,
                                     ErrorEmitter emitError) {
  return alignGather(ranks, int64_t(getAxis()), emitError);
}

static LogicalResult verifyAxis(Operation *op, uint64_t axis) {
  auto type = cast<RankedTensorType>(op->getOperand(0).getType());
  if (type.getRank() > kMaxRank || type.getEncoding())
    return op->emitOpError() << "needs a tensor of rank at most " << kMaxRank
                             << " without an encoding, but has " << type;
  if (failed(verifyAttributeNames(op)))
    return failure();
  return alignAlongAxis(type.getRank(), int64_t(axis),
                        [&] { return op->emitOpError(); });
}

LogicalResult RollOp::verify() { return verifyAxis(*this, getAxis()); }

OpFoldResult RollOp::fold(FoldAdaptor) {
  if (matchPattern(getShift(), m_Zero()) ||
      getType().getDimSize(getAxis()) == 1)
    return getInput();
  return {};
}

LogicalResult PadOp::verify() {
  if (failed(verifyAxis(*this, getAxis())))
    return failure();
  if (getBoundary() == Boundary::Zero)
    return emitOpError() << "pads with elements; use tensor.pad for zeros";
  SmallVector<int64_t> shape(getInput().getType().getShape());
  shape[getAxis()] = ShapedType::kDynamic;
  if (failed(verifyCompatibleShape(shape, getType().getShape())))
    return emitOpError() << "changes another axis than " << getAxis()
                         << " in going from " << getInput().getType() << " to "
                         << getType();
  return success();
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  if (matchPattern(getLow(), m_Zero()) && matchPattern(getHigh(), m_Zero()) &&
      getInput().getType() == getType())
    return getInput();
  return {};
}
