//===- RefineRanks.cpp - Ranks through branches and loops -----------------===//

#include "cwise/IR/Views.h"
#include "cwise/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_REFINERANKSPASS
#include "cwise/Transforms/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Each split may double the code, and a loop may change a rank on every trip.
static constexpr int kMaxSplits = 32;

static bool isUnranked(Value value) {
  return isa<UnrankedTensorType>(value.getType());
}

namespace {

/// The ranks that unranked values are certain to have.
class RankAnalysis {
public:
  using Rank = std::optional<int64_t>;

  explicit RankAnalysis(Operation *root) { visit(root); }

  Rank get(Value value) const {
    auto ranked = dyn_cast<RankedTensorType>(value.getType());
    return ranked ? ranked.getRank() : ranks.lookup(value);
  }

  /// The first branch or loop at which two known ranks meet, and which can be
  /// split.
  Operation *conflict = nullptr;

private:
  Rank meet(Operation *op, Value lhs, Value rhs) {
    if (get(lhs) == get(rhs))
      return get(lhs);
    // Only the ops after a branch gain from its split.
    bool canSplit =
        isa<scf::ForOp>(op) || (op->getParentRegion()->hasOneBlock() &&
                                op->getNextNode() != &op->getBlock()->back());
    if (!conflict && get(lhs) && get(rhs) && canSplit)
      conflict = op;
    return std::nullopt;
  }

  Rank infer(Operation *op) {
    if (isa<tensor::CastOp>(op))
      return get(op->getOperand(0));
    auto aligned = dyn_cast<AlignedOp>(op);
    if (!aligned || !llvm::all_of(op->getOperands(),
                                  [&](Value x) { return get(x).has_value(); }))
      return std::nullopt;
    FailureOr<Alignment> alignment =
        aligned.align(llvm::map_to_vector(op->getOperands(),
                                          [&](Value x) { return *get(x); }),
                      nullptr);
    return failed(alignment) ? Rank() : std::ssize(alignment->resultAxes);
  }

  void visitRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        visit(&nested);
  }

  /// Each argument is taken to keep its first rank, until the body shows that
  /// it does not.
  void visitLoop(scf::ForOp loop) {
    for (auto [argument, init] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInits()))
      ranks[argument] = get(init);
    for (bool changed = true; std::exchange(changed, false);) {
      visitRegions(loop);
      for (auto [argument, yielded, result] :
           llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues(),
                     loop.getResults())) {
        Rank rank = meet(loop, argument, yielded);
        changed |= rank != get(argument);
        ranks[argument] = rank;
        ranks[result] = rank;
      }
    }
  }

  void visit(Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return visitLoop(loop);
    visitRegions(op);
    auto branch = dyn_cast<scf::IfOp>(op);
    for (OpResult result :
         llvm::make_filter_range(op->getResults(), isUnranked)) {
      unsigned index = result.getResultNumber();
      ranks[result] = branch ? meet(op, branch.thenYield().getOperand(index),
                                    branch.elseYield().getOperand(index))
                             : infer(op);
    }
  }

  DenseMap<Value, Rank> ranks;
};

} // namespace

/// Copies the ops from `first` on, and returns what stands for the operands of
/// their terminator.
static SmallVector<Value>
copyUpToTerminator(OpBuilder &builder, Operation *first, IRMapping &mapping) {
  for (; first->getNextNode(); first = first->getNextNode())
    builder.clone(*first, mapping);
  return llvm::map_to_vector(first->getOperands(), [&](Value x) {
    return mapping.lookupOrDefault(x);
  });
}

/// Moves the ops after `branch` into both of its arms.
static void split(scf::IfOp branch) {
  IRRewriter rewriter(branch);
  Operation *terminator = branch->getBlock()->getTerminator();
  auto wider =
      scf::IfOp::create(rewriter, branch.getLoc(),
                        terminator->getOperandTypes(), branch.getCondition(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [arm, old] : llvm::zip(wider->getRegions(), branch->getRegions())) {
    arm.takeBody(old);
    Operation *yield = arm.front().getTerminator();
    IRMapping mapping;
    mapping.map(branch.getResults(), yield->getOperands());
    rewriter.setInsertionPoint(yield);
    yield->setOperands(
        copyUpToTerminator(rewriter, branch->getNextNode(), mapping));
  }
  terminator->setOperands(wider.getResults());
  while (terminator->getPrevNode() != wider)
    terminator->getPrevNode()->erase();
}

/// Peels the first trip, inside a branch unless the loop is certain to have
/// one.
static void split(scf::ForOp loop) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  Value runs = rewriter.createOrFold<arith::CmpIOp>(
      loc,
      loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                            : arith::CmpIPredicate::slt,
      loop.getLowerBound(), loop.getUpperBound());
  if (!matchPattern(runs, m_One())) {
    auto branch = scf::IfOp::create(rewriter, loc, loop.getResultTypes(), runs,
                                    /*withElseRegion=*/true);
    loop->replaceAllUsesWith(branch);
    rewriter.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(rewriter, loc, loop.getInits());
    rewriter.setInsertionPointToStart(branch.thenBlock());
    loop->moveBefore(scf::YieldOp::create(rewriter, loc, loop.getResults()));
    rewriter.setInsertionPoint(loop);
  }
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), loop.getLowerBound());
  mapping.map(loop.getRegionIterArgs(), loop.getInits());
  loop.getInitArgsMutable().assign(
      copyUpToTerminator(rewriter, &loop.getBody()->front(), mapping));
  loop.setLowerBound(rewriter.createOrFold<arith::AddIOp>(
      loc, loop.getLowerBound(), loop.getStep()));
}

/// Gives a result of a branch or loop its rank, and so all that flows into it.
static void refine(OpResult result, int64_t rank) {
  Type unranked = result.getType();
  Type ranked =
      RankedTensorType::get(SmallVector<int64_t>(rank, ShapedType::kDynamic),
                            getElementTypeOrSelf(unranked));
  OpBuilder builder(result.getContext());
  auto castOperand = [&](OpOperand &operand) {
    builder.setInsertionPoint(operand.getOwner());
    operand.set(castShape(builder, operand.get(), ranked));
  };
  auto retype = [&](Value value) {
    value.setType(ranked);
    builder.setInsertionPointAfterValue(value);
    Value erased = castShape(builder, value, unranked);
    value.replaceAllUsesExcept(erased, erased.getDefiningOp());
  };
  if (auto loop = dyn_cast<scf::ForOp>(result.getOwner())) {
    castOperand(*loop.getTiedLoopInit(result));
    retype(loop.getTiedLoopRegionIterArg(result));
  }
  for (Region &region : result.getOwner()->getRegions())
    castOperand(
        region.front().getTerminator()->getOpOperand(result.getResultNumber()));
  retype(result);
}

/// The unranked results of branches and loops.
static SmallVector<OpResult> findUnranked(Operation *root) {
  SmallVector<OpResult> results;
  root->walk([&](Operation *op) {
    if (isa<scf::IfOp, scf::ForOp>(op))
      llvm::append_range(results,
                         llvm::make_filter_range(op->getResults(), isUnranked));
  });
  return results;
}

namespace {
struct RefineRanks : cwise::impl::RefineRanksPassBase<RefineRanks> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (findUnranked(root).empty())
      return markAllAnalysesPreserved();
    RankAnalysis analysis(root);
    for (int splits = 0; analysis.conflict && splits < kMaxSplits; ++splits) {
      if (auto loop = dyn_cast<scf::ForOp>(analysis.conflict))
        split(loop);
      else
        split(cast<scf::IfOp>(analysis.conflict));
      analysis = RankAnalysis(root);
    }
    for (OpResult result : findUnranked(root))
      if (RankAnalysis::Rank rank = analysis.get(result))
        refine(result, *rank);
  }
};
} // namespace
