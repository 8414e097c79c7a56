//===- ViewBuilder.cpp - Views of the inputs of a map ---------------------===//

#include "ViewBuilder.h"

using namespace mlir;
using namespace mlir::cwise;

bool cwise::isIota(Value tensor) {
  while (isa_and_present<ViewOp, cwl::StretchOp>(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor.getDefiningOp<cwl::IotaOp>();
}

Value ViewBuilder::getIndex(OpFoldResult index) {
  std::optional<int64_t> known = getConstantIntValue(index);
  if (!known)
    return cast<Value>(index);
  Value &constant = constants[*known];
  if (!constant) {
    auto top = OpBuilder::atBlockBegin(&block);
    constant = arith::ConstantIndexOp::create(top, loc, *known);
  }
  return constant;
}

/// An equal op that stands later moves up. Whatever checks it relies on have
/// passed here too, since it is needed here.
template <typename Op, typename... Arguments>
Value ViewBuilder::createOnce(Arguments &&...arguments) {
  Operation *made =
      Op::create(builder, loc, std::forward<Arguments>(arguments)...);
  SmallVector<OpFoldResult> folded;
  if (made->getResult(0).getType().isIndex() && succeeded(made->fold(folded)) &&
      !folded.empty()) {
    made->erase();
    return getIndex(folded.front());
  }
  for (Operation *other : made->getOperand(0).getUsers())
    if (other != made && other->getBlock() == &block &&
        OperationEquivalence::isEquivalentTo(
            made, other, OperationEquivalence::exactValueMatch, nullptr,
            OperationEquivalence::IgnoreLocations)) {
      if (other == &*builder.getInsertionPoint())
        continue;
      if (made->isBeforeInBlock(other))
        other->moveBefore(made);
      made->erase();
      return other->getResult(0);
    }
  return made->getResult(0);
}

/// It avoids a `tensor.dim` of a map, which would keep the map alive.
OpFoldResult ViewBuilder::getSize(Value tensor, int64_t axis) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.isDynamicDim(axis))
    return builder.getIndexAttr(type.getDimSize(axis));
  Operation *producer = tensor.getDefiningOp();
  if (linalg::GenericOp map = asMap(producer))
    return getMapSizes(map)[axis];
  if (auto window = dyn_cast_if_present<cwl::WindowOp>(producer))
    return int64_t(window.getAxis()) == axis
               ? window.getSize()
               : getSize(window.getSource(), axis);
  if (auto stretch = dyn_cast_if_present<cwl::StretchOp>(producer)) {
    for (auto [own, size] : llvm::zip(stretch.getAxes(), stretch.getSizes()))
      if (own == axis)
        return size;
    return getSize(stretch.getSource(), axis);
  }
  if (auto expansion = dyn_cast_if_present<tensor::ExpandShapeOp>(producer))
    return expansion.getMixedOutputShape()[axis];
  auto view = dyn_cast_if_present<ViewOp>(producer);
  if (std::optional<AffineMap> map =
          view ? view.getSourceIndexMap() : std::nullopt)
    for (auto [own, along] : llvm::enumerate(getAxes(*map)))
      if (along == axis)
        return getSize(view.getSource(), int64_t(own));
  return createOnce<tensor::DimOp>(tensor,
                                   getIndex(builder.getIndexAttr(axis)));
}

Value ViewBuilder::unlessUnit(Value tensor, int64_t axis, OpFoldResult value,
                              int64_t onUnit) {
  Value extent = getIndex(getSize(tensor, axis));
  Value isUnit = createOnce<arith::CmpIOp>(arith::CmpIPredicate::eq, extent,
                                           getIndex(builder.getIndexAttr(1)));
  return createOnce<arith::SelectOp>(
      isUnit, getIndex(builder.getIndexAttr(onUnit)), getIndex(value));
}

ViewBuilder::Range ViewBuilder::compose(const Range &outer,
                                        const Range &inner) {
  Value skipped = createOnce<arith::MulIOp>(inner.offset, outer.step);
  return {createOnce<arith::AddIOp>(outer.offset, skipped), inner.size,
          createOnce<arith::MulIOp>(inner.step, outer.step)};
}

Value ViewBuilder::slice(Value tensor,
                         SmallVector<std::optional<Range>> ranges) {
  if (llvm::none_of(ranges,
                    [](const auto &range) { return range.has_value(); }))
    return tensor;

  if (auto window = tensor.getDefiningOp<cwl::WindowOp>()) {
    Range range{window.getOffset(), window.getSize(), window.getStep()};
    if (std::optional<Range> own =
            std::exchange(ranges[window.getAxis()], std::nullopt))
      range = compose(range, *own);
    return createOnce<cwl::WindowOp>(
        window.getBoundary(), slice(window.getSource(), ranges),
        int64_t(window.getAxis()), window.getExtent(), range.offset,
        getIndex(range.size), range.step);
  }

  if (auto stretch = tensor.getDefiningOp<cwl::StretchOp>()) {
    Value source = stretch.getSource();
    SmallVector<OpFoldResult> sizes(stretch.getSizes());
    for (auto [axis, size] : llvm::zip(stretch.getAxes(), sizes))
      if (std::optional<Range> &range = ranges[axis]) {
        size = getIndex(range->size);
        range->offset = unlessUnit(source, axis, range->offset, 0);
        range->size = unlessUnit(source, axis, range->size, 1);
      }
    return createOnce<cwl::StretchOp>(slice(source, ranges), stretch.getAxes(),
                                      ArrayRef(sizes));
  }

  // Offsets are given as values, since the verifier would refuse a constant one
  // that is out of bounds, where the program is to fail at run time.
  auto outer = tensor.getDefiningOp<tensor::ExtractSliceOp>();
  if (outer && outer.getDroppedDims().any())
    outer = nullptr;
  SmallVector<OpFoldResult> offsets, sizes, steps;
  for (auto [axis, given] : llvm::enumerate(ranges)) {
    Range range = given ? *given
                        : Range{getIndex(builder.getIndexAttr(0)),
                                getSize(tensor, int64_t(axis)),
                                getIndex(builder.getIndexAttr(1))};
    if (outer)
      range = compose({getIndex(outer.getMixedOffsets()[axis]),
                       {},
                       getIndex(outer.getMixedStrides()[axis])},
                      range);
    offsets.push_back(range.offset);
    sizes.push_back(range.size);
    steps.push_back(range.step);
  }
  return createOnce<tensor::ExtractSliceOp>(
      outer ? Value(outer.getSource()) : tensor, offsets, sizes, steps);
}

bool ViewBuilder::canAddWindow(Value tensor, int64_t axis) {
  while (
      isa_and_present<cwl::StretchOp, cwl::WindowOp>(tensor.getDefiningOp())) {
    if (auto window = tensor.getDefiningOp<cwl::WindowOp>();
        window && int64_t(window.getAxis()) == axis)
      return false;
    tensor = tensor.getDefiningOp()->getOperand(0);
  }
  return true;
}

Value ViewBuilder::addWindow(Value tensor, int64_t axis, cwl::WindowOp model) {
  return createOnce<cwl::WindowOp>(model.getBoundary(), tensor, axis,
                                   model.getExtent(), model.getOffset(),
                                   model.getSize(), model.getStep());
}

bool ViewBuilder::canExpand(Value tensor) {
  if (auto stretch = tensor.getDefiningOp<cwl::StretchOp>())
    tensor = stretch.getSource();
  // An iota moves along one loop only.
  return !tensor.getDefiningOp<cwl::WindowOp>() && !isIota(tensor);
}

Value ViewBuilder::expand(Value tensor,
                          SmallVector<SmallVector<OpFoldResult>> factors) {
  if (auto stretch = tensor.getDefiningOp<cwl::StretchOp>()) {
    SmallVector<int64_t> axes;
    SmallVector<OpFoldResult> sizes;
    int64_t next = 0;
    for (auto [axis, own] : llvm::enumerate(factors)) {
      if (llvm::is_contained(stretch.getAxes(), int64_t(axis))) {
        llvm::append_range(sizes, own.empty()
                                      ? SmallVector<OpFoldResult>{getSize(
                                            tensor, int64_t(axis))}
                                      : own);
        llvm::append_range(
            axes, llvm::seq(next, next + std::ssize(sizes) - std::ssize(axes)));
        for (OpFoldResult &factor : own)
          factor = unlessUnit(stretch.getSource(), int64_t(axis), factor, 1);
      }
      next += std::max<int64_t>(std::ssize(own), 1);
    }
    return createOnce<cwl::StretchOp>(expand(stretch.getSource(), factors),
                                      ArrayRef(axes), ArrayRef(sizes));
  }

  SmallVector<ReassociationIndices> groups;
  SmallVector<OpFoldResult> sizes;
  SmallVector<int64_t> sourceShape, shape;
  for (auto [axis, own] : llvm::enumerate(factors)) {
    if (own.empty())
      own.push_back(getSize(tensor, int64_t(axis)));
    groups.emplace_back();
    // With no static extent, no type can contradict another.
    for (OpFoldResult factor : own) {
      groups.back().push_back(std::ssize(sizes));
      sizes.push_back(getIndex(factor));
      shape.push_back(ShapedType::kDynamic);
    }
    sourceShape.push_back(ShapedType::kDynamic);
  }
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getShape() != ArrayRef(sourceShape))
    tensor = createOnce<tensor::CastOp>(type.clone(sourceShape), tensor);
  return createOnce<tensor::ExpandShapeOp>(type.clone(shape), tensor,
                                           ArrayRef(groups), ArrayRef(sizes));
}
