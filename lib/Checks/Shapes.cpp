//===- Shapes.cpp - Checks of extents, indices and slices -----------------===//

#include "Checker.h"
#include "cwise/Emit/ControlFlowBuilder.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;

static bool isRanked(Value value) {
  return isa<RankedTensorType, MemRefType>(value.getType());
}

/// For an op whose result takes its `?` extents from `sizes`.
static void checkNewShape(Checker &check, ShapedType type, ValueRange sizes) {
  if (sizes.empty())
    return;
  check.expectNonNegative(sizes);
  Indices shape = check.getIndices(
      getMixedValues(type.getShape(), sizes, type.getContext()));
  check.require(Message() << "has a negative extent in the shape " << shape);
}

static void checkSameShapes(Checker &check, ValueRange operands) {
  Indices first = check.getShape(operands.front());
  for (Value operand : operands.drop_front()) {
    Indices shape = check.getShape(operand);
    check.expectEqual(first, shape);
    check.require(Message() << "needs operands of one shape, but has " << first
                            << " and " << shape);
  }
}

static void checkElementwise(Checker &check, Operation *op) {
  auto tensors = llvm::filter_to_vector(op->getOperands(), isRanked);
  // A scalar condition chooses between whole tensors, of any two shapes.
  if (tensors.empty() ||
      (isa<arith::SelectOp>(op) && !isRanked(op->getOperand(0))))
    return;
  checkSameShapes(check, tensors);
  if (op->getNumResults() == 1 && isRanked(op->getResult(0)))
    check.requireResultShape(check.getShape(tensors.front()));
}

//===----------------------------------------------------------------------===//
// Indices and slices
//===----------------------------------------------------------------------===//

static void checkPosition(Checker &check, Value shaped, ValueRange position) {
  Indices shape = check.getShape(shaped);
  for (auto [index, extent] : llvm::zip_equal(position, shape))
    check.expect(check.isBelow(index, extent));
  check.require((Message() << "has the index ").list(position)
                << ", which is out of bounds for the shape " << shape);
}

static void checkAxis(Checker &check, ShapedDimOpInterface op) {
  Value shaped = op.getShapedValue();
  Value rank =
      isRanked(shaped)
          ? check.getIndex(cast<ShapedType>(shaped.getType()).getRank())
          : check.getRank(shaped);
  Value axis = check.getIndex(op.getDimension());
  check.expect(check.isBelow(axis, rank));
  check.require(Message() << "asks for axis " << axis << " at rank " << rank);
}

/// An empty slice may start at the very end. A stride may be 0 or negative.
static Value isInBounds(Checker &check, Value extent, Value offset, Value size,
                        Value stride) {
  Value startFits = check.isAtMost(offset, extent);
  Value ahead = check.build<arith::SubIOp>(extent, offset);
  if (isOneInteger(stride))
    return check.build<arith::AndIOp>(startFits, check.isAtMost(size, ahead));

  // The elements that can be reached, going from `offset` the stride's way.
  Value zero = check.getIndex(0);
  Value one = check.getIndex(1);
  Value isReversed = check.isNegative(stride);
  Value reach = check.build<arith::SelectOp>(
      isReversed, check.build<arith::AddIOp>(offset, one), ahead);
  Value step = check.build<arith::SelectOp>(
      isReversed, check.build<arith::SubIOp>(zero, stride), stride);
  Value steps =
      check.build<arith::SubIOp>(check.build<arith::MaxSIOp>(size, one), one);
  check.expectNonNegative(size);
  Value endsFit = check.build<arith::AndIOp>(
      check.isBelow(offset, extent),
      check.isBelow(check.product({step, steps}), reach));
  return check.build<arith::SelectOp>(check.isEqual(size, zero), startFits,
                                      endsFit);
}

static void checkSlice(Checker &check, OffsetSizeAndStrideOpInterface op,
                       Value whole) {
  Indices shape = check.getShape(whole);
  Indices offsets = check.getIndices(op.getMixedOffsets());
  Indices sizes = check.getIndices(op.getMixedSizes());
  Indices strides = check.getIndices(op.getMixedStrides());
  for (auto [extent, offset, size, stride] :
       llvm::zip_equal(shape, offsets, sizes, strides))
    check.expect(isInBounds(check, extent, offset, size, stride));
  Message message;
  (message << "has the slice ").list(offsets).list(sizes).list(strides);
  check.require(message << ", which is out of bounds for the shape " << shape);
}

/// Which of several elements would stay in one place is not defined.
static void checkDistinctPlaces(Checker &check, const Indices &sizes,
                                const Indices &strides) {
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    Value one = check.getIndex(1);
    check.expect(
        check.isAtMost(check.build<arith::SelectOp>(
                           check.isEqual(stride, check.getIndex(0)), size, one),
                       one));
  }
  check.require(
      (Message() << "writes the shape " << sizes << " by the strides ")
          .list(strides)
      << ", which puts several elements in one place");
}

static void checkWrittenBuffer(Checker &check, Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || type.getLayout().isIdentity() || !type.isStrided())
    return;
  auto metadata = memref::ExtractStridedMetadataOp::create(
      check.builder, buffer.getLoc(), buffer);
  checkDistinctPlaces(check, check.getShape(buffer),
                      Indices(metadata.getStrides()));
}

template <typename Insertion>
static void checkInsertion(Checker &check, Insertion op) {
  checkSlice(check, op, op.getDest());
  Indices shape = check.getShape(op.getSource());
  Indices sizes = check.getIndices(op.getMixedSizes());
  Indices kept =
      check.getIndices(getKeptSizes(op.getMixedSizes(), op.getDroppedDims()));
  check.expectEqual(shape, kept);
  check.require(Message() << "cannot insert " << shape
                          << " into a slice of shape " << sizes);
  checkDistinctPlaces(check, sizes, check.getIndices(op.getMixedStrides()));
}

//===----------------------------------------------------------------------===//
// Casts and reshapes
//===----------------------------------------------------------------------===//

static void checkCast(Checker &check, tensor::CastOp op) {
  if (!op.getType().hasRank() || tensor::canFoldIntoConsumerOp(op))
    return;
  Value source = skipRankErasure(op.getSource());
  if (isRanked(source))
    return check.requireResultShape(check.getShape(source));

  Value rank = check.getRank(source);
  check.expect(check.isEqual(rank, check.getIndex(op.getType().getRank())));
  check.require(Message() << "has a result of rank " << rank
                          << ", but its type says "
                          << formatShape(op.getType().getShape()));
  Indices shape;
  for (int64_t axis : llvm::seq(op.getType().getRank()))
    shape.push_back(check.build<tensor::DimOp>(source, axis));
  check.requireResultShape(shape);
}

static void checkCast(Checker &check, memref::CastOp op) {
  auto type = dyn_cast<MemRefType>(op.getType());
  if (!type)
    return;
  check.requireResultShape(check.getShape(op.getSource()));
  if (type.getLayout() ==
      cast<MemRefType>(op.getSource().getType()).getLayout())
    return;

  auto metadata = memref::ExtractStridedMetadataOp::create(
      check.builder, op.getLoc(), op.getSource());
  Indices actual(metadata.getStrides());
  actual.push_back(metadata.getOffset());
  auto [written, offset] = type.getStridesAndOffset();
  written.push_back(offset);
  for (auto [value, claim] : llvm::zip_equal(actual, written))
    if (ShapedType::isStatic(claim))
      check.expect(check.isEqual(value, check.getIndex(claim)));
  // The identity layout also fixes the strides that its type cannot state.
  for (int64_t axis = 1; type.getLayout().isIdentity() && axis < type.getRank();
       ++axis)
    check.expect(check.isEqual(
        actual[axis - 1],
        check.product({actual[axis], metadata.getSizes()[axis]})));
  check.require((Message() << "has the strides ").list(metadata.getStrides())
                << " and the offset " << metadata.getOffset()
                << ", which contradict its type");
}

/// No group of a reshape ties the extents of its other side to rank 0.
static void expectOnes(Checker &check, const Indices &shape) {
  check.expectEqual(shape, Indices(shape.size(), check.getIndex(1)));
}

template <typename CollapseShape>
static void checkCollapse(Checker &check, CollapseShape op) {
  if (op.getType().getRank() > 0)
    return;
  Indices source = check.getShape(op.getSrc());
  expectOnes(check, source);
  check.require(Message() << "cannot collapse " << source << " into []");
}

template <typename ExpandShape>
static void checkExpansion(Checker &check, ExpandShape op) {
  Indices source = check.getShape(op.getSrc());
  Indices shape = check.getIndices(op.getMixedOutputShape());
  if (source.empty())
    expectOnes(check, shape);
  for (auto [extent, group] :
       llvm::zip_equal(source, op.getReassociationIndices())) {
    Indices factors;
    for (int64_t axis : group)
      if (!isOneInteger(shape[axis]))
        factors.push_back(shape[axis]);
    // A negative factor could hide beside a 0.
    if (factors.size() > 1)
      check.expectNonNegative(factors);
    check.expect(check.isEqual(check.product(factors), extent));
  }
  check.require(Message() << "cannot expand " << source << " into " << shape);
  check.requireResultShape(shape);
}

static Value countElements(Checker &check, Value tensor) {
  tensor = skipRankErasure(tensor);
  if (isRanked(tensor))
    return check.product(check.getShape(tensor));
  Value one = check.getIndex(1);
  Location loc = tensor.getLoc();
  auto multiply = [&](Value axis, ValueRange count) -> SmallVector<Value> {
    Value extent = tensor::DimOp::create(check.builder, loc, tensor, axis);
    return {arith::MulIOp::create(check.builder, loc, count[0], extent)};
  };
  Value zero = check.getIndex(0);
  return ControlFlowBuilder(check.builder, loc)
      .forLoop(zero, check.getRank(tensor), one, one, multiply)
      .front();
}

static void checkReshape(Checker &check, tensor::ReshapeOp op) {
  Indices shape;
  for (int64_t axis : llvm::seq(op.getShape().getType().getDimSize(0)))
    shape.push_back(check.getIndex(check.build<tensor::ExtractOp>(
        op.getShape(), ValueRange(check.getIndex(axis)))));
  Value count = countElements(check, op.getSource());
  check.expectNonNegative(shape);
  check.expect(check.isEqual(check.product(shape), count));
  check.require(Message() << "cannot give " << count << " elements the shape "
                          << shape);
  if (op.getType().hasRank())
    check.requireResultShape(shape);
}

//===----------------------------------------------------------------------===//
// Joining and padding
//===----------------------------------------------------------------------===//

static void checkConcat(Checker &check, tensor::ConcatOp op) {
  uint64_t along = op.getDim();
  Indices first = check.getShape(op.getInputs().front());
  Indices lengths{first[along]};
  for (Value input : op.getInputs().drop_front()) {
    Indices shape = check.getShape(input);
    lengths.push_back(shape[along]);
    for (size_t axis : llvm::seq(shape.size()))
      if (axis != along)
        check.expect(check.isEqual(first[axis], shape[axis]));
    check.require(Message() << "cannot join " << first << " with " << shape
                            << " along axis " << Twine(along)
                            << ": the other extents must be equal");
  }
  first[along] = check.sum(lengths);
  check.require(
      (Message() << "overflows in adding the extents ").list(lengths));
  check.requireResultShape(first);
}

static void checkPad(Checker &check, tensor::PadOp op) {
  Indices source = check.getShape(op.getSource());
  Indices low = check.getIndices(op.getMixedLowPad());
  Indices high = check.getIndices(op.getMixedHighPad());
  check.expectNonNegative(low);
  check.expectNonNegative(high);
  Indices shape;
  for (auto [before, extent, after] : llvm::zip_equal(low, source, high))
    shape.push_back(check.sum({extent, before, after}));
  Message message;
  (message << "cannot pad " << source << " by ").list(low);
  check.require((message << " and ").list(high));
  check.requireResultShape(shape);
}

void cwise::checkShapes(Operation *op) {
  Checker check(op);
  if (op->hasTrait<OpTrait::Elementwise>())
    return checkElementwise(check, op);
  llvm::TypeSwitch<Operation *>(op)
      .Case<tensor::EmptyOp, tensor::SplatOp, bufferization::AllocTensorOp,
            memref::AllocOp, memref::AllocaOp>([&](auto op) {
        checkNewShape(check, op.getType(), op.getDynamicSizes());
      })
      .Case([&](tensor::GenerateOp op) {
        checkNewShape(check, op.getType(), op.getDynamicExtents());
      })
      .Case<memref::CopyOp, bufferization::MaterializeInDestinationOp>(
          [&](auto op) {
            checkSameShapes(check, op->getOperands());
            checkWrittenBuffer(check, op->getOperand(1));
          })
      .Case([&](bufferization::ToTensorOp op) {
        if (op.getWritable())
          checkWrittenBuffer(check, op.getBuffer());
      })
      .Case([&](tensor::ExtractOp op) {
        checkPosition(check, op.getTensor(), op.getIndices());
      })
      .Case([&](tensor::InsertOp op) {
        checkPosition(check, op.getDest(), op.getIndices());
      })
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp>([&](auto op) {
        checkPosition(check, op.getMemref(), op.getIndices());
      })
      .Case([&](ShapedDimOpInterface op) { checkAxis(check, op); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto op) { checkSlice(check, op, op.getSource()); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto op) { checkInsertion(check, op); })
      .Case<tensor::CastOp, memref::CastOp>(
          [&](auto op) { checkCast(check, op); })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>(
          [&](auto op) { checkCollapse(check, op); })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto op) { checkExpansion(check, op); })
      .Case([&](tensor::ReshapeOp op) { checkReshape(check, op); })
      .Case([&](tensor::ConcatOp op) { checkConcat(check, op); })
      .Case([&](tensor::PadOp op) { checkPad(check, op); });
}
