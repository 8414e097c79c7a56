//===- Views.h - Helpers for views and their index maps ---------*- C++ -*-===//

#ifndef CWISE_IR_VIEWS_H
#define CWISE_IR_VIEWS_H

#include "cwise/IR/Interfaces.h"
#include "mlir/IR/AffineMap.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::cwise {

// An axis map is an affine map in which each result is one of the dimensions or
// the constant 0, and no dimension occurs twice. As a list of axes, the same
// map has the position of each dimension, and `kUnitAxis` for each 0.

bool isAxisMap(AffineMap map);
AffineMap getAxisMap(ArrayRef<int64_t> axes, int64_t dimensions,
                     MLIRContext *context);
SmallVector<int64_t> getAxes(AffineMap axisMap);

/// Views `source` as a tensor of `rank` in which its axes are at `places`,
/// which increase. The other axes have extent 1.
Value insertUnitAxes(OpBuilder &builder, Location loc, Value source,
                     ArrayRef<int64_t> places, int64_t rank);

/// Returns the sizes of a slice, without the axes that it drops.
SmallVector<OpFoldResult> getKeptSizes(ArrayRef<OpFoldResult> sizes,
                                       const llvm::SmallBitVector &isDropped);

/// Returns `tensor`, cast to `type` if it has another.
Value castShape(OpBuilder &builder, Value tensor, Type type);

} // namespace mlir::cwise

#endif // CWISE_IR_VIEWS_H
