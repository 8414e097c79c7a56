//===- ValueBounds.cpp - A result's sizes, from its operands' -------------===//

#include "Attach.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::cwise;

static void boundAligned(AlignedOp op, int64_t axis,
                         ValueBoundsConstraintSet &constraints) {
  FailureOr<Alignment> alignment = getAlignment(op);
  if (failed(alignment))
    return;
  ShapeAnalysis analysis(/*budget=*/0);
  ShapeSolution solution = analysis.solve(op, *alignment);
  if (solution.conflict)
    return;
  // There is a result only once the checks have passed.
  analysis.extents.assume(solution);
  Value result = op->getResult(0);
  Extent extent = solution.result[axis];
  if (int64_t size = analysis.extents.getSize(extent);
      ShapedType::isStatic(size))
    return constraints.bound(result)[axis] == size;
  for (Value operand : op->getOperands())
    for (auto [own, other] : llvm::enumerate(analysis.getShape(operand)))
      if (analysis.extents.areEqual(extent, other))
        constraints.bound(result)[axis] == constraints.getExpr(operand, own);
}

namespace {
struct Model
    : ValueBoundsOpInterface::ExternalModel<Model,
                                            ReifyRankedShapedTypeOpInterface> {
  void
  populateBoundsForShapedValueDim(Operation *op, Value result, int64_t axis,
                                  ValueBoundsConstraintSet &constraints) const {
    if (auto aligned = dyn_cast<AlignedOp>(op))
      return boundAligned(aligned, axis, constraints);
    AffineExpr size = constraints.getExpr(op->getOperand(0), axis);
    if (auto pad = dyn_cast<PadOp>(op); pad && int64_t(pad.getAxis()) == axis)
      size = size + constraints.getExpr(pad.getLow()) +
             constraints.getExpr(pad.getHigh());
    constraints.bound(result)[axis] == size;
  }
};
} // namespace

void cwise::attachValueBoundsModel(OperationName op) {
  op.attachInterface<Model>();
}
