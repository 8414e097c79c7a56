//===- Argmax.cpp - The position of the greatest key ----------------------===//
//
// The loops are written for the compiler to vectorize.
//
//===----------------------------------------------------------------------===//

#include "Argmax.h"

#include <algorithm>
#include <limits>

using namespace cwrt;

/// Keys are searched in runs of this many.
static constexpr int64_t kRun = 32;
/// This many rows share one update of the positions, which are wide.
static constexpr int kRows = 8;

template <typename Key>
[[gnu::always_inline]] inline int64_t findFirst(const Key *keys, int64_t length,
                                                Key wanted) {
  int64_t at = 0;
  for (; at + kRun <= length; at += kRun) {
    Key matches = 0;
    for (int64_t lane = 0; lane < kRun; ++lane)
      matches |= keys[at + lane] == wanted;
    if (matches)
      break;
  }
  while (keys[at] != wanted)
    ++at;
  return at;
}

template <typename Key>
[[gnu::always_inline]] inline void takeLine(const Key *keys, int64_t length,
                                            int64_t first, Key &best,
                                            int64_t &position) {
  Key greatest = best;
  if (length < kRun) {
    int64_t found = position;
    for (int64_t at = 0; at < length; ++at) {
      found = keys[at] > greatest ? first + at : found;
      greatest = std::max(greatest, keys[at]);
    }
    position = found;
  } else {
    for (int64_t at = 0; at < length; ++at)
      greatest = keys[at] > greatest ? keys[at] : greatest;
    if (greatest > best)
      position = first + findFirst(keys, length, greatest);
  }
  best = greatest;
}

/// Takes `Rows` keys of each line, where the lines are next to each other.
template <int Rows, typename Key>
[[gnu::always_inline]] inline void
takeRows(const Key *__restrict keys, int64_t lines, int64_t first,
         Key *__restrict best, int64_t *__restrict positions) {
  for (int64_t line = 0; line < lines; ++line) {
    Key greatest = best[line], winner = -1;
    for (Key row = 0; row < Rows; ++row) {
      Key key = keys[row * lines + line];
      winner = key > greatest ? row : winner;
      greatest = std::max(greatest, key);
    }
    best[line] = greatest;
    // Positions only grow. A choice would become a masked store, which is slow
    // on AMD's processors.
    positions[line] =
        std::max(positions[line], winner < 0 ? 0 : first + winner);
  }
}

template <typename Key>
[[gnu::always_inline]] inline void takePlane(KeyPlane plane, bool isStart) {
  const Key *__restrict keys = static_cast<const Key *>(plane.keys);
  Key *__restrict best = static_cast<Key *>(plane.best);
  int64_t *__restrict positions = plane.positions;
  if (isStart) {
    std::fill_n(best, plane.lines, std::numeric_limits<Key>::min());
    std::fill_n(positions, plane.lines, plane.first);
  }
  if (plane.isAlongLines) {
    for (int64_t line = 0; line < plane.lines; ++line, keys += plane.length)
      takeLine(keys, plane.length, plane.first, best[line], positions[line]);
    return;
  }
  int64_t at = 0;
  for (; at + kRows <= plane.length; at += kRows)
    takeRows<kRows>(keys + at * plane.lines, plane.lines, plane.first + at,
                    best, positions);
  for (; at < plane.length; ++at)
    takeRows<1>(keys + at * plane.lines, plane.lines, plane.first + at, best,
                positions);
}

[[gnu::always_inline]] static inline void takeAnyPlane(const KeyPlane &plane,
                                                       bool isStart) {
  if (plane.keyBytes == 1)
    takePlane<int8_t>(plane, isStart);
  else if (plane.keyBytes == 2)
    takePlane<int16_t>(plane, isStart);
  else if (plane.keyBytes == 4)
    takePlane<int32_t>(plane, isStart);
  else
    takePlane<int64_t>(plane, isStart);
}

#ifdef __x86_64__
// The baseline of x86-64 cannot compare 64-bit lanes.
[[gnu::target("avx2")]] static void takeWithAvx2(const KeyPlane &plane,
                                                 bool isStart) {
  takeAnyPlane(plane, isStart);
}

[[gnu::target("avx512bw,avx512vl")]] static void
takeWithAvx512(const KeyPlane &plane, bool isStart) {
  takeAnyPlane(plane, isStart);
}
#endif

void cwrt::findGreatest(const KeyPlane &plane, bool isStart) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    return takeWithAvx512(plane, isStart);
  if (__builtin_cpu_supports("avx2"))
    return takeWithAvx2(plane, isStart);
#endif
  takeAnyPlane(plane, isStart);
}

int64_t cwrt::getKey(const void *keys, int64_t keyBytes, int64_t index) {
  if (keyBytes == 1)
    return static_cast<const int8_t *>(keys)[index];
  if (keyBytes == 2)
    return static_cast<const int16_t *>(keys)[index];
  return keyBytes == 4 ? static_cast<const int32_t *>(keys)[index]
                       : static_cast<const int64_t *>(keys)[index];
}
