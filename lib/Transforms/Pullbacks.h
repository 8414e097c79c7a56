//===- Pullbacks.h - The chain rule, one op at a time -----------*- C++ -*-===//

#ifndef CWISE_LIB_TRANSFORMS_PULLBACKS_H
#define CWISE_LIB_TRANSFORMS_PULLBACKS_H

#include "cwise/IR/Interfaces.h"
#include "cwise/Transforms/TensorEmitter.h"

namespace mlir::cwise {

/// One for each operand of an op, and then for each value that its regions use
/// from outside. A null one is zero, and so is any that is left off the end.
using Cotangents = SmallVector<Value>;

LogicalResult reportNoDerivative(Operation *op);

/// Given the cotangent of the one result of `op`, builds those of its operands.
/// It may leave out the ones that are not wanted.
FailureOr<Cotangents> pullBack(OpBuilder &builder, Operation *op,
                               Value cotangent,
                               function_ref<bool(Value)> isWanted);

/// Returns nothing unless `op` only moves elements, and is no `ViewOp`.
std::optional<Cotangents> pullBackMovement(TensorEmitter &emit, Operation *op,
                                           Value cotangent);
FailureOr<Cotangents> pullBackScan(TensorEmitter &emit, ScanOp op,
                                   Value cotangent);

} // namespace mlir::cwise

#endif // CWISE_LIB_TRANSFORMS_PULLBACKS_H
