//===- CpuKernel.h - The signature of a CPU kernel --------------*- C++ -*-===//
//
// A CPU kernel runs over `layers` x `rows` x `length` points. It knows nothing
// of shapes: the runtime expresses broadcasts and reductions as strides of 0.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ABI_CPUKERNEL_H
#define CWISE_ABI_CPUKERNEL_H

#include <cstdint>

namespace cwrt {

inline constexpr unsigned kCacheLineBytes = 64;
/// The most bytes of one operand that a kernel takes in one vector.
inline constexpr unsigned kMaxVectorBytes = 2 * kCacheLineBytes;
/// The runtime never has a kernel reduce a row of more vectors than this.
inline constexpr int64_t kMaxReducedVectors = 1024;
/// How many streams of memory a stage of a row kernel prefetches.
inline constexpr int kPrefetchedStreams = 2;
/// The size of one slot of `ends`: see `CpuFunction`.
inline constexpr int64_t kRowEndsBytes = int64_t(2) * kMaxVectorBytes;

/// Where one operand's elements are. Row r of layer l starts at
/// `data + r * rowStride + l * layerStride`.
struct StridedPointer {
  char *data;
  /// The stride along a row: the size of an element, or 0 for an input that is
  /// broadcast and for an output that the row is reduced into.
  int64_t stride;
  int64_t rowStride;
  int64_t layerStride = 0;
  /// If set, the table by which each row is loaded: see `ShuffleWindow`.
  const char *shuffleTable = nullptr;
};

/// `pointers` holds the inputs, then the outputs, and then one initial value
/// for each reduced output. If a reduced output has a non-zero `stride`, the
/// kernel combines the terms with its initial value. An initial value whose own
/// `stride` is 0 is ignored.
///
/// No count is 0, and `length` is at least `KernelHeader::tailLanes`. The last
/// vector of a row may overlap the one before it; the kernel still counts each
/// term once. With a shuffle table, `length` is a multiple of the lanes.
///
/// Bit k of `nonTemporal` asks for non-temporal stores to output k, whose
/// vectors must then be aligned. A kernel that does not reduce aligns them
/// itself, by starting where the first output is aligned. What lies before and
/// after the whole vectors is the row's head and tail. For row r of output k it
/// stores those in slot `k * rows + r` of `ends`, and the caller copies them
/// into place. The head starts the slot, and the tail ends it. If any row has
/// either, `layers` must be 1; otherwise `ends` may be null.
///
/// `ahead` holds `kPrefetchedStreams` pointers. With each vector, a stage of a
/// row kernel prefetches the same point of them all. Any other kernel may
/// prefetch that of the first, if its stores are non-temporal.
///
/// A kernel that reduces takes several layers only if its header says
/// `joinsLayers`. It combines them in registers. So each reduced output must
/// then move along the row, and neither it nor a broadcast input may move from
/// layer to layer.
using CpuFunction = void (*)(const StridedPointer *pointers,
                             const int64_t *uniforms,
                             const StridedPointer *ahead, char *ends,
                             int64_t layers, int64_t rows, int64_t length,
                             int64_t nonTemporal);

/// Combines each of `length` terms of `lines` lines, in place, with the one
/// before it. The first is combined with the one at `terms - stride`. The
/// strides are in bytes, and neither count is 0.
using ScanFunction = void (*)(char *terms, int64_t length, int64_t lines,
                              int64_t stride, int64_t lineStride);

/// Stores or combines `count` values, which is not 0, in order.
using ScatterFunction = void (*)(char *output, const char *positions,
                                 const char *values, int64_t count);

} // namespace cwrt

#endif // CWISE_ABI_CPUKERNEL_H
