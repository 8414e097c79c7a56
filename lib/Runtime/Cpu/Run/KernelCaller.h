//===- KernelCaller.h - Calling a kernel over planes of rows ----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_KERNELCALLER_H
#define CWISE_LIB_RUNTIME_CPU_RUN_KERNELCALLER_H

#include "Run.h"

#include <optional>

namespace cwrt {

/// Keeps to the rules of `CpuFunction` on initial values, layers and alignment,
/// so that its user only has to set `pointers`. In `pointers`, `layerStride` is
/// the stride from one plane to the next. Reduced outputs are overwritten, not
/// added to.
class KernelCaller {
public:
  /// If `isNonTemporal`, stores outside `scratch` bypass the caches where they
  /// can be aligned, and `leadingInput` is prefetched.
  KernelCaller(const Plan &plan, bool isNonTemporal,
               std::optional<size_t> leadingInput,
               std::span<const char> scratch);
  KernelCaller(const KernelCaller &) = delete;
  KernelCaller &operator=(const KernelCaller &) = delete;
  ~KernelCaller();

  void run(int64_t planes, int64_t rows, int64_t length);
  /// Like `run`, but all rows of a plane are layers, which the kernel combines
  /// in registers. It changes the strides in `pointers`.
  void runRowsAsLayers(int64_t planes, int64_t rows, int64_t length);
  /// Like `runRowsAsLayers` for one plane of many rows, of which only
  /// `tuning::kLayers` are read side by side.
  void runRowsInFewLayers(int64_t rows, int64_t length);
  /// Moves each pointer on by `count` of one of its strides.
  void advance(int64_t StridedPointer::*stride, int64_t count);

  /// One for each operand.
  std::span<StridedPointer> pointers;
  Prefetches ahead;

private:
  /// Calls `visit(output, pointer, initialValue)` for each reduced output.
  template <typename Visitor>
  void forEachReduced(const Visitor &visit);
  void clearInitialValues();
  uintptr_t getAlignment(int output) const;
  bool isAlignedLike(int output, const StridedPointer &model) const;
  /// The kernel's `nonTemporal`. `isSkewed` says that some row of the first
  /// output does not start aligned.
  int64_t findNonTemporalOutputs(int64_t length, bool isSkewed) const;
  void call(int64_t layers, int64_t rows, int64_t length);

  const Plan &plan;
  bool isNonTemporal;
  std::optional<size_t> leadingInput;
  std::span<const char> scratch;
  /// One for each reduced output. They follow `pointers` in memory.
  std::span<StridedPointer> initialValues;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_KERNELCALLER_H
