//===- CudaBackend.cpp - The back end for NVIDIA's GPUs -------------------===//

#include "cwise/Target/Cuda/Passes.h"
#include "cwise/Target/Cuda/Toolkit.h"
#include "cwise/Target/Gpu/GpuBackend.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace mlir::cwise;

namespace {
struct CudaBackend final : GpuBackend {
  void registerDialects(DialectRegistry &registry) const override {
    GpuBackend::registerDialects(registry);
    registerNVVMDialectTranslation(registry);
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
  }

  void registerPasses() const override {
    GpuBackend::registerPasses();
    registerCwiseCudaPasses();
  }

  llvm::Expected<std::string>
  chooseArch(const ArchRequest &request) const override {
    if (!request.arch.empty())
      return request.arch.str();
    // By default the pass compiles for the oldest GPU.
    if (request.isPortable)
      return GpuToNVVMPassOptions().arch;
    int32_t capability = 0;
    if (cwiseCudaDeviceCapability(request.device, &capability) != CWISE_OK)
      return llvm::createStringError(cwiseLastError());
    return "sm_" + std::to_string(capability);
  }

  PromoteNarrowFloatsPassOptions getNarrowFloatOptions() const override {
    return {.roundsToBf16 = true, .roundsToBytes = true};
  }

  void addGpuModulePasses(OpPassManager &pm, StringRef arch,
                          Format format) const override {
    pm.addPass(createSCFToControlFlowPass());
    pm.addPass(createGpuToNVVMPass({.arch = arch.str()}));
    pm.addPass(createReconcileUnrealizedCastsPass());
    pm.addPass(createSerializeKernelsPass(
        {.cubinArch = format == Format::Cubin ? arch.str() : ""}));
  }

  bool canEmitDeviceCode(Format format) const override {
    return format == Format::Ptx || format == Format::Cubin;
  }

  SmallVector<std::string> findLibraries() const override {
    return {findLibdevice()};
  }

  void searchPythonPackages(StringRef folder) const override {
    addPythonPackageFolder(folder);
  }

  const DeviceApi *getDeviceApi() const override {
    static constexpr DeviceApi kApi{CWISE_CUDA, cwiseCudaUpload,
                                    cwiseCudaDownload, cwiseCudaTimeRun};
    return &kApi;
  }
};
} // namespace

const Backend &cwise::getCudaBackend() {
  static const CudaBackend kBackend;
  return kBackend;
}
