//===- MapToGpu.cpp - Each kernel as the GPU functions that it needs ------===//

#include "FunctionBuilder.h"
#include "Versions.h"
#include "cwise/Abi/GpuParameters.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Target/Gpu/Passes.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_MAPTOGPUPASS
#include "cwise/Target/Gpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Creates the kernel that combines the partial results of `kernel`. It has the
/// same outputs, and an input for each.
static OwningOpRef<cwl::KernelOp> createFinisher(cwl::KernelOp kernel) {
  OpBuilder builder(kernel.getContext());
  auto reductions = llvm::map_to_vector(
      llvm::seq(kernel.getYielded().size()),
      [&](size_t output) { return kernel.getReduction(output); });
  auto finisher = cwl::KernelOp::create(
      builder, kernel.getLoc(), (kernel.getSymName() + "_finish").str(),
      kernel.getYielded().getTypes(), TypeRange(), reductions);
  builder.setInsertionPointToEnd(&finisher.getBody().front());
  cwl::YieldOp::create(builder, kernel.getLoc(), finisher.getInputArguments());
  return finisher;
}

namespace {
class KernelCompiler {
public:
  KernelCompiler(gpu::GPUModuleOp module, const MapToGpuPassOptions &options)
      : module(module), options(options) {}

  void compile(cwl::KernelOp kernel, const cwl::LaunchTraits &traits) {
    FlatSymbolRefAttr finisher =
        kernel.reduces() ? getFinisher(kernel, traits) : nullptr;
    cwl::CodeOp code = createCode(kernel, traits, finisher);
    buildFunctions(kernel, traits, code, chooseVersions(kernel, traits, code));
  }

private:
  cwl::CodeOp createCode(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
                         FlatSymbolRefAttr finisher) {
    OpBuilder builder(module);
    cwl::CodeOp code = cwl::createCode(
        builder, kernel, traits, cwrt::kWideBytes / getWidestStored(kernel));
    code.setFinisherAttr(finisher);
    // No version has more parameters than the tiled one.
    code.setParametersInMemory(
        takesAllBoxes(kernel, traits) ||
        GpuParameters(code.getHeader(), cwrt::GpuVersion::Tiled).countBytes() >
            options.maxArgumentBytes);
    return code;
  }

  void buildFunctions(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
                      cwl::CodeOp code, const Unrolls &unrolls) {
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    SmallVector<Attribute> functions(unrolls.size(), builder.getUnitAttr());
    for (auto [version, unroll] : llvm::enumerate(unrolls)) {
      if (unroll == 0)
        continue;
      gpu::GPUFuncOp function = buildGpuFunction(
          builder, kernel, traits, code,
          {cwrt::GpuVersion(version), unroll, options.usesOnlyPlainBarriers});
      if (std::optional<int32_t> registers =
              estimateRegisters(kernel, traits, cwrt::GpuVersion(version)))
        function->setAttr(cwl::kFewRegistersAttr,
                          builder.getI32IntegerAttr(*registers));
      functions[version] = builder.getAttr<cwl::GpuFunctionAttr>(
          SymbolRefAttr::get(module.getNameAttr(),
                             SymbolRefAttr::get(function)),
          unroll, function.getNumWorkgroupAttributions() > 0);
    }
    code.setGpuFunctionsAttr(builder.getArrayAttr(functions));
    auto splats = llvm::filter_to_vector(
        llvm::seq(std::ssize(traits.operands)), [&](int64_t operand) {
          return isAlwaysSplat(traits, traits.operands[operand]);
        });
    if (!splats.empty())
      code.setPerRow(ArrayRef(splats));
    if (unrolls[size_t(cwrt::GpuVersion::Gathering)] > 0)
      code.setGathered(ArrayRef(findGathered(kernel, traits)));
  }

  FlatSymbolRefAttr getFinisher(cwl::KernelOp kernel,
                                const cwl::LaunchTraits &traits) {
    // A row kernel's partial results have two axes, whatever its own rank is.
    cwl::LaunchTraits own(traits.stages.empty() ? traits.rank : 2);
    auto results = FunctionType::get(kernel.getContext(), {},
                                     kernel.getYielded().getTypes());
    FlatSymbolRefAttr &name =
        finishers[{results, kernel.getReductions(), own.rank}];
    if (name)
      return name;
    OwningOpRef<cwl::KernelOp> finisher = createFinisher(kernel);
    name = FlatSymbolRefAttr::get(finisher->getSymNameAttr());
    // It has little to do, so it gets only the version that serves any plan.
    cwl::CodeOp code = createCode(*finisher, own, name);
    Unrolls unrolls{};
    unrolls[size_t(cwrt::GpuVersion::Scalar64)] =
        code.getParametersInMemory() ? 1 : 2;
    buildFunctions(*finisher, own, code, unrolls);
    return name;
  }

  gpu::GPUModuleOp module;
  MapToGpuPassOptions options;
  DenseMap<std::tuple<Type, Attribute, int64_t>, FlatSymbolRefAttr> finishers;
};

struct MapToGpu : cwise::impl::MapToGpuPassBase<MapToGpu> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<KernelCompiler> compiler;
    cwl::replaceKernels(getOperation(), [&](cwl::KernelOp kernel,
                                            const cwl::LaunchTraits &traits) {
      auto builder = OpBuilder::atBlockEnd(getOperation().getBody());
      if (!compiler)
        compiler.emplace(
            gpu::GPUModuleOp::create(builder, kernel.getLoc(), "cwise.kernels"),
            MapToGpuPassOptions{maxArgumentBytes, usesOnlyPlainBarriers});
      compiler->compile(kernel, traits);
    });
  }
};
} // namespace
