//===- StridedCopy.h - Walking and copying boxes of elements ----*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_COPY_STRIDEDCOPY_H
#define CWISE_LIB_RUNTIME_COPY_STRIDEDCOPY_H

#include "Registers.h"
#include "Runtime/Support/Rounding.h"
#include "cwise-c/Runtime.h"

#include <array>
#include <span>

namespace cwrt {

/// One value for each axis, innermost first. Only the first `rank` are set.
using PerAxis = std::array<int64_t, CWISE_MAX_RANK>;

/// The extents of a rectangular set of elements, innermost first.
using Box = std::span<const int64_t>;

/// Memory, with a stride in bytes for each axis of some box.
struct StridedMemory {
  char *data;
  const int64_t *strides;
};

int64_t countElements(Box box);
/// The strides of a box that is packed with the innermost axis first.
void setDenseStrides(Box box, int64_t elementBytes, int64_t *strides);
/// Whether `strides` walk `box` as one row with this `stride`.
bool hasConstantStride(Box box, const int64_t *strides, int64_t stride);

/// Calls `visit(to, from)` at the start of each plane of the two inner axes.
template <typename Visitor>
void forEachPlane(Box box, StridedMemory to, StridedMemory from,
                  const Visitor &visit) {
  if (box.size() <= 2)
    return visit(to.data, from.data);
  size_t outer = box.size() - 1;
  for (int64_t index = 0; index < box[outer]; ++index)
    forEachPlane(
        box.first(outer), {to.data + index * to.strides[outer], to.strides},
        {from.data + index * from.strides[outer], from.strides}, visit);
}

/// The bytes after a dense box that `gather` may overwrite.
inline constexpr int64_t kScratchSlack = kRegisterBytes;

void copyBox(Box box, int64_t elementBytes, StridedMemory to,
             StridedMemory from);
/// Writes `count` copies of the item of `itemBytes` at `item`.
void fill(char *to, int64_t count, const void *item, int64_t itemBytes);
/// Copies a box into dense scratch memory.
void gather(Box box, int64_t elementBytes, char *to, StridedMemory from);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_COPY_STRIDEDCOPY_H
