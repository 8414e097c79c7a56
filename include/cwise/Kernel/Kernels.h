//===- Kernels.h - What every back end does with kernels --------*- C++ -*-===//

#ifndef CWISE_KERNEL_KERNELS_H
#define CWISE_KERNEL_KERNELS_H

#include "cwise/Kernel/Ops.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::cwise::cwl {

/// Returns the work of a scalar body or of one op, in simple instructions.
int64_t estimateCost(Region &body);
int64_t estimateCost(Operation *op);

/// A set of a launch's loops, in which bit k stands for loop k.
using Loops = uint64_t;
Loops getLoops(AffineMap map);
Loops getLoops(ArrayRef<int64_t> list);
inline bool usesEveryLoop(AffineMap map) {
  return unsigned(llvm::popcount(getLoops(map))) == map.getNumDims();
}

struct Stage;

/// What a back end knows of how a kernel is launched.
struct LaunchTraits {
  explicit LaunchTraits(int64_t rank) : rank(rank) {}
  explicit LaunchTraits(LaunchOp launch);

  struct Operand {
    /// The loops that index it.
    Loops loops;
    bool isIota = false;
    /// Whether it is expected to be dense, with its axes in the order of the
    /// loops. That only spares versions of the code, and no result rests on it.
    bool isContiguous = false;
  };

  Loops getAllLoops() const { return llvm::maskTrailingOnes<Loops>(rank); }
  bool isFull(const Operand &operand) const {
    return (operand.loops | unitLoops) == getAllLoops();
  }
  bool lacksLastLoop(const Operand &operand) const {
    return rank == 0 || !(operand.loops >> (rank - 1) & 1);
  }
  bool isPerRow(const Operand &operand) const {
    return rowLoops != 0 && (operand.loops & rowLoops) == 0;
  }
  /// Whether this is a row kernel, or a stage, whose rows run along the last
  /// loop.
  bool hasInnermostRows() const { return !lacksLastLoop({rowLoops}); }
  /// Whether the runtime is expected to merge all loops into one.
  bool isOneRow() const;

  int64_t rank;
  /// The loops that are known to have one trip.
  Loops unitLoops = 0;
  /// The trips of the last loop, if they are known.
  std::optional<int64_t> lastExtent;
  /// The inputs, and then the outputs.
  SmallVector<Operand> operands;
  SweepAttr sweep;
  /// The element type of a sweep's output.
  Type sweptType;
  bool hasWindows = false;

  /// These are set for a row kernel and for its stages.
  Loops rowLoops = 0;
  /// Only a row kernel has stages. Its `operands` then go on with the
  /// temporaries that they hand to each other, whose types these are.
  ArrayRef<Stage> stages;
  SmallVector<Type> temporaries;
  /// Only a stage has slots: see `cwrt::OperandHeader`.
  SmallVector<int64_t> slots;
  /// Whether it is a stage that runs once for each row.
  bool runsPerRow = false;
  /// Whether it is a stage whose reductions are `cwl.reduce_row` ops.
  bool reducesRows = false;
};

/// An ordinary kernel that does a part of a row kernel's work.
struct Stage {
  KernelOp kernel;
  LaunchTraits traits;
};

/// Creates the stages of a row kernel just before it, and adds their
/// temporaries to `traits`.
SmallVector<Stage, 0> splitIntoStages(KernelOp kernel, LaunchTraits &traits);

/// Calls `compile` with each kernel that is launched, after each of its stages,
/// and then erases them. `compile` must call `createCode`.
void replaceKernels(ModuleOp module,
                    function_ref<void(KernelOp, const LaunchTraits &)> compile);

/// Returns how many words hold uniforms of these types, and how many of those
/// are pointers. `cwrt::KernelHeader::uniforms` has the layout.
int64_t countWords(TypeRange uniforms, bool hasChecks);
int64_t countPointers(TypeRange uniforms, bool hasChecks);

/// Creates the `cwl.code` for `kernel` in the builder's module, with the
/// attributes that all targets share, and each `cwl.reducer` that it needs.
CodeOp createCode(OpBuilder &builder, KernelOp kernel,
                  const LaunchTraits &traits, int64_t lanes);

} // namespace mlir::cwise::cwl

#endif // CWISE_KERNEL_KERNELS_H
