//===- Rows.cpp - The schedule of a row kernel ----------------------------===//

#include "Choices.h"
#include "Runtime/Plan/Stages.h"
#include "Tuning.h"

using namespace cwrt;
using namespace cwrt::tuning;

/// The bytes that one slab of the innermost `axes` adds to what the stages
/// touch.
static double countSlabBytes(const Plan &plan, int axes) {
  double bytes = 0;
  for (const Operand &operand : plan.operands)
    if (axes == plan.rank || operand.strides[axes] != 0)
      bytes += plan.countBytes(operand, axes);
  for (const OperandHeader &temporary : plan.getTemporaries())
    if (!temporary.isPerRow)
      bytes += double(temporary.elementBytes) *
               double(countElements(plan.getBox(axes)));
  return std::max(bytes, 1.0);
}

/// Whether each stage can be called on the operands' own rows.
static bool canWalkRows(const Plan &plan) {
  int64_t length = plan.extents[0];
  bool isInPlace = plan.isInPlace();
  auto canTake = [&](const Kernel *stage) {
    int64_t lanes = stage->header->tailLanes;
    // The kernel ends a row with an overlapping vector, which runs points
    // twice.
    return runsPerRow(*stage) ||
           (length >= lanes && (!isInPlace || length % lanes == 0));
  };
  return hasPlainRows(plan) &&
         std::ranges::none_of(plan.operands, &Operand::hasStridedRows) &&
         std::ranges::all_of(plan.getStages(), canTake);
}

static int64_t choosePieceLength(const Plan &plan) {
  int64_t lanes = kMaxVectorBytes;
  for (const Kernel *stage : plan.getStages())
    if (stage->header->reductions > 0)
      lanes = std::min(lanes, stage->header->lanes);
  // No vector has more lanes than bytes.
  return findEvenLength(plan.extents[0], kMaxTerms * lanes, kMaxVectorBytes);
}

/// Assigns each operand to a stage that prefetches its next tile, so that
/// memory stays busy in every stage. Costlier stages get more operands.
static std::vector<RowTiles::Prefetch>
choosePrefetches(const Plan &plan, const Machine &machine) {
  int64_t cost = 0;
  for (const Kernel *stage : plan.getStages())
    cost += runsPerRow(*stage) ? 0 : stage->header->cost;
  int64_t longRowBytes =
      std::max(kStagedTileBytes, machine.coreCacheBytes / kLongRowsInCache);
  if (cost < kMinCostToPrefetchLongRows &&
      plan.extents[0] * plan.getWidestBytes() >= longRowBytes)
    return {};

  std::vector<RowTiles::Prefetch> prefetches;
  auto getCostPerStream = [&](const Kernel *stage) {
    int64_t taken =
        std::ranges::count(prefetches, stage, &RowTiles::Prefetch::stage);
    return runsPerRow(*stage) || taken == kPrefetchedStreams
               ? 0
               : (stage->header->cost + kStageCost) / (taken + 1);
  };
  for (int index = 0; index < std::ssize(plan.operands); ++index) {
    const Operand &operand = plan.operands[index];
    const Kernel *stage =
        std::ranges::max(plan.getStages(), {}, getCostPerStream);
    if (operand.strides[0] != 0 && operand.strides[1] != 0 &&
        getCostPerStream(stage) > 0)
      prefetches.push_back({index, stage});
  }
  return prefetches;
}

static std::optional<RowTiles> chooseRowTiles(const Plan &plan,
                                              const Machine &machine) {
  if (!canWalkRows(plan))
    return std::nullopt;
  int64_t length = plan.extents[0];
  int64_t rows = plan.rank > 1 ? plan.extents[1] : 1;
  double rowBytes = countSlabBytes(plan, 1);
  if (rowBytes > kMaxStagedRowBytes ||
      (plan.rank > 2 && rows * length < kMinStagedPoints))
    return std::nullopt;

  bool reduces = plan.header.reductions > 0;
  RowTiles launch{};
  launch.rowsPerTile =
      std::clamp(int64_t(kStagedTileBytes / rowBytes), int64_t(1),
                 std::min(rows, reduces ? kMaxTerms : kMaxStagedRows));
  launch.pieceLength = choosePieceLength(plan);
  launch.tiles = plan.count / length / rows * ceilDiv(rows, launch.rowsPerTile);
  auto tasks =
      int64_t(std::clamp<double>(estimateWork(plan) / kTaskWork, 1, kMaxTasks));
  launch.tilesPerBatch = launch.tilesPerTask = ceilDiv(launch.tiles, tasks);
  if (reduces) {
    launch.tilesPerBatch =
        std::min(std::max(launch.tilesPerTask,
                          ceilDiv(kMinRowsPerPartial, launch.rowsPerTile)),
                 kMaxTerms / launch.rowsPerTile);
    launch.tilesPerTask = roundUp(launch.tilesPerTask, launch.tilesPerBatch);
  }
  launch.nonTemporalShare = chooseNonTemporalShare(plan, machine);
  if (launch.tiles > 1)
    launch.prefetches = choosePrefetches(plan, machine);
  return launch;
}

static StagedLaunch chooseBands(const Plan &plan) {
  int outermost = plan.rank - 1;
  int64_t extent = plan.extents[outermost];
  if (plan.count == 0 || plan.isRowAxis(outermost) ||
      plan.header.reductions > 0)
    return {1, extent};
  auto slabs = int64_t(kBandBytes / countSlabBytes(plan, outermost));
  if (slabs == 0 || extent / slabs < kMinBands)
    return {1, extent};
  return {extent / slabs, slabs};
}

/// As a short band of their own, the slabs that are left over would get another
/// schedule, and be summed in another order.
Plan StagedLaunch::getBand(const Plan &plan, int64_t band) const {
  int64_t first = band * slabs;
  return plan.sliceOutermost(
      first, band == bands - 1 ? plan.extents[plan.rank - 1] - first : slabs);
}

Schedule cwrt::chooseRows(const Plan &plan, const Machine &machine) {
  if (std::optional<RowTiles> tiles = chooseRowTiles(plan, machine))
    return *tiles;
  return chooseBands(plan);
}
