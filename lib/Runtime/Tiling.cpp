//===- Tiling.cpp - How a CPU launch is cut into tiles --------------------===//

#include "Tiling.h"
#include "Reducer.h"

#include <algorithm>
#include <fstream>

using namespace cwrt;

static constexpr int64_t kFlatElements = 2048;
/// Below this many vectors, a row with a tail is cheaper to flatten, unless
/// computing part of it twice costs little.
static constexpr int64_t kMinRowVectors = 4;
/// Up to this many, a repeated row is quicker as a pattern.
static constexpr int64_t kMaxPatternVectors = 12;
/// Or this many in a launch that bypasses the caches, as only aligned rows can.
static constexpr int64_t kMaxUncachedPatternVectors = 64;
/// Of staging an element, in the units of `KernelHeader::cost`.
static constexpr int64_t kStagingCost = 12;
static constexpr int64_t kRowElements = int64_t(1) << 14;
/// Enough to share out. The start of each holds up the stream of memory.
static constexpr int64_t kMaxTilesPerRow = 256;
/// Of a tile of whole rows, however long.
static constexpr int64_t kMinRows = 64;
/// Enough to share out, if each task needs totals of its own.
static constexpr int64_t kManyRows = 2048;
/// A line's worth of rows, so that a transposed operand uses all it fetches.
static constexpr int64_t kTransposedRows = 32;
/// Of all operands. Long rows let the prefetchers follow those that are dense.
static constexpr int64_t kStagedTileBytes = 384 << 10;
static constexpr int64_t kMinStagedTileBytes = 48 << 10;
/// Shorter rows of a transposed input are quicker as a flat run.
static constexpr int64_t kMinStagedRow = 64;
/// Of what a tile of small blocks stages, which should stay in the nearest
/// cache.
static constexpr int64_t kBlockTileBytes = 16 << 10;

/// From this many bytes on, a row is worth a separate start at a whole line.
static constexpr int64_t kMinPeeledBytes = 60 * kLineBytes;

/// Larger caches are shared or sliced, and far from all of one is to be had.
static constexpr int64_t kMaxCacheBytes = int64_t(32) << 20;

/// Of the last-level cache, or 0 if unknown. On AMD's processors, `sysconf`
/// adds up those of all chiplets.
static int64_t getCacheBytes() {
  static const int64_t kBytes = [] {
    int64_t kibibytes = 0;
    std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >>
        kibibytes;
    return kibibytes << 10;
  }();
  return kBytes;
}

/// A store past the caches need not read its line first. That pays for what
/// cannot stay there beside the inputs, unless the launch does little but
/// store, or has just read the line anyway.
static double chooseUncachedShare(Plan &plan) {
  auto countBytes = [&](std::span<Operand> operands) {
    double total = 0;
    for (const Operand &operand : operands)
      total += plan.countBytes(operand, plan.rank);
    return total;
  };
  double read = countBytes(plan.inputs());
  double written = countBytes(plan.outputs());
  int64_t cache = getCacheBytes();
  bool isSizeSure = cache > 0 && cache <= kMaxCacheBytes;
  double excess = read + written - double(isSizeSure ? cache : kMaxCacheBytes);
  if (excess <= 0 || 4 * read < written || plan.isInPlace())
    return 0;
  // A cache that is a little overfull still keeps most lines.
  constexpr double kBypassedExcess = 0.75;
  return isSizeSure ? std::min(kBypassedExcess * excess / written, 1.0) : 1;
}

bool Tiling::isUncached(int64_t task) const {
  return int64_t(double(task + 1) * uncachedShare) >
         int64_t(double(task) * uncachedShare);
}

/// A tile of about `most`, in whole vectors, that leaves no end shorter than
/// one.
static int64_t findEvenTile(int64_t length, int64_t most, int64_t lanes) {
  auto fits = [&](int64_t tile) {
    return length % tile == 0 || length % tile >= lanes;
  };
  if (length <= most)
    return length;
  int64_t tile = roundUp(ceilDiv(length, ceilDiv(length, most)), lanes);
  while (!fits(tile))
    tile += lanes;
  return std::min(tile, length);
}

static bool rounds(const Operand &output) {
  return output.type.combine == Combine::Sum && output.type.code == CWISE_FLOAT;
}

/// Whether the kernel could walk the operands' own rows with little waste.
static bool hasGoodRows(const Plan &plan, const Walk &walk) {
  int64_t length = plan.extents[0];
  int64_t lanes = walk.accumulates ? plan.header.lanes : plan.header.tailLanes;
  return !walk.hasOddStride &&
         (length % plan.header.lanes == 0 || length >= kMinRowVectors * lanes);
}

/// Whether the kernel would take several rows at once, and repeat little.
static bool suitsRowsAbreast(const Plan &plan, const Walk &walk) {
  int64_t length = plan.extents[0];
  int64_t lanes = plan.header.tailLanes;
  if (plan.header.rowsAbreast == 1 || length < lanes || plan.rank == 1 ||
      walk.hasOddStride || walk.keepsRow || plan.isInPlace())
    return false;
  return walk.accumulates || 2 * roundUp(length, lanes) <= 3 * length;
}

static std::optional<Pattern> choosePattern(Plan &plan, const Walk &walk,
                                            bool isUncached) {
  if (walk.joinsFewRows)
    return std::nullopt;
  int64_t vectors = plan.extents[0] / plan.header.lanes;
  bool isShort = vectors < kMinRowVectors;
  // A last vector that overlaps must wait for the partial results before it.
  bool stalls = walk.keepsRow && plan.extents[0] % plan.header.lanes != 0 &&
                vectors <= kMaxPatternVectors;
  bool goesAbreast =
      suitsRowsAbreast(plan, walk) && !isUncached && !walk.hasSmallPlanes;
  if (!goesAbreast &&
      (!hasGoodRows(plan, walk) || (walk.accumulates && isShort) || stalls))
    return Pattern::find(plan, /*firstAxis=*/1, /*mayShuffle=*/true);
  if (walk.accumulates)
    return std::nullopt;
  if (plan.rank > 1 &&
      vectors <= (isUncached ? kMaxUncachedPatternVectors : kMaxPatternVectors))
    if (std::optional<Pattern> pattern = Pattern::findRepeatedRow(plan))
      return pattern;
  if (!walk.hasSmallPlanes)
    return std::nullopt;
  return Pattern::find(plan, /*firstAxis=*/2, /*mayShuffle=*/isShort);
}

static bool paysToStageRows(const Plan &plan, const Walk &walk) {
  return walk.isTransposed && !walk.accumulates && walk.hasDenseOutputs &&
         plan.extents[0] >=
             std::max<int64_t>(kMinStagedRow, plan.header.tailLanes);
}

/// Whether the operands' own rows beat flat tiles.
static bool paysToWalkRows(const Plan &plan, const Walk &walk,
                           bool overlapsEnds) {
  if (hasGoodRows(plan, walk) || suitsRowsAbreast(plan, walk))
    return true;
  int64_t length = plan.extents[0];
  int64_t shortest =
      walk.accumulates ? plan.header.tailLanes : plan.header.lanes;
  if (walk.hasOddStride || !overlapsEnds || length < shortest)
    return false;
  int64_t cost = plan.header.cost;
  int64_t repeated = roundUp(length, plan.header.tailLanes) - length;
  // A flat tile's partial results take another pass to fold.
  return cost < kCheapCost ||
         repeated * cost < length * kStagingCost * (walk.accumulates ? 2 : 1);
}

Tiling::Tiling(Plan &plan, int laneAxis)
    : uncachedShare(chooseUncachedShare(plan)),
      overlapsEnds(!plan.isInPlace()) {
  Walk walk(plan);
  if (laneAxis != 0) {
    tileBlocks(plan, walk, laneAxis);
    return;
  }
  pattern = choosePattern(plan, walk, uncachedShare > 0);
  if (pattern)
    tilePeriods(plan, *pattern, walk);
  else if (paysToStageRows(plan, walk))
    tileStagedRows(plan);
  else if (!paysToWalkRows(plan, walk, overlapsEnds))
    tileFlat(plan, walk);
  else if (!walk.accumulates)
    tileRows(plan, walk);
  else if (walk.keepsRow)
    tileAcrossRows(plan, walk);
  else
    tileAlongRows(plan, walk);
}

/// How many rows a tile may join into one.
static int64_t countJoinedRows(bool inLayers) {
  return inLayers ? kLayers * kMaxTerms : kMaxTerms;
}

void Tiling::tilePeriods(const Plan &plan, const Pattern &periodic,
                         const Walk &walk) {
  Box box = periodic.getBox();
  int64_t count = countElements(box);
  rank = int(box.size());
  std::ranges::copy(box, extents.begin());
  layersRows = walk.accumulates && canLayer(plan, rank - 1);
  int64_t &steps = extents[rank - 1];
  steps *= walk.accumulates ? countJoinedRows(layersRows)
                            : ceilDiv(kRowElements, count);
  scratchElements =
      std::max(count, periodic.getBlock() * periodic.countStagedSteps(steps));
}

/// Each staged row may be padded by up to two lines.
static int64_t countStagedElements(const Plan &plan, Box tile) {
  int64_t narrowest =
      std::ranges::min_element(plan.operands, {}, &Operand::bytes)->bytes;
  return (tile[0] + 2 * int64_t(kLineBytes) / narrowest) *
         countElements(tile.subspan(1));
}

void Tiling::tileStagedRows(const Plan &plan) {
  int64_t bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += operand.bytes;
  byRows = stagesRows = true;
  rank = 2;
  int64_t rows = std::max(kTransposedRows, kLineBytes / plan.getWidestBytes());
  extents[1] = std::min(
      plan.extents[1],
      roundUp(ceilDiv(kMinStagedTileBytes, bytes * plan.extents[0]), rows));
  extents[0] = std::min(plan.extents[0],
                        roundUp(ceilDiv(kStagedTileBytes, bytes * extents[1]),
                                plan.header.lanes));
  scratchElements = countStagedElements(plan, getBox());
}

void Tiling::tileBlocks(const Plan &plan, const Walk &walk, int laneAxis) {
  int64_t lanes = plan.header.lanes;
  byRows = stagesRows = reducesInPlace = true;
  layersRows = walk.canLayerRows;
  rank = laneAxis + 1;
  std::copy_n(plan.extents.begin(), rank, extents.begin());
  double staged = 1;
  for (const Operand &operand : plan.operands)
    if (operand.hasOddStride())
      staged += plan.countBytes(operand, rank) / double(extents[0]);
  int64_t blocks =
      std::min(ceilDiv(kBlockTileBytes, int64_t(staged)), kFlatElements);
  extents[0] = findEvenTile(extents[0], roundUp(blocks, lanes), lanes);
  scratchElements = countStagedElements(plan, getBox());
}

/// Widens a tile to about so many elements of whole planes.
void Tiling::takePlanes(const Plan &plan, int64_t elements) {
  rank = 3;
  extents[1] = plan.extents[1];
  extents[2] = ceilDiv(elements, extents[0] * extents[1]);
}

void Tiling::tileRows(const Plan &plan, const Walk &walk) {
  int64_t length = plan.extents[0];
  byRows = true;
  rank = std::min(plan.rank, 2);
  extents[0] =
      std::min(length, roundUp(ceilDiv(length, kMaxTilesPerRow), kRowElements));
  const Operand &output = plan.outputs().front();
  peelsRows = uncachedShare > 0 && length * output.bytes >= kMinPeeledBytes &&
              (reinterpret_cast<uintptr_t>(output.data) |
               (rank > 1 ? output.strides[1] : 0)) %
                      kLineBytes !=
                  0;
  // Parts of several rows would break up the sequential walk.
  if (rank == 1 || peelsRows || length > extents[0])
    extents[1] = 1;
  else if (walk.hasSmallPlanes)
    takePlanes(plan, kRowElements);
  else
    extents[1] =
        std::min(plan.extents[1], std::max(kMinRows, kRowElements / length));
  scratchElements = std::max<int64_t>(
      countElements(getBox().subspan(1)) * plan.header.lanes, kLineBytes);
}

void Tiling::tileAlongRows(const Plan &plan, const Walk &walk) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  int64_t most = kMaxReducedVectors * lanes;
  byRows = true;
  rank = std::min(plan.rank, 2);
  extents[0] = std::min(length, most);
  extents[1] = rank == 1 ? 1 : std::min(most / extents[0], plan.extents[1]);
  if (length > kMaxTerms * lanes && std::ranges::any_of(plan.outputs(), rounds))
    pieceLength = kMaxTerms * lanes;
  else if (walk.hasSmallPlanes)
    takePlanes(plan, most);
  reducesInPlace = overlapsEnds && length <= most && pieceLength == 0 &&
                   reducesOnly(plan, 0);
  // For each row a partial of each piece, or a tail that may not overlap.
  int64_t each = pieceLength == 0 ? 1 : ceilDiv(extents[0], pieceLength);
  each = std::max<int64_t>(each, overlapsEnds ? 1 : plan.header.tailLanes);
  scratchElements = std::max(countElements(getBox().subspan(1)) * each, lanes);
}

void Tiling::tileAcrossRows(const Plan &plan, const Walk &walk) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  byRows = true;
  rank = 2;
  reducesInPlace = walk.joinsFewRows;
  layersRows = walk.canLayerRows;
  // Whole rows are read in order. Shorter parts of them can be shared out.
  bool hasManyRows = layersRows && plan.extents[1] >= kManyRows;
  extents[0] = findEvenTile(
      length, (hasManyRows ? kLayers : 1) * kMaxTerms * lanes, lanes);
  // A sum along an outer axis has a partial for each element of the tile.
  int64_t rows = walk.keepsPlane ? std::clamp(kFlatElements / extents[0],
                                              int64_t(1), kMaxTerms)
                                 : countJoinedRows(layersRows);
  extents[1] = std::min(plan.extents[1], rows);
  scratchElements =
      std::max(extents[1] * (walk.keepsPlane ? extents[0] : lanes), extents[0]);
  if (walk.hasSmallPlanes && reducesInPlace)
    takePlanes(plan, kRowElements);
}

void Tiling::tileFlat(const Plan &plan, const Walk &walk) {
  int64_t lanes = plan.header.lanes;
  int64_t room = kFlatElements;
  rank = 0;
  if (walk.isTransposed) {
    extents[rank++] = std::min(
        plan.extents[0], room / std::min(plan.extents[1], kTransposedRows));
    room /= extents[0];
  }
  for (bool isWhole = true; isWhole && rank < plan.rank; ++rank) {
    isWhole = plan.extents[rank] <= room;
    // Whole vectors, where there is room, leave a tail only in the last tile.
    extents[rank] = isWhole        ? plan.extents[rank]
                    : room > lanes ? room / lanes * lanes
                                   : room;
    room /= extents[rank];
  }
  scratchElements = roundUp(countElements(getBox()), lanes);
}
