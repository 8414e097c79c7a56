//===- Iotas.h - Memory for the inputs that have none -----------*- C++ -*-===//
//
// A CPU kernel knows nothing of iotas. Each tile's part of one is written to
// memory that stays in the cache, and is read from there like any input.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_IOTAS_H
#define CWISE_LIB_RUNTIME_CPU_RUN_IOTAS_H

#include "Runtime/Support/HostMemory.h"
#include "TileRunner.h"

namespace cwrt {

/// Returns `plan` with each iota dense along the one axis that it moves on, so
/// that a tile's part of it has no gaps.
Plan makeIotasDense(Plan plan);

/// Turns each iota of `plan` into an ordinary input, and returns their memory.
/// That suits a launch which reads the same values for row after row.
std::vector<HostAllocation> storeIotas(Plan &plan);

/// The part of one dense iota that the current tile reads.
class IotaTile {
public:
  IotaTile(const Plan &plan, size_t input);

  /// Points the input's cursor, which stands at a tile, at its values.
  void fill(TileRunner &runner, Box tile);

private:
  const Operand &iota;
  size_t input;
  /// The axis that it moves on, or past the last if there is none.
  size_t axis;
  /// The address that `values` stand for.
  const char *start = nullptr;
  std::vector<int64_t> values;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_IOTAS_H
