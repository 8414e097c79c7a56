//===- RowEnds.h - The unaligned ends of rows -------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H
#define CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H

#include "cwise/Abi/CpuKernel.h"

#include <array>
#include <span>

namespace cwrt {

/// Where a kernel stores the head and the tail of a row, since an overlapping
/// vector would fetch lines that have just bypassed the caches. In an array of
/// these, each tail lies just before the next head, as in a dense output.
struct alignas(kCacheLineBytes) RowEnds {
  std::array<char, kRowEndsBytes> bytes;
};

/// Copies the elements that lie outside each row's aligned, whole vectors.
void storeRowEnds(std::span<const RowEnds> ends, const StridedPointer &output,
                  int64_t length, int64_t lanes);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_ROWENDS_H
