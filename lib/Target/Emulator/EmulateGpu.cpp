//===- EmulateGpu.cpp - A gpu.func as a host function of one thread -------===//

#include "cwise/Emit/Utils.h"
#include "cwise/Kernel/Ops.h"
#include "cwise/Target/Emulator/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_EMULATEGPUPASS
#include "cwise/Target/Emulator/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Builds a `cwrt::EmulatedFunction` before `place`, taking the kernel's body.
static void emulate(gpu::GPUFuncOp kernel, Operation *place) {
  IRRewriter rewriter(place);
  Location loc = kernel.getLoc();
  Type pointer = LLVM::LLVMPointerType::get(kernel.getContext());
  Type word = rewriter.getI64Type();
  Type index = rewriter.getIndexType();
  auto function = func::FuncOp::create(
      rewriter, loc, kernel.getName(),
      rewriter.getFunctionType({pointer, index, index}, {}));
  function.setPrivate();
  function->setAttr(cwl::kKernelFunctionAttr, rewriter.getUnitAttr());
  Block *entry = function.addEntryBlock();

  auto body = OpBuilder::atBlockEnd(entry);
  SmallVector<Value> arguments;
  for (Type type : kernel.getArgumentTypes()) {
    Value address =
        LLVM::GEPOp::create(body, loc, pointer, word, entry->getArgument(0),
                            ArrayRef<LLVM::GEPArg>{int32_t(arguments.size())});
    arguments.push_back(LLVM::LoadOp::create(body, loc, type, address));
  }
  for (Value shared : kernel.getWorkgroupAttributions()) {
    MemRefType type = MemRefType::Builder(cast<MemRefType>(shared.getType()))
                          .setMemorySpace({});
    auto global = memref::GlobalOp::create(
        rewriter, loc,
        (kernel.getName() + ".shared." + Twine(arguments.size())).str(),
        rewriter.getStringAttr("private"), type, rewriter.getUnitAttr(),
        /*constant=*/false, rewriter.getI64IntegerAttr(64));
    arguments.push_back(
        memref::GetGlobalOp::create(body, loc, type, global.getName()));
  }
  rewriter.mergeBlocks(&kernel.front(), entry, arguments);

  function.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (isa<gpu::BlockIdOp, gpu::ThreadIdOp>(op)) {
      rewriter.replaceOp(op,
                         entry->getArgument(isa<gpu::BlockIdOp>(op) ? 1 : 2));
    } else if (isa<gpu::ReturnOp>(op)) {
      rewriter.replaceOpWithNewOp<func::ReturnOp>(op);
    } else if (isa<gpu::BarrierOp>(op)) {
      rewriter.replaceOpWithNewOp<func::CallOp>(
          op, declareFunction(op, "cwise_rt_barrier", {}, {}), TypeRange());
    } else if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op)) {
      ValueRange operands = op->getOperands().take_front(2);
      Type i32 = rewriter.getI32Type();
      auto call = func::CallOp::create(
          rewriter, loc,
          declareFunction(op, "cwise_rt_shuffle_xor", operands.getTypes(), i32),
          i32, operands);
      shuffle.getShuffleResult().replaceAllUsesWith(call.getResult(0));
      rewriter.eraseOp(op);
    }
  });
}

namespace {
struct EmulateGpu : cwise::impl::EmulateGpuPassBase<EmulateGpu> {
  void runOnOperation() override {
    for (auto module :
         llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>())) {
      for (auto kernel : module.getOps<gpu::GPUFuncOp>())
        emulate(kernel, module);
      module.erase();
    }
    for (auto code : getOperation().getOps<cwl::CodeOp>()) {
      code.setGpuFunctionsAttr(cast<ArrayAttr>(
          code.getGpuFunctionsAttr().replace([](SymbolRefAttr symbol) {
            return FlatSymbolRefAttr::get(symbol.getLeafReference());
          })));
    }
  }
};
} // namespace
