//===- Canonicalize.cpp - Towards pairwise ops of precise types -----------===//

#include "Laws.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::cwise;

/// The benefit of a pattern that must get to an op before upstream's own do.
static constexpr unsigned kBeforeUpstream = 100;

/// The type that says all that two compatible types say.
static TensorType mostPrecise(TensorType lhs, TensorType rhs) {
  if (!lhs.hasRank() || !rhs.hasRank())
    return lhs.hasRank() ? lhs : rhs;
  SmallVector<int64_t> sizes(lhs.getShape());
  for (auto [size, other] : llvm::zip(sizes, rhs.getShape()))
    size = ShapedType::isDynamic(size) ? other : size;
  return lhs.clone(sizes);
}

/// The source of a `tensor.cast` that only forgets something, else `value`.
static Value skipLossyCast(Value value) {
  auto op = value.getDefiningOp<tensor::CastOp>();
  if (!op)
    return value;
  TensorType source = op.getSource().getType();
  return mostPrecise(source, op.getType()) == source ? op.getSource() : value;
}

namespace {

/// Reads operands past lossy casts, and gives the result all that is known.
struct RefineTypes : OpInterfaceRewritePattern<AlignedOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(AlignedOp op,
                                PatternRewriter &rewriter) const final {
    auto operands = llvm::map_to_vector<3>(op->getOperands(), skipLossyCast);
    auto written = cast<TensorType>(op->getResult(0).getType());
    FailureOr<TensorType> inferred =
        inferResultType(op, ValueRange(operands).getTypes());
    if (failed(inferred) || failed(verifyCompatibleShape(*inferred, written)))
      return rewriter.notifyMatchFailure(op, "the error belongs to run time");
    // The cast back would only need the barrier of `HideFirstShape`.
    bool startsLoop =
        llvm::any_of(op->getUsers(), llvm::IsaPred<LoopLikeOpInterface>);
    TensorType refined = startsLoop ? written : mostPrecise(written, *inferred);
    if (refined == written && llvm::equal(operands, op->getOperands()))
      return rewriter.notifyMatchFailure(op, "nothing more is known");

    Operation *precise = clone(rewriter, op, refined, operands);
    rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                               op.getLoc(), written, precise->getResult(0)));
    return success();
  }
};

/// Upstream folds a lossy cast into the `scf.for` that it starts, and so gives
/// every trip the shape of the first. Any pattern may leave such a cast, so
/// this one goes before upstream's and puts the cast out of its sight.
struct HideFirstShape : OpRewritePattern<scf::ForOp> {
  explicit HideFirstShape(MLIRContext *context)
      : OpRewritePattern(context, kBeforeUpstream) {}

  LogicalResult matchAndRewrite(scf::ForOp loop,
                                PatternRewriter &rewriter) const final {
    for (auto [init, argument] :
         llvm::zip(loop.getInitArgsMutable(), loop.getRegionIterArgs())) {
      Value source = skipLossyCast(init.get());
      if (source == init.get() || keepsShape(loop, argument))
        continue;
      // Without the loop, a barrier would only stand in the way.
      if (succeeded(loop.promoteIfSingleIteration(rewriter)))
        return success();

      Location loc = init.get().getLoc();
      auto barrier =
          scf::ExecuteRegionOp::create(rewriter, loc, argument.getType());
      barrier.setNoInline(true);
      rewriter.createBlock(&barrier.getRegion());
      Value cast =
          tensor::CastOp::create(rewriter, loc, argument.getType(), source);
      scf::YieldOp::create(rewriter, loc, cast);
      rewriter.modifyOpInPlace(loop, [&] { init.set(barrier.getResult(0)); });
      return success();
    }
    return rewriter.notifyMatchFailure(loop, "no first shape may mislead");
  }
};

/// Upstream folds a cast that claims extents into the op that made its source,
/// and so makes the claim true. As a cwise op, it stays to be checked.
struct KeepClaim : OpRewritePattern<tensor::CastOp> {
  explicit KeepClaim(MLIRContext *context)
      : OpRewritePattern(context, kBeforeUpstream) {}

  LogicalResult matchAndRewrite(tensor::CastOp op,
                                PatternRewriter &rewriter) const final {
    if (skipLossyCast(op) != op.getResult() ||
        !isa_and_present<tensor::EmptyOp, tensor::ExtractSliceOp, tensor::PadOp,
                         DestinationStyleOpInterface>(
            op.getSource().getDefiningOp()) ||
        !isa<RankedTensorType>(op.getSource().getType()))
      return rewriter.notifyMatchFailure(op, "upstream would lose no claim");
    // Code that has been lowered must not gain cwise ops again.
    if (llvm::none_of(op->getUsers(), llvm::IsaPred<AlignedOp>))
      return rewriter.notifyMatchFailure(op, "no cwise op relies on it");
    rewriter.replaceOpWithNewOp<CastOp>(op, op.getType(), op.getSource());
    return success();
  }
};

/// Turns a broadcast that cannot stretch into its pairwise form.
struct BroadcastToPairwise : OpInterfaceRewritePattern<ElementwiseOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ElementwiseOp op,
                                PatternRewriter &rewriter) const final {
    if (op->getName().getStringRef() == op.getPairwiseName())
      return rewriter.notifyMatchFailure(op, "already pairwise");
    SmallVector<Value, 3> operands(op->getOperands());
    if (!isPairwiseAtAnyRank(op) && failed(conform(op, operands, rewriter)))
      return failure();

    NamedAttrList attributes(op->getAttrDictionary());
    attributes.erase("mode");
    rewriter.replaceOp(
        op, rewriter.create(op.getLoc(),
                            rewriter.getStringAttr(op.getPairwiseName()),
                            operands, op->getResultTypes(), attributes));
    return success();
  }

private:
  static bool isPairwiseAtAnyRank(ElementwiseOp op) {
    BroadcastMode mode = op.getBroadcastMode();
    auto pdpd = dyn_cast<PdpdModeAttr>(mode);
    if (!isa<NumpyModeAttr>(mode) && !(pdpd && pdpd.getAxis() <= 0))
      return isa<NoneModeAttr>(mode);
    // Ranked operands take the stronger proof, which also sees conflicts.
    return !llvm::all_of(op->getOperandTypes(),
                         llvm::IsaPred<RankedTensorType>) &&
           llvm::all_of(op->getOperands(), [&](Value operand) {
             return shareShapeSource(operand, op->getOperand(0));
           });
  }

  /// Whether an operand fills the space, but for axes of extent 1.
  static bool fills(const Placement &placement, ArrayRef<Stretch> stretches,
                    ArrayRef<int64_t> space) {
    if (llvm::is_contained(placement.axes, kUnitAxis) ||
        llvm::any_of(stretches, [](Stretch s) { return s != Stretch::No; }))
      return false;
    return llvm::all_of(llvm::enumerate(space), [&](auto axis) {
      return axis.value() == 1 ||
             llvm::is_contained(placement.axes, int64_t(axis.index()));
    });
  }

  /// Gives every operand the shape of the result, if that stretches nothing but
  /// splat constants.
  static LogicalResult conform(ElementwiseOp op,
                               MutableArrayRef<Value> operands,
                               PatternRewriter &rewriter) {
    FailureOr<Alignment> alignment = getAlignment(op);
    if (failed(alignment))
      return rewriter.notifyMatchFailure(op, "a rank is unknown");
    ShapeAnalysis analysis = ShapeAnalysis::forProofs();
    ShapeSolution solution = analysis.solve(op, *alignment);
    if (solution.conflict)
      return rewriter.notifyMatchFailure(op, "the error belongs to run time");
    SmallVector<int64_t> space = analysis.extents.getSizes(solution.space);

    SmallVector<SplatElementsAttr, 3> splats(operands.size());
    for (auto [index, operand] : llvm::enumerate(operands))
      if (!fills(alignment->operands[index], solution.stretches[index],
                 space) &&
          !(ShapedType::isStaticShape(space) && solution.checks.empty() &&
            matchPattern(operand, m_Constant(&splats[index]))))
        return rewriter.notifyMatchFailure(op, "an operand may stretch");
    if (llvm::all_of(splats, [](Attribute splat) { return bool(splat); }))
      return rewriter.notifyMatchFailure(op, "no operand has the full shape");

    for (auto [operand, splat, placement] :
         llvm::zip(operands, splats, alignment->operands)) {
      if (splat)
        operand =
            ConstantOp::create(rewriter, op.getLoc(),
                               splat.resizeSplat(splat.getType().clone(space)));
      else
        operand = insertUnitAxes(rewriter, op.getLoc(), operand, placement.axes,
                                 alignment->rank);
    }
    return success();
  }
};

/// reverse_f(x, y) = f(y, x)
template <typename Reverse, typename Plain>
struct Unreverse : OpRewritePattern<Reverse> {
  using OpRewritePattern<Reverse>::OpRewritePattern;

  LogicalResult matchAndRewrite(Reverse op,
                                PatternRewriter &rewriter) const final {
    if (isa<PdpdModeAttr>(op.getBroadcastMode()))
      return rewriter.notifyMatchFailure(op, "pdpd stretches only rhs");
    rewriter.replaceOpWithNewOp<Plain>(op, op->getResultTypes(),
                                       ValueRange{op.getRhs(), op.getLhs()},
                                       op->getAttrs());
    return success();
  }
};

} // namespace

void CwiseDialect::getCanonicalizationPatterns(
    RewritePatternSet &patterns) const {
  patterns.add<RefineTypes, HideFirstShape, KeepClaim, BroadcastToPairwise,
               Unreverse<ReverseSubOp, SubOp>, Unreverse<ReverseDivOp, DivOp>,
               Unreverse<ReverseModOp, ModOp>,
               Unreverse<BroadcastReverseSubOp, BroadcastSubOp>,
               Unreverse<BroadcastReverseDivOp, BroadcastDivOp>,
               Unreverse<BroadcastReverseModOp, BroadcastModOp>>(getContext());
  populateElementwiseLaws(patterns);
  populateReductionLaws(patterns);
}
