//===- NestBuilder.h - One nest of loops around a kernel --------*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_NESTBUILDER_H
#define CWISE_LIB_CODEGEN_CPU_NESTBUILDER_H

#include "Accumulator.h"
#include "Streams.h"

namespace mlir::cwise {

/// Builds the loops over layers, rows and the vectors of a row.
class NestBuilder {
public:
  /// Those of a `cwrt::CpuFunction`.
  struct Parameters {
    Value streams, uniforms, layers, rows, length, uncached;
  };
  /// What a nest may take for granted.
  enum class Variant : uint8_t {
    General,
    /// No input `isUnusual`.
    Usual,
    /// The one reduced output stands still along a row, or it does not.
    AlongRows,
    AcrossRows
  };

  NestBuilder(FlowBuilder &builder, low::KernelOp kernel,
              const LoopShape &shape, const Parameters &parameters);

  /// The conditions of the variants.
  Expr isUsual();
  Expr reducesAlongRows();
  Expr hasRows();

  void emit(Variant variant) const;
  /// If rows are short and suit the variant, runs whole groups of them, which
  /// share the cost of a row's start and end. Later nests run only the rest,
  /// and sum each of those in the same order.
  void emitAbreast(Variant variant);

private:
  using Values = FlowBuilder::Values;

  struct Reduction {
    size_t output;
    Accumulator accumulator;
    /// What the output is joined to, if it moves along the row.
    Stream source;
  };

  void forEachStream(function_ref<void(Stream &)> visit);
  Expr canGoAbreast(Variant variant);
  void emitNest();
  void emitRow();
  Values start(int64_t lanes) const;
  Values emitStepsAndTail(Expr length);
  Values emitCover(int64_t lanes, Expr first, Expr end, ValueRange running);
  Values emitLoop(Expr count, ValueRange initial,
                  function_ref<Step(Expr)> makeStep);
  Values emitStep(const Step &step, ValueRange running);
  Values emitBody(const Step &step, ValueRange running);
  void store(size_t output, const Step &step, Value vector);
  Value endStep(const Reduction &reduction, const Step &step, Value before,
                Value after);

  FlowBuilder &builder;
  low::KernelOp kernel;
  const LoopShape &shape;
  Parameters parameters;
  ArithEmitter scalar;
  std::vector<InputStream> inputs;
  std::vector<Stream> outputs;
  std::vector<Reduction> reductions;
  Values uniforms;
  Variant variant = Variant::General;
  int64_t rowsAbreast = 1;
  /// Whether rows are of the kind that `emitAbreast` has summed.
  Expr takesOnlyTails;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_NESTBUILDER_H
