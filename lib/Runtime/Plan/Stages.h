//===- Stages.h - A row kernel's plan, stage by stage -----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_PLAN_STAGES_H
#define CWISE_LIB_RUNTIME_PLAN_STAGES_H

#include "Backend.h"

#include <functional>

namespace cwrt {

/// The operands of a stage, in the order of its kernel's inputs and outputs.
inline std::span<const OperandHeader> getOperands(const Kernel &stage) {
  return {stage.header->operands(),
          size_t(stage.header->inputs + stage.header->outputs)};
}

/// Whether a stage runs once for each row, and not for each point. A stage
/// over points stores nothing that is per row, unless it reduces.
inline bool runsPerRow(const Kernel &stage) {
  return stage.header->reductions == 0 && getOperands(stage).back().isPerRow;
}

/// Whether the plan of a row kernel has points, its rows run along axis 0
/// alone, and each of its reduced outputs takes terms from all rows.
bool hasPlainRows(const Plan &plan);

/// Calls `launch` with the plan of each stage, in order. This serves any plan
/// of a row kernel. The temporaries come from `queue`, and have full size.
void forEachStage(const Plan &plan, Queue &queue,
                  const std::function<void(const Plan &)> &launch);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PLAN_STAGES_H
