//===- Scalars.cpp - Checks of divisors and of the steps of loops ---------===//

#include "Checker.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::cwise;

using Predicate = arith::CmpIPredicate;

static bool isSignedDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp,
             arith::RemSIOp, index::DivSOp, index::CeilDivSOp,
             index::FloorDivSOp, index::RemSOp>(op);
}

bool cwise::isIntegerDivision(Operation *op) {
  return isSignedDivision(op) ||
         isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, index::DivUOp,
             index::CeilDivUOp, index::RemUOp>(op);
}

static unsigned getWidth(Value integer) {
  return integer.getType().isIndex()
             ? IndexType::kInternalStorageBitWidth
             : integer.getType().getIntOrFloatBitWidth();
}

static Value getConstant(Checker &check, Type type, const APInt &value) {
  return check.build<arith::ConstantOp>(
      check.builder.getIntegerAttr(type, value));
}

static Value compare(Checker &check, Predicate predicate, Value integer,
                     const APInt &constant) {
  return check.build<arith::CmpIOp>(
      predicate, integer, getConstant(check, integer.getType(), constant));
}

/// x86 traps on both of these, in a remainder too.
static void checkQuotient(Checker &check, Value dividend, Value divisor,
                          bool isSigned) {
  unsigned width = getWidth(divisor);
  check.expect(compare(check, Predicate::ne, divisor, APInt::getZero(width)));
  check.require(Message() << "divides by zero");
  if (!isSigned)
    return;
  Value isNotLowest =
      compare(check, Predicate::ne, dividend, APInt::getSignedMinValue(width));
  check.expect(check.build<arith::OrIOp>(
      isNotLowest,
      compare(check, Predicate::ne, divisor, APInt::getAllOnes(width))));
  check.require(Message() << "overflows in dividing the lowest integer by -1");
}

static bool isHarmlessConstant(Value divisor) {
  DenseIntElementsAttr elements;
  auto isHarmless = [](const APInt &x) {
    return !x.isZero() && !x.isAllOnes();
  };
  return matchPattern(divisor, m_Constant(&elements)) &&
         (elements.isSplat() ? isHarmless(elements.getSplatValue<APInt>())
                             : llvm::all_of(elements, isHarmless));
}

void cwise::checkDivisor(Operation *op) {
  Checker check(op);
  Value dividend = op->getOperand(0);
  Value divisor = op->getOperand(1);
  if (divisor.getType().isIntOrIndex())
    return checkQuotient(check, dividend, divisor, isSignedDivision(op));
  if (isHarmlessConstant(divisor))
    return;

  // In the body of a generic, the check can become part of a kernel.
  OpBuilder &builder = check.builder;
  Location loc = op->getLoc();
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value init = tensor::EmptyOp::create(
      builder, loc, tensor::getMixedSizes(builder, loc, divisor),
      type.getElementType());
  Operation *scalar = nullptr;
  auto map = linalg::GenericOp::create(
      builder, loc, init.getType(), op->getOperands(), init,
      SmallVector<AffineMap>(3, builder.getMultiDimIdentityMap(type.getRank())),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &nested, Location, ValueRange elements) {
        scalar = clone(nested, op, type.getElementType(), elements.drop_back());
        linalg::YieldOp::create(nested, loc, scalar->getResults());
      });
  checkDivisor(scalar);
  op->replaceAllUsesWith(
      ValueRange(castShape(builder, map.getResult(0), type)));
}

/// A loop adds its step before it tests its bound, so the sum must not wrap.
static void checkLastStep(Checker &check, Value lower, Value upper, Value step,
                          bool isUnsigned) {
  Predicate below = isUnsigned ? Predicate::ult : Predicate::slt;
  Value runs = check.build<arith::CmpIOp>(below, lower, upper);
  Value one = getConstant(check, step.getType(), APInt(getWidth(step), 1));
  Value highest = check.build<arith::SubIOp>(upper, one);
  Value last = check.build<arith::SubIOp>(
      highest, check.build<arith::RemUIOp>(
                   check.build<arith::SubIOp>(highest, lower), step));
  Value rises = check.build<arith::CmpIOp>(
      below, last, check.build<arith::AddIOp>(last, step));
  check.expect(check.build<arith::SelectOp>(
      runs, rises, getConstant(check, runs.getType(), APInt(1, 1))));
  check.require(Message() << "overflows in stepping from "
                          << check.getIndex(last) << " by "
                          << check.getIndex(step));
  // No wider counter could keep upstream's count of the trips from overflowing.
  if (isUnsigned || getWidth(step) < 64)
    return;
  Value isCountable =
      compare(check, Predicate::sgt, check.build<arith::SubIOp>(upper, lower),
              APInt::getZero(getWidth(step)));
  check.expect(check.build<arith::SelectOp>(
      runs, isCountable, getConstant(check, runs.getType(), APInt(1, 1))));
  check.require(Message() << "spans 2^63 or more, from "
                          << check.getIndex(lower) << " to "
                          << check.getIndex(upper));
}

void cwise::checkSteps(LoopLikeOpInterface loop) {
  if (!loop.getLoopSteps())
    return;
  Checker check(loop);
  auto counted = dyn_cast<scf::ForOp>(loop.getOperation());
  bool isUnsigned = counted && counted.getUnsignedCmp();
  auto get = [&](OpFoldResult given) {
    return isa<Value>(given) ? cast<Value>(given) : check.getIndex(given);
  };
  SmallVector<OpFoldResult> lowers = *loop.getLoopLowerBounds();
  SmallVector<OpFoldResult> uppers = *loop.getLoopUpperBounds();
  SmallVector<OpFoldResult> steps = *loop.getLoopSteps();
  for (auto [lower, upper, given] : llvm::zip_equal(lowers, uppers, steps)) {
    if (isOneInteger(given))
      continue;
    Value step = get(given);
    check.expect(compare(check, isUnsigned ? Predicate::ugt : Predicate::sgt,
                         step, APInt::getZero(getWidth(step))));
    check.require(Message()
                  << "needs a positive step, but has " << check.getIndex(step));
    Value first = get(lower);
    checkLastStep(check, first, get(upper), step, isUnsigned);
  }
}
