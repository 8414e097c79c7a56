//===- cwise-opt.cpp - mlir-opt, with the cwise dialect and passes --------===//

#include "cwise/Engine/Source.h"
#include "cwise/Import/Passes.h"
#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Tools/Command/Command.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

int main(int argc, char **argv) {
  registerAllPasses();
  cwise::registerPasses();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  cwise::registerDialects(registry);
  cwise::registerGenericStablehlo(registry);

  using namespace llvm::cl;
  opt<std::string> inputPath(Positional, desc("<program.mlir>"), init("-"));
  opt<std::string> outputPath("o", desc("The output"), value_desc("file"),
                              init("-"));
  std::string overview =
      registerCLIOptions("Transforms and lowers cwise programs\n", registry);
  if (llvm::Error error = cwise::parseCommandLine(argc, argv, overview))
    return cwise::conclude(std::move(error));
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));
  // MLIR prints what is wrong with a pipeline's options, but not as an error.
  config.setPassPipelineSetupFn([stock = config](PassManager &pm) {
    if (succeeded(stock.setupPassPipeline(pm)))
      return success();
    llvm::WithColor::error() << "a pass is unknown, or does not take the "
                                "options given; see cwise-opt --help\n";
    return failure();
  });

  llvm::InitLLVM init(argc, argv);
  auto source = cwise::readSource(inputPath);
  if (!source)
    return cwise::conclude(source.takeError());
  if (outputPath == "-")
    return cwise::conclude(
        failed(MlirOptMain(llvm::outs(), std::move(*source), registry, config))
            ? cwise::diagnosed()
            : llvm::Error::success());
  std::string result;
  llvm::raw_string_ostream draft(result);
  if (failed(MlirOptMain(draft, std::move(*source), registry, config)))
    return EXIT_FAILURE;
  return cwise::conclude(cwise::saveAll(cwise::OutputFile{
      outputPath, [&](raw_ostream &file) { file << result; }}));
}
