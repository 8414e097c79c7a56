//===- Versions.h - Which functions a GPU kernel gets -----------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_VERSIONS_H
#define CWISE_LIB_TARGET_GPU_VERSIONS_H

#include "cwise/Abi/Kernel.h"
#include "cwise/Kernel/Kernels.h"

namespace mlir::cwise {

/// For each `cwrt::GpuVersion`, its unroll, or 0 if it is not built.
using Unrolls = std::array<int64_t, cwrt::kGpuVersions>;

/// Whether one grid runs all boxes of the kernel's windows. A kernel that
/// reduces gets a launch for each box instead.
inline bool takesAllBoxes(cwl::KernelOp kernel,
                          const cwl::LaunchTraits &traits) {
  return traits.hasWindows && !kernel.reduces();
}

Unrolls chooseVersions(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
                       cwl::CodeOp code);

/// The registers that a version is known to fit, if they are few enough to
/// matter.
std::optional<int32_t> estimateRegisters(cwl::KernelOp kernel,
                                         const cwl::LaunchTraits &traits,
                                         cwrt::GpuVersion version);

/// Whether the wide version loads one element of an input for all lanes,
/// without asking. `cwrt::OperandHeader::isPerRow` tells the runtime so.
bool isAlwaysSplat(const cwl::LaunchTraits &traits,
                   const cwl::LaunchTraits::Operand &operand);

inline bool mayBeTransposed(const cwl::LaunchTraits::Operand &input) {
  return llvm::popcount(input.loops) > 1;
}

/// The inputs that `cwrt::GpuVersion::Gathering` loads lane by lane.
SmallVector<int64_t> findGathered(cwl::KernelOp kernel,
                                  const cwl::LaunchTraits &traits);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_VERSIONS_H
