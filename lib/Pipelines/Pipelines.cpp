//===- Pipelines.cpp - From cwise ops to each target ----------------------===//

#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Checks/Passes.h"
#include "cwise/Conversion/Passes.h"
#include "cwise/Fusion/Passes.h"
#include "cwise/Host/Passes.h"
#include "cwise/Import/Passes.h"
#include "cwise/Pipelines/Backends.h"
#include "cwise/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::cwise;

void cwise::buildSimplifyPipeline(OpPassManager &pm) {
  pm.addPass(createCheckLimitsPass());
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createDecomposeUpstreamOpsPass());
  pm.addPass(createScalarizeExtractsPass());
  pm.addPass(createInsertChecksPass());
  pm.addPass(createRefineRanksPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void cwise::buildConvertToLinalgPipeline(OpPassManager &pm) {
  pm.addPass(createLowerToMapsPass());
  pm.addPass(createExpandToUpstreamPass());
}

/// Nothing here or later canonicalizes a scalar body, since upstream's patterns
/// would merge the program's own roundings.
static void addFusion(OpPassManager &pm, const Backend &backend) {
  // Deallocation cannot follow loops that are made of branches.
  pm.addPass(createLiftControlFlowToSCFPass());
  pm.addPass(createVersionShapesPass());
  pm.addNestedPass<func::FuncOp>(
      createLowerToMapsPass({.absorbsUpstream = true}));
  pm.addNestedPass<func::FuncOp>(createSinkViewsPass());
  pm.addNestedPass<func::FuncOp>(createFuseMapsPass());
  pm.addPass(createOutlineKernelsPass());
  pm.addPass(createFuseRowsPass());
  backend.addLegalityPasses(pm);
  pm.addPass(createReuseBuffersPass());
}

static void addBufferization(OpPassManager &pm) {
  using namespace bufferization;
  pm.addNestedPass<func::FuncOp>(createConvertElementwiseToLinalgPass());
  pm.addPass(createCreateEntriesPass());
  pm.addNestedPass<func::FuncOp>(createPassDestinationsPass());
  OneShotBufferizePassOptions options;
  options.allowReturnAllocsFromLoops = true;
  // Lowering to LLVM names them, along with all else that cannot be compiled.
  options.allowUnknownOps = true;
  options.bufferizeFunctionBoundaries = true;
  // Inferring results would also drop a callee's last cast, and upstream then
  // builds an invalid allocation in the caller.
  options.functionBoundaryTypeConversion =
      LayoutMapOption::FullyDynamicLayoutMap;
  pm.addPass(createOneShotBufferizePass(options));

  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createCanonicalizerPass());
  functions.addPass(createOwnershipBasedBufferDeallocationPass());
  functions.addPass(createCanonicalizerPass());
  functions.addPass(createBufferDeallocationSimplificationPass());
  pm.addPass(createLowerDeallocationsPass());
  pm.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  pm.addPass(createOutlineCopiesPass());
  pm.addNestedPass<func::FuncOp>(createOptimizeAllocationLivenessPass());

  pm.addNestedPass<func::FuncOp>(createConvertLinalgToLoopsPass());
  pm.addPass(createExpandReshapesPass());
  pm.addNestedPass<func::FuncOp>(memref::createExpandStridedMetadataPass());
  pm.addNestedPass<func::FuncOp>(createLowerAffinePass());
}

void cwise::buildLoweringPipeline(OpPassManager &pm, cwrt::Target target,
                                  StringRef arch, Format format) {
  const Backend &backend = getBackend(target);
  buildSimplifyPipeline(pm);
  addFusion(pm, backend);
  pm.addPass(createPromoteNarrowFloatsPass(backend.getNarrowFloatOptions()));
  addBufferization(pm);
  backend.addKernelPasses(pm, arch, format);
  if (isDeviceCode(format))
    return;
  pm.addPass(
      createHostToLLVMPass({.target = cwrt::kTargetNames[size_t(target)]}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}
