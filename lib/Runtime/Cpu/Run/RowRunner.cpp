//===- RowRunner.cpp - Running a row kernel's stages on tiles of rows -----===//

#include "Iotas.h"
#include "KernelCaller.h"
#include "Run.h"
#include "Runtime/Plan/Stages.h"
#include "Runtime/Support/ThreadScratch.h"
#include "Runtime/Support/Threads.h"
#include "Totals.h"
#include "cwise/Abi/ElementTypes.h"

#include <cstring>

using namespace cwrt;

namespace {

/// Where an operand or a temporary is for the current tile.
struct Slot {
  char *data;
  int64_t stride, rowStride;
  /// Its scratch memory. Temporaries have some, and so have operands with an
  /// element for each row, since a stage takes those in whole vectors.
  char *scratch;
};

/// Distinct types, so that each has a `getThreadScratch` of its own.
struct alignas(kCacheLineBytes) ScratchLine {
  // A stage over rows also computes lanes that belong to no row. As floats
  // these bytes are ordinary numbers, for which no function takes a slow path.
  ScratchLine() { bytes.fill(0x3f); }
  std::array<char, kCacheLineBytes> bytes;
};
struct StagePointer : StridedPointer {};

/// The partial results of each reduced output: one row for each batch.
using Partials = std::vector<HostAllocation>;

/// Runs the tiles of one task.
class RowRunner {
public:
  RowRunner(const Plan &plan, const RowTiles &launch, const Partials &partials,
            bool isNonTemporal)
      : plan(plan), launch(launch), partials(partials),
        headers(plan.kernel->header->operands(),
                plan.operands.size() + plan.header.temporaries),
        slots(getThreadScratch<Slot>(headers.size())), length(plan.extents[0]),
        pieces(ceilDiv(length, launch.pieceLength)) {
    layOutScratch();
    for (const Kernel *stage : plan.getStages())
      if (!runsPerRow(*stage))
        lastOverPoints = stage;
    if (isNonTemporal && lastOverPoints->header->reductions == 0) {
      storingPlan.emplace(plan).switchTo(*lastOverPoints);
      storer.emplace(*storingPlan, /*isNonTemporal=*/true, std::nullopt,
                     std::span<const char>());
    }
  }

  void runTile(int64_t tile) {
    int64_t tilesAlong =
        plan.rank > 1 ? ceilDiv(plan.extents[1], launch.rowsPerTile) : 1;
    int64_t first = tile % tilesAlong * launch.rowsPerTile;
    rows = plan.rank > 1 ? std::min(launch.rowsPerTile, plan.extents[1] - first)
                         : 1;
    for (size_t index = 0; index < plan.operands.size(); ++index)
      if (plan.operands[index].reducer)
        placePartials(index, tile);
      else
        placeOperand(index,
                     locate(plan.operands[index], first, tile / tilesAlong));
    for (const Kernel *stage : plan.getStages())
      if (runsPerRow(*stage))
        runOverRows(*stage);
      else
        runOverPoints(*stage);
    for (size_t index = plan.header.inputs; index < plan.operands.size();
         ++index)
      if (const Operand &output = plan.operands[index]; slots[index].scratch)
        copyRows(output.bytes, locate(output, first, tile / tilesAlong),
                 getRowStride(output), slots[index].scratch, output.bytes);
  }

private:
  int64_t getRowStride(const Operand &operand) const {
    return plan.rank > 1 ? operand.strides[1] : 0;
  }

  /// The start of a row, in the plane that is numbered along the other axes.
  char *locate(const Operand &operand, int64_t row, int64_t plane) const {
    char *data = operand.data + row * getRowStride(operand);
    for (int axis = 2; axis < plan.rank; plane /= plan.extents[axis++])
      data += plane % plan.extents[axis] * operand.strides[axis];
    return data;
  }

  int64_t countScratchBytes(size_t slot) const {
    int64_t bytes = headers[slot].elementBytes;
    bool isOperand = slot < plan.operands.size();
    if (isOperand && (plan.operands[slot].reducer || !headers[slot].isPerRow))
      return 0;
    if (headers[slot].isPerRow)
      return roundUp(launch.rowsPerTile, kMaxVectorBytes) * bytes;
    return launch.rowsPerTile * roundUp(length * bytes, kCacheLineBytes);
  }

  void layOutScratch() {
    // First comes a result for each piece and each output of a stage.
    int64_t start = pieces > 1
                        ? roundUp(pieces * std::ssize(slots) * kMaxElementBytes,
                                  kCacheLineBytes)
                        : 0;
    int64_t total = start;
    for (size_t slot = 0; slot < slots.size(); ++slot)
      total += countScratchBytes(slot);
    std::span lines =
        getThreadScratch<ScratchLine>(total / kCacheLineBytes + 1);
    pieceResults = reinterpret_cast<char *>(lines.data());
    char *next = pieceResults + start;
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      int64_t bytes = headers[slot].elementBytes;
      int64_t size = countScratchBytes(slot);
      bool isPerRow = headers[slot].isPerRow;
      slots[slot] = {next, isPerRow ? 0 : bytes,
                     isPerRow ? bytes : size / launch.rowsPerTile,
                     size > 0 ? next : nullptr};
      next += size;
    }
  }

  void copyRows(int64_t bytes, char *to, int64_t toStride, char *from,
                int64_t fromStride) const {
    copyBox({&rows, 1}, bytes, {to, &toStride}, {from, &fromStride});
  }

  void placeOperand(size_t index, char *data) {
    const Operand &operand = plan.operands[index];
    Slot &slot = slots[index];
    if (!slot.scratch)
      slot = {data, operand.strides[0], getRowStride(operand), nullptr};
    else if (index < size_t(plan.header.inputs))
      copyRows(operand.bytes, slot.scratch, operand.bytes, data,
               getRowStride(operand));
  }

  void placePartials(size_t index, int64_t tile) {
    const Operand &output = plan.operands[index];
    char *row = partials[index].get() +
                tile / launch.tilesPerBatch * length * output.bytes;
    if (tile % launch.tilesPerBatch == 0)
      fill(row, length, output.reducer->header->initialPartial, output.bytes);
    slots[index] = {row, output.bytes, 0, nullptr};
  }

  void runOverRows(const Kernel &stage) const {
    std::span pointers =
        getThreadScratch<StagePointer>(getOperands(stage).size());
    StagePointer *pointer = pointers.data();
    for (const OperandHeader &operand : getOperands(stage))
      *pointer++ = {{slots[operand.slot].data, operand.elementBytes, 0}};
    callKernel(stage, plan.uniforms, pointers.data(), 1, 1,
               roundUp(rows, stage.header->tailLanes));
  }

  bool isRowResult(const Kernel &stage, int64_t output) const {
    return stage.reducers[output] &&
           getOperands(stage)[stage.header->inputs + output].slot >=
               std::ssize(plan.operands);
  }

  /// Whether `stage` reduces across rows, and can take those as its layers.
  bool canJoinRows(const Kernel &stage) const {
    auto isSameAlongRow = [&](const OperandHeader &operand) {
      return slots[operand.slot].stride == 0;
    };
    return stage.header->joinsLayers &&
           std::ranges::none_of(getOperands(stage), isSameAlongRow);
  }

  char *getPieceResults(int64_t output) const {
    return pieceResults + output * pieces * kMaxElementBytes;
  }

  void runOverPoints(const Kernel &stage) {
    if (pieces == 1)
      return runPiece(stage, 0, rows, 0);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t piece = 0; piece < pieces; ++piece)
        runPiece(stage, row, 1, piece);
      for (int64_t output = 0; output < stage.header->outputs; ++output)
        if (isRowResult(stage, output))
          combinePieces(stage, output, row);
    }
  }

  /// Calls `stage` on one piece of each of `count` rows.
  void runPiece(const Kernel &stage, int64_t row, int64_t count,
                int64_t piece) {
    std::span operands = getOperands(stage);
    std::span pointers = getThreadScratch<StagePointer>(
        operands.size() + stage.header->reductions);
    int64_t first = piece * launch.pieceLength;
    for (size_t index = 0; index < operands.size(); ++index)
      pointers[index] = {getPointer(slots[operands[index].slot], row, first)};
    StagePointer *initialValue = pointers.data() + operands.size();
    for (int64_t output = 0; output < stage.header->outputs; ++output) {
      size_t index = stage.header->inputs + output;
      if (stage.reducers[output])
        *initialValue++ = pointers[index];
      if (pieces > 1 && isRowResult(stage, output))
        pointers[index].data =
            getPieceResults(output) + piece * operands[index].elementBytes;
    }
    int64_t points = std::min(launch.pieceLength, length - first);
    if (storer && &stage == lastOverPoints) {
      aimAtNextTile(storer->ahead, stage, row, first);
      std::ranges::copy(pointers, storer->pointers.begin());
      return storer->run(1, count, points);
    }
    Prefetches ahead;
    aimAtNextTile(ahead, stage, row, first);
    bool areLayers = canJoinRows(stage);
    callKernel(stage, plan.uniforms, pointers.data(), areLayers ? count : 1,
               areLayers ? 1 : count, points, ahead);
  }

  /// `layerStride` is `rowStride`, since a stage may take its rows as layers.
  static StridedPointer getPointer(const Slot &slot, int64_t row,
                                   int64_t first) {
    return {slot.data + row * slot.rowStride + first * slot.stride, slot.stride,
            slot.rowStride, slot.rowStride};
  }

  void aimAtNextTile(Prefetches &ahead, const Kernel &stage, int64_t row,
                     int64_t first) const {
    auto stream = ahead.streams.begin();
    for (auto [operand, prefetcher] : launch.prefetches)
      if (prefetcher == &stage && !(storer && operand >= plan.header.inputs))
        *stream++ = getPointer(slots[operand], rows + row, first);
  }

  void combinePieces(const Kernel &stage, int64_t output, int64_t row) const {
    const Reducer &reducer = *stage.reducers[output];
    const OperandHeader &result =
        getOperands(stage)[stage.header->inputs + output];
    std::array<uint64_t, 2> words{};
    auto *total = reinterpret_cast<char *>(words.data());
    std::array<int64_t, 2> zeros{};
    int64_t one = 1;
    resetTotals(reducer, total, 1);
    accumulateBox(reducer, result.elementBytes, {&pieces, 1},
                  getPieceResults(output), {total, zeros.data()});
    finishTotals(reducer, result.elementBytes, {&one, 1}, total,
                 {slots[result.slot].data + row * result.elementBytes,
                  &result.elementBytes});
  }

  const Plan &plan;
  const RowTiles &launch;
  const Partials &partials;
  /// One of each for the operands, and then for the temporaries.
  std::span<const OperandHeader> headers;
  std::span<Slot> slots;
  int64_t length, pieces;
  char *pieceResults = nullptr;
  const Kernel *lastOverPoints = nullptr;
  /// If that stage's stores bypass the caches, these make its calls.
  std::optional<Plan> storingPlan;
  std::optional<KernelCaller> storer;
  /// The rows of the current tile.
  int64_t rows = 0;
};

/// Combines `batches` rows of partial results into `output`.
void finishPartials(const Plan &plan, const Operand &output, char *partials,
                    int64_t batches) {
  const Reducer &reducer = *output.reducer;
  int64_t results = output.strides[0] == 0 ? 1 : plan.extents[0];
  int64_t totalBytes = reducer.header->totalBytes;
  HostAllocation totals(allocateHost(results * totalBytes));
  resetTotals(reducer, totals.get(), results);
  std::array box{plan.extents[0], batches};
  std::array<int64_t, 2> strides{results == 1 ? 0 : totalBytes, 0};
  accumulateBox(reducer, output.bytes, box, partials,
                {totals.get(), strides.data()});
  finishTotals(reducer, output.bytes, {&results, 1}, totals.get(),
               {output.data, output.strides.data()});
}

} // namespace

void cwrt::run(const Plan &plan, const RowTiles &launch, const StopFlag &stop) {
  if (plan.hasIota()) {
    Plan stored = plan;
    std::vector<HostAllocation> memory = storeIotas(stored);
    return run(stored, launch, stop);
  }
  int64_t batches = ceilDiv(launch.tiles, launch.tilesPerBatch);
  Partials partials(plan.header.reductions > 0 ? plan.operands.size() : 0);
  for (size_t index = 0; index < partials.size(); ++index)
    if (const Operand &output = plan.operands[index]; output.reducer)
      partials[index].reset(
          allocateHost(batches * plan.extents[0] * output.bytes));

  auto runTask = [&](int64_t task) {
    RowRunner runner(plan, launch, partials,
                     isInShare(task, launch.nonTemporalShare));
    int64_t end = std::min((task + 1) * launch.tilesPerTask, launch.tiles);
    for (int64_t tile = task * launch.tilesPerTask; tile < end && !stop; ++tile)
      runner.runTile(tile);
  };
  if (launch.tiles <= launch.tilesPerTask)
    runTask(0);
  else
    parallelFor(ceilDiv(launch.tiles, launch.tilesPerTask), runTask);

  for (size_t index = 0; index < partials.size() && !stop; ++index)
    if (partials[index])
      finishPartials(plan, plan.operands[index], partials[index].get(),
                     batches);
}
