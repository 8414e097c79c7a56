//===- Accumulator.h - Combining terms in registers -------------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_ACCUMULATOR_H
#define CWISE_LIB_TARGET_CPU_ACCUMULATOR_H

#include "WordBuilder.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Target/CpuArch.h"

namespace mlir::cwise {

/// Builds the running value of one reduced output. That is a vector of partial
/// results, kept in whatever form is quickest to combine.
class Accumulator {
public:
  Accumulator(WordBuilder &builder, cwl::KernelOp kernel, unsigned output,
              const CpuArch &processor);

  /// From now on, each vector holds equal parts of `count` rows.
  void packRows(int64_t count) { rows = count; }

  /// Whether the result depends on the order of the terms.
  bool dependsOnOrder() const {
    return runningReduction->dependsOnOrder(runningType);
  }

  Value start(int64_t lanes) const;
  Value add(Value running, Value terms) const;
  /// Whether no further term can change the result, or null if one always may.
  Value isSettled(Value running) const;
  /// Combines the lanes of each row until `lanes` are left.
  Value shorten(Value running, int64_t lanes) const;
  /// Converts each lane to a partial result of the output.
  Value toPartials(Value running) const;
  /// Combines the lanes of each row into one partial result of the output.
  Value toRowPartials(Value running) const;
  /// Combines each lane into one of `partials`, a vector of the output.
  Value combineInto(Value partials, Value running) const;
  /// Returns `after`, except in the first `repeated` lanes, whose terms
  /// `before` has counted already. A null `repeated` is 0.
  Value skipRepeated(Value repeated, Value before, Value after) const;

private:
  enum class Form : uint8_t {
    Plain,
    /// A sum of integers of up to 16 bits is kept in 32 bits and not in 64,
    /// which takes fewer registers.
    Short,
    /// A maximum of floats is kept as the minimum of their negations, which on
    /// x86 takes half the instructions.
    Negated,
    /// A minimum or maximum of bools can stop at the first false or true.
    AllTrue,
    AnyTrue
  };

  Value combine(const Reduction &how, Type type, Value x, Value y) const;

  WordBuilder &builder;
  Form form = Form::Plain;
  int64_t rows = 1;
  Type element, runningType;
  const Reduction *reduction, *runningReduction;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_ACCUMULATOR_H
