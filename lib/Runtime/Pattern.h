//===- Pattern.h - Short inner axes as rows of whole vectors ----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_PATTERN_H
#define CWISE_LIB_RUNTIME_PATTERN_H

#include "StridedCopy.h"

#include <optional>

namespace cwrt {

/// A box that fills whole vectors, and so can be one of the kernel's rows. It
/// spans the inner axes, and `period` steps of `axis`. In it each operand is
/// dense, is the same in every period, or is shuffled by the kernel. An output
/// that accumulates must be the same in every period.
class Pattern {
public:
  static std::optional<Pattern> find(Plan &plan, int firstAxis);

  Box getBox() const { return Box(extents.data(), axis + 1); }
  int64_t getPeriod() const { return extents[axis]; }
  /// An operand's `Stream::shuffles`, which is null if it needs none.
  const char *getShuffles(size_t operand) const {
    const std::vector<char> &table = tables[owners[operand]];
    return table.empty() ? nullptr : table.data();
  }

private:
  Pattern(Plan &plan, int axis);
  /// Tells whether every operand fits.
  bool arrangeOperands(Plan &plan);

  int axis;
  PerAxis extents;
  std::vector<std::vector<char>> tables;
  /// For each operand, the first that is laid out alike, whose table it shares.
  std::vector<size_t> owners;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PATTERN_H
