//===- Chain.h - Launches that run together, band by band -------*- C++ -*-===//
//
// No kernel can both reduce a row and use the result, so a softmax or a norm is
// several launches over the same rows. If each launch finished before the next
// began, all of them would wait for memory. A chain instead cuts their
// outermost axis into bands, and runs every launch on one band while that band
// is in cache.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHAIN_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHAIN_H

#include "Runtime/Plan/Plan.h"

namespace cwrt {

/// Whether `plan` should wait for later launches to join it.
bool shouldStartChain(const Plan &plan);

/// Whether running `plan` band by band along with `chain` gives the same result
/// as running it afterwards.
bool canJoinChain(std::span<const OwningPlan> chain, const Plan &plan);

/// How the outermost axis of a chain is cut.
struct Bands {
  explicit Bands(std::span<const OwningPlan> chain);

  /// The part of one of the chain's plans that lies in a band.
  Plan slice(const Plan &plan, int64_t band) const;

  int64_t count;
  /// The slabs of the outermost axis in a band. The last also takes the rest.
  int64_t slabs;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHAIN_H
