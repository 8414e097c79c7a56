//===- Views.cpp - The tensor dialect's ops as views ----------------------===//

#include "cwise/IR/Views.h"
#include "cwise/IR/Dialect.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

bool cwise::isAxisMap(AffineMap map) {
  return map.dropZeroResults().isProjectedPermutation();
}

AffineMap cwise::getAxisMap(ArrayRef<int64_t> axes, int64_t dimensions,
                            MLIRContext *context) {
  auto results = llvm::map_to_vector(axes, [&](int64_t axis) {
    return axis == kUnitAxis ? getAffineConstantExpr(0, context)
                             : getAffineDimExpr(axis, context);
  });
  return AffineMap::get(dimensions, 0, results, context);
}

SmallVector<int64_t> cwise::getAxes(AffineMap axisMap) {
  assert(isAxisMap(axisMap) && "an index is neither a dimension nor 0");
  return llvm::map_to_vector(axisMap.getResults(), [](AffineExpr result) {
    auto dimension = dyn_cast<AffineDimExpr>(result);
    return dimension ? int64_t(dimension.getPosition()) : kUnitAxis;
  });
}

Value cwise::insertUnitAxes(OpBuilder &builder, Location loc, Value source,
                            ArrayRef<int64_t> places, int64_t rank) {
  auto type = cast<RankedTensorType>(source.getType());
  if (type.getRank() == rank)
    return source;
  SmallVector<int64_t> sizes(rank, 1);
  SmallVector<ReassociationIndices> groups;
  int64_t next = 0;
  for (auto [place, size] : llvm::zip(places, type.getShape())) {
    sizes[place] = size;
    int64_t end = place == places.back() ? rank : place + 1;
    groups.push_back(llvm::to_vector<2>(llvm::seq(next, end)));
    next = end;
  }
  return tensor::ExpandShapeOp::create(builder, loc, type.clone(sizes), source,
                                       groups);
}

SmallVector<OpFoldResult>
cwise::getKeptSizes(ArrayRef<OpFoldResult> sizes,
                    const llvm::SmallBitVector &isDropped) {
  SmallVector<OpFoldResult> kept;
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (!isDropped[axis])
      kept.push_back(size);
  return kept;
}

Value cwise::castShape(OpBuilder &builder, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(builder, tensor.getLoc(), type, tensor);
}

/// For each group of a reshape, returns the one axis whose extent is not known
/// to be 1. Fails if a group has several.
static std::optional<SmallVector<int64_t>>
findNonUnitAxes(ArrayRef<ReassociationIndices> groups,
                ArrayRef<int64_t> sizes) {
  SmallVector<int64_t> axes;
  for (const ReassociationIndices &group : groups) {
    auto isWide = [&](int64_t axis) { return sizes[axis] != 1; };
    if (llvm::count_if(group, isWide) > 1)
      return std::nullopt;
    const int64_t *wide = llvm::find_if(group, isWide);
    axes.push_back(wide == group.end() ? group.front() : *wide);
  }
  return axes;
}

namespace {

using GetZeros = function_ref<Value()>;

struct CastModel : ViewOp::ExternalModel<CastModel, tensor::CastOp> {
  std::optional<AffineMap> getSourceIndexMap(Operation *op) const {
    auto view = cast<tensor::CastOp>(op);
    if (!view.getType().hasRank() || !view.getSource().getType().hasRank())
      return std::nullopt;
    return AffineMap::getMultiDimIdentityMap(view.getType().getRank(),
                                             op->getContext());
  }
  bool isMetadataOnly(Operation *) const { return true; }
  Value pullBack(Operation *op, OpBuilder &builder, Value cotangent,
                 GetZeros) const {
    return castShape(builder, cotangent, op->getOperand(0).getType());
  }
};

struct CollapseShapeModel
    : ViewOp::ExternalModel<CollapseShapeModel, tensor::CollapseShapeOp> {
  std::optional<AffineMap> getSourceIndexMap(Operation *op) const {
    auto view = cast<tensor::CollapseShapeOp>(op);
    auto kept = findNonUnitAxes(view.getReassociationIndices(),
                                view.getSrcType().getShape());
    if (!kept)
      return std::nullopt;
    SmallVector<int64_t> axes(view.getSrcType().getRank(), kUnitAxis);
    for (auto [axis, sourceAxis] : llvm::enumerate(*kept))
      axes[sourceAxis] = static_cast<int64_t>(axis);
    return getAxisMap(axes, view.getType().getRank(), op->getContext());
  }
  bool isMetadataOnly(Operation *) const { return true; }
  Value pullBack(Operation *op, OpBuilder &builder, Value cotangent,
                 GetZeros) const {
    auto view = cast<tensor::CollapseShapeOp>(op);
    return tensor::ExpandShapeOp::create(
        builder, op->getLoc(), view.getSrcType(), cotangent,
        view.getReassociationIndices(),
        tensor::getMixedSizes(builder, op->getLoc(), view.getSrc()));
  }
};

struct ExpandShapeModel
    : ViewOp::ExternalModel<ExpandShapeModel, tensor::ExpandShapeOp> {
  std::optional<AffineMap> getSourceIndexMap(Operation *op) const {
    auto view = cast<tensor::ExpandShapeOp>(op);
    auto axes = findNonUnitAxes(view.getReassociationIndices(),
                                view.getType().getShape());
    if (!axes)
      return std::nullopt;
    return getAxisMap(*axes, view.getType().getRank(), op->getContext());
  }
  bool isMetadataOnly(Operation *) const { return true; }
  Value pullBack(Operation *op, OpBuilder &builder, Value cotangent,
                 GetZeros) const {
    auto view = cast<tensor::ExpandShapeOp>(op);
    return tensor::CollapseShapeOp::create(builder, op->getLoc(),
                                           view.getSrcType(), cotangent,
                                           view.getReassociationIndices());
  }
};

struct ReshapeModel : ViewOp::ExternalModel<ReshapeModel, tensor::ReshapeOp> {
  std::optional<AffineMap> getSourceIndexMap(Operation *) const {
    return std::nullopt;
  }
  /// It reads its new extents from the elements of a tensor.
  bool isMetadataOnly(Operation *) const { return false; }
  Value pullBack(Operation *op, OpBuilder &builder, Value cotangent,
                 GetZeros) const {
    TypedValue<TensorType> source = cast<tensor::ReshapeOp>(op).getSource();
    if (!source.getType().hasRank())
      return {};
    Location loc = op->getLoc();
    SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
        builder, loc, tensor::getMixedSizes(builder, loc, source));
    Value shape = tensor::FromElementsOp::create(
        builder, loc,
        RankedTensorType::get(std::ssize(sizes), builder.getIndexType()),
        sizes);
    return tensor::ReshapeOp::create(builder, loc, source.getType(), cotangent,
                                     shape);
  }
};

/// The sizes of a slice, but at most 1 where its stride is 0.
SmallVector<OpFoldResult> countDistinctElements(OpBuilder &builder,
                                                tensor::ExtractSliceOp slice) {
  ImplicitLocOpBuilder at(slice.getLoc(), builder);
  auto getValue = [&](OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(at, at.getLoc(), index);
  };
  SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
  for (auto [size, stride] : llvm::zip(sizes, slice.getMixedStrides())) {
    if (isOneInteger(size) || getConstantIntValue(stride).value_or(0) != 0)
      continue;
    Value repeats = at.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::eq, getValue(stride),
        getValue(at.getIndexAttr(0)));
    Value once = at.createOrFold<arith::MinSIOp>(getValue(size),
                                                 getValue(at.getIndexAttr(1)));
    size = getAsOpFoldResult(
        at.createOrFold<arith::SelectOp>(repeats, once, getValue(size)));
  }
  return sizes;
}

struct ExtractSliceModel
    : ViewOp::ExternalModel<ExtractSliceModel, tensor::ExtractSliceOp> {
  std::optional<AffineMap> getSourceIndexMap(Operation *) const {
    return std::nullopt;
  }
  bool isMetadataOnly(Operation *) const { return true; }
  Value pullBack(Operation *op, OpBuilder &builder, Value cotangent,
                 GetZeros getZeros) const {
    auto view = cast<tensor::ExtractSliceOp>(op);
    if (!isElementType(view.getType().getElementType()))
      return {};
    Location loc = op->getLoc();
    SmallVector<OpFoldResult> sizes = countDistinctElements(builder, view);
    if (sizes != view.getMixedSizes()) {
      Value like = tensor::EmptyOp::create(
          builder, loc, getKeptSizes(sizes, view.getDroppedDims()),
          view.getType().getElementType());
      cotangent =
          SumToOp::create(builder, loc, like.getType(), cotangent, like);
    }
    return tensor::InsertSliceOp::create(builder, loc, cotangent, getZeros(),
                                         view.getMixedOffsets(), sizes,
                                         view.getMixedStrides());
  }
};

} // namespace

void CwiseDialect::attachViewModels() {
  MLIRContext &context = *getContext();
  tensor::CastOp::attachInterface<CastModel>(context);
  tensor::CollapseShapeOp::attachInterface<CollapseShapeModel>(context);
  tensor::ExpandShapeOp::attachInterface<ExpandShapeModel>(context);
  tensor::ExtractSliceOp::attachInterface<ExtractSliceModel>(context);
  tensor::ReshapeOp::attachInterface<ReshapeModel>(context);
}
