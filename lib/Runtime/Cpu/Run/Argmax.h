//===- Argmax.h - The position of the greatest key --------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_ARGMAX_H
#define CWISE_LIB_RUNTIME_CPU_RUN_ARGMAX_H

#include <cstdint>

namespace cwrt {

/// A dense plane of keys, which are signed integers, and the best of each line
/// so far.
struct KeyPlane {
  const void *keys;
  int64_t keyBytes;
  /// Whether the keys of a line are next to each other, and not the lines.
  bool isAlongLines;
  int64_t lines, length;
  /// The position of each line's first key in this plane.
  int64_t first;
  /// For each line, its greatest key, in the keys' type, and the first position
  /// of that.
  void *best;
  int64_t *positions;
};

/// Updates `best` and `positions`. With `isStart`, it first sets them.
void findGreatest(const KeyPlane &plane, bool isStart);

/// Reads one of `keys`.
int64_t getKey(const void *keys, int64_t keyBytes, int64_t index);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_ARGMAX_H
