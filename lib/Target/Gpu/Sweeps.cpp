//===- Sweeps.cpp - Scans, positions and scatters on a GPU ----------------===//
//
// The threads that share a line compute its terms side by side, so that loads
// coalesce, and then take them in order from shared memory. Every thread meets
// every barrier: one that is past the end repeats the last point.
//
//===----------------------------------------------------------------------===//

#include "BlockEmitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::kBlockThreads;

using Values = BlockEmitter::Values;

namespace {
class SweepEmitter {
public:
  explicit SweepEmitter(BlockEmitter &block)
      : block(block), emit(block.emit), memory(block.memory),
        parameters(block.parameters),
        reduction(block.traits.sweep.getReduction()), output(block.inputCount),
        element(block.types[output]), sharing(block), turn(sharing.turn),
        sharers(sharing.sharers),
        line(block.block * sharing.groups + sharing.group) {}

  void scan() {
    Value identity =
        emit.scalar
            .constant(reduction.getReduction().getInitialPartial(element))
            .getValue();
    forEachRound(identity, [&](Expr position, ValueRange carried) -> Values {
      Place place = locate(position);
      Value shared = block.share(compute(place).front());
      // Each thread follows the whole round, and keeps the total at its own
      // turn.
      Values totals =
          emit.repeat(turn.like(0), sharers, 1, {carried[0], carried[0]},
                      [&](Expr other, ValueRange before) -> Values {
                        Expr total = combine(before[0], read(shared, other));
                        return {total.getValue(),
                                select(other == turn, total,
                                       emit.scalar.wrap(before[1], element))
                                    .getValue()};
                      });
      block.waitForAll();
      emit.flow.when(isInLine() & (position < parameters.reduced.count),
                     [&] { store(place, totals[1]); });
      return {totals[0]};
    });
  }

  void argmax() {
    Type key = block.kernel.getYielded().front().getType();
    Expr lowest = emit.scalar.constant(emit.builder.getIntegerAttr(
        key, APInt::getSignedMinValue(key.getIntOrFloatBitWidth())));
    auto keepBetter = [&](ValueRange best, Expr value,
                          Expr position) -> Values {
      Expr bestValue = emit.scalar.wrap(best[0]);
      Expr bestPosition = emit.scalar.wrap(best[1]);
      Expr isGreater = value > bestValue;
      Expr isEqual = value == bestValue;
      Expr isBetter = isGreater | (isEqual & (position < bestPosition));
      return {select(isBetter, value, bestValue).getValue(),
              select(isBetter, position, bestPosition).getValue()};
    };
    Values own = forEachRound(
        {lowest.getValue(), parameters.reduced.count.getValue()},
        [&](Expr position, ValueRange best) {
          Place place = locate(position);
          Expr value =
              emit.getLane(emit.vector.wrap(compute(place).front()), 0);
          return keepBetter(best, value,
                            min(position, parameters.reduced.count - 1));
        });
    Value values = block.share(emit.splat(emit.scalar.wrap(own[0])).getValue());
    Value positions =
        block.share(emit.splat(emit.scalar.wrap(own[1])).getValue());
    emit.flow.when(isInLine() & (turn == 0), [&] {
      Values best = emit.repeat(
          turn.like(1), sharers, 1, own, [&](Expr other, ValueRange before) {
            Expr value = emit.scalar.wrap(read(values, other));
            return keepBetter(before, value,
                              emit.scalar.wrap(read(positions, other)));
          });
      Place place = locate(turn);
      store(place, emit.scalar.wrap(best[1]).to(element).getValue());
    });
  }

  /// One block takes all points. Each element of the output belongs to one
  /// thread, which therefore applies the updates to it in order.
  void scatter() {
    Expr count = parameters.kept.count;
    Expr zero = count.like(0);
    emit.repeat(zero, count, kBlockThreads, {}, [&](Expr first, ValueRange) {
      Values terms = compute(memory.locate(min(first + turn, count - 1)));
      Value positions = block.share(terms[0]);
      Value values = block.share(toStorage(emit.builder, emit.loc, terms[1]));
      emit.repeat(
          zero, min(count - first, kBlockThreads), 1, {},
          [&](Expr other, ValueRange) {
            Expr position = emit.scalar.wrap(read(positions, other));
            Expr isOwn =
                (position & (kBlockThreads - 1)) == turn.to(position.getType());
            emit.flow.when(isOwn & (position >= 0), [&] {
              Value place = memory.getAddress(output, position);
              Value value = read(values, other);
              if (reduction)
                value = combine(LLVM::LoadOp::create(emit.builder, emit.loc,
                                                     value.getType(), place),
                                value)
                            .getValue();
              LLVM::StoreOp::create(emit.builder, emit.loc, value, place);
            });
            return Values();
          });
      block.waitForAll();
      return Values();
    });
  }

private:
  /// In each round, each thread of a line is given one position along it.
  Values forEachRound(ValueRange initial,
                      function_ref<Values(Expr, ValueRange)> body) {
    Expr rounds =
        ((parameters.reduced.count - 1) >> parameters.sharing.threadBits) + 1;
    return emit.repeat(rounds.like(0), rounds, 1, initial,
                       [&](Expr round, ValueRange carried) {
                         return body(round * sharers + turn, carried);
                       });
  }

  Expr isInLine() const { return line < parameters.kept.count; }

  Place locate(Expr position) {
    return memory.advance(memory.locate(min(line, parameters.kept.count - 1)),
                          min(position, parameters.reduced.count - 1));
  }

  Values compute(const Place &place) {
    return block.compute(block.kernel, 1,
                         memory.loadAll(block.inputCount, place).front());
  }

  /// What the thread of this line whose turn is `other` has shared.
  Value read(Value shared, Expr other) {
    Value lane = block.readShared(
        shared, block.thread + (other - turn) * sharing.spacing, 1);
    return emit.getLane(emit.vector.wrap(lane), 0).getValue();
  }

  Expr combine(Value x, Value y) {
    return reduction.getReduction().combinePartials(
        emit.scalar.wrap(x, element), emit.scalar.wrap(y, element));
  }

  void store(const Place &place, Value value) {
    memory.store(output, place[output],
                 emit.splat(emit.scalar.wrap(value)).getValue());
  }

  BlockEmitter &block;
  ThreadEmitter &emit;
  ThreadMemory &memory;
  const GpuParameters &parameters;
  cwl::ReductionAttr reduction;
  size_t output;
  Type element;
  ThreadGroups sharing;
  Expr turn, sharers;
  /// This thread's line.
  Expr line;
};
} // namespace

void cwise::emitSweep(BlockEmitter &block) {
  cwl::SweepAttr sweep = block.traits.sweep;
  SweepEmitter kind(block);
  if (sweep.getKind() == cwl::SweepKind::Scatter)
    kind.scatter();
  else if (sweep.getKind() == cwl::SweepKind::Argmax)
    kind.argmax();
  else
    kind.scan();
}
