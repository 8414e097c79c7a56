//===- ReuseBuffers.cpp - Launches that overwrite an input ----------------===//

#include "ReuseBuffers.h"
#include "cwise/Host/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_REUSEBUFFERSPASS
#include "cwise/Host/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

bool cwise::mayOverwrite(OpOperand &output, Value tensor,
                         SymbolTableCollection &symbols) {
  auto launch = cast<cwl::LaunchOp>(output.getOwner());
  // On a GPU, each set of reduced axes gets its own grid, so a later grid would
  // read an input that an earlier one has overwritten.
  if (symbols
          .lookupNearestSymbolFrom<cwl::KernelOp>(launch,
                                                  launch.getKernelAttr())
          .reduces())
    return false;
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (user == launch)
      return !launch.isDpsInit(&use) && launch.isElementwise(use) &&
             launch.getMap(use) == launch.getMap(output);
    // Any other op might leave a view of it behind.
    auto earlier = dyn_cast<cwl::LaunchOp>(user);
    Operation *local = launch->getBlock()->findAncestorOpInBlock(*user);
    return isa<tensor::DimOp>(user) ||
           (earlier && !earlier.isDpsInit(&use) && local &&
            local->isBeforeInBlock(launch));
  });
}

OpOperand *cwise::getFirstWrite(Value tensor, Block *block) {
  OpOperand *output = nullptr;
  while (auto launch = tensor.getDefiningOp<cwl::LaunchOp>()) {
    // A scatter needs the dense buffer that it has been given.
    if (launch->getBlock() != block || launch.scatters())
      return nullptr;
    output = launch.getTiedOpOperand(cast<OpResult>(tensor));
    tensor = output->get();
  }
  return tensor.getDefiningOp<bufferization::AllocTensorOp>() ? output
                                                              : nullptr;
}

bool cwise::mayFailInLaunch(Operation *function) {
  return function
      ->walk([](Operation *op) {
        auto launch = dyn_cast<cwl::LaunchOp>(op);
        return WalkResult(
            failure(launch ? launch.getChecks() : isa<CallOpInterface>(op)));
      })
      .wasInterrupted();
}

static void reuse(cwl::LaunchOp launch, OpOperand &output,
                  SymbolTableCollection &symbols) {
  auto fresh = output.get().getDefiningOp<bufferization::AllocTensorOp>();
  if (!fresh || !fresh->hasOneUse())
    return;
  for (Value input : launch.getInputs()) {
    OpOperand *first = getFirstWrite(input, launch->getBlock());
    if (first && input.getType() == fresh.getType() &&
        llvm::equal(first->get().getDefiningOp()->getOperands(),
                    fresh->getOperands()) &&
        mayOverwrite(output, input, symbols)) {
      output.set(input);
      return fresh.erase();
    }
  }
}

namespace {
struct ReuseBuffers : cwise::impl::ReuseBuffersPassBase<ReuseBuffers> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](cwl::LaunchOp launch) {
      for (OpOperand &output : launch.getOutputsMutable())
        reuse(launch, output, symbols);
    });
  }
};
} // namespace
