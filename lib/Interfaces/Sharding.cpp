//===- Sharding.cpp - An op, spread over a grid of devices ----------------===//

#include "Attach.h"
#include "Loops.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Shard/Interfaces/ShardingInterfaceImpl.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::shard;
using Kind = Loops::Kind;

/// A sharding is fixed before run time, so a loop along which an operand may
/// stretch stays whole. Returns no loops for an op that has none.
static Loops getShardableLoops(Operation *op) {
  Loops loops = Loops::of(op).value_or(Loops());
  for (ArrayRef<Loops::Axis> axes : loops.operands)
    for (Loops::Axis axis : axes)
      if (axis.mayStretch)
        loops.kinds[axis.loop] = Kind::Whole;
  return loops;
}

/// Upstream rounds the size of a piece down, and so would drop elements.
static bool dividesEvenly(Operation *op, Type type, const Sharding &sharding,
                          SymbolTableCollection &symbols) {
  if (!sharding || !sharding.getStaticShardedDimsOffsets().empty())
    return true;
  GridOp grid = getGrid(op, sharding.getGridAttr(), symbols);
  return llvm::all_of(
      llvm::zip(cast<ShapedType>(type).getShape(), sharding.getSplitAxes()),
      [&](auto pair) {
        auto [size, gridAxes] = pair;
        int64_t pieces =
            collectiveProcessGroupSize(gridAxes.asArrayRef(), grid);
        return ShapedType::isDynamic(size) || ShapedType::isDynamic(pieces) ||
               size % pieces == 0;
      });
}

static ReductionKind getReductionKind(ReductionOp op) {
  bool isBool = getElementTypeOrSelf(op->getResult(0)).isInteger(1);
  return llvm::StringSwitch<ReductionKind>(op.getReductionName())
      .Case("sum", ReductionKind::Sum)
      .Case("prod", ReductionKind::Product)
      .Case("min", isBool ? ReductionKind::BitwiseAnd : ReductionKind::Min)
      .Case("max", isBool ? ReductionKind::BitwiseOr : ReductionKind::Max);
}

namespace {
struct Model : ShardingInterface::FallbackModel<Model> {
  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    return llvm::map_to_vector(getShardableLoops(op).kinds, [](Kind kind) {
      return kind == Kind::Reduction ? utils::IteratorType::reduction
                                     : utils::IteratorType::parallel;
    });
  }

  SmallVector<ReductionKind>
  getReductionLoopIteratorKinds(Operation *op) const {
    size_t count = llvm::count(getShardableLoops(op).kinds, Kind::Reduction);
    if (count == 0)
      return {};
    return SmallVector<ReductionKind>(count,
                                      getReductionKind(cast<ReductionOp>(op)));
  }

  SmallVector<AffineMap> getIndexingMaps(Operation *op) const {
    Loops loops = getShardableLoops(op);
    auto getMap = [&](ArrayRef<int64_t> axes) {
      return getAxisMap(axes, std::ssize(loops.kinds), op->getContext());
    };
    SmallVector<AffineMap> maps;
    for (ArrayRef<Loops::Axis> axes : loops.operands)
      maps.push_back(
          getMap(llvm::map_to_vector(axes, std::mem_fn(&Loops::Axis::loop))));
    maps.push_back(getMap(loops.result));
    return maps;
  }

  /// Never shards a loop that the op needs whole. Upstream gathers any operand
  /// that arrives split along such a loop.
  FailureOr<ShardingOption>
  getShardingOption(Operation *op, ArrayRef<Sharding> operands,
                    ArrayRef<Sharding> results) const {
    FailureOr<ShardingOption> option =
        shard::detail::defaultGetShardingOption(op, operands, results);
    if (succeeded(option))
      for (auto [gridAxes, kind] :
           llvm::zip(option->shardingArray, getShardableLoops(op).kinds))
        if (kind == Kind::Whole)
          gridAxes.clear();
    return option;
  }

  FailureOr<std::vector<Sharding>>
  getShardingAnnotations(Operation *op, const ShardingOption &option) const {
    return shard::detail::defaultGetShardingAnnotations(op, option);
  }

  /// Upstream's default would also annotate an operand that is an index.
  LogicalResult addShardingAnnotations(Operation *op, OpBuilder &builder,
                                       const ShardingOption &option) const {
    FailureOr<std::vector<Sharding>> shardings =
        getShardingAnnotations(op, option);
    if (failed(shardings))
      return failure();
    maybeInsertTargetShardingAnnotation(shardings->back(), op->getResult(0),
                                        builder);
    for (auto [operand, sharding] : llvm::zip(op->getOpOperands(), *shardings))
      if (isa<TensorType>(operand.get().getType()))
        maybeInsertSourceShardingAnnotation(sharding, operand, builder);
    return success();
  }

  LogicalResult partition(Operation *op, ArrayRef<Value> pieces,
                          ArrayRef<Sharding> operands,
                          ArrayRef<Sharding> results, IRMapping &mapping,
                          SymbolTableCollection &symbols,
                          OpBuilder &builder) const {
    if (failed(Loops::of(op)))
      return op->emitOpError()
             << "needs tensors of known rank to be partitioned";
    SmallVector<utils::IteratorType> iterators = getLoopIteratorTypes(op);
    ShardingArray split = getGridAxisAssignmentForLoopIterators(
        operands, results, iterators, getIndexingMaps(op));
    for (auto [gridAxes, kind] : llvm::zip(split, getShardableLoops(op).kinds))
      if (kind == Kind::Whole && !gridAxes.empty())
        return op->emitOpError()
               << "is sharded along an axis that it needs whole";
    for (auto [type, sharding] : llvm::zip(op->getOperandTypes(), operands))
      if (!dividesEvenly(op, type, sharding, symbols))
        return op->emitOpError()
               << "has an operand of type " << type
               << ", which its sharding does not divide evenly";

    partitionTriviallyShardableOperation(*op, pieces, operands, results,
                                         mapping, symbols, builder);
    Value piece = mapping.lookup(op->getResult(0));
    if (auto constant = piece.getDefiningOp<ConstantOp>();
        constant && constant.getType() != constant.getValue().getType())
      constant.setValueAttr(cast<DenseElementsAttr>(constant.getValue())
                                .resizeSplat(constant.getType()));
    if (SmallVector<GridAxis> reduced = getReductionGridAxes(iterators, split);
        !reduced.empty())
      mapping.map(op->getResult(0),
                  AllReduceOp::create(builder, op->getLoc(), piece,
                                      operands.front().getGrid(), reduced,
                                      getReductionKind(cast<ReductionOp>(op))));
    return success();
  }
};
} // namespace

void cwise::attachShardingModel(OperationName op) {
  op.attachInterface<Model>();
}
