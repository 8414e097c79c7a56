//===- Period.h - Short rows joined into whole vectors ----------*- C++ -*-===//
//
// Take N x 3 pixels times 3 gains, with 8 lanes. A row of 3 cannot fill a
// vector, but 8 pixels fill three exactly. If the gains are copied 8 times, the
// kernel can walk each such period as one dense row of 24.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_PERIOD_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_PERIOD_H

#include "Runtime/Plan/Plan.h"

#include <optional>

namespace cwrt {

/// A box of points that fills whole vectors. It spans some inner axes in full,
/// and several slabs of the next axis. Each operand is one of:
///  - dense over the box;
///  - repeated: the same in every slab, as an output that accumulates must be;
///  - shuffled: an input that the kernel rearranges by a table.
class Period {
public:
  /// Tries each axis from 1 outwards as the one that periods follow each other
  /// along.
  static std::optional<Period> find(const Plan &plan);
  /// Finds a period along axis 1 that needs no shuffles, and occurs so often
  /// that it beats walking the rows.
  static std::optional<Period> findRepeatedRow(const Plan &plan);

  Box getBox() const { return Box(extents.data(), axis + 1); }
  /// The axis that periods follow each other along.
  int getAxis() const { return axis; }
  int64_t getSlabs() const { return extents[axis]; }
  int64_t getSlabPoints() const { return countElements(getBox().first(axis)); }
  /// The length of the rows that the kernel is given. That is one period,
  /// unless a period would crowd the first-level cache. Then rows are shorter,
  /// and each starts a little further into the copies of a repeated operand.
  int64_t getKernelRowLength() const { return kernelRowLength; }
  /// How many copies of a repeated operand the kernel reads in `slabs` slabs.
  int64_t countRepeatedSlabs(int64_t slabs) const;
  /// Returns null for an operand that is not shuffled.
  const char *getShuffleTable(size_t operand) const {
    const std::vector<char> &table = tables[tableIndices[operand]];
    return table.empty() ? nullptr : table.data();
  }

private:
  Period(const Plan &plan, int axis);
  /// Whether each operand is dense or a repeated input.
  bool onlyRepeatsInputs(const Plan &plan) const;
  /// Builds the shuffle tables. Returns false if an operand does not fit the
  /// period, or if the plan holds fewer than `minPeriods`.
  bool fitOperands(const Plan &plan, int64_t minPeriods);

  int axis;
  PerAxis extents;
  int64_t kernelRowLength;
  std::vector<std::vector<char>> tables;
  /// One for each operand. Operands of one layout share a table.
  std::vector<size_t> tableIndices;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_PERIOD_H
