//===- ExtentEmitter.cpp - Extents as index ops ---------------------------===//

#include "cwise/IR/ExtentEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

Value ExtentEmitter::getValue(Location loc, Extent extent) {
  ExtentTable &extents = analysis.extents;
  extent = extents.getLeader(extent);
  if (Value known = values.lookup(extent))
    return known;

  ExtentTable::Origin origin = extents.getOrigin(extent);
  Value value = origin.value;
  if (int64_t size = extents.getSize(extent); ShapedType::isStatic(size))
    value = arith::ConstantIndexOp::create(builder, loc, size);
  else if (!value)
    value = builder.createOrFold<arith::SelectOp>(
        loc, areEqual(loc, origin.lhs, extents.getStatic(1)),
        getValue(loc, origin.rhs), getValue(loc, origin.lhs));
  else if (isa<TensorType>(value.getType()))
    value = builder.createOrFold<tensor::DimOp>(
        loc, value, getValue(loc, extents.getStatic(origin.axis)));
  return values[extent] = value;
}

OpFoldResult ExtentEmitter::getSize(Location loc, Extent extent) {
  int64_t size = analysis.extents.getSize(extent);
  if (ShapedType::isStatic(size))
    return builder.getIndexAttr(size);
  return getValue(loc, extent);
}

SmallVector<OpFoldResult> ExtentEmitter::getSizes(Location loc,
                                                  ArrayRef<Extent> shape) {
  return llvm::map_to_vector(shape, [&](Extent e) { return getSize(loc, e); });
}

Value ExtentEmitter::areEqual(Location loc, Extent lhs, Extent rhs) {
  Value left = getValue(loc, lhs);
  return builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                             left, getValue(loc, rhs));
}

Value ExtentEmitter::passes(AlignedOp op, const ExtentCheck &check) {
  Location loc = op.getLoc();
  auto isOne = [&](Extent extent) {
    return areEqual(loc, extent, analysis.extents.getStatic(1));
  };
  Value equal = areEqual(loc, check.own, check.other);
  if (check.fit == Fit::Exact)
    return equal;

  Value stretches = isOne(check.own);
  if (check.fit == Fit::Mutual)
    stretches =
        builder.createOrFold<arith::OrIOp>(loc, stretches, isOne(check.other));
  if (check.fit == Fit::Trailing) {
    Shape shape = analysis.getShape(op->getOperand(check.operand));
    for (Extent later : llvm::drop_begin(shape, check.axis + 1))
      stretches =
          builder.createOrFold<arith::AndIOp>(loc, stretches, isOne(later));
  }
  return builder.createOrFold<arith::OrIOp>(loc, equal, stretches);
}
