//===- GpuQueue.cpp - A plan as grids and their parameters ----------------===//

#include "GpuQueue.h"
#include "Grid.h"
#include "Runtime/Plan/Explanation.h"
#include "Runtime/Plan/Stages.h"
#include "Runtime/Plan/Windows.h"
#include "Runtime/Support/Failure.h"

#include <bit>
#include <map>

using namespace cwrt;

namespace {

/// Gathers parameters that a kernel is to find in memory.
struct ParameterMemory {
  void add(const GridLaunch &grid) {
    for (const GridLaunch::Argument &argument : grid.arguments) {
      words.push_back(argument.word);
      if (argument.isPointer)
        pointers.push_back(std::bit_cast<void *>(argument.word));
    }
  }

  /// Launches `grid`, with a pointer to these words as its only argument.
  void launch(GridLaunch grid, GpuQueue &queue) const {
    QueueAllocation copy = queue.copyIn(words);
    grid.arguments = {
        {reinterpret_cast<intptr_t>(copy.get()), sizeof(void *), true}};
    grid.indirectPointers = pointers;
    queue.launchGrid(grid);
  }

  std::vector<int64_t> words;
  std::vector<void *> pointers;
};

void checkBlocks(int64_t blocks, const Plan &plan) {
  if (blocks > INT32_MAX)
    throw Failure(CWISE_DEVICE_ERROR, "an op of ", plan.count,
                  " elements is too large for one GPU");
}

void launchOutputs(const Plan &plan, std::vector<bool> isLeft, GpuQueue &queue);

/// Runs `grid`, and then whatever combines its partial results.
void run(Grid &grid, const Plan &plan, GpuQueue &queue) {
  std::optional<Plan> finish;
  if (grid.needsFinisher())
    finish = grid.redirectToPartials(queue);
  GridLaunch launch = grid.describe();
  checkBlocks(launch.blocks, plan);
  if (plan.header.hasParametersInMemory) {
    ParameterMemory memory;
    memory.add(launch);
    memory.launch(launch, queue);
  } else {
    queue.launchGrid(launch);
  }
  if (finish)
    launchOutputs(*finish, grid.getAccumulating(), queue);
}

/// Writes the outputs for which `isLeft` is set. One grid serves all that are
/// reduced along the same axes.
void launchOutputs(const Plan &plan, std::vector<bool> isLeft,
                   GpuQueue &queue) {
  auto reduceAlike = [&](const Operand &lhs, const Operand &rhs) {
    return std::equal(lhs.strides.begin(), lhs.strides.begin() + plan.rank,
                      rhs.strides.begin(), [](int64_t x, int64_t y) {
                        return (x == 0) == (y == 0);
                      });
  };
  std::span<const Operand> outputs = plan.outputs();
  while (std::ranges::count(isLeft, true) > 0) {
    std::vector<bool> selected(outputs.size());
    const Operand *model = nullptr;
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (!isLeft[index])
        continue;
      if (!model && plan.accumulates(outputs[index]))
        model = &outputs[index];
      selected[index] = !plan.accumulates(outputs[index]) ||
                        reduceAlike(*model, outputs[index]);
      isLeft[index] = !selected[index];
    }
    Grid grid(plan, selected);
    run(grid, plan, queue);
  }
}

/// Fills the output of a reduction over no elements, by having the finisher
/// broadcast the empty result.
void fillEmpty(const Plan &plan, size_t index, GpuQueue &queue) {
  Plan fill = plan;
  const Operand output = fill.outputs()[index];
  fill.dropReducedAxes(output);
  QueueAllocation source = queue.copyIn(output.reducer->header->emptyResult);

  fill.switchTo(*plan.kernel->finisher);
  // With strides of 0, the unused operands point to that one element too.
  for (Operand &operand : fill.operands)
    operand.data = source.get();
  fill.outputs()[index] = output;
  fill.simplify();
  std::vector<bool> selected(fill.header.outputs);
  selected[index] = true;
  launchOutputs(fill, selected, queue);
}

/// Runs all boxes of a plan with windows as one grid, unless it reduces.
void launchBoxes(const Plan &plan, GpuQueue &queue) {
  QueueAllocation zeros = queue.copyIn(std::array<int64_t, 2>{});
  if (plan.header.reductions > 0)
    return forEachBox(plan, zeros.get(),
                      [&](const Plan &box) { queue.launch(box); });
  std::vector<bool> selected(plan.header.outputs, true);
  std::vector<Plan> boxes;
  forEachBox(plan, zeros.get(), [&](const Plan &box) { boxes.push_back(box); });
  GpuVersion version = std::ranges::all_of(boxes, fitsIndex32)
                           ? GpuVersion::Scalar
                           : GpuVersion::Scalar64;
  std::vector<GridLaunch> grids;
  grids.reserve(boxes.size());
  for (const Plan &box : boxes)
    grids.push_back(Grid(box, selected, version).describe());
  // A block looks for its box from the first on, so the largest come first.
  std::multimap<int64_t, const GridLaunch *, std::greater<>> bySize;
  for (const GridLaunch &grid : grids)
    bySize.emplace(grid.blocks, &grid);
  ParameterMemory memory;
  GridLaunch all = grids.front();
  all.blocks = 0;
  for (auto [blocks, grid] : bySize) {
    memory.words.insert(memory.words.end(), {all.blocks, all.blocks + blocks});
    memory.add(*grid);
    all.blocks += blocks;
  }
  checkBlocks(all.blocks, plan);
  memory.launch(all, queue);
}

/// Runs a row kernel as one grid if it can, and else stage by stage.
void launchRows(const Plan &plan, GpuQueue &queue) {
  if (hasVersion(plan, GpuVersion::Scalar) && hasPlainRows(plan) &&
      fitsIndex32(plan)) {
    Grid grid(plan, std::vector<bool>(plan.header.outputs, true));
    if (grid.holdsRows())
      return run(grid, plan, queue);
  }
  forEachStage(plan, queue, [&](const Plan &stage) { queue.launch(stage); });
}

/// Launches a map as two halves, cut along the axis that reaches farthest.
void launchHalves(const Plan &plan, GpuQueue &queue) {
  std::pair<double, int> farthest;
  for (int axis = 0; axis < plan.rank; ++axis)
    for (const Operand &operand : plan.operands)
      farthest = std::max(farthest, {std::abs(double(operand.strides[axis])) /
                                         double(operand.bytes) *
                                         double(plan.extents[axis] - 1),
                                     axis});
  Plan whole = plan;
  whole.swapAxes(farthest.second, plan.rank - 1);
  int64_t extent = whole.extents[plan.rank - 1];
  // A power of two keeps the second half aligned.
  auto first = int64_t(std::bit_ceil(uint64_t(extent)) / 2);
  queue.launch(whole.sliceOutermost(0, first));
  queue.launch(whole.sliceOutermost(first, extent - first));
}

} // namespace

void GpuQueue::launch(const Plan &plan) {
  explain([&](std::ostream &stream) { printHeading(stream, plan); });
  if (plan.header.stages > 0)
    return launchRows(plan, *this);
  if (plan.count == 0) {
    for (size_t index = 0; index < plan.outputs().size(); ++index)
      if (!plan.outputs()[index].isEmpty)
        fillEmpty(plan, index, *this);
    return;
  }
  if (!plan.windows.empty())
    return launchBoxes(plan, *this);
  if (!hasVersion(plan, GpuVersion::Scalar64) && !fitsIndex32(plan))
    return launchHalves(plan, *this);
  launchOutputs(plan, std::vector<bool>(plan.header.outputs, true), *this);
}
