//===- Reductions.cpp - Kernels with reduced outputs, on a GPU ------------===//
//
// Each thread combines its share of the terms in registers. The threads that
// share a result then combine theirs. Where several blocks share it, each
// writes a partial result for the finisher. No atomics are used, so the order
// is fixed.
//
//===----------------------------------------------------------------------===//

#include "BlockEmitter.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::Access;
using Values = BlockEmitter::Values;

namespace {
class ReductionEmitter {
public:
  explicit ReductionEmitter(BlockEmitter &block)
      : block(block), emit(block.emit), memory(block.memory),
        parameters(block.parameters),
        isAlongReduced(parameters.sharing.isAlongReduced != 0), sharing(block) {
    for (size_t output : llvm::seq(block.types.size() - block.inputCount))
      if (cwl::ReductionAttr reduction = block.kernel.getReduction(output))
        reductions.push_back({output,
                              {&reduction.getReduction(),
                               block.types[block.inputCount + output]}});
  }

  void emitAll() {
    auto [split, keptBlock] =
        emit.divide(block.block, parameters.sharing.keptBlocks);
    auto lanes = double(emit.lanes);
    Expr kept = (keptBlock * sharing.groups + sharing.group) *
                select(isAlongReduced, 1, split.like(lanes));
    Expr isInside = kept < parameters.kept.count;
    Place place = memory.locate(kept);

    Expr reducedLanes = select(isAlongReduced, lanes, split.like(1));
    Expr stride = sharing.sharers * reducedLanes;
    Expr length = parameters.sharing.trips * stride;
    Expr begin = split * length + sharing.turn * reducedLanes;
    Expr end = select(
        isInside, min(split * length + length, parameters.reduced.count), 0);
    auto identities =
        llvm::map_to_vector(reductions, [&](const Reduced &reduced) {
          return reduced.combiner.getIdentity(emit);
        });
    Values partials =
        emit.repeat(begin, end, stride * double(block.options.unroll),
                    identities, [&](Expr first, ValueRange before) {
                      return emitTrips(place, first, stride, end, before);
                    });
    for (auto [reduced, partial] : llvm::zip_equal(reductions, partials))
      finish(reduced, partial, isInside,
             place[block.inputCount + reduced.output] +
                 split * parameters.sharing.splitStride);
  }

private:
  struct Reduced {
    size_t output;
    Combiner combiner;
  };

  /// Takes `unroll` values of the reduced index, and returns the new partial
  /// results. It stores the outputs that this grid does not reduce.
  Values emitTrips(const Place &origin, Expr first, Expr stride, Expr end,
                   ValueRange before) {
    SmallVector<Expr> isValid;
    SmallVector<Place> places;
    for (int64_t step : llvm::seq(block.options.unroll)) {
      Expr index = first + stride * double(step);
      isValid.push_back(index < end);
      places.push_back(
          memory.advance(origin, select(isValid.back(), index, first)));
    }
    SmallVector<Values> results;
    for (const Values &inputs : memory.loadAll(block.inputCount, places))
      results.push_back(block.compute(block.kernel, emit.lanes, inputs));

    for (size_t operand : llvm::seq(block.inputCount, block.types.size()))
      emit.flow.when(parameters.operands[operand].access <
                         double(Access::Accumulate),
                     [&] {
                       for (auto [step, values] : llvm::enumerate(results))
                         emit.flow.when(isValid[step], [&] {
                           memory.store(operand, places[step][operand],
                                        values[operand - block.inputCount]);
                         });
                     });

    Values after;
    for (auto [reduced, partial] : llvm::zip_equal(reductions, before)) {
      const Combiner &combiner = reduced.combiner;
      Value terms = results.front()[reduced.output];
      for (size_t step : llvm::seq<size_t>(1, results.size()))
        terms = combiner.combine(
            emit, terms,
            combiner.mask(emit, isValid[step], results[step][reduced.output]));
      after.push_back(combiner.combine(emit, partial, terms));
    }
    return after;
  }

  /// Combines the partial results of the block's threads, and stores them.
  void finish(const Reduced &reduced, Value partial, Expr isInside,
              Expr offset) {
    size_t operand = block.inputCount + reduced.output;
    const Combiner &combiner = reduced.combiner;
    auto combineAll = [&] {
      return block.combineThreads(emit, combiner, partial, sharing.bits);
    };
    Value combined =
        block.options.usesOnlyPlainBarriers ? combineAll() : nullptr;
    emit.flow.when(memory.hasAccess(operand, Access::Accumulate), [&] {
      Value value = combined ? combined : combineAll();
      Expr stride = parameters.operands[operand].keptStrides.front();
      emit.flow.when((sharing.turn == 0) & isInside, [&] {
        emit.flow.when(
            isAlongReduced,
            [&] {
              memory.scatter(operand, offset, stride,
                             combiner.combineLanes(emit, value), 1);
            },
            [&] {
              memory.scatter(operand, offset, stride, value, emit.lanes);
            });
      });
    });
  }

  BlockEmitter &block;
  ThreadEmitter &emit;
  ThreadMemory &memory;
  const GpuParameters &parameters;
  Expr isAlongReduced;
  ThreadGroups sharing;
  SmallVector<Reduced> reductions;
};
} // namespace

void cwise::emitReduction(BlockEmitter &block) {
  ReductionEmitter(block).emitAll();
}
