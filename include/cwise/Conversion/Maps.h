//===- Maps.h - The linalg.generic ops that cwise makes ---------*- C++ -*-===//

#ifndef CWISE_CONVERSION_MAPS_H
#define CWISE_CONVERSION_MAPS_H

#include "cwise/IR/Views.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::cwise {

/// An input of a map. `axes` has, for each axis of the tensor, the loop that
/// indexes it, or `kUnitAxis` if its index is always 0.
struct MapInput {
  Value tensor;
  SmallVector<int64_t> axes;
};

using MapBody = function_ref<SmallVector<Value>(OpBuilder &, ValueRange)>;

/// Builds a parallel generic over `sizes`, marked with `cwl::kMapAttr`, with
/// one result of that shape for each value that `body` returns.
linalg::GenericOp createMap(OpBuilder &builder, Location loc,
                            ArrayRef<OpFoldResult> sizes,
                            ArrayRef<MapInput> inputs, TypeRange elementTypes,
                            MapBody body);

/// Returns a tensor of `size` bools, which are true where a `cwl.window` with
/// these operands is inside its source.
Value createInsideMask(OpBuilder &builder, Location loc, Value extent,
                       Value offset, Value size, Value step);

/// Returns `op` if it is a map as `createMap` makes them, and otherwise null.
linalg::GenericOp asMap(Operation *op);
SmallVector<OpFoldResult> getMapSizes(linalg::GenericOp map);
MapInput getMapInput(linalg::GenericOp map, unsigned index);

} // namespace mlir::cwise

#endif // CWISE_CONVERSION_MAPS_H
