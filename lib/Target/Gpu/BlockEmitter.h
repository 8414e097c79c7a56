//===- BlockEmitter.h - What every kind of GPU function needs ---*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H
#define CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H

#include "ThreadMemory.h"
#include "cwise/Kernel/Kernels.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::cwise {

/// One version of a kernel.
struct FunctionOptions {
  cwrt::GpuVersion version;
  /// See `cwrt::GpuFunctionHeader`.
  int64_t unroll;
  /// See the option of `cwise-map-to-gpu`.
  bool usesOnlyPlainBarriers;
};

/// A reduction on one element type.
struct Combiner {
  Value getIdentity(ThreadEmitter &emit) const;
  Value combine(ThreadEmitter &emit, Value x, Value y) const;
  /// Returns `terms` if `isValid`, and else the identity.
  Value mask(ThreadEmitter &emit, Expr isValid, Value terms) const;
  /// Leaves the combination of all lanes in each.
  Value combineLanes(ThreadEmitter &emit, Value value) const;

  const Reduction *reduction;
  Type type;
};

/// Emits the work of a block of threads into `function`.
struct BlockEmitter {
  using Values = ThreadEmitter::Values;

  /// `types` are those of the inputs and the outputs.
  BlockEmitter(OpBuilder &builder, cwl::KernelOp kernel,
               const cwl::LaunchTraits &traits,
               const cwrt::KernelHeader &header, SmallVector<Type> types,
               FunctionOptions options);

  /// Returns what `body`, the kernel or one of its stages, yields for `inputs`.
  Values compute(cwl::KernelOp body, int64_t lanes, ValueRange inputs);

  /// Returns new shared memory for `count` elements.
  Value allocateShared(Type element, int64_t count);
  /// Likewise, but it is the same on each call. Its user must end with a
  /// barrier.
  Value borrowShared(Type element, int64_t count);
  void writeShared(Value shared, Expr first, Value value);
  Value readShared(Value shared, Expr first, int64_t count);
  /// Puts each thread's vector in `shared` or else in new memory, which it
  /// returns, and waits for all.
  Value share(Value value, Value shared = nullptr);
  void waitForAll();

  /// Combines the values of all threads whose numbers differ only in `bits`.
  /// Each of them gets the same result.
  Value combineThreads(ThreadEmitter &lanes, const Combiner &combiner,
                       Value value, Expr bits);

  OpBuilder &builder;
  Location loc;
  cwl::KernelOp kernel;
  const cwl::LaunchTraits &traits;
  FunctionOptions options;
  GpuParameters parameters;
  SmallVector<Type> types;
  size_t inputCount;
  /// The first of each pair has the version's lanes, and the second has one.
  ThreadEmitter emit, emitPoint;
  ThreadMemory memory, pointMemory;
  gpu::GPUFuncOp function;
  Expr thread, block;

private:
  DenseMap<std::pair<Type, int64_t>, Value> borrowed;
};

/// The threads of a block, in groups that each share one value of the kept
/// index.
struct ThreadGroups {
  explicit ThreadGroups(const BlockEmitter &block);

  /// The number of groups, and this thread's.
  Expr groups, group;
  /// The threads in a group, and which of them this is.
  Expr sharers, turn;
  /// The difference between the numbers of two threads with consecutive turns.
  Expr spacing;
  /// The bits in which the numbers of a group's threads differ.
  Expr bits;
};

/// These emit the body of a function, each for one kind of kernel.
void emitMap(BlockEmitter &block);
void emitTiledMap(BlockEmitter &block);
void emitReduction(BlockEmitter &block);
void emitRows(BlockEmitter &block);
void emitSweep(BlockEmitter &block);

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_BLOCKEMITTER_H
