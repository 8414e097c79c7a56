//===- ControlFlowPullbacks.cpp - Gradients of scf.if and scf.for ---------===//

#include "Differentiator.h"
#include "Pullbacks.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::cwise;

/// Whether running `root` again leaves the program's meaning as it is.
static bool canRepeat(Operation *root, SymbolTable &symbols) {
  SmallVector<Operation *> pending{root};
  SmallPtrSet<Operation *, 8> seen;
  auto visit = [&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op)) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (!callee || callee.isExternal())
        return WalkResult::interrupt();
      if (seen.insert(callee).second)
        pending.push_back(callee);
    }
    return WalkResult(failure(
        llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>)));
  };
  while (!pending.empty())
    if (pending.pop_back_val()->walk(visit).wasInterrupted())
      return false;
  return true;
}

namespace {

/// The values that a loop carries into each of its trips, which are counted
/// from 0. They are kept on tapes if their shapes stay the same. If not, the
/// earlier trips are run again for each.
class Trips {
public:
  Trips(OpBuilder &builder, scf::ForOp loop)
      : builder(builder), loop(loop), loc(loop.getLoc()) {
    Value span =
        arith::SubIOp::create(builder, loc, toIndex(loop.getUpperBound()),
                              toIndex(loop.getLowerBound()));
    count = arith::CeilDivSIOp::create(
        builder, loc, arith::MaxSIOp::create(builder, loc, span, getIndex(0)),
        toIndex(loop.getStep()));
    if (llvm::all_of(loop.getRegionIterArgs(), [&](BlockArgument argument) {
          return fitsOnTape(argument);
        })) {
      auto empty =
          llvm::map_to_vector(loop.getInits(), [&](Value init) -> Value {
            return tensor::EmptyOp::create(
                builder, loc, getSlot(init, count).withTrips(count),
                getTensorType(init).getElementType());
          });
      tapes = run(count, empty).drop_front(empty.size());
    }
  }

  /// The arguments of the loop's body on that trip.
  SmallVector<Value> getArguments(Value trip) {
    SmallVector<Value> arguments{getInductionValue(trip)};
    if (tapes.empty())
      llvm::append_range(arguments, run(trip, {}));
    for (auto [tape, init] : llvm::zip(tapes, loop.getInits()))
      arguments.push_back(read(tape, trip, init));
    return arguments;
  }

  /// Starts a loop of `trips` trips, and moves the builder into it.
  scf::ForOp begin(Value trips, ValueRange inits) {
    Value zero = getIndex(0);
    auto started = scf::ForOp::create(builder, loc, zero, trips, getIndex(1),
                                      inits, [](auto &&...) {});
    builder.setInsertionPointToStart(started.getBody());
    return started;
  }
  void end(scf::ForOp started, ValueRange yielded) {
    scf::YieldOp::create(builder, loc, yielded);
    builder.setInsertionPointAfter(started);
  }

  /// The trip that lies `steps` before the last.
  Value fromLast(Value steps) {
    Value last = arith::SubIOp::create(builder, loc, count, getIndex(1));
    return arith::SubIOp::create(builder, loc, last, steps);
  }

  Value count;

private:
  /// Where a tape holds the value of one trip.
  struct Slot {
    SmallVector<OpFoldResult> withTrips(Value trips) const {
      SmallVector<OpFoldResult> all = sizes;
      all.front() = trips;
      return all;
    }
    SmallVector<OpFoldResult> offsets, sizes, strides;
  };

  bool fitsOnTape(BlockArgument argument) {
    if (!isa<RankedTensorType>(argument.getType()))
      return getPartType(argument.getType()).isIntOrIndexOrFloat();
    ShapeAnalysis analysis = ShapeAnalysis::forProofs();
    Shape shape = analysis.getShape(argument);
    return analysis.extents.areEqual(
        shape, analysis.getShape(loop.getTiedLoopInit(argument)->get()));
  }

  Slot getSlot(Value init, Value trip) {
    Slot slot{{trip}, {builder.getIndexAttr(1)}, {}};
    if (isa<TensorType>(init.getType()))
      llvm::append_range(slot.sizes, tensor::getMixedSizes(builder, loc, init));
    slot.offsets.resize(slot.sizes.size(), builder.getIndexAttr(0));
    slot.strides.resize(slot.sizes.size(), builder.getIndexAttr(1));
    return slot;
  }

  /// The type in which a value is stored. A GPU has no tensors of `index`.
  RankedTensorType getTensorType(Value value) {
    Type type =
        value.getType().isIndex() ? builder.getI64Type() : value.getType();
    return isa<TensorType>(type) ? cast<RankedTensorType>(type)
                                 : RankedTensorType::get({}, type);
  }

  Value write(Value value, Value tape, Value trip, Value init) {
    if (value.getType().isIndex())
      value =
          arith::IndexCastOp::create(builder, loc, builder.getI64Type(), value);
    if (!isa<TensorType>(value.getType()))
      value =
          tensor::SplatOp::create(builder, loc, value, getTensorType(value));
    Slot slot = getSlot(init, trip);
    return tensor::InsertSliceOp::create(
        builder, loc, value, tape, slot.offsets, slot.sizes, slot.strides);
  }

  Value read(Value tape, Value trip, Value init) {
    Slot slot = getSlot(init, trip);
    Value value =
        tensor::ExtractSliceOp::create(builder, loc, getTensorType(init), tape,
                                       slot.offsets, slot.sizes, slot.strides);
    if (isa<TensorType>(init.getType()))
      return value;
    value = tensor::ExtractOp::create(builder, loc, value, ValueRange());
    return init.getType().isIndex() ? toIndex(value) : value;
  }

  /// Runs the first `trips` trips, and records them on the tapes, if any.
  /// Returns the carried values and then the tapes.
  ValueRange run(Value trips, ValueRange emptyTapes) {
    SmallVector<Value> inits(loop.getInits());
    llvm::append_range(inits, emptyTapes);
    scf::ForOp copy = begin(trips, inits);
    ValueRange carried = copy.getRegionIterArgs().drop_back(emptyTapes.size());
    SmallVector<Value> written;
    for (auto [value, tape, init] : llvm::zip(
             carried, copy.getRegionIterArgs().take_back(emptyTapes.size()),
             inits))
      written.push_back(write(value, tape, copy.getInductionVar(), init));

    IRMapping mapping;
    mapping.map(loop.getInductionVar(),
                getInductionValue(copy.getInductionVar()));
    mapping.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator())
      builder.clone(op, mapping);
    auto yielded = llvm::map_to_vector(loop.getYieldedValues(), [&](Value v) {
      return mapping.lookupOrDefault(v);
    });
    llvm::append_range(yielded, written);
    end(copy, yielded);
    return copy.getResults();
  }

  Value getIndex(int64_t value) {
    return arith::ConstantIndexOp::create(builder, loc, value);
  }
  Value toIndex(Value bound) {
    if (bound.getType().isIndex())
      return bound;
    if (loop.getUnsignedCmp())
      return arith::IndexCastUIOp::create(builder, loc, builder.getIndexType(),
                                          bound);
    return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                      bound);
  }
  Value getInductionValue(Value trip) {
    Value step = loop.getStep();
    if (!step.getType().isIndex())
      trip = arith::IndexCastOp::create(builder, loc, step.getType(), trip);
    return arith::AddIOp::create(
        builder, loc, loop.getLowerBound(),
        arith::MulIOp::create(builder, loc, trip, step));
  }

  OpBuilder &builder;
  scf::ForOp loop;
  Location loc;
  ValueRange tapes;
};

} // namespace

LogicalResult Differentiator::pullBackBranch(const Step &step,
                                             ValueRange captured) {
  auto branch = cast<scf::IfOp>(step.op);
  auto backward = scf::IfOp::create(
      builder, branch.getLoc(), captured.getTypes(), branch.getCondition(),
      /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [arm, backwardArm] :
       llvm::zip(branch->getRegions(), backward->getRegions())) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&backwardArm.front());
    Differentiator inner(builder, symbols, captured, step.callers);
    for (auto [yielded, result] :
         llvm::zip(inner.emitForward(arm.front(), {}), branch.getResults()))
      inner.accumulate(yielded, adjoints.lookup(result));
    if (failed(inner.emitBackward()))
      return failure();
    scf::YieldOp::create(builder, branch.getLoc(),
                         llvm::map_to_vector(captured, [&](Value x) {
                           return inner.getAdjoint(x);
                         }));
  }
  for (auto [value, term] : llvm::zip(captured, backward.getResults()))
    accumulate(value, term);
  return success();
}

/// The backward loop carries the adjoints of the carried values that vary, and
/// then those of `captured`.
LogicalResult Differentiator::pullBackLoop(const Step &step,
                                           ValueRange captured) {
  auto loop = cast<scf::ForOp>(step.op);
  auto positions = llvm::filter_to_vector(
      llvm::seq(loop.getNumResults()), [&](unsigned position) {
        return varying.contains(loop.getResult(position));
      });
  // Those of `carried` that vary, and then `captured`.
  auto select = [&](ValueRange carried) {
    auto values = llvm::map_to_vector(
        positions, [&](unsigned position) { return carried[position]; });
    llvm::append_range(values, captured);
    return values;
  };
  if (!llvm::all_of(ValueRange(select(loop.getResults())).getTypes(),
                    isDifferentiable))
    return reportNoDerivative(loop);
  auto inits = llvm::map_to_vector(select(loop.getResults()),
                                   [&](Value x) { return getAdjoint(x); });

  Trips trips(builder, loop);
  scf::ForOp backward = trips.begin(trips.count, inits);
  SmallVector<Value> arguments =
      trips.getArguments(trips.fromLast(backward.getInductionVar()));
  SmallVector<Value> variables = select(ValueRange(arguments).drop_front());
  Differentiator inner(builder, symbols, variables, step.callers);
  for (auto [value, adjoint] :
       llvm::zip(select(inner.emitForward(*loop.getBody(), arguments)),
                 backward.getRegionIterArgs()))
    inner.accumulate(value, adjoint);
  if (failed(inner.emitBackward()))
    return failure();
  trips.end(backward, llvm::map_to_vector(variables, [&](Value x) {
              return inner.getAdjoint(x);
            }));

  // The sums for `captured` have started from their adjoints.
  for (Value value : captured)
    adjoints.erase(value);
  for (auto [value, term] :
       llvm::zip(select(loop.getInits()), backward.getResults()))
    accumulate(value, term);
  return success();
}

/// The values inside a region are gone once it has run, so it is run again.
LogicalResult Differentiator::pullBackRegions(const Step &step) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(step.op->getRegions(), used);
  auto captured = llvm::filter_to_vector(
      used, [&](Value x) { return varying.contains(x); });
  if (!canRepeat(step.op, symbols) ||
      !llvm::all_of(ValueRange(captured).getTypes(), isDifferentiable))
    return reportNoDerivative(step.op);
  return isa<scf::IfOp>(step.op) ? pullBackBranch(step, captured)
                                 : pullBackLoop(step, captured);
}
