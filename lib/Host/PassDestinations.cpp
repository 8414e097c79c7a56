//===- PassDestinations.cpp - Launches that write to their places ---------===//
//
// A `materialize_in_destination` says that a tensor must end up in a buffer. It
// is taken apart along the ops that made the tensor, until a launch can be
// given the buffer itself. The copy that is left then does nothing.
//
//===----------------------------------------------------------------------===//

#include "ReuseBuffers.h"
#include "ShapeWork.h"
#include "cwise/Host/Passes.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Iterators.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_PASSDESTINATIONSPASS
#include "cwise/Host/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;
using bufferization::AllocTensorOp;
using bufferization::ToTensorOp;
using Materialize = bufferization::MaterializeInDestinationOp;

//===----------------------------------------------------------------------===//
// Moving ops
//===----------------------------------------------------------------------===//

static bool collectLater(Value value, Operation *point,
                         SetVector<Operation *> &later) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getBlock() != point->getBlock() ||
      op->isBeforeInBlock(point) || later.contains(op))
    return true;
  bool canMove =
      isa<cwl::ResultOp, memref::AllocOp>(op) ||
      (isShapeArithmetic(op) &&
       llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>));
  return canMove &&
         llvm::all_of(op->getOperands(),
                      [&](Value operand) {
                        return collectLater(operand, point, later);
                      }) &&
         later.insert(op);
}

/// Makes `values` available before `point`, so that it can write what `end`
/// would. It fails if a check lies between the two.
static LogicalResult hoistAbove(ValueRange values, Operation *point,
                                Operation *end) {
  SetVector<Operation *> later;
  if (point->getBlock() != end->getBlock() ||
      llvm::any_of(llvm::make_pointer_range(llvm::make_range(
                       point->getIterator(), end->getIterator())),
                   mayGuard) ||
      !llvm::all_of(values, [&](Value value) {
        return collectLater(value, point, later);
      }))
    return failure();
  for (Operation *op : later)
    op->moveBefore(point);
  return success();
}

/// The extents of `tensor`, from before the ops that compute its elements.
static SmallVector<Value> getExtents(OpBuilder &builder, Location loc,
                                     Value tensor) {
  SmallVector<Value> extents;
  for (int64_t axis : llvm::seq(cast<ShapedType>(tensor.getType()).getRank()))
    extents.push_back(tensor::DimOp::create(builder, loc, tensor, axis));
  auto holder =
      UnrealizedConversionCastOp::create(builder, loc, TypeRange(), extents);
  traceExtents(extents);
  extents.assign(holder->operand_begin(), holder->operand_end());
  holder.erase();
  return extents;
}

/// Whether `tensor` is used, apart from by `next`, only by launches that read
/// it before `end`. `isAllowed` may permit other uses.
static bool
isOnlyReadBefore(Value tensor, Operation *next, Operation *end,
                 function_ref<bool(OpOperand &)> isAllowed = nullptr) {
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<tensor::DimOp>(user) || isOpTriviallyDead(user) ||
        (isAllowed && isAllowed(use)))
      return true;
    if (user == next)
      return llvm::count(user->getOperands(), tensor) == 1;
    if (auto view = dyn_cast<ViewOp>(user); view && view.isMetadataOnly())
      return isOnlyReadBefore(user->getResult(0), nullptr, end, isAllowed);
    auto launch = dyn_cast<cwl::LaunchOp>(user);
    return launch && !launch.isDpsInit(&use) &&
           user->getBlock() == end->getBlock() && user->isBeforeInBlock(end);
  });
}

//===----------------------------------------------------------------------===//
// Inserted slices
//===----------------------------------------------------------------------===//

/// The launch that could write what `insert` inserts, and its output.
static OpOperand *findWriter(tensor::InsertSliceOp insert) {
  Value part = insert.getSource();
  while (part.hasOneUse() && part.getDefiningOp<tensor::CastOp>())
    part = part.getDefiningOp()->getOperand(0);
  auto launch = part.getDefiningOp<cwl::LaunchOp>();
  if (!launch || !part.hasOneUse() ||
      launch->getBlock() != insert->getBlock() ||
      failed(verifyCompatibleShape(part.getType(), insert.getSourceType())))
    return nullptr;
  OpOperand *output = launch.getTiedOpOperand(cast<OpResult>(part));
  return output->get().getDefiningOp<AllocTensorOp>() ? output : nullptr;
}

/// Whether the writer of `insert` reads, by `use`, just the element of `whole`
/// that it is about to replace.
static bool readsOwnPlace(OpOperand &use, tensor::InsertSliceOp insert,
                          Value whole) {
  OpOperand *output = findWriter(insert);
  auto slice = use.get().getDefiningOp<tensor::ExtractSliceOp>();
  if (!output || use.getOwner() != output->getOwner() || !slice ||
      slice.getSource() != whole ||
      !slice.isSameAs(insert, isEqualConstantIntOrValue) ||
      slice.getDroppedDims() != insert.getDroppedDims())
    return false;
  auto launch = cast<cwl::LaunchOp>(use.getOwner());
  return launch.isElementwise(use) &&
         launch.getMap(use) == launch.getMap(*output) &&
         !SymbolTable::lookupNearestSymbolFrom<cwl::KernelOp>(
              launch, launch.getKernelAttr())
              .reduces();
}

/// Gives the writer a slice of the destination. Bufferization then adds a copy
/// only if the launch also reads other elements of it.
static void writeToSlice(tensor::InsertSliceOp insert) {
  OpOperand *output = findWriter(insert);
  if (!output || failed(hoistAbove(insert->getOperands().drop_front(),
                                   output->getOwner(), insert)))
    return;
  Operation *launch = output->getOwner();
  Operation *fresh = output->get().getDefiningOp();
  OpBuilder builder(launch);
  auto own = llvm::find_if(launch->getOpOperands(), [&](OpOperand &use) {
    return readsOwnPlace(use, insert, insert.getDest());
  });
  Value slice = own != launch->getOpOperands().end()
                    ? own->get()
                    : tensor::ExtractSliceOp::create(
                          builder, insert.getLoc(), insert.getSourceType(),
                          insert.getDest(), insert.getMixedOffsets(),
                          insert.getMixedSizes(), insert.getMixedStrides());
  output->set(castShape(builder, slice, output->get().getType()));
  if (fresh->use_empty())
    fresh->erase();
}

/// Lets the caller pass an argument as the result that updates it, if all else
/// that reads the argument is done before `firstWrite`.
static void allowInPlace(Value old, Materialize copy,
                         tensor::InsertSliceOp insert, Operation *firstWrite) {
  auto result = copy.getDest().getDefiningOp<cwl::ResultOp>();
  auto view = old.getDefiningOp<ToTensorOp>();
  if (!result || !view || !view.getBuffer().getDefiningOp<cwl::EnterOp>() ||
      mayFailInLaunch(result->getParentOp()) ||
      !isOnlyReadBefore(old, copy, firstWrite, [&](OpOperand &use) {
        return readsOwnPlace(use, insert, old);
      }))
    return;
  result.setReplaces(
      int32_t(cast<OpResult>(view.getBuffer()).getResultNumber()));
}

//===----------------------------------------------------------------------===//
// Taking a copy apart
//===----------------------------------------------------------------------===//

namespace {
class CopyForwarder {
public:
  explicit CopyForwarder(Materialize copy)
      : copy(copy), builder(copy), loc(copy.getLoc()), buffer(copy.getDest()) {}

  void run() {
    Value tensor = copy.getSource();
    Operation *user = copy;
    tensor::InsertSliceOp first;
    // Follow the tensor back while each value on the way can share its buffer.
    for (;;) {
      Operation *op = tensor.getDefiningOp();
      if (!op || op->getBlock() != copy->getBlock() ||
          !isa<RankedTensorType>(tensor.getType()) ||
          !isOnlyReadBefore(tensor, user, copy))
        break;
      if (isa<cwl::LaunchOp>(op) && succeeded(giveBuffer(tensor)))
        return;
      if (!first &&
          isa<tensor::ConcatOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
              op))
        return takeApart(op);
      if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
        first = insert;
        tensor = insert.getDest();
      } else if (isa<tensor::CastOp>(op)) {
        tensor = op->getOperand(0);
      } else {
        break;
      }
      user = op;
    }
    if (first)
      startWithCopy(first);
  }

private:
  /// Views the buffer as a tensor that may be overwritten.
  Value viewBuffer(OpBuilder &at, Type type) const {
    auto wanted = bufferization::getMemRefTypeWithFullyDynamicLayout(
        cast<TensorType>(type));
    return ToTensorOp::create(
        at, loc, type, at.createOrFold<memref::CastOp>(loc, wanted, buffer),
        /*restrict=*/true, /*writable=*/true);
  }

  LogicalResult giveBuffer(Value tensor) {
    OpOperand *output = getFirstWrite(tensor, copy->getBlock());
    auto fresh =
        output ? output->get().getDefiningOp<AllocTensorOp>() : nullptr;
    if (!fresh ||
        failed(verifyCompatibleShape(fresh.getType(), buffer.getType())) ||
        failed(hoistAbove(buffer, fresh, copy)))
      return failure();
    IRRewriter early(fresh);
    early.replaceOp(fresh, viewBuffer(early, fresh.getType()));
    return success();
  }

  /// Copies the old elements first, so that the insertions can be in place.
  void startWithCopy(tensor::InsertSliceOp first) {
    Value old = first.getDest();
    OpOperand *output = findWriter(first);
    Operation *point = output ? output->getOwner() : nullptr;
    if (!point || failed(hoistAbove({buffer, old}, point, copy)))
      point = first;
    if (failed(hoistAbove(buffer, point, copy)) ||
        failed(verifyCompatibleShape(old.getType(), buffer.getType())))
      return;
    OpBuilder early(point);
    Materialize start = old.getDefiningOp<tensor::EmptyOp>()
                            ? nullptr
                            : createCopy(early, old, buffer);
    first.getDestMutable().set(viewBuffer(early, old.getType()));
    if (start)
      allowInPlace(old, start, first, point);
  }

  Materialize createCopy(OpBuilder &at, Value tensor, Value to) const {
    return Materialize::create(at, loc, Type(), tensor, to, /*restrict=*/false,
                               /*writable=*/true);
  }

  /// Replaces the copy by one for each operand of `op`.
  void takeApart(Operation *op) {
    auto view = dyn_cast<ViewOp>(op);
    std::optional<AffineMap> map =
        view ? view.getSourceIndexMap() : std::nullopt;
    // The buffer's strides might not allow joining its axes.
    if (isa<tensor::ExpandShapeOp>(op) && !map)
      return;
    auto layout =
        memref::ExtractStridedMetadataOp::create(builder, loc, buffer);
    Value offset = layout.getOffset();
    SmallVector<Materialize> parts;
    for (Value part :
         view ? op->getOperands().take_front() : op->getOperands()) {
      SmallVector<Value> sizes = getExtents(builder, loc, part);
      SmallVector<Value> strides =
          view ? getSourceStrides(op, map, sizes, layout.getStrides())
               : SmallVector<Value>(layout.getStrides());
      auto type = cast<RankedTensorType>(part.getType());
      auto dynamic =
          bufferization::getMemRefTypeWithFullyDynamicLayout(type.clone(
              SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
      parts.push_back(
          createCopy(builder, part,
                     memref::ReinterpretCastOp::create(
                         builder, loc, cast<MemRefType>(dynamic),
                         layout.getBaseBuffer(), offset, sizes, strides)));
      if (auto concat = dyn_cast<tensor::ConcatOp>(op))
        offset = arith::AddIOp::create(
            builder, loc, offset,
            arith::MulIOp::create(builder, loc, sizes[concat.getDim()],
                                  strides[concat.getDim()]));
    }
    Operation *last = copy.getSource().getDefiningOp();
    copy.erase();
    eraseWhileDead(last, op);
    for (Materialize part : parts)
      CopyForwarder(part).run();
  }

  /// Erases the casts from `last` back to `first`, and that.
  static void eraseWhileDead(Operation *last, Operation *first) {
    for (bool isDone = false; !isDone && last->use_empty();) {
      isDone = last == first;
      std::exchange(last, last->getOperand(0).getDefiningOp())->erase();
    }
  }

  SmallVector<Value> getSourceStrides(Operation *reshape,
                                      std::optional<AffineMap> map,
                                      ArrayRef<Value> sizes,
                                      ValueRange resultStrides) {
    SmallVector<Value> strides(sizes.size(),
                               arith::ConstantIndexOp::create(builder, loc, 1));
    if (map) {
      for (auto [stride, axis] : llvm::zip(strides, getAxes(*map)))
        stride = axis == kUnitAxis ? stride : resultStrides[axis];
      return strides;
    }
    for (auto [group, outer] : llvm::zip(
             cast<tensor::CollapseShapeOp>(reshape).getReassociationIndices(),
             resultStrides)) {
      Value stride = outer;
      for (int64_t axis : llvm::reverse(group)) {
        strides[axis] = stride;
        stride = arith::MulIOp::create(builder, loc, stride, sizes[axis]);
      }
    }
    return strides;
  }

  Materialize copy;
  OpBuilder builder;
  Location loc;
  Value buffer;
};
} // namespace

/// Makes a concatenation that is no result in a buffer of its own.
static void allocate(tensor::ConcatOp concat) {
  OpBuilder builder(concat->getNextNode());
  Location loc = concat.getLoc();
  RankedTensorType type = concat.getType();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(concat->getUses()));
  SmallVector<Value> sizes;
  for (auto [axis, extent] : llvm::enumerate(getExtents(builder, loc, concat)))
    if (type.isDynamicDim(axis))
      sizes.push_back(extent);
  Value buffer = memref::AllocOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      sizes);
  auto copy = Materialize::create(builder, loc, Type(), concat, buffer,
                                  /*restrict=*/false, /*writable=*/true);
  Value whole = ToTensorOp::create(builder, loc, type, buffer,
                                   /*restrict=*/true, /*writable=*/true);
  for (OpOperand *use : uses)
    use->set(whole);
  CopyForwarder(copy).run();
}

static bool hasOurElements(Operation *op) {
  return getArrayElement(getElementTypeOrSelf(op->getResult(0)));
}

template <typename Op>
static SmallVector<Op> collect(Operation *function) {
  SmallVector<Op> ops;
  function->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

namespace {
struct PassDestinations
    : cwise::impl::PassDestinationsPassBase<PassDestinations> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    // A dead cast would keep a concatenation from being taken apart.
    function.walk<WalkOrder::PostOrder, ReverseIterator>(
        [](tensor::CastOp cast) {
          if (cast->use_empty())
            cast.erase();
        });
    SetVector<Block *> blocks;
    function.walk([&](Operation *op) {
      if (isa<tensor::ConcatOp, tensor::InsertSliceOp>(op))
        blocks.insert(op->getBlock());
    });
    for (Block *block : blocks)
      hoistShapeWork(*block);

    for (Materialize copy : collect<Materialize>(function))
      if (copy.getDest().getDefiningOp<cwl::ResultOp>())
        CopyForwarder(copy).run();
    // Later ones come first, since they may take earlier ones apart.
    for (Block *block : blocks)
      for (auto position = block->end(); position != block->begin();) {
        auto concat = dyn_cast<tensor::ConcatOp>(*std::prev(position));
        if (concat && hasOurElements(concat) && !concat->use_empty() &&
            allocated.insert(concat).second)
          allocate(concat);
        else
          --position;
      }
    allocated.clear();
    llvm::for_each(collect<tensor::InsertSliceOp>(function), writeToSlice);

    // Upstream copies unless the strides are known to suit.
    for (auto collapse : collect<tensor::CollapseShapeOp>(function))
      if (hasOurElements(collapse) &&
          !cast<ViewOp>(*collapse).getSourceIndexMap() &&
          !getFirstWrite(collapse.getSrc(), collapse->getBlock()))
        IRRewriter(collapse).replaceOpWithNewOp<cwl::CollapseOp>(
            collapse, collapse.getType(), collapse.getSrc(),
            collapse.getReassociation());
  }

  DenseSet<Operation *> allocated;
};
} // namespace
