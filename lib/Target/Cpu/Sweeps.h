//===- Sweeps.h - The functions that scan and scatter -----------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_SWEEPS_H
#define CWISE_LIB_TARGET_CPU_SWEEPS_H

#include "WordBuilder.h"
#include "cwise/Target/CpuArch.h"

namespace mlir::cwise {

/// Defines the `cwrt::Kernel::sweepEntry` that takes the terms of `kernel`.
/// Returns null for a sweep that needs none.
FlatSymbolRefAttr defineSweep(WordBuilder &builder, cwl::KernelOp kernel,
                              cwl::SweepAttr sweep, const CpuArch &processor);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_SWEEPS_H
