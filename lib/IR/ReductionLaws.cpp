//===- ReductionLaws.cpp - Simpler forms of reductions --------------------===//

#include "Laws.h"
#include "cwise/IR/ConstantEvaluator.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

/// Whether floats add up without rounding in whatever order they are taken. If
/// not, a folded sum might differ from the one that a kernel computes.
static bool addsExactly(DenseElementsAttr terms) {
  if (!isa<FloatType>(terms.getElementType()))
    return false;
  // All sums are multiples of a unit, and so exact up to some number of units.
  auto values = terms.getValues<APFloat>();
  double total = 0;
  for (APFloat term : values)
    total += std::abs(term.convertToDouble());
  const llvm::fltSemantics &semantics =
      cast<FloatType>(terms.getElementType()).getFloatSemantics();
  if (!(total < APFloat::getLargest(semantics).convertToDouble()))
    return false;
  int exponent = 0;
  std::frexp(total, &exponent);
  double unit = std::ldexp(
      1.0, exponent + 1 - int(APFloat::semanticsPrecision(semantics)));
  return llvm::all_of(values, [&](const APFloat &term) {
    return std::fmod(term.convertToDouble(), unit) == 0;
  });
}

/// The axes of the input that the result lacks or has as 1s.
static SmallVector<int64_t> getReducedAxes(ArrayRef<int64_t> resultAxes,
                                           int64_t rank) {
  return llvm::filter_to_vector(llvm::seq(rank), [&](int64_t axis) {
    return !llvm::is_contained(resultAxes, axis);
  });
}

/// Combines equal terms along axes of these extents, by doubling.
static Attribute reduceSplat(const Reduction &reduction, TypedAttr term,
                             ArrayRef<int64_t> counts) {
  ConstantEvaluator constants;
  Expr result = constants.constant(term);
  for (int64_t count : counts) {
    Expr power = std::exchange(result, reduction.init(result));
    for (; count > 0;
         count /= 2, power = reduction.combinePartials(power, power))
      if (count % 2 == 1)
        result = reduction.combinePartials(result, power);
  }
  return cast<Attribute>(result.getHandle());
}

DenseElementsAttr cwise::reduceConstant(ReductionOp op, Attribute input) {
  auto terms = dyn_cast_if_present<DenseElementsAttr>(input);
  auto type = cast<TensorType>(op->getResult(0).getType());
  if (!terms || op->getNumOperands() != 1 || !type.hasStaticShape())
    return {};
  ArrayRef<int64_t> sizes = terms.getType().getShape();
  const Reduction &reduction = *op.getReduction();
  if (llvm::is_contained(sizes, 0))
    return getElements(type, reduction.getEmptyResult(type.getElementType()));
  SmallVector<int64_t> axes = getAlignment(op)->resultAxes;
  if (terms.isSplat() && !reduction.dependsOnOrder(type.getElementType())) {
    auto counts =
        llvm::map_to_vector(getReducedAxes(axes, std::ssize(sizes)),
                            [&](int64_t axis) { return sizes[axis]; });
    return DenseElementsAttr::get(
        type, reduceSplat(reduction, terms.getSplatValue<TypedAttr>(), counts));
  }
  if (llvm::product_of(sizes, 1.0) > kMaxFoldedElements ||
      (reduction.dependsOnOrder(type.getElementType()) &&
       !(isa<ReduceSumOp>(op) && addsExactly(terms))))
    return {};

  ConstantEvaluator constants;
  SmallVector<Attribute> results(
      type.getNumElements(),
      reduction.getInitialPartial(type.getElementType()));
  for (auto [index, term] : llvm::enumerate(terms.getValues<TypedAttr>())) {
    SmallVector<int64_t> position =
        delinearize(int64_t(index), computeStrides(sizes));
    int64_t place = 0;
    for (int64_t axis : axes)
      place = axis == kUnitAxis ? place : place * sizes[axis] + position[axis];
    Expr partial = constants.constant(cast<TypedAttr>(results[place]));
    results[place] = cast<Attribute>(
        reduction.combinePartials(partial, constants.constant(term))
            .getHandle());
  }
  return DenseElementsAttr::get(type, results);
}

/// Reduces `input` to a tensor whose axes are `resultAxes` of it, or 1s.
static Value createReduction(PatternRewriter &rewriter, Location loc,
                             StringRef name, Value input,
                             ArrayRef<int64_t> resultAxes) {
  int64_t rank = cast<RankedTensorType>(input.getType()).getRank();
  NamedAttrList attributes;
  attributes.set(
      "axes", rewriter.getDenseI64ArrayAttr(getReducedAxes(resultAxes, rank)));
  bool keepsRank = std::ssize(resultAxes) == rank;
  if (keepsRank)
    attributes.set("keepdims", rewriter.getUnitAttr());
  Value result = createAlignedOp(rewriter, loc, name, input, attributes);
  if (keepsRank)
    return result;
  auto places = llvm::filter_to_vector(
      llvm::seq(std::ssize(resultAxes)),
      [&](int64_t place) { return resultAxes[place] != kUnitAxis; });
  return insertUnitAxes(rewriter, loc, result, places, std::ssize(resultAxes));
}

namespace {

/// sum(sum(x)) is one sum, on integers.
struct MergeReductions : OpInterfaceRewritePattern<ReductionOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ReductionOp op,
                                PatternRewriter &rewriter) const final {
    Value partial = op->getOperand(0);
    auto inner = partial.getDefiningOp<ReductionOp>();
    if (!inner || inner->getName() != op->getName() || isa<SumToOp>(op) ||
        !partial.hasOneUse() ||
        !isa<IntegerType>(getElementTypeOrSelf(partial)) ||
        !hasProvenShapes(inner) || !hasProvenShapes(op))
      return rewriter.notifyMatchFailure(op, "there is nothing to merge with");
    SmallVector<int64_t> axes = getAlignment(op)->resultAxes;
    SmallVector<int64_t> innerAxes = getAlignment(inner)->resultAxes;
    for (int64_t &axis : axes)
      axis = axis == kUnitAxis ? axis : innerAxes[axis];
    Value merged =
        createReduction(rewriter, op.getLoc(), op->getName().getStringRef(),
                        inner->getOperand(0), axes);
    rewriter.replaceOp(op,
                       castShape(rewriter, merged, op->getResult(0).getType()));
    return success();
  }
};

/// A `sum_to` whose types tell its axes is a `reduce_sum`.
struct SumKnownAxes : OpRewritePattern<SumToOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SumToOp op,
                                PatternRewriter &rewriter) const final {
    TensorType like = op.getLike().getType();
    if (!like.hasStaticShape() || !hasProvenShapes(op) ||
        findRisk(op.getLike()) != Risk::None)
      return rewriter.notifyMatchFailure(op, "it needs `like` at run time");
    SmallVector<int64_t> axes = getAlignment(op)->resultAxes;
    for (auto [axis, size] : llvm::zip(axes, like.getShape()))
      axis = size == 1 ? kUnitAxis : axis;
    Value sum =
        createReduction(rewriter, op.getLoc(), ReduceSumOp::getOperationName(),
                        op.getInput(), axes);
    rewriter.replaceOp(op, castShape(rewriter, sum, op.getType()));
    return success();
  }
};

} // namespace

void cwise::populateReductionLaws(RewritePatternSet &patterns) {
  patterns.add<MergeReductions, SumKnownAxes>(patterns.getContext());
}
