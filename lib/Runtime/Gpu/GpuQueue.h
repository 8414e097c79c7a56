//===- GpuQueue.h - What the back ends of GPU kernels share -----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_GPU_GPUQUEUE_H
#define CWISE_LIB_RUNTIME_GPU_GPUQUEUE_H

#include "Runtime/Plan/Backend.h"

namespace cwrt {

/// One run of a GPU function.
struct GridLaunch {
  struct Argument {
    /// A 32-bit argument is the low end of the word.
    int64_t word;
    size_t bytes;
    bool isPointer;
  };

  const Kernel &kernel;
  GpuFunction function;
  int64_t blocks;
  std::vector<Argument> arguments;
  /// The pointers among parameters that are passed in memory.
  std::vector<void *> indirectPointers;
};

/// A queue on a GPU, real or emulated. It turns a plan into grids of blocks, as
/// cwise/Abi/GpuParameters.h describes, and leaves starting them to a subclass.
class GpuQueue : public Queue {
public:
  void launch(const Plan &plan) final;

  virtual void launchGrid(const GridLaunch &grid) = 0;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_GPU_GPUQUEUE_H
