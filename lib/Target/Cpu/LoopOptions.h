//===- LoopOptions.h - The choices behind a kernel's loops ------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_LOOPOPTIONS_H
#define CWISE_LIB_TARGET_CPU_LOOPOPTIONS_H

#include "Shuffles.h"
#include "cwise/Kernel/Kernels.h"

namespace mlir::cwise {

struct LoopOptions {
  LoopOptions(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
              const CpuArch &processor);

  struct Input {
    std::optional<Shuffler> shuffler;
    /// Set if the last loop does not index the input, which then usually has
    /// stride 0 along a row.
    bool lacksLastAxis;
    /// Set if no loop indexes it.
    bool isScalar;
    /// Set if the kernel is a stage that reduces rows, and the input is the
    /// same along them.
    bool isPerReducedRow;
  };

  const CpuArch &processor;
  int64_t rank;
  /// Whether the body is built several times, each version fit for one use.
  /// That pays where rows can be short, but a long body would take too long to
  /// compile.
  bool hasVersions;
  /// Whether any input has a `shuffler`.
  bool hasShuffles = false;
  /// Whether the nest has a `NestBuilder::Version::CommonLayout`. Even a long
  /// stage has one, since it keeps what is the same along a row in registers.
  bool hasCommonLayoutVersion = false;
  /// Whether it has a version for each direction of its reductions. They
  /// must then all run the same way.
  bool hasDirectionVersions = false;
  /// Whether the inputs are much narrower than the results, as in a sum of
  /// bytes. Their loads then fill little of a register.
  bool hasSmallTerms;
  /// Whether the kernel is a stage that prefetches the next tile of rows.
  bool prefetchesTiles;
  /// These are described in `cwrt::KernelHeader`.
  int64_t lanes, tailLanes, rowsPerIteration = 1;
  SmallVector<Input> inputs;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_LOOPOPTIONS_H
