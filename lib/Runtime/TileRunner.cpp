//===- TileRunner.cpp - Feeding one tile to a CPU kernel ------------------===//
//
// A kernel knows rows that are dense, stretched or shuffled by a table.
// Anything else is staged in scratch.
//
//===----------------------------------------------------------------------===//

#include "TileRunner.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;

namespace {
struct alignas(kLineBytes) Line {
  std::array<char, kLineBytes> bytes;
};
} // namespace

/// Before its scratch, an operand has a pad: one vector, for tails.
static char *getPad(const TileRunner::Cursor &cursor) {
  return cursor.scratch - kMaxStepBytes;
}

static int64_t countScratchBytes(const Tiling &tiling, const Operand &operand) {
  return roundUp(kMaxStepBytes + tiling.scratchElements * operand.bytes +
                     kScratchSlack,
                 kLineBytes);
}

static std::span<char> borrowScratch(const Plan &plan, const Tiling &tiling) {
  size_t bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += countScratchBytes(tiling, operand);
  return {reinterpret_cast<char *>(borrow<Line>(bytes / kLineBytes).data()),
          bytes};
}

TileRunner::TileRunner(Plan &plan, const Tiling &tiling, bool isUncached)
    : cursors(borrow<Cursor>(plan.operands.size())), plan(plan), tiling(tiling),
      scratch(borrowScratch(plan, tiling)), caller(plan, isUncached, scratch),
      streams(caller.streams) {
  char *next = scratch.data();
  for (size_t index = 0; index < cursors.size(); ++index) {
    Operand &operand = plan.operands[index];
    cursors[index] = {{operand.data, operand.strides.data()},
                      operand.bytes,
                      plan.accumulates(operand) ? &Reducer::get(operand.type)
                                                : nullptr,
                      next + kMaxStepBytes,
                      {},
                      nullptr,
                      nullptr};
    next += countScratchBytes(tiling, operand);
  }
}

void TileRunner::call(int64_t planes, int64_t rows, int64_t length) {
  // By the tiling and not the tile, so that all sums are made in one order.
  if (!tiling.layersRows)
    caller.run(planes, rows, length);
  else if (tiling.byRows && tiling.rank > 2)
    caller.runInLayers(planes, rows, length);
  else
    caller.runInGroups(rows, length);
}

static char *stage(TileRunner::Cursor &cursor, Box box) {
  TileRunner::Staged wanted{cursor.view.data, box[0], countElements(box)};
  if (std::exchange(cursor.staged, wanted) != wanted)
    gather(box, cursor.bytes, cursor.scratch, cursor.view);
  return cursor.scratch;
}

/// The stream of a tile's rows where they are.
static Stream getStream(const TileRunner::Cursor &cursor, Box tile) {
  auto [data, strides] = cursor.view;
  return {data, strides[0], tile[1] > 1 ? strides[1] : 0,
          tile[2] > 1 ? strides[2] : 0};
}

namespace {
/// The rows of a tile in scratch. They are an odd number of lines apart, so
/// that a column of them does not crowd into a few sets of the cache.
class StagedRows {
public:
  StagedRows(const TileRunner::Cursor &cursor, Box tile) : cursor(cursor) {
    Stream own = getStream(cursor, tile);
    int64_t rows = own.rowStride != 0 ? tile[1] : 1;
    int64_t planes = own.layerStride != 0 ? tile[2] : 1;
    int64_t pitch =
        (ceilDiv(tile[0] * cursor.bytes, kLineBytes) | 1) * kLineBytes;
    // Planes come before rows, as they do in a block that was turned over.
    box = {tile[0], planes, rows};
    ownStrides = {own.stride, own.layerStride, own.rowStride};
    strides = {cursor.bytes, pitch, planes * pitch};
    // As one axis, they make records that are quick to transpose.
    if (planes == 1 || own.rowStride == planes * own.layerStride) {
      box = {tile[0], planes * rows, 1};
      ownStrides[1] = planes == 1 ? own.rowStride : own.layerStride;
    }
    stream = {cursor.scratch, cursor.bytes, rows > 1 ? strides[2] : 0,
              planes > 1 ? pitch : 0};
  }

  void copyIn() const { copyBox(box, cursor.bytes, getScratch(), getOwn()); }
  void copyOut() const { copyBox(box, cursor.bytes, getOwn(), getScratch()); }

  Stream stream;

private:
  View getScratch() const { return {cursor.scratch, strides.data()}; }
  View getOwn() const { return {cursor.view.data, ownStrides.data()}; }

  const TileRunner::Cursor &cursor;
  std::array<int64_t, 3> box, strides, ownStrides;
};
} // namespace

/// Reduces each piece of each row into a partial of its own. The last piece
/// takes whatever is left.
void TileRunner::runPieces(int64_t pieces, int64_t rows, int64_t length) {
  int64_t piece = tiling.pieceLength;
  for (int64_t row = 0; row < rows; ++row) {
    for (size_t index = 0; index < cursors.size(); ++index) {
      const Cursor &cursor = cursors[index];
      Stream own = getStream(cursor, Rows{length, rows, 1});
      streams[index] =
          cursor.reducer ? Stream{cursor.scratch + row * pieces * cursor.bytes,
                                  0, cursor.bytes}
                         : Stream{own.data + row * own.rowStride, own.stride,
                                  piece * own.stride};
    }
    caller.run(1, pieces - 1, piece);
    caller.advance(&Stream::rowStride, pieces - 1);
    caller.run(1, 1, length - (pieces - 1) * piece);
  }
}

void TileRunner::runRows(Rows tile) {
  auto [length, rows, planes] = tile;
  int64_t pieces =
      tiling.pieceLength == 0
          ? 1
          : (length - plan.header.tailLanes) / tiling.pieceLength + 1;
  // A reduced axis shrinks to a row's pieces, or to one row.
  auto getPartialsBox = [&](const Stream &totals) {
    if (totals.stride == 0)
      return Rows{pieces, tile[1], tile[2]};
    return Rows{tile[0], totals.rowStride == 0 ? 1 : tile[1], tile[2]};
  };

  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    Stream &stream = streams[index] = getStream(cursor, tile);
    if (cursor.reducer && !tiling.reducesInPlace) {
      Rows box = getPartialsBox(stream);
      stream = {cursor.scratch, stream.stride == 0 ? 0 : cursor.bytes,
                box[1] == 1 ? 0 : box[0] * cursor.bytes,
                box[0] * box[1] * cursor.bytes};
    } else if (plan.operands[index].hasOddStride()) {
      StagedRows staged(cursor, tile);
      stream = staged.stream;
      cursor.staged = {};
      if (!cursor.reducer)
        staged.copyIn();
    }
  }

  if (pieces > 1)
    runPieces(pieces, rows, length);
  else
    call(planes, rows, length);

  for (size_t index = plan.header.inputs; index < cursors.size(); ++index) {
    const Cursor &cursor = cursors[index];
    if (cursor.reducer && !tiling.reducesInPlace) {
      Rows strides{};
      std::copy_n(cursor.view.strides, tiling.rank, strides.begin());
      cursor.reducer->fold(getPartialsBox(getStream(cursor, tile)),
                           {cursor.view.data, strides.data()}, cursor.scratch);
    } else if (plan.operands[index].hasOddStride()) {
      StagedRows(cursor, tile).copyOut();
    }
  }
}

/// Runs `count` elements of the streams. The last few may pass through the
/// pads, so that nothing past the end of an operand is touched.
void TileRunner::runVectors(int64_t count) {
  int64_t tailLanes = plan.header.tailLanes;
  int64_t tail =
      tiling.overlapsEnds && count >= tailLanes ? 0 : count % tailLanes;
  if (count > tail)
    caller.run(1, 1, count - tail);
  if (tail == 0)
    return;

  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    Stream &stream = streams[index];
    if (stream.stride == 0)
      continue;
    cursor.tail = stream.data + (count - tail) * cursor.bytes;
    if (index < size_t(plan.header.inputs))
      std::memcpy(getPad(cursor), cursor.tail, tail * cursor.bytes);
    stream.data = getPad(cursor);
  }
  caller.run(1, 1, tailLanes);
  for (size_t index = plan.header.inputs; index < cursors.size(); ++index)
    std::memcpy(cursors[index].tail, getPad(cursors[index]),
                tail * cursors[index].bytes);
}

/// Runs `steps` of the pattern's outer axis.
void TileRunner::runPeriods(const Pattern &pattern, int64_t steps) {
  Box box = pattern.getBox();
  size_t axis = box.size() - 1;
  PerAxis resized;
  std::ranges::copy(box, resized.begin());
  auto withSteps = [&](int64_t count) {
    resized[axis] = count;
    return Box(resized.data(), box.size());
  };
  int64_t rest = steps % pattern.getPeriod();
  int64_t whole = steps - rest;
  if (whole == 0)
    return runFlat(withSteps(rest));
  int64_t block = pattern.getBlock();
  int64_t length = pattern.getRowLength();

  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    int64_t stride = cursor.view.strides[axis];
    Stream &stream = streams[index] = {cursor.view.data, cursor.bytes,
                                       length * stride / block, 0,
                                       pattern.getShuffles(index)};
    if (cursor.reducer) {
      stream = {cursor.scratch, cursor.bytes, 0};
    } else if (stride == 0) {
      stream.data = stage(
          cursor, withSteps(pattern.countStagedSteps(tiling.extents[axis])));
      stream.rowStride = length % block * cursor.bytes;
    }
  }

  int64_t rows = whole * block / length;
  call(1, rows, length);
  if (int64_t last = whole * block % length) {
    caller.advance(&Stream::rowStride, rows);
    caller.run(1, 1, last);
  }

  for (Cursor &cursor : cursors) {
    if (cursor.reducer)
      cursor.reducer->fold(box, cursor.view, cursor.scratch);
    cursor.view.data += whole * cursor.view.strides[axis];
  }
  if (rest != 0)
    runFlat(withSteps(rest));
}

void TileRunner::runFlat(Box tile) {
  auto isInPlace = [&](const Cursor &cursor) {
    return !cursor.reducer &&
           isUniform(tile, cursor.view.strides, cursor.bytes);
  };
  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    Stream &stream = streams[index] = {cursor.scratch, cursor.bytes, 0};
    if (isInPlace(cursor)) {
      stream.data = cursor.view.data;
    } else if (index >= size_t(plan.header.inputs)) {
      continue;
    } else if (isUniform(tile, cursor.view.strides, 0)) {
      stream = {cursor.view.data, 0, 0};
    } else {
      stream.data = stage(cursor, tile);
    }
  }

  runVectors(countElements(tile));

  for (Cursor &cursor : cursors.last(plan.header.outputs)) {
    if (cursor.reducer) {
      cursor.reducer->fold(tile, cursor.view, cursor.scratch);
    } else if (!isInPlace(cursor)) {
      PerAxis dense;
      setDenseStrides(tile, cursor.bytes, dense.data());
      copyBox(tile, cursor.bytes, cursor.view, {cursor.scratch, dense.data()});
    }
  }
}

void TileRunner::run(Box tile) {
  if (tiling.pattern)
    return runPeriods(*tiling.pattern, tile.back());
  if (!tiling.byRows)
    return runFlat(tile);

  auto runEnds = [&](int64_t length) {
    if (length == 0)
      return;
    PerAxis ends;
    std::ranges::copy(tile, ends.begin());
    ends[0] = length;
    runFlat(Box(ends.data(), tile.size()));
  };
  auto advance = [&](int64_t length) {
    for (Cursor &cursor : cursors)
      cursor.view.data += length * cursor.view.strides[0];
  };

  int64_t head = 0;
  if (tiling.peelsRows) {
    const Cursor &output = cursors[plan.header.inputs];
    head = std::min<int64_t>(tile[0],
                             -reinterpret_cast<uintptr_t>(output.view.data) %
                                 kLineBytes / output.bytes);
    // Stores that bypass the caches queue behind one that waits for its line.
    __builtin_prefetch(output.view.data + (tile[0] - 1) * output.bytes);
    runEnds(head);
    advance(head);
  }
  int64_t rest = tile[0] - head;
  // An overlap would fetch lines that have only just bypassed the caches.
  int64_t lanes = tiling.peelsRows ? plan.header.lanes : plan.header.tailLanes;
  bool overlaps = tiling.overlapsEnds && !tiling.peelsRows && rest >= lanes;
  Rows whole{1, 1, 1};
  std::ranges::copy(tile, whole.begin());
  whole[0] = overlaps ? rest : rest / lanes * lanes;
  if (whole[0] > 0)
    runRows(whole);
  advance(whole[0]);
  runEnds(rest - whole[0]);
}
