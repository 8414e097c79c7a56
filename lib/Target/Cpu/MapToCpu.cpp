//===- MapToCpu.cpp - A kernel as a loop over rows of whole vectors -------===//
//
// The function is a `cwrt::CpuFunction`, and knows nothing of shapes. So one
// body serves every shape, and gives the same bits for each, even where it is
// built in several versions.
//
//===----------------------------------------------------------------------===//

#include "NestBuilder.h"
#include "Reducers.h"
#include "Sweeps.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Target/Cpu/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_MAPTOCPUPASS
#include "cwise/Target/Cpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Emits the function that the runtime calls. If the nest has two versions, the
/// rarer is a function of its own, so that another thread can compile it.
static FlatSymbolRefAttr createLoops(WordBuilder &builder, cwl::KernelOp kernel,
                                     const LoopOptions &options) {
  using Version = NestBuilder::Version;
  auto create = [&](StringRef suffix,
                    function_ref<void(NestBuilder &, ValueRange)> emitBody) {
    return builder.createFunction(kernel.getSymName() + suffix, /*pointers=*/4,
                                  /*words=*/4, [&](ValueRange in) {
                                    NestBuilder nests(builder, kernel, options,
                                                      {in[0], in[1], in[2],
                                                       in[3], in[4], in[5],
                                                       in[6], in[7]});
                                    emitBody(nests, in);
                                  });
  };
  auto emitVersion = [&](NestBuilder &nests, Version version) {
    if (version != Version::General)
      nests.emitPackedRows(version);
    builder.flow.when(nests.hasRows(), [&] { nests.emit(version); });
  };
  if (!options.hasCommonLayoutVersion && !options.hasDirectionVersions)
    return create(".loop", [](NestBuilder &nests, ValueRange) {
      nests.emit(Version::General);
    });

  bool isByLayout = options.hasCommonLayoutVersion;
  FlatSymbolRefAttr rarer = create(
      isByLayout ? ".general" : ".across", [&](NestBuilder &nests, ValueRange) {
        emitVersion(nests, isByLayout ? Version::General : Version::AcrossRows);
      });
  return create(".loop", [&](NestBuilder &nests, ValueRange in) {
    builder.flow.when(
        isByLayout ? nests.hasCommonLayout() & nests.hasMovingOutputs()
                   : nests.reducesAlongRows(),
        [&] {
          emitVersion(nests,
                      isByLayout ? Version::CommonLayout : Version::AlongRows);
        },
        [&] { func::CallOp::create(builder, rarer, TypeRange(), in); });
  });
}

static ArrayAttr listShuffleWindows(Builder &builder,
                                    const LoopOptions &options) {
  return builder.getArrayAttr(llvm::map_to_vector(
      options.inputs, [&](const LoopOptions::Input &input) -> Attribute {
        if (!input.shuffler)
          return builder.getUnitAttr();
        auto [bytes, unitBytes] = input.shuffler->getWindow();
        return builder.getAttr<cwl::ShuffleWindowAttr>(bytes, unitBytes);
      }));
}

static void compile(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
                    const CpuArch &processor) {
  WordBuilder builder(kernel.getLoc(), kernel);
  // The runtime calls a row kernel's stages, and it needs no code of its own.
  if (!traits.stages.empty()) {
    cwl::createCode(builder, kernel, traits, /*lanes=*/1);
    return;
  }
  LoopOptions options(kernel, traits, processor);
  FlatSymbolRefAttr entry = createLoops(builder, kernel, options);
  cwl::CodeOp code = cwl::createCode(builder, kernel, traits, options.lanes);
  code.setEntryAttr(entry);
  if (cwl::SweepAttr sweep = traits.sweep)
    code.setSweepEntryAttr(
        defineSweep(builder, kernel, sweep, options.processor));
  if (!options.hasVersions)
    return;
  code.setTailLanes(options.tailLanes);
  code.setRowsPerIteration(options.rowsPerIteration);
  code.setJoinsLayers(kernel.reduces());
  if (options.hasShuffles)
    code.setShuffleWindowsAttr(listShuffleWindows(builder, options));
}

namespace {
struct MapToCpu : cwise::impl::MapToCpuPassBase<MapToCpu> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<CpuArch> processor = CpuArch::get(arch, module.getLoc());
    if (failed(processor))
      return signalPassFailure();
    cwl::replaceKernels(
        module, [&](cwl::KernelOp kernel, const cwl::LaunchTraits &traits) {
          compile(kernel, traits, *processor);
        });
    for (auto reducer : module.getOps<cwl::ReducerOp>())
      defineFunctions(reducer);
  }
};
} // namespace
