//===- InnerLayout.h - How operands lie along the inner axes ----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_INNERLAYOUT_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_INNERLAYOUT_H

#include "Runtime/Plan/Plan.h"

namespace cwrt {

/// Which of the two inner axes the outputs that accumulate are reduced along.
enum class InnerReduction : uint8_t {
  /// No output accumulates.
  None,
  /// All are reduced along the rows.
  AlongRows,
  /// Some output keeps axis 0, and every such output is reduced along axis 1.
  AcrossRows,
  /// Some output keeps axes 0 and 1, and is reduced only along an outer axis.
  AcrossPlanes,
};

/// How the operands that do not accumulate lie along a row. The worst decides.
enum class RowLayout : uint8_t {
  /// Each is dense or broadcast, so the kernel can walk it as it is.
  Walkable,
  Strided,
  /// One is strided, and has a smaller stride from row to row.
  Transposed,
};

/// The facts about a plan from which its traversal is chosen.
struct InnerLayout {
  explicit InnerLayout(const Plan &plan);

  bool accumulates() const { return reduction != InnerReduction::None; }
  /// Whether an output that accumulates is not reduced along axis 0.
  bool keepsInnerAxis() const {
    return reduction >= InnerReduction::AcrossRows;
  }

  InnerReduction reduction = InnerReduction::None;
  RowLayout rows = RowLayout::Walkable;
};

/// Whether the plan has planes, and a tile should hold several of them.
bool hasSmallPlanes(const Plan &plan);
bool hasDenseOutputs(const Plan &plan);
/// Whether each output that accumulates is reduced along `axis` and no other.
bool reducesOnly(const Plan &plan, int axis);
/// Whether the slabs of `axis` can be the layers of a kernel that reduces.
bool canJoinAsLayers(const Plan &plan, int axis);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_INNERLAYOUT_H
