//===- ShapeEmitter.h - The checks of an op's shapes ------------*- C++ -*-===//

#ifndef CWISE_LIB_CONVERSION_SHAPEEMITTER_H
#define CWISE_LIB_CONVERSION_SHAPEEMITTER_H

#include "cwise/IR/ExtentEmitter.h"

namespace mlir::cwise {

/// Serves the ops of one block, in order, since what a check proves holds only
/// after it.
class ShapeEmitter : public ExtentEmitter {
public:
  explicit ShapeEmitter(OpBuilder &builder)
      : ExtentEmitter(builder, std::numeric_limits<unsigned>::max()) {}

  /// Emits what `solution` leaves to run time. Returns whether it can pass.
  bool checkOperands(AlignedOp op, const Alignment &alignment,
                     const ShapeSolution &solution);
  /// Likewise checks that the result of `op` has the extents written for it.
  bool checkResult(Operation *op, ArrayRef<Extent> shape);

private:
  /// A pattern such as "{}x3", whose fields' values are added to `fields`.
  std::string format(Location loc, ArrayRef<Extent> shape,
                     SmallVectorImpl<Value> &fields);
  void require(Operation *op, ValueRange conditions, const Twine &message,
               ValueRange fields);
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CONVERSION_SHAPEEMITTER_H
