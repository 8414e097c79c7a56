//===- ExpandArithmetic.cpp - Exact vector ops that no target has ---------===//

#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Vectorize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

namespace mlir::cwise {
#define GEN_PASS_DEF_EXPANDARITHMETICPASS
#include "cwise/Vectorize/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

using State = ArithEmitter::State;

/// C's fmod. With q the truncated quotient, r - q * y is exact as an FMA even
/// when q is not, so each step keeps the residue and shortens r by a mantissa.
static Expr remainder(ArithEmitter &arith, Expr x, Expr y) {
  Expr divisor = abs(y);
  double scale = x.getWidth() == 32 ? 0x1p100 : 0x1p1000;
  auto isActive = [&](const State &state) { return abs(state[0]) >= divisor; };
  auto step = [&](const State &state) -> State {
    // A multiple of the divisor stands in where the quotient would overflow.
    Expr multiple = divisor;
    for (int time = 0; time < 2; ++time)
      multiple =
          select(abs(state[0]) > multiple * scale, multiple * scale, multiple);
    Expr quotient = apply(Primitive::Trunc, state[0] / multiple);
    Expr next = multiplyAdd(-quotient, multiple, state[0]);
    return {select(isActive(state), next, state[0])};
  };
  Expr start = select((abs(x) < HUGE_VAL) & (divisor > 0), abs(x), NAN);
  Expr residue = arith.repeat({start}, isActive, step)[0];
  return copysign(select(residue < 0, residue + divisor, residue), x);
}

static Expr power(ArithEmitter &arith, Expr base, Expr exponent) {
  auto isActive = [](const State &state) { return state[2] != 0; };
  auto step = [](const State &state) -> State {
    Expr product = state[0];
    Expr square = state[1];
    Expr bits = state[2];
    return {select((bits & 1) != 0, product * square, product), square * square,
            bits.asUnsigned() >> 1};
  };
  return arith.repeat({base.like(1), base, exponent}, isActive, step)[0];
}

namespace {
struct ExpandArithmetic
    : cwise::impl::ExpandArithmeticPassBase<ExpandArithmetic> {
  void runOnOperation() override {
    expandGcds(getOperation());
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (!isa<arith::RemFOp, math::IPowIOp>(op) ||
          !cwl::isInKernelFunction(op))
        return;
      rewriter.setInsertionPoint(op);
      ArithEmitter arith(rewriter, op->getLoc(), op->getResult(0).getType());
      Expr x = arith.wrap(op->getOperand(0));
      Expr y = arith.wrap(op->getOperand(1));
      rewriter.replaceOp(
          op, (x.isFloat() ? remainder(arith, x, y) : power(arith, x, y))
                  .getValue());
    });
  }
};
} // namespace
