//===- FunctionBuilder.h - A kernel as a gpu.func ---------------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H
#define CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H

#include "BlockEmitter.h"

namespace mlir::cwise {

/// Builds one function that runs `kernel` as `code` and
/// cwise/Abi/GpuParameters.h describe.
gpu::GPUFuncOp buildGpuFunction(OpBuilder &builder, cwl::KernelOp kernel,
                                const cwl::LaunchTraits &traits,
                                cwl::CodeOp code, FunctionOptions options);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_FUNCTIONBUILDER_H
