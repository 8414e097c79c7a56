//===- ExpandForOpenCl.cpp - Ops that OpenCL's devices lack ---------------===//

#include "BuiltIns.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Emit/Utils.h"
#include "cwise/Target/Spirv/Passes.h"
#include "cwise/Vectorize/SoftFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_EXPANDFOROPENCLPASS
#include "cwise/Target/Spirv/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// LLVM would make these `fmin` and `fmax`, which drop a NaN and may return
/// either zero.
static Expr chooseExtremum(bool isMinimum, Expr x, Expr y) {
  // Equal values have the same bits, unless they are zeros of both signs.
  Expr tie = isMinimum ? x.asUnsigned() | y.asUnsigned()
                       : x.asUnsigned() & y.asUnsigned();
  Expr takesX = (isMinimum ? x < y : x > y) | isNan(x);
  return select(x == y, tie.as(x.getType()), select(takesX, x, y));
}

//===----------------------------------------------------------------------===//
// f16, which is optional in OpenCL
//===----------------------------------------------------------------------===//

/// How many more bits of mantissa f32 has than f16.
static constexpr int kExtraBits = 13;
/// The difference between the two exponent biases, in the bits of an f32.
static constexpr int kBiasDifference = (127 - 15) << 23;
static constexpr int kInfinity16 = 0x7c00;
static constexpr int kLeastNormal16 = 0x400, kSign16 = 0x8000;

static Expr extendF16(Expr x) {
  Builder types(x.getType().getContext());
  Type f32 = types.getF32Type();
  Expr bits = x.asUnsigned().to(types.getI32Type());
  Expr magnitude = bits & (kSign16 - 1);
  // Adding the bias twice takes the highest exponent to that of f32.
  Expr normal = (magnitude << kExtraBits) + select(magnitude >= kInfinity16,
                                                   2 * kBiasDifference,
                                                   bits.like(kBiasDifference));
  Expr subnormal = (magnitude.to(f32) * 0x1p-24).asSigned();
  return (select(magnitude < kLeastNormal16, subnormal, normal) |
          ((bits & kSign16) << 16))
      .as(f32);
}

//===----------------------------------------------------------------------===//
// Quotients and roots, which in f32 OpenCL allows to be approximate
//===----------------------------------------------------------------------===//

// f64 has over twice the digits of f32, so rounding twice gives what rounding
// once would. The exact scalings stop the device's compiler from narrowing this
// back to its approximate f32 instruction.

static Expr divideInF64(Expr x, Expr y) {
  Type f64 = Float64Type::get(x.getType().getContext());
  return (x.to(f64) * 2 / y.to(f64) * 0.5).to(x.getType());
}

static Expr takeRootInF64(Expr x) {
  Type f64 = Float64Type::get(x.getType().getContext());
  return (sqrt(x.to(f64) * 4) * 0.5).to(x.getType());
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// Without a 128-bit type, the high half of a product needs a built-in.
static void expandWideProduct(arith::MulUIExtendedOp op) {
  IRRewriter rewriter(op);
  Type word = op.getLhs().getType();
  FlatSymbolRefAttr callee =
      declareFunction(op, mangleBuiltIn("mul_hi", word, 2), {word, word}, word);
  Value low = arith::MulIOp::create(rewriter, op.getLoc(), op.getOperands());
  auto high = func::CallOp::create(rewriter, op.getLoc(), callee, word,
                                   op.getOperands());
  rewriter.replaceOp(op, {low, high.getResult(0)});
}

/// LLVM would cast the mask to an integer, which SPIR-V cannot do.
static Expr testAnyLane(ArithEmitter &arith, vector::ReductionOp op) {
  assert(op.getKind() == vector::CombiningKind::OR && "not from `anyLane`");
  auto lanes =
      vector::ToElementsOp::create(arith.builder, arith.loc, op.getVector());
  Expr any = arith.wrap(lanes.getResult(0));
  for (Value lane : lanes.getResults().drop_front())
    any = any | arith.wrap(lane);
  return any;
}

/// Returns what replaces `op`, or null if it can stay.
static Expr expand(ArithEmitter &arith, Operation *op, bool dividesInF64) {
  auto operand = [&](unsigned index) {
    return arith.wrap(op->getOperand(index));
  };
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::MinimumFOp, arith::MaximumFOp>(op))
    return chooseExtremum(isa<arith::MinimumFOp>(op), operand(0), operand(1));
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return testAnyLane(arith, reduction);
  // `cwise-promote-narrow-floats` has left no conversions of f16 but these two.
  if (isa<arith::ExtFOp>(op) && operand(0).getType().isF16())
    return extendF16(operand(0));
  if (isa<arith::TruncFOp>(op) && type.isF16())
    return roundToBits(operand(0), cast<FloatType>(type)).as(type);
  if (dividesInF64 && type.isF32() && isa<arith::DivFOp>(op))
    return divideInF64(operand(0), operand(1));
  if (dividesInF64 && type.isF32() && isa<math::SqrtOp>(op))
    return takeRootInF64(operand(0));
  return {};
}

namespace {
struct ExpandForOpenCl : cwise::impl::ExpandForOpenClPassBase<ExpandForOpenCl> {
  using Base::Base;

  void runOnOperation() override {
    if (arch != kGenericSpirvArch && arch != kF64DivisionSpirvArch) {
      emitError(getOperation().getLoc())
          << "unknown OpenCL architecture '" << arch << "'; choose "
          << kGenericSpirvArch << " or " << kF64DivisionSpirvArch;
      return signalPassFailure();
    }
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>()) {
      expandDigammas(module);
      callBuiltIns(module);
      module.walk([&](Operation *op) { rewrite(op); });
    }
  }

  void rewrite(Operation *op) const {
    if (auto product = dyn_cast<arith::MulUIExtendedOp>(op);
        product && product.getLhs().getType().isInteger(64))
      return expandWideProduct(product);
    if (op->getNumResults() != 1)
      return;
    IRRewriter rewriter(op);
    ArithEmitter arith(rewriter, op->getLoc(), op->getResult(0).getType());
    if (Expr replacement = expand(arith, op, arch == kF64DivisionSpirvArch))
      rewriter.replaceOp(op, replacement.getValue());
  }
};
} // namespace
