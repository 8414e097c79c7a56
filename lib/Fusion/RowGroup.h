//===- RowGroup.h - Which launches can be one row kernel --------*- C++ -*-===//

#ifndef CWISE_LIB_FUSION_ROWGROUP_H
#define CWISE_LIB_FUSION_ROWGROUP_H

#include "cwise/Kernel/Kernels.h"

namespace mlir::cwise {

/// Launches of one block that run over the same points, or over their rows.
class RowGroup {
public:
  struct Member {
    /// The group's loop for each axis of an input or output, or `kUnitAxis`.
    SmallVector<int64_t> getAxes(OpOperand &operand) const;

    mutable cwl::LaunchOp launch;
    mutable cwl::KernelOp kernel;
    /// The group's loop for each of the launch's own, or `kUnitAxis`.
    SmallVector<int64_t> loops;
  };

  /// Grows a group around the launch that has `output`, whose reduced loops
  /// become those of the rows. Returns nothing if no launch uses a row's
  /// result.
  static std::optional<RowGroup> grow(OpOperand &output,
                                      const SymbolTable &symbols);

  /// The member that is `op`, or null.
  const Member *find(Operation *op) const;
  /// Whether `output` of `member` has exactly one result for each row.
  bool reducesRows(const Member &member, OpOperand &output) const;
  /// The other ops among the members that depend on one, in order.
  SetVector<Operation *> findDependents() const;

  /// The loops of the first launch, without those of one trip.
  SmallVector<Value> extents;
  SmallVector<int64_t> rowLoops;
  /// In the block's order.
  SmallVector<Member> members;

private:
  explicit RowGroup(const SymbolTable &symbols) : symbols(symbols) {}

  std::optional<Member> fit(cwl::LaunchOp launch) const;
  bool tryAdding(cwl::LaunchOp launch);
  SetVector<Operation *> findNeighbours() const;
  bool readsOwnPoints(const Member &reader) const;
  bool isValid() const;
  bool usesRowResults() const;

  const SymbolTable &symbols;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_FUSION_ROWGROUP_H
