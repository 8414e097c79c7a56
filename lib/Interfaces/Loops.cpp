//===- Loops.cpp - How an op can be cut into pieces -----------------------===//

#include "Loops.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/TensorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;
using Kind = Loops::Kind;

/// The axes of the result along which an element depends on its position.
static SmallVector<int64_t> getPositionalAxes(Operation *op) {
  auto from = [](uint64_t first, uint64_t count) {
    return llvm::to_vector(
        llvm::seq<int64_t>(int64_t(first), int64_t(first + count)));
  };
  return TypeSwitch<Operation *, SmallVector<int64_t>>(op)
      .Case<IotaOp, PadOp, RollOp, ScanOp>(
          [&](auto own) { return from(own.getAxis(), 1); })
      .Case<ScatterOp, ScatterAddOp>([&](auto own) {
        return from(own.getAxis(), own.getIndices().size());
      })
      .Case([&](ConstantOp own) {
        return from(0, own.getValue().isSplat() ? 0 : own.getType().getRank());
      })
      .Default(from(0, 0));
}

static FailureOr<Loops> getAlignedLoops(AlignedOp op) {
  FailureOr<Alignment> alignment = getAlignment(op);
  if (failed(alignment))
    return failure();
  ShapeSolution solution = ShapeAnalysis(/*budget=*/0).solve(op, *alignment);
  if (solution.conflict)
    return failure();

  Loops loops;
  loops.kinds.assign(alignment->rank,
                     isa<ReductionOp>(*op) ? Kind::Reduction : Kind::Whole);
  auto addLoop = [&] {
    loops.kinds.push_back(Kind::Whole);
    return std::ssize(loops.kinds) - 1;
  };
  for (auto [placement, stretches] :
       llvm::zip(alignment->operands, solution.stretches)) {
    auto &axes = loops.operands.emplace_back();
    for (auto [along, stretch] : llvm::zip(placement.axes, stretches))
      axes.push_back(
          {along == kUnitAxis || stretch == Stretch::Yes ? addLoop() : along,
           stretch == Stretch::Maybe});
  }
  for (auto [axis, along] : llvm::enumerate(alignment->resultAxes)) {
    Stretch stretch = alignment->resultLike
                          ? solution.stretches[*alignment->resultLike][axis]
                          : Stretch::No;
    bool isUnit = along == kUnitAxis || stretch == Stretch::Yes;
    loops.result.push_back(isUnit ? addLoop() : along);
    // Only run time tells whether such an axis of a `sum_to` is summed.
    if (!isUnit)
      loops.kinds[along] =
          stretch == Stretch::Maybe ? Kind::Whole : Kind::Parallel;
  }
  return loops;
}

/// For an op whose tensors all have the axes of its result.
static Loops getPlainLoops(Operation *op, int64_t rank) {
  Loops loops{SmallVector<Kind>(rank, Kind::Parallel),
              {},
              llvm::to_vector(llvm::seq(rank))};
  for (Type type : op->getOperandTypes())
    loops.operands.push_back(
        llvm::map_to_vector(llvm::seq(isa<TensorType>(type) ? rank : 0),
                            [](int64_t loop) { return Loops::Axis{loop}; }));
  return loops;
}

FailureOr<Loops> Loops::of(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return failure();
  auto aligned = dyn_cast<AlignedOp>(op);
  FailureOr<Loops> loops =
      aligned ? getAlignedLoops(aligned) : getPlainLoops(op, type.getRank());
  if (succeeded(loops))
    for (int64_t axis : getPositionalAxes(op))
      loops->kinds[loops->result[axis]] = Kind::Whole;
  return loops;
}
