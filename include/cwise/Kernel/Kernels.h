//===- Kernels.h - What every back end does with kernels --------*- C++ -*-===//

#ifndef CWISE_KERNEL_KERNELS_H
#define CWISE_KERNEL_KERNELS_H

#include "cwise/Kernel/Ops.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::cwise::cwl {

/// Returns the work of a scalar body, in simple instructions.
int64_t estimateCost(Region &body);

/// Calls `compile` with each kernel and a launch of it, and then erases the
/// kernel. `compile` must call `createCode`.
void replaceKernels(ModuleOp module,
                    function_ref<void(KernelOp, LaunchOp)> compile);

/// Returns how many words hold uniforms of these types, and how many of those
/// are pointers. `cwrt::KernelHeader::uniforms` has the layout.
int64_t countWords(TypeRange uniforms, bool hasChecks);
int64_t countPointers(TypeRange uniforms, bool hasChecks);

/// Creates the `cwl.code` for `kernel` in the builder's module, with the
/// attributes that all targets share, and each `cwl.reducer` that it needs.
/// `launch` is null for a kernel that only the runtime launches.
CodeOp createCode(OpBuilder &builder, KernelOp kernel, LaunchOp launch,
                  int64_t rank, int64_t lanes);

} // namespace mlir::cwise::cwl

#endif // CWISE_KERNEL_KERNELS_H
