//===- Rows.cpp - Row kernels on a GPU ------------------------------------===//
//
// A group of threads holds a row in registers through all stages. Each thread
// has several chunks of it, which are vectors or points, and repeats the work
// that is the same along the row. If outputs are reduced across rows, a group
// takes several rows in turn, and each block writes a row of partial results.
//
//===----------------------------------------------------------------------===//

#include "BlockEmitter.h"

using namespace mlir;
using namespace mlir::cwise;
using Values = BlockEmitter::Values;

namespace {
class RowEmitter {
public:
  explicit RowEmitter(BlockEmitter &block)
      : block(block), emit(block.emit), memory(block.memory),
        parameters(block.parameters), traits(block.traits),
        chunks(block.options.unroll), sharing(block),
        slots(traits.operands.size()) {
    for (auto [output, type] :
         llvm::enumerate(block.kernel.getYielded().getTypes()))
      if (cwl::ReductionAttr reduction = block.kernel.getReduction(output))
        acrossRows.push_back(
            {block.inputCount + output, {&reduction.getReduction(), type}});
  }

  void emitAll() {
    if (acrossRows.empty())
      return emitRow(block.block * sharing.groups + sharing.group);
    SmallVector<size_t> carried(llvm::make_first_range(acrossRows));
    for (auto [slot, combiner] : acrossRows)
      slots[slot].assign(chunks, combiner.getIdentity(emit));
    Expr trips = parameters.sharing.trips;
    Values last =
        emit.repeat(trips.like(0), trips, 1, pack(carried),
                    [&](Expr trip, ValueRange before) {
                      unpack(carried, before);
                      emitRow((block.block * trips + trip) * sharing.groups +
                              sharing.group);
                      return pack(carried);
                    });
    unpack(carried, last);
    for (auto [slot, combiner] : acrossRows)
      storePartials(slot, combiner);
  }

private:
  /// These hand the values of some slots through control flow.
  Values pack(ArrayRef<size_t> list) const {
    Values values;
    for (size_t slot : list)
      values.append(slots[slot]);
    return values;
  }
  void unpack(ArrayRef<size_t> list, ValueRange values) {
    for (size_t slot : list)
      for (Value &value : slots[slot])
        value = std::exchange(values, values.drop_front()).front();
  }

  bool isPerRow(size_t slot) const {
    return traits.isPerRow(traits.operands[slot]);
  }
  bool isTemporary(size_t slot) const { return slot >= block.types.size(); }

  /// Where one of this thread's chunks starts in the row.
  Expr getColumn(Term chunk) const {
    return (chunk * sharing.sharers + sharing.turn) * double(emit.lanes);
  }
  Expr isInside(int64_t chunk) const {
    return hasRow & (getColumn(double(chunk)) < parameters.reduced.count);
  }
  Expr getOffset(size_t operand, Expr column) const {
    // A vector is dense, and a constant stride folds into the instruction.
    return origin[operand] +
           (emit.lanes > 1
                ? column
                : column * parameters.operands[operand].reducedStrides.front());
  }

  Value getZeros(Type element) const {
    return emit.vector.constant(emit.builder.getZeroAttr(getLaneType(element)))
        .getValue();
  }

  void emitRow(Expr row) {
    hasRow = row < parameters.kept.count;
    origin = memory.locate(min(row, parameters.kept.count - 1));
    loadRow();
    for (const cwl::Stage &stage : traits.stages)
      if (stage.traits.runsPerRow)
        emitStageOverRows(stage);
      else
        emitStageOverPoints(stage);
  }

  /// Starts all loads from memory at once. An input that some loop does not
  /// index is in a cache, and is loaded where it is used.
  void loadRow() {
    SmallVector<size_t> full;
    for (size_t input : llvm::seq(block.inputCount))
      if (isPerRow(input))
        slots[input] = {block.pointMemory.load(input, origin[input])};
      else if (traits.isFull(traits.operands[input]))
        full.push_back(input);
    for (size_t input : full)
      slots[input].assign(chunks, getZeros(block.types[input]));
    Values zeros = pack(full);
    auto load = [&] {
      // Past the end a thread repeats its own first chunk, which no other
      // thread can overwrite.
      for (int64_t chunk : llvm::seq(chunks)) {
        Expr column =
            select(isInside(chunk), getColumn(double(chunk)), getColumn(0));
        for (size_t input : full)
          slots[input][chunk] = memory.load(input, getOffset(input, column));
      }
      return pack(full);
    };
    if (!full.empty())
      unpack(full,
             emit.flow.chooseAll(isInside(0), load, [&] { return zeros; }));
  }

  void emitStageOverRows(const cwl::Stage &stage) {
    cwl::KernelOp kernel = stage.kernel;
    ArrayRef<int64_t> own = stage.traits.slots;
    auto inputs =
        llvm::map_to_vector(own.take_front(kernel.getInputArguments().size()),
                            [&](int64_t slot) { return slots[slot].front(); });
    for (auto [slot, value] : llvm::zip(own.drop_front(inputs.size()),
                                        block.compute(kernel, 1, inputs)))
      if (isTemporary(slot))
        slots[slot] = {value};
      else
        emit.flow.when(hasRow & (sharing.turn == 0), [&] {
          block.pointMemory.store(slot, origin[slot], value);
        });
  }

  static Combiner getCombiner(cwl::KernelOp kernel, size_t output) {
    return {&kernel.getReduction(output).getReduction(),
            kernel.getYielded()[output].getType()};
  }

  void emitStageOverPoints(const cwl::Stage &stage) {
    cwl::KernelOp kernel = stage.kernel;
    ArrayRef<int64_t> outputs =
        ArrayRef(stage.traits.slots).take_back(kernel.getYielded().size());
    SmallVector<size_t> changed;
    for (auto [output, slot] : llvm::enumerate(outputs)) {
      if (isTemporary(slot) && kernel.getReduction(output))
        slots[slot] = {getCombiner(kernel, output).getIdentity(emit)};
      else if (isTemporary(slot))
        slots[slot].assign(chunks,
                           getZeros(kernel.getYielded()[output].getType()));
      changed.push_back(slot);
    }

    // Each test skips half of the chunks, so a short row wastes little work.
    for (int64_t begin = 0, end = std::min<int64_t>(2, chunks); begin < chunks;
         begin = end, end *= 2) {
      Values before = pack(changed);
      auto emitChunks = [&] {
        // All loads come first, so that they wait together.
        auto inputs =
            llvm::map_to_vector(llvm::seq(begin, end), [&](int64_t chunk) {
              return llvm::map_to_vector(
                  ArrayRef(stage.traits.slots).drop_back(outputs.size()),
                  [&](int64_t slot) { return read(slot, chunk); });
            });
        for (int64_t chunk : llvm::seq(begin, end))
          emitChunk(stage, chunk, inputs[chunk - begin]);
        return pack(changed);
      };
      Expr isNeeded = sharing.sharers * double(begin * emit.lanes) <
                      parameters.reduced.count;
      unpack(changed, begin == 0 ? emitChunks()
                                 : emit.flow.chooseAll(isNeeded, emitChunks,
                                                       [&] { return before; }));
    }

    for (auto [output, slot] : llvm::enumerate(outputs))
      if (isTemporary(slot) && kernel.getReduction(output)) {
        Combiner combiner = getCombiner(kernel, output);
        Expr all =
            emit.vector.wrap(combiner.combineLanes(emit, slots[slot].front()));
        Value own = block.emitPoint.splat(emit.getLane(all, 0)).getValue();
        slots[slot] = {
            block.combineThreads(block.emitPoint, combiner, own, sharing.bits)};
      }
  }

  Value read(size_t slot, int64_t chunk) {
    if (isPerRow(slot))
      return emit
          .splat(
              emit.getLane(block.emitPoint.vector.wrap(slots[slot].front()), 0))
          .getValue();
    if (!slots[slot].empty())
      return slots[slot][chunk];
    return memory.load(
        slot,
        getOffset(slot, select(isInside(chunk), getColumn(double(chunk)), 0)));
  }

  void emitChunk(const cwl::Stage &stage, int64_t chunk, ValueRange inputs) {
    cwl::KernelOp kernel = stage.kernel;
    ArrayRef<int64_t> own = stage.traits.slots;
    for (auto [output, value] :
         llvm::enumerate(block.compute(kernel, emit.lanes, inputs))) {
      size_t slot = own[inputs.size() + output];
      if (kernel.getReduction(output)) {
        Combiner combiner = getCombiner(kernel, output);
        Value &partial = slots[slot][isTemporary(slot) ? 0 : chunk];
        partial = combiner.combine(emit, partial,
                                   combiner.mask(emit, isInside(chunk), value));
      } else if (isTemporary(slot)) {
        slots[slot][chunk] = value;
      } else {
        emit.flow.when(isInside(chunk), [&] {
          memory.store(slot, getOffset(slot, getColumn(double(chunk))), value);
        });
      }
    }
  }

  /// Combines the results of the block's groups, and stores them. Each trip
  /// takes the first chunk, and then rotates the chunks, which keeps the code
  /// short.
  void storePartials(size_t slot, const Combiner &combiner) {
    Expr stride = parameters.operands[slot].reducedStrides.front();
    Expr otherBits = sharing.bits ^ (cwrt::kBlockThreads - 1);
    emit.repeat(
        stride.like(0), stride.like(double(chunks)), 1, slots[slot],
        [&](Expr chunk, ValueRange own) {
          Value all =
              block.combineThreads(emit, combiner, own.front(), otherBits);
          Expr column = getColumn(chunk);
          emit.flow.when(
              (sharing.group == 0) & (column < parameters.reduced.count), [&] {
                memory.scatter(slot,
                               block.block * parameters.sharing.splitStride +
                                   column * stride,
                               stride, all, emit.lanes);
              });
          Values rotated(own.drop_front());
          rotated.push_back(own.front());
          return rotated;
        });
  }

  BlockEmitter &block;
  ThreadEmitter &emit;
  ThreadMemory &memory;
  const GpuParameters &parameters;
  const cwl::LaunchTraits &traits;
  int64_t chunks;
  ThreadGroups sharing;
  /// The outputs that are reduced across rows.
  SmallVector<std::pair<size_t, Combiner>> acrossRows;
  /// For each operand and temporary, what this thread holds of it: one vector
  /// for each chunk, one lane for the row, or nothing.
  SmallVector<Values> slots;
  /// Whether this thread's row exists, and where it starts.
  Expr hasRow;
  Place origin;
};
} // namespace

void cwise::emitRows(BlockEmitter &block) { RowEmitter(block).emitAll(); }
