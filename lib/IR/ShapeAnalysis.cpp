//===- ShapeAnalysis.cpp - Shapes of values, through their ops ------------===//

#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

FailureOr<Alignment> cwise::getAlignment(AlignedOp op, ErrorEmitter emitError) {
  SmallVector<int64_t, 3> ranks;
  for (Type type : op->getOperandTypes()) {
    auto ranked = dyn_cast<RankedTensorType>(type);
    if (!ranked) {
      if (emitError)
        emitError() << "needs operands of known rank here, but has " << type;
      return failure();
    }
    ranks.push_back(ranked.getRank());
  }
  return op.align(ranks, emitError);
}

std::optional<Extent> ShapeAnalysis::getExtent(Value index) {
  auto op = index.getDefiningOp<tensor::DimOp>();
  if (!op || !op.getSource().getType().hasRank())
    return std::nullopt;
  Shape shape = getShape(op.getSource());
  std::optional<int64_t> axis = op.getConstantIndex();
  if (!axis || *axis < 0 || *axis >= std::ssize(shape))
    return std::nullopt;
  return shape[*axis];
}

Extent ShapeAnalysis::getExtentOfSize(OpFoldResult size) {
  auto index = dyn_cast<Value>(size);
  if (!index)
    return extents.getStatic(cast<IntegerAttr>(cast<Attribute>(size)).getInt());
  return getExtent(index).value_or(extents.getIndex(index));
}

Shape ShapeAnalysis::getViewShape(Value source, AffineMap sourceIndexMap) {
  Shape shape(sourceIndexMap.getNumDims(), extents.getStatic(1));
  for (auto [axis, extent] :
       llvm::zip(getAxes(sourceIndexMap), getShape(source)))
    if (axis != kUnitAxis)
      shape[axis] = extent;
  return shape;
}

std::optional<Shape> ShapeAnalysis::deriveShape(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  if (auto op = dyn_cast_if_present<DestinationStyleOpInterface>(producer))
    return getShape(op.getTiedOpOperand(cast<OpResult>(tensor))->get());
  if (isa_and_present<tensor::EmptyOp, tensor::SplatOp>(producer)) {
    auto type = cast<RankedTensorType>(tensor.getType());
    ValueRange sizes =
        producer->getOperands().take_back(type.getNumDynamicDims());
    Shape shape = extents.getShape(tensor);
    for (auto [axis, extent] : llvm::enumerate(shape))
      if (type.isDynamicDim(axis))
        extent = getExtentOfSize(sizes[type.getDynamicDimIndex(axis)]);
    return shape;
  }
  if (auto view = dyn_cast_if_present<ViewOp>(producer))
    if (std::optional<AffineMap> map = view.getSourceIndexMap())
      return getViewShape(view.getSource(), *map);
  auto toShape = [&](ArrayRef<OpFoldResult> sizes) {
    return llvm::map_to_vector<4>(
        sizes, [&](OpFoldResult size) { return getExtentOfSize(size); });
  };
  if (auto slice = dyn_cast_if_present<tensor::ExtractSliceOp>(producer))
    return toShape(getKeptSizes(slice.getMixedSizes(), slice.getDroppedDims()));
  if (auto expansion = dyn_cast_if_present<tensor::ExpandShapeOp>(producer))
    return toShape(expansion.getMixedOutputShape());
  if (auto roll = dyn_cast_if_present<RollOp>(producer))
    return getShape(roll.getInput());
  auto op = tensor.getDefiningOp<AlignedOp>();
  if (!op)
    return isForProofs ? proveShape(tensor) : std::nullopt;
  FailureOr<Alignment> alignment = getAlignment(op);
  if (failed(alignment))
    return std::nullopt;
  ShapeSolution solution = solve(op, *alignment);
  if (solution.conflict)
    return std::nullopt;
  extents.assume(solution);
  return solution.result;
}

Shape ShapeAnalysis::getShape(Value tensor) {
  if (auto known = shapes.find(tensor); known != shapes.end())
    return known->second;

  Shape shape = extents.getShape(tensor);
  if (budget > 0 && !cast<ShapedType>(tensor.getType()).hasStaticShape()) {
    --budget;
    if (std::optional<Shape> derived = deriveShape(tensor))
      for (auto [written, extent] : llvm::zip(shape, *derived))
        if (ShapedType::isDynamic(extents.getSize(written)))
          written = extent;
  }
  return shapes[tensor] = shape;
}

ShapeSolution ShapeAnalysis::solve(AlignedOp op, const Alignment &alignment) {
  SmallVector<Shape, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(getShape(operand));
  return extents.solve(alignment, operands);
}

/// Solves the shapes of an op that cannot fail on them.
static std::optional<ShapeSolution> prove(AlignedOp op,
                                          ShapeAnalysis &analysis) {
  FailureOr<Alignment> alignment = getAlignment(op);
  if (failed(alignment))
    return std::nullopt;
  ShapeSolution solution = analysis.solve(op, *alignment);
  if (solution.conflict || !solution.checks.empty())
    return std::nullopt;
  if (auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType()))
    for (auto [written, extent] : llvm::zip(type.getShape(), solution.result))
      if (ShapedType::isStatic(written) &&
          written != analysis.extents.getSize(extent))
        return std::nullopt;
  return solution;
}

bool cwise::hasProvenShapes(Operation *op) {
  // Types alone: a proof through other ops holds only where those have run.
  ShapeAnalysis analysis(/*budget=*/0);
  return prove(cast<AlignedOp>(op), analysis).has_value();
}

bool cwise::resultIsShapedLike(AlignedOp op, unsigned index) {
  // Types alone: a proof through another operand's op would rest on that op's
  // checks, which go with it once the result no longer uses it.
  ShapeAnalysis analysis(/*budget=*/0);
  std::optional<ShapeSolution> solution = prove(op, analysis);
  if (!solution)
    return false;
  Shape own = analysis.getShape(op->getOperand(index));
  return analysis.extents.areEqual(own, solution->result);
}

Risk cwise::findRisk(Value value) {
  constexpr size_t kMaxValues = 256;
  Risk risk = Risk::None;
  SetVector<Value> values;
  values.insert(value);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op)
      continue;
    bool isSafe = isSpeculatable(op);
    if ((!isSafe && !op->hasTrait<trait::ShapeChecked>()) ||
        op->getNumRegions() > 0 || values.size() > kMaxValues)
      return Risk::OnElements;
    risk = isSafe ? risk : Risk::OnShapes;
    values.insert_range(op->getOperands());
  }
  return risk;
}

static Value getShapeSource(Value value) {
  constexpr unsigned kMaxSteps = 256;
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    auto op = value.getDefiningOp<ElementwiseOp>();
    if (!op || !isa<NoneModeAttr>(op.getBroadcastMode()))
      break;
    value = op->getOperand(0);
  }
  return value;
}

bool cwise::shareShapeSource(Value lhs, Value rhs) {
  return getShapeSource(lhs) == getShapeSource(rhs);
}

bool cwise::keepsShape(LoopLikeOpInterface loop, BlockArgument argument) {
  if (!isa<RankedTensorType>(argument.getType()))
    return false;
  Value yielded = loop.getTiedLoopYieldedValue(argument)->get();
  // Tiled code updates one tensor in a whole nest of loops.
  while (auto inner = yielded.getDefiningOp<scf::ForOp>()) {
    auto result = cast<OpResult>(yielded);
    if (!keepsShape(inner, inner.getTiedLoopRegionIterArg(result)))
      break;
    yielded = inner.getTiedLoopInit(result)->get();
  }
  ShapeAnalysis analysis;
  Shape before = analysis.getShape(argument);
  return analysis.extents.areEqual(before, analysis.getShape(yielded));
}

Value cwise::skipRankErasure(Value tensor) {
  while (auto op = tensor.getDefiningOp<tensor::CastOp>()) {
    if (op.getType().hasRank())
      break;
    tensor = op.getSource();
  }
  return tensor;
}
