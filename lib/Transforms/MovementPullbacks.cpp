//===- MovementPullbacks.cpp - The gradients of ops that move -------------===//
//
// Each element's cotangent goes back to where the element came from.
//
//===----------------------------------------------------------------------===//

#include "Pullbacks.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;

using Sizes = SmallVector<OpFoldResult>;

namespace {
struct MovementPullback {
  /// The part of the cotangent that has the shape of `part`, from `offsets` on.
  tensor::ExtractSliceOp slice(Value part, Sizes offsets) const {
    // Upstream rejects a static offset at the end, even for an empty slice.
    if (llvm::is_contained(cast<ShapedType>(part.getType()).getShape(), 0))
      for (OpFoldResult &offset : offsets)
        offset = getValueOrCreateConstantIndexOp(builder, loc, offset);
    return tensor::ExtractSliceOp::create(
        builder, loc, cotangent, offsets,
        tensor::getMixedSizes(builder, loc, part),
        Sizes(offsets.size(), builder.getIndexAttr(1)));
  }

  /// The cotangent, with zeros in a slice of it.
  Value clear(tensor::ExtractSliceOp slice) const {
    return tensor::InsertSliceOp::create(
        builder, loc, emit.createZerosLike(slice), cotangent,
        slice.getMixedOffsets(), slice.getMixedSizes(),
        slice.getMixedStrides());
  }

  Cotangents operator()(tensor::InsertSliceOp op) const {
    auto part = tensor::ExtractSliceOp::create(
        builder, loc, op.getSourceType(), cotangent, op.getMixedOffsets(),
        op.getMixedSizes(), op.getMixedStrides());
    return {part, clear(part)};
  }

  Cotangents operator()(tensor::ConcatOp op) const {
    Sizes offsets(op.getRank(), builder.getIndexAttr(0));
    OpFoldResult &offset = offsets[op.getDim()];
    Cotangents parts;
    for (Value input : op.getInputs()) {
      parts.push_back(slice(input, offsets));
      Value start = getValueOrCreateConstantIndexOp(builder, loc, offset);
      offset = getAsOpFoldResult(builder.createOrFold<arith::AddIOp>(
          loc, start,
          builder.createOrFold<tensor::DimOp>(loc, input, op.getDim())));
    }
    return parts;
  }

  std::optional<Cotangents> operator()(tensor::PadOp op) const {
    Value padding = op.getConstantPaddingValue();
    if (!padding)
      return std::nullopt;
    tensor::ExtractSliceOp inside = slice(op.getSource(), op.getMixedLowPad());
    Cotangents cotangents(op->getNumOperands());
    cotangents[0] = inside;
    if (padding.getParentRegion() == &op.getRegion())
      return cotangents;
    // Other ops in the region would capture values that come before it.
    if (!op.getBody()->without_terminator().empty())
      return std::nullopt;
    cotangents.push_back(emit.sumToScalar(clear(inside)));
    return cotangents;
  }

  std::optional<Cotangents> operator()(linalg::FillOp op) const {
    if (op.value().getType() != getElementTypeOrSelf(cotangent))
      return std::nullopt;
    return Cotangents{emit.sumToScalar(cotangent)};
  }

  Cotangents operator()(linalg::BroadcastOp op) const {
    SmallVector<int64_t> axes(op.getDimensions());
    llvm::sort(axes);
    return {emit.create("reduce_sum", emit.wrap(cotangent),
                        {{"axes", builder.getDenseI64ArrayAttr(axes)}})
                .getValue()};
  }

  Cotangents operator()(IotaOp) const { return {}; }

  Cotangents operator()(RollOp op) const {
    // Reduced first, since the lowest integer has no negation.
    Value extent = builder.createOrFold<arith::MaxSIOp>(
        loc, builder.createOrFold<tensor::DimOp>(loc, cotangent, op.getAxis()),
        arith::ConstantIndexOp::create(builder, loc, 1));
    Value shift =
        builder.createOrFold<arith::RemSIOp>(loc, op.getShift(), extent);
    Value back = builder.createOrFold<arith::SubIOp>(
        loc, arith::ConstantIndexOp::create(builder, loc, 0), shift);
    return {RollOp::create(builder, loc, cotangent, back, op.getAxis())};
  }

  /// Padding the indices of the axis shows where each element came from.
  Cotangents operator()(PadOp op) const {
    Type i64 = builder.getI64Type();
    Value like = tensor::EmptyOp::create(
        builder, loc,
        tensor::getMixedSize(builder, loc, op.getInput(),
                             int64_t(op.getAxis())),
        i64);
    Value sources = PadOp::create(
        builder, loc, RankedTensorType::get(ShapedType::kDynamic, i64),
        op.getBoundary(), emit.createIota(like, 0).getValue(), op.getLow(),
        op.getHigh(), 0);
    return {scatter<ScatterAddOp>(emit.createZerosLike(op.getInput()), sources,
                                  cotangent, op.getAxisAttr())};
  }

  Value gather(Value source, ValueRange indices, IntegerAttr axis) const {
    SmallVector<Value> operands{source};
    llvm::append_range(operands, indices);
    return createAlignedOp(builder, loc, GatherOp::getOperationName(), operands,
                           {{"axis", axis}});
  }

  template <typename Op>
  Value scatter(Value dest, ValueRange indices, Value updates,
                IntegerAttr axis) const {
    return Op::create(builder, loc, dest.getType(), dest, indices, updates,
                      axis);
  }

  Value sumTo(Expr terms, Value like) const {
    return emit.create("sum_to", {terms, emit.wrap(like)}).getValue();
  }

  Cotangents operator()(GatherOp op) const {
    return {scatter<ScatterAddOp>(emit.createZerosLike(op.getSource()),
                                  op.getIndices(), cotangent,
                                  op.getAxisAttr())};
  }

  Cotangents operator()(ScatterAddOp op) const {
    Value indexed =
        gather(castShape(builder, cotangent, op.getDest().getType()),
               op.getIndices(), op.getAxisAttr());
    Cotangents cotangents(op->getNumOperands());
    cotangents.front() = cotangent;
    cotangents.back() = sumTo(emit.wrap(indexed), op.getUpdates());
    return cotangents;
  }

  /// An update takes a cotangent only if its store stays. Storing its own
  /// position, and reading that back, tells whether it does.
  Cotangents operator()(ScatterOp op) const {
    ValueRange indices = op.getIndices();
    IntegerAttr axis = op.getAxisAttr();
    Value whole = castShape(builder, cotangent, op.getDest().getType());
    Expr indexed = emit.wrap(gather(whole, indices, axis));
    int64_t indexRank =
        cast<ShapedType>(indexed.getValue().getType()).getRank() -
        op.getDest().getType().getRank() + std::ssize(indices);
    Value blank = emit.createZerosLike(
        emit.wrap(whole).to(builder.getI64Type()).getValue());
    Expr kept = indexed;
    for (int64_t offset : llvm::seq(indexRank)) {
      Expr own = emit.createIota(indexed.getValue(), axis.getInt() + offset);
      Value last = scatter<ScatterOp>(blank, indices, own.getValue(), axis);
      kept = select(emit.wrap(gather(last, indices, axis)) == own, kept, 0);
    }
    Cotangents cotangents(op->getNumOperands());
    cotangents.front() =
        scatter<ScatterOp>(whole, indices, indexed.like(0).getValue(), axis);
    cotangents.back() = sumTo(kept, op.getUpdates());
    return cotangents;
  }

  TensorEmitter &emit;
  Value cotangent;
  OpBuilder &builder = emit.builder;
  Location loc = emit.loc;
};
} // namespace

std::optional<Cotangents>
cwise::pullBackMovement(TensorEmitter &emit, Operation *op, Value cotangent) {
  return TypeSwitch<Operation *, std::optional<Cotangents>>(op)
      .Case<GatherOp, IotaOp, PadOp, RollOp, ScatterAddOp, ScatterOp,
            linalg::BroadcastOp, linalg::FillOp, tensor::ConcatOp,
            tensor::InsertSliceOp, tensor::PadOp>(
          MovementPullback{emit, cotangent})
      .Default(std::nullopt);
}
