//===- TileRunner.h - Running tiles by their traversal ----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_RUN_TILERUNNER_H
#define CWISE_LIB_RUNTIME_CPU_RUN_TILERUNNER_H

#include "KernelCaller.h"
#include "Runtime/Cpu/Schedule/Schedule.h"

namespace cwrt {

/// Runs the tiles of one task, on one thread.
class TileRunner {
public:
  /// Identifies the elements that scratch memory holds a copy of.
  struct Copied {
    bool operator==(const Copied &) const = default;

    const char *from;
    int64_t length, count;
  };
  /// An operand at the current tile.
  struct Cursor {
    /// Before its scratch memory, each operand has room for one vector.
    char *getPad() const { return scratch - kMaxVectorBytes; }

    /// The operand's elements, or its totals if it accumulates into totals.
    StridedMemory view;
    int64_t bytes;
    /// Set for an output that accumulates.
    const Reducer *reducer;
    char *scratch = nullptr;
    /// Whether it is copied along with the other fields of a `Record`.
    bool isField = false;
    /// Lets an input that repeats from tile to tile be copied only once.
    Copied copied = {};
    /// `view.data` at the first tile of the task.
    char *origin = nullptr;
  };

  TileRunner(const Plan &plan, const TiledLaunch &launch, int64_t task);

  /// Runs the tile of these extents that starts at the cursors.
  void run(Box tile);

  std::span<Cursor> cursors;

private:
  /// A length, a number of rows and a number of planes.
  using RowBox = std::array<int64_t, 3>;

  // One for each traversal.
  void run(const traversal::Flat &flat, Box tile);
  void run(traversal::Rows, Box tile);
  void run(traversal::TransposedRows, Box tile);
  void run(traversal::ReduceAlongRows along, Box tile);
  void run(traversal::ReduceAcrossRows across, Box tile);
  void run(traversal::LanePerResult results, Box tile);
  void run(const traversal::Periods &periods, Box tile);

  /// Hands the kernel as much of each row as it can take, in `runBody`, and
  /// runs the rest as a flat tile. In place, the kernel's part is whole
  /// vectors, since none may overlap.
  template <typename Body>
  void coverRows(Box tile, const Body &runBody);
  /// Runs the tile's rows in the usual way, where `joinsLayers` is that of the
  /// traversal.
  void runRows(Box tile, bool joinsLayers);
  /// Runs the first `length` points of each row as a flat tile.
  void runRowEnds(Box tile, int64_t length);
  void advanceAlongRows(int64_t length);

  /// Points the kernel at the rows of `tile`, or at copies of them. A row that
  /// is reduced into totals gets `pieces` partial results.
  void beginRows(RowBox tile, int64_t pieces = 1);
  /// Moves what the kernel has left in scratch memory to where it belongs.
  void endRows(RowBox tile, int64_t pieces = 1);
  void runPieces(RowBox tile, int64_t pieces, int64_t pieceLength);
  void runOneRow(int64_t length);
  /// Copies inputs to scratch memory, and outputs from it.
  void copyRecord(const Record &record, Box tile) const;

  const Plan &plan;
  const Tiling &tiling;
  Destination destination;
  bool isInPlace;
  std::span<char> scratch;
  KernelCaller caller;
  std::span<StridedPointer> pointers;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_RUN_TILERUNNER_H
