//===- RowEnds.cpp - The unaligned ends of rows ---------------------------===//

#include "RowEnds.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;

/// Copies to whole cache lines.
static void copyPastCaches(char *to, const char *from, int64_t bytes) {
#if __has_builtin(__builtin_nontemporal_store)
  using Register = char __attribute__((vector_size(16)));
  for (int64_t at = 0; at < bytes; at += sizeof(Register)) {
    Register value;
    std::memcpy(&value, from + at, sizeof value);
    __builtin_nontemporal_store(value, reinterpret_cast<Register *>(to + at));
  }
#else
  std::memcpy(to, from, bytes);
#endif
}

void cwrt::storeRowEnds(std::span<const RowEnds> ends,
                        const StridedPointer &output, int64_t length,
                        int64_t lanes) {
  int64_t rowBytes = length * output.stride;
  int64_t vectorBytes = lanes * output.stride;
  int64_t alignment = std::min<int64_t>(vectorBytes, kCacheLineBytes);
  // The tail of one row and the head of the next then fill whole lines.
  bool rowsMeet = output.rowStride == rowBytes && alignment == kCacheLineBytes;
  char *row = output.data;
  const char *vectors = reinterpret_cast<const char *>(ends.data());
  int64_t waiting = 0;
  for (size_t index = 0; index < ends.size(); ++index) {
    // Both sizes are powers of two, and dividing would take too long.
    auto head = int64_t(-reinterpret_cast<uintptr_t>(row) & (alignment - 1));
    int64_t tail = (rowBytes - head) & (vectorBytes - 1);
    if (rowsMeet && index > 0)
      copyPastCaches(row - waiting, vectors - waiting, waiting + head);
    else
      std::memcpy(row, vectors, head);
    vectors += sizeof(RowEnds);
    if (!rowsMeet || index + 1 == ends.size())
      std::memcpy(row + rowBytes - tail, vectors - tail, tail);
    waiting = tail;
    row += output.rowStride;
  }
}
