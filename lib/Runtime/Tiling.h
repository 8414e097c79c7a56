//===- Tiling.h - How a CPU launch is cut into tiles ------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_TILING_H
#define CWISE_LIB_RUNTIME_TILING_H

#include "Pattern.h"

namespace cwrt {

/// How the operands of a plan move along its inner axes.
struct Walk {
  explicit Walk(const Plan &plan);

  bool accumulates = false;
  /// Whether an output that accumulates moves along the innermost axis.
  bool keepsRow = false;
  /// And along the next one too.
  bool keepsPlane = false;
  /// Whether another operand is neither dense nor stretched along a row.
  bool hasOddStride = false;
  bool isTransposed = false;
  /// Whether there are planes, of which a tile should hold several.
  bool hasSmallPlanes;
};

/// How a launch is cut into tiles that stay in the nearest caches.
struct Tiling {
  explicit Tiling(Plan &plan);

  /// Whether a task is among the `uncachedShare`, which is spread evenly.
  bool isUncached(int64_t task) const;

  /// Whether the kernel walks the operands' own rows. With neither that nor a
  /// pattern, each tile is one flat run, and operands that are not dense along
  /// it go through scratch.
  bool byRows = false;
  /// Whether some of those rows are first copied from a transposed input.
  bool stagesRows = false;
  std::optional<Pattern> pattern;
  /// Of the tasks, those that store past the caches where outputs are aligned.
  double uncachedShare;
  /// Whether a row may end with a whole vector that overlaps the one before.
  bool overlapsEnds;
  /// Whether each row is run by itself, with a head that aligns the rest.
  bool peelsRows = false;
  /// Whether each tile holds all terms of its results, which then need no
  /// totals.
  bool reducesInPlace = false;
  /// If not 0, a tile is one row, which is reduced in pieces of this length.
  int64_t pieceLength = 0;
  /// The axes that a tile spans. It is one element thick along the others.
  int rank;
  PerAxis extents;
  /// The elements of scratch memory that one operand may need.
  int64_t scratchElements;

private:
  void tilePeriods(const Pattern &periodic, const Walk &walk);
  void tileStagedRows(const Plan &plan);
  void tileRows(const Plan &plan, const Walk &walk);
  void tileFlat(const Plan &plan, const Walk &walk);
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_TILING_H
