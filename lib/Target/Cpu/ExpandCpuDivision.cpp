//===- ExpandCpuDivision.cpp - Integer division on vectors ----------------===//
//
// Vector units divide only floats. The truncated quotient is exact in a float
// with more digits than the dividend has bits.
//
//===----------------------------------------------------------------------===//

#include "cwise/Target/Cpu/Passes.h"
#include "cwise/Target/CpuArch.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_EXPANDCPUDIVISIONPASS
#include "cwise/Target/Cpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Below 2^51 in magnitude, an integer is the low bits of its sum with this.
/// That converts both ways on any CPU, where only AVX-512 has instructions.
static constexpr double kShifter = 0x1.8p52;
static constexpr double kMaxShifted = 0x1p51;

static Expr divideSmall(Builder &types, Expr x, Expr y) {
  if (x.getWidth() == 32)
    return (x.to(types.getF64Type()) / y.to(types.getF64Type()))
        .to(x.getType());
  return (x.to(types.getF32Type()) / y.to(types.getF32Type()))
      .to(types.getI32Type())
      .to(x.getType());
}

/// Long division, with some 49 bits to a digit. The inverse is too small by
/// more than all roundings together, so that no digit is too large.
static Expr divideHuge(Builder &types, Expr x, Expr y) {
  Expr rest = abs(x).asUnsigned();
  Expr divisor = abs(y).asUnsigned();
  Expr inverse = (1 - 0x1p-50) / divisor.to(types.getF64Type());
  Expr quotient = rest.like(0);
  for (int step = 0; step < 2; ++step) {
    Expr digit = (rest.to(inverse.getType()) * inverse).to(rest.getType());
    quotient = quotient + digit;
    rest = rest - digit * divisor;
  }
  quotient = select(rest >= divisor, quotient + 1, quotient).as(x.getType());
  return x.isSigned() ? select((x ^ y) < 0, -quotient, quotient) : quotient;
}

static Expr divideWide(ArithEmitter &arith, Expr x, Expr y,
                       const CpuArch &processor) {
  Expr shifter = arith.constant(arith.builder.getF64FloatAttr(kShifter));
  Expr shifterBits = shifter.as(x.getType());
  auto toFloat = [&](Expr n) {
    return (n + shifterBits).as(shifter.getType()) - shifter;
  };
  auto byFloats = [&] {
    Expr whole = apply(Primitive::Trunc, toFloat(x) / toFloat(y));
    return ((whole + shifter).as(x.getType()) - shifterBits).getValue();
  };
  auto inFull = [&] {
    // Without AVX-512's conversions, dividing lane by lane is quicker.
    return (processor.vectorBytes == 64 ? divideHuge(arith.builder, x, y)
                                        : x / y)
        .getValue();
  };
  Expr isHuge = (abs(x) | abs(y)).asUnsigned() >= kMaxShifted;
  return arith.wrap(arith.flow.choose(arith.anyLane(isHuge), inFull, byFloats),
                    x.getType());
}

/// LLVM does better with a constant divisor.
static bool isExpanded(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
             op) &&
         isa<VectorType>(op->getResult(0).getType()) &&
         !matchPattern(op->getOperand(1), m_Constant()) &&
         cwl::isInKernelFunction(op);
}

namespace {
struct ExpandCpuDivision
    : cwise::impl::ExpandCpuDivisionPassBase<ExpandCpuDivision> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuArch> processor = CpuArch::get(arch, getOperation().getLoc());
    if (failed(processor))
      return signalPassFailure();
    SmallVector<Operation *> divisions;
    getOperation().walk([&](Operation *op) {
      if (isExpanded(op))
        divisions.push_back(op);
    });

    IRRewriter rewriter(&getContext());
    // A floored quotient asks for the remainder too.
    DenseMap<std::tuple<Block *, Value, Value, int>, Value> quotients;
    for (Operation *op : divisions) {
      rewriter.setInsertionPoint(op);
      ArithEmitter arith(rewriter, op->getLoc(), op->getResult(0).getType());
      Expr x = arith.wrap(op->getOperand(0));
      Expr y = arith.wrap(op->getOperand(1));
      if (isa<arith::DivUIOp, arith::RemUIOp>(op)) {
        x = x.asUnsigned();
        y = y.asUnsigned();
      }
      Value &quotient =
          quotients[{op->getBlock(), x.getValue(), y.getValue(), x.isSigned()}];
      if (!quotient)
        quotient = (x.getWidth() == 64 ? divideWide(arith, x, y, *processor)
                                       : divideSmall(rewriter, x, y))
                       .getValue();
      rewriter.replaceOp(
          op, isa<arith::DivSIOp, arith::DivUIOp>(op)
                  ? quotient
                  : (x - arith.wrap(quotient, x.getType()) * y).getValue());
    }
  }
};
} // namespace
