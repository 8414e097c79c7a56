//===- ExtentEmitter.h - Extents as index ops -------------------*- C++ -*-===//

#ifndef CWISE_IR_EXTENTEMITTER_H
#define CWISE_IR_EXTENTEMITTER_H

#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/IR/Builders.h"

namespace mlir::cwise {

/// Computes each extent once, so the builder must only move forward.
class ExtentEmitter {
public:
  /// `budget` is that of the analysis.
  ExtentEmitter(OpBuilder &builder, unsigned budget)
      : analysis(budget), builder(builder) {}

  OpFoldResult getSize(Location loc, Extent extent);
  SmallVector<OpFoldResult> getSizes(Location loc, ArrayRef<Extent> shape);
  Value getValue(Location loc, Extent extent);

  Value areEqual(Location loc, Extent lhs, Extent rhs);
  Value passes(AlignedOp op, const ExtentCheck &check);

  ShapeAnalysis analysis;

protected:
  OpBuilder &builder;

private:
  DenseMap<Extent, Value> values;
};

} // namespace mlir::cwise

#endif // CWISE_IR_EXTENTEMITTER_H
