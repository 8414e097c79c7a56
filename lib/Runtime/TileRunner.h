//===- TileRunner.h - Feeding one tile to a CPU kernel ----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_TILERUNNER_H
#define CWISE_LIB_RUNTIME_TILERUNNER_H

#include "Reducer.h"
#include "Tiling.h"

namespace cwrt {

/// Runs tiles on one thread.
class TileRunner {
public:
  struct Staged {
    bool operator==(const Staged &) const = default;

    const char *from;
    int64_t length, count;
  };
  /// An operand at the current tile.
  struct Cursor {
    /// For an output that accumulates, its totals, if it has any.
    View view;
    int64_t bytes;
    /// Set for any output with a combiner, whether or not it accumulates.
    const Reducer *reducer;
    bool accumulates;

    char *scratch;
    /// What `scratch` holds a copy of, so that a repeating pattern is made
    /// once.
    Staged staged;
    /// Where the elements go that are computed in the pad.
    char *tail;
    /// `view.data` at the first tile of the task.
    char *origin;
  };

  TileRunner(Plan &plan, const Tiling &tiling, bool isUncached);
  TileRunner(const TileRunner &) = delete;
  TileRunner &operator=(const TileRunner &) = delete;
  ~TileRunner();

  /// Runs the tile of these extents at the cursors.
  void run(Box tile);

  std::span<Cursor> cursors;

private:
  /// The rows are `step` elements apart along `axis`.
  void runRows(int64_t length, int64_t rows, int axis, int64_t step);
  void runPeriods(const Pattern &pattern, int64_t steps);
  void runFlat(Box tile);
  void runPlanes(int64_t length, int64_t rows, int64_t planes);
  void runVectors(int64_t count);
  char *getPad(size_t operand) const;
  void setPartialStreams();
  void call(int64_t rows, int64_t length);

  Plan &plan;
  const Tiling &tiling;
  bool isUncached;
  int64_t lanes;
  std::span<Stream> streams;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_TILERUNNER_H
