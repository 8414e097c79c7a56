//===- ThreadMemory.h - How a GPU thread reaches its elements ---*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_GPU_THREADMEMORY_H
#define CWISE_LIB_TARGET_GPU_THREADMEMORY_H

#include "ThreadEmitter.h"

namespace mlir::cwise {

/// Each operand's offset in elements, at one point.
using Place = SmallVector<Expr>;

/// Emits loads and stores of the emitter's lanes, which must be neighbours in
/// memory. The vectors have the operands' lane types.
class ThreadMemory {
public:
  using Values = ThreadEmitter::Values;

  ThreadMemory(ThreadEmitter &emit, const GpuParameters &parameters,
               ArrayRef<Type> types)
      : emit(emit), parameters(parameters), types(types) {}

  /// The place at a value of the kept index, or at its coordinates.
  Place locate(Expr kept);
  Place locate(ArrayRef<Expr> coordinates);
  /// Moves `place` to a value of the reduced index.
  Place advance(Place place, Expr reduced);

  /// Returns the first `count` operands at each of `places`. No load waits for
  /// another, although an input may have `Access::Splat`.
  SmallVector<Values> loadAll(size_t count, ArrayRef<Place> places);
  Value load(size_t operand, Expr offset);
  /// Loads each lane from an offset of its own.
  Value gather(size_t operand, function_ref<Expr(int64_t)> getOffset);
  void store(size_t operand, Expr offset, Value lanes);
  /// Stores the first `count` lanes one by one, `stride` elements apart.
  void scatter(size_t operand, Expr offset, Expr stride, Value lanes,
               int64_t count);

  Value getAddress(size_t operand, Expr offset);
  Expr hasAccess(size_t operand, cwrt::Access access) const;

private:
  /// For each place, the element of a splat and then the vector of any other
  /// input. The one that does not apply may be undefined.
  using Loads = Values;
  /// `isSplat` is null if the input is known to be one, or known not to.
  Loads startLoads(size_t operand, ArrayRef<Place> places, Expr isSplat);
  /// These give the storage type.
  Value finishLoad(size_t operand, Expr element, Expr vector, Expr isSplat);
  Value loadVector(size_t operand, Expr offset);
  Expr loadElement(size_t operand, Expr offset);

  ThreadEmitter &emit;
  const GpuParameters &parameters;
  ArrayRef<Type> types;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_GPU_THREADMEMORY_H
