//===- CpuBackend.cpp - The back end for CPUs -----------------------------===//

#include "cwise/Target/Backend.h"
#include "cwise/Target/Cpu/Passes.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::cwise;

static StringRef getArchName(const ArchRequest &request) {
  return request.arch.empty() ? "native" : request.arch;
}

namespace {
struct CpuBackend final : Backend {
  void registerPasses() const override { registerCwiseCpuPasses(); }

  llvm::Expected<std::string>
  chooseArch(const ArchRequest &request) const override {
    return getArchName(request).str();
  }
  llvm::Expected<CpuArch>
  chooseHostArch(const ArchRequest &request) const override {
    return CpuArch::get(getArchName(request));
  }

  PromoteNarrowFloatsPassOptions getNarrowFloatOptions() const override {
    return {.keepsPayloads = true, .lacksF16 = true};
  }

  void addKernelPasses(OpPassManager &pm, StringRef arch,
                       Format) const override {
    pm.addPass(createMapToCpuPass({.arch = arch.str()}));
    pm.addPass(createSplitWideLanesPass());
    pm.addPass(createExpandArithmeticPass());
    pm.addPass(createCSEPass());
    pm.addPass(createExpandCpuDivisionPass({.arch = arch.str()}));
    pm.addPass(createExpandCpuMathPass({.arch = arch.str()}));
    pm.addPass(createOrderVectorOpsPass());
    pm.addPass(createSplitMasksPass({.arch = arch.str()}));
    pm.addPass(createSCFToControlFlowPass());
  }
};
} // namespace

const Backend &cwise::getCpuBackend() {
  static const CpuBackend kBackend;
  return kBackend;
}
