//===- Tiling.cpp - A tile of a result, from slices of operands -----------===//

#include "Attach.h"
#include "Loops.h"
#include "cwise/IR/ExtentEmitter.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"

using namespace mlir;
using namespace mlir::cwise;

/// Slices fit each other even if the operands do not, so the op on them would
/// lose the error.
static void assertShapes(OpBuilder &builder, Operation *any) {
  auto op = dyn_cast<AlignedOp>(any);
  if (!op)
    return;
  Location loc = op.getLoc();
  ExtentEmitter emitter(builder, /*budget=*/0);
  ShapeSolution solution = emitter.analysis.solve(op, *getAlignment(op));
  auto require = [&](Value condition, StringRef rule) {
    cf::AssertOp::create(
        builder, loc, condition,
        ("'" + op->getName().getStringRef() + "' op: " + rule).str());
  };
  for (const ExtentCheck &check : solution.checks)
    require(emitter.passes(op, check), describe(check.fit));
  ExtentTable &extents = emitter.analysis.extents;
  for (auto [written, extent] :
       llvm::zip(cast<ShapedType>(op->getResult(0).getType()).getShape(),
                 solution.result))
    if (ShapedType::isStatic(written) && written != extents.getSize(extent))
      require(emitter.areEqual(loc, extent, extents.getStatic(written)),
              "the result must have the shape of its type");
}

namespace {

/// Builds one tile of an op's result.
class Tiler {
public:
  Tiler(OpBuilder &builder, Operation *op, Loops loops,
        ArrayRef<OpFoldResult> offsets, ArrayRef<OpFoldResult> sizes)
      : builder(op->getLoc(), builder), op(op), loops(std::move(loops)),
        offsets(offsets), sizes(sizes) {}

  /// Along an axis that the op needs whole, all of it is computed, and the tile
  /// is a slice of that.
  TilingResult build() {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    SmallVector<int64_t> shape = decomposeMixedValues(sizes).first;
    SmallVector<OpFoldResult> starts(offsets);
    bool isWider = false;
    for (auto [axis, loop] : llvm::enumerate(loops.result)) {
      if (loops.kinds[loop] == Loops::Kind::Parallel) {
        starts[axis] = builder.getIndexAttr(0);
        continue;
      }
      isWider |=
          type.isDynamicDim(axis) || shape[axis] != type.getDimSize(axis);
      shape[axis] = type.getDimSize(axis);
    }

    TilingResult tile;
    SmallVector<Value> operands(op->getOperands());
    for (auto [operand, axes] : llvm::zip_equal(operands, loops.operands))
      if (Operation *slice = sliceOperand(operand, axes)) {
        tile.generatedSlices.push_back(slice);
        operand = slice->getResult(0);
      }
    Operation *tiled = clone(builder, op, type.clone(shape), operands);
    tile.tiledOps = {tiled};
    tile.tiledValues = {
        (isWider ? createSlice(tiled->getResult(0), starts, sizes) : tiled)
            ->getResult(0)};
    return tile;
  }

private:
  /// Returns null if the tile needs all of the operand.
  Operation *sliceOperand(Value operand, ArrayRef<Loops::Axis> axes) {
    auto isCut = [&](Loops::Axis axis) {
      return loops.kinds[axis.loop] == Loops::Kind::Parallel;
    };
    if (llvm::none_of(axes, isCut))
      return nullptr;
    SmallVector<OpFoldResult> starts, counts;
    for (auto [index, axis] : llvm::enumerate(axes)) {
      OpFoldResult start = builder.getIndexAttr(0), count;
      if (!isCut(axis) || axis.mayStretch)
        count = tensor::getMixedSize(builder, builder.getLoc(), operand,
                                     int64_t(index));
      if (isCut(axis)) {
        size_t along =
            llvm::find(loops.result, axis.loop) - loops.result.begin();
        Value stretches = count ? isOne(count) : nullptr;
        start = choose(stretches, start, offsets[along]);
        count = choose(stretches, count, sizes[along]);
      }
      starts.push_back(start);
      counts.push_back(count);
    }
    return createSlice(operand, starts, counts);
  }

  Operation *createSlice(Value tensor, ArrayRef<OpFoldResult> starts,
                         ArrayRef<OpFoldResult> counts) {
    return tensor::ExtractSliceOp::create(
        builder, tensor, starts, counts,
        SmallVector<OpFoldResult>(starts.size(), builder.getIndexAttr(1)));
  }

  Value getValue(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), index);
  }
  Value isOne(OpFoldResult size) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                 getValue(size),
                                 getValue(builder.getIndexAttr(1)));
  }
  /// A null condition is false.
  OpFoldResult choose(Value condition, OpFoldResult onTrue,
                      OpFoldResult onFalse) {
    if (!condition)
      return onFalse;
    return builder.createOrFold<arith::SelectOp>(condition, getValue(onTrue),
                                                 getValue(onFalse));
  }

  ImplicitLocOpBuilder builder;
  Operation *op;
  Loops loops;
  ArrayRef<OpFoldResult> offsets, sizes;
};

/// The iteration domain is the result. No op here has a destination, in which
/// tiles of a reduced axis could be combined.
struct Model
    : TilingInterface::ExternalModel<Model, ReifyRankedShapedTypeOpInterface> {
  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    FailureOr<Loops> loops = Loops::of(op);
    return SmallVector<utils::IteratorType>(
        failed(loops) ? 0 : loops->result.size(),
        utils::IteratorType::parallel);
  }

  SmallVector<Range> getIterationDomain(Operation *op,
                                        OpBuilder &builder) const {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    ReifiedRankedShapedTypeDims shapes;
    if (failed(reifyResultShapes(builder, op, shapes)))
      return {};
    // The loops may have no trips.
    assertShapes(builder, op);
    return llvm::map_to_vector(shapes.front(), [&](OpFoldResult size) {
      return Range{builder.getIndexAttr(0), size, builder.getIndexAttr(1)};
    });
  }

  FailureOr<TilingResult>
  getTiledImplementation(Operation *op, OpBuilder &builder,
                         ArrayRef<OpFoldResult> offsets,
                         ArrayRef<OpFoldResult> sizes) const {
    FailureOr<Loops> loops = Loops::of(op);
    if (failed(loops))
      return failure();
    assertShapes(builder, op);
    return Tiler(builder, op, *loops, offsets, sizes).build();
  }

  LogicalResult getResultTilePosition(
      Operation *, OpBuilder &, unsigned, ArrayRef<OpFoldResult> offsets,
      ArrayRef<OpFoldResult> sizes, SmallVector<OpFoldResult> &resultOffsets,
      SmallVector<OpFoldResult> &resultSizes) const {
    resultOffsets.assign(offsets.begin(), offsets.end());
    resultSizes.assign(sizes.begin(), sizes.end());
    return success();
  }

  FailureOr<TilingResult>
  generateResultTileValue(Operation *op, OpBuilder &builder, unsigned,
                          ArrayRef<OpFoldResult> offsets,
                          ArrayRef<OpFoldResult> sizes) const {
    return getTiledImplementation(op, builder, offsets, sizes);
  }

  LogicalResult getIterationDomainTileFromResultTile(
      Operation *, OpBuilder &, unsigned, ArrayRef<OpFoldResult> offsets,
      ArrayRef<OpFoldResult> sizes,
      SmallVectorImpl<OpFoldResult> &domainOffsets,
      SmallVectorImpl<OpFoldResult> &domainSizes) const {
    domainOffsets.assign(offsets.begin(), offsets.end());
    domainSizes.assign(sizes.begin(), sizes.end());
    return success();
  }
};

} // namespace

void cwise::attachTilingModel(OperationName op) { op.attachInterface<Model>(); }
