//===- AbsorbMovement.cpp - Upstream's joins and pads as maps -------------===//
//
// An op that puts one tensor inside a larger one can read it through windows
// that give zeros outside it. That fuses with the ops on both sides, but visits
// every point for every part. So an op that has little to gain stays, and
// `cwise-pass-destinations` has its producers write to their places.
//
//===----------------------------------------------------------------------===//

#include "MapEmitter.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;

/// The most parts of a concatenation that is read through windows.
static constexpr size_t kMaxWindowedParts = 4;

/// Whether every use of `tensor` would fuse with a map that made it.
static bool isOnlyReadByMaps(Value tensor) {
  return llvm::all_of(tensor.getUsers(), [](Operation *user) {
    if (isa<tensor::CastOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp>(
            user))
      return isOnlyReadByMaps(user->getResult(0));
    return isa<ElementwiseOp, tensor::DimOp>(user) ||
           user->hasTrait<OpTrait::Elementwise>();
  });
}

namespace {
struct MovementAbsorber {
  /// A tensor within a larger one.
  struct Placed {
    /// It gives zeros outside the tensor.
    MapInput elements;
    /// Together these tell whether a point is inside it.
    SmallVector<MapInput> masks;
  };

  /// A null offset stands for an axis that `part` fills.
  Placed place(Value part, ArrayRef<OpFoldResult> offsets,
               const Shape &shape) const {
    Shape own = emit.getShape(part);
    Placed placed{MapEmitter::whole(part), {}};
    for (auto [axis, start] : llvm::enumerate(offsets)) {
      if (!start ||
          (isZeroInteger(start) &&
           emit.shapes.analysis.extents.areEqual(own[axis], shape[axis])))
        continue;
      Value extent = emit.shapes.getValue(loc, own[axis]);
      Value size = emit.shapes.getValue(loc, shape[axis]);
      Value offset = builder.createOrFold<arith::SubIOp>(
          loc, getIndex(0), emit.getIndex(loc, start));
      Value step = getIndex(1);
      placed.elements.tensor = cwl::WindowOp::create(
          builder, loc, Boundary::Zero, placed.elements.tensor, int64_t(axis),
          extent, offset, size, step);
      placed.masks.push_back(
          {createInsideMask(builder, loc, extent, offset, size, step),
           {int64_t(axis)}});
    }
    return placed;
  }

  /// Replaces the op by a map that gives `part` where it lies, and `rest`
  /// elsewhere.
  void overlay(const Placed &part, const MapInput &rest,
               const Shape &shape) const {
    SmallVector<MapInput> inputs{part.elements, rest};
    llvm::append_range(inputs, part.masks);
    emit.replace(op, emit.mapElements(loc, shape, inputs, element,
                                      [](ArithEmitter &, ArrayRef<Expr> in) {
                                        Expr value = in[0];
                                        for (Expr isInside : in.drop_front(2))
                                          value =
                                              select(isInside, value, in[1]);
                                        return value;
                                      }));
  }

  Value getIndex(int64_t value) const {
    return emit.getIndex(loc, builder.getIndexAttr(value));
  }

  Extent add(Extent extent, OpFoldResult more) const {
    if (isZeroInteger(more))
      return extent;
    Value size = emit.shapes.getValue(loc, extent);
    return emit.getExtent(builder.createOrFold<arith::AddIOp>(
        loc, size, emit.getIndex(loc, more)));
  }

  /// Gives the result `shape`, and tells whether that suits its type.
  bool setShape(const Shape &shape) const {
    if (!emit.shapes.checkResult(op, shape))
      return false;
    emit.shapes.analysis.setShape(op->getResult(0), shape);
    return true;
  }

  void absorb(tensor::PadOp pad) const {
    Value padding = pad.getConstantPaddingValue();
    if (!padding || !llvm::all_of(pad.getBody()->without_terminator(),
                                  [](Operation &nested) {
                                    return isMemoryEffectFree(&nested);
                                  }))
      return;
    Shape shape = emit.getShape(pad.getSource());
    for (auto [extent, low, high] :
         llvm::zip(shape, pad.getMixedLowPad(), pad.getMixedHighPad()))
      extent = add(add(extent, low), high);
    if (!setShape(shape))
      return;
    Placed source = place(pad.getSource(), pad.getMixedLowPad(), shape);
    if (matchPattern(padding, m_PosZeroFloat()) ||
        matchPattern(padding, m_Zero()))
      return emit.replace(
          op, emit.convertElements(loc, shape, source.elements, element));
    overlay(source, MapEmitter::whole(toTensor(padding)), shape);
  }

  /// Returns a tensor of rank 0 that holds `scalar`.
  Value toTensor(Value scalar) const {
    auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
    if (extract && extract.getIndices().empty())
      return extract.getTensor();
    return emit.mapElements(loc, {}, {}, element,
                            [&](ArithEmitter &arith, ArrayRef<Expr>) {
                              TypedAttr constant;
                              return matchPattern(scalar, m_Constant(&constant))
                                         ? arith.constant(constant)
                                         : arith.wrap(scalar);
                            });
  }

  void absorb(tensor::ConcatOp concat) const {
    ExtentTable &extents = emit.shapes.analysis.extents;
    uint64_t axis = concat.getDim();
    Shape shape = emit.getShape(concat.getInputs().front());
    shape[axis] = extents.getStatic(0);
    SmallVector<OpFoldResult> starts;
    bool isStack = true;
    for (Value input : concat.getInputs()) {
      Shape own = emit.getShape(input);
      starts.push_back(emit.shapes.getSize(loc, shape[axis]));
      shape[axis] = add(shape[axis], emit.shapes.getSize(loc, own[axis]));
      isStack &= extents.getSize(own[axis]) == 1;
      for (size_t other : llvm::seq(shape.size()))
        if (other != axis)
          extents.unify(shape[other], own[other]);
    }
    if (!setShape(shape) || isStack || starts.size() > kMaxWindowedParts ||
        !isOnlyReadByMaps(concat))
      return;

    SmallVector<MapInput> parts;
    SmallVector<OpFoldResult> offsets(shape.size());
    for (auto [input, start] : llvm::zip(concat.getInputs(), starts)) {
      offsets[axis] = start;
      parts.push_back(place(input, offsets, shape).elements);
    }
    emit.replace(op, emit.mapElements(loc, shape, parts, element,
                                      [&](ArithEmitter &, ArrayRef<Expr> in) {
                                        Expr merged = in[0];
                                        for (Expr part : in.drop_front())
                                          merged = mergeBits(merged, part);
                                        return merged;
                                      }));
  }

  /// At each point of a concatenation, all parts but one give zero bits.
  static Expr mergeBits(Expr x, Expr y) {
    if (x.isComplex())
      return makeComplex(mergeBits(real(x), real(y)),
                         mergeBits(imag(x), imag(y)));
    return (x.asSigned() | y.asSigned()).as(x.getType());
  }

  /// An insertion into a tensor that is being filled joins the fill. That also
  /// lets the gradients of several slices be summed in one pass.
  void absorb(tensor::InsertSliceOp insert) const {
    RankedTensorType type = insert.getSourceType();
    bool isThin = type.getRank() < insert.getType().getRank() ||
                  llvm::is_contained(type.getShape(), 1);
    if (isThin || !isFill(insert.getDest()) ||
        !llvm::all_of(insert.getMixedStrides(), isOneInteger))
      return;
    Shape shape = emit.getShape(insert.getDest());
    overlay(place(insert.getSource(), insert.getMixedOffsets(), shape),
            MapEmitter::whole(insert.getDest()), shape);
  }

  /// Whether all elements of `tensor` are known to be equal.
  static bool isFill(Value tensor) {
    while (auto view = tensor.getDefiningOp<tensor::CastOp>())
      tensor = view.getSource();
    SplatElementsAttr splat;
    if (matchPattern(tensor, m_Constant(&splat)))
      return true;
    linalg::GenericOp map = asMap(tensor.getDefiningOp());
    return map &&
           llvm::all_of(map.getDpsInputOperands(), [&](OpOperand *input) {
             return !map.payloadUsesValueFromOperand(input) ||
                    map.getRank(input) == 0;
           });
  }

  void absorb(tensor::CollapseShapeOp collapse) const {
    Shape source = emit.getShape(collapse.getSrc());
    Shape shape;
    for (const ReassociationIndices &group : collapse.getReassociationIndices())
      shape.push_back(
          multiply(ArrayRef(source).slice(group.front(), group.size())));
    setShape(shape);
  }

  Extent multiply(ArrayRef<Extent> factors) const {
    if (factors.size() == 1)
      return factors.front();
    Value product = getIndex(1);
    for (Extent factor : factors)
      product = builder.createOrFold<arith::MulIOp>(
          loc, product, emit.shapes.getValue(loc, factor));
    return emit.getExtent(product);
  }

  /// A reshape whose extents can be read off is a collapse and an expansion.
  void absorb(tensor::ReshapeOp reshape) const {
    auto source = dyn_cast<RankedTensorType>(reshape.getSource().getType());
    auto type = dyn_cast<RankedTensorType>(reshape.getType());
    Value listed = reshape.getShape();
    if (!source || !type || source.getRank() == 0 || type.getRank() == 0 ||
        !(listed.getDefiningOp<tensor::FromElementsOp>() ||
          matchPattern(listed, m_Constant())))
      return;
    SmallVector<Value> sizes;
    for (int64_t axis : llvm::seq(type.getRank()))
      sizes.push_back(
          builder.createOrFold<tensor::ExtractOp>(loc, listed, getIndex(axis)));
    auto joinAll = [](int64_t rank) {
      return SmallVector<ReassociationIndices>{
          llvm::to_vector<2>(llvm::seq(rank))};
    };
    auto forgetShape = [&](int64_t rank) {
      return type.clone(SmallVector<int64_t>(rank, ShapedType::kDynamic));
    };
    Value flat = builder.createOrFold<tensor::CollapseShapeOp>(
        loc, reshape.getSource(), joinAll(source.getRank()));
    flat = castShape(builder, flat, forgetShape(1));
    emit.replace(
        op, builder.createOrFold<tensor::ExpandShapeOp>(
                loc, forgetShape(type.getRank()), flat, joinAll(type.getRank()),
                SmallVector<OpFoldResult>(sizes.begin(), sizes.end())));
  }

  MapEmitter &emit;
  Operation *op;
  OpBuilder &builder = emit.builder;
  Location loc = op->getLoc();
  Type element = getElementTypeOrSelf(op->getResult(0));
};
} // namespace

void cwise::absorbMovement(MapEmitter &emit, Operation *op) {
  auto type = op->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(op->getResult(0).getType())
                  : nullptr;
  if (!type || !isElementType(type.getElementType()) ||
      type.getRank() > kMaxRank)
    return;
  TypeSwitch<Operation *>(op)
      .Case<tensor::CollapseShapeOp, tensor::ConcatOp, tensor::InsertSliceOp,
            tensor::PadOp, tensor::ReshapeOp>(
          [&](auto concrete) { MovementAbsorber{emit, op}.absorb(concrete); });
}
