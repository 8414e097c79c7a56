//===- Loops.h - How an op can be cut into pieces ---------------*- C++ -*-===//

#ifndef CWISE_LIB_INTERFACES_LOOPS_H
#define CWISE_LIB_INTERFACES_LOOPS_H

#include "cwise/IR/ShapeAnalysis.h"

namespace mlir::cwise {

/// An op as a nest of loops, one of which each axis of its tensors follows.
struct Loops {
  enum class Kind : uint8_t {
    /// Each trip is independent of the others.
    Parallel,
    /// The trips are combined by the op's reduction.
    Reduction,
    /// The op needs all trips at once.
    Whole,
  };
  struct Axis {
    int64_t loop;
    /// Whether its extent may be 1 at run time although the loop's is not.
    bool mayStretch = false;
  };

  /// Fails unless all tensors are ranked and their shapes may fit.
  static FailureOr<Loops> of(Operation *op);

  SmallVector<Kind> kinds;
  /// An axis that is known to stretch has a loop of its own, which is `Whole`.
  SmallVector<SmallVector<Axis>> operands;
  /// The loop of each axis of the result.
  SmallVector<int64_t> result;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_INTERFACES_LOOPS_H
