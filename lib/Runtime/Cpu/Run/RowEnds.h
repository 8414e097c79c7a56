//===- RowEnds.h - The unaligned ends of rows -------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H
#define CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H

#include "cwise/Abi/CpuKernel.h"

#include <array>
#include <span>

namespace cwrt {

/// The first and the last vector of a row. In an array of these, the end of
/// one row lies just before the start of the next, as in a dense output.
struct RowEnds {
  /// Where a kernel is to store one of the two, for this row and those after
  /// it.
  StridedPointer getPointer(bool isHead, int64_t lanes, int64_t elementBytes) {
    return {bytes.data() + (isHead ? 0 : bytes.size() - lanes * elementBytes),
            elementBytes, sizeof(RowEnds)};
  }

  std::array<char, size_t(2) * kMaxVectorBytes> bytes;
};

/// Copies the elements that lie outside each row's aligned, whole vectors.
void storeRowEnds(std::span<const RowEnds> ends, const StridedPointer &output,
                  int64_t length, int64_t lanes);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H
