//===- BlockEmitter.h - What every kind of GPU function needs ---*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H
#define CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H

#include "ThreadMemory.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::cwise {

/// Emits the work of a block of threads into `function`.
struct BlockEmitter {
  using Values = ThreadEmitter::Values;

  /// `types` are those of the inputs and the outputs.
  BlockEmitter(OpBuilder &builder, cwl::KernelOp kernel,
               const cwrt::KernelHeader &header, SmallVector<Type> types)
      : builder(builder), loc(kernel.getLoc()), kernel(kernel),
        emit(builder, loc, header.lanes), parameters(header),
        types(std::move(types)), inputCount(header.inputs) {}

  /// Loads the inputs, and returns what the kernel yields.
  Values compute(ThreadMemory &memory);
  /// Puts each thread's vector in shared memory, and waits for all.
  Value share(Value value);
  Value readShared(Value shared, Expr first, int64_t count);
  Value toIndex(Expr x);

  OpBuilder &builder;
  Location loc;
  cwl::KernelOp kernel;
  ThreadEmitter emit;
  GpuParameters parameters;
  SmallVector<Type> types;
  size_t inputCount;
  gpu::GPUFuncOp function;
  Expr thread, block;
};

/// Emits the body of a function that sweeps. Each thread has one lane.
void emitSweep(BlockEmitter &emitter, cwl::SweepAttr sweep);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H
