//===- Tasks.cpp - How a launch is shared out among threads ---------------===//

#include "Choices.h"
#include "Tuning.h"

#include <algorithm>
#include <bit>

using namespace cwrt;
using namespace cwrt::tuning;

Task TaskGrid::getTask(const Plan &plan, int64_t index) const {
  Task task;
  for (int axis = 0; axis < plan.rank; index /= countParts(plan, axis++)) {
    task.starts[axis] = index % countParts(plan, axis) * extents[axis];
    task.extents[axis] =
        std::min(extents[axis], plan.extents[axis] - task.starts[axis]);
  }
  return task;
}

/// Along `axis`, the extent of a task is a multiple of this.
static int64_t getGranularity(const Tiling &tiling, int axis) {
  if (const auto *periods = std::get_if<traversal::Periods>(&tiling.traversal))
    return axis == periods->period.getAxis() ? periods->period.getSlabs()
                                             : tiling.getExtent(axis);
  // The other traversals copy whole tiles, or need all terms in one.
  bool mayCutBetweenRows =
      !std::holds_alternative<traversal::Flat>(tiling.traversal) &&
      !std::holds_alternative<traversal::TransposedRows>(tiling.traversal) &&
      tiling.getDestination() == Destination::Totals;
  return axis == 1 && mayCutBetweenRows ? 1 : tiling.getExtent(axis);
}

TaskGrid cwrt::chooseTasks(const Plan &plan, const Tiling &tiling) {
  auto hasTotals = [&](const Operand &output) {
    return plan.accumulates(output) &&
           tiling.getDestination() == Destination::Totals;
  };
  int64_t totals = 1;
  for (const Operand &output : plan.outputs())
    if (hasTotals(output))
      totals = std::max(totals, int64_t(plan.countBytes(output, plan.rank)) /
                                    output.bytes);

  double work = estimateWork(plan);
  int64_t wanted =
      std::max(int64_t(std::clamp<double>(work / kTaskWork, 1, kMaxTasks)),
               totals / kTotalsPerTask);
  // A power of two is shared out evenly.
  auto copiesLeft = int64_t(std::bit_ceil(uint64_t(std::min<double>(
      work / double(totals) / kWorkPerCopiedTotal, kMaxTotalCopies))));

  TaskGrid tasks;
  auto cut = [&](int axis, int64_t wantedInAll) {
    // Rounding down leaves a few tasks too few, which does less harm than also
    // cutting an inner axis.
    int64_t parts = std::max(wantedInAll / tasks.count, int64_t(1));
    tasks.extents[axis] = roundUp(ceilDiv(plan.extents[axis], parts),
                                  getGranularity(tiling, axis));
    tasks.count *= tasks.countParts(plan, axis);
  };
  auto isReduced = [&](int axis) {
    return std::ranges::any_of(plan.outputs(), [&](const Operand &output) {
      return output.strides[axis] == 0 && hasTotals(output);
    });
  };
  auto cutReduced = [&](int axis) {
    cut(axis, std::min({wanted, kMaxTotalCopies, copiesLeft * tasks.count}));
    copiesLeft /= tasks.countParts(plan, axis);
  };

  // Outer axes are cut first. Each part of a reduced axis needs a copy of the
  // totals, so with many totals those axes come last.
  bool hasFewTotals = totals <= kFewTotals;
  for (int axis = plan.rank - 1; axis >= 0; --axis)
    if (!isReduced(axis))
      cut(axis, wanted);
    else if (hasFewTotals)
      cutReduced(axis);
  for (int axis = plan.rank - 1; axis >= 0 && !hasFewTotals; --axis)
    if (isReduced(axis))
      cutReduced(axis);
  return tasks;
}
