//===- ShapeEmitter.cpp - The checks of an op's shapes --------------------===//

#include "ShapeEmitter.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::cwise;

std::string ShapeEmitter::format(Location loc, ArrayRef<Extent> shape,
                                 SmallVectorImpl<Value> &fields) {
  for (Extent extent : shape)
    if (ShapedType::isDynamic(analysis.extents.getSize(extent)))
      fields.push_back(getValue(loc, extent));
  SmallVector<StringRef> parts;
  std::string text = formatShape(analysis.extents.getSizes(shape));
  StringRef(text).split(parts, '?');
  return llvm::join(parts, "{}");
}

void ShapeEmitter::require(Operation *op, ValueRange conditions,
                           const Twine &message, ValueRange fields) {
  Value all = conditions.front();
  for (Value condition : conditions.drop_front())
    all = builder.createOrFold<arith::AndIOp>(op->getLoc(), all, condition);
  cwl::RequireOp::create(builder, op->getLoc(), op, all, message, fields);
}

bool ShapeEmitter::checkOperands(AlignedOp op, const Alignment &alignment,
                                 const ShapeSolution &solution) {
  ArrayRef<ExtentCheck> checks = solution.checks;
  if (solution.conflict)
    checks = *solution.conflict;
  if (checks.empty())
    return true;

  SmallVector<Value> fields;
  std::string complaint = alignment.complain([&](unsigned operand) {
    return format(op.getLoc(), analysis.getShape(op->getOperand(operand)),
                  fields);
  });
  auto conditions = llvm::map_to_vector(
      checks, [&](const ExtentCheck &check) { return passes(op, check); });
  require(op, conditions,
          complaint + ": " + describe(alignment.operands.back().fit), fields);
  if (!solution.conflict)
    analysis.extents.assume(solution);
  return !solution.conflict;
}

bool ShapeEmitter::checkResult(Operation *op, ArrayRef<Extent> shape) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return true;
  ExtentTable &extents = analysis.extents;
  bool canPass = std::ssize(shape) == type.getRank();
  SmallVector<Value> conditions;
  if (!canPass)
    conditions.push_back(
        arith::ConstantIntOp::create(builder, op->getLoc(), 0, 1));
  for (auto [written, extent] : llvm::zip(type.getShape(), shape)) {
    if (ShapedType::isDynamic(written) || written == extents.getSize(extent))
      continue;
    canPass &= ShapedType::isDynamic(extents.getSize(extent));
    conditions.push_back(
        areEqual(op->getLoc(), extent, extents.getStatic(written)));
  }
  if (conditions.empty())
    return true;

  SmallVector<Value> fields;
  std::string actual = format(op->getLoc(), shape, fields);
  require(op, conditions,
          "has a result of shape " + actual + ", but its type says " +
              formatShape(type.getShape()),
          fields);
  for (auto [written, extent] : llvm::zip(type.getShape(), shape)) {
    if (ShapedType::isDynamic(written))
      continue;
    extents.unify(extent, extents.getStatic(written));
    // One `?` cannot be two different sizes.
    canPass &= extents.getSize(extent) == written;
  }
  return canPass;
}
