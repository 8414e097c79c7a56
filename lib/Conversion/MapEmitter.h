//===- MapEmitter.h - What the lowerings to maps share ----------*- C++ -*-===//

#ifndef CWISE_LIB_CONVERSION_MAPEMITTER_H
#define CWISE_LIB_CONVERSION_MAPEMITTER_H

#include "ShapeEmitter.h"
#include "cwise/Conversion/Maps.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/IR/MovementOps.h"

namespace mlir::cwise {

/// Builds the maps of one block, in order. The builder stands before the op
/// that is being lowered.
class MapEmitter {
public:
  using Function = function_ref<Expr(ArithEmitter &, ArrayRef<Expr>)>;

  explicit MapEmitter(MLIRContext *context)
      : builder(context), shapes(builder) {}
  MapEmitter(const MapEmitter &) = delete;

  /// The input that reads `tensor` along the first loops, in order.
  static MapInput whole(Value tensor);
  /// The input that `op` reads its operand by.
  MapInput getInput(AlignedOp op, unsigned index, const Alignment &alignment,
                    const ShapeSolution &solution);
  /// The input that gives the index of `loop`, as an i64.
  MapInput getIota(Location loc, const Shape &space, int64_t loop);

  /// These make a map over `space`, with one result.
  Value mapElements(Location loc, const Shape &space, ArrayRef<MapInput> inputs,
                    Type element, Function function);
  Value convertElements(Location loc, const Shape &space, const MapInput &input,
                        Type element);
  Value fill(Location loc, const Shape &space, SplatElementsAttr splat);
  /// A tensor of `shape` whose every element is that of the rank-0 `scalar`.
  Value spread(Location loc, Value scalar, const Shape &shape);
  /// Reduces the map `terms`, whose elements have a `getReducedType`. `axes`
  /// has the axis of the terms for each of the result's.
  Value reduce(Location loc, StringRef reduction, Value terms,
               ArrayRef<int64_t> axes, const Shape &shape);
  Value createEmpty(Location loc, const Shape &shape, Type element);

  Shape getShape(Value tensor) { return shapes.analysis.getShape(tensor); }
  /// The extent that has this size.
  Extent getExtent(OpFoldResult size) {
    return shapes.analysis.getExtentOfSize(size);
  }
  Value getIndex(Location loc, OpFoldResult index);
  /// An index as an i64, for the body of a map to capture.
  Value toWord(Location loc, Value index);

  void replace(Operation *op, ValueRange values);
  /// Stands in for a result that comes after a check that cannot pass.
  void replaceUnreachable(Operation *op, int64_t rank);
  /// This must come last, because the analysis is keyed by the ops' values.
  void eraseReplaced();

  OpBuilder builder;
  ShapeEmitter shapes;

private:
  /// The rank-0 tensor that all elements of `tensor` equal, if it is known.
  Value getScalar(Value tensor);

  DenseMap<Value, Value> scalars;
  DenseMap<Extent, Value> iotas;
  SmallVector<Operation *> replaced;
};

/// The type in which elements are combined: no bool, and no narrow float.
Type getReducedType(Type element);

/// For an `AlignedOp` that is neither elementwise nor a reduction, once its
/// shapes are checked.
Value lowerMovement(MapEmitter &emit, AlignedOp op, const Alignment &alignment,
                    const ShapeSolution &solution);
void lowerMovement(MapEmitter &emit, RollOp op);
void lowerMovement(MapEmitter &emit, PadOp op);

/// These replace an upstream op by maps where they can. `cwise-insert-checks`
/// must have run. The first takes ops that compute, and the second ones that
/// move elements.
void absorbComputation(MapEmitter &emit, Operation *op);
void absorbMovement(MapEmitter &emit, Operation *op);

} // namespace mlir::cwise

#endif // CWISE_LIB_CONVERSION_MAPEMITTER_H
