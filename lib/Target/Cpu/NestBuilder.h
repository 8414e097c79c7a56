//===- NestBuilder.h - The loops around a CPU kernel's body -----*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_NESTBUILDER_H
#define CWISE_LIB_TARGET_CPU_NESTBUILDER_H

#include "Accumulator.h"
#include "OperandEmitter.h"

namespace mlir::cwise {

/// Builds a nest of loops over layers, rows and the vectors of a row.
class NestBuilder {
public:
  /// The arguments of a `cwrt::CpuFunction`.
  struct Parameters {
    Value pointers, uniforms, ahead, ends, layers, rows, length, nonTemporal;
  };
  /// What a version of the nest may assume, and so need not test in its loops.
  enum class Version : uint8_t {
    General,
    /// Every input has the common layout: see `InputEmitter`. Any reductions
    /// run across the rows.
    CommonLayout,
    /// The kernel's reductions run along the rows.
    AlongRows,
    /// They run across the rows, so their outputs move along each row.
    AcrossRows
  };

  NestBuilder(WordBuilder &builder, cwl::KernelOp kernel,
              const LoopOptions &options, const Parameters &parameters);

  /// The run-time conditions that choose among the versions.
  Expr hasCommonLayout();
  Expr reducesAlongRows();
  /// Whether every output moves along a row, so that none is reduced along it.
  Expr hasMovingOutputs();
  Expr hasRows();

  void emit(Version version) const;
  /// Emits a nest that packs several rows into each vector, so that they share
  /// the cost of a row's start and end. It runs if the rows are short and suit
  /// `version`. Nests that are emitted later run only the rows that are left
  /// over.
  void emitPackedRows(Version version);

private:
  using Values = ControlFlowBuilder::Values;

  struct ReducedOutput {
    size_t output;
    Accumulator accumulator;
    /// What the terms are combined with, if the output moves along the row.
    OperandEmitter initialValue;
  };

  void forEachOperand(function_ref<void(OperandEmitter &)> visit);
  Expr canPackRows(Version version);
  bool assumesMovingOutputs() const {
    return version == Version::AcrossRows || version == Version::CommonLayout;
  }
  void emitNest();
  bool alignsStores() const;
  void emitRow();
  Values start(int64_t lanes) const;
  Values emitVectorsAndTail(Expr head);
  Values emitOverlappingVectors(int64_t lanes, Expr head, Expr first,
                                ValueRange running);
  Values emitLoop(Expr count, ValueRange initial,
                  function_ref<VectorPlace(Expr)> getPlace);
  Values emitVector(const VectorPlace &place, ValueRange running);
  Values emitBody(const VectorPlace &place, ValueRange running);
  void store(size_t output, const VectorPlace &place, Value vector);
  Value locateInEnds(size_t output, const VectorPlace &place);
  Value endVector(const ReducedOutput &reduction, const VectorPlace &place,
                  Value before, Value after);

  WordBuilder &builder;
  cwl::KernelOp kernel;
  const LoopOptions &options;
  Parameters parameters;
  ArithEmitter scalar;
  std::vector<InputEmitter> inputs;
  std::vector<OperandEmitter> outputs;
  std::vector<ReducedOutput> reductions;
  /// What is prefetched. Only stages and possible stencils have any.
  std::vector<OperandEmitter> ahead;
  /// The index of the current row.
  Value row;
  Values uniforms;
  bool hasChecks;
  Version version = Version::General;
  int64_t rowsPerIteration = 1;
  /// Holds for the rows that a packed nest has left over. They must be summed
  /// in tail vectors too, or their sums would round differently from those of
  /// packed rows.
  Expr usesOnlyTailVectors;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_NESTBUILDER_H
