//===- LowerToMaps.cpp - One linalg.generic for each cwise op -------------===//

#include "MapEmitter.h"
#include "cwise/Conversion/Passes.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_LOWERTOMAPSPASS
#include "cwise/Conversion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static Value lowerConstant(ConstantOp op) {
  MapEmitter emit(op.getContext());
  OpBuilder &builder = emit.builder;
  builder.setInsertionPoint(op);
  RankedTensorType type = op.getType();
  Shape shape = emit.getShape(op);
  if (auto splat = dyn_cast<SplatElementsAttr>(op.getValue()))
    return emit.fill(op.getLoc(), shape, splat);

  RankedTensorType stored = type.clone(signless(type.getElementType()));
  TypedAttr value;
  auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue());
  // LLVM takes bools from a resource only as bytes.
  if (resource && type.getElementType().isInteger(1))
    stored = type.clone(builder.getI8Type());
  if (resource)
    value = DenseResourceElementsAttr::get(stored, resource.getRawHandle());
  else if (stored == type)
    value = op.getValue();
  else
    value =
        cast<DenseElementsAttr>(op.getValue()).bitcast(stored.getElementType());
  Value constant = arith::ConstantOp::create(builder, op.getLoc(), value);
  if (stored == type)
    return constant;
  return emit.convertElements(op.getLoc(), shape, MapEmitter::whole(constant),
                              type.getElementType());
}

namespace {

class BlockLowering : MapEmitter {
public:
  explicit BlockLowering(MLIRContext *context) : MapEmitter(context) {}

  LogicalResult run(Block &block, bool absorbsUpstream) {
    assumeEqualExtents(block);
    for (Operation &op : llvm::make_early_inc_range(block)) {
      builder.setInsertionPoint(&op);
      if (auto aligned = dyn_cast<AlignedOp>(op)) {
        if (failed(lower(aligned)))
          return failure();
      } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
        resolve(dim);
      } else if (auto rank = dyn_cast<tensor::RankOp>(op)) {
        resolve(rank);
      } else if (auto select = dyn_cast<arith::SelectOp>(op);
                 select && isChoice(select)) {
        lowerChoice(select);
      } else if (auto cast = dyn_cast<tensor::CastOp>(op)) {
        check(cast);
      } else if (isa<tensor::SplatOp, tensor::FromElementsOp>(op)) {
        lowerScalarFill(&op);
      } else if (auto roll = dyn_cast<RollOp>(op)) {
        lowerMovement(*this, roll);
      } else if (auto pad = dyn_cast<PadOp>(op)) {
        lowerMovement(*this, pad);
      } else if (auto view = dyn_cast<ViewOp>(op);
                 view && view.getSourceIndexMap()) {
        lowerCopyingView(view);
      } else if (isa<ub::PoisonOp>(op) &&
                 isa<RankedTensorType>(op.getResult(0).getType())) {
        // Lifting branches to loops makes these, and they do not bufferize.
        replaceUnreachable(&op, 0);
      } else if (absorbsUpstream) {
        absorbComputation(*this, &op);
        absorbMovement(*this, &op);
      }
    }
    eraseReplaced();
    return success();
  }

private:
  void assumeEqualExtents(Block &block) {
    auto pairs = block.getParentOp()->getAttrOfType<DenseI64ArrayAttr>(
        cwl::kEqualExtentsAttr);
    if (!pairs)
      return;
    ArrayRef<int64_t> left = pairs;
    auto takeExtent = [&] {
      int64_t argument = left.consume_front(), number = left.consume_front();
      return argument < 0 ? shapes.analysis.extents.getStatic(number)
                          : getShape(block.getArgument(argument))[number];
    };
    while (!left.empty()) {
      Extent first = takeExtent();
      shapes.analysis.extents.unify(first, takeExtent());
    }
  }

  /// A use of an extent must not keep a tensor's elements alive.
  void resolve(tensor::DimOp op) {
    if (std::optional<Extent> extent = shapes.analysis.getExtent(op))
      replace(op, shapes.getValue(op.getLoc(), *extent));
  }

  void resolve(tensor::RankOp op) {
    replace(op, builder.createOrFold<tensor::RankOp>(
                    op.getLoc(), skipRankErasure(op.getTensor())));
  }

  /// Upstream trusts a cast, and our kernels would read out of bounds.
  void check(tensor::CastOp op) {
    Value source = skipRankErasure(op.getSource());
    if (!isa<RankedTensorType>(source.getType()) || !op.getType().hasRank())
      return;
    if (shapes.checkResult(op, shapes.analysis.getShape(source)))
      op.getSourceMutable().assign(source);
    else
      replaceUnreachable(op, 0);
  }

  /// A tensor made of one scalar becomes a map that captures it.
  void lowerScalarFill(Operation *op) {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    if (!isElementType(type.getElementType()) ||
        (isa<tensor::FromElementsOp>(op) && op->getNumOperands() != 1))
      return;
    Value scalar = mapElements(op->getLoc(), {}, {}, type.getElementType(),
                               [&](ArithEmitter &arith, ArrayRef<Expr>) {
                                 return arith.wrap(op->getOperand(0));
                               });
    Shape shape = shapes.analysis.getShape(op->getResult(0));
    replace(op, spread(op->getLoc(), scalar, shape));
  }

  /// A view that upstream would copy, such as a transposition, becomes a map.
  /// That fuses, and so costs no copy.
  void lowerCopyingView(ViewOp op) {
    Type element = getElementTypeOrSelf(op.getSource());
    AffineMap map = *op.getSourceIndexMap();
    if (op.isMetadataOnly() || !isElementType(element))
      return;
    Shape shape = shapes.analysis.getViewShape(op.getSource(), map);
    replace(op, convertElements(op.getLoc(), shape,
                                {op.getSource(), getAxes(map)}, element));
  }

  /// Whether `op` chooses between two whole tensors.
  static bool isChoice(arith::SelectOp op) {
    return isa<TensorType>(op.getType()) &&
           !isa<ShapedType>(op.getCondition().getType());
  }

  /// Upstream would take it for an elementwise op, and so expect one shape.
  void lowerChoice(arith::SelectOp op) {
    replace(op, ControlFlowBuilder(builder, op.getLoc())
                    .choose(
                        op.getCondition(), [&] { return op.getTrueValue(); },
                        [&] { return op.getFalseValue(); }));
  }

  Value lowerElementwise(ElementwiseOp op, const Alignment &alignment,
                         const ShapeSolution &solution) {
    SmallVector<MapInput, 3> inputs;
    for (unsigned index : llvm::seq(op->getNumOperands()))
      inputs.push_back(getInput(op, index, alignment, solution));
    auto map = [&](const Shape &space) {
      return mapElements(
          op.getLoc(), space, inputs, op.inferElementType(),
          [&](ArithEmitter &, ArrayRef<Expr> in) { return op.evaluate(in); });
    };
    // What is the same at every position is computed once.
    if (llvm::all_of(inputs,
                     [](const MapInput &in) { return in.axes.empty(); }))
      return spread(op.getLoc(), map({}), solution.space);
    return map(solution.space);
  }

  /// If each result provably has one term, returns the result's axis for each
  /// axis of the terms. Most `sum_to` ops of a gradient are such copies.
  std::optional<SmallVector<int64_t>>
  findCopiedAxes(const Alignment &alignment, const ShapeSolution &solution) {
    ExtentTable &extents = shapes.analysis.extents;
    SmallVector<int64_t> axes(solution.space.size(), kUnitAxis);
    for (auto [axis, loop] : llvm::enumerate(alignment.resultAxes))
      if (loop != kUnitAxis &&
          extents.areEqual(solution.result[axis], solution.space[loop]))
        axes[loop] = int64_t(axis);
    for (auto [axis, extent] : llvm::zip(axes, solution.space))
      if (axis == kUnitAxis && extents.getSize(extent) != 1)
        return std::nullopt;
    return axes;
  }

  Value lowerReduction(ReductionOp op, const Alignment &alignment,
                       const ShapeSolution &solution) {
    Location loc = op.getLoc();
    Type element = op.inferElementType();
    MapInput input = getInput(op, 0, alignment, solution);
    if (auto axes = findCopiedAxes(alignment, solution)) {
      for (int64_t &axis : input.axes)
        axis = axis == kUnitAxis ? axis : (*axes)[axis];
      return convertElements(loc, solution.result, input, element);
    }
    const Reduction &reduction = *op.getReduction();
    auto reduceAs = [&](Type type, function_ref<Expr(Expr)> getTerm) {
      Value terms = mapElements(
          loc, solution.space, input, type,
          [&](ArithEmitter &, ArrayRef<Expr> in) { return getTerm(in[0]); });
      return reduce(loc, op.getReductionName(), terms, alignment.resultAxes,
                    solution.result);
    };
    // As two real sums, a complex one gets their precise totals.
    if (isa<ComplexType>(element) && reduction.isLinear()) {
      MapInput parts[] = {whole(reduceAs(getPartType(element), real)),
                          whole(reduceAs(getPartType(element), imag))};
      return mapElements(loc, solution.result, parts, element,
                         [](ArithEmitter &, ArrayRef<Expr> in) {
                           return makeComplex(in[0], in[1]);
                         });
    }
    Type wide = getReducedType(element);
    Value result = reduceAs(wide, [&](Expr x) { return x.to(wide); });
    if (wide == element)
      return result;
    auto narrow = [&](ArithEmitter &arith, ArrayRef<Expr> in) {
      // An extremum of no terms is infinite in f32, which would become a NaN.
      if (!lacksInfinity(element) || !reduction.isIdempotent())
        return in[0].to(element);
      Expr bound = arith.constant(reduction.getInitialPartial(element));
      return reduction.combinePartials(in[0], bound.to(wide)).to(element);
    };
    return mapElements(loc, solution.result, whole(result), element, narrow);
  }

  LogicalResult lower(AlignedOp op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(skipRankErasure(operand.get()));
    FailureOr<Alignment> alignment =
        getAlignment(op, [&] { return op.emitOpError(); });
    if (failed(alignment))
      return failure();

    ShapeSolution solution = shapes.analysis.solve(op, *alignment);
    if (!shapes.checkOperands(op, *alignment, solution) ||
        !shapes.checkResult(op, solution.result) ||
        shapes.analysis.solve(op, *alignment).conflict) {
      replaceUnreachable(op, std::ssize(alignment->resultAxes));
      return success();
    }
    Value result;
    if (auto elementwise = dyn_cast<ElementwiseOp>(op.getOperation()))
      result = lowerElementwise(elementwise, *alignment, solution);
    else if (auto reduction = dyn_cast<ReductionOp>(op.getOperation()))
      result = lowerReduction(reduction, *alignment, solution);
    else
      result = lowerMovement(*this, op, *alignment, solution);
    shapes.analysis.setShape(result, solution.result);
    replace(op, result);
    return success();
  }
};

bool isScalarBody(Block &block) {
  return isa<linalg::LinalgOp, tensor::PadOp>(block.getParentOp()) &&
         llvm::none_of(block, [](Operation &op) {
           return op.getNumRegions() > 0 ||
                  llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
         });
}

struct LowerToMaps : cwise::impl::LowerToMapsPassBase<LowerToMaps> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Block *> blocks;
    getOperation()->walk<WalkOrder::PreOrder>([&](Block *block) {
      // An op with a scalar body may be erased before that block's turn.
      if (!isScalarBody(*block))
        blocks.push_back(block);
    });
    for (Block *block : blocks)
      if (failed(BlockLowering(&getContext()).run(*block, absorbsUpstream)))
        return signalPassFailure();

    // Last, since the maps have taken splats in as scalars.
    getOperation()->walk([](ConstantOp op) {
      if (!op.use_empty())
        op.replaceAllUsesWith(lowerConstant(op));
      op.erase();
    });
  }
};

} // namespace
