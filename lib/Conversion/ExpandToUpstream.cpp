//===- ExpandToUpstream.cpp - The cwl ops in upstream's terms -------------===//

#include "ExpandMovement.h"
#include "cwise/Conversion/Maps.h"
#include "cwise/Conversion/Passes.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_EXPANDTOUPSTREAMPASS
#include "cwise/Conversion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static Value isOne(OpBuilder &builder, Location loc, Value size) {
  return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, size,
                               arith::ConstantIndexOp::create(builder, loc, 1));
}

/// `index`, or 0 if axis `axis` of `tensor` has extent 1.
static Value stretchedIndex(OpBuilder &builder, Location loc, Value tensor,
                            int64_t axis, Value index) {
  Value size = builder.createOrFold<tensor::DimOp>(loc, tensor, axis);
  return builder.createOrFold<arith::SelectOp>(
      loc, isOne(builder, loc, size),
      arith::ConstantIndexOp::create(builder, loc, 0), index);
}

static Value expand(OpBuilder &builder, cwl::StretchOp op) {
  Location loc = op.getLoc();
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, loc, op.getSource());
  for (auto [axis, size] : llvm::zip(op.getAxes(), op.getSizes()))
    sizes[axis] = getAsOpFoldResult(size);
  auto gather = [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
    SmallVector<Value> indices;
    for (int64_t axis : llvm::seq(op.getType().getRank()))
      indices.push_back(linalg::IndexOp::create(nested, loc, axis));
    for (int64_t axis : op.getAxes())
      indices[axis] =
          stretchedIndex(nested, loc, op.getSource(), axis, indices[axis]);
    return {tensor::ExtractOp::create(nested, loc, op.getSource(), indices)};
  };
  Value stretched =
      createMap(builder, loc, sizes, {}, op.getType().getElementType(), gather)
          .getResult(0);
  return builder.createOrFold<tensor::CastOp>(loc, op.getType(), stretched);
}

static Value combineElements(OpBuilder &builder, cwl::ReduceOp op,
                             Value partial, Value term) {
  ArithEmitter arith(builder, op.getLoc());
  Expr lhs = arith.wrap(partial);
  return arith.unwrap(op.getReduction().getReduction().combinePartials(
      lhs, arith.wrap(term).to(lhs.getType())));
}

/// No indexing map can say "this axis, or 0 if its extent is 1", so where that
/// is open the reduction is a loop nest.
static Value reduceByLoops(OpBuilder &builder, cwl::ReduceOp op, Value init) {
  Location loc = op.getLoc();
  SmallVector<Value> ends = getValueOrCreateConstantIndexOp(
      builder, loc, tensor::getMixedSizes(builder, loc, op.getSource()));
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  auto step = [&](OpBuilder &nested, Location, ValueRange position,
                  ValueRange partial) -> scf::ValueVector {
    SmallVector<Value> indices;
    for (auto [axis, along] : llvm::enumerate(getAxes(op.getMap())))
      indices.push_back(along == kUnitAxis
                            ? zero
                            : stretchedIndex(nested, loc, init,
                                             static_cast<int64_t>(axis),
                                             position[along]));
    Value term =
        tensor::ExtractOp::create(nested, loc, op.getSource(), position);
    Value old = tensor::ExtractOp::create(nested, loc, partial[0], indices);
    return {tensor::InsertOp::create(nested, loc,
                                     combineElements(nested, op, old, term),
                                     partial[0], indices)};
  };
  return scf::buildLoopNest(builder, loc, SmallVector<Value>(ends.size(), zero),
                            ends, SmallVector<Value>(ends.size(), one), init,
                            step)
      .results.front();
}

/// Reduces into a tensor of `sizes` and `element`.
static Value accumulate(OpBuilder &builder, cwl::ReduceOp op,
                        ArrayRef<OpFoldResult> sizes, Type element) {
  Location loc = op.getLoc();
  linalg::GenericOp terms = asMap(op.getSource().getDefiningOp());
  auto start = [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
    ArithEmitter arith(nested, loc);
    return {arith.unwrap(arith.constant(
        op.getReduction().getReduction().getEmptyResult(element)))};
  };
  Value init = createMap(builder, loc, sizes, {}, element, start).getResult(0);

  int64_t rank = op.getSource().getType().getRank();
  SmallVector<int64_t> axes = getAxes(op.getMap());
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::reduction);
  for (auto [along, size] : llvm::zip(axes, sizes)) {
    if (isOneInteger(size))
      along = kUnitAxis;
    else if (!terms || (isa<Value>(size) && size != getMapSizes(terms)[along]))
      return reduceByLoops(builder, op, init);
    else
      iterators[along] = utils::IteratorType::parallel;
  }
  SmallVector<AffineMap> maps{builder.getMultiDimIdentityMap(rank),
                              getAxisMap(axes, rank, op.getContext())};
  return linalg::GenericOp::create(
             builder, loc, init.getType(), op.getSource(), init, maps,
             iterators,
             [&](OpBuilder &nested, Location, ValueRange in) {
               linalg::YieldOp::create(
                   nested, loc, combineElements(nested, op, in[1], in[0]));
             })
      .getResult(0);
}

/// Upstream combines terms one after another, so a sum in f32 would stall at
/// 2^24 ones. Where the reduction's total is one wider value, all terms go into
/// that.
static Value expand(OpBuilder &builder, cwl::ReduceOp op) {
  Location loc = op.getLoc();
  auto like = op.getLike().getDefiningOp<tensor::EmptyOp>();
  SmallVector<OpFoldResult> sizes =
      like ? like.getMixedSizes()
           : tensor::getMixedSizes(builder, loc, op.getLike());
  Type element = op.getType().getElementType();
  const Reduction &reduction = op.getReduction().getReduction();
  SmallVector<TypedAttr, 2> total = reduction.getInitialTotal(element);
  if (total.size() > 1 || total[0].getType() == element)
    return accumulate(builder, op, sizes, element);

  MapInput totals{accumulate(builder, op, sizes, total[0].getType()),
                  llvm::to_vector(llvm::seq(op.getType().getRank()))};
  auto finish = [&](OpBuilder &nested, ValueRange in) -> SmallVector<Value> {
    ArithEmitter arith(nested, loc);
    return {arith.unwrap(reduction.finish(arith.wrap(in[0])).to(element))};
  };
  return createMap(builder, loc, sizes, totals, element, finish).getResult(0);
}

static FailureOr<Value> expand(OpBuilder &builder, cwl::LibmOp op,
                               SymbolTableCollection &tables) {
  StringRef function = op.getFunction();
  OperationName upstream(
      ("math." + (function == "pow" ? "powf" : function)).str(),
      op.getContext());
  if (upstream.isRegistered())
    return builder
        .create(op.getLoc(), upstream.getIdentifier(), op.getInputs(),
                op.getType())
        ->getResult(0);

  std::string name = (function + (op.getType().isF32() ? "f" : "")).str();
  FunctionType type =
      builder.getFunctionType(op->getOperandTypes(), op.getType());
  SymbolTable &symbols =
      tables.getSymbolTable(SymbolTable::getNearestSymbolTable(op));
  if (!symbols.lookup(name)) {
    auto declaration = func::FuncOp::create(op.getLoc(), name, type);
    declaration.setPrivate();
    symbols.insert(declaration);
  }
  auto callee = symbols.lookup<func::FuncOp>(name);
  if (!callee || !callee.isExternal() || callee.getFunctionType() != type)
    return op.emitError()
           << "needs libm's '" << name
           << "', but the module has its own symbol of that name";
  return func::CallOp::create(builder, op.getLoc(), callee, op.getInputs())
      .getResult(0);
}

/// An assertion cannot show the values of fields.
template <typename Check>
static void createAssertion(OpBuilder &builder, Check check) {
  SmallVector<StringRef> parts;
  check.getMessage().split(parts, "{}");
  cf::AssertOp::create(builder, check.getLoc(), check.getCondition(),
                       cwl::describe(check.getLoc()) + ": " +
                           llvm::join(parts, "?"));
}

/// Upstream's canonicalizer gives every trip of a loop the static extents that
/// it finds for the first, and may find them only after inlining. It does not
/// look through a copy.
static void hideFirstShapes(scf::ForOp loop) {
  OpBuilder builder(loop);
  for (auto [init, argument] :
       llvm::zip(loop.getInitArgsMutable(), loop.getRegionIterArgs())) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (type && !keepsShape(loop, argument))
      init.set(bufferization::AllocTensorOp::create(
          builder, loop.getLoc(), type, ValueRange(), /*copy=*/init.get()));
  }
}

namespace {
struct ExpandToUpstream
    : cwise::impl::ExpandToUpstreamPassBase<ExpandToUpstream> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk(hideFirstShapes);
    expandDigammas(getOperation());
    expandGcds(getOperation());
    SymbolTableCollection tables;
    getOperation().walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      TypeSwitch<Operation *>(op)
          .Case([&](cwl::RequireOp require) {
            createAssertion(rewriter, require);
            rewriter.eraseOp(op);
          })
          .Case([&](cwl::CheckOp check) {
            createAssertion(rewriter, check);
            rewriter.replaceOp(op, check.getCondition());
          })
          .Case<cwl::IotaOp, cwl::LoadOp, cwl::ReduceOp, cwl::StretchOp,
                cwl::SweepOp, cwl::WindowOp>([&](auto ours) {
            rewriter.replaceOp(op, expand(rewriter, ours));
          })
          .Case([&](cwl::LibmOp libm) {
            FailureOr<Value> value = expand(rewriter, libm, tables);
            if (failed(value))
              return signalPassFailure();
            rewriter.replaceOp(op, *value);
          });
    });
    getOperation().walk(
        [](linalg::GenericOp op) { op->removeAttr(cwl::kMapAttr); });
  }
};
} // namespace
