//===- TileRunner.cpp - Feeding one tile to a CPU kernel ------------------===//
//
// A kernel knows rows that are dense, stretched or shuffled by a table.
// Anything else is staged in scratch.
//
//===----------------------------------------------------------------------===//

#include "TileRunner.h"

#include <algorithm>
#include <atomic>
#include <cstring>

using namespace cwrt;

/// Memory that lasts from one launch to the next on this thread.
template <typename T>
static std::span<T> borrow(size_t count) {
  thread_local std::vector<T> kept;
  if (kept.size() < count)
    kept.resize(count);
  return std::span(kept).first(count);
}

namespace {
struct alignas(64) Line {
  std::array<char, 64> bytes;
};
} // namespace

TileRunner::TileRunner(Plan &plan, const Tiling &tiling, bool isUncached)
    : cursors(borrow<Cursor>(plan.operands.size())), plan(plan), tiling(tiling),
      isUncached(isUncached), lanes(plan.header.lanes),
      streams(borrow<Stream>(plan.operands.size() + plan.header.outputs)) {
  // Before its scratch, an operand has a vector for tails and one of
  // identities.
  auto countLines = [&](int64_t elements, const Operand &operand) {
    return ceilDiv(elements * operand.bytes + kScratchSlack, sizeof(Line));
  };
  int64_t lines = 0;
  for (const Operand &operand : plan.operands)
    lines += countLines(2 * lanes, operand) +
             countLines(tiling.scratchElements, operand);
  Line *next = borrow<Line>(lines).data();

  for (size_t index = 0; index < cursors.size(); ++index) {
    Operand &operand = plan.operands[index];
    next += countLines(2 * lanes, operand);
    Cursor &cursor = cursors[index] = {
        {operand.data, operand.strides.data()},
        operand.bytes,
        operand.isReduced() ? &Reducer::get(operand.type) : nullptr,
        plan.accumulates(operand),
        next->bytes.data(),
        {},
        nullptr,
        nullptr};
    next += countLines(tiling.scratchElements, operand);
    if (cursor.reducer)
      cursor.reducer->resetPartials(getPad(index) + lanes * cursor.bytes,
                                    lanes);
  }
}

char *TileRunner::getPad(size_t operand) const {
  return cursors[operand].scratch - 2 * lanes * cursors[operand].bytes;
}

/// Starts each reduced output afresh from its identity.
void TileRunner::setPartialStreams() {
  size_t next = cursors.size();
  for (size_t index = plan.header.inputs; index < cursors.size(); ++index)
    if (cursors[index].reducer)
      streams[next++] = {getPad(index) + lanes * cursors[index].bytes, 0, 0};
}

void TileRunner::call(int64_t rows, int64_t length) {
  int64_t uncached = 0;
  bool endsAligned = true;
  for (int output = 0; isUncached && output < plan.header.outputs; ++output) {
    const Stream &stream = streams[plan.header.inputs + output];
    const Cursor &cursor = cursors[plan.header.inputs + output];
    uintptr_t alignment = std::min<int64_t>(lanes * cursor.bytes, kLineBytes);
    if (!cursor.accumulates && stream.data == cursor.view.data &&
        (reinterpret_cast<uintptr_t>(stream.data) | stream.rowStride) %
                alignment ==
            0) {
      uncached |= int64_t(1) << output;
      endsAligned &= length * cursor.bytes % alignment == 0;
    }
  }
  if (endsAligned)
    return plan.call(streams.data(), rows, length, uncached);
  // The last vector is not aligned, so it needs a call of its own. But that
  // would not know which lanes the first has counted.
  if (std::ranges::any_of(cursors, &Cursor::accumulates))
    return plan.call(streams.data(), rows, length);

  plan.call(streams.data(), rows, length / lanes * lanes, uncached);
  for (Stream &stream : streams)
    stream.data += stream.stride * (length - lanes);
  plan.call(streams.data(), rows, lanes);
}

static char *stage(TileRunner::Cursor &cursor, Box box) {
  TileRunner::Staged wanted{cursor.view.data, box[0], countElements(box)};
  if (std::exchange(cursor.staged, wanted) != wanted)
    gather(box, cursor.bytes, cursor.scratch, cursor.view);
  return cursor.scratch;
}

/// The rows are an odd number of lines apart, so that a column of them does not
/// crowd into a few sets of the cache.
static Stream stageRows(TileRunner::Cursor &cursor, int64_t length,
                        int64_t rows) {
  rows = cursor.view.strides[1] == 0 ? 1 : rows;
  std::array strides{cursor.bytes,
                     (ceilDiv(length * cursor.bytes, kLineBytes) | 1) *
                         kLineBytes};
  copyBox(std::array{length, rows}, cursor.bytes,
          {cursor.scratch, strides.data()}, cursor.view);
  cursor.staged = {};
  return {cursor.scratch, cursor.bytes, rows > 1 ? strides[1] : 0};
}

void TileRunner::runRows(int64_t length, int64_t rows, int axis, int64_t step) {
  auto getRowStride = [&](const Cursor &cursor) {
    return rows > 1 ? step * cursor.view.strides[axis] : 0;
  };
  // A reduced axis shrinks to one vector, or to one row.
  auto getPartialsBox = [&](const Cursor &cursor) {
    if (cursor.view.strides[0] == 0)
      return std::array{lanes, rows};
    return std::array{length, getRowStride(cursor) == 0 ? 1 : rows};
  };

  setPartialStreams();
  size_t partial = cursors.size();
  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    Stream &stream = streams[index];
    stream = {cursor.view.data, cursor.view.strides[0], getRowStride(cursor)};
    if (cursor.accumulates) {
      std::array box = getPartialsBox(cursor);
      stream = {tiling.reducesInPlace ? stream.data : cursor.scratch,
                stream.stride == 0 ? 0 : cursor.bytes,
                box[1] == 1 ? 0 : box[0] * cursor.bytes};
      // Otherwise each row starts from the identities.
      if (stream.stride != 0) {
        cursor.reducer->resetPartials(stream.data, countElements(box));
        streams[partial] = stream;
      }
    } else if (stream.stride != 0 && stream.stride != cursor.bytes) {
      stream = stageRows(cursor, length, rows);
    }
    partial += cursor.reducer != nullptr;
  }

  call(rows, length);

  for (Cursor &cursor : cursors.last(plan.header.outputs))
    if (cursor.accumulates && !tiling.reducesInPlace) {
      std::array strides{cursor.view.strides[0], getRowStride(cursor)};
      cursor.reducer->fold(getPartialsBox(cursor),
                           {cursor.view.data, strides.data()}, cursor.scratch);
    }
}

/// A call for each plane keeps the walk in the order of memory, which the
/// prefetchers need.
void TileRunner::runPlanes(int64_t length, int64_t rows, int64_t planes) {
  setPartialStreams();
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (size_t index = 0; index < cursors.size(); ++index) {
      auto [data, strides] = cursors[index].view;
      streams[index] = {data + plane * strides[2], strides[0], strides[1]};
    }
    call(rows, length);
  }
}

/// Runs `count` elements of the streams. The last few may pass through the
/// pads, so that nothing past the end of an operand is touched.
void TileRunner::runVectors(int64_t count) {
  int64_t tail = tiling.overlapsEnds && count >= lanes ? 0 : count % lanes;
  if (count > tail)
    call(1, count - tail);
  if (tail == 0)
    return;

  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    Stream &stream = streams[index];
    if (stream.stride == 0)
      continue;
    cursor.tail = stream.data + (count - tail) * cursor.bytes;
    if (index < size_t(plan.header.inputs))
      std::memcpy(getPad(index), cursor.tail, tail * cursor.bytes);
    stream.data = getPad(index);
  }
  call(1, lanes);
  for (size_t index = plan.header.inputs; index < cursors.size(); ++index)
    std::memcpy(cursors[index].tail, getPad(index),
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
  int64_t block = pattern.getBlock();
  int64_t length = pattern.getRowLength();

  setPartialStreams();
  size_t partial = cursors.size();
  for (size_t index = 0; index < cursors.size(); ++index) {
    Cursor &cursor = cursors[index];
    int64_t stride = cursor.view.strides[axis];
    Stream &stream =
        streams[index] = {cursor.view.data, cursor.bytes,
                          length * stride / block, pattern.getShuffles(index)};
    if (cursor.accumulates) {
      cursor.reducer->resetPartials(cursor.scratch, length);
      streams[partial] = stream = {cursor.scratch, cursor.bytes, 0};
    } else if (stride == 0) {
      stream.data = stage(
          cursor, withSteps(pattern.countStagedSteps(tiling.extents[axis])));
      stream.rowStride = length % block * cursor.bytes;
    }
    partial += cursor.reducer != nullptr;
  }

  int64_t rows = whole * block / length;
  call(rows, length);
  if (int64_t last = whole * block % length) {
    for (Stream &stream : streams.first(cursors.size()))
      stream.data += rows * stream.rowStride;
    call(1, last);
  }

  for (Cursor &cursor : cursors) {
    if (cursor.accumulates)
      cursor.reducer->fold(box, cursor.view, cursor.scratch);
    cursor.view.data += whole * cursor.view.strides[axis];
  }
  if (rest != 0)
    runFlat(withSteps(rest));
}

void TileRunner::runFlat(Box tile) {
  auto isInPlace = [&](const Cursor &cursor) {
    return !cursor.accumulates &&
           isUniform(tile, cursor.view.strides, cursor.bytes);
  };
  setPartialStreams();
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
    if (cursor.accumulates) {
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

  int64_t rows = tile.size() > 1 ? tile.back() : 1;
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
  if (int64_t piece = tiling.pieceLength; piece != 0 && tile[0] >= piece) {
    runRows(piece, tile[0] / piece, 0, piece);
    head = tile[0] / piece * piece;
    advance(head);
  }
  int64_t rest = tile[0] - head;
  // An overlap would fetch lines that have only just bypassed the caches.
  bool overlaps = tiling.overlapsEnds && !tiling.peelsRows && rest >= lanes;
  int64_t whole = overlaps ? rest : rest / lanes * lanes;
  if (whole > 0 && tile.size() > 2 && tile[1] > 1)
    runPlanes(whole, tile[1], tile[2]);
  else if (whole > 0)
    runRows(whole, rows, tiling.rank - 1, 1);
  advance(whole);
  runEnds(rest - whole);
}

TileRunner::~TileRunner() {
  // Nothing weaker orders the stores that bypassed the caches.
  if (isUncached)
    std::atomic_thread_fence(std::memory_order_seq_cst);
}
