//===- Inference.cpp - Result types, and the verifier that they serve -----===//

#include "AttributeNames.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::cwise;

std::string cwise::formatShape(ArrayRef<int64_t> sizes) {
  if (sizes.empty())
    return "[]";
  return llvm::join(llvm::map_range(sizes,
                                    [](int64_t size) -> std::string {
                                      return ShapedType::isDynamic(size)
                                                 ? "?"
                                                 : std::to_string(size);
                                    }),
                    "x");
}

static void reportConflict(InFlightDiagnostic error, const Alignment &alignment,
                           const ExtentCheck &conflict, TypeRange types,
                           const ExtentTable &extents) {
  std::string complaint = alignment.complain([&](unsigned operand) {
    return formatShape(cast<ShapedType>(types[operand]).getShape());
  });
  int64_t own = extents.getSize(conflict.own);
  int64_t axis = alignment.operands[conflict.operand].axes[conflict.axis];
  error << complaint << ": ";
  if (axis == kUnitAxis)
    error << "size " << own << " lies past the last axis and is not 1";
  else
    error << "sizes " << extents.getSize(conflict.other) << " and " << own
          << " differ at axis " << axis;
}

/// With an unranked operand, only an operand that the result is bound to match
/// tells its shape.
static TensorType inferAmongUnranked(AlignedOp op, TypeRange types) {
  auto elementwise = dyn_cast<ElementwiseOp>(op.getOperation());
  TypeRange models = types.drop_front();
  if (elementwise && isa<NoneModeAttr>(elementwise.getBroadcastMode()))
    models = types;
  else if (elementwise)
    models =
        types.take_front(isa<PdpdModeAttr>(elementwise.getBroadcastMode()));
  for (Type type : models)
    if (auto ranked = dyn_cast<RankedTensorType>(type))
      return ranked.clone(op.inferElementType());
  return UnrankedTensorType::get(op.inferElementType());
}

FailureOr<TensorType> cwise::inferResultType(AlignedOp op, TypeRange types,
                                             ErrorEmitter emitError) {
  SmallVector<Type, 3> ranked = llvm::filter_to_vector<3>(
      types, [](Type type) { return isa<RankedTensorType>(type); });
  // Two ranked operands of a `select` must agree whatever the third is.
  if (ranked.size() < std::min<size_t>(types.size(), 2))
    return inferAmongUnranked(op, types);

  ExtentTable extents;
  SmallVector<int64_t, 3> ranks;
  SmallVector<Shape, 3> shapes;
  for (Type type : ranked) {
    shapes.push_back(extents.getShape(cast<RankedTensorType>(type)));
    ranks.push_back(std::ssize(shapes.back()));
  }
  FailureOr<Alignment> alignment = op.align(ranks, emitError);
  if (failed(alignment))
    return failure();
  ShapeSolution solution = extents.solve(*alignment, shapes);
  if (solution.conflict) {
    if (emitError)
      reportConflict(emitError(), *alignment, *solution.conflict, ranked,
                     extents);
    return failure();
  }
  if (ranked.size() < types.size())
    return inferAmongUnranked(op, types);
  return TensorType(RankedTensorType::get(extents.getSizes(solution.result),
                                          op.inferElementType()));
}

void cwise::buildAlignedOp(OpBuilder &builder, OperationState &state,
                           ValueRange operands,
                           ArrayRef<NamedAttribute> attributes) {
  state.addOperands(operands);
  state.addAttributes(attributes);
  state.addTypes(operands.back().getType());

  // Interfaces answer for ops, so a short-lived one is asked. If the operands
  // do not fit, any type will do: the verifier gives the reason.
  OwningOpRef<Operation *> draft = Operation::create(state);
  auto op = cast<AlignedOp>(draft.get());
  state.types[0] =
      inferResultType(op, operands.getTypes())
          .value_or(UnrankedTensorType::get(op.inferElementType()));
}

Value cwise::createAlignedOp(OpBuilder &builder, Location loc, StringRef name,
                             ValueRange operands,
                             ArrayRef<NamedAttribute> attributes) {
  OperationState state(loc, name);
  buildAlignedOp(builder, state, operands, attributes);
  return builder.create(state)->getResult(0);
}

static LogicalResult verifyTensorType(Operation *op, Type type) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  if (ranked && ranked.getRank() > kMaxRank)
    return op->emitOpError()
           << "supports a rank of at most " << kMaxRank
           << ", but has a tensor of rank " << ranked.getRank();
  if (ranked && ranked.getEncoding())
    return op->emitOpError()
           << "needs tensors without an encoding, but has " << type;
  return success();
}

LogicalResult cwise::verifyAlignedOp(Operation *op) {
  auto written = cast<TensorType>(op->getResult(0).getType());
  for (Type type : op->getOperandTypes())
    if (failed(verifyTensorType(op, type)))
      return failure();
  if (failed(verifyTensorType(op, written)) || failed(verifyAttributeNames(op)))
    return failure();

  if (isa<ElementwiseOp>(op)) {
    Type rhs = getElementTypeOrSelf(op->getOperands().back());
    for (Value operand :
         op->getOperands().drop_front(isa<SelectOp, BroadcastSelectOp>(op)))
      if (Type lhs = getElementTypeOrSelf(operand);
          op->hasTrait<trait::TakesRealOperand>()
              ? getPartType(lhs) != getPartType(rhs)
              : lhs != rhs)
        return op->emitOpError()
               << "needs operands of one element type, but has " << lhs
               << " and " << rhs << "; convert one with cwise.cast";
  }

  FailureOr<TensorType> inferred =
      inferResultType(cast<AlignedOp>(op), op->getOperandTypes(),
                      [&] { return op->emitOpError(); });
  if (failed(inferred))
    return failure();
  if (inferred->getElementType() != written.getElementType() ||
      failed(verifyCompatibleShape(*inferred, written)))
    return op->emitOpError() << "result type " << written
                             << " contradicts the inferred " << *inferred;
  return success();
}
