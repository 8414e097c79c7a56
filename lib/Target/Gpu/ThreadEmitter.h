//===- ThreadEmitter.h - The expressions of one GPU thread ------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_THREADEMITTER_H
#define CWISE_LIB_TARGET_GPU_THREADEMITTER_H

#include "cwise/Abi/GpuParameters.h"
#include "cwise/Vectorize/Widen.h"

namespace mlir::cwise {

using GpuParameters = cwrt::GpuParameters<Expr>;

/// Emits the scalars, the vectors of `lanes` and the control flow of one
/// thread.
class ThreadEmitter {
public:
  using Values = ControlFlowBuilder::Values;

  ThreadEmitter(OpBuilder &builder, Location loc, int64_t lanes)
      : builder(builder), loc(loc), lanes(lanes), flow(builder, loc),
        scalar(builder, loc, builder.getI1Type()),
        vector(builder, loc, VectorType::get(lanes, builder.getI1Type())) {}

  Expr splat(Expr x);
  Expr getLane(Expr x, int64_t lane);
  Expr gatherLanes(function_ref<Expr(int64_t)> getLane);
  /// Returns the vector `first`, `first` + 1, and so on.
  Expr countFrom(Expr first);

  /// Returns the quotient and the remainder, computed by a multiplication.
  std::pair<Expr, Expr> divide(Expr n, const GpuParameters::Divisor &by);
  /// Splits a flat index into its coordinates, innermost first.
  SmallVector<Expr> getCoordinates(Expr flat,
                                   const GpuParameters::FlatIndex &index);

  /// `ControlFlowBuilder::forLoop`, on expressions.
  Values repeat(Expr begin, Expr end, Term step, ValueRange initial,
                function_ref<Values(Expr, ValueRange)> body);

  OpBuilder &builder;
  Location loc;
  int64_t lanes;
  ControlFlowBuilder flow;
  ArithEmitter scalar;
  ArithEmitter vector;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_THREADEMITTER_H
