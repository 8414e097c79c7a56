//===- ShapeProofs.cpp - Equal shapes, through upstream's ops -------------===//

#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

ShapeAnalysis ShapeAnalysis::forProofs() {
  ShapeAnalysis analysis;
  analysis.isForProofs = true;
  return analysis;
}

/// One extent for all products of the same factors. The first is `candidate`.
Extent ShapeAnalysis::getProduct(Shape factors, Extent candidate) {
  for (Extent &factor : factors)
    factor = extents.getLeader(factor);
  llvm::erase(factors, extents.getStatic(1));
  llvm::sort(factors);
  return products.try_emplace(factors, candidate).first->second;
}

/// Gives an argument and a result of `loop` the shape of their initial value,
/// if every trip keeps it. The proof is by induction: all are assumed to, and
/// those for which the body does not bear that out are dropped until it does.
void ShapeAnalysis::findInvariantShapes(LoopLikeOpInterface loop) {
  auto invariant =
      llvm::filter_to_vector(loop.getRegionIterArgs(), [](Value argument) {
        return isa<RankedTensorType>(argument.getType());
      });
  auto getInitialShape = [&](BlockArgument argument) {
    return getShape(loop.getTiedLoopInit(argument)->get());
  };
  for (BlockArgument argument : invariant) {
    // Both settle what the trials below inherit.
    getInitialShape(argument);
    setShape(argument, extents.getShape(argument));
  }
  for (size_t count = 0; count != invariant.size() && budget > 0;) {
    count = invariant.size();
    // A copy, since what the body's checks prove does not hold outside it.
    budget /= 2;
    ShapeAnalysis trial = *this;
    for (BlockArgument argument : invariant)
      trial.setShape(argument, getInitialShape(argument));
    llvm::erase_if(invariant, [&](BlockArgument argument) {
      Shape yielded =
          trial.getShape(loop.getTiedLoopYieldedValue(argument)->get());
      return !trial.extents.areEqual(yielded, getInitialShape(argument));
    });
    if (count == invariant.size())
      for (BlockArgument argument : invariant)
        setShape(argument, getInitialShape(argument));
  }
}

std::optional<Shape> ShapeAnalysis::proveShape(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  auto loop = dyn_cast_if_present<scf::ForOp>(
      producer ? producer : tensor.getParentBlock()->getParentOp());
  if (loop) {
    Value argument = producer
                         ? loop.getTiedLoopRegionIterArg(cast<OpResult>(tensor))
                         : tensor;
    if (!shapes.contains(argument))
      findInvariantShapes(loop);
    // The result of a loop that changes the shape has none of its arguments'.
    Shape initial =
        getShape(loop.getTiedLoopInit(cast<BlockArgument>(argument))->get());
    if (extents.areEqual(shapes.at(argument), initial))
      return initial;
    return std::nullopt;
  }
  if (!producer)
    return std::nullopt;

  Shape own = extents.getShape(tensor);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(producer)) {
    Shape source = getShape(collapse.getSrc());
    for (auto [extent, group] :
         llvm::zip(own, collapse.getReassociationIndices()))
      extent = getProduct(
          Shape(ArrayRef(source).slice(group.front(), group.size())), extent);
    return own;
  }
  if (auto reshape = dyn_cast<tensor::ReshapeOp>(producer)) {
    if (auto sizes = reshape.getShape().getDefiningOp<tensor::FromElementsOp>())
      return llvm::map_to_vector<4>(sizes.getElements(), [&](Value size) {
        return getExtentOfSize(size);
      });
    return reshapes.try_emplace(reshape.getShape(), own).first->second;
  }
  // With a scalar condition, the arms of an `arith.select` may differ in shape.
  if (producer->hasTrait<OpTrait::Elementwise>() &&
      producer->getNumOperands() > 0 &&
      llvm::all_of(producer->getOperandTypes(),
                   llvm::IsaPred<RankedTensorType>))
    return getShape(producer->getOperand(0));
  return std::nullopt;
}
