//===- FunctionBuilder.h - A kernel as a gpu.func ---------------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H
#define CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H

#include "cwise/Kernel/Ops.h"
#include "cwise/Target/Gpu/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::cwise {

struct GpuFunction {
  gpu::GPUFuncOp function;
  bool hasParametersInMemory;
};

/// Builds the function that runs `kernel` as `code` and
/// cwise/Abi/GpuParameters.h describe. `launch` is null for a finisher.
GpuFunction buildGpuFunction(OpBuilder &builder, cwl::KernelOp kernel,
                             cwl::LaunchOp launch, cwl::CodeOp code,
                             unsigned indexBits,
                             const MapToGpuPassOptions &options);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H
