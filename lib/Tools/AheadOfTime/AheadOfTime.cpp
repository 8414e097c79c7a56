//===- AheadOfTime.cpp - What cwise-compile does --------------------------===//

#include "cwise/Tools/AheadOfTime/AheadOfTime.h"
#include "cwise/Engine/Engine.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

namespace {
struct Emission {
  StringLiteral name;
  StringLiteral extension;
  Format format;
  bool links = false;
};
} // namespace

static constexpr Emission kEmissions[] = {
    {"object", ".o", Format::Object},
    {"shared", ".so", Format::Object, /*links=*/true},
    {"llvm", ".ll", Format::LLVM},
    {"asm", ".s", Format::Assembly},
    {"ptx", ".ptx", Format::Ptx},
    {"cubin", ".cubin", Format::Cubin},
    {"spirv", ".spv", Format::Spirv}};

static Expected<Emission> chooseEmission(const AheadOfTimeOptions &options) {
  StringRef extension = llvm::sys::path::extension(options.output);
  for (const Emission &emission : kEmissions)
    if (options.emit.empty() ? extension == emission.extension
                             : options.emit == emission.name)
      return emission;
  if (options.emit.empty())
    return kEmissions[0];
  return makeError("cannot emit '{0}'; choose {1}", options.emit,
                   llvm::join(llvm::map_range(kEmissions,
                                              [](const Emission &emission) {
                                                return StringRef(emission.name);
                                              }),
                              ", "));
}

/// The installed runtime serves only this machine's instruction set.
static Error checkLinkable(const CompileOptions &options) {
  Expected<CpuArch> cpu =
      getBackend(options.target).chooseHostArch(options.getArchRequest());
  if (!cpu)
    return cpu.takeError();
  if (llvm::Triple(cpu->triple).getArch() ==
      llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return Error::success();
  return makeError("cannot link for {0} here; use --emit=object, and link it "
                   "with a runtime that is built for {0}",
                   options.arch);
}

static FailureOr<func::FuncOp> prepareEntry(ModuleOp module,
                                            const ProgramOptions &options) {
  FailureOr<func::FuncOp> function = findEntry(module, options.entry);
  if (succeeded(function) && options.vjp)
    function = differentiate(*function);
  return succeeded(function) ? isolateEntry(*function, /*ranks=*/{}) : function;
}

Error cwise::compileToFiles(const AheadOfTimeOptions &options) {
  if (options.output.empty())
    return makeError("name the output with -o");
  Expected<Emission> emission = chooseEmission(options);
  if (!emission)
    return emission.takeError();
  CompileOptions how = options.program.getCompileOptions();
  how.isPortable = true;
  if (Error error = emission->links ? checkLinkable(how) : Error::success())
    return error;

  Workspace workspace;
  Expected<OwningOpRef<ModuleOp>> module = workspace.parse(options.program);
  if (!module)
    return module.takeError();
  FailureOr<func::FuncOp> function = prepareEntry(**module, options.program);
  if (failed(function))
    return diagnosed();
  CNames names(function->getName());
  FunctionType signature = function->getFunctionType();
  renameEntry(*function, names.entry);

  FailureOr<SmallString<0>> code = compile(**module, how, emission->format);
  if (failed(code))
    return diagnosed();
  if (emission->links)
    if (Error error = linkShared(*code).moveInto(*code))
      return error;

  SmallVector<OutputFile> files{
      {options.output, [&](raw_ostream &stream) { stream << *code; }}};
  if (!options.header.empty())
    files.push_back(
        {options.header, [&](raw_ostream &stream) {
           writeHeader(stream, names, signature,
                       /*takesStream=*/getBackend(how.target).getDeviceApi() !=
                           nullptr);
         }});
  return saveAll(files);
}
