//===- Run.h - Carrying out a schedule --------------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_RUN_H
#define CWISE_LIB_RUNTIME_CPU_RUN_RUN_H

#include "Runtime/Cpu/Schedule/Schedule.h"
#include "Runtime/Support/Interrupts.h"
#include "cwise/Abi/CpuKernel.h"

namespace cwrt {

/// There is one runner for each kind of `Schedule`. Once `stop` is set, a
/// runner may return with its work unfinished.
void run(const Plan &plan, NoPoints, const StopFlag &stop);
void run(const Plan &plan, DirectCall call, const StopFlag &stop);
void run(const Plan &plan, const TiledLaunch &launch, const StopFlag &stop);
void run(const Plan &plan, const SweptLaunch &launch, const StopFlag &stop);
void run(const Plan &plan, const RowTiles &launch, const StopFlag &stop);
void run(const Plan &plan, const StagedLaunch &launch, const StopFlag &stop);
void run(const Plan &plan, const BoxedLaunch &launch, const StopFlag &stop);
inline void run(const Plan &plan, const Schedule &schedule,
                const StopFlag &stop) {
  std::visit([&](const auto &kind) { run(plan, kind, stop); }, schedule);
}

/// What a kernel prefetches. A prefetch cannot be switched off, so by default
/// it is of memory that is already cached.
struct Prefetches {
  Prefetches() { streams.fill({reinterpret_cast<char *>(this), 0, 0}); }
  Prefetches(const Prefetches &) = delete;

  std::array<StridedPointer, kPrefetchedStreams> streams;
};

/// See `CpuFunction`.
inline void callKernel(const Kernel &kernel, const int64_t *uniforms,
                       const StridedPointer *pointers, int64_t layers,
                       int64_t rows, int64_t length,
                       const Prefetches &ahead = {}, int64_t nonTemporal = 0,
                       char *ends = nullptr) {
  reinterpret_cast<CpuFunction>(const_cast<void *>(kernel.entry))(
      pointers, uniforms, ahead.streams.data(), ends, layers, rows, length,
      nonTemporal);
}

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_RUN_H
