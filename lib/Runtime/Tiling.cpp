//===- Tiling.cpp - How a CPU launch is cut into tiles --------------------===//

#include "Tiling.h"
#include "Reducer.h"

#include <algorithm>
#include <fstream>

using namespace cwrt;

static constexpr int64_t kFlatElements = 2048;
/// Below this many vectors, a row with a tail is cheaper to flatten, unless
/// computing part of it twice costs little, or less than the flat way to
/// reduce.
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
/// Of a long sum in one tile, since a piece takes no longer than a tile's
/// start.
static constexpr int64_t kPieces = 16;
/// Up to this many elements, a tile for each plane costs more than its work.
static constexpr int64_t kSmallPlane = 2048;
/// And up to this many, so does a call.
static constexpr int64_t kTinyPlane = 128;
/// A line's worth of rows, so that a transposed operand uses all it fetches.
static constexpr int64_t kTransposedRows = 32;
/// Of all operands. Long rows let the prefetchers follow those that are dense.
static constexpr int64_t kStagedTileBytes = 384 << 10;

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
  return isSizeSure ? std::min(excess / written, 1.0) : 1;
}

bool Tiling::isUncached(int64_t task) const {
  return int64_t(double(task + 1) * uncachedShare) >
         int64_t(double(task) * uncachedShare);
}

/// Whether whatever accumulates is dense along rows, and joins only those of
/// one tile.
static bool joinsFewRows(const Plan &plan) {
  return plan.rank > 1 && plan.extents[1] <= kMaxTerms &&
         std::ranges::all_of(plan.outputs(), [&](const Operand &output) {
           auto strides = std::span(output.strides).first(plan.rank);
           return !plan.accumulates(output) ||
                  (strides[0] == output.bytes && strides[1] == 0 &&
                   std::ranges::count(strides, 0) == 1);
         });
}

/// The longest tile up to `most` that leaves no end shorter than a vector, or
/// 0.
static int64_t findEvenTile(int64_t length, int64_t most, int64_t lanes) {
  for (int64_t tile = most; tile >= std::max(most / 2, lanes); tile -= lanes)
    if (length % tile == 0 || length % tile >= lanes)
      return tile;
  return 0;
}

static bool rounds(const Operand &output) {
  return output.type.combine == Combine::Sum && output.type.code == CWISE_FLOAT;
}

Walk::Walk(const Plan &plan)
    : hasSmallPlanes(plan.rank > 2 &&
                     plan.extents[0] * plan.extents[1] <= kSmallPlane) {
  for (const Operand &operand : plan.operands) {
    int64_t stride = operand.strides[0];
    int64_t next = plan.rank > 1 ? operand.strides[1] : 0;
    if (plan.accumulates(operand)) {
      accumulates = true;
      keepsRow |= stride != 0;
      keepsPlane |= stride != 0 && next != 0;
    } else if (stride != 0 && stride != operand.bytes) {
      hasOddStride = true;
      isTransposed |= next != 0 && std::abs(next) < std::abs(stride);
    }
  }
}

/// Whether the kernel could walk the operands' own rows with little waste.
static bool hasGoodRows(const Plan &plan, const Walk &walk) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  return !walk.hasOddStride &&
         (length % lanes == 0 || length >= kMinRowVectors * lanes);
}

static std::optional<Pattern> choosePattern(Plan &plan, const Walk &walk,
                                            bool isUncached) {
  int64_t vectors = plan.extents[0] / plan.header.lanes;
  bool isShort = vectors < kMinRowVectors;
  // A last vector that overlaps must wait for the partial results before it.
  bool stalls = walk.keepsRow && plan.extents[0] % plan.header.lanes != 0 &&
                vectors <= kMaxPatternVectors;
  if (!hasGoodRows(plan, walk) || (walk.accumulates && isShort) || stalls)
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
  return walk.isTransposed && !walk.accumulates &&
         plan.extents[0] >= kMinRowVectors * plan.header.lanes &&
         std::ranges::all_of(plan.outputs(), [](const Operand &output) {
           return output.strides[0] == output.bytes;
         });
}

/// Whether the operands' own rows beat flat tiles.
static bool paysToWalkRows(const Plan &plan, const Walk &walk,
                           bool overlapsEnds) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  // The runtime reduces such short rows sooner than the kernel starts them.
  if (walk.accumulates && plan.rank > 1 && 2 * length < 3 * lanes &&
      (!walk.keepsRow || walk.hasSmallPlanes))
    return false;
  if (hasGoodRows(plan, walk))
    return true;
  int64_t cost = plan.header.cost;
  int64_t repeated = roundUp(length, lanes) - length;
  return !walk.hasOddStride && overlapsEnds && length >= lanes &&
         (walk.accumulates || cost < kCheapCost ||
          repeated * cost < length * kStagingCost);
}

Tiling::Tiling(Plan &plan)
    : uncachedShare(chooseUncachedShare(plan)),
      overlapsEnds(!plan.isInPlace()) {
  Walk walk(plan);
  pattern = choosePattern(plan, walk, uncachedShare > 0);
  if (pattern)
    tilePeriods(*pattern, walk);
  else if (paysToStageRows(plan, walk))
    tileStagedRows(plan);
  else if (paysToWalkRows(plan, walk, overlapsEnds))
    tileRows(plan, walk);
  else
    tileFlat(plan, walk);
}

void Tiling::tilePeriods(const Pattern &periodic, const Walk &walk) {
  Box box = periodic.getBox();
  int64_t count = countElements(box);
  rank = int(box.size());
  std::ranges::copy(box, extents.begin());
  int64_t &steps = extents[rank - 1];
  steps *= walk.accumulates ? kMaxTerms : ceilDiv(kRowElements, count);
  scratchElements =
      std::max(count, periodic.getBlock() * periodic.countStagedSteps(steps));
}

void Tiling::tileStagedRows(const Plan &plan) {
  int64_t lanes = plan.header.lanes;
  int64_t bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += operand.bytes;
  byRows = stagesRows = true;
  rank = 2;
  extents[1] = std::min(plan.extents[1], kTransposedRows);
  extents[0] =
      std::min(plan.extents[0],
               roundUp(ceilDiv(kStagedTileBytes, bytes * extents[1]), lanes));
  // Each staged row may be padded by up to two lines.
  scratchElements =
      roundUp((extents[0] + 2 * int64_t(kLineBytes)) * extents[1], lanes);
}

void Tiling::tileRows(const Plan &plan, const Walk &walk) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  byRows = true;
  rank = std::min(plan.rank, 2);
  extents[0] = std::min(
      length, walk.accumulates
                  ? kMaxTerms * lanes
                  : roundUp(ceilDiv(length, kMaxTilesPerRow), kRowElements));
  extents[1] = rank == 1 ? 1 : std::min(plan.extents[1], kMaxTerms);
  if (walk.accumulates && overlapsEnds && joinsFewRows(plan))
    if (int64_t tile = findEvenTile(length, extents[0], lanes)) {
      reducesInPlace = true;
      extents[0] = tile;
    }
  const Operand &output = plan.outputs().front();
  peelsRows = uncachedShare > 0 && !walk.accumulates &&
              length * output.bytes >= kMinPeeledBytes &&
              (reinterpret_cast<uintptr_t>(output.data) |
               (rank > 1 ? output.strides[1] : 0)) %
                      kLineBytes !=
                  0;
  // Parts of several rows would break up the sequential walk.
  if (peelsRows || (!walk.keepsRow && length > extents[0]))
    extents[1] = 1;
  if (walk.hasSmallPlanes && !walk.accumulates && !peelsRows) {
    int64_t plane = length * plan.extents[1];
    bool walksAcross = plane <= kTinyPlane && plan.extents[2] > plan.extents[1];
    rank = 3;
    extents[1] = walksAcross ? 1 : plan.extents[1];
    extents[2] = kRowElements / plane;
  }
  // A sum along an outer axis has a partial for each element of the tile.
  if (walk.keepsPlane)
    extents[1] = std::clamp(kFlatElements / extents[0], int64_t(1), extents[1]);
  int64_t rows = countElements(Box(extents.data(), rank).subspan(1));
  if (walk.accumulates && !walk.keepsRow && length > extents[0]) {
    pieceLength = extents[0];
    rows = kPieces;
  }
  scratchElements =
      std::max(rows * (walk.keepsPlane ? extents[0] : lanes),
               walk.accumulates ? extents[0] : int64_t(kLineBytes));
  extents[0] *= pieceLength != 0 ? kPieces : 1;
  if (pieceLength != 0 && std::ranges::none_of(plan.outputs(), rounds))
    pieceLength = extents[0];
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
  scratchElements = roundUp(countElements(Box(extents.data(), rank)), lanes);
}
