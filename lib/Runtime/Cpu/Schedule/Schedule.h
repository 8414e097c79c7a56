//===- Schedule.h - How a plan runs on the CPU ------------------*- C++ -*-===//
//
// `chooseSchedule` is a pure function of the plan and the machine, and makes
// every decision about a launch. The code in ../Run only carries them out.
//
// A launch is cut into tasks, which threads share out, and each task into
// tiles, which fit the near caches. A kernel can only walk rows that are dense,
// broadcast or shuffled, so the traversal says how a tile becomes such rows.
//
// The schedule never depends on the number of threads, so neither do the bits
// of a sum.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_SCHEDULE_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_SCHEDULE_H

#include "Period.h"
#include "Records.h"

#include <iosfwd>
#include <variant>

namespace cwrt {

/// All that a schedule may know about the processor, apart from what the
/// kernel's header tells of its vectors.
struct Machine {
  static const Machine &getThisMachine();

  /// The size of the last-level cache, or 0 if it is unknown.
  int64_t cacheBytes;
  /// Likewise, that of the second level, which each core has to itself.
  int64_t coreCacheBytes = 0;
};

/// Where the kernel puts the results of a tile's reductions.
enum class Destination : uint8_t {
  /// In scratch memory, from which they are combined into totals.
  Totals,
  /// In the output, since the tile holds all of their terms.
  Output,
};

namespace traversal {

/// The kernel walks the operands' own rows, and nothing accumulates.
struct Rows {};

/// Like `Rows`, but transposed inputs are first copied to scratch memory.
struct TransposedRows {};

/// The kernel walks the operands' own rows, and reduces each row to one result.
struct ReduceAlongRows {
  Destination destination;
  /// If not 0, each piece of this length gets a partial result of its own,
  /// which bounds the rounding error.
  int64_t pieceLength;
};

/// The kernel walks the operands' own rows, and combines them into one row.
struct ReduceAcrossRows {
  Destination destination;
  /// Whether the kernel combines several rows in registers, as its layers.
  bool joinsLayers;
};

/// The inner axes hold a few terms, such as the channels of a pixel. Tiles are
/// transposed, so that each lane takes all terms of one result.
struct LanePerResult {
  bool joinsLayers;
};

/// Short rows are joined into periods, which the kernel walks as long rows.
struct Periods {
  Period period;
  bool joinsLayers;
};

/// The kernel walks the whole tile as one row. Each operand that is not dense
/// in that order is copied through scratch memory. This serves any plan.
struct Flat {
  /// The fields of each of these are copied together.
  std::vector<Record> records;
};

} // namespace traversal

using Traversal =
    std::variant<traversal::Flat, traversal::Rows, traversal::TransposedRows,
                 traversal::ReduceAlongRows, traversal::ReduceAcrossRows,
                 traversal::LanePerResult, traversal::Periods>;

struct Tiling {
  Box getBox() const { return Box(extents.data(), rank); }
  int64_t getExtent(int axis) const { return axis < rank ? extents[axis] : 1; }
  Destination getDestination() const;

  Traversal traversal;
  /// The number of axes that a tile spans. It has extent 1 along the others.
  int rank;
  PerAxis extents;
  /// The elements of scratch memory that one operand may need.
  int64_t scratchElements;
};

struct Task {
  PerAxis starts, extents;
};

struct TaskGrid {
  /// How many parts `axis` is cut into.
  int64_t countParts(const Plan &plan, int axis) const {
    return ceilDiv(plan.extents[axis], extents[axis]);
  }

  /// The part of `plan` that is task number `index`.
  Task getTask(const Plan &plan, int64_t index) const;

  int64_t count = 1;
  /// The extents of each task, apart from the last along an axis.
  PerAxis extents;
};

/// The launch has no points, so each reduction gets its empty result.
struct NoPoints {};

/// The launch is so short that the kernel is called on the operands as they
/// are, with no tasks or tiles.
struct DirectCall {
  /// The points at the end that are run on copies, padded to a whole vector.
  int64_t paddedTail;
};

/// Whether `task` is among a `share` of the tasks, which is spread evenly.
inline bool isInShare(int64_t task, double share) {
  return int64_t(double(task + 1) * share) > int64_t(double(task) * share);
}

/// Two axes of a plan that change places. If they are equal, nothing moves.
struct AxisSwap {
  int inner, outer;
};

struct TiledLaunch {
  /// The tiling and the tasks are those of the plan after this swap.
  AxisSwap swap;
  Tiling tiling;
  TaskGrid tasks;
  /// The share of the tasks whose aligned stores bypass the caches.
  double nonTemporalShare;
  /// Of a stencil's inputs, the one that reaches new memory first. Those tasks
  /// prefetch it.
  std::optional<size_t> leadingInput;
};

/// A sweep is run tile by tile. The terms of each tile are computed as a launch
/// of their own, and are then taken in order while they are in the cache.
struct SweptLaunch {
  /// Whether the terms of a line are next to each other, and not the lines.
  bool isAlongLines;
  PerAxis tile;
  /// The number of tasks that share each line. Only an argmax has several.
  int64_t parts;
  /// If not 0, an argmax calls the kernel on pieces of a line that are about
  /// this long.
  int64_t searchedLength = 0;
};

/// A row kernel whose stages are called one after another on each tile, which
/// is a few whole rows. What they hand on stays in the near caches.
struct RowTiles {
  int64_t rowsPerTile;
  /// A call of a stage takes at most about this many points of a row.
  int64_t pieceLength;
  /// The number of tiles. They are numbered along axis 1 first.
  int64_t tiles;
  /// The tiles of a batch share one row of partial results for each reduced
  /// output. A task is a whole number of batches.
  int64_t tilesPerBatch, tilesPerTask;
  double nonTemporalShare;

  /// While it computes, `stage` fetches the next tile of `operand`.
  struct Prefetch {
    int operand;
    const Kernel *stage;
  };
  std::vector<Prefetch> prefetches;
};

/// A row kernel whose stages run as launches of their own, on one band of the
/// outermost axis at a time.
struct StagedLaunch {
  int64_t bands;
  /// The slabs in a band. The last band also takes those that are left over.
  int64_t slabs;

  Plan getBand(const Plan &plan, int64_t band) const;
};

/// A launch with windows, whose boxes run as launches of their own. Each task
/// runs all boxes of its part of the plan.
struct BoxedLaunch {
  TaskGrid tasks;
};

using Schedule = std::variant<NoPoints, DirectCall, TiledLaunch, SweptLaunch,
                              RowTiles, StagedLaunch, BoxedLaunch>;

Schedule chooseSchedule(const Plan &plan, const Machine &machine);

/// The time that a launch takes, in bytes moved or the equivalent arithmetic.
double estimateWork(const Plan &plan);

/// Prints what `cwise-run --explain` shows of a launch.
void printSchedule(std::ostream &stream, const Plan &plan,
                   const Schedule &schedule);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_SCHEDULE_H
