//===- Sweeps.cpp - The tiles and tasks of a sweep ------------------------===//

#include "Choices.h"
#include "Tuning.h"

#include <algorithm>

using namespace cwrt;
using namespace cwrt::tuning;

SweptLaunch cwrt::chooseSweep(const Plan &plan) {
  int64_t termBytes = 0;
  for (const OperandHeader &term : plan.getTerms())
    termBytes += term.elementBytes;
  SweptLaunch launch{false, {}, 1};
  int64_t room = kSweptTileBytes / termBytes;
  auto take = [&](int axis, int64_t most) {
    launch.tile[axis] = std::clamp<int64_t>(most, 1, plan.extents[axis]);
    room /= launch.tile[axis];
  };

  // A scatter's tiles must follow each other in the order of its points.
  if (plan.header.sweep == Sweep::Scatter) {
    for (int axis = 0; axis < plan.rank; ++axis)
      take(axis, room);
    return launch;
  }

  bool hasDenseLines = plan.belongsInside(kSweptAxis, 0);
  launch.isAlongLines = hasDenseLines || plan.extents[0] < kMinLinesAcross;
  if (hasDenseLines) {
    take(kSweptAxis, room / std::min(kMinTileLines, plan.extents[0]));
    take(0, room / kMinTileLines > 0 ? room / kMinTileLines * kMinTileLines
                                     : room);
  } else {
    // With short lines, a tile can afford more of them.
    take(0,
         std::max(kSweptRowBytes / termBytes, room / plan.extents[kSweptAxis]));
    take(kSweptAxis, room);
  }
  int64_t tasks = ceilDiv(plan.extents[0], launch.tile[0]);
  for (int axis = kSweptAxis + 1; axis < plan.rank; ++axis) {
    take(axis, room);
    tasks *= ceilDiv(plan.extents[axis], launch.tile[axis]);
  }
  if (plan.header.sweep != Sweep::Argmax)
    return launch;
  auto isWalkable = [](const Operand &input) {
    int64_t stride = input.strides[kSweptAxis];
    return !input.isIota && (stride == 0 || stride == input.bytes);
  };
  if (launch.isAlongLines && plan.rank == 2 &&
      std::ranges::all_of(plan.inputs(), isWalkable))
    launch.searchedLength =
        std::clamp(plan.extents[kSweptAxis], kMinSearchedBytes / termBytes,
                   kSearchedBytes / termBytes);
  launch.parts =
      std::min(ceilDiv(kMinArgmaxTasks, tasks),
               ceilDiv(plan.extents[kSweptAxis], launch.tile[kSweptAxis]));
  return launch;
}
