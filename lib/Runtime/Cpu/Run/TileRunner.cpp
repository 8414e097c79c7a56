//===- TileRunner.cpp - Running tiles by their traversal ------------------===//

#include "TileRunner.h"
#include "Runtime/Support/ThreadScratch.h"
#include "Totals.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;
using namespace cwrt::traversal;

using Cursor = TileRunner::Cursor;

//===----------------------------------------------------------------------===//
// Scratch memory
//===----------------------------------------------------------------------===//

namespace {
struct alignas(kCacheLineBytes) CacheLine {
  std::array<char, kCacheLineBytes> bytes;
};
} // namespace

static int64_t countScratchBytes(const Tiling &tiling, const Operand &operand) {
  return roundUp(kMaxVectorBytes + tiling.scratchElements * operand.bytes +
                     kScratchSlack,
                 kCacheLineBytes);
}

static std::span<char> getScratch(const Plan &plan, const Tiling &tiling) {
  size_t bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += countScratchBytes(tiling, operand);
  std::span lines = getThreadScratch<CacheLine>(bytes / kCacheLineBytes);
  return {reinterpret_cast<char *>(lines.data()), bytes};
}

TileRunner::TileRunner(const Plan &plan, const TiledLaunch &launch,
                       int64_t task)
    : cursors(getThreadScratch<Cursor>(plan.operands.size())), plan(plan),
      tiling(launch.tiling), destination(tiling.getDestination()),
      isInPlace(plan.isInPlace()), scratch(getScratch(plan, tiling)),
      caller(plan, isInShare(task, launch.nonTemporalShare),
             launch.leadingInput, scratch),
      pointers(caller.pointers) {
  for (size_t index = 0; index < cursors.size(); ++index) {
    const Operand &operand = plan.operands[index];
    cursors[index] = {{operand.data, operand.strides.data()},
                      operand.bytes,
                      plan.accumulates(operand) ? operand.reducer : nullptr};
  }
  char *next = scratch.data();
  auto giveScratch = [&](size_t index) {
    cursors[index].scratch = next + kMaxVectorBytes;
    next += countScratchBytes(tiling, plan.operands[index]);
  };
  // The copies of a record's fields are evenly spaced, as the rows of a matrix.
  if (const auto *flat = std::get_if<Flat>(&tiling.traversal))
    for (const Record &record : flat->records)
      for (size_t field : record) {
        cursors[field].isField = true;
        giveScratch(field);
      }
  for (size_t index = 0; index < cursors.size(); ++index)
    if (!cursors[index].isField)
      giveScratch(index);
}

/// Returns a dense copy of a box of an input.
static char *copyToScratch(Cursor &cursor, Box box) {
  TileRunner::Copied wanted{cursor.view.data, box[0], countElements(box)};
  if (std::exchange(cursor.copied, wanted) != wanted)
    gather(box, cursor.bytes, cursor.scratch, cursor.view);
  return cursor.scratch;
}

/// Combines a dense box of partial results in scratch memory into `totals`.
static void accumulateScratch(const Cursor &cursor, Box box,
                              StridedMemory totals) {
  accumulateBox(*cursor.reducer, cursor.bytes, box, cursor.scratch, totals);
}

void TileRunner::run(Box tile) {
  std::visit([&](const auto &traversal) { run(traversal, tile); },
             tiling.traversal);
}

//===----------------------------------------------------------------------===//
// Flat tiles
//===----------------------------------------------------------------------===//

/// Runs one row of any length. Its last few points may go through the pads, so
/// that the kernel touches nothing past the end of an operand.
void TileRunner::runOneRow(int64_t length) {
  int64_t tailLanes = plan.header.tailLanes;
  int64_t tail = !isInPlace && length >= tailLanes ? 0 : length % tailLanes;
  if (length > tail)
    caller.run(1, 1, length - tail);
  if (tail == 0)
    return;

  std::span tails = getThreadScratch<char *>(cursors.size());
  for (size_t index = 0; index < cursors.size(); ++index) {
    const Cursor &cursor = cursors[index];
    StridedPointer &pointer = pointers[index];
    if (pointer.stride == 0)
      continue;
    tails[index] = pointer.data + (length - tail) * cursor.bytes;
    pointer.data = cursor.getPad();
    if (index >= size_t(plan.header.inputs))
      continue;
    // The spare lanes repeat a real point, so that no check fails on them.
    if (plan.header.checks > 0)
      fill(pointer.data, tailLanes, tails[index], cursor.bytes);
    std::memcpy(pointer.data, tails[index], tail * cursor.bytes);
  }
  caller.run(1, 1, tailLanes);
  for (size_t index = plan.header.inputs; index < cursors.size(); ++index)
    std::memcpy(tails[index], cursors[index].getPad(),
                tail * cursors[index].bytes);
}

static bool holdsInputs(const Plan &plan, const Record &record) {
  return record.front() < plan.inputs().size();
}

void TileRunner::copyRecord(const Record &record, Box tile) const {
  const Cursor &first = cursors[record.front()];
  // The fields become axis 1, so that each plane is a transposition.
  auto withFields = [&](const int64_t *values, int64_t ofFields) {
    PerAxis all;
    all[0] = values[0];
    all[1] = ofFields;
    std::copy_n(values + 1, tile.size() - 1, all.begin() + 2);
    return all;
  };
  PerAxis dense;
  setDenseStrides(tile, first.bytes, dense.data());
  PerAxis box = withFields(tile.data(), std::ssize(record));
  PerAxis ownStrides = withFields(first.view.strides, first.bytes);
  PerAxis copyStrides =
      withFields(dense.data(), cursors[record[1]].scratch - first.scratch);
  StridedMemory own{first.view.data, ownStrides.data()};
  StridedMemory copy{first.scratch, copyStrides.data()};
  bool isInput = holdsInputs(plan, record);
  copyBox(Box(box.data(), tile.size() + 1), first.bytes, isInput ? copy : own,
          isInput ? own : copy);
}

void TileRunner::run(const Flat &flat, Box tile) {
  auto isDense = [&](const Cursor &cursor) {
    return !cursor.reducer && !cursor.isField &&
           hasConstantStride(tile, cursor.view.strides, cursor.bytes);
  };
  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    StridedPointer &pointer = pointers[index];
    if (isDense(cursor))
      pointer = {cursor.view.data, cursor.bytes, 0};
    else if (cursor.isField || index >= size_t(plan.header.inputs))
      pointer = {cursor.scratch, cursor.bytes, 0};
    else if (hasConstantStride(tile, cursor.view.strides, 0))
      pointer = {cursor.view.data, 0, 0};
    else
      pointer = {copyToScratch(cursor, tile), cursor.bytes, 0};
  }

  for (const Record &record : flat.records)
    if (holdsInputs(plan, record))
      copyRecord(record, tile);

  runOneRow(countElements(tile));

  for (const Record &record : flat.records)
    if (!holdsInputs(plan, record))
      copyRecord(record, tile);
  for (const Cursor &cursor : cursors.last(plan.header.outputs)) {
    if (cursor.reducer) {
      accumulateScratch(cursor, tile, cursor.view);
    } else if (!isDense(cursor) && !cursor.isField) {
      PerAxis dense;
      setDenseStrides(tile, cursor.bytes, dense.data());
      copyBox(tile, cursor.bytes, cursor.view, {cursor.scratch, dense.data()});
    }
  }
}

//===----------------------------------------------------------------------===//
// Periods
//===----------------------------------------------------------------------===//

void TileRunner::run(const Periods &periods, Box tile) {
  const Period &period = periods.period;
  int axis = period.getAxis();
  PerAxis resized;
  std::ranges::copy(tile, resized.begin());
  auto withSlabs = [&](int64_t slabs) {
    resized[axis] = slabs;
    return Box(resized.data(), tile.size());
  };
  int64_t leftOver = tile[axis] % period.getSlabs();
  int64_t slabs = tile[axis] - leftOver;
  if (slabs == 0)
    return run(Flat{}, tile);
  int64_t slabPoints = period.getSlabPoints();
  int64_t length = period.getKernelRowLength();

  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    int64_t stride = cursor.view.strides[axis];
    if (cursor.reducer) {
      pointers[index] = {cursor.scratch, cursor.bytes, 0};
    } else if (stride == 0) {
      Box copies = withSlabs(period.countRepeatedSlabs(tiling.extents[axis]));
      pointers[index] = {copyToScratch(cursor, copies), cursor.bytes,
                         length % slabPoints * cursor.bytes};
    } else {
      pointers[index] = {cursor.view.data, cursor.bytes,
                         length * stride / slabPoints, 0,
                         period.getShuffleTable(index)};
    }
  }

  int64_t rows = slabs * slabPoints / length;
  if (periods.joinsLayers)
    caller.runRowsInFewLayers(rows, length);
  else
    caller.run(1, rows, length);
  if (int64_t last = slabs * slabPoints % length) {
    caller.advance(&StridedPointer::rowStride, rows);
    caller.run(1, 1, last);
  }

  for (Cursor &cursor : cursors) {
    if (cursor.reducer)
      accumulateScratch(cursor, period.getBox(), cursor.view);
    cursor.view.data += slabs * cursor.view.strides[axis];
  }
  if (leftOver != 0)
    run(Flat{}, withSlabs(leftOver));
}

//===----------------------------------------------------------------------===//
// What the traversals of rows share
//===----------------------------------------------------------------------===//

/// Points at the rows of a tile where they are.
static StridedPointer getPointer(const Cursor &cursor, Box tile) {
  auto [data, strides] = cursor.view;
  return {data, strides[0], tile[1] > 1 ? strides[1] : 0,
          tile[2] > 1 ? strides[2] : 0};
}

namespace {
/// A copy of the rows of a tile in scratch memory. They are an odd number of
/// cache lines apart, so that a column does not crowd into a few cache sets.
class ScratchRows {
public:
  ScratchRows(const Cursor &cursor, Box tile) : cursor(cursor) {
    StridedPointer own = getPointer(cursor, tile);
    int64_t rows = own.rowStride != 0 ? tile[1] : 1;
    int64_t planes = own.layerStride != 0 ? tile[2] : 1;
    int64_t pitch = (ceilDiv(tile[0] * cursor.bytes, kCacheLineBytes) | 1) *
                    kCacheLineBytes;
    // Planes come before rows, which is their order in memory once
    // `LanePerResult` has swapped the axes.
    box = {tile[0], planes, rows};
    ownStrides = {own.stride, own.layerStride, own.rowStride};
    strides = {cursor.bytes, pitch, planes * pitch};
    // Merging the two axes makes the copy one plain transposition.
    if (planes == 1 || own.rowStride == planes * own.layerStride) {
      box = {tile[0], planes * rows, 1};
      ownStrides[1] = planes == 1 ? own.rowStride : own.layerStride;
    }
    pointer = {cursor.scratch, cursor.bytes, rows > 1 ? strides[2] : 0,
               planes > 1 ? pitch : 0};
  }

  void copyIn() const { copyBox(box, cursor.bytes, getCopy(), getOwn()); }
  void copyOut() const { copyBox(box, cursor.bytes, getOwn(), getCopy()); }

  StridedPointer pointer;

private:
  StridedMemory getCopy() const { return {cursor.scratch, strides.data()}; }
  StridedMemory getOwn() const { return {cursor.view.data, ownStrides.data()}; }

  const Cursor &cursor;
  std::array<int64_t, 3> box, strides, ownStrides;
};
} // namespace

/// The extents of the partial results that a tile leaves for these totals.
static std::array<int64_t, 3> getPartialsBox(const Cursor &totals, Box tile,
                                             int64_t pieces) {
  StridedPointer own = getPointer(totals, tile);
  if (own.stride == 0)
    return {pieces, tile[1], tile[2]};
  return {tile[0], own.rowStride == 0 ? 1 : tile[1], tile[2]};
}

void TileRunner::beginRows(RowBox tile, int64_t pieces) {
  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    if (cursor.reducer && destination == Destination::Totals) {
      RowBox box = getPartialsBox(cursor, tile, pieces);
      pointers[index] = {cursor.scratch,
                         cursor.view.strides[0] == 0 ? 0 : cursor.bytes,
                         box[1] == 1 ? 0 : box[0] * cursor.bytes,
                         box[0] * box[1] * cursor.bytes};
    } else if (plan.operands[index].hasStridedRows()) {
      ScratchRows copy(cursor, tile);
      pointers[index] = copy.pointer;
      cursor.copied = {};
      if (!cursor.reducer)
        copy.copyIn();
    } else {
      pointers[index] = getPointer(cursor, tile);
    }
  }
}

void TileRunner::endRows(RowBox tile, int64_t pieces) {
  for (size_t index = plan.header.inputs; index < cursors.size(); ++index) {
    const Cursor &cursor = cursors[index];
    if (cursor.reducer && destination == Destination::Totals) {
      RowBox strides{};
      std::copy_n(cursor.view.strides, tiling.rank, strides.begin());
      accumulateScratch(cursor, getPartialsBox(cursor, tile, pieces),
                        {cursor.view.data, strides.data()});
    } else if (plan.operands[index].hasStridedRows()) {
      ScratchRows(cursor, tile).copyOut();
    }
  }
}

void TileRunner::advanceAlongRows(int64_t length) {
  for (Cursor &cursor : cursors)
    cursor.view.data += length * cursor.view.strides[0];
}

void TileRunner::runRowEnds(Box tile, int64_t length) {
  if (length == 0)
    return;
  RowBox ends;
  std::ranges::copy(tile, ends.begin());
  ends[0] = length;
  run(Flat{}, Box(ends.data(), tile.size()));
}

template <typename Body>
void TileRunner::coverRows(Box tile, const Body &runBody) {
  int64_t lanes = plan.header.tailLanes;
  RowBox body{1, 1, 1};
  std::ranges::copy(tile, body.begin());
  if (isInPlace || tile[0] < lanes)
    body[0] = tile[0] / lanes * lanes;
  if (body[0] > 0)
    runBody(body);
  advanceAlongRows(body[0]);
  runRowEnds(tile, tile[0] - body[0]);
}

void TileRunner::runRows(Box tile, bool joinsLayers) {
  coverRows(tile, [&](RowBox body) {
    auto [length, rows, planes] = body;
    beginRows(body);
    // The tiling's rank decides, and not this tile's planes, so that all tiles
    // sum in the same order.
    if (!joinsLayers)
      caller.run(planes, rows, length);
    else if (tiling.rank > 2)
      caller.runRowsAsLayers(planes, rows, length);
    else
      caller.runRowsInFewLayers(rows, length);
    endRows(body);
  });
}

//===----------------------------------------------------------------------===//
// The traversals of rows
//===----------------------------------------------------------------------===//

void TileRunner::run(Rows, Box tile) { runRows(tile, /*joinsLayers=*/false); }

void TileRunner::run(TransposedRows, Box tile) {
  runRows(tile, /*joinsLayers=*/false);
}

void TileRunner::run(ReduceAcrossRows across, Box tile) {
  runRows(tile, across.joinsLayers);
}

void TileRunner::run(LanePerResult results, Box tile) {
  runRows(tile, results.joinsLayers);
}

/// Reduces each piece of each row to a partial result of its own, by handing
/// the pieces to the kernel as rows. The last piece takes whatever is left.
void TileRunner::runPieces(RowBox tile, int64_t pieces, int64_t pieceLength) {
  for (int64_t row = 0; row < tile[1]; ++row) {
    for (size_t index = 0; index < cursors.size(); ++index) {
      const Cursor &cursor = cursors[index];
      StridedPointer own = getPointer(cursor, tile);
      if (cursor.reducer)
        pointers[index] = {cursor.scratch + row * pieces * cursor.bytes, 0,
                           cursor.bytes};
      else
        pointers[index] = {own.data + row * own.rowStride, own.stride,
                           pieceLength * own.stride};
    }
    caller.run(1, pieces - 1, pieceLength);
    caller.advance(&StridedPointer::rowStride, pieces - 1);
    caller.run(1, 1, tile[0] - (pieces - 1) * pieceLength);
  }
}

void TileRunner::run(ReduceAlongRows along, Box tile) {
  int64_t tailLanes = plan.header.tailLanes;
  if (along.pieceLength == 0 || tile[0] < along.pieceLength + tailLanes)
    return runRows(tile, /*joinsLayers=*/false);
  coverRows(tile, [&](RowBox body) {
    int64_t pieces = (body[0] - tailLanes) / along.pieceLength + 1;
    runPieces(body, pieces, along.pieceLength);
    endRows(body, pieces);
  });
}
