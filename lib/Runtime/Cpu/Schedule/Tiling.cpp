//===- Tiling.cpp - The traversal and the tiles of a launch ---------------===//

#include "Choices.h"
#include "InnerLayout.h"
#include "Tuning.h"

#include <algorithm>

using namespace cwrt;
using namespace cwrt::traversal;
using namespace cwrt::tuning;

//===----------------------------------------------------------------------===//
// Which traversal suits a plan
//===----------------------------------------------------------------------===//

/// Whether transposing rows takes less time than the kernel would spend on the
/// start, the tail and the total of each.
static bool areRowsTooShort(const Plan &plan, bool areReduced) {
  int64_t length = plan.extents[0];
  int64_t bytes = 0;
  for (const Operand &input : plan.inputs())
    bytes = std::max(bytes, length * input.bytes);
  if (!areReduced)
    return length < plan.header.tailLanes || bytes < kRegisterBytes;
  if (plan.header.rowsPerIteration > 1 && length >= plan.header.tailLanes &&
      bytes >= kMinPackedRowBytes)
    return false;
  bool hasOverlap = length % plan.header.tailLanes != 0;
  return length < kMinUntransposedLength &&
         bytes < kCacheLineBytes + (hasOverlap ? kRegisterBytes : 0);
}

/// The axis that vectors should run along.
static int chooseVectorAxis(const Plan &plan) {
  auto accumulates = [&](const Operand &x) { return plan.accumulates(x); };
  if (!std::ranges::all_of(plan.outputs(), accumulates) || plan.isInPlace())
    return 0;
  // A lane takes a row or a plane, which is reduced along its outermost axis.
  for (int axis = 1; axis < std::min(plan.rank, 3); ++axis)
    if (reducesOnly(plan, axis - 1) && plan.extents[axis - 1] <= kMaxTerms &&
        countElements(plan.getBox(axis)) <= kMaxPointsPerLane &&
        plan.extents[axis] >= kMinResultVectors * plan.header.lanes &&
        areRowsTooShort(plan, /*areReduced=*/axis == 1))
      return axis;
  return 0;
}

/// The axis to put next to the innermost. A reduced one is best, since
/// combining rows takes one pass, where combining whole planes takes two.
static int chooseSecondAxis(const Plan &plan) {
  InnerLayout layout(plan);
  if (layout.reduction != InnerReduction::AcrossPlanes ||
      layout.rows != RowLayout::Walkable || plan.extents[0] < plan.header.lanes)
    return 1;
  for (int axis = 2; axis < plan.rank; ++axis)
    if (plan.extents[axis] >= kMinSwappedTerms &&
        std::ranges::all_of(plan.outputs(), [&](const Operand &output) {
          return !plan.accumulates(output) || output.strides[axis] == 0;
        }))
      return axis;
  return 1;
}

AxisSwap cwrt::chooseSwap(const Plan &plan) {
  int vectorAxis = chooseVectorAxis(plan);
  return vectorAxis != 0 ? AxisSwap{0, vectorAxis}
                         : AxisSwap{1, chooseSecondAxis(plan)};
}

/// Whether the kernel can walk the operands' own rows with little waste.
static bool hasGoodRows(const Plan &plan, InnerLayout layout) {
  int64_t length = plan.extents[0];
  int64_t lanes =
      layout.accumulates() ? plan.header.lanes : plan.header.tailLanes;
  return layout.rows == RowLayout::Walkable &&
         (length % plan.header.lanes == 0 || length >= kMinRowVectors * lanes);
}

/// Whether the kernel would pack several rows into each vector, and compute few
/// points twice.
static bool canPackRows(const Plan &plan, InnerLayout layout) {
  int64_t length = plan.extents[0];
  int64_t lanes = plan.header.tailLanes;
  if (plan.header.rowsPerIteration == 1 || length < lanes || plan.rank == 1 ||
      layout.rows != RowLayout::Walkable || layout.keepsInnerAxis() ||
      plan.isInPlace())
    return false;
  return layout.accumulates() || 2 * roundUp(length, lanes) <= 3 * length;
}

/// Whether so few rows are combined that one tile holds all of them, and the
/// kernel can keep its partial results in the outputs.
static bool combinesFewRows(const Plan &plan, InnerLayout layout) {
  return layout.accumulates() && plan.rank > 1 &&
         plan.extents[1] <= kMaxTerms && hasDenseOutputs(plan) &&
         reducesOnly(plan, 1) && !plan.isInPlace();
}

static bool canJoinRowsAsLayers(const Plan &plan) {
  // The kernel loads a broadcast element, and stores a total, once for all
  // layers of a row.
  auto isColumn = [](const Operand &operand) {
    return operand.strides[0] == 0 &&
           (operand.strides[1] != 0 || operand.reducer);
  };
  return std::ranges::none_of(plan.operands, isColumn) &&
         canJoinAsLayers(plan, 1);
}

static std::optional<Period> choosePeriod(const Plan &plan, InnerLayout layout,
                                          bool isNonTemporal) {
  if (combinesFewRows(plan, layout))
    return std::nullopt;
  int64_t vectors = plan.extents[0] / plan.header.lanes;
  bool isShort = vectors < kMinRowVectors;
  // A last vector that overlaps must wait for the partial results that the
  // vector before it has just stored.
  bool stalls = layout.keepsInnerAxis() &&
                plan.extents[0] % plan.header.lanes != 0 &&
                vectors <= kMaxVectorsForPeriods;
  bool packsRows =
      canPackRows(plan, layout) && !isNonTemporal && !hasSmallPlanes(plan);
  if (!packsRows && (!hasGoodRows(plan, layout) ||
                     (layout.accumulates() && isShort) || stalls))
    return Period::find(plan);

  // From here on the rows would do, so a period has to beat them.
  int64_t most =
      isNonTemporal ? kMaxVectorsForNonTemporalPeriods : kMaxVectorsForPeriods;
  if (layout.accumulates() || plan.rank == 1 || vectors > most)
    return std::nullopt;
  return Period::findRepeatedRow(plan);
}

static bool shouldTransposeRows(const Plan &plan, InnerLayout layout) {
  return layout.rows == RowLayout::Transposed && !layout.accumulates() &&
         hasDenseOutputs(plan) &&
         plan.extents[0] >=
             std::max(kMinTransposedLength, plan.header.tailLanes);
}

static bool doRowsBeatFlatTiles(const Plan &plan, InnerLayout layout) {
  if (hasGoodRows(plan, layout) || canPackRows(plan, layout))
    return true;
  int64_t length = plan.extents[0];
  int64_t shortest =
      layout.accumulates() ? plan.header.tailLanes : plan.header.lanes;
  if (layout.rows != RowLayout::Walkable || plan.isInPlace() ||
      length < shortest)
    return false;
  int64_t cost = plan.header.cost;
  int64_t computedTwice = roundUp(length, plan.header.tailLanes) - length;
  // The partial results of a flat tile take a second pass to combine.
  int64_t passes = layout.accumulates() ? 2 : 1;
  return cost < kMaxRecomputedCost ||
         computedTwice * cost < length * kCopyCost * passes;
}

//===----------------------------------------------------------------------===//
// The tiles of each traversal
//===----------------------------------------------------------------------===//

int64_t cwrt::findEvenLength(int64_t length, int64_t most, int64_t lanes) {
  if (length <= most)
    return length;
  int64_t tile = roundUp(ceilDiv(length, ceilDiv(length, most)), lanes);
  while (length % tile != 0 && length % tile < lanes)
    tile += lanes;
  return std::min(tile, length);
}

/// How many rows a tile may combine into one.
static int64_t getMaxCombinedRows(bool joinsLayers) {
  return joinsLayers ? kLayers * kMaxTerms : kMaxTerms;
}

static int64_t countRows(const Tiling &tiling) {
  return countElements(tiling.getBox().subspan(1));
}

/// Widens a tile to whole planes, of about `points` together.
static void takePlanes(Tiling &tiling, const Plan &plan, int64_t points) {
  tiling.rank = 3;
  tiling.extents[1] = plan.extents[1];
  tiling.extents[2] = ceilDiv(points, tiling.extents[0] * tiling.extents[1]);
}

/// The runner pads each transposed row by up to two cache lines.
static int64_t countTransposedElements(const Plan &plan, const Tiling &tiling) {
  int64_t narrowest =
      std::ranges::min_element(plan.operands, {}, &Operand::bytes)->bytes;
  return (tiling.extents[0] + 2 * int64_t(kCacheLineBytes) / narrowest) *
         countRows(tiling);
}

static void tileRows(Tiling &tiling, const Plan &plan) {
  int64_t length = plan.extents[0];
  tiling.traversal = Rows{};
  tiling.rank = std::min(plan.rank, 2);
  tiling.extents[0] = std::min(
      length, roundUp(ceilDiv(length, kMaxTilesPerRow), kRowTilePoints));
  // A tile with parts of several rows would not read memory in order.
  if (plan.rank == 1 || length > tiling.extents[0])
    tiling.extents[1] = 1;
  else if (hasSmallPlanes(plan))
    takePlanes(tiling, plan, kRowTilePoints);
  else
    tiling.extents[1] = std::min(
        plan.extents[1], std::max(kMinTileRows, kRowTilePoints / length));
  tiling.scratchElements =
      std::max<int64_t>(countRows(tiling) * plan.header.lanes, kCacheLineBytes);
}

static void tileTransposedRows(Tiling &tiling, const Plan &plan) {
  int64_t pointBytes = 0;
  for (const Operand &operand : plan.operands)
    pointBytes += operand.bytes;
  int64_t fewestRows =
      std::max(kMinTransposedRows, kCacheLineBytes / plan.getWidestBytes());
  tiling.traversal = TransposedRows{};
  tiling.rank = 2;
  tiling.extents[1] = std::min(
      plan.extents[1],
      roundUp(ceilDiv(kMinTransposedTileBytes, pointBytes * plan.extents[0]),
              fewestRows));
  tiling.extents[0] = std::min(
      plan.extents[0],
      roundUp(ceilDiv(kMaxTransposedTileBytes, pointBytes * tiling.extents[1]),
              plan.header.lanes));
  tiling.scratchElements = countTransposedElements(plan, tiling);
}

static void tileAlongRows(Tiling &tiling, const Plan &plan) {
  int64_t lanes = plan.header.lanes;
  int64_t length = plan.extents[0];
  int64_t most = kMaxReducedVectors * lanes;
  tiling.rank = std::min(plan.rank, 2);
  tiling.extents[0] = std::min(length, most);
  tiling.extents[1] =
      plan.rank == 1 ? 1 : std::min(most / tiling.extents[0], plan.extents[1]);

  auto dependsOnOrder = [](const Operand &output) {
    return output.reducer && output.reducer->header->dependsOnOrder;
  };
  bool needsPieces = length > kMaxTerms * lanes &&
                     std::ranges::any_of(plan.outputs(), dependsOnOrder);
  if (!needsPieces && hasSmallPlanes(plan))
    takePlanes(tiling, plan, most);
  bool holdsAllTerms = !plan.isInPlace() && length <= most && !needsPieces &&
                       reducesOnly(plan, 0);
  int64_t pieceLength = needsPieces ? kMaxTerms * lanes : 0;
  tiling.traversal = ReduceAlongRows{
      holdsAllTerms ? Destination::Output : Destination::Totals, pieceLength};

  // Each row needs a partial result for each piece. In place, the end of each
  // row is run as a flat tile.
  int64_t perRow = needsPieces ? ceilDiv(tiling.extents[0], pieceLength) : 1;
  perRow = std::max(perRow, plan.isInPlace() ? plan.header.tailLanes : 1);
  tiling.scratchElements = std::max(countRows(tiling) * perRow, lanes);
}

static void tileAcrossRows(Tiling &tiling, const Plan &plan,
                           InnerLayout layout) {
  int64_t lanes = plan.header.lanes;
  bool holdsAllTerms = combinesFewRows(plan, layout);
  bool joinsLayers = canJoinRowsAsLayers(plan);
  tiling.traversal = ReduceAcrossRows{
      holdsAllTerms ? Destination::Output : Destination::Totals, joinsLayers};
  tiling.rank = 2;
  // Long rows are read in order, while short ones make more tasks.
  bool hasManyRows = joinsLayers && plan.extents[1] >= kManyReducedRows;
  int64_t length = tiling.extents[0] = findEvenLength(
      plan.extents[0], (hasManyRows ? kLayers : 1) * kMaxTerms * lanes, lanes);
  // A reduction across planes has a partial result for each point of the tile.
  bool keepsPlane = layout.reduction == InnerReduction::AcrossPlanes;
  int64_t rows = tiling.extents[1] = std::min(
      plan.extents[1],
      keepsPlane ? std::clamp(kFlatTilePoints / length, int64_t(1), kMaxTerms)
                 : getMaxCombinedRows(joinsLayers));
  tiling.scratchElements =
      std::max(rows * (keepsPlane ? length : lanes), length);
  if (holdsAllTerms && hasSmallPlanes(plan))
    takePlanes(tiling, plan, kRowTilePoints);
}

static void tileResults(Tiling &tiling, const Plan &plan, int vectorAxis) {
  tiling.traversal = LanePerResult{canJoinRowsAsLayers(plan)};
  tiling.rank = vectorAxis + 1;
  std::ranges::copy(plan.getBox(tiling.rank), tiling.extents.begin());
  double laneBytes = 1;
  for (const Operand &operand : plan.operands)
    if (operand.hasStridedRows())
      laneBytes +=
          plan.countBytes(operand, tiling.rank) / double(plan.extents[0]);
  int64_t results =
      std::min(ceilDiv(kResultTileBytes, int64_t(laneBytes)), kFlatTilePoints);
  int64_t lanes = plan.header.lanes;
  tiling.extents[0] =
      findEvenLength(plan.extents[0], roundUp(results, lanes), lanes);
  tiling.scratchElements = countTransposedElements(plan, tiling);
}

static void tilePeriods(Tiling &tiling, const Plan &plan, InnerLayout layout,
                        Period &&period) {
  int64_t points = countElements(period.getBox());
  tiling.rank = period.getAxis() + 1;
  std::ranges::copy(period.getBox(), tiling.extents.begin());
  bool joinsLayers =
      layout.accumulates() && canJoinAsLayers(plan, period.getAxis());
  int64_t &slabs = tiling.extents[period.getAxis()];
  slabs *= layout.accumulates() ? getMaxCombinedRows(joinsLayers)
                                : ceilDiv(kRowTilePoints, points);
  tiling.scratchElements = std::max(
      points, period.getSlabPoints() * period.countRepeatedSlabs(slabs));
  tiling.traversal = Periods{std::move(period), joinsLayers};
}

static void tileFlat(Tiling &tiling, const Plan &plan, InnerLayout layout) {
  int64_t lanes = plan.header.lanes;
  int64_t room = kFlatTilePoints;
  int axis = 0;
  if (layout.rows == RowLayout::Transposed) {
    tiling.extents[axis++] = std::min(
        plan.extents[0], room / std::min(plan.extents[1], kMinTransposedRows));
    room /= tiling.extents[0];
  }
  for (bool isWhole = true; isWhole && axis < plan.rank; ++axis) {
    isWhole = plan.extents[axis] <= room;
    // With a multiple of the lanes, only the last tile has a tail.
    tiling.extents[axis] = isWhole        ? plan.extents[axis]
                           : room > lanes ? room / lanes * lanes
                                          : room;
    room /= tiling.extents[axis];
  }
  tiling.traversal = Flat{findRecords(plan)};
  tiling.rank = axis;
  tiling.scratchElements = roundUp(countElements(tiling.getBox()), lanes);
}

Tiling cwrt::chooseTiling(const Plan &plan, AxisSwap swap, bool isNonTemporal) {
  Tiling tiling;
  InnerLayout layout(plan);
  if (swap.inner == 0)
    tileResults(tiling, plan, swap.outer);
  else if (auto period = choosePeriod(plan, layout, isNonTemporal))
    tilePeriods(tiling, plan, layout, std::move(*period));
  else if (shouldTransposeRows(plan, layout))
    tileTransposedRows(tiling, plan);
  else if (!doRowsBeatFlatTiles(plan, layout))
    tileFlat(tiling, plan, layout);
  else if (!layout.accumulates())
    tileRows(tiling, plan);
  else if (layout.keepsInnerAxis())
    tileAcrossRows(tiling, plan, layout);
  else
    tileAlongRows(tiling, plan);
  return tiling;
}
