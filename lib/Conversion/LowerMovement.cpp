//===- LowerMovement.cpp - Indexing, windows and sweeps as maps -----------===//

#include "MapEmitter.h"
#include "cwise-c/Runtime.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/TensorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;

/// Returns a signed integer that is greater where `x` is nearer the extremum.
/// Both zeros have one key, and a NaN has the greatest.
static Expr getOrderKey(Expr x, bool isMinimum) {
  if (x.isBool())
    x = x.to(IntegerType::get(x.getType().getContext(), 8));
  Expr key = x.asSigned();
  Expr highest = key.like(APInt::getSignedMaxValue(x.getWidth()));
  if (!x.isFloat()) {
    key = x.isSigned() ? key : key ^ ~highest;
    return isMinimum ? ~key : key;
  }
  Expr magnitude = key & highest;
  Expr negated = -magnitude;
  key = isMinimum ? select(key < 0, magnitude, negated)
                  : select(key < 0, negated, magnitude);
  return select(isNan(x), highest, key);
}

namespace {

/// Finds, at each point of a gather or a scatter, the element of its first
/// operand that the point stands for.
class Indexer {
public:
  Indexer(MapEmitter &emit, AlignedOp op, const Alignment &alignment,
          const ShapeSolution &solution, int64_t axis, int64_t count)
      : emit(emit), op(op), alignment(alignment), solution(solution),
        axis(axis), count(count) {
    Location loc = op.getLoc();
    Shape indexed = emit.getShape(op->getOperand(0));
    int64_t rank = std::ssize(indexed);
    llvm::append_range(loops, llvm::seq(axis));
    llvm::append_range(loops, llvm::seq(rank, alignment.rank));
    llvm::append_range(loops, llvm::seq(axis + count, rank));
    for (int64_t along : loops)
      space.push_back(solution.space[along]);
    for (int64_t own : llvm::seq(rank)) {
      inputs.push_back(isIndexed(own) ? getInput(1 + own - axis)
                                      : emit.getIota(loc, space, getLoop(own)));
      extents.push_back(
          emit.toWord(loc, emit.shapes.getValue(loc, indexed[own])));
    }
  }

  MapInput getInput(unsigned operand) const {
    MapInput input = emit.getInput(op, operand, alignment, solution);
    for (int64_t &along : input.axes)
      along = along == kUnitAxis ? along : getLoop(along);
    return input;
  }

  /// Turns the elements of `inputs` into an i64 for each axis, and returns
  /// whether those are in bounds.
  Expr locate(ArithEmitter &arith, MutableArrayRef<Expr> in) const {
    Expr isValid;
    for (int64_t own : llvm::seq(axis, axis + count)) {
      Expr extent = arith.wrap(extents[own]);
      Expr given = in[own].to(extent.getType());
      in[own] =
          in[own].isSigned() ? select(given < 0, given + extent, given) : given;
      std::string message =
          llvm::formatv("'{0}' op has the index {{}, which is out of bounds "
                        "for axis {1} with size {{}",
                        op->getName(), own);
      Expr passes = arith.wrap(cwl::CheckOp::create(
          arith.builder, arith.loc,
          (in[own].asUnsigned() < extent.asUnsigned()).getValue(), message,
          ValueRange{given.getValue(), extent.getValue()}, CWISE_BAD_INDEX));
      isValid = isValid ? isValid & passes : passes;
    }
    return isValid;
  }

  /// The loops of the map.
  Shape space;
  /// One for each axis of the first operand.
  SmallVector<MapInput> inputs;
  SmallVector<Value> extents;

private:
  bool isIndexed(int64_t own) const {
    return own >= axis && own < axis + count;
  }
  int64_t getLoop(int64_t along) const {
    return llvm::find(loops, along) - loops.begin();
  }

  MapEmitter &emit;
  AlignedOp op;
  const Alignment &alignment;
  const ShapeSolution &solution;
  int64_t axis, count;
  /// For each loop, the axis of the op's own index space.
  SmallVector<int64_t> loops;
};

struct MovementLowering {
  Value lower(IotaOp iota) const {
    return emit.mapElements(
        loc, solution.result,
        emit.getIota(loc, solution.result, int64_t(iota.getAxis())), element,
        [&](ArithEmitter &, ArrayRef<Expr> in) {
          return CastOp::scalar(in[0], element);
        });
  }

  Value lower(BroadcastToOp) const {
    MapInput input = emit.getInput(op, 1, alignment, solution);
    if (input.axes.empty())
      return emit.spread(loc, input.tensor, solution.result);
    return emit.convertElements(loc, solution.result, input, element);
  }

  Value lower(GatherOp gather) const {
    Indexer indexer(emit, op, alignment, solution, int64_t(gather.getAxis()),
                    std::ssize(gather.getIndices()));
    auto load = [&](ArithEmitter &arith, ArrayRef<Expr> in) {
      SmallVector<Expr> position(in);
      Expr isValid = indexer.locate(arith, position);
      auto indices = llvm::map_to_vector(position, [&](Expr index) {
        return select(isValid, index, 0).getValue();
      });
      return arith.wrap(
          cwl::LoadOp::create(arith.builder, loc, gather.getSource(), indices));
    };
    return emit.mapElements(loc, indexer.space, indexer.inputs, element, load);
  }

  Value sweep(cwl::SweepKind kind, int64_t loop, StringRef reduction,
              ValueRange terms, ArrayRef<int64_t> axes, Value dest) const {
    MLIRContext *context = loc.getContext();
    auto attribute = cwl::SweepAttr::get(
        context, kind, loop,
        reduction.empty() ? nullptr
                          : cwl::ReductionAttr::get(context, reduction));
    int64_t rank = cast<ShapedType>(terms.front().getType()).getRank();
    Value result = cwl::SweepOp::create(emit.builder, loc, attribute, dest,
                                        terms, getAxisMap(axes, rank, context));
    if (getElementTypeOrSelf(dest) == element)
      return result;
    return emit.convertElements(loc, solution.result, MapEmitter::whole(result),
                                element);
  }

  template <typename Scatter>
  Value lowerScatter(Scatter scatter, StringRef reduction) const {
    Type wide = reduction.empty() ? element : getReducedType(element);
    // This copy is what the sweep then writes to.
    Value dest = emit.convertElements(
        loc, solution.result, MapEmitter::whole(scatter.getDest()), wide);
    Indexer indexer(emit, op, alignment, solution, int64_t(scatter.getAxis()),
                    std::ssize(scatter.getIndices()));
    SmallVector<MapInput> inputs = indexer.inputs;
    inputs.push_back(indexer.getInput(op->getNumOperands() - 1));
    auto body = [&](OpBuilder &nested,
                    ValueRange elements) -> SmallVector<Value> {
      ArithEmitter arith(nested, loc);
      auto position = llvm::map_to_vector(
          elements.drop_back(), [&](Value x) { return arith.wrap(x); });
      Expr isValid = indexer.locate(arith, position);
      Expr flat = position.front();
      for (auto [index, extent] :
           llvm::drop_begin(llvm::zip(position, indexer.extents)))
        flat = flat * arith.wrap(extent) + index;
      return {select(isValid, flat, -1).getValue(),
              arith.unwrap(arith.wrap(elements.back()).to(wide))};
    };
    linalg::GenericOp terms =
        createMap(emit.builder, loc, emit.shapes.getSizes(loc, indexer.space),
                  inputs, {emit.builder.getI64Type(), wide}, body);
    return sweep(cwl::SweepKind::Scatter, 0, reduction, terms.getResults(),
                 SmallVector<int64_t>(solution.result.size(), kUnitAxis), dest);
  }
  Value lower(ScatterOp scatter) const { return lowerScatter(scatter, ""); }
  Value lower(ScatterAddOp scatter) const {
    return lowerScatter(scatter, "sum");
  }

  Value lower(ScanOp scan) const {
    Type wide = getReducedType(element);
    Value dest = emit.createEmpty(loc, solution.result, wide);
    Value terms = emit.convertElements(
        loc, solution.space, emit.getInput(op, 0, alignment, solution), wide);
    return sweep(scan.getReverse() ? cwl::SweepKind::ReverseScan
                                   : cwl::SweepKind::Scan,
                 int64_t(scan.getAxis()), scan.getReductionName(), terms,
                 alignment.resultAxes, dest);
  }

  Value lowerPosition(int64_t axis, bool isMinimum) const {
    Value extent = emit.shapes.getValue(loc, solution.space[axis]);
    Value hasElements = emit.builder.createOrFold<arith::CmpIOp>(
        loc, arith::CmpIPredicate::ne, extent,
        emit.getIndex(loc, emit.builder.getIndexAttr(0)));
    cwl::RequireOp::create(emit.builder, loc, op, hasElements,
                           "has no element along axis " + Twine(axis),
                           ValueRange());
    Value dest = emit.createEmpty(loc, solution.result, element);
    unsigned width =
        getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth();
    Value keys = emit.mapElements(
        loc, solution.space, emit.getInput(op, 0, alignment, solution),
        emit.builder.getIntegerType(std::max(width, 8U)),
        [&](ArithEmitter &, ArrayRef<Expr> in) {
          return getOrderKey(in[0], isMinimum);
        });
    return sweep(cwl::SweepKind::Argmax, axis, "", keys, alignment.resultAxes,
                 dest);
  }
  Value lower(ReduceArgminOp reduce) const {
    return lowerPosition(int64_t(reduce.getAxis()), /*isMinimum=*/true);
  }
  Value lower(ReduceArgmaxOp reduce) const {
    return lowerPosition(int64_t(reduce.getAxis()), /*isMinimum=*/false);
  }

  MapEmitter &emit;
  mutable AlignedOp op;
  const Alignment &alignment;
  const ShapeSolution &solution;
  Location loc = op.getLoc();
  Type element = op.inferElementType();
};

} // namespace

Value cwise::lowerMovement(MapEmitter &emit, AlignedOp op,
                           const Alignment &alignment,
                           const ShapeSolution &solution) {
  MovementLowering lowering{emit, op, alignment, solution};
  return TypeSwitch<Operation *, Value>(op)
      .Case<BroadcastToOp, GatherOp, IotaOp, ReduceArgmaxOp, ReduceArgminOp,
            ScanOp, ScatterAddOp, ScatterOp>(
          [&](auto concrete) { return lowering.lower(concrete); });
}

/// Replaces `op` by a copy of a window on its operand, which starts `lead`
/// elements before the axis does.
static void replaceByWindow(MapEmitter &emit, Operation *op, Boundary boundary,
                            int64_t axis, Value lead, const Shape &shape) {
  OpBuilder &builder = emit.builder;
  Location loc = op->getLoc();
  Value source = op->getOperand(0);
  Value offset = builder.createOrFold<arith::SubIOp>(
      loc, emit.getIndex(loc, builder.getIndexAttr(0)), lead);
  Value extent = emit.shapes.getValue(loc, emit.getShape(source)[axis]);
  Value size = emit.shapes.getValue(loc, shape[axis]);
  Value window = cwl::WindowOp::create(
      builder, loc, boundary, source, axis, extent, offset, size,
      emit.getIndex(loc, builder.getIndexAttr(1)));
  emit.replace(op, emit.convertElements(loc, shape, MapEmitter::whole(window),
                                        getElementTypeOrSelf(source)));
}

void cwise::lowerMovement(MapEmitter &emit, RollOp op) {
  OpBuilder &builder = emit.builder;
  Location loc = op.getLoc();
  Shape shape = emit.getShape(op.getInput());
  // Reduced, so that no position overflows.
  Value period = builder.createOrFold<arith::MaxSIOp>(
      loc, emit.shapes.getValue(loc, shape[op.getAxis()]),
      emit.getIndex(loc, builder.getIndexAttr(1)));
  Value shift =
      builder.createOrFold<arith::RemSIOp>(loc, op.getShift(), period);
  replaceByWindow(emit, op, Boundary::Wrap, int64_t(op.getAxis()), shift,
                  shape);
}

void cwise::lowerMovement(MapEmitter &emit, PadOp op) {
  using Predicate = arith::CmpIPredicate;
  OpBuilder &builder = emit.builder;
  Location loc = op.getLoc();
  Shape shape = emit.getShape(op.getInput());
  Value extent = emit.shapes.getValue(loc, shape[op.getAxis()]);
  Value added =
      builder.createOrFold<arith::AddIOp>(loc, op.getLow(), op.getHigh());
  Value size = builder.createOrFold<arith::AddIOp>(loc, extent, added);
  Value zero = emit.getIndex(loc, builder.getIndexAttr(0));
  auto compare = [&](Predicate predicate, Value x) {
    return builder.createOrFold<arith::CmpIOp>(loc, predicate, x, zero);
  };
  auto require = [&](Value condition, StringRef reason) {
    cwl::RequireOp::create(builder, loc, op, condition,
                           "cannot pad an extent of {} by {} and {}: " + reason,
                           ValueRange{extent, op.getLow(), op.getHigh()});
  };
  Value signs = size;
  for (Value count : {added, Value(op.getLow()), Value(op.getHigh())})
    signs = builder.createOrFold<arith::OrIOp>(loc, signs, count);
  require(compare(Predicate::sge, signs), "a count is negative or too large");
  require(builder.createOrFold<arith::OrIOp>(loc,
                                             compare(Predicate::ne, extent),
                                             compare(Predicate::eq, added)),
          "there is no element to pad with");

  shape[op.getAxis()] = emit.getExtent(size);
  if (emit.shapes.checkResult(op, shape))
    replaceByWindow(emit, op, op.getBoundary(), int64_t(op.getAxis()),
                    op.getLow(), shape);
  else
    emit.replaceUnreachable(op, 0);
}
