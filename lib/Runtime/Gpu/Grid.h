//===- Grid.h - One run of a GPU function, and its parameters ---*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_GPU_GRID_H
#define CWISE_LIB_RUNTIME_GPU_GRID_H

#include "GpuQueue.h"
#include "Versions.h"

#include <optional>

namespace cwrt {

/// One grid of blocks that runs a kernel, and reduces along one set of axes or
/// along none.
class Grid {
public:
  /// The outputs that `selected` names are written. Those that accumulate must
  /// do so along the same axes. `forced` overrules the choice of a version.
  Grid(Plan plan, const std::vector<bool> &selected,
       std::optional<GpuVersion> forced = std::nullopt);

  /// Whether a block's threads can hold a whole row of a row kernel.
  bool holdsRows() const;
  /// Whether blocks give partial results, which a further grid must combine.
  bool needsFinisher() const;
  /// Has the blocks write those to new memory, which lives as long as this
  /// grid. Returns the plan of the finisher.
  Plan redirectToPartials(Queue &queue);
  /// Which outputs this grid reduces.
  std::vector<bool> getAccumulating() const;

  GridLaunch describe() const;

private:
  using Parameters = GpuParameters<int64_t>;

  void splitAxes();
  int64_t countPoints(const std::vector<int> &axes) const;
  int64_t getLanes() const {
    return takesVectors(version) ? plan.header.lanes : 1;
  }
  int64_t getUnroll() const {
    return getFunction(plan, version).header->unroll;
  }
  void shapeMap();
  void shapeTiles();
  void shapeSweep();
  void shapeReduction();
  void shapeRows();
  Parameters getParameters() const;

  Plan plan;
  /// One for each operand.
  std::vector<Access> accesses;
  GpuVersion version;
  std::vector<int> keptAxes, reducedAxes;
  int64_t blocks = 0, keptBlocks = 1;
  /// How many blocks share each result.
  int64_t splits = 1;
  /// These are described in `GpuParameters::Sharing`.
  bool isAlongReduced = false;
  int64_t sharers = 1, trips = 1, splitStride = 0;
  std::vector<QueueAllocation> partials;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_GPU_GRID_H
