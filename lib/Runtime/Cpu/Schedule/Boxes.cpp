//===- Boxes.cpp - The schedule of a launch with windows ------------------===//
//
// A window along a short inner axis gives boxes that alternate in memory, such
// as the halves of each row. Run one after another, each would fetch all of
// that memory. So the outer axes are cut into tasks that fit the cache.
//
//===----------------------------------------------------------------------===//

#include "Choices.h"
#include "Tuning.h"

#include <algorithm>

using namespace cwrt;
using namespace cwrt::tuning;

/// Whether a window on `axis` gives boxes that alternate in memory.
static bool spansLittleMemory(const Plan &plan, int axis) {
  return std::ranges::all_of(plan.operands, [&](const Operand &operand) {
    return std::abs(operand.strides[axis]) <=
           kSharedBoxBytes / plan.extents[axis];
  });
}

/// Whether tasks that differ along `axis` have the same boxes, and share no
/// results.
static bool mayCut(const Plan &plan, int axis) {
  auto isReduced = [&](const Operand &output) {
    return output.strides[axis] == 0;
  };
  return !spansLittleMemory(plan, axis) &&
         std::ranges::count(plan.windows, axis, &Window::axis) == 0 &&
         std::ranges::none_of(plan.outputs(), isReduced);
}

BoxedLaunch cwrt::chooseBoxes(const Plan &plan) {
  TaskGrid whole{1, plan.extents};
  if (std::ranges::none_of(plan.windows, [&](const Window &window) {
        return window.axis >= 0 && plan.extents[window.axis] > 1 &&
               spansLittleMemory(plan, window.axis);
      }))
    return {whole};

  std::vector<int> axes;
  for (int axis = 0; axis < plan.rank; ++axis)
    if (mayCut(plan, axis))
      axes.push_back(axis);
  double bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += plan.countBytes(operand, plan.rank);
  double taskBytes = std::min(kMaxBoxTaskBytes, bytes / kMinBoxTasks);
  if (taskBytes < kMinBoxTaskBytes)
    return {whole};

  TaskGrid tasks = whole;
  while (bytes > taskBytes && !axes.empty()) {
    auto outermost = std::ranges::max_element(axes, [&](int axis, int other) {
      return plan.belongsInside(axis, other);
    });
    int axis = *outermost;
    axes.erase(outermost);
    double slabBytes = bytes / double(plan.extents[axis]);
    tasks.extents[axis] = int64_t(std::max(taskBytes / slabBytes, 1.0));
    tasks.count *= tasks.countParts(plan, axis);
    bytes = slabBytes * double(tasks.extents[axis]);
  }
  return {bytes <= taskBytes ? tasks : whole};
}
