//===- DeviceMemory.cpp - What lives on the device, and who may touch it --===//

#include "cwise/Kernel/Ops.h"
#include "cwise/Target/Gpu/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_CHECKDEVICEOPSPASS
#define GEN_PASS_DEF_PLACEONDEVICEPASS
#include "cwise/Target/Gpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Whether `op` becomes only launches, views and control flow.
static bool leavesElementsToKernels(Operation *op) {
  if (auto view = dyn_cast<ViewOp>(op))
    return view.isMetadataOnly();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return !isa<ShapedType>(select.getCondition().getType());
  return isa<cwl::KernelDialect, cf::ControlFlowDialect, func::FuncDialect,
             scf::SCFDialect>(op->getDialect()) ||
         isa<arith::ConstantOp, bufferization::AllocTensorOp, tensor::ConcatOp,
             tensor::DimOp, tensor::EmptyOp, tensor::InsertSliceOp,
             tensor::RankOp>(op);
}

/// Whether the host reads or writes `buffer` itself, here or in a callee. Only
/// the bookkeeping of deallocation does.
static bool isTouchedByHost(Value buffer) {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa<memref::LoadOp, memref::StoreOp>(user))
        return true;
      if (isa<memref::CastOp>(user))
        aliases.insert(user->getResult(0));
      auto call = dyn_cast<func::CallOp>(user);
      auto callee = call ? cast<func::FuncOp>(call.resolveCallable()) : nullptr;
      if (callee && !callee.isExternal())
        aliases.insert(callee.getArgument(use.getOperandNumber()));
    }
  return false;
}

namespace {

struct CheckDeviceOps : cwise::impl::CheckDeviceOpsPassBase<CheckDeviceOps> {
  void runOnOperation() override {
    getOperation().walk([](tensor::ExtractOp op) {
      if (getPartType(op.getType()).isIntOrIndexOrFloat())
        IRRewriter(op).replaceOpWithNewOp<cwl::DownloadOp>(op, op.getTensor(),
                                                           op.getIndices());
    });
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto isArray = llvm::IsaPred<TensorType, BaseMemRefType>;
      if ((llvm::none_of(op->getOperandTypes(), isArray) &&
           llvm::none_of(op->getResultTypes(), isArray)) ||
          leavesElementsToKernels(op))
        return WalkResult::advance();
      op->emitOpError() << "cannot run on a GPU target, since it cannot become "
                           "part of a kernel; use the cpu target";
      signalPassFailure();
      return WalkResult::skip();
    });
  }
};

struct PlaceOnDevice : cwise::impl::PlaceOnDevicePassBase<PlaceOnDevice> {
  void runOnOperation() override {
    getOperation().walk([&](memref::AllocOp op) {
      if (!isTouchedByHost(op))
        op->setAttr(cwl::kDeviceAttr, UnitAttr::get(&getContext()));
    });
    getOperation().walk([&](memref::GetGlobalOp op) {
      // At the top, so that a loop does not upload it again.
      Block &entry = op->getParentOfType<FunctionOpInterface>().front();
      auto enter = entry.getOps<cwl::EnterOp>();
      if (enter.empty())
        op->moveBefore(&entry.front());
      else
        op->moveAfter(*enter.begin());
      OpBuilder builder(op->getNextNode());
      auto upload = cwl::UploadOp::create(builder, op.getLoc(), op);
      op.getResult().replaceAllUsesExcept(upload, upload);
    });
  }
};

} // namespace
