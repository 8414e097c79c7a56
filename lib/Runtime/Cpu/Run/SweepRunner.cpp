//===- SweepRunner.cpp - Running scans, positions and scatters ------------===//

#include "Argmax.h"
#include "Iotas.h"
#include "Run.h"
#include "Runtime/Support/ThreadScratch.h"
#include "Runtime/Support/Threads.h"
#include "cwise/Abi/ElementTypes.h"

#include <utility>

using namespace cwrt;

namespace {

struct Tile {
  PerAxis starts, extents;
};

/// The best key of each line of a tile, and its position.
struct Winners {
  std::vector<int64_t> keys, positions;
};

class SweepRunner {
public:
  SweepRunner(const Plan &plan, const SweptLaunch &launch, const StopFlag &stop)
      : plan(plan), launch(launch), stop(stop), output(plan.outputs().front()) {
  }

  void scatter() const {
    for (int64_t index = 0; index < countTiles(/*skipped=*/-1) && !stop;
         ++index) {
      Tile tile = getTile(index, /*skipped=*/-1);
      std::vector<Operand> terms = placeTerms(tile);
      computeTerms(tile, terms);
      getEntry<ScatterFunction>()(output.data, terms[0].data, terms[1].data,
                                  countElements(getBox(tile)));
    }
  }

  /// The terms are stored in the output, and scanned there.
  void scan() const {
    parallelFor(countTiles(kSweptAxis), [&](int64_t task) {
      forEachTileOfLines(
          task, 0, plan.extents[kSweptAxis], [&](const Tile &tile) {
            Operand terms = output;
            terms.data = locate(output, tile);
            computeTerms(tile, {terms});
            // Nothing comes before the first term of a line.
            int64_t skipped = tile.starts[kSweptAxis] == 0;
            int64_t length = tile.extents[kSweptAxis] - skipped;
            int64_t stride = output.strides[kSweptAxis];
            StridedMemory memory{terms.data + skipped * stride,
                                 output.strides.data()};
            if (length > 0)
              forEachPlane(
                  getBox(tile), memory, memory, [&](char *plane, char *) {
                    getEntry<ScanFunction>()(plane, length, tile.extents[0],
                                             stride, output.strides[0]);
                  });
          });
    });
  }

  void argmax() const {
    int64_t length = plan.extents[kSweptAxis];
    int64_t share =
        roundUp(ceilDiv(length, launch.parts), launch.tile[kSweptAxis]);
    int64_t parts = ceilDiv(length, share);
    int64_t count = countTiles(kSweptAxis);
    std::vector<Winners> shared(parts > 1 ? count * parts : 0);
    parallelFor(count * parts, [&](int64_t task) {
      int64_t begin = task % parts * share;
      Winners winners =
          findWinners(task / parts, begin, std::min(begin + share, length));
      if (parts > 1)
        shared[task] = std::move(winners);
      else
        store(task, std::move(winners));
    });
    for (int64_t index = 0; parts > 1 && index < count; ++index)
      store(index, merge(std::span(shared).subspan(index * parts, parts)));
  }

private:
  template <typename Function>
  Function getEntry() const {
    return reinterpret_cast<Function>(
        const_cast<void *>(plan.kernel->sweepEntry));
  }
  Box getBox(const Tile &tile) const {
    return Box(tile.extents.data(), plan.rank);
  }

  /// Tiles are numbered along all axes but `skipped`, along which they have
  /// extent 1.
  int64_t countTiles(int skipped) const {
    int64_t count = 1;
    for (int axis = 0; axis < plan.rank; ++axis)
      count *=
          axis == skipped ? 1 : ceilDiv(plan.extents[axis], launch.tile[axis]);
    return count;
  }

  Tile getTile(int64_t index, int skipped) const {
    Tile tile;
    for (int axis = 0; axis < plan.rank; ++axis) {
      int64_t count =
          axis == skipped ? 1 : ceilDiv(plan.extents[axis], launch.tile[axis]);
      tile.starts[axis] = index % count * launch.tile[axis];
      tile.extents[axis] =
          axis == skipped ? 1
                          : std::min(launch.tile[axis],
                                     plan.extents[axis] - tile.starts[axis]);
      index /= count;
    }
    return tile;
  }

  /// Visits, in order, the tiles that hold positions `begin` to `end` of some
  /// lines.
  template <typename Visitor>
  void forEachTileOfLines(int64_t index, int64_t begin, int64_t end,
                          const Visitor &visit) const {
    Tile tile = getTile(index, kSweptAxis);
    for (int64_t &start = tile.starts[kSweptAxis] = begin; start < end && !stop;
         start += launch.tile[kSweptAxis]) {
      tile.extents[kSweptAxis] = std::min(launch.tile[kSweptAxis], end - start);
      visit(tile);
    }
  }

  char *locate(const Operand &operand, const Tile &tile) const {
    char *data = operand.data;
    for (int axis = 0; axis < plan.rank; ++axis)
      data += tile.starts[axis] * operand.strides[axis];
    return data;
  }

  /// Gives each term of a tile dense memory that belongs to this thread.
  std::vector<Operand> placeTerms(const Tile &tile) const {
    struct alignas(kCacheLineBytes) CacheLine {
      std::array<char, kCacheLineBytes> bytes;
    };
    int64_t lines = ceilDiv(countElements(getBox(tile)) * kMaxElementBytes,
                            kCacheLineBytes);
    CacheLine *scratch =
        getThreadScratch<CacheLine>(lines * plan.header.terms).data();
    std::vector<Operand> terms;
    for (const OperandHeader &header : plan.getTerms()) {
      Operand &term = terms.emplace_back(
          std::exchange(scratch, scratch + lines)->bytes.data(), header,
          nullptr);
      setDenseStrides(getBox(tile), term.bytes, term.strides.data());
      if (launch.isAlongLines) {
        term.strides[kSweptAxis] = term.bytes;
        term.strides[0] = tile.extents[kSweptAxis] * term.bytes;
      }
    }
    return terms;
  }

  void computeTerms(const Tile &tile, const std::vector<Operand> &terms) const {
    Plan part = plan;
    part.header.sweep = Sweep::None;
    part.header.outputs = std::ssize(terms);
    part.operands.pop_back();
    for (Operand &input : part.operands)
      input.data = locate(input, tile);
    part.operands.insert(part.operands.end(), terms.begin(), terms.end());
    std::copy_n(tile.extents.begin(), plan.rank, part.extents.begin());
    part.count = countElements(getBox(tile));
    part.simplify();
    part = makeIotasDense(std::move(part));
    run(part, chooseSchedule(part, Machine::getThisMachine()), stop);
  }

  /// Computes the keys of one piece of a line at a time, and searches them at
  /// once.
  void searchPieces(const Tile &tile, const Operand &keys, Winners &winners,
                    int64_t begin) const {
    std::vector<StridedPointer> pointers(plan.operands.size(),
                                         {keys.data, keys.bytes, 0});
    int64_t length = tile.extents[kSweptAxis];
    std::vector<char *> starts;
    for (const Operand &input : plan.inputs())
      starts.push_back(locate(input, tile));
    for (int64_t line = 0; line < tile.extents[0]; ++line)
      for (int64_t done = 0, count = 0; done < length; done += count) {
        count = length - done < 2 * launch.searchedLength
                    ? length - done
                    : launch.searchedLength;
        for (int input = 0; input < plan.header.inputs; ++input) {
          const Operand &operand = plan.operands[input];
          int64_t stride = operand.strides[kSweptAxis];
          pointers[input] = {starts[input] + line * operand.strides[0] +
                                 done * stride,
                             stride, 0};
        }
        callKernel(*plan.kernel, plan.uniforms, pointers.data(), 1, 1, count);
        int64_t first = tile.starts[kSweptAxis] + done;
        findGreatest(
            {keys.data, keys.bytes, /*isAlongLines=*/true, 1, count, first,
             reinterpret_cast<char *>(winners.keys.data()) + line * keys.bytes,
             &winners.positions[line]},
            first == begin);
      }
  }

  Winners findWinners(int64_t index, int64_t begin, int64_t end) const {
    size_t lines = countElements(getBox(getTile(index, kSweptAxis)));
    Winners winners{std::vector<int64_t>(lines), std::vector<int64_t>(lines)};
    forEachTileOfLines(index, begin, end, [&](const Tile &tile) {
      std::vector<Operand> terms = placeTerms(tile);
      if (launch.searchedLength > 0 &&
          tile.extents[kSweptAxis] >= launch.searchedLength)
        return searchPieces(tile, terms.front(), winners, begin);
      computeTerms(tile, terms);
      int64_t bytes = terms.front().bytes;
      int64_t length = tile.extents[kSweptAxis];
      int64_t first = tile.starts[kSweptAxis];
      for (size_t line = 0; line < lines; line += tile.extents[0])
        findGreatest(
            {terms.front().data + line * length * bytes, bytes,
             launch.isAlongLines, tile.extents[0], length, first,
             reinterpret_cast<char *>(winners.keys.data()) + line * bytes,
             &winners.positions[line]},
            first == begin);
    });
    return winners;
  }

  /// The earlier part wins a tie.
  Winners merge(std::span<const Winners> parts) const {
    int64_t bytes = plan.getTerms().front().elementBytes;
    Winners merged = parts.front();
    for (int64_t line = 0; line < std::ssize(merged.positions); ++line)
      merged.positions[line] =
          std::ranges::max_element(parts, {}, [&](const Winners &part) {
            return getKey(part.keys.data(), bytes, line);
          })->positions[line];
    return merged;
  }

  void store(int64_t index, Winners winners) const {
    Tile tile = getTile(index, kSweptAxis);
    PerAxis dense;
    setDenseStrides(getBox(tile), output.bytes, dense.data());
    copyBox(getBox(tile), output.bytes,
            {locate(output, tile), output.strides.data()},
            {reinterpret_cast<char *>(winners.positions.data()), dense.data()});
  }

  const Plan &plan;
  const SweptLaunch &launch;
  const StopFlag &stop;
  const Operand &output;
};

} // namespace

void cwrt::run(const Plan &plan, const SweptLaunch &launch,
               const StopFlag &stop) {
  SweepRunner runner(plan, launch, stop);
  if (plan.header.sweep == Sweep::Scatter)
    runner.scatter();
  else if (plan.header.sweep == Sweep::Argmax)
    runner.argmax();
  else
    runner.scan();
}
