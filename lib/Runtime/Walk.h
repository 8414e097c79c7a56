//===- Walk.h - How operands move along a plan's inner axes -----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_WALK_H
#define CWISE_LIB_RUNTIME_WALK_H

#include "Plan.h"

namespace cwrt {

/// A row runs along the innermost axis, and a plane along the next one too.
struct Walk {
  explicit Walk(const Plan &plan);

  bool accumulates = false;
  /// Whether an output that accumulates moves along a row.
  bool keepsRow = false;
  /// And from row to row too.
  bool keepsPlane = false;
  /// Whether another operand is neither dense nor stretched along a row.
  bool hasOddStride = false;
  bool isTransposed = false;
  /// Whether there are planes, of which a tile should hold several.
  bool hasSmallPlanes;
  bool hasDenseOutputs;
  /// Whether the outputs can hold their own partial results: they are dense and
  /// no inputs, and one tile holds all rows that they join.
  bool joinsFewRows;
  /// Whether the rows can be the layers of a kernel that reduces.
  bool canLayerRows;
};

/// Whether whatever accumulates is reduced along `axis` alone.
bool reducesOnly(const Plan &plan, int axis);
/// Whether the kernel joins layers, and every output with a combiner is reduced
/// along `axis`.
bool canLayer(const Plan &plan, int axis);

/// The axis that vectors should run along. That is the innermost, unless the
/// axes inside another make a small block that is reduced, which is then best
/// taken by one lane.
int chooseLaneAxis(const Plan &plan);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_WALK_H
