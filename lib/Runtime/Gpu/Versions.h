//===- Versions.h - Which function of a GPU kernel suits a plan -*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_GPU_VERSIONS_H
#define CWISE_LIB_RUNTIME_GPU_VERSIONS_H

#include "Runtime/Plan/Plan.h"
#include "cwise/Abi/GpuParameters.h"

namespace cwrt {

inline const GpuFunction &getFunction(const Plan &plan, GpuVersion version) {
  return plan.kernel->gpuFunctions[size_t(version)];
}
inline bool hasVersion(const Plan &plan, GpuVersion version) {
  return getFunction(plan, version).entry;
}
const char *getName(GpuVersion version);

/// Whether each index and each offset of the plan fits 32 bits.
bool fitsIndex32(const Plan &plan);

/// Chooses the quickest version that can run `plan`. `accesses` has an entry
/// for each operand, which this refines unless it is `Accumulate` or `Skip`.
/// For tiles, it also moves the two tiled axes to the front.
GpuVersion chooseVersion(Plan &plan, std::span<Access> accesses);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_GPU_VERSIONS_H
