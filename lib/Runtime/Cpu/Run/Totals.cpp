//===- Totals.cpp - Combining partial results into totals -----------------===//

#include "Totals.h"
#include "Runtime/Support/ThreadScratch.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;

/// More partial results than this are not combined one after another, since
/// each combination rounds.
static constexpr int64_t kMaxSequential = 16;

namespace {
/// Reduces one axis of a dense box of partial results.
struct AxisReducer {
  /// Combines `length` elements at `from` into those at `to`, in each of `rows`
  /// rows that are `pitch` apart. All are counted in elements.
  void combine(int64_t to, int64_t from, int64_t length, int64_t rows = 1,
               int64_t pitch = 0) const {
    reducer.combine(data + to * bytes, data + from * bytes, length, rows,
                    pitch * bytes, pitch * bytes);
  }

  /// In a box of `outer` x `count` x `inner`, combines the far half of the
  /// middle axis into the near half until at most `most` slabs are left.
  /// Returns their number.
  int64_t halve(int64_t outer, int64_t count, int64_t inner,
                int64_t most) const {
    int64_t left = count;
    while (left > most) {
      int64_t half = left / 2;
      left -= half;
      combine(0, left * inner, half * inner, outer, count * inner);
    }
    return left;
  }

  /// Turns `outer` x `count` x `inner` into `outer` x `inner`.
  void reduceMiddle(int64_t outer, int64_t count, int64_t inner) const {
    int64_t left = halve(outer, count, inner, kMaxSequential);
    for (int64_t slab = 1; slab < left; ++slab)
      combine(0, slab * inner, inner, outer, count * inner);
    for (int64_t row = 1; row < outer; ++row)
      std::memmove(data + row * inner * bytes,
                   data + row * count * inner * bytes, inner * bytes);
  }

  /// Turns `rows` x `count` into `rows`, and moves `data` to them.
  void reduceInnermost(int64_t rows, int64_t count) {
    // Each row is summed as several interleaved sequences, as if in a register.
    int64_t lanes = kRegisterBytes / bytes;
    int64_t left = halve(rows, count, 1, kMaxSequential * lanes);
    transpose(rows, count, left);

    int64_t last = (left - 1) / lanes * lanes;
    if (last > 0)
      combine(0, last * rows, (left - last) * rows);
    for (int64_t column = lanes; column < last; column += lanes)
      combine(0, column * rows, lanes * rows);
    for (int64_t half = lanes / 2; half > 0; half /= 2)
      if (left > half)
        combine(0, half * rows, (std::min(left, 2 * half) - half) * rows);
  }

  /// Moves `data` to a transposed copy of the first `columns` of each row, in
  /// which every combination works on long runs.
  void transpose(int64_t rows, int64_t pitch, int64_t columns) {
    if (rows == 1)
      return;
    auto *copy = reinterpret_cast<char *>(
        getThreadScratch<uint64_t>(ceilDiv(rows * columns * bytes, 8)).data());
    int64_t box[] = {rows, columns};
    int64_t toStrides[] = {bytes, rows * bytes};
    int64_t fromStrides[] = {pitch * bytes, bytes};
    copyBox(box, bytes, {copy, toStrides}, {data, fromStrides});
    data = copy;
  }

  const Reducer &reducer;
  int64_t bytes;
  char *data;
};
} // namespace

void cwrt::accumulateBox(const Reducer &reducer, int64_t elementBytes, Box box,
                         char *partials, StridedMemory totals) {
  AxisReducer axes{reducer, elementBytes, partials};
  PerAxis kept;
  std::ranges::copy(box, kept.begin());
  int64_t outer = 1;
  for (size_t axis = box.size(); axis-- > 0;) {
    if (totals.strides[axis] != 0 || box[axis] == 1) {
      outer *= box[axis];
      continue;
    }
    kept[axis] = 1;
    if (axis == 0)
      axes.reduceInnermost(outer, box[axis]);
    else
      axes.reduceMiddle(outer, box[axis], countElements(box.first(axis)));
  }

  box = Box(kept.data(), box.size());
  if (hasConstantStride(box, totals.strides, reducer.header->totalBytes))
    return reducer.accumulate(totals.data, axes.data, outer, 1, 0, 0);
  // Totals are dense along the first axis that they keep.
  for (; totals.strides[0] == 0; ++totals.strides)
    box = box.subspan(1);
  PerAxis dense;
  setDenseStrides(box, elementBytes, dense.data());
  forEachPlane(box, totals, {axes.data, dense.data()},
               [&](char *to, const char *from) {
                 reducer.accumulate(to, from, box[0], box[1], totals.strides[1],
                                    dense[1]);
               });
}

void cwrt::resetTotals(const Reducer &reducer, char *totals, int64_t count) {
  fill(totals, count, reducer.header->initialTotal, reducer.header->totalBytes);
}

void cwrt::finishTotals(const Reducer &reducer, int64_t elementBytes, Box box,
                        char *totals, StridedMemory output) {
  int64_t count = countElements(box);
  bool isDense = hasConstantStride(box, output.strides, elementBytes);
  if (reducer.finish)
    reducer.finish(isDense ? output.data : totals, totals, count, 1, 0, 0);
  else if (isDense)
    std::memcpy(output.data, totals, count * elementBytes);
  if (isDense)
    return;
  PerAxis dense;
  setDenseStrides(box, elementBytes, dense.data());
  copyBox(box, elementBytes, output, {totals, dense.data()});
}
