//===- CpuArch.cpp - An instruction set for CPU code ----------------------===//

#include "cwise/Target/CpuArch.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

llvm::Expected<CpuArch> CpuArch::getThisMachine() {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  // Each `cpuid` traps in a virtual machine, and every pass would ask again.
  static const llvm::StringMap<bool> kFeatures =
      llvm::sys::getHostCPUFeatures();
  static const StringRef kName = llvm::sys::getHostCPUName();
  auto has = [](StringRef feature) { return kFeatures.lookup(feature); };
  StringRef level = triple.isAArch64()          ? "aarch64"
                    : has("avx512vl")           ? "x86-64-v4"
                    : has("avx2") && has("fma") ? "x86-64-v3"
                    : has("sse4.2")             ? "x86-64-v2"
                                                : triple.getArchName();
  llvm::Expected<CpuArch> arch = CpuArch::get(level);
  if (!arch)
    return arch;
  llvm::SubtargetFeatures features;
  for (const auto &[name, present] : kFeatures)
    features.AddFeature(name, present);
  arch->triple = triple.str();
  arch->cpu = kName;
  arch->features = features.getString();
  return arch;
}

static llvm::Expected<CpuArch> getCappedMachine() {
  llvm::Expected<CpuArch> machine = CpuArch::getThisMachine();
  std::string name = llvm::sys::Process::GetEnv("CWISE_MAX_ARCH").value_or("");
  if (!machine || name.empty())
    return machine;
  if (!llvm::is_contained(
          ArrayRef<StringRef>{"x86-64-v2", "x86-64-v3", "x86-64-v4"}, name))
    return llvm::createStringError(
        "CWISE_MAX_ARCH is '" + name +
        "'; choose x86-64-v2, x86-64-v3 or x86-64-v4");
  CpuArch cap = llvm::cantFail(CpuArch::get(name));
  return cap.vectorBytes < machine->vectorBytes ? cap : *machine;
}

llvm::Expected<CpuArch> CpuArch::get(StringRef name) {
  const char *x86 = "x86_64-unknown-linux-gnu";
  if (name == "native")
    return getCappedMachine();
  if (name == "x86-64-v2")
    return CpuArch{x86, name.str(), "", 16, "sse4", false};
  if (name == "x86-64-v3")
    return CpuArch{x86, name.str(), "", 32, "avx2", true};
  if (name == "x86-64-v4")
    return CpuArch{x86, name.str(), "", 64, "avx512f", true};
  if (name == "aarch64")
    return CpuArch{
        "aarch64-unknown-linux-gnu", "generic", "+neon", 16, "advsimd", true};
  return llvm::createStringError("unsupported CPU architecture '" + name +
                                 "'; choose native, x86-64-v2, x86-64-v3, "
                                 "x86-64-v4 or aarch64");
}

FailureOr<CpuArch> CpuArch::get(StringRef name, Location loc) {
  llvm::Expected<CpuArch> arch = get(name);
  if (!arch)
    return emitError(loc, llvm::toString(arch.takeError()));
  return *arch;
}
