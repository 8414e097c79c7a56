//===- Jit.cpp - An object file, loaded into this process -----------------===//

#include "cwise/Abi/Kernel.h"
#include "cwise/Engine/Engine.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <dlfcn.h>

using namespace llvm;
using mlir::cwise::LoadedProgram;

const char *mlir::cwise::getRuntimePath() {
  Dl_info runtime;
  dladdr(reinterpret_cast<void *>(&cwiseRun), &runtime);
  return runtime.dli_fname;
}

LoadedProgram::LoadedProgram(std::unique_ptr<orc::LLJIT> jit,
                             StringRef entryName, CwiseEntry entry)
    : jit(std::move(jit)), entryName(entryName), entry(entry) {}
LoadedProgram::LoadedProgram(LoadedProgram &&) noexcept = default;

LoadedProgram::~LoadedProgram() {
  if (!jit)
    return;
  // With no platform, the JIT runs no destructors. Only device code needs one.
  if (std::optional<orc::ExecutorAddr> unload =
          expectedToOptional(jit->lookup(entryName + cwrt::kUnloadSuffix)))
    unload->toPtr<void()>()();
}

static Error addCode(orc::LLJIT &jit, StringRef code) {
  std::unique_ptr<MemoryBuffer> buffer = MemoryBuffer::getMemBufferCopy(code);
  if (identify_magic(code) != file_magic::archive)
    return jit.addObjectFile(std::move(buffer));
  auto members = orc::StaticLibraryDefinitionGenerator::Create(
      jit.getObjLinkingLayer(), std::move(buffer));
  if (!members)
    return members.takeError();
  jit.getMainJITDylib().addGenerator(std::move(*members));
  return Error::success();
}

Expected<LoadedProgram> LoadedProgram::load(StringRef object,
                                            StringRef entryName) {
  initializeLLVM();
  Expected<std::unique_ptr<orc::LLJIT>> jit =
      orc::LLJITBuilder()
          .setPlatformSetUp(orc::setUpInactivePlatform)
          .setLinkProcessSymbolsByDefault(false)
          .create();
  if (!jit)
    return jit.takeError();
  // The runtime's handle also finds what it depends on: SLEEF, libm and libc.
  auto symbols =
      orc::DynamicLibrarySearchGenerator::Load(getRuntimePath(), '\0');
  if (!symbols)
    return symbols.takeError();
  (*jit)->getMainJITDylib().addGenerator(std::move(*symbols));

  // A failed lookup only names the entry; the cause comes this way.
  auto cause = std::make_shared<std::string>();
  (*jit)->getExecutionSession().setErrorReporter(
      [cause](Error error) { *cause = toString(std::move(error)); });
  if (Error error = addCode(**jit, object))
    return error;
  Expected<orc::ExecutorAddr> address = (*jit)->lookup(entryName);
  if (!address) {
    std::string effect = toString(address.takeError());
    return createStringError("cannot link the program: " +
                             (cause->empty() ? effect : *cause));
  }
  return LoadedProgram(std::move(*jit), entryName,
                       address->toPtr<CwiseEntry>());
}
