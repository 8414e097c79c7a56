//===- Choices.h - The parts of chooseSchedule ------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H

#include "Schedule.h"

namespace cwrt {

/// A reduction may be quicker with its axes out of the order of memory. Axis 0
/// is swapped only for `traversal::LanePerResult`, and axis 1 to reduce across
/// rows.
AxisSwap chooseSwap(const Plan &plan);

/// `swap` has been applied to `plan`.
Tiling chooseTiling(const Plan &plan, AxisSwap swap, bool isNonTemporal);

TaskGrid chooseTasks(const Plan &plan, const Tiling &tiling);

/// Of a stencil's inputs, the one that reaches new memory first.
std::optional<size_t> findLeadingInput(const Plan &plan);
/// The tasks of a stencil over large planes, if the plan is one.
std::optional<TaskGrid> chooseStencilTasks(const Plan &plan,
                                           const Tiling &tiling);
SweptLaunch chooseSweep(const Plan &plan);
BoxedLaunch chooseBoxes(const Plan &plan);

/// The schedule of a row kernel.
Schedule chooseRows(const Plan &plan, const Machine &machine);

double chooseNonTemporalShare(const Plan &plan, const Machine &machine);

/// Returns a tile length near `most`, in whole vectors, such that the last tile
/// of a row is at least one vector long too.
int64_t findEvenLength(int64_t length, int64_t most, int64_t lanes);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H
