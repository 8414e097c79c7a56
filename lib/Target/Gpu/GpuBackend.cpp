//===- GpuBackend.cpp - What the back ends for GPUs share -----------------===//

#include "cwise/Target/Gpu/GpuBackend.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"

using namespace mlir;
using namespace mlir::cwise;

void GpuBackend::registerDialects(DialectRegistry &registry) const {
  registerGPUDialectTranslation(registry);
}

void GpuBackend::registerPasses() const { registerCwiseGpuPasses(); }

llvm::Expected<CpuArch>
GpuBackend::chooseHostArch(const ArchRequest &request) const {
  llvm::Expected<CpuArch> arch = CpuArch::get("native");
  if (arch && request.isPortable)
    arch->cpu = arch->features = "";
  return arch;
}

void GpuBackend::addLegalityPasses(OpPassManager &pm) const {
  pm.addPass(createCheckDeviceOpsPass());
}

void GpuBackend::addKernelPasses(OpPassManager &pm, StringRef arch,
                                 Format format) const {
  pm.addPass(createPlaceOnDevicePass());
  pm.addPass(createMapToGpuPass(getKernelOptions()));
  pm.addPass(createSplitWideLanesPass());
  pm.addPass(createExpandArithmeticPass());
  addGpuModulePasses(pm, arch, format);
}
