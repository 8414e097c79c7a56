//===- ResultShapes.cpp - Upstream's interfaces for a result's shape ------===//

#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/ExtentEmitter.h"
#include "cwise/IR/MovementOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

/// The rules are methods of ops, so a short-lived op is asked.
static FailureOr<TensorType>
infer(OperationName name, std::optional<Location> loc, ValueRange operands,
      TypeRange types, DictionaryAttr attributes, OpaqueProperties properties) {
  OwningOpRef<Operation *> draft =
      Operation::create(loc.value_or(UnknownLoc::get(name.getContext())), name,
                        types.front(), operands, NamedAttrList(attributes),
                        properties, /*successors=*/{}, /*numRegions=*/0);
  if (auto op = dyn_cast<AlignedOp>(*draft)) {
    auto report = [&] { return emitError(*loc) << "'" << name << "' op "; };
    return inferResultType(op, types, loc ? ErrorEmitter(report) : nullptr);
  }
  auto input = cast<TensorType>(types.front());
  auto pad = dyn_cast<PadOp>(*draft);
  if (!pad)
    return input;
  // A count that folds to a constant must not make the written type invalid.
  SmallVector<int64_t> sizes(input.getShape());
  sizes[pad.getAxis()] = ShapedType::kDynamic;
  return TensorType(input.clone(sizes));
}

LogicalResult cwise::inferType(OperationName name, std::optional<Location> loc,
                               ValueRange operands, DictionaryAttr attributes,
                               OpaqueProperties properties,
                               SmallVectorImpl<Type> &types) {
  FailureOr<TensorType> type =
      infer(name, loc, operands, operands.getTypes(), attributes, properties);
  if (failed(type))
    return failure();
  types.assign({*type});
  return success();
}

LogicalResult cwise::inferShape(OperationName name, std::optional<Location> loc,
                                ValueShapeRange operands,
                                DictionaryAttr attributes,
                                OpaqueProperties properties,
                                SmallVectorImpl<ShapedTypeComponents> &shapes) {
  // The caller may know more of an operand than its type says.
  SmallVector<Type> types(operands.getTypes());
  for (auto [index, type] : llvm::enumerate(types))
    if (ShapeAdaptor shape = operands.getShape(int(index));
        shape && shape.hasRank()) {
      SmallVector<int64_t> sizes;
      shape.getDims(sizes);
      type = RankedTensorType::get(sizes, getElementTypeOrSelf(type));
    }
  FailureOr<TensorType> type =
      infer(name, loc, operands.getValues(), types, attributes, properties);
  if (failed(type))
    return failure();
  Type element = name.hasInterface<InferTypeOpInterface>()
                     ? type->getElementType()
                     : nullptr;
  shapes.assign({type->hasRank()
                     ? ShapedTypeComponents(type->getShape(), element)
                     : ShapedTypeComponents(element)});
  return success();
}

bool cwise::areCompatibleResults(TypeRange lhs, TypeRange rhs) {
  return llvm::equal(lhs, rhs, [](Type left, Type right) {
    return getElementTypeOrSelf(left) == getElementTypeOrSelf(right) &&
           succeeded(verifyCompatibleShape(left, right));
  });
}

/// The sizes of the result of `op`, if it had these operands.
static FailureOr<SmallVector<OpFoldResult>>
emitSizes(OpBuilder &builder, Operation *op, ValueRange operands) {
  Location loc = op->getLoc();
  if (auto aligned = dyn_cast<AlignedOp>(op)) {
    FailureOr<Alignment> alignment = getAlignment(aligned);
    if (failed(alignment))
      return failure();
    ExtentEmitter emitter(builder, /*budget=*/0);
    ShapeSolution solution = emitter.analysis.extents.solve(
        *alignment, llvm::map_to_vector(operands, [&](Value operand) {
          return emitter.analysis.getShape(operand);
        }));
    if (solution.conflict)
      return failure();
    return emitter.getSizes(loc, solution.result);
  }
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, loc, operands.front());
  if (auto pad = dyn_cast<PadOp>(op)) {
    OpFoldResult &size = sizes[pad.getAxis()];
    for (Value count : operands.drop_front())
      size = builder.createOrFold<arith::AddIOp>(
          loc, getValueOrCreateConstantIndexOp(builder, loc, size), count);
  }
  return sizes;
}

LogicalResult cwise::reifySizes(OpBuilder &builder, Operation *op,
                                ReifiedRankedShapedTypeDims &shapes) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return failure();
  FailureOr<SmallVector<OpFoldResult>> sizes =
      emitSizes(builder, op, op->getOperands());
  if (failed(sizes))
    return failure();
  // Upstream wants an attribute exactly where the type is static.
  for (auto [size, written] : llvm::zip_equal(*sizes, type.getShape()))
    size = ShapedType::isStatic(written)
               ? OpFoldResult(builder.getIndexAttr(written))
               : getValueOrCreateConstantIndexOp(builder, op->getLoc(), size);
  shapes.push_back(*sizes);
  return success();
}

LogicalResult cwise::reifyShapeTensor(OpBuilder &builder, Operation *op,
                                      ValueRange operands,
                                      SmallVectorImpl<Value> &shapes) {
  FailureOr<SmallVector<OpFoldResult>> sizes = emitSizes(builder, op, operands);
  if (failed(sizes))
    return failure();
  shapes.push_back(tensor::FromElementsOp::create(
      builder, op->getLoc(),
      RankedTensorType::get(std::ssize(*sizes), builder.getIndexType()),
      getValueOrCreateConstantIndexOp(builder, op->getLoc(), *sizes)));
  return success();
}
