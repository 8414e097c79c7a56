//===- Pattern.h - Short inner axes as rows of whole vectors ----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_PATTERN_H
#define CWISE_LIB_RUNTIME_PATTERN_H

#include "StridedCopy.h"

#include <optional>

namespace cwrt {

/// A box that fills whole vectors, so that the kernel can walk it as a flat
/// run. It spans the inner axes, and `period` steps of `axis`. In it each
/// operand is dense, is the same in every period, or is shuffled by the kernel.
/// An output that accumulates must be the same in every period.
class Pattern {
public:
  static std::optional<Pattern> find(Plan &plan, int firstAxis,
                                     bool mayShuffle);
  /// One in which all that is not dense is a row that is repeated many times.
  static std::optional<Pattern> findRepeatedRow(Plan &plan);

  Box getBox() const { return Box(extents.data(), axis + 1); }
  int64_t getPeriod() const { return extents[axis]; }
  /// The elements in one step of `axis`.
  int64_t getBlock() const { return countElements(getBox().first(axis)); }
  /// The kernel's rows are periods, unless those crowd the nearest cache. Then
  /// they are shorter, and each starts further into what is repeated.
  int64_t getRowLength() const { return rowLength; }
  /// How much of a repeated operand the rows of so many steps read.
  int64_t countStagedSteps(int64_t steps) const;
  /// An operand's `Stream::shuffles`, which is null if it needs none.
  const char *getShuffles(size_t operand) const {
    const std::vector<char> &table = tables[owners[operand]];
    return table.empty() ? nullptr : table.data();
  }

private:
  Pattern(Plan &plan, int axis);
  /// Whether each operand is dense, or an input that is the same at every step.
  bool onlyRepeats(Plan &plan) const;
  /// Tells whether there are so many periods, and every operand fits.
  bool arrangeOperands(Plan &plan, int64_t minPeriods);

  int axis;
  PerAxis extents;
  int64_t rowLength;
  std::vector<std::vector<char>> tables;
  /// For each operand, the first that is laid out alike, whose table it shares.
  std::vector<size_t> owners;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PATTERN_H
