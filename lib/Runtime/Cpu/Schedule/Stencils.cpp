//===- Stencils.cpp - Launches that read one array at several offsets -----===//

#include "Choices.h"
#include "Tuning.h"

#include <algorithm>

using namespace cwrt;
using namespace cwrt::tuning;

/// How many bytes `input` runs ahead of the other views of its array.
static int64_t findLead(const Plan &plan, const Operand &input) {
  if (input.strides[0] != input.bytes || input.isIota)
    return 0;
  int64_t lead = 0;
  for (const Operand &other : plan.inputs())
    if (other.allocation == input.allocation &&
        std::equal(other.strides.begin(), other.strides.begin() + plan.rank,
                   input.strides.begin()))
      lead = std::max<int64_t>(lead, input.data - other.data);
  return lead;
}

/// A stencil loads each cache line several times, so the processor's own
/// look-ahead reaches too few new ones.
std::optional<size_t> cwrt::findLeadingInput(const Plan &plan) {
  std::span inputs = plan.inputs();
  auto getLead = [&](const Operand &input) { return findLead(plan, input); };
  auto leader = std::ranges::max_element(inputs, {}, getLead);
  if (leader == inputs.end() || getLead(*leader) == 0)
    return std::nullopt;
  return leader - inputs.begin();
}

/// A task takes the same strip of several planes, so that each strip is still
/// in the cache when the next plane needs it.
std::optional<TaskGrid> cwrt::chooseStencilTasks(const Plan &plan,
                                                 const Tiling &tiling) {
  auto reachesNextPlane = [&](const Operand &input) {
    return input.strides[2] > 0 && findLead(plan, input) >= input.strides[2];
  };
  if (plan.rank < 3 || tiling.rank != 2 ||
      !std::holds_alternative<traversal::Rows>(tiling.traversal) ||
      std::ranges::none_of(plan.inputs(), reachesNextPlane))
    return std::nullopt;
  int64_t rows =
      std::max(kMinStencilRows,
               kStencilStripBytes / (plan.extents[0] * plan.getWidestBytes()));
  if (plan.extents[1] < 2 * rows)
    return std::nullopt;

  TaskGrid tasks;
  std::fill_n(tasks.extents.begin(), plan.rank, 1);
  tasks.extents[0] = plan.extents[0];
  tasks.extents[1] = rows;
  tasks.extents[2] = std::min(kStencilPlanes, plan.extents[2]);
  for (int axis = 1; axis < plan.rank; ++axis)
    tasks.count *= tasks.countParts(plan, axis);
  return tasks;
}
