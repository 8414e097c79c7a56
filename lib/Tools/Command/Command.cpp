//===- Command.cpp - What the commands have in common ---------------------===//

#include "cwise/Tools/Command/Command.h"
#include "cwise/Engine/Engine.h"
#include "cwise/Engine/Source.h"
#include "cwise/Import/Passes.h"
#include "cwise/Pipelines/Pipelines.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/Timing.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <cstdio>

using namespace mlir;
using namespace mlir::cwise;
namespace cl = llvm::cl;

namespace {
struct Diagnosed : llvm::ErrorInfo<Diagnosed> {
  void log(raw_ostream &) const override {}
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
  static inline char ID = 0; // NOLINT(readability-identifier-naming)
};
} // namespace

Error cwise::diagnosed() { return llvm::make_error<Diagnosed>(); }

int cwise::conclude(Error error) {
  llvm::outs().flush();
  if (std::error_code problem = llvm::outs().error()) {
    llvm::outs().clear_error();
    error = llvm::joinErrors(
        std::move(error),
        makeError("cannot write to standard output: {0}", problem.message()));
  }
  int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
  llvm::handleAllErrors(
      std::move(error), [](const Diagnosed &) {},
      [](const llvm::ErrorInfoBase &info) {
        llvm::WithColor::error() << info.message() << "\n";
      });
  return status;
}

void cwise::addVersionToCommandLine() {
  cl::AddExtraVersionPrinter(
      [](raw_ostream &out) { out << "cwise " CWISE_VERSION "\n"; });
}

/// In place of LLVM's abort. Nothing here may allocate.
static void exitForWantOfMemory(void *, const char *, bool) {
  std::fputs("error: out of memory\n", stderr);
  std::_Exit(EXIT_FAILURE);
}

Error cwise::parseCommandLine(int argc, char **argv, StringRef overview) {
  llvm::install_bad_alloc_error_handler(exitForWantOfMemory);
  addVersionToCommandLine();
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (cl::ParseCommandLineOptions(argc, argv, overview, &stream))
    return Error::success();
  return problem.empty() ? makeError("bad command line; see {0} --help",
                                     llvm::sys::path::filename(argv[0]))
                         : makeError("{0}", StringRef(problem).rtrim());
}

CommandLine::CommandLine()
    : targetHelp(listTargets() + " (default: " + cwrt::kTargetNames[0] + ")"),
      path(cl::Positional, cl::desc("<program.mlir>")),
      entry("entry", cl::cat(category), cl::value_desc("name"),
            cl::desc("The function (default: the only public one, else main)")),
      target("target", cl::cat(category), cl::value_desc("name"),
             cl::init(cwrt::kTargetNames[0]), cl::desc(targetHelp)),
      arch("arch", cl::cat(category), cl::value_desc("name"),
           cl::desc("Compile for this CPU or GPU, such as x86-64-v3 or sm_80")),
      vjp("vjp", cl::cat(category),
          cl::desc("Take the function's vector-Jacobian product")),
      remarks("remarks", cl::cat(category),
              cl::desc("Say what was fused, and why something was not")),
      lineTables("g", cl::cat(category),
                 cl::desc("Add line tables to the code for the CPU")) {
  // The flags name passes as the registry does.
  registerPasses();
  registerCanonicalizerPass();
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerPassManagerCLOptions();
  // The help shows only the most useful of MLIR's flags.
  for (StringRef name : {"mlir-print-ir-after-all", "mlir-timing"})
    cl::getRegisteredOptions().lookup(name)->addCategory(category);
  // libLLVM has an option of this name, for link-time optimisation.
  if (cl::Option *theirs = cl::getRegisteredOptions().lookup("threads"))
    theirs->removeArgument();
}

Expected<ProgramOptions> CommandLine::parse(int argc, char **argv,
                                            StringRef overview,
                                            function_ref<bool()> needsProgram) {
  cl::HideUnrelatedOptions(category);
  if (Error error = parseCommandLine(argc, argv, overview))
    return error;
  if (path.empty() && needsProgram())
    return makeError("name a program; see {0} --help",
                     llvm::sys::path::filename(argv[0]));
  Expected<cwrt::Target> found = findTarget(target);
  if (!found)
    return found.takeError();
  return ProgramOptions{path, entry, *found, arch, vjp, remarks, lineTables};
}

CompileOptions ProgramOptions::getCompileOptions() const {
  return {.target = target,
          .arch = arch,
          .hasLineTables = hasLineTables,
          .honoursFlags = true};
}

Workspace::Workspace()
    : context(MLIRContext::Threading::DISABLED),
      diagnostics(sources, &context) {
  DialectRegistry registry;
  registerDialects(registry);
  registerGenericStablehlo(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    // A function may be compiled in two versions, which make the same remarks.
    if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
      return success(!remarks
                          .insert({diagnostic.getLocation(),
                                   StringAttr::get(&context, diagnostic.str())})
                          .second);
    bool hasNoPlace = isa<UnknownLoc>(diagnostic.getLocation()) &&
                      diagnostic.getSeverity() == DiagnosticSeverity::Error;
    if (hasNoPlace)
      llvm::WithColor::error() << diagnostic << "\n";
    return success(hasNoPlace);
  });
}

Expected<OwningOpRef<ModuleOp>>
Workspace::parse(const ProgramOptions &program) {
  if (program.printsRemarks &&
      failed(remark::enableOptimizationRemarks(
          context, /*streamer=*/nullptr,
          std::make_unique<remark::RemarkEmittingPolicyAll>(),
          {".*", "", "", "", ""}, /*printAsEmitRemarks=*/true)))
    return diagnosed();
  Expected<std::unique_ptr<llvm::MemoryBuffer>> source =
      readSource(program.path);
  if (!source)
    return source.takeError();
  sources.AddNewSourceBuffer(std::move(*source), {});
  if (auto module = parseSourceFile<ModuleOp>(sources, &context);
      module && succeeded(completeProgram(*module)))
    return module;
  return diagnosed();
}
