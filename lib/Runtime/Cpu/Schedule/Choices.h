//===- Choices.h - The parts of chooseSchedule ------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H

#include "Schedule.h"

namespace cwrt {

/// Returns the axis that vectors should run along. That is axis 0, unless the
/// plan suits `traversal::LanePerResult`.
int chooseVectorAxis(const Plan &plan);

/// `vectorAxis` has been swapped with axis 0 of `plan`.
Tiling chooseTiling(const Plan &plan, int vectorAxis, bool isNonTemporal);

TaskGrid chooseTasks(const Plan &plan, const Tiling &tiling);

SweptLaunch chooseSweep(const Plan &plan);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_CHOICES_H
