//===- Tuning.h - Every tuned number of the CPU schedule --------*- C++ -*-===//
//
// The numbers were chosen by timing `make bench` and scans over row lengths, on
// two cores of the processor that each comment names:
//
//   [Ice Lake]  an Intel Xeon with AVX-512
//   [Zen 3]     an AMD EPYC with AVX2 and 32 MiB of last-level cache
//   [Zen 4]     an AMD EPYC with AVX-512
//   [Zen 5]     a later one, with 1 MiB of second-level cache
//
// Those that shape tiles and tasks also fix the order in which floats are
// summed, so changing one can change the last bits of a sum.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_TUNING_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_TUNING_H

#include "cwise/Abi/CpuKernel.h"

#include <cstddef>

namespace cwrt::tuning {

//===----------------------------------------------------------------------===//
// Direct calls
//===----------------------------------------------------------------------===//

/// The most points times cost of a launch that skips tiling. That is less than
/// the work of one task. [Ice Lake]
inline constexpr int64_t kMaxDirectWork = 1 << 16;
/// The most operands of such a launch, which keeps them on the stack. [Ice
/// Lake]
inline constexpr size_t kMaxDirectOperands = 12;

//===----------------------------------------------------------------------===//
// Tasks
//===----------------------------------------------------------------------===//

/// The `estimateWork` of one task. That is some ten microseconds, well above
/// the cost of waking a thread. [Ice Lake]
inline constexpr double kTaskWork = 512 << 10;
/// The most tasks that a launch is cut into for the sake of its work. [Ice
/// Lake]
inline constexpr int64_t kMaxTasks = 256;
/// The most parts that reduced axes are cut into. Each part needs its own copy
/// of the totals. [Ice Lake]
inline constexpr int64_t kMaxTotalCopies = 64;
/// A launch gets one copy of its totals for this much work per total, since one
/// thread merges all copies. [Zen 3]
inline constexpr double kWorkPerCopiedTotal = 2048;
/// Up to this many totals, copying them costs less than cutting an inner axis,
/// which makes each task skip through memory. [Ice Lake]
inline constexpr int64_t kFewTotals = 1024;
/// The most totals of one task, so that they stay in cache. [Ice Lake]
inline constexpr int64_t kTotalsPerTask = 8192;
/// From this `estimateWork` on, which is some tens of milliseconds, a launch
/// repays the extra thread that makes it interruptible. It follows from the
/// wanted response time, and was not tuned.
inline constexpr double kInterruptibleWork = 1 << 30;

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// The most terms that a lane adds one after another before its partial result
/// goes into a total. This bounds the rounding error. [Ice Lake]
inline constexpr int64_t kMaxTerms = 64;
/// How many rows a kernel reads side by side as layers. The prefetchers lose
/// track of more. [Zen 3]
inline constexpr int64_t kLayers = 4;
/// The fewest terms for which a reduced outer axis takes the place of axis 1.
/// [Zen 5]
inline constexpr int64_t kMinSwappedTerms = 8;
/// From this many reduced rows on, the rows alone give every thread work, so
/// tiles can be wider. [Zen 3]
inline constexpr int64_t kManyReducedRows = 2048;

//===----------------------------------------------------------------------===//
// Tiles of rows, and flat tiles
//===----------------------------------------------------------------------===//

/// The points in a flat tile, whose copies must fit the first-level cache.
/// [Ice Lake]
inline constexpr int64_t kFlatTilePoints = 2048;
/// The points in a tile of rows or periods. [Ice Lake]
inline constexpr int64_t kRowTilePoints = 1 << 14;
/// The fewest rows in a tile of whole rows, however long they are. [Zen 3]
inline constexpr int64_t kMinTileRows = 64;
/// The most tiles in one row. That is enough for all threads, while more would
/// keep restarting the prefetcher. [Zen 3]
inline constexpr int64_t kMaxTilesPerRow = 256;
/// A row of fewer vectors is short: too much of its work goes into its last,
/// overlapping vector. [Ice Lake]
inline constexpr int64_t kMinRowVectors = 4;
/// Up to this many points, a plane is too small for a tile of its own. [Ice
/// Lake]
inline constexpr int64_t kSmallPlanePoints = 2048;
/// Below this `KernelHeader::cost`, computing a point twice is always cheaper
/// than copying it into a flat tile. [Ice Lake]
inline constexpr int64_t kMaxRecomputedCost = 32;
/// The cost of that copy, in the units of `KernelHeader::cost`. [Zen 3]
inline constexpr int64_t kCopyCost = 12;

//===----------------------------------------------------------------------===//
// Periods
//===----------------------------------------------------------------------===//

/// The fewest vectors in a period, to hide the start of the kernel's inner
/// loop. [Ice Lake]
inline constexpr int64_t kMinPeriodVectors = 8;
/// The most bytes of one operand in a row of the kernel, so that shuffle tables
/// and partial results stay in the near caches. [Zen 3]
inline constexpr int64_t kMaxKernelRowBytes = 64 << 10;
/// If a period of a repeated input is longer, it crowds the first-level cache,
/// and the kernel gets shorter rows. [Zen 3]
inline constexpr int64_t kMaxRepeatedBytes = 4 << 10;
/// The longest period that may be cut into such rows. It bounds the scratch
/// memory for what is left after the last whole period. [Zen 3]
inline constexpr int64_t kMaxPeriodBytes = 256 << 10;
/// The fewest periods that repay the set-up, and that repay a shuffle table.
/// [Ice Lake]
inline constexpr int64_t kMinPeriods = 4;
inline constexpr int64_t kMinPeriodsPerTable = 16;
/// The fewest periods that beat rows which the kernel could walk well. [Zen 3]
inline constexpr int64_t kMinPeriodsToBeatRows = 16;
/// Periods replace such rows of at most this many vectors. The second limit
/// holds for launches with non-temporal stores, since unaligned rows cannot use
/// those. [Zen 3]
inline constexpr int64_t kMaxVectorsForPeriods = 12;
inline constexpr int64_t kMaxVectorsForNonTemporalPeriods = 64;

//===----------------------------------------------------------------------===//
// Transposed operands
//===----------------------------------------------------------------------===//

/// The fewest rows in a tile, so that a transposed operand uses each cache line
/// that it fetches in full. Flat tiles with a transposed operand keep to it
/// too. [Ice Lake]
inline constexpr int64_t kMinTransposedRows = 32;
/// The most bytes of all operands in a tile. Long rows let the prefetchers
/// follow the dense operands. [Ice Lake]
inline constexpr int64_t kMaxTransposedTileBytes = 384 << 10;
/// The fewest bytes of all operands in a tile. [Zen 3]
inline constexpr int64_t kMinTransposedTileBytes = 48 << 10;
/// With fewer points in a row, a flat tile is quicker. [Zen 3]
inline constexpr int64_t kMinTransposedLength = 64;

//===----------------------------------------------------------------------===//
// One lane for each result
//===----------------------------------------------------------------------===//

/// The most points that one lane takes. A vector of more would crowd the near
/// caches. [Zen 3]
inline constexpr int64_t kMaxPointsPerLane = 512;
/// The fewest vectors of results that repay transposing them. [Zen 3]
inline constexpr int64_t kMinResultVectors = 4;
/// The bytes that one tile transposes, to fit the first-level cache. [Zen 3]
inline constexpr int64_t kResultTileBytes = 16 << 10;
/// Rows of this many elements or more are reduced without transposing, even
/// with 1-byte elements. [Zen 3]
inline constexpr int64_t kMinUntransposedLength = 32;
/// Rows of this many bytes or more are not transposed either, if the kernel can
/// pack several rows into a vector. [Zen 3]
inline constexpr int64_t kMinPackedRowBytes = 32;

//===----------------------------------------------------------------------===//
// Non-temporal stores
//===----------------------------------------------------------------------===//

/// Larger caches are shared or sliced, so one process gets far less than their
/// stated size. [Zen 3]
inline constexpr int64_t kMaxTrustedCacheBytes = int64_t(32) << 20;
/// If a launch touches N bytes more than the cache holds, this fraction of N is
/// stored non-temporally. A cache that is a little overfull still keeps most
/// lines. [Zen 3]
inline constexpr double kNonTemporalExcess = 0.75;
/// A launch that writes over this many times what it reads is quicker with
/// ordinary stores. [Ice Lake]
inline constexpr double kMaxWrittenPerRead = 4;
/// The shortest row that repays running its ends apart, to align the stores of
/// the rest. [Zen 4]
inline constexpr int64_t kMinSkewedRowBytes = 12 * int64_t(kCacheLineBytes);

//===----------------------------------------------------------------------===//
// Stencils
//===----------------------------------------------------------------------===//

/// How far ahead a stencil prefetches. [Zen 3]
inline constexpr int64_t kPrefetchedBytes = 4 << 10;
/// The bytes of one plane that a task takes, so that a few planes fit the
/// second-level cache. [Zen 3]
inline constexpr int64_t kStencilStripBytes = 64 << 10;
/// The fewest rows in such a strip, and the planes of such a task. The rows and
/// planes around it are read by its neighbours too. Not tuned.
inline constexpr int64_t kMinStencilRows = 16;
inline constexpr int64_t kStencilPlanes = 32;

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

/// Boxes that lie side by side within this many bytes fetch each other's
/// memory, since the processor looks ahead to the end of a page.
inline constexpr int64_t kSharedBoxBytes = 4 << 10;
/// The bytes that all boxes of a task touch. More would leave the cache, and
/// fewer would not repay a schedule for each box. [Zen 5]
inline constexpr double kMinBoxTaskBytes = 256 << 10;
inline constexpr double kMaxBoxTaskBytes = 2 << 20;
/// With fewer tasks, cores might go without work. Not tuned.
inline constexpr int64_t kMinBoxTasks = 24;

//===----------------------------------------------------------------------===//
// Row kernels
//===----------------------------------------------------------------------===//

/// The bytes that all stages touch in a tile, to fit the second-level cache.
/// Tiles that fit the first level spend too long on calls. [Zen 3]
inline constexpr int64_t kStagedTileBytes = 128 << 10;
/// What a stage's loads and stores take, in the units of `KernelHeader::cost`.
/// [Zen 3]
inline constexpr int64_t kStageCost = 24;
/// If no more than this many rows fit a core's cache, prefetching one evicts
/// the current one. [Zen 3, Zen 5]
inline constexpr int64_t kLongRowsInCache = 4;
/// Such long rows are prefetched only if the stages together cost this much.
/// [Zen 3]
inline constexpr int64_t kMinCostToPrefetchLongRows = 32;
/// The most rows in a tile. Not tuned.
inline constexpr int64_t kMaxStagedRows = 256;
/// With fewer points in a tile, calling each stage takes too long. Not tuned.
inline constexpr int64_t kMinStagedPoints = 256;
/// A row whose stages touch more bytes would not stay in any cache of its own
/// core, and is better shared out among the threads. Not tuned.
inline constexpr double kMaxStagedRowBytes = 4 << 20;
/// The fewest rows in a task that also reduces across rows, since one thread
/// combines a row of partial results for each. Not tuned.
inline constexpr int64_t kMinRowsPerPartial = 16;
/// The bytes that all stages touch in a band, to fit a core's own cache. [Ice
/// Lake]
inline constexpr int64_t kBandBytes = 512 << 10;
/// With fewer bands the caches hold everything anyway, and cores might go
/// without work. [Ice Lake]
inline constexpr int64_t kMinBands = 24;

//===----------------------------------------------------------------------===//
// Sweeps
//===----------------------------------------------------------------------===//

/// The bytes of a tile's terms. They stay in the second-level cache, and repay
/// choosing a schedule for them. [Zen 4]
inline constexpr int64_t kSweptTileBytes = 128 << 10;
/// The bytes of neighbouring lines that a tile takes. Fewer would give more
/// tasks, but shorter runs of memory. Not tuned.
inline constexpr int64_t kSweptRowBytes = 4096;
/// The fewest neighbouring lines that are worth taking as vectors. Not tuned.
inline constexpr int64_t kMinLinesAcross = 8;
/// The fewest lines in a tile, so that a scan can interleave them. Not tuned.
inline constexpr int64_t kMinTileLines = 4;
/// The keys that an argmax searches while they are in the first-level cache.
/// [Zen 3]
inline constexpr int64_t kSearchedBytes = 6 << 10;
/// Shorter lines do not repay a call of the kernel each. [Zen 4]
inline constexpr int64_t kMinSearchedBytes = 2 << 10;
/// An argmax with fewer tasks than this cuts its lines into parts. Not tuned.
inline constexpr int64_t kMinArgmaxTasks = 32;

} // namespace cwrt::tuning

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_TUNING_H
