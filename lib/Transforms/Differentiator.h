//===- Differentiator.h - Reverse mode over one block -----------*- C++ -*-===//

#ifndef CWISE_LIB_TRANSFORMS_DIFFERENTIATOR_H
#define CWISE_LIB_TRANSFORMS_DIFFERENTIATOR_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::cwise {

/// Whether a value of this type can have a cotangent.
bool isDifferentiable(Type type);

/// Copies a block, and then builds the adjoints of `variables` from those of
/// the block's results.
class Differentiator {
public:
  /// `callers` are the functions in whose bodies the block lies.
  Differentiator(OpBuilder &builder, SymbolTable &symbols, ValueRange variables,
                 ArrayRef<func::FuncOp> callers)
      : builder(builder), symbols(symbols), callers(callers),
        varying(variables.begin(), variables.end()) {}

  /// Copies `block`, with the bodies of its callees, and returns its results.
  SmallVector<Value> emitForward(Block &block, ValueRange arguments);
  /// Adds `term`, which may be null, to the adjoint of `value`.
  void accumulate(Value value, Value term);
  LogicalResult emitBackward();
  /// Builds zeros if nothing has been added.
  Value getAdjoint(Value value);

private:
  /// An op of the copy, and the functions that it was inlined from.
  struct Step {
    Operation *op;
    SmallVector<func::FuncOp, 2> callers;
  };

  void markVarying(Operation *op);
  void markVaryingTrips(scf::ForOp loop);
  LogicalResult emitBackward(const Step &step);

  // ControlFlowPullbacks.cpp has these.
  LogicalResult pullBackRegions(const Step &step);
  LogicalResult pullBackBranch(const Step &step, ValueRange captured);
  LogicalResult pullBackLoop(const Step &step, ValueRange captured);

  OpBuilder &builder;
  SymbolTable &symbols;
  SmallVector<func::FuncOp, 2> callers;
  SmallVector<Step, 0> steps;
  DenseSet<Value> varying;
  bool memoryVaries = false;
  DenseMap<Value, Value> adjoints;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TRANSFORMS_DIFFERENTIATOR_H
