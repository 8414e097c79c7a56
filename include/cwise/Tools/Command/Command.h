//===- Command.h - What the commands have in common -------------*- C++ -*-===//

#ifndef CWISE_TOOLS_COMMAND_COMMAND_H
#define CWISE_TOOLS_COMMAND_COMMAND_H

#include "cwise/Engine/Engine.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::cwise {

using llvm::Error;
using llvm::Expected;

template <typename... Fields>
Error makeError(const char *format, Fields &&...fields) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Fields>(fields)...).str());
}

/// Stands for a failure that MLIR's diagnostics have already described.
Error diagnosed();

/// Prints `error`, and any failure to write standard output. Returns the exit
/// status.
int conclude(Error error);

/// Makes `--version` print that of cwise too.
void addVersionToCommandLine();

/// Reads all of LLVM's registered options.
Error parseCommandLine(int argc, char **argv, StringRef overview);

/// The options that choose a function and what it is compiled for.
struct ProgramOptions {
  CompileOptions getCompileOptions() const;

  std::string path;
  std::string entry;
  cwrt::Target target;
  std::string arch;
  bool vjp = false;
  bool printsRemarks = false;
  bool hasLineTables = false;
};

/// A command line that has the `ProgramOptions`, and shows none of LLVM's own.
class CommandLine {
public:
  CommandLine();
  /// `needsProgram` is asked once the options have been read.
  Expected<ProgramOptions> parse(
      int argc, char **argv, StringRef overview,
      function_ref<bool()> needsProgram = [] { return true; });

  llvm::cl::OptionCategory category{"Options"};

private:
  /// LLVM keeps only a reference to an option's description.
  std::string targetHelp;
  llvm::cl::opt<std::string> path, entry, target, arch;
  llvm::cl::opt<bool> vjp, remarks, lineTables;
};

/// A context whose diagnostics go to standard error, with their source lines.
class Workspace {
public:
  Workspace();
  Expected<OwningOpRef<ModuleOp>> parse(const ProgramOptions &program);

private:
  MLIRContext context;
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics;
  /// The remarks that have been printed.
  DenseSet<std::pair<Location, StringAttr>> remarks;
};

struct OutputFile {
  StringRef path;
  std::function<void(raw_ostream &)> write;
};

/// Writes all the files, or leaves every one as it was.
Error saveAll(ArrayRef<OutputFile> files);

} // namespace mlir::cwise

#endif // CWISE_TOOLS_COMMAND_COMMAND_H
