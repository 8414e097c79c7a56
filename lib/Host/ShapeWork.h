//===- ShapeWork.h - Computing shapes before any elements -------*- C++ -*-===//

#ifndef CWISE_LIB_HOST_SHAPEWORK_H
#define CWISE_LIB_HOST_SHAPEWORK_H

#include "mlir/IR/Operation.h"

namespace mlir::cwise {

/// Rewrites each `tensor.dim` among `extents` so that it needs no op that
/// computes elements. The values may be erased, so read them from their users.
void traceExtents(ValueRange extents);

/// Whether ops after `op` may rely on its having run: a check, say, or a store.
bool mayGuard(Operation *op);

/// Whether `op` has no effect and touches no element of a large tensor.
bool isShapeArithmetic(Operation *op);

/// Moves shape computations and their checks to the top of `block`, in order.
void hoistShapeWork(Block &block);

} // namespace mlir::cwise

#endif // CWISE_LIB_HOST_SHAPEWORK_H
