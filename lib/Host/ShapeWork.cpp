//===- ShapeWork.cpp - Computing shapes before any elements ---------------===//

#include "ShapeWork.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::cwise;

void cwise::traceExtents(ValueRange extents) {
  SmallVector<Operation *> dims;
  for (Value extent : extents)
    if (auto dim = extent.getDefiningOp<tensor::DimOp>())
      dims.push_back(dim);
  if (dims.empty())
    return;
  MLIRContext *context = dims.front()->getContext();
  RewritePatternSet patterns(context);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  tensor::DimOp::getCanonicalizationPatterns(patterns, context);
  (void)applyOpPatternsGreedily(
      dims, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

bool cwise::isShapeArithmetic(Operation *op) {
  return isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         !isa<cwl::LaunchOp, tensor::ConcatOp, tensor::InsertSliceOp>(op);
}

bool cwise::mayGuard(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        bool isHarmless =
            nested->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
            isMemoryEffectFree(nested) ||
            isa<bufferization::AllocTensorOp,
                bufferization::MaterializeInDestinationOp,
                bufferization::ToTensorOp, cwl::ResultOp, memref::AllocOp>(
                nested);
        return isHarmless ? WalkResult::advance() : WalkResult::interrupt();
      })
      .wasInterrupted();
}

void cwise::hoistShapeWork(Block &block) {
  Operation *firstLate = nullptr;
  DenseSet<Operation *> late;
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    bool isShapeWork =
        isa<cf::AssertOp, cwl::EnterOp, cwl::RequireOp, cwl::ResultOp,
            memref::LoadOp, bufferization::ToTensorOp>(op) ||
        isShapeArithmetic(&op);
    bool isReady = llvm::none_of(op.getOperands(), [&](Value operand) {
      return late.contains(operand.getDefiningOp());
    });
    if (isShapeWork && isReady) {
      if (firstLate)
        op.moveBefore(firstLate);
      continue;
    }
    if (mayGuard(&op))
      return;
    late.insert(&op);
    firstLate = firstLate ? firstLate : &op;
  }
}
