//===- ExpandMovement.cpp - Windows and sweeps for upstream ---------------===//

#include "ExpandMovement.h"
#include "cwise/Conversion/Maps.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/IR/ElementwiseOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::cwise;

namespace {
/// Scalar code in which positions are i64.
struct ScalarEmitter {
  ScalarEmitter(OpBuilder &builder, Location loc)
      : builder(builder), loc(loc), arith(builder, loc) {}

  Expr toWord(Value index) {
    return arith.wrap(
        arith::IndexCastOp::create(builder, loc, builder.getI64Type(), index));
  }
  Value toIndex(Expr word) {
    return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                      word.getValue());
  }
  Expr extract(Value tensor, ValueRange position) {
    return arith.wrap(
        tensor::ExtractOp::create(builder, loc, tensor, position));
  }
  Value insert(Expr element, Value tensor, ValueRange position) {
    return tensor::InsertOp::create(builder, loc, arith.unwrap(element), tensor,
                                    position);
  }

  OpBuilder &builder;
  Location loc;
  ArithEmitter arith;
};
} // namespace

Value cwise::expand(OpBuilder &builder, cwl::IotaOp op) {
  Location loc = op.getLoc();
  auto count = [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
    return {ScalarEmitter(nested, loc)
                .toWord(linalg::IndexOp::create(nested, loc, 0))
                .getValue()};
  };
  return createMap(builder, loc, OpFoldResult(op.getSize()), {},
                   builder.getI64Type(), count)
      .getResult(0);
}

/// The element of an axis that stands at `position` once the axis is continued.
static Expr bringInside(Boundary boundary, Expr position, Expr extent) {
  if (boundary == Boundary::Wrap)
    return FloorModOp::scalar(position, extent);
  if (boundary == Boundary::Edge)
    return max(min(position, extent - 1), 0);
  bool repeatsEnds = boundary == Boundary::Symmetric;
  Expr period = 2 * (repeatsEnds ? extent : extent - 1);
  Expr phase = FloorModOp::scalar(position, period);
  return select(phase < extent, phase, period - phase - double(repeatsEnds));
}

Value cwise::expand(OpBuilder &builder, cwl::WindowOp op) {
  Location loc = op.getLoc();
  Type element = op.getType().getElementType();
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, loc, op.getSource());
  sizes[op.getAxis()] = op.getSize();
  auto gather = [&](OpBuilder &nested, ValueRange) -> SmallVector<Value> {
    ScalarEmitter emit(nested, loc);
    SmallVector<Value> indices;
    for (int64_t axis : llvm::seq(op.getType().getRank()))
      indices.push_back(linalg::IndexOp::create(nested, loc, axis));
    Value &index = indices[op.getAxis()];
    Expr scaled = emit.toWord(index);
    scaled = scaled * emit.toWord(op.getStep());
    Expr position = scaled + emit.toWord(op.getOffset());
    Expr extent = emit.toWord(op.getExtent());
    auto read = [&](Expr inside) {
      index = emit.toIndex(inside);
      return emit.arith.unwrap(emit.extract(op.getSource(), indices));
    };
    if (op.getBoundary() != Boundary::Zero)
      return {read(bringInside(op.getBoundary(), position, extent))};
    return {emit.arith.flow.choose(
        position.asUnsigned() < extent.asUnsigned(),
        [&] { return read(position); },
        [&] {
          return emit.arith.unwrap(emit.arith.constant(getZero(element)));
        })};
  };
  return createMap(builder, loc, sizes, {}, element, gather).getResult(0);
}

Value cwise::expand(OpBuilder &builder, cwl::LoadOp op) {
  ScalarEmitter emit(builder, op.getLoc());
  auto indices = llvm::map_to_vector(op.getIndices(), [&](Value word) {
    return emit.toIndex(emit.arith.wrap(word));
  });
  return tensor::ExtractOp::create(builder, op.getLoc(), op.getTable(),
                                   indices);
}

namespace {
/// Takes the terms at one position into the result so far.
struct SweepStep {
  Expr combine(Expr x, Expr y) const {
    return op.getSweep().getReduction().getReduction().combinePartials(x, y);
  }

  Value scan(SmallVector<Value> position, Value result, Value length) const {
    bool isReversed = op.getSweep().getKind() == cwl::SweepKind::ReverseScan;
    int64_t loop = op.getSweep().getLoop();
    Expr taken = emit.toWord(position[loop]);
    Expr index = isReversed ? emit.toWord(length) - 1 - taken : taken;
    position[loop] = emit.toIndex(index);
    Expr term = emit.extract(op.getTerms().front(), position);
    auto withEarlier = [&] {
      SmallVector<Value> before = position;
      before[loop] = emit.toIndex(isReversed ? index + 1 : index - 1);
      return combine(emit.extract(result, before), term).getValue();
    };
    Value total = emit.arith.flow.choose(
        taken == 0, [&] { return term.getValue(); }, withEarlier);
    return emit.insert(emit.arith.wrap(total, term.getType()), result,
                       position);
  }

  Value argmax(SmallVector<Value> position, Value result) const {
    int64_t loop = op.getSweep().getLoop();
    Expr index = emit.toWord(position[loop]);
    auto line = llvm::map_to_vector(getAxes(op.getMap()), [&](int64_t axis) {
      return axis == kUnitAxis ? emit.toIndex(index.like(0)) : position[axis];
    });
    Expr key = emit.extract(op.getTerms().front(), position);
    Expr best = emit.arith.wrap(emit.arith.flow.choose(
        index == 0, [&] { return index.getValue(); },
        [&] { return emit.extract(result, line).getValue(); }));
    position[loop] = emit.toIndex(best);
    Expr isGreater = key > emit.extract(op.getTerms().front(), position);
    return emit.insert(select(isGreater, index, best), result, line);
  }

  /// The check of the indices has ended the program unless all are in bounds.
  Value scatter(ValueRange position, Value result) const {
    Expr flat = emit.extract(op.getTerms().front(), position);
    SmallVector<Value> target(op.getType().getRank());
    for (int64_t axis : llvm::reverse(llvm::seq(op.getType().getRank()))) {
      Expr extent = emit.toWord(
          emit.builder.createOrFold<tensor::DimOp>(emit.loc, result, axis));
      target[axis] = emit.toIndex(flat % extent);
      flat = flat / extent;
    }
    Expr value = emit.extract(op.getTerms().back(), position);
    if (op.getSweep().getReduction())
      value = combine(emit.extract(result, target), value);
    return emit.insert(value, result, target);
  }

  ScalarEmitter &emit;
  mutable cwl::SweepOp op;
};
} // namespace

Value cwise::expand(OpBuilder &builder, cwl::SweepOp op) {
  Location loc = op.getLoc();
  SmallVector<Value> ends = getValueOrCreateConstantIndexOp(
      builder, loc, tensor::getMixedSizes(builder, loc, op.getTerms().front()));
  SmallVector<Value> zeros(ends.size(),
                           arith::ConstantIndexOp::create(builder, loc, 0));
  SmallVector<Value> ones(ends.size(),
                          arith::ConstantIndexOp::create(builder, loc, 1));
  auto body = [&](OpBuilder &nested, Location, ValueRange position,
                  ValueRange carried) -> scf::ValueVector {
    ScalarEmitter emit(nested, loc);
    SweepStep step{emit, op};
    if (op.getSweep().getKind() == cwl::SweepKind::Scatter)
      return {step.scatter(position, carried[0])};
    if (op.getSweep().getKind() == cwl::SweepKind::Argmax)
      return {step.argmax(position, carried[0])};
    return {step.scan(position, carried[0], ends[op.getSweep().getLoop()])};
  };
  return scf::buildLoopNest(builder, loc, zeros, ends, ones, op.getDest(), body)
      .results.front();
}
