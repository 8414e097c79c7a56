//===- TileRunner.h - Feeding one tile to a CPU kernel ----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_TILERUNNER_H
#define CWISE_LIB_RUNTIME_TILERUNNER_H

#include "Caller.h"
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
    /// Set for an output that accumulates.
    const Reducer *reducer;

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

  /// Runs the tile of these extents at the cursors.
  void run(Box tile);

  std::span<Cursor> cursors;

private:
  /// A length, rows and planes.
  using Rows = std::array<int64_t, 3>;

  void runRows(Rows tile);
  void runPieces(int64_t pieces, int64_t rows, int64_t length);
  void runPeriods(const Pattern &pattern, int64_t steps);
  void runFlat(Box tile);
  void runVectors(int64_t count);
  void call(int64_t planes, int64_t rows, int64_t length);

  Plan &plan;
  const Tiling &tiling;
  std::span<char> scratch;
  Caller caller;
  std::span<Stream> streams;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_TILERUNNER_H
