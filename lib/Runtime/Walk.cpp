//===- Walk.cpp - How operands move along a plan's inner axes -------------===//

#include "Walk.h"
#include "Reducer.h"

#include <algorithm>

using namespace cwrt;

/// Up to this many elements, a tile for each plane costs more than its work.
static constexpr int64_t kSmallPlane = 2048;
/// A vector of larger blocks would crowd the near caches.
static constexpr int64_t kMaxBlock = 512;
/// From this many elements on, even a row of bytes is quicker to walk.
static constexpr int64_t kMaxTransposedRow = 32;
/// And from this many bytes on, if the kernel takes rows abreast.
static constexpr int64_t kMinAbreastBytes = 32;
/// With fewer vectors of blocks, turning them over does not pay.
static constexpr int64_t kMinBlockVectors = 4;

bool cwrt::reducesOnly(const Plan &plan, int axis) {
  return std::ranges::all_of(plan.outputs(), [&](const Operand &output) {
    auto strides = std::span(output.strides).first(plan.rank);
    return !plan.accumulates(output) ||
           (strides[axis] == 0 && std::ranges::count(strides, 0) == 1);
  });
}

bool cwrt::canLayer(const Plan &plan, int axis) {
  return plan.header.cost < kCheapCost &&
         std::ranges::all_of(
             plan.outputs(),
             [&](const Operand &output) {
               return !output.isReduced() || output.strides[axis] == 0;
             });
}

Walk::Walk(const Plan &plan)
    : hasSmallPlanes(plan.rank > 2 &&
                     plan.extents[0] * plan.extents[1] <= kSmallPlane),
      hasDenseOutputs(std::ranges::all_of(plan.outputs(), [](const Operand &x) {
        return x.strides[0] == x.bytes;
      })) {
  bool hasColumn = false;
  for (const Operand &operand : plan.operands) {
    int64_t stride = operand.strides[0];
    int64_t next = plan.rank > 1 ? operand.strides[1] : 0;
    hasColumn |= stride == 0 && (next != 0 || operand.isReduced());
    if (plan.accumulates(operand)) {
      accumulates = true;
      keepsRow |= stride != 0;
      keepsPlane |= stride != 0 && next != 0;
    } else if (operand.hasOddStride()) {
      hasOddStride = true;
      isTransposed |= next != 0 && std::abs(next) < std::abs(stride);
    }
  }
  bool joinsRows = accumulates && plan.rank > 1;
  joinsFewRows = joinsRows && plan.extents[1] <= kMaxTerms && hasDenseOutputs &&
                 reducesOnly(plan, 1) && !plan.isInPlace();
  canLayerRows = joinsRows && !hasColumn && canLayer(plan, 1);
}

/// Whether a transposition takes less time than the kernel would spend on
/// starting each row, and on its tail and its total.
static bool hasShortRows(const Plan &plan, bool isReducedAlong) {
  int64_t length = plan.extents[0];
  int64_t bytes = 0;
  for (const Operand &input : plan.inputs())
    bytes = std::max(bytes, length * input.bytes);
  if (!isReducedAlong)
    return length < plan.header.tailLanes || bytes < kRegisterBytes;
  if (plan.header.rowsAbreast > 1 && length >= plan.header.tailLanes &&
      bytes >= kMinAbreastBytes)
    return false;
  bool hasOverlap = length % plan.header.tailLanes != 0;
  return length < kMaxTransposedRow &&
         bytes < kLineBytes + (hasOverlap ? kRegisterBytes : 0);
}

int cwrt::chooseLaneAxis(const Plan &plan) {
  auto accumulates = [&](const Operand &x) { return plan.accumulates(x); };
  if (!std::ranges::all_of(plan.outputs(), accumulates) || plan.isInPlace())
    return 0;
  for (int axis = 1; axis < std::min(plan.rank, 3); ++axis)
    if (reducesOnly(plan, axis - 1) && plan.extents[axis - 1] <= kMaxTerms &&
        countElements(Box(plan.extents.data(), axis)) <= kMaxBlock &&
        plan.extents[axis] >= kMinBlockVectors * plan.header.lanes &&
        hasShortRows(plan, /*isReducedAlong=*/axis == 1))
      return axis;
  return 0;
}
