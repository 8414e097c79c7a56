//===- MapEmitter.cpp - What the lowerings to maps share ------------------===//

#include "MapEmitter.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::cwise;

Type cwise::getReducedType(Type element) {
  Builder types(element.getContext());
  if (element.isInteger(1))
    return types.getIntegerType(8, /*isSigned=*/false);
  return isNarrowFloat(element) ? types.getF32Type() : element;
}

MapInput MapEmitter::whole(Value tensor) {
  return {tensor, llvm::to_vector(
                      llvm::seq(cast<ShapedType>(tensor.getType()).getRank()))};
}

Value MapEmitter::getScalar(Value tensor) {
  SplatElementsAttr splat;
  if (matchPattern(tensor, m_Constant(&splat)))
    return fill(tensor.getLoc(), {}, splat);
  return scalars.lookup(tensor);
}

MapInput MapEmitter::getInput(AlignedOp op, unsigned index,
                              const Alignment &alignment,
                              const ShapeSolution &solution) {
  MapInput input{op->getOperand(index), alignment.operands[index].axes};
  if (Value scalar = getScalar(input.tensor))
    return whole(scalar);

  SmallVector<int64_t> stretched;
  SmallVector<OpFoldResult> sizes;
  for (auto [axis, stretch] : llvm::enumerate(solution.stretches[index])) {
    if (stretch == Stretch::Yes)
      input.axes[axis] = kUnitAxis;
    if (stretch != Stretch::Maybe)
      continue;
    stretched.push_back(static_cast<int64_t>(axis));
    sizes.push_back(
        shapes.getSize(op.getLoc(), solution.space[input.axes[axis]]));
  }
  if (!stretched.empty())
    input.tensor = cwl::StretchOp::create(builder, op.getLoc(), input.tensor,
                                          stretched, sizes);
  return input;
}

MapInput MapEmitter::getIota(Location loc, const Shape &space, int64_t loop) {
  Value &iota = iotas[space[loop]];
  if (!iota)
    iota = cwl::IotaOp::create(
        builder, loc,
        RankedTensorType::get(ShapedType::kDynamic, builder.getI64Type()),
        shapes.getValue(loc, space[loop]));
  return {iota, {loop}};
}

Value MapEmitter::mapElements(Location loc, const Shape &space,
                              ArrayRef<MapInput> inputs, Type element,
                              Function function) {
  auto body = [&](OpBuilder &nested,
                  ValueRange elements) -> SmallVector<Value> {
    ArithEmitter arith(nested, loc);
    auto in = llvm::map_to_vector<3>(elements,
                                     [&](Value x) { return arith.wrap(x); });
    return {arith.unwrap(function(arith, in))};
  };
  Value result = createMap(builder, loc, shapes.getSizes(loc, space), inputs,
                           element, body)
                     .getResult(0);
  shapes.analysis.setShape(result, space);
  return result;
}

Value MapEmitter::convertElements(Location loc, const Shape &space,
                                  const MapInput &input, Type element) {
  return mapElements(
      loc, space, input, element,
      [&](ArithEmitter &, ArrayRef<Expr> in) { return in[0].to(element); });
}

Value MapEmitter::fill(Location loc, const Shape &space,
                       SplatElementsAttr splat) {
  return mapElements(loc, space, {}, splat.getElementType(),
                     [&](ArithEmitter &arith, ArrayRef<Expr>) {
                       return arith.constant(getElement(splat, 0));
                     });
}

Value MapEmitter::spread(Location loc, Value scalar, const Shape &shape) {
  Value full = scalar;
  if (!shape.empty())
    full = convertElements(loc, shape, whole(scalar),
                           getElementTypeOrSelf(scalar));
  scalars[full] = scalar;
  return full;
}

Value MapEmitter::createEmpty(Location loc, const Shape &shape, Type element) {
  return tensor::EmptyOp::create(builder, loc, shapes.getSizes(loc, shape),
                                 element);
}

Value MapEmitter::reduce(Location loc, StringRef reduction, Value terms,
                         ArrayRef<int64_t> axes, const Shape &shape) {
  auto type = cast<ShapedType>(terms.getType());
  // The launch will stand where the terms are, and needs its output by then.
  Value like;
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(terms.getDefiningOp());
    like = createEmpty(loc, shape, type.getElementType());
  }
  return cwl::ReduceOp::create(
      builder, loc, builder.getAttr<cwl::ReductionAttr>(reduction), terms,
      getAxisMap(axes, type.getRank(), builder.getContext()), like);
}

Value MapEmitter::getIndex(Location loc, OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(builder, loc, index);
}

Value MapEmitter::toWord(Location loc, Value index) {
  return builder.createOrFold<arith::IndexCastOp>(loc, builder.getI64Type(),
                                                  index);
}

void MapEmitter::replace(Operation *op, ValueRange values) {
  for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
    result.replaceAllUsesWith(
        value.getType() == result.getType()
            ? value
            : tensor::CastOp::create(builder, op->getLoc(), result.getType(),
                                     value));
  replaced.push_back(op);
}

void MapEmitter::replaceUnreachable(Operation *op, int64_t rank) {
  auto type = cast<TensorType>(op->getResult(0).getType());
  SmallVector<int64_t> sizes(type.hasRank() ? type.getRank() : rank, 1);
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (type.hasRank() && !type.isDynamicDim(axis))
      size = type.getDimSize(axis);
  replace(op, tensor::EmptyOp::create(builder, op->getLoc(), sizes,
                                      type.getElementType())
                  ->getResults());
}

void MapEmitter::eraseReplaced() {
  for (Operation *op : llvm::reverse(replaced))
    op->erase();
}
