//===- cwise-lsp-server.cpp - MLIR's language server, with cwise ----------===//

#include "cwise/Import/Passes.h"
#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Tools/Command/Command.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::cwise::addVersionToCommandLine();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::cwise::registerDialects(registry);
  mlir::cwise::registerGenericStablehlo(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
