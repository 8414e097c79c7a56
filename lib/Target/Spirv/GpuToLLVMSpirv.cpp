//===- GpuToLLVMSpirv.cpp - GPU kernels for LLVM's SPIR-V back end --------===//
//
// Upstream's `convert-gpu-to-spirv` cannot take our kernels, which address
// their operands through raw pointers. So they go through the LLVM dialect.
//
//===----------------------------------------------------------------------===//

#include "cwise/Abi/GpuParameters.h"
#include "cwise/Kernel/Ops.h"
#include "cwise/Target/Gpu/KernelsToLLVM.h"
#include "cwise/Target/Spirv/Passes.h"
#include "mlir/Conversion/GPUToLLVMSPV/GPUToLLVMSPVPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_GPUTOLLVMSPIRVPASS
#include "cwise/Target/Spirv/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Gives every pointer OpenCL's global address space, and holds 16-bit floats,
/// which by now are only moved, in integers.
static void replaceTypes(gpu::GPUModuleOp module) {
  constexpr unsigned kGlobalSpace = 1;
  MLIRContext *context = module.getContext();
  Type i16 = IntegerType::get(context, 16);
  auto isNarrow = [](Type type) { return type.isF16() || type.isBF16(); };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](LLVM::LLVMPointerType) -> Type {
    return LLVM::LLVMPointerType::get(context, kGlobalSpace);
  });
  replacer.addReplacement(
      [&](FloatType type) -> Type { return isNarrow(type) ? i16 : type; });
  replacer.addReplacement([&](FloatAttr value) -> Attribute {
    if (!isNarrow(value.getType()))
      return value;
    return IntegerAttr::get(i16, value.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr values) -> Attribute {
    return isNarrow(values.getElementType()) ? values.bitcast(i16) : values;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Upstream would turn workgroup memory into further arguments, whose sizes
/// every caller must then know. The globals are named `<kernel>.<name>`, as
/// Clang names them. By that PoCL knows to give each work-group its own.
static void makeWorkgroupMemoryGlobal(gpu::GPUFuncOp function) {
  OpBuilder builder(function);
  auto body = OpBuilder::atBlockBegin(&function.front());
  Location loc = function.getLoc();
  for (BlockArgument shared : function.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(shared.getType());
    auto global = memref::GlobalOp::create(
        builder, loc,
        (function.getName() + ".shared" + Twine(shared.getArgNumber())).str(),
        builder.getStringAttr("private"), type, builder.getUnitAttr(),
        /*constant=*/false, builder.getI64IntegerAttr(cwrt::kWideBytes));
    shared.replaceAllUsesWith(
        memref::GetGlobalOp::create(body, loc, type, global.getName()));
  }
  function.front().eraseArguments(function.getNumArguments(),
                                  function.getNumWorkgroupAttributions());
  function->removeAttr(function.getNumWorkgroupAttributionsAttrName());
  function.removeWorkgroupAttribAttrsAttr();
}

static LogicalResult convert(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  populateGpuMemorySpaceAttributeConversions(converter);
  RewritePatternSet patterns(context);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateGpuToLLVMSPVConversionPatterns(converter, patterns);

  ConversionTarget target(*context);
  return convertKernelsToLLVM(module, converter, std::move(patterns), target);
}

/// The only calls are those of built-in functions.
static void setCallingConventions(gpu::GPUModuleOp module) {
  module.walk([](LLVM::CallOp call) { call.setCConv(LLVM::CConv::SPIR_FUNC); });
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.isExternal())
      function.setCConv(LLVM::CConv::SPIR_FUNC);
}

namespace {
struct GpuToLLVMSpirv : cwise::impl::GpuToLLVMSpirvPassBase<GpuToLLVMSpirv> {
  void runOnOperation() override {
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>()) {
      replaceTypes(module);
      for (auto function : module.getOps<gpu::GPUFuncOp>()) {
        function->removeAttr(cwl::kKernelFunctionAttr);
        function->removeAttr(cwl::kFewRegistersAttr);
        makeWorkgroupMemoryGlobal(function);
      }
      if (failed(convert(module)))
        return signalPassFailure();
      setCallingConventions(module);
      module.setTargetsAttr(ArrayAttr::get(
          &getContext(), cwl::SpirvTargetAttr::get(&getContext())));
    }
  }
};
} // namespace
