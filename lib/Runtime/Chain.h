//===- Chain.h - Launches that take their rows block by block ---*- C++ -*-===//
//
// No kernel can both reduce a row and use the total, so a softmax or a norm is
// several launches over the same rows. If each finished before the next began,
// they would all wait for memory. A chain runs all of them on one block of
// rows, while that is in cache.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CHAIN_H
#define CWISE_LIB_RUNTIME_CHAIN_H

#include "Plan.h"

namespace cwrt {

/// Launches on the CPU that wait. A row is one step of a plan's outermost axis.
class Chain {
public:
  /// Takes a launch, or tells that it should run now, which it then may.
  bool defer(const Plan &plan);
  /// Runs what waits.
  void run();
  bool isEmpty() const { return plans.empty(); }

private:
  bool admits(const Plan &plan) const;

  std::vector<KeptPlan> plans;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CHAIN_H
