//===- GpuQueue.cpp - A plan as grids and their parameters ----------------===//

#include "GpuQueue.h"
#include "Runtime/Plan/Explanation.h"
#include "Runtime/Plan/Windows.h"
#include "Runtime/Support/Failure.h"
#include "cwise/Abi/GpuParameters.h"

#include <bit>
#include <map>
#include <optional>
#include <utility>

using namespace cwrt;

using Parameters = GpuParameters<int64_t>;

/// This many blocks fill any GPU. The number is fixed, so that sums do not
/// depend on the card.
static constexpr int64_t kWantedBlocks = 1024;
/// A reduction is not split so finely that threads take fewer terms than this,
/// nor left so coarse that they take more than the square of
/// `kGpuTermsPerPartial`.
static constexpr int64_t kMinTrips = 8;
static constexpr int64_t kMaxTrips =
    int64_t(kGpuTermsPerPartial) * kGpuTermsPerPartial;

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

bool needsWideIndices(const Plan &plan) {
  return plan.count > kMaxIndex32 || !plan.kernel->entry;
}

void checkBlocks(int64_t blocks, const Plan &plan) {
  if (blocks > INT32_MAX)
    throw Failure(CWISE_DEVICE_ERROR, "an op of ", plan.count,
                  " elements is too large for one GPU");
}

/// One grid of blocks that runs a kernel, and reduces along one set of axes or
/// along none.
class Grid {
public:
  /// Writes the outputs that `selected` names. Those that accumulate must do so
  /// along the same axes.
  Grid(Plan plan, GpuQueue &queue, const std::vector<bool> &selected)
      : plan(std::move(plan)), queue(queue), selected(selected),
        parameters(*this->plan.kernel->header) {
    splitAxes();
  }

  int64_t countBlocks() {
    int64_t chunks = ceilDiv(parameters.inner.count, plan.header.lanes);
    if (plan.header.sweep != Sweep::None)
      return shareLines();
    return parameters.reduces ? shapeBlocks(chunks)
                              : ceilDiv(chunks, kBlockThreads);
  }

  void run() {
    int64_t blocks = countBlocks();
    checkBlocks(blocks, plan);
    std::optional<Plan> finish;
    if (splits > 1)
      finish = redirectToPartials();
    GridLaunch grid = describe(blocks, needsWideIndices(plan));
    if (plan.header.hasParametersInMemory) {
      ParameterMemory memory;
      memory.add(grid);
      memory.launch(grid, queue);
    } else {
      queue.launchGrid(grid);
    }
    if (finish)
      Grid(*finish, queue, accumulating).run();
  }

  GridLaunch describe(int64_t blocks, bool isWide) {
    int bits = isWide ? 64 : 32;
    auto divide = [&](const std::vector<int> &axes,
                      Parameters::FlatIndex &index) {
      for (size_t slot = 0; slot < index.extents.size(); ++slot)
        index.extents[slot] = makeDivisor(
            slot < axes.size() ? plan.extents[axes[slot]] : 1, bits);
    };
    divide(innerAxes, parameters.inner);
    divide(outerAxes, parameters.outer);
    parameters.reduction.innerBlocks = makeDivisor(innerBlocks, bits);
    describeOperands();
    std::copy_n(plan.uniforms, plan.header.uniforms,
                parameters.uniforms.begin());

    explain([&](std::ostream &stream) {
      stream << "  grid: " << blocks << " blocks of " << kBlockThreads
             << " threads, " << bits << "-bit indices\n";
    });
    GridLaunch grid{*plan.kernel,
                    isWide ? plan.kernel->entry64 : plan.kernel->entry,
                    blocks,
                    {},
                    {}};
    parameters.forEach([&](int64_t word, Parameters::Kind kind) {
      size_t bytes = kind == Parameters::Kind::Index ? bits / 8 : sizeof word;
      grid.arguments.push_back(
          {word, bytes, kind == Parameters::Kind::Pointer});
    });
    return grid;
  }

private:
  void splitAxes() {
    const Operand *model = nullptr;
    for (size_t output = 0; output < selected.size(); ++output) {
      accumulating.push_back(selected[output] &&
                             plan.accumulates(plan.outputs()[output]));
      model = accumulating.back() ? &plan.outputs()[output] : model;
    }
    auto isReduced = [&](int axis) {
      return model && model->strides[axis] == 0;
    };
    innerIsReduced = isReduced(0);
    parameters.inner.count = parameters.outer.count = 1;
    for (int axis = 0; axis < plan.rank; ++axis) {
      bool isSwept = axis == kSweptAxis && plan.header.sweep != Sweep::None &&
                     plan.header.sweep != Sweep::Scatter;
      bool isInner = isReduced(axis) == innerIsReduced && !isSwept;
      (isInner ? innerAxes : outerAxes).push_back(axis);
      (isInner ? parameters.inner : parameters.outer).count *=
          plan.extents[axis];
    }
  }

  /// The threads of a block that can be used along an index of `count`.
  static int64_t fit(int64_t count) {
    return int64_t(
        std::bit_ceil(uint64_t(std::min<int64_t>(count, kBlockThreads))));
  }

  /// Chooses how many threads share each line of a sweep, and returns the
  /// number of blocks.
  int64_t shareLines() {
    bool scatters = plan.header.sweep == Sweep::Scatter;
    int64_t lines = scatters ? 1 : parameters.inner.count;
    bool areNeighbours = lines == 1 || plan.belongsInside(kSweptAxis, 0);
    // A warp along the dense axis keeps accesses coalesced. Further threads
    // take other lines while there are any.
    int64_t sharers =
        scatters
            ? kBlockThreads
            : std::min(fit(parameters.outer.count),
                       std::max<int64_t>(kBlockThreads / fit(lines),
                                         areNeighbours ? kWarpThreads : 1));
    parameters.reduction = {
        areNeighbours, std::countr_zero(uint64_t(sharers)), 0, 0, {}};
    return ceilDiv(lines, kBlockThreads / sharers);
  }

  /// Shapes the blocks, and returns their number.
  int64_t shapeBlocks(int64_t chunks) {
    int64_t outer = parameters.outer.count;
    // A warp along the inner index keeps accesses coalesced. Past that, threads
    // go to the reduced index only while each still has several terms.
    int64_t least = std::max(std::min<int64_t>(fit(chunks), kWarpThreads),
                             std::min(fit(chunks), kBlockThreads / fit(outer)));
    int64_t wanted = innerIsReduced
                         ? fit(ceilDiv(chunks, kMinTrips))
                         : kBlockThreads / fit(ceilDiv(outer, kMinTrips));
    int64_t innerThreads = std::clamp(wanted, least, fit(chunks));
    int64_t innerTiles = ceilDiv(chunks, innerThreads);
    int64_t outerTiles = ceilDiv(outer, kBlockThreads / innerThreads);

    int64_t reducedTiles = innerIsReduced ? innerTiles : outerTiles;
    int64_t keptBlocks = innerIsReduced ? outerTiles : innerTiles;
    int64_t trips =
        std::min(reducedTiles,
                 std::clamp(reducedTiles / ceilDiv(kWantedBlocks, keptBlocks),
                            kMinTrips, kMaxTrips));
    splits = ceilDiv(reducedTiles, trips);
    innerBlocks = innerIsReduced ? splits : keptBlocks;
    parameters.reduction = {
        innerIsReduced, std::countr_zero(uint64_t(innerThreads)), trips, 0, {}};
    return splits * keptBlocks;
  }

  /// Has each split write results of its own, and plans the grid that combines
  /// them. That plan has the kept axes and, outermost, the splits.
  Plan redirectToPartials() {
    const std::vector<int> &kept = innerIsReduced ? outerAxes : innerAxes;
    int64_t keptCount =
        (innerIsReduced ? parameters.outer : parameters.inner).count;
    parameters.reduction.splitStride = keptCount;

    Plan finish = plan;
    finish.kernel = plan.kernel->finisher;
    finish.header = *finish.kernel->header;
    finish.rank = static_cast<int>(kept.size()) + 1;
    finish.count = keptCount * splits;
    for (size_t axis = 0; axis < kept.size(); ++axis)
      finish.extents[axis] = plan.extents[kept[axis]];
    finish.extents[kept.size()] = splits;
    finish.operands.assign(plan.outputs().begin(), plan.outputs().end());
    finish.operands.insert(finish.operands.end(), plan.outputs().begin(),
                           plan.outputs().end());

    for (size_t index = 0; index < accumulating.size(); ++index) {
      Operand &output = plan.outputs()[index];
      Operand &from = finish.inputs()[index];
      Operand &to = finish.outputs()[index];
      from.reducer = nullptr;
      from.strides = to.strides = {};
      // The finisher also loads the inputs of outputs that this grid does not
      // reduce. With strides of 0, those read one valid element.
      if (!accumulating[index])
        continue;
      partials.emplace_back(queue.allocate(finish.count * output.bytes),
                            ReturnToQueue{&queue});
      from.data = output.data = partials.back().get();
      setDenseStrides(Box(finish.extents.data(), finish.rank), from.bytes,
                      from.strides.data());
      for (size_t axis = 0; axis < kept.size(); ++axis)
        to.strides[axis] =
            std::exchange(output.strides[kept[axis]], from.strides[axis]);
    }
    finish.simplify();
    return finish;
  }

  LaneAccess chooseAccess(const Operand &operand) const {
    int64_t lanes = plan.header.lanes;
    int64_t alignment = lanes * operand.bytes;
    auto isAlignedAlong = [&](int axis) {
      return operand.strides[axis] % alignment == 0;
    };
    bool startsAligned =
        reinterpret_cast<uintptr_t>(operand.data) % alignment == 0 &&
        std::ranges::all_of(outerAxes, isAlignedAlong);
    bool isFlat = true;
    bool isStill = true;
    int64_t dense = operand.bytes;
    for (int axis : innerAxes) {
      isFlat &= operand.strides[axis] == dense;
      isStill &= operand.strides[axis] == 0;
      dense *= plan.extents[axis];
    }
    bool staysInRow = plan.extents[0] % lanes == 0;
    if (isFlat && startsAligned)
      return LaneAccess::Flat;
    if (isStill || (staysInRow && operand.strides[0] == 0))
      return LaneAccess::Splat;
    if (staysInRow && startsAligned && operand.strides[0] == operand.bytes &&
        std::all_of(innerAxes.begin() + 1, innerAxes.end(), isAlignedAlong))
      return LaneAccess::Row;
    return LaneAccess::Lanes;
  }

  static Parameters::Divisor makeDivisor(int64_t divisor, int bits) {
    using Wide = unsigned __int128;
    int shift = std::bit_width(uint64_t(divisor - 1));
    Wide excess = (Wide(1) << shift) - divisor;
    return {divisor, int64_t((excess << bits) / divisor + 1), shift};
  }

  void describeOperands() {
    for (size_t index = 0; index < plan.operands.size(); ++index) {
      const Operand &operand = plan.operands[index];
      Parameters::Operand &words = parameters.operands[index];
      LaneAccess access = chooseAccess(operand);
      if (index < size_t(plan.header.inputs))
        parameters.anyLanes |= access == LaneAccess::Lanes;
      else if (!selected[index - plan.header.inputs])
        access = LaneAccess::Skip;
      else if (accumulating[index - plan.header.inputs])
        access = LaneAccess::Accumulate;
      else if (access == LaneAccess::Splat)
        access = LaneAccess::Lanes;
      words.pointer = reinterpret_cast<intptr_t>(operand.data);
      words.isIota = operand.isIota;
      if (operand.isIota)
        words.pointer = (words.pointer - kIotaAddress) / operand.bytes;
      words.access = static_cast<int64_t>(access);
      auto inElements = [&](int axis) {
        return operand.strides[axis] / operand.bytes;
      };
      std::ranges::transform(innerAxes, words.innerStrides.begin(), inElements);
      std::ranges::transform(outerAxes, words.outerStrides.begin(), inElements);
    }
  }

  Plan plan;
  GpuQueue &queue;
  const std::vector<bool> &selected;
  std::vector<bool> accumulating;
  Parameters parameters;
  std::vector<int> innerAxes, outerAxes;
  bool innerIsReduced = false;
  int64_t innerBlocks = 1;
  /// How many blocks share each result.
  int64_t splits = 1;
  std::vector<QueueAllocation> partials;
};

/// Fills the output of a reduction over no elements, by having the finisher
/// broadcast the empty result.
void fillEmpty(const Plan &plan, size_t index, GpuQueue &queue) {
  Plan fill = plan;
  const Operand output = fill.outputs()[index];
  fill.dropReducedAxes(output);
  auto value = int64_t(output.reducer->header->emptyResult);
  QueueAllocation source = queue.copyIn({&value, 1});

  fill.kernel = plan.kernel->finisher;
  fill.header = *fill.kernel->header;
  fill.operands.clear();
  // With strides of 0, the unused operands point to that one element too.
  for (int operand = 0; operand < 2 * fill.header.outputs; ++operand)
    fill.operands
        .emplace_back(source.get(), fill.kernel->header->operands()[operand],
                      nullptr)
        .strides = {};
  fill.outputs()[index] = output;
  fill.simplify();
  std::vector<bool> selected(fill.header.outputs);
  selected[index] = true;
  Grid(fill, queue, selected).run();
}

/// Runs all boxes of a plan with windows as one grid.
void launchBoxes(const Plan &plan, GpuQueue &queue) {
  QueueAllocation zeros = queue.copyIn(std::array<int64_t, 2>{});
  std::vector<bool> selected(plan.header.outputs, true);
  std::vector<GridLaunch> grids;
  forEachBox(plan, zeros.get(), [&](const Plan &box) {
    Grid grid(box, queue, selected);
    grids.push_back(grid.describe(grid.countBlocks(), needsWideIndices(plan)));
  });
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

} // namespace

void GpuQueue::launch(const Plan &plan) {
  explain([&](std::ostream &stream) { printHeading(stream, plan); });
  std::span<const Operand> outputs = plan.outputs();
  if (plan.count == 0) {
    for (size_t index = 0; index < outputs.size(); ++index)
      if (!outputs[index].isEmpty)
        fillEmpty(plan, index, *this);
    return;
  }

  if (!plan.windows.empty())
    return launchBoxes(plan, *this);

  // One grid serves all outputs that are reduced along the same axes.
  auto reduceAlike = [&](const Operand &lhs, const Operand &rhs) {
    return std::equal(lhs.strides.begin(), lhs.strides.begin() + plan.rank,
                      rhs.strides.begin(), [](int64_t x, int64_t y) {
                        return (x == 0) == (y == 0);
                      });
  };
  std::vector<bool> isDone(outputs.size());
  while (std::ranges::count(isDone, false) > 0) {
    std::vector<bool> selected(outputs.size());
    const Operand *model = nullptr;
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (isDone[index])
        continue;
      if (!model && plan.accumulates(outputs[index]))
        model = &outputs[index];
      isDone[index] = selected[index] = !plan.accumulates(outputs[index]) ||
                                        reduceAlike(*model, outputs[index]);
    }
    Grid(plan, *this, selected).run();
  }
}
