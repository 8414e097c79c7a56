//===- OutlineCopies.cpp - Copies become kernels and launches -------------===//

#include "cwise/Host/Passes.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_OUTLINECOPIESPASS
#include "cwise/Host/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static void launchCopy(OpBuilder &builder, Location loc, Value from, Value to,
                       SymbolTable &symbols) {
  auto type = cast<MemRefType>(to.getType());
  OpBuilder detached(loc.getContext());
  auto kernel =
      cwl::KernelOp::create(detached, loc, "cwise_copy", type.getElementType(),
                            TypeRange(), cwl::ReductionAttr());
  symbols.insert(kernel);
  auto body = OpBuilder::atBlockEnd(&kernel.getBody().front());
  cwl::YieldOp::create(body, loc, kernel.getBody().getArguments());

  AffineMap identity = builder.getMultiDimIdentityMap(type.getRank());
  cwl::LaunchOp::create(
      builder, loc, kernel.getSymName(), {identity, identity},
      getValueOrCreateConstantIndexOp(builder, loc,
                                      memref::getMixedSizes(builder, loc, to)),
      from, ValueRange(), to);
}

static bool isCopyable(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  return type && type.getRank() <= CWISE_MAX_RANK &&
         getArrayElement(type.getElementType());
}

namespace {
struct OutlineCopies : cwise::impl::OutlineCopiesPassBase<OutlineCopies> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (!isa<memref::CopyOp, bufferization::CloneOp>(op) ||
          !llvm::all_of(op->getOperands(), isCopyable))
        return;
      rewriter.setInsertionPoint(op);
      Location loc = op->getLoc();
      Value source = op->getOperand(0);
      if (auto copy = dyn_cast<memref::CopyOp>(op)) {
        if (source != copy.getTarget())
          launchCopy(rewriter, loc, source, copy.getTarget(), symbols);
        return rewriter.eraseOp(op);
      }
      Value clone = memref::AllocOp::create(
          rewriter, loc, memref::getMixedSizes(rewriter, loc, source),
          getElementTypeOrSelf(source));
      launchCopy(rewriter, loc, source, clone, symbols);
      rewriter.replaceOpWithNewOp<memref::CastOp>(op, op->getResultTypes(),
                                                  clone);
    });
  }
};
} // namespace
