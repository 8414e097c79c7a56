//===- ShapeAnalysis.h - Shapes of values, through their ops ----*- C++ -*-===//

#ifndef CWISE_IR_SHAPEANALYSIS_H
#define CWISE_IR_SHAPEANALYSIS_H

#include "cwise/IR/Extents.h"
#include "cwise/IR/Interfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::cwise {

/// Fails if an operand is unranked or the ranks do not suit the op.
FailureOr<Alignment> getAlignment(AlignedOp op, ErrorEmitter emitError = {});

/// The shapes of ranked tensors in terms of the values that they come from.
class ShapeAnalysis {
public:
  /// Looks through at most `budget` ops, which keeps a query's cost constant.
  explicit ShapeAnalysis(unsigned budget = 256) : budget(budget) {}
  /// An analysis that proves more extents equal. The origin of an extent may
  /// then be out of scope, so no code may be emitted from it.
  static ShapeAnalysis forProofs();

  Shape getShape(Value tensor);
  void setShape(Value tensor, Shape shape) {
    shapes[tensor] = std::move(shape);
  }
  /// The shape of a `ViewOp` that has this source and map.
  Shape getViewShape(Value source, AffineMap sourceIndexMap);
  /// The extent that an index is, if it is read from a tensor's shape.
  std::optional<Extent> getExtent(Value index);
  /// The extent of an axis that has been given this size.
  Extent getExtentOfSize(OpFoldResult size);
  ShapeSolution solve(AlignedOp op, const Alignment &alignment);

  ExtentTable extents;

private:
  std::optional<Shape> deriveShape(Value tensor);
  // These serve only proofs.
  std::optional<Shape> proveShape(Value tensor);
  Extent getProduct(Shape factors, Extent candidate);
  void findInvariantShapes(LoopLikeOpInterface loop);

  unsigned budget;
  bool isForProofs = false;
  /// Keyed by the sorted factors.
  std::map<Shape, Extent> products;
  /// For the shape operand of each `tensor.reshape`, the shape that it gives.
  DenseMap<Value, Shape> reshapes;
  DenseMap<Value, Shape> shapes;
};

/// Whether `op` cannot fail on its shapes, and operand `index` has the shape of
/// the result: the conditions for replacing the one by the other.
bool resultIsShapedLike(AlignedOp op, unsigned index);

/// How the computation of a value may fail. A rewrite that stops using the
/// value must not lose that error.
enum class Risk : uint8_t { None, OnShapes, OnElements };
Risk findRisk(Value value);

/// Whether two tensors, perhaps unranked, have their shape from one value.
bool shareShapeSource(Value lhs, Value rhs);

/// Whether `loop` provably yields, for its iteration argument `argument`, a
/// ranked tensor of the shape that the argument had.
bool keepsShape(LoopLikeOpInterface loop, BlockArgument argument);

/// `tensor`, from before any casts that only forgot its rank.
Value skipRankErasure(Value tensor);

/// The most precise type of the result, given operands of `operandTypes`.
FailureOr<TensorType> inferResultType(AlignedOp op, TypeRange operandTypes,
                                      ErrorEmitter emitError = {});

/// "2x?x3", or "[]" at rank 0.
std::string formatShape(ArrayRef<int64_t> sizes);

} // namespace mlir::cwise

#endif // CWISE_IR_SHAPEANALYSIS_H
