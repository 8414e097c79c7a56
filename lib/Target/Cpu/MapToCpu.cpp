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

/// Emits the versions of the nest, and the tests that choose among them.
static void emitVersions(WordBuilder &builder, NestBuilder &nests,
                         const LoopOptions &options) {
  using Version = NestBuilder::Version;
  auto emitEither = [&](Expr condition, Version onTrue, Version onFalse) {
    builder.flow.when(nests.hasRows(), [&] {
      builder.flow.when(
          condition, [&] { nests.emit(onTrue); }, [&] { nests.emit(onFalse); });
    });
  };
  if (options.hasCommonLayoutVersion) {
    nests.emitPackedRows(Version::CommonLayout);
    emitEither(~nests.hasCommonLayout(), Version::General,
               Version::CommonLayout);
  } else if (options.hasDirectionVersions) {
    nests.emitPackedRows(Version::AlongRows);
    nests.emitPackedRows(Version::AcrossRows);
    emitEither(nests.reducesAlongRows(), Version::AlongRows,
               Version::AcrossRows);
  } else {
    nests.emit(Version::General);
  }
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

static void compile(cwl::KernelOp kernel, cwl::LaunchOp launch,
                    const LoopOptions &options) {
  WordBuilder builder(kernel.getLoc(), kernel);
  FlatSymbolRefAttr entry = builder.createFunction(
      kernel.getSymName() + ".loop", /*pointers=*/3, /*words=*/4,
      [&](ValueRange in) {
        NestBuilder nests(builder, kernel, options,
                          {in[0], in[1], in[2], in[3], in[4], in[5], in[6]});
        emitVersions(builder, nests, options);
      });

  cwl::CodeOp code =
      cwl::createCode(builder, kernel, launch, options.rank, options.lanes);
  code.setEntryAttr(entry);
  if (cwl::SweepAttr sweep = launch.getSweepAttr())
    code.setSweepEntryAttr(
        defineSweep(builder, kernel, sweep, options.processor));
  if (!options.hasVersions)
    return;
  code.setTailLanes(options.tailLanes);
  code.setRowsPerIteration(options.rowsPerIteration);
  code.setJoinsLayers(kernel.reduces());
  if (options.hasCommonLayoutVersion)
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
        module, [&](cwl::KernelOp kernel, cwl::LaunchOp launch) {
          compile(kernel, launch, LoopOptions(kernel, launch, *processor));
        });
    for (auto reducer : module.getOps<cwl::ReducerOp>())
      defineFunctions(reducer);
  }
};
} // namespace
