//===- TileRunner.h - Feeding one tile to a CPU kernel ----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_TILERUNNER_H
#define CWISE_LIB_RUNTIME_TILERUNNER_H

#include "Pattern.h"
#include "Reducer.h"

namespace cwrt {

/// How a launch is cut into tiles that stay in the nearest caches.
struct Tiling {
  explicit Tiling(Plan &plan);

  /// Whether a task is among the `uncachedShare`, which is spread evenly.
  bool isUncached(int64_t task) const;

  /// Whether the kernel walks the operands' own rows. With neither that nor a
  /// pattern, each tile is one flat run, and operands that are not dense along
  /// it go through scratch.
  bool byRows;
  /// Whether some of those rows are first copied from a transposed input.
  bool stagesRows = false;
  std::optional<Pattern> pattern;
  /// Of the tasks, those that store past the caches where outputs are aligned.
  double uncachedShare;
  /// Whether a row may end with a whole vector that overlaps the one before.
  bool overlapsEnds;
  /// Whether each row is run by itself, with a head that aligns the rest.
  bool peelsRows = false;
  /// Whether each tile holds all terms of its results, which then need no
  /// totals.
  bool reducesInPlace = false;
  /// If not 0, a tile is one row, which is reduced in pieces of this length.
  int64_t pieceLength = 0;
  /// The axes that a tile spans. It is one element thick along the others.
  int rank;
  PerAxis extents;
  /// The elements of scratch memory that one operand may need.
  int64_t scratchElements;
};

/// Runs tiles on one thread.
class TileRunner {
public:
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
    const char *stagedFrom;
    int64_t stagedRows, stagedLength;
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
  char *stage(Cursor &cursor, Box box);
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
