//===- Target.cpp - What code is generated for ----------------------------===//

#include "cwise/Codegen/Target.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

std::optional<cwrt::Target> cwise::parseTarget(StringRef name) {
  return llvm::StringSwitch<std::optional<cwrt::Target>>(name)
      .Case("cpu", cwrt::Target::Cpu)
      .Case("cuda", cwrt::Target::Cuda)
      .Case("gpu-emu", cwrt::Target::GpuEmu)
      .Default(std::nullopt);
}

llvm::Expected<CpuTarget> CpuTarget::getHost() {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  StringRef level = triple.isAArch64()          ? "aarch64"
                    : has["avx512vl"]           ? "x86-64-v4"
                    : has["avx2"] && has["fma"] ? "x86-64-v3"
                    : has["sse4.2"]             ? "x86-64-v2"
                                                : triple.getArchName();
  llvm::Expected<CpuTarget> target = CpuTarget::get(level);
  if (!target)
    return target;
  llvm::SubtargetFeatures features;
  for (const auto &[name, present] : llvm::sys::getHostCPUFeatures())
    features.AddFeature(name, present);
  target->triple = triple.str();
  target->cpu = llvm::sys::getHostCPUName();
  target->features = features.getString();
  return target;
}

static llvm::Expected<CpuTarget> getCappedHost() {
  llvm::Expected<CpuTarget> host = CpuTarget::getHost();
  std::string name = llvm::sys::Process::GetEnv("CWISE_MAX_ARCH").value_or("");
  if (!host || name.empty())
    return host;
  if (!llvm::is_contained(
          ArrayRef<StringRef>{"x86-64-v2", "x86-64-v3", "x86-64-v4"}, name))
    return llvm::createStringError(
        "CWISE_MAX_ARCH is '" + name +
        "'; choose x86-64-v2, x86-64-v3 or x86-64-v4");
  CpuTarget cap = llvm::cantFail(CpuTarget::get(name));
  return cap.vectorBytes < host->vectorBytes ? cap : *host;
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef arch) {
  const char *x86 = "x86_64-unknown-linux-gnu";
  if (arch == "native")
    return getCappedHost();
  if (arch == "x86-64-v2")
    return CpuTarget{x86, arch.str(), "", 16, "sse4", false};
  if (arch == "x86-64-v3")
    return CpuTarget{x86, arch.str(), "", 32, "avx2", true};
  if (arch == "x86-64-v4")
    return CpuTarget{x86, arch.str(), "", 64, "avx512f", true};
  if (arch == "aarch64")
    return CpuTarget{
        "aarch64-unknown-linux-gnu", "generic", "+neon", 16, "advsimd", true};
  return llvm::createStringError("unsupported CPU architecture '" + arch +
                                 "'; choose native, x86-64-v2, x86-64-v3, "
                                 "x86-64-v4 or aarch64");
}

std::optional<ElementCode> ElementCode::get(Type type) {
  if (type.isIndex())
    return ElementCode{CWISE_INT, 64};
  if (!isElementType(type))
    return std::nullopt;
  auto bits = static_cast<int32_t>(type.getIntOrFloatBitWidth());
  if (bits == 1)
    return ElementCode{CWISE_BOOL, 8};
  if (isa<FloatType>(type))
    return ElementCode{type.isBF16() ? CWISE_BFLOAT : CWISE_FLOAT, bits};
  return ElementCode{type.isUnsignedInteger() ? CWISE_UINT : CWISE_INT, bits};
}
