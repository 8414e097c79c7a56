//===- OpenClBackend.cpp - The back end for OpenCL's devices --------------===//

#include "cwise/Abi/GpuParameters.h"
#include "cwise/Target/Gpu/GpuBackend.h"
#include "cwise/Target/Spirv/Passes.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;

static void describe(raw_ostream &stream, const CwiseOpenClDevice &device) {
  stream << device.name << " (" << device.platform << ")\n";
  if (device.problem) {
    stream << "    unusable: it " << device.problem << "\n";
    return;
  }
  auto answer = [](bool has) { return has ? "yes" : "no"; };
  stream << llvm::formatv(
      "    f64: {0}, f32 subnormals: {1}, correctly rounded f32 division: {2}\n"
      "    work-group size: {3}, subgroup size: {4}\n"
      "    local memory: {5} bytes, largest array: {6} bytes\n",
      answer(device.hasF64), answer(device.hasSubnormals),
      answer(device.roundsDivision), device.maxGroupSize,
      device.subgroupSize ? std::to_string(device.subgroupSize) : "unknown",
      device.localBytes, device.maxArrayBytes);
}

namespace {
struct OpenClBackend final : GpuBackend {
  void registerDialects(DialectRegistry &registry) const override {
    GpuBackend::registerDialects(registry);
    registerSpirvTargetModel(registry);
  }

  void registerPasses() const override {
    GpuBackend::registerPasses();
    registerCwiseSpirvPasses();
  }

  llvm::Expected<std::string>
  chooseArch(const ArchRequest &request) const override {
    if (!request.arch.empty())
      return request.arch.str();
    if (request.isPortable)
      return kGenericSpirvArch.str();
    const CwiseOpenClDevice *device = nullptr;
    if (cwiseOpenClGetChosenDevice(&device) != CWISE_OK)
      return llvm::createStringError(cwiseLastError());
    // With neither way to divide, the runtime refuses the programs that do.
    return (device->hasF64 && !device->roundsDivision ? kF64DivisionSpirvArch
                                                      : kGenericSpirvArch)
        .str();
  }

  /// The size of a subgroup differs between devices, and even between kernels,
  /// so our kernels use none.
  MapToGpuPassOptions getKernelOptions() const override {
    return {.maxArgumentBytes = cwrt::kMaxOpenClArgumentBytes,
            .usesOnlyPlainBarriers = true};
  }

  void addGpuModulePasses(OpPassManager &pm, StringRef arch,
                          Format) const override {
    pm.addPass(createExpandForOpenClPass({.arch = arch.str()}));
    pm.addPass(createSCFToControlFlowPass());
    pm.addPass(createGpuToLLVMSpirvPass());
    pm.addPass(createReconcileUnrealizedCastsPass());
    pm.addPass(createGpuModuleToBinaryPass());
  }

  bool canEmitDeviceCode(Format format) const override {
    return format == Format::Spirv;
  }

  llvm::Expected<std::string> describeDevices() const override {
    const CwiseOpenClDevice *devices = nullptr;
    int32_t count = 0;
    if (cwiseOpenClGetDevices(&devices, &count) != CWISE_OK)
      return llvm::createStringError(cwiseLastError());
    // The list must show also if no device can be chosen, since it says why.
    const CwiseOpenClDevice *chosen = nullptr;
    cwiseOpenClGetChosenDevice(&chosen);
    std::string text;
    llvm::raw_string_ostream stream(text);
    for (auto [number, device] : llvm::enumerate(ArrayRef(devices, count))) {
      stream << (&device == chosen ? "* " : "  ") << number << " ";
      describe(stream, device);
    }
    return text;
  }
};
} // namespace

const Backend &cwise::getOpenClBackend() {
  static const OpenClBackend kBackend;
  return kBackend;
}
