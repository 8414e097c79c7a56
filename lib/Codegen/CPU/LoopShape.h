//===- LoopShape.h - The choices behind a kernel's loops --------*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_LOOPSHAPE_H
#define CWISE_LIB_CODEGEN_CPU_LOOPSHAPE_H

#include "Shuffles.h"
#include "cwise/Low/Low.h"

namespace mlir::cwise {

struct LoopShape {
  LoopShape(low::KernelOp kernel, low::LaunchOp launch,
            const CpuTarget &target);

  struct Input {
    std::optional<Shuffler> shuffler;
    /// Whether it lacks the last axis, and so usually stretches along rows.
    bool isColumn;
    /// An input that lacks any axis is small beside the rest, and soon cached.
    bool isPrefetched;
  };

  const CpuTarget &target;
  int64_t rank;
  /// Whether the body is built several times, each fit for one use. That pays
  /// where rows can be short, and a long body would take too long to compile.
  bool hasVariants;
  /// Then it has a variant for usual inputs, or one for each direction of its
  /// one reduction, or neither.
  bool hasUsualVariant = false, hasDirections = false;
  /// As a sum of bytes has, whose loads then fill little of a register.
  bool hasNarrowTerms;
  /// As in a `cwrt::KernelHeader`.
  int64_t lanes, tailLanes, rowsAbreast = 1;
  SmallVector<Input> inputs;
  int64_t prefetchBytes;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_LOOPSHAPE_H
