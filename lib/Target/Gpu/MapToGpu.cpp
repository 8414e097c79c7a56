//===- MapToGpu.cpp - Each kernel as the GPU functions that it needs ------===//

#include "FunctionBuilder.h"
#include "cwise/Abi/GpuParameters.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Target/Gpu/Passes.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/CheckedArithmetic.h"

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

/// The number of points of a launch, if it is static.
static std::optional<int64_t> countPoints(cwl::LaunchOp launch) {
  std::optional<int64_t> count = 1;
  for (Value extent : launch.getExtents()) {
    std::optional<int64_t> size = getConstantIntValue(extent);
    count = count && size ? llvm::checkedMul(*count, *size) : std::nullopt;
  }
  return count;
}

/// Builds the functions that a launch of `count` points may need. With 64-bit
/// indices, one serves any count.
static void compile(cwl::KernelOp kernel, cwl::LaunchOp launch, int64_t rank,
                    std::optional<int64_t> count, FlatSymbolRefAttr finisher,
                    gpu::GPUModuleOp module,
                    const MapToGpuPassOptions &options) {
  int64_t lanes = launch && launch.getSweep()
                      ? 1
                      : cwrt::kWideBytes / getWidestStored(kernel);
  OpBuilder builder(module);
  cwl::CodeOp code = cwl::createCode(builder, kernel, launch, rank, lanes);
  code.setFinisherAttr(finisher);

  builder.setInsertionPointToEnd(module.getBody());
  auto build = [&](unsigned indexBits) {
    auto [function, hasParametersInMemory] =
        buildGpuFunction(builder, kernel, launch, code, indexBits, options);
    code.setParametersInMemory(hasParametersInMemory);
    code.setSynchronizesThreads(function.getNumWorkgroupAttributions() > 0);
    return SymbolRefAttr::get(module.getNameAttr(),
                              SymbolRefAttr::get(function));
  };
  if (!count || (*count > 0 && *count <= cwrt::kMaxIndex32))
    code.setEntryAttr(build(32));
  if (!count || *count > cwrt::kMaxIndex32)
    code.setEntry64Attr(build(64));
}

namespace {
struct MapToGpu : cwise::impl::MapToGpuPassBase<MapToGpu> {
  using Base::Base;

  void runOnOperation() override {
    MapToGpuPassOptions options{maxArgumentBytes, usesOnlyPlainBarriers};
    gpu::GPUModuleOp module;
    DenseMap<std::tuple<Type, Attribute, int64_t>, FlatSymbolRefAttr> finishers;
    cwl::replaceKernels(getOperation(), [&](cwl::KernelOp kernel,
                                            cwl::LaunchOp launch) {
      if (!module) {
        auto builder = OpBuilder::atBlockEnd(getOperation().getBody());
        module =
            gpu::GPUModuleOp::create(builder, kernel.getLoc(), "cwise.kernels");
      }
      int64_t rank = std::ssize(launch.getExtents());
      std::optional<int64_t> count = countPoints(launch);
      if (!kernel.reduces())
        return compile(kernel, launch, rank, count, nullptr, module, options);

      auto results =
          FunctionType::get(&getContext(), {}, kernel.getYielded().getTypes());
      FlatSymbolRefAttr &name =
          finishers[{results, kernel.getReductions(), rank}];
      if (!name) {
        OwningOpRef<cwl::KernelOp> finisher = createFinisher(kernel);
        name = FlatSymbolRefAttr::get(finisher->getSymNameAttr());
        // It has little to do, so it is not worth a version with 32-bit
        // indices.
        compile(*finisher, nullptr, rank, INT64_MAX, name, module, options);
      }
      compile(kernel, launch, rank, count, name, module, options);
    });
  }
};
} // namespace
