//===- ScalarFinder.cpp - Elements that the host can compute --------------===//

#include "cwise/Import/ScalarFinder.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/Import/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_SCALARIZEEXTRACTSPASS
#include "cwise/Import/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// A longer computation stays on tensors, which spares the stack.
static constexpr int kMaxDepth = 128;
/// Enough for two numbers on each axis of any tensor.
static constexpr int64_t kMaxElements = 2 * kMaxRank;

static bool isSmall(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  auto isShort = [](int64_t size) { return size > 0 && size <= kMaxElements; };
  return tensor && tensor.getRank() <= 2 &&
         llvm::all_of(tensor.getShape(), isShort) &&
         isa<IntegerType>(tensor.getElementType()) &&
         isElementType(tensor.getElementType());
}

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

static int64_t flatten(ArrayRef<int64_t> indices, Value tensor) {
  return linearize(indices, computeStrides(getShape(tensor)));
}

Value ScalarFinder::find(Value tensor, int64_t position) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !isSmall(tensor.getType()) || depth == kMaxDepth)
    return {};
  if (auto known = found.find({tensor, position}); known != found.end())
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Value scalar = build(op, position);
  return found[{tensor, position}] = scalar;
}

Value ScalarFinder::build(Operation *op, int64_t position) {
  OpBuilder builder(op->getContext());
  builder.setInsertionPointAfter(op);
  ArithEmitter arith(builder, op->getLoc());
  if (DenseElementsAttr constant; matchPattern(op, m_Constant(&constant)))
    return arith.constant(constant.getValues<IntegerAttr>()[position])
        .getValue();
  if (isa<tensor::FromElementsOp>(op))
    return arith.wrap(op->getOperand(position)).getValue();
  if (op->getNumResults() != 1 || !llvm::all_of(op->getOperandTypes(), isSmall))
    return {};
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return find(op->getOperand(0), position);

  SmallVector<int64_t> indices =
      delinearize(position, computeStrides(getShape(op->getResult(0))));
  if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    for (Value part : concat.getInputs()) {
      int64_t size = getShape(part)[concat.getDim()];
      if (indices[concat.getDim()] < size)
        return find(part, flatten(indices, part));
      indices[concat.getDim()] -= size;
    }
  // Only kernels can hold the loops of a gcd, an lcm or a power.
  if (!isa<ElementwiseOp, BroadcastToOp>(op) ||
      isa<GcdOp, BroadcastGcdOp, LcmOp, BroadcastLcmOp, PowOp, BroadcastPowOp>(
          op))
    return {};

  Alignment alignment = *getAlignment(cast<AlignedOp>(op));
  SmallVector<Expr, 3> in;
  for (auto [operand, placement] :
       llvm::drop_begin(llvm::zip(op->getOperands(), alignment.operands),
                        isa<BroadcastToOp>(op))) {
    SmallVector<int64_t> own;
    for (auto [axis, size] : llvm::zip(placement.axes, getShape(operand)))
      own.push_back(size == 1 ? 0 : indices[axis]);
    Value scalar = find(operand, flatten(own, operand));
    if (!scalar)
      return {};
    in.push_back(arith.wrap(scalar, getElementTypeOrSelf(operand)));
  }
  auto elementwise = dyn_cast<ElementwiseOp>(op);
  return (elementwise ? elementwise.evaluate(in) : in.front()).getValue();
}

namespace {
struct ScalarizeExtracts
    : cwise::impl::ScalarizeExtractsPassBase<ScalarizeExtracts> {
  void runOnOperation() override {
    ScalarFinder finder;
    getOperation()->walk([&](tensor::ExtractOp op) {
      std::optional<SmallVector<int64_t>> indices =
          getConstantIntValues(getAsOpFoldResult(op.getIndices()));
      auto isInside = [](int64_t index, int64_t size) {
        return index >= 0 && index < size;
      };
      if (!indices || !op.getType().isSignlessInteger() ||
          !isSmall(op.getTensor().getType()) ||
          !llvm::equal(*indices, getShape(op.getTensor()), isInside))
        return;
      if (Value scalar =
              finder.find(op.getTensor(), flatten(*indices, op.getTensor())))
        op.replaceAllUsesWith(scalar);
    });
  }
};
} // namespace
