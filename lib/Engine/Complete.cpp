//===- Complete.cpp - From a parsed module to a whole cwise program -------===//

#include "cwise/Engine/Engine.h"
#include "cwise/Import/Passes.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::cwise;

/// Upstream's conversions take the ops that have no counterpart in cwise.
static LogicalResult importTosa(ModuleOp module) {
  if (!module.getContext()->getLoadedDialect<tosa::TosaDialect>())
    return success();
  PassManager pm(module.getContext());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createTosaToSCFPass());
  functions.addPass(createTosaToCwisePass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  return pm.run(module);
}

static LogicalResult importStablehlo(ModuleOp module) {
  MLIRContext *context = module.getContext();
  if (!context->getLoadedDialect("stablehlo") &&
      !context->getLoadedDialect("chlo"))
    return success();
  PassManager pm(context);
  pm.addPass(createStablehloToCwisePass());
  return pm.run(module);
}

static LogicalResult defineDeclaredVjps(ModuleOp module) {
  for (func::FuncOp declared : llvm::to_vector(module.getOps<func::FuncOp>())) {
    StringRef name = declared.getName();
    if (!declared.isExternal() || !name.consume_back("_vjp"))
      continue;
    auto primal = module.lookupSymbol<func::FuncOp>(name);
    if (!primal || primal.isExternal())
      continue;
    OwningOpRef<func::FuncOp> removed(declared);
    declared->remove();
    FailureOr<func::FuncOp> vjp = differentiate(primal);
    if (failed(vjp))
      return failure();
    if (vjp->getFunctionType() != declared.getFunctionType())
      return emitError(declared.getLoc())
             << "@" << declared.getName() << " must have the type "
             << vjp->getFunctionType();
    vjp->setPrivate();
  }
  return success();
}

LogicalResult cwise::completeProgram(ModuleOp module) {
  return success(succeeded(importTosa(module)) &&
                 succeeded(importStablehlo(module)) &&
                 succeeded(defineDeclaredVjps(module)));
}
