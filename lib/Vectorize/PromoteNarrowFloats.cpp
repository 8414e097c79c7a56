//===- PromoteNarrowFloats.cpp - Narrow floats computed in f32 ------------===//
//
// A CPU converts bf16 with integer ops, since its instructions flush
// subnormals. Wider values reach f32 by rounding to odd, which makes the second
// rounding, to 8 or 16 bits, give what a single one would.
//
//===----------------------------------------------------------------------===//

#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Vectorize/Passes.h"
#include "cwise/Vectorize/SoftFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_PROMOTENARROWFLOATSPASS
#include "cwise/Vectorize/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// The i32 whose upper half `narrow` has made into the bf16 `x`, if any.
static Value findUnpacked(Value x) {
  Value bits;
  APInt shift;
  auto packed = m_Op<arith::BitcastOp>(m_Op<arith::TruncIOp>(
      m_Op<arith::ShRUIOp>(matchers::m_Any(&bits), m_ConstantInt(&shift))));
  return matchPattern(x, packed) && bits.getType().isInteger(32) && shift == 16
             ? bits
             : nullptr;
}

/// Goes through f16, whose subnormals scale as those of both types do.
static Expr extendByte(Expr x) {
  Builder types(x.getType().getContext());
  Expr bits = x.asSigned().to(types.getI16Type());
  if (isa<Float8E5M2Type>(x.getType()))
    return (bits << 8).as(types.getF16Type()).widened();
  // The exponent has one bit fewer, and so a bias that is less by 8.
  Expr half = select((bits & 0x7f) == 0x7f, bits | 0xff, bits & ~0x80) << 7;
  return half.as(types.getF16Type()).widened() * 0x1p8;
}

static Expr extend(Expr x) {
  if (x.isFloat() && x.getWidth() == 8)
    return extendByte(x);
  if (!x.getType().isBF16())
    return x.widened();
  Builder types(x.getType().getContext());
  if (Value bits = findUnpacked(x.getValue())) {
    auto &arith = static_cast<ArithEmitter &>(x.getBuilder());
    return (arith.wrap(bits).asSigned() & ~0xffff).as(types.getF32Type());
  }
  return (x.asUnsigned().to(types.getI32Type()) << 16).as(types.getF32Type());
}

static Expr roundToOddF32(Expr x) {
  Builder types(x.getType().getContext());
  if (x.getType().isF32() || x.getWidth() <= 16)
    return extend(x).to(types.getF32Type());
  if (!x.isFloat() && x.getWidth() == 64) {
    // Past 53 bits, the lowest 11 shrink to one that tells if any was set.
    Expr sticky = (x | ((x & 0x7ff) + 0x7ff)) & ~x.like(0x7ff);
    x = select(abs(x).asUnsigned() >= 0x1p53, sticky, x);
  }
  Expr exact = x.to(types.getF64Type());
  Expr nearest = exact.to(types.getF32Type());
  Expr back = nearest.to(exact.getType());
  Expr bits = nearest.asSigned();
  Expr truncated = bits - (abs(back) > abs(exact)).to(bits.getType());
  return (truncated | (back != exact).to(bits.getType())).as(nearest.getType());
}

namespace {
/// What is known of the lower 16 bits of an f32.
enum class LowBits : uint8_t { Any, ZeroInNans, Zero };
} // namespace

static Expr narrow(Expr x, Type to,
                   const PromoteNarrowFloatsPassOptions &target,
                   LowBits low = LowBits::Any) {
  x = roundToOddF32(x);
  if (to.getIntOrFloatBitWidth() == 8)
    return target.roundsToBytes ? x.to(to)
                                : roundToBits(x, cast<FloatType>(to)).as(to);
  if (to.isF16() || (target.roundsToBf16 && low != LowBits::Zero))
    return x.to(to);
  Expr bits = x.asUnsigned();
  if (low != LowBits::Zero)
    bits = bits + 0x7fff + ((bits >> 16) & 1);
  // The carry could turn a NaN into a number.
  if (low == LowBits::Any)
    bits = select(isNan(x), 0x7fc00000, bits);
  return (bits >> 16).to(IntegerType::get(to.getContext(), 16)).as(to);
}

static LowBits getLowBits(Operation *op, bool keepsPayloads) {
  if (isa<arith::NegFOp, math::AbsFOp, arith::MinimumFOp, arith::MaximumFOp>(
          op))
    return LowBits::Zero;
  bool isBasic = isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
                     math::SqrtOp>(op);
  return isBasic && keepsPayloads ? LowBits::ZeroInNans : LowBits::Any;
}

static Value promote(OpBuilder &builder, Operation *op,
                     const PromoteNarrowFloatsPassOptions &target) {
  ArithEmitter arith(builder, op->getLoc());
  Type result = op->getResult(0).getType();
  Expr x = arith.wrap(op->getOperand(0));
  if (isa<arith::ExtFOp>(op) && !isNarrowFloat(result))
    return extend(x).to(result).getValue();
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::SIToFPOp, arith::UIToFPOp>(op))
    return narrow(isa<arith::UIToFPOp>(op) ? x.asUnsigned() : x, result, target)
        .getValue();

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return extend(arith.wrap(operand)).getValue();
  });
  // The low bits are zero. Clearing them keeps LLVM from rounding in f16, which
  // it would do lane by lane.
  if (target.lacksF16 && result.isF16() &&
      isa<math::CeilOp, math::FloorOp, math::RoundEvenOp, math::RoundOp,
          math::TruncOp>(op))
    operands[0] = (arith.wrap(operands[0]).asSigned() & ~0x1fff)
                      .as(builder.getF32Type())
                      .getValue();
  Type wide = isNarrowFloat(result) ? builder.getF32Type() : result;
  Value value = clone(builder, op, wide, operands)->getResult(0);
  if (wide == result)
    return value;
  return narrow(arith.wrap(value), result, target,
                getLowBits(op, target.keepsPayloads))
      .getValue();
}

/// In f32, LLVM would narrow this again, and then widen each of its steps.
static Value chooseByBits(OpBuilder &builder, Operation *op) {
  ArithEmitter arith(builder, op->getLoc());
  Expr x = arith.wrap(op->getOperand(0)).asSigned();
  Expr y = arith.wrap(op->getOperand(1)).asSigned();
  Expr isReversed = (x & y) < 0;
  Expr low = min(x, y);
  Expr high = max(x, y);
  Expr chosen = isa<arith::MaximumFOp>(op) ? select(isReversed, low, high)
                                           : select(isReversed, high, low);
  Expr hasNan = max(x & 0x7fff, y & 0x7fff) > 0x7c00;
  return select(hasNan, 0x7e00, chosen).as(builder.getF16Type()).getValue();
}

/// Has a branch give f32, so that no bf16 is packed just to leave it.
static void widenResults(RewriterBase &rewriter, scf::IfOp branch) {
  ArithEmitter arith(rewriter, branch.getLoc());
  for (OpResult result : branch.getResults()) {
    if (!result.getType().isBF16())
      continue;
    for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
      OpOperand &operand = yield->getOpOperand(result.getResultNumber());
      rewriter.setInsertionPoint(yield);
      operand.set(extend(arith.wrap(operand.get())).getValue());
    }
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
    result.setType(rewriter.getF32Type());
    rewriter.setInsertionPointAfter(branch);
    Expr packed =
        narrow(arith.wrap(result), rewriter.getBF16Type(), {}, LowBits::Zero);
    for (OpOperand *use : uses)
      use->set(packed.getValue());
  }
}

namespace {
struct PromoteNarrowFloats
    : cwise::impl::PromoteNarrowFloatsPassBase<PromoteNarrowFloats> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (auto kernel : getOperation().getOps<cwl::KernelOp>())
      kernel.walk([&](Operation *op) {
        if (auto branch = dyn_cast<scf::IfOp>(op))
          return widenResults(rewriter, branch);
        // These only move bits.
        if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
            isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op))
          return;
        if (!isNarrowFloat(op->getOperand(0).getType()) &&
            !isNarrowFloat(op->getResult(0).getType()))
          return;
        rewriter.setInsertionPoint(op);
        bool isByBits = lacksF16 && op->getResult(0).getType().isF16() &&
                        isa<arith::MinimumFOp, arith::MaximumFOp>(op);
        rewriter.replaceOp(op, isByBits
                                   ? chooseByBits(rewriter, op)
                                   : promote(rewriter, op,
                                             {keepsPayloads, lacksF16,
                                              roundsToBf16, roundsToBytes}));
      });
  }
};
} // namespace
