//===- Accumulator.h - A reduction's terms, joined in registers -*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_ACCUMULATOR_H
#define CWISE_LIB_CODEGEN_CPU_ACCUMULATOR_H

#include "FlowBuilder.h"
#include "cwise/Codegen/Target.h"
#include "cwise/Conversion/ArithEmitter.h"

namespace mlir::cwise {

/// Builds the running value of one reduced output, a vector that is kept in
/// the form that is quickest to join.
class Accumulator {
public:
  Accumulator(FlowBuilder &builder, low::KernelOp kernel, unsigned output,
              const CpuTarget &target);

  /// From now on, a vector has an equal share of its lanes in each of so many
  /// rows.
  void goAbreast(int64_t count) { rows = count; }

  /// Whether the total depends on the order of the terms.
  bool rounds() const {
    return combiner == low::Combine::Sum && isa<FloatType>(held);
  }

  Value start(int64_t lanes) const;
  Value add(Value running, Value terms) const;
  /// Whether no further term can change the total, or null if one always may.
  Value isSettled(Value running) const;
  /// Joins each row's lanes until so many are left.
  Value shorten(Value running, int64_t lanes) const;
  /// The same lanes, as a vector of the output.
  Value finish(Value running) const;
  /// The join of each row's lanes, as a vector of the output.
  Value getTotals(Value running) const;
  /// Each lane joined to one of `partial`, a vector of the output.
  Value joinInto(Value partial, Value running) const;
  /// `after`, but `before` in the first `repeated` lanes, whose terms are
  /// counted there already. A null `repeated` is 0.
  Value skipRepeated(Value repeated, Value before, Value after) const;

private:
  enum class Form : uint8_t {
    Plain,
    /// A sum of integers of up to 16 bits takes fewer registers in 32 bits than
    /// in 64.
    Narrow,
    /// On x86, a minimum of floats takes half the instructions of a maximum.
    Negated,
    /// An extremum of bools, as for `any` and `all`.
    Truth
  };

  Value join(low::Combine how, Type type, Value x, Value y) const;

  FlowBuilder &builder;
  Form form = Form::Plain;
  int64_t rows = 1;
  /// Of the output, and of the running value.
  Type element, held;
  low::Combine combiner, heldCombiner;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_ACCUMULATOR_H
