//===- Sweeps.cpp - The functions that scan and scatter -------------------===//

#include "Sweeps.h"
#include "Tuning.h"
#include "cwise/Vectorize/Widen.h"

using namespace mlir;
using namespace mlir::cwise;

using Values = ControlFlowBuilder::Values;

namespace {
class SweepEmitter {
public:
  SweepEmitter(WordBuilder &builder, cwl::SweepAttr sweep, Type element)
      : builder(builder), reduction(sweep.getReduction()), element(element),
        stored(getStorageType(element)),
        bytes(builder.constant(getStorageBytes(element))) {}

  /// The body of a `cwrt::ScanFunction`.
  void scan(ValueRange in, int64_t lanes) {
    Value terms = in[0], length = in[1], lines = in[2], stride = in[3],
          lineStride = in[4];
    ArithEmitter arith(builder, builder.getLoc());
    Expr all = arith.wrap(lines);
    Expr inVectors = select(arith.wrap(lineStride) == arith.wrap(bytes),
                            all & double(-lanes), 0);
    Expr interleaved =
        all - ((all - inVectors) & double(tuning::kScannedLines - 1));
    Value before = advance(builder, terms, builder.constant(-1), stride);

    // Neighbouring lines are the lanes of a vector.
    builder.flow.when(inVectors != 0, [&] {
      builder.flow.repeat(length, [&](Value term) {
        Value row = advance(builder, before, term, stride);
        forEach(all.like(0), inVectors, lanes, [&](Value line) {
          Value earlier = advance(builder, row, line, bytes);
          Value own = advance(builder, earlier, stride);
          Type type = VectorType::get(lanes, stored);
          Value total = load(earlier, type);
          store(combine(total, load(own, type)), own);
        });
      });
    });

    auto scanLines = [&](Value first, int64_t count) {
      auto starts = llvm::map_to_vector(llvm::seq(count), [&](int64_t line) {
        return advance(builder, before,
                       (arith.wrap(first) + double(line)).getValue(),
                       lineStride);
      });
      auto loadAll = [&](ArrayRef<Value> places) {
        return llvm::map_to_vector(
            places, [&](Value place) { return load(place, stored); });
      };
      builder.flow.repeat(
          length, loadAll(starts), [&](Value term, ValueRange totals) {
            Value next = (arith.wrap(term) + 1).getValue();
            auto places = llvm::map_to_vector(starts, [&](Value start) {
              return advance(builder, start, next, stride);
            });
            Values values = loadAll(places);
            for (auto [value, total, place] : llvm::zip(values, totals, places))
              store(value = combine(total, value), place);
            return values;
          });
    };
    forEach(inVectors, interleaved, tuning::kScannedLines,
            [&](Value line) { scanLines(line, tuning::kScannedLines); });
    forEach(interleaved, all, 1, [&](Value line) { scanLines(line, 1); });
  }

  /// The body of a `cwrt::ScatterFunction`.
  void scatter(ValueRange in) {
    Value output = in[0], positions = in[1], values = in[2], count = in[3];
    ArithEmitter arith(builder, builder.getLoc());
    builder.flow.repeat(count, [&](Value point) {
      Value position = load(
          advance(builder, positions, point, builder.constant(sizeof(int64_t))),
          builder.getI64Type());
      builder.flow.when(arith.wrap(position) >= 0, [&] {
        Value place = advance(builder, output, position, bytes);
        Value value = load(advance(builder, values, point, bytes), stored);
        store(reduction ? combine(load(place, stored), value) : value, place);
      });
    });
  }

private:
  void forEach(Expr begin, Expr end, int64_t step,
               function_ref<void(Value)> body) {
    builder.flow.forLoop(begin.getValue(), end.getValue(),
                         builder.constant(step), {},
                         [&](Value index, ValueRange) {
                           body(index);
                           return Values();
                         });
  }
  Value load(Value address, Type type) {
    return LLVM::LoadOp::create(builder, type, address, /*alignment=*/1);
  }
  void store(Value value, Value address) {
    LLVM::StoreOp::create(builder, value, address, /*alignment=*/1);
  }
  Value combine(Value x, Value y) {
    ArithEmitter arith(builder, builder.getLoc(), x.getType());
    return reduction.getReduction()
        .combinePartials(arith.wrap(x, element), arith.wrap(y, element))
        .getValue();
  }

  WordBuilder &builder;
  cwl::ReductionAttr reduction;
  Type element, stored;
  Value bytes;
};
} // namespace

FlatSymbolRefAttr cwise::defineSweep(WordBuilder &builder, cwl::KernelOp kernel,
                                     cwl::SweepAttr sweep,
                                     const CpuArch &processor) {
  if (sweep.getKind() == cwl::SweepKind::Argmax)
    return nullptr;
  Type element = kernel.getYielded().back().getType();
  if (sweep.getKind() == cwl::SweepKind::Scatter)
    return builder.createFunction(
        kernel.getSymName() + ".scatter", /*pointers=*/3, /*words=*/1,
        [&](ValueRange in) {
          SweepEmitter(builder, sweep, element).scatter(in);
        });
  return builder.createFunction(kernel.getSymName() + ".scan", /*pointers=*/1,
                                /*words=*/4, [&](ValueRange in) {
                                  SweepEmitter(builder, sweep, element)
                                      .scan(in, processor.vectorBytes /
                                                    getStorageBytes(element));
                                });
}
