//===- TaskRunner.cpp - Running the tasks of a tiled launch ---------------===//
//
// Each task accumulates into totals of its own. Where several tasks contribute
// to one result, their totals are merged in the order of the tasks, so a sum
// has the same bits with any number of threads.
//
//===----------------------------------------------------------------------===//

#include "Iotas.h"
#include "Run.h"
#include "Runtime/Support/HostMemory.h"
#include "Runtime/Support/Threads.h"
#include "TileRunner.h"
#include "Totals.h"

#include <algorithm>

using namespace cwrt;

namespace {

/// An output that accumulates into totals.
struct Reduction {
  bool keeps(int axis) const { return output.strides[axis] != 0; }
  int64_t getTotalBytes() const { return output.reducer->header->totalBytes; }

  const Operand &output;
  /// The number of its elements.
  int64_t elements = 1;
  /// How many tasks contribute to each element.
  int64_t copies = 1;
  /// If that is more than one, a whole set of totals for each of them.
  HostAllocation sharedTotals = nullptr;
};

/// The totals that one task accumulates a reduction into.
struct TaskTotals {
  /// Their memory, unless it is in `Reduction::sharedTotals`.
  std::vector<uint64_t> storage;
  PerAxis strides;
};

class TaskRunner {
public:
  TaskRunner(const Plan &plan, const TiledLaunch &launch, const StopFlag &stop)
      : plan(plan), launch(launch), stop(stop) {
    for (const Operand &output : plan.outputs())
      if (plan.accumulates(output) &&
          launch.tiling.getDestination() == Destination::Totals)
        reductions.push_back(startReduction(output));
  }

  void run() const {
    if (launch.tasks.count == 1)
      runTask(0);
    else
      parallelFor(launch.tasks.count, [this](int64_t task) { runTask(task); });
    for (const Reduction &reduction : reductions)
      if (reduction.sharedTotals)
        mergeCopies(reduction);
  }

private:
  int64_t countParts(int axis) const {
    return launch.tasks.countParts(plan, axis);
  }

  Reduction startReduction(const Operand &output) const {
    Reduction reduction{output};
    for (int axis = 0; axis < plan.rank; ++axis)
      if (reduction.keeps(axis))
        reduction.elements *= plan.extents[axis];
      else
        reduction.copies *= countParts(axis);
    if (reduction.copies > 1) {
      int64_t count = reduction.copies * reduction.elements;
      reduction.sharedTotals.reset(
          allocateHost(count * reduction.getTotalBytes()));
      resetTotals(*output.reducer, reduction.sharedTotals.get(), count);
    }
    return reduction;
  }

  /// Returns `extents` with 1 along the reduced axes.
  PerAxis dropReducedAxes(const Reduction &reduction,
                          const PerAxis &extents) const {
    PerAxis kept;
    for (int axis = 0; axis < plan.rank; ++axis)
      kept[axis] = reduction.keeps(axis) ? extents[axis] : 1;
    return kept;
  }

  /// Writes the output at `to` from the dense totals of a box of `extents`.
  void finish(const Reduction &reduction, const PerAxis &extents, char *totals,
              char *to) const {
    const Operand &output = reduction.output;
    PerAxis kept = dropReducedAxes(reduction, extents);
    finishTotals(*output.reducer, output.bytes, Box(kept.data(), plan.rank),
                 totals, {to, output.strides.data()});
  }

  void mergeCopies(const Reduction &reduction) const {
    char *totals = reduction.sharedTotals.get();
    int64_t copyBytes = reduction.elements * reduction.getTotalBytes();
    reduction.output.reducer->merge(totals, totals + copyBytes,
                                    reduction.elements, reduction.copies - 1, 0,
                                    copyBytes);
    finish(reduction, plan.extents, totals, reduction.output.data);
  }

  /// Returns where `task` accumulates, and keeps what that needs in `totals`.
  StridedMemory placeTotals(const Reduction &reduction, const Task &task,
                            TaskTotals &totals) const {
    PerAxis kept = dropReducedAxes(
        reduction, reduction.sharedTotals ? plan.extents : task.extents);
    Box box(kept.data(), plan.rank);
    int64_t bytes = reduction.getTotalBytes();
    setDenseStrides(box, bytes, totals.strides.data());
    int64_t copy = 0;
    for (int axis = 0; axis < plan.rank; ++axis)
      if (!reduction.keeps(axis)) {
        totals.strides[axis] = 0;
        copy = copy * countParts(axis) +
               task.starts[axis] / launch.tasks.extents[axis];
      }
    StridedMemory view{nullptr, totals.strides.data()};
    if (reduction.sharedTotals) {
      view.data =
          reduction.sharedTotals.get() + copy * reduction.elements * bytes;
      view.data = locate(view, task.starts);
      return view;
    }
    totals.storage.resize(
        ceilDiv(countElements(box) * bytes, sizeof(uint64_t)));
    view.data = reinterpret_cast<char *>(totals.storage.data());
    resetTotals(*reduction.output.reducer, view.data, countElements(box));
    return view;
  }

  char *locate(StridedMemory view, const PerAxis &position) const {
    for (int axis = 0; axis < plan.rank; ++axis)
      view.data += position[axis] * view.strides[axis];
    return view.data;
  }

  void runTask(int64_t index) const {
    Task task = launch.tasks.getTask(plan, index);
    TileRunner runner(plan, launch, index);
    for (TileRunner::Cursor &cursor : runner.cursors)
      cursor.origin = locate(cursor.view, task.starts);
    auto getCursor = [&](const Reduction &reduction) -> TileRunner::Cursor & {
      return runner.cursors[&reduction.output - plan.operands.data()];
    };
    std::vector<TaskTotals> totals(reductions.size());
    for (size_t which = 0; which < reductions.size(); ++which) {
      TileRunner::Cursor &cursor = getCursor(reductions[which]);
      cursor.view = placeTotals(reductions[which], task, totals[which]);
      cursor.origin = cursor.view.data;
    }

    runTiles(runner, task.extents);

    for (const Reduction &reduction : reductions)
      if (!reduction.sharedTotals)
        finish(reduction, task.extents, getCursor(reduction).origin,
               locate({reduction.output.data, reduction.output.strides.data()},
                      task.starts));
  }

  void runTiles(TileRunner &runner, const PerAxis &extents) const {
    const Tiling &tiling = launch.tiling;
    PerAxis position;
    PerAxis tile;
    std::vector<IotaTile> iotas;
    for (size_t input = 0; input < plan.inputs().size(); ++input)
      if (plan.operands[input].isIota)
        iotas.emplace_back(plan, input);
    std::fill_n(position.begin(), plan.rank, 0);
    for (int carry = 0; carry < plan.rank && !stop;) {
      for (int axis = 0; axis < tiling.rank; ++axis)
        tile[axis] =
            std::min(tiling.extents[axis], extents[axis] - position[axis]);
      for (TileRunner::Cursor &cursor : runner.cursors)
        cursor.view.data =
            locate({cursor.origin, cursor.view.strides}, position);
      for (IotaTile &iota : iotas)
        iota.fill(runner, Box(tile.data(), tiling.rank));
      runner.run(Box(tile.data(), tiling.rank));

      for (carry = 0; carry < plan.rank; position[carry++] = 0) {
        position[carry] += tiling.getExtent(carry);
        if (position[carry] < extents[carry])
          break;
      }
    }
  }

  const Plan &plan;
  const TiledLaunch &launch;
  const StopFlag &stop;
  std::vector<Reduction> reductions;
};

} // namespace

void cwrt::run(const Plan &plan, const TiledLaunch &launch,
               const StopFlag &stop) {
  auto [inner, outer] = launch.swap;
  if (inner == outer)
    return TaskRunner(plan, launch, stop).run();
  Plan swapped = plan;
  swapped.swapAxes(inner, outer);
  TaskRunner(swapped, launch, stop).run();
}
