//===- Chain.cpp - Launches that run together, band by band ---------------===//
//
// A slab is one index of a plan's outermost axis.
//
//===----------------------------------------------------------------------===//

#include "Chain.h"
#include "Tuning.h"

#include <algorithm>

using namespace cwrt;
using namespace cwrt::tuning;

static int64_t countSlabs(const Plan &plan) {
  return plan.extents[plan.rank - 1];
}

/// The bytes that each slab adds to what a launch touches.
static double countSlabBytes(const Plan &plan) {
  double total = 0;
  for (const Operand &operand : plan.operands)
    if (operand.strides[plan.rank - 1] != 0)
      total += plan.countBytes(operand, plan.rank - 1);
  return total;
}

/// Whether one slab fits a band, and no output is reduced along the outermost
/// axis.
static bool canRunInBands(const Plan &plan) {
  return plan.count > 0 && plan.windows.empty() &&
         plan.header.sweep == Sweep::None && !plan.hasIota() &&
         countSlabBytes(plan) <= kBandBytes &&
         std::ranges::all_of(plan.outputs(), [&](const Operand &output) {
           return output.strides[plan.rank - 1] != 0;
         });
}

bool cwrt::shouldStartChain(const Plan &plan) {
  return plan.rank > 1 && plan.count > kBandBytes &&
         plan.count / countSlabs(plan) >= kMinSlabPoints &&
         countSlabBytes(plan) * double(countSlabs(plan)) >=
             kMinBands * kBandBytes &&
         plan.accumulates() && canRunInBands(plan);
}

namespace {
/// The addresses from an operand's lowest element to the end of its highest.
struct Range {
  /// Spans the innermost `rank` axes.
  Range(const Plan &plan, const Operand &operand, int rank)
      : low(reinterpret_cast<intptr_t>(operand.data)),
        high(low + operand.bytes) {
    for (int axis = 0; axis < rank; ++axis)
      (operand.strides[axis] < 0 ? low : high) +=
          (plan.extents[axis] - 1) * operand.strides[axis];
  }

  intptr_t low, high;
};
} // namespace

/// Whether no slab of one operand shares memory with a different slab of the
/// other.
static bool overlapOnlyWithinSlabs(const Plan &lhs, const Operand &x,
                                   const Plan &rhs, const Operand &y) {
  Range allOfX(lhs, x, lhs.rank), allOfY(rhs, y, rhs.rank);
  if (allOfX.high <= allOfY.low || allOfY.high <= allOfX.low)
    return true;
  Range slabOfX(lhs, x, lhs.rank - 1), slabOfY(rhs, y, rhs.rank - 1);
  int64_t stride = x.strides[lhs.rank - 1];
  return stride == y.strides[rhs.rank - 1] &&
         std::max(slabOfX.high, slabOfY.high) -
                 std::min(slabOfX.low, slabOfY.low) <=
             std::abs(stride);
}

static bool writesOnlyWithinSlabs(const Plan &writer, const Plan &other) {
  for (const Operand &output : writer.outputs())
    for (const Operand &operand : other.operands)
      if (!overlapOnlyWithinSlabs(writer, output, other, operand))
        return false;
  return true;
}

bool cwrt::canJoinChain(std::span<const OwningPlan> chain, const Plan &plan) {
  return chain.size() < kMaxChainedLaunches && canRunInBands(plan) &&
         std::ranges::all_of(
             chain,
             [&](const Plan &earlier) {
               return countSlabs(earlier) == countSlabs(plan) &&
                      writesOnlyWithinSlabs(earlier, plan) &&
                      writesOnlyWithinSlabs(plan, earlier);
             });
}

Bands::Bands(std::span<const OwningPlan> chain) {
  double slabBytes = 0;
  for (const Plan &plan : chain)
    slabBytes = std::max(slabBytes, countSlabBytes(plan));
  slabs = int64_t(kBandBytes / slabBytes);
  // The last band takes the leftover slabs. As a short band of their own, they
  // would get another schedule, and be summed in another order.
  count = std::max<int64_t>(countSlabs(chain.front()) / slabs, 1);
}

Plan Bands::slice(const Plan &plan, int64_t band) const {
  int64_t first = band * slabs;
  return plan.sliceOutermost(first, band == count - 1 ? countSlabs(plan) - first
                                                      : slabs);
}
