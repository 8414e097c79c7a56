//===- ViewBuilder.h - Views of the inputs of a map -------------*- C++ -*-===//

#ifndef CWISE_LIB_FUSION_VIEWBUILDER_H
#define CWISE_LIB_FUSION_VIEWBUILDER_H

#include "cwise/Conversion/Maps.h"
#include "cwise/Kernel/Ops.h"

namespace mlir::cwise {

/// Builds views of the inputs of maps, in one block. Only a map or a window may
/// read a stretch or a window, so a new view goes beneath those. Equal views
/// are built once, which lets fusion see that they are one input.
class ViewBuilder {
public:
  /// What a slice takes of one axis.
  struct Range {
    Value offset;
    OpFoldResult size;
    Value step;
  };

  explicit ViewBuilder(Block &block)
      : builder(block.getParentOp()->getContext()), block(block) {}

  /// An axis with no range is taken whole.
  Value slice(Value tensor, SmallVector<std::optional<Range>> ranges);

  /// Gives `axis` of `tensor` a window like `model`.
  Value addWindow(Value tensor, int64_t axis, cwl::WindowOp model);
  static bool canAddWindow(Value tensor, int64_t axis);

  /// Splits each axis into those that `factors` lists for it, if it lists any.
  Value expand(Value tensor, SmallVector<SmallVector<OpFoldResult>> factors);
  static bool canExpand(Value tensor);

  Value getIndex(OpFoldResult index);

  /// New ops go at its insertion point, and get `loc`.
  OpBuilder builder;
  LocationAttr loc;

private:
  template <typename Op, typename... Arguments>
  Value createOnce(Arguments &&...arguments);
  OpFoldResult getSize(Value tensor, int64_t axis);
  /// `value`, or `onUnit` if that axis of `tensor` turns out to have extent 1.
  Value unlessUnit(Value tensor, int64_t axis, OpFoldResult value,
                   int64_t onUnit);
  /// The part of `outer` that `inner` takes.
  Range compose(const Range &outer, const Range &inner);

  Block &block;
  DenseMap<int64_t, Value> constants;
};

/// Whether `tensor` is a `cwl.iota`, or a view of one.
bool isIota(Value tensor);

} // namespace mlir::cwise

#endif // CWISE_LIB_FUSION_VIEWBUILDER_H
