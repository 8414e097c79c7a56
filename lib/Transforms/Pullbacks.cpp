//===- Pullbacks.cpp - The chain rule, one op at a time -------------------===//
//
// Narrow floats are differentiated in f32 and rounded once, after the sum over
// the stretched axes.
//
//===----------------------------------------------------------------------===//

#include "Pullbacks.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/Views.h"
#include "cwise/Transforms/TensorEmitter.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::cwise;

LogicalResult cwise::reportNoDerivative(Operation *op) {
  return op->emitOpError() << "has no derivative";
}

static Value pullBackView(TensorEmitter &emit, ViewOp view, Value cotangent) {
  return view.pullBack(emit.builder, cotangent,
                       [&] { return emit.createZerosLike(view.getSource()); });
}

/// Views `operand` so that NumPy's rule aligns it as `placement` does.
static Value alignAsNumpy(OpBuilder &builder, Location loc, Value operand,
                          const Placement &placement, int64_t rank) {
  ArrayRef<int64_t> places =
      ArrayRef(placement.axes).take_until([](int64_t axis) {
        return axis == kUnitAxis;
      });
  if (places.size() < placement.axes.size()) {
    auto type = cast<RankedTensorType>(operand.getType());
    SmallVector<int64_t> sizes(type.getShape().take_front(places.size()));
    RankedTensorType trimmed = type.clone(sizes);
    sizes.resize(type.getRank(), 1);
    SmallVector<ReassociationIndices> groups(places.size());
    for (int64_t axis : llvm::seq(places.empty() ? 0 : type.getRank()))
      groups[std::min<size_t>(axis, places.size() - 1)].push_back(axis);
    operand = tensor::CollapseShapeOp::create(
        builder, loc, trimmed, castShape(builder, operand, type.clone(sizes)),
        groups);
  }
  return insertUnitAxes(builder, loc, operand, places, rank);
}

/// Takes a cotangent back through the views that `alignAsNumpy` has made.
static Value undoAlignment(TensorEmitter &emit, Expr cotangent, Value aligned,
                           Value operand) {
  Value result = cotangent.to(getElementTypeOrSelf(operand)).getValue();
  for (Value view = aligned; view != operand;
       view = view.getDefiningOp()->getOperand(0))
    result = pullBackView(emit, view.getDefiningOp<ViewOp>(),
                          castShape(emit.builder, result, view.getType()));
  return result;
}

static Cotangents pullBackBroadcast(TensorEmitter &emit, BroadcastToOp op,
                                    Value cotangent) {
  Alignment alignment = *getAlignment(op);
  Value aligned = alignAsNumpy(emit.builder, emit.loc, op.getInput(),
                               alignment.operands[1], alignment.rank);
  Expr sum = emit.create("sum_to", {emit.wrap(cotangent), emit.wrap(aligned)});
  return {Value(), undoAlignment(emit, sum, aligned, op.getInput())};
}

/// Whether zero times `factor` is sure to be zero.
static bool isHarmless(Expr factor) {
  APFloat constant(0.0);
  return factor.isBool() ||
         (matchPattern(factor.getValue(), m_ConstantFloat(&constant)) &&
          constant.isFinite());
}

/// The conjugate. That of a real constant is a float, and so only scales.
static Expr toConjugateFactor(Expr x) {
  SplatElementsAttr splat;
  if (x.isComplex() && matchPattern(x.getValue(), m_Constant(&splat)))
    if (auto value = splat.getSplatValue<std::complex<APFloat>>();
        value.imag().isZero())
      return Term(value.real().convertToDouble()).beside(x);
  return conj(x);
}

/// The cotangent times the derivative, and zero wherever the cotangent is.
static Expr chain(Expr cotangent, const Partial &partial) {
  auto [factor, divisor, exponent, ofCotangent] = partial;
  if (ofCotangent)
    cotangent = ofCotangent(cotangent);
  factor = toConjugateFactor(factor);
  // The partials of a narrow float are in f32.
  auto inPrecisionOf = [](Expr x, Expr model) {
    return x.isFloat() ? x.to(getPartType(model.getType())) : x;
  };
  Expr term = factor.isBool() ? select(factor, cotangent, 0)
                              : inPrecisionOf(cotangent, factor) * factor;
  if (divisor)
    term = inPrecisionOf(term, divisor) / conj(divisor);
  if (exponent)
    term = call("scalb", {term, exponent});
  if (isHarmless(factor) && !divisor && !exponent)
    return term;
  // Only a NaN is masked. Masking every zero would lose the derivative with
  // respect to the cotangent, and so second derivatives.
  return select(isNan(term) & (cotangent == 0), 0, term);
}

static FailureOr<Cotangents>
pullBackElementwise(TensorEmitter &emit, ElementwiseOp op, Value cotangent,
                    function_ref<bool(Value)> isWanted) {
  SmallVector<Value, 3> aligned(op->getOperands());
  BroadcastMode mode = op.getBroadcastMode();
  if (!isa<NumpyModeAttr, NoneModeAttr>(mode)) {
    FailureOr<Alignment> alignment =
        getAlignment(op, [&] { return op.emitOpError(); });
    if (failed(alignment))
      return failure();
    for (auto [operand, placement] : llvm::zip(aligned, alignment->operands))
      operand = alignAsNumpy(emit.builder, emit.loc, operand, placement,
                             alignment->rank);
  }

  auto in = llvm::map_to_vector<3>(
      aligned, [&](Value x) { return emit.wrap(x).widened(); });
  Expr out = emit.wrap(op->getResult(0));
  StringRef function = op.getPairwiseName().split('.').second;
  if (out.getWidth() < 32)
    out = function == "cast" ? out.widened() : call(function, in);
  Partials partials = op.differentiate(in, out);
  if (partials.empty())
    return reportNoDerivative(op);

  Cotangents cotangents(aligned.size());
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    if (!partials[index].factor || !isWanted(operand))
      continue;
    Expr term = chain(emit.wrap(cotangent), partials[index]);
    if (!in[index].isComplex())
      term = real(term);
    if (!isa<NoneModeAttr>(mode))
      term = emit.create("sum_to", {term, emit.wrap(aligned[index])});
    cotangents[index] = undoAlignment(emit, term, aligned[index], operand);
  }
  return cotangents;
}

static FailureOr<Cotangents>
pullBackReduction(TensorEmitter &emit, ReductionOp op, Value cotangent) {
  FailureOr<Alignment> alignment =
      getAlignment(op, [&] { return op.emitOpError(); });
  if (failed(alignment))
    return failure();
  auto restoreAxes = [&](Value reduced) {
    int64_t rank = std::ssize(alignment->resultAxes);
    if (!isa<RankedTensorType>(reduced.getType()))
      reduced = castShape(emit.builder, reduced,
                          RankedTensorType::get(
                              SmallVector<int64_t>(rank, ShapedType::kDynamic),
                              getElementTypeOrSelf(reduced)));
    return emit.wrap(insertUnitAxes(emit.builder, emit.loc, reduced,
                                    alignment->resultAxes, alignment->rank));
  };
  auto reduce = [&](StringRef name, Expr terms) {
    return restoreAxes(
        emit.create("reduce_" + name, terms, op->getAttrs()).getValue());
  };
  Value input = op->getOperand(0);
  Expr spread = restoreAxes(cotangent);
  Expr result = restoreAxes(op->getResult(0));
  Expr terms =
      op.getReduction()->pullBack({emit.wrap(input), result, spread, reduce});
  // A gradient that reads neither the terms nor the result has yet to take the
  // shape of the terms, and should not keep the result alive.
  if (terms.getValue() == spread.getValue())
    terms = emit.stretch(terms, input);
  if (result.getValue().use_empty() && result.getValue() != op->getResult(0))
    result.getValue().getDefiningOp()->erase();

  Cotangents cotangents(op->getNumOperands());
  cotangents[0] = terms.to(spread.getType()).getValue();
  return cotangents;
}

/// Ops that turn one scalar into a tensor, or back.
static Value pullBackScalar(TensorEmitter &emit, Operation *op,
                            Value cotangent) {
  OpBuilder &builder = emit.builder;
  if (auto extract = dyn_cast<tensor::ExtractOp>(op);
      extract && extract.getIndices().empty())
    return tensor::FromElementsOp::create(
        builder, emit.loc, extract.getTensor().getType(), cotangent);
  if (!isa<tensor::SplatOp>(op) &&
      !(isa<tensor::FromElementsOp>(op) && op->getNumOperands() == 1))
    return {};
  return emit.sumToScalar(cotangent);
}

FailureOr<Cotangents> cwise::pullBack(OpBuilder &builder, Operation *op,
                                      Value cotangent,
                                      function_ref<bool(Value)> isWanted) {
  TensorEmitter emit(builder, op->getLoc());
  if (auto elementwise = dyn_cast<ElementwiseOp>(op))
    return pullBackElementwise(emit, elementwise, cotangent, isWanted);
  if (auto reduction = dyn_cast<ReductionOp>(op))
    return pullBackReduction(emit, reduction, cotangent);
  bool hasOurElements = isElementType(getElementTypeOrSelf(cotangent));
  if (auto broadcast = dyn_cast<BroadcastToOp>(op))
    return pullBackBroadcast(emit, broadcast, cotangent);
  if (auto scan = dyn_cast<ScanOp>(op))
    return pullBackScan(emit, scan, cotangent);
  if (std::optional<Cotangents> moved =
          hasOurElements ? pullBackMovement(emit, op, cotangent) : std::nullopt)
    return *moved;

  Value first;
  if (auto view = dyn_cast<ViewOp>(op))
    first = pullBackView(emit, view, cotangent);
  else if (hasOurElements)
    first = pullBackScalar(emit, op, cotangent);
  if (!first)
    return reportNoDerivative(op);
  Cotangents cotangents(op->getNumOperands());
  cotangents[0] = first;
  return cotangents;
}
