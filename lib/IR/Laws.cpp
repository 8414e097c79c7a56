//===- Laws.cpp - Laws of elementwise ops that make new ops ---------------===//
//
// Like the folds, each holds for all values, keeps the gradient, and loses no
// error.
//
//===----------------------------------------------------------------------===//

#include "Laws.h"
#include "cwise/IR/ConstantEvaluator.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::cwise;

bool cwise::isSplatOf(Attribute attribute, Special special) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(attribute);
  if (!splat)
    return false;
  auto isSpecial = [&](const APFloat &value) {
    return (special == Special::Zero && value.isPosZero()) ||
           (special == Special::NegativeZero && value.isNegZero()) ||
           (special == Special::One && value.isExactlyValue(1));
  };
  if (isa<FloatType>(splat.getElementType()))
    return isSpecial(splat.getSplatValue<APFloat>());
  // No complex number is neutral in a product, since 0 times infinity is NaN.
  if (isa<ComplexType>(splat.getElementType())) {
    auto value = splat.getSplatValue<std::complex<APFloat>>();
    return special != Special::One && isSpecial(value.real()) &&
           isSpecial(value.imag());
  }
  auto value = splat.getSplatValue<APInt>();
  if (special == Special::AllOnes)
    return value.isAllOnes();
  return special == Special::One ? value.isOne() : value.isZero();
}

static SplatElementsAttr getSplat(Value value) {
  SplatElementsAttr splat;
  matchPattern(value, m_Constant(&splat));
  return splat;
}

static bool isBinaryOnIntegers(Operation *op) {
  return op->getNumOperands() == 2 &&
         isa<IntegerType>(getElementTypeOrSelf(op->getOperand(0)));
}

static Attribute evaluate(ElementwiseOp op, Attribute x, Attribute y) {
  ConstantEvaluator constants;
  return cast<Attribute>(op.evaluate({constants.constant(cast<TypedAttr>(x)),
                                      constants.constant(cast<TypedAttr>(y))})
                             .getHandle());
}

/// The tensor of bools that `value` is the negation of, in the same type.
static Value getNegated(Value value) {
  Operation *op = value.getDefiningOp();
  bool negates = isa_and_present<LogicalNotOp, BitwiseNotOp>(op) &&
                 op->getOperand(0).getType() == value.getType() &&
                 getElementTypeOrSelf(value).isInteger(1);
  return negates ? op->getOperand(0) : nullptr;
}

/// Whether the real part of each element is a zero, or else is NaN beside an
/// imaginary part that is not finite. Real factors and divisors keep that so.
static bool isImaginary(Value z) {
  if (!isa<ComplexType>(getElementTypeOrSelf(z)))
    return false;
  while (Operation *op = z.getDefiningOp()) {
    auto isReal = [&](unsigned index) {
      return isa<FloatType>(getElementTypeOrSelf(op->getOperand(index)));
    };
    if (SplatElementsAttr splat = getSplat(z))
      return splat.getSplatValue<std::complex<APFloat>>().real().isZero();
    if (isa<ComplexOp, BroadcastComplexOp>(op))
      return matchPattern(op->getOperand(0), m_AnyZeroFloat());
    bool multiplies = isa<MulOp, BroadcastMulOp>(op);
    if (isa<NegOp>(op) ||
        ((multiplies || isa<DivOp, BroadcastDivOp>(op)) && isReal(1)))
      z = op->getOperand(0);
    else if (multiplies && isReal(0))
      z = op->getOperand(1);
    else
      break;
  }
  return false;
}

namespace {

/// exp(i t) = cos(t) + i sin(t)
struct ExpOfImaginary : OpRewritePattern<ExpOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ExpOp op,
                                PatternRewriter &rewriter) const final {
    if (!isImaginary(op.getOperand()))
      return rewriter.notifyMatchFailure(op, "there may be a real part");
    Location loc = op.getLoc();
    auto create = [&](StringRef name, Value operand) {
      return createAlignedOp(rewriter, loc, name, operand);
    };
    Value angle = create(ImagOp::getOperationName(), op.getOperand());
    Value cosine = create(CosOp::getOperationName(), angle);
    Value sine = create(SinOp::getOperationName(), angle);
    rewriter.replaceOpWithNewOp<ComplexOp>(op, op.getType(), cosine, sine);
    return success();
  }
};

/// x - x = 0, x * 0 = 0, and so on.
struct IgnoreOperand : OpInterfaceRewritePattern<ElementwiseOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ElementwiseOp op,
                                PatternRewriter &rewriter) const final {
    std::optional<unsigned> ignored =
        isBinaryOnIntegers(op) ? findIgnored(op) : std::nullopt;
    if (!ignored || !resultIsShapedLike(op, *ignored))
      return rewriter.notifyMatchFailure(op, "the result needs its operands");
    Value x = op->getOperand(*ignored);
    Risk risk = findRisk(x);
    if (risk == Risk::OnElements)
      return rewriter.notifyMatchFailure(op, "an error might be lost");

    auto getElement = [&](Value operand) -> Attribute {
      return operand == x ? rewriter.getZeroAttr(getElementTypeOrSelf(x))
                          : getSplat(operand).getSplatValue<Attribute>();
    };
    Attribute value = evaluate(op, getElement(op->getOperand(0)),
                               getElement(op->getOperand(1)));
    auto type = cast<TensorType>(op->getResult(0).getType());
    if (type.hasStaticShape() && risk == Risk::None) {
      rewriter.replaceOpWithNewOp<ConstantOp>(
          op, DenseElementsAttr::get(type, value));
      return success();
    }
    Value scalar = ConstantOp::create(
        rewriter, op.getLoc(),
        DenseElementsAttr::get(type.clone(ArrayRef<int64_t>()), value));
    rewriter.replaceOpWithNewOp<BroadcastToOp>(op, type, x, scalar,
                                               /*mode=*/nullptr);
    return success();
  }

private:
  static std::optional<unsigned> findIgnored(Operation *op) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    if ((lhs == rhs && op->hasTrait<trait::Cancels>()) ||
        hasLaw<trait::RightAbsorbing>(op, getSplat(rhs)))
      return 0;
    if (hasLaw<trait::LeftAbsorbing>(op, getSplat(lhs)))
      return 1;
    return std::nullopt;
  }
};

/// (x + 1) + 2 = x + 3
struct CombineConstants : OpInterfaceRewritePattern<ElementwiseOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ElementwiseOp op,
                                PatternRewriter &rewriter) const final {
    std::optional<Sides> outer = split(op);
    auto before =
        outer ? outer->variable->get().getDefiningOp<ElementwiseOp>() : nullptr;
    std::optional<Sides> inner = before ? split(before) : std::nullopt;
    if (!inner || before.getPairwiseName() != op.getPairwiseName() ||
        inner->variable->get().getType() != outer->variable->get().getType())
      return rewriter.notifyMatchFailure(op, "there is no second constant");

    Attribute both = evaluate(op, inner->getElement(), outer->getElement());
    Value constant = ConstantOp::create(
        rewriter, op.getLoc(),
        DenseElementsAttr::get(getSplat(outer->constant->get()).getType(),
                               both));
    rewriter.modifyOpInPlace(op, [&] {
      outer->variable->set(inner->variable->get());
      outer->constant->set(constant);
    });
    return success();
  }

private:
  /// The operands of an op whose result has the shape of `variable`.
  struct Sides {
    Attribute getElement() const {
      return getSplat(constant->get()).getSplatValue<Attribute>();
    }
    OpOperand *variable, *constant;
  };

  static std::optional<Sides> split(ElementwiseOp op) {
    if (op->hasTrait<trait::Reorders>() && isBinaryOnIntegers(op))
      for (unsigned index : {0, 1})
        if (getSplat(op->getOperand(1 - index)) &&
            resultIsShapedLike(op, index))
          return Sides{&op->getOpOperand(index), &op->getOpOperand(1 - index)};
    return std::nullopt;
  }
};

/// abs(-x) = abs(x)
struct IgnoreSign : OpTraitRewritePattern<trait::Even> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const final {
    auto neg = op->getOperand(0).getDefiningOp<NegOp>();
    if (!neg || neg.getOperand().getType() != neg.getType() ||
        getElementTypeOrSelf(neg.getType()).isUnsignedInteger())
      return rewriter.notifyMatchFailure(op, "no sign is changed");
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, neg.getOperand()); });
    return success();
  }
};

/// select(!c, x, y) = select(c, y, x)
template <typename Select>
struct SwapChoices : OpRewritePattern<Select> {
  using OpRewritePattern<Select>::OpRewritePattern;

  LogicalResult matchAndRewrite(Select op,
                                PatternRewriter &rewriter) const final {
    Value condition = getNegated(op.getCondition());
    if (!condition)
      return rewriter.notifyMatchFailure(op, "the condition is no negation");
    rewriter.modifyOpInPlace(op, [&] {
      op->setOperands({condition, op.getOnFalse(), op.getOnTrue()});
    });
    return success();
  }
};

/// !(x < y) = x >= y
template <typename Not>
struct NegateComparison : OpRewritePattern<Not> {
  using OpRewritePattern<Not>::OpRewritePattern;

  LogicalResult matchAndRewrite(Not op, PatternRewriter &rewriter) const final {
    Value negated = getNegated(op);
    auto comparison =
        negated ? negated.getDefiningOp<ElementwiseOp>() : nullptr;
    StringRef opposite = comparison ? getOpposite(comparison) : "";
    if (opposite.empty())
      return rewriter.notifyMatchFailure(op, "it negates no comparison");
    bool isPairwise =
        comparison->getName().getStringRef() == comparison.getPairwiseName();
    rewriter.replaceOp(
        op,
        rewriter.create(
            op.getLoc(),
            rewriter.getStringAttr(
                (isPairwise ? "cwise." : "cwise.broadcast_") + opposite),
            comparison->getOperands(), op.getType(), comparison->getAttrs()));
    return success();
  }

private:
  static StringRef getOpposite(ElementwiseOp op) {
    // With a NaN, floats are neither less nor greater or equal.
    static constexpr std::pair<StringRef, StringRef> kOpposites[] = {
        {"equal", "not_equal"},
        {"less", "greater_equal"},
        {"greater", "less_equal"}};
    StringRef name = op.getPairwiseName().split('.').second;
    for (auto [one, other] :
         ArrayRef(kOpposites)
             .take_front(isBinaryOnIntegers(op) ? std::size(kOpposites) : 1))
      if (name == one || name == other)
        return name == one ? other : one;
    return "";
  }
};

} // namespace

void cwise::populateElementwiseLaws(RewritePatternSet &patterns) {
  patterns.add<ExpOfImaginary, IgnoreOperand, CombineConstants, IgnoreSign,
               SwapChoices<SelectOp>, SwapChoices<BroadcastSelectOp>,
               NegateComparison<LogicalNotOp>, NegateComparison<BitwiseNotOp>>(
      patterns.getContext());
}
