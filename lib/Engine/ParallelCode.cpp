//===- ParallelCode.cpp - Machine code from several threads ---------------===//

#include "ParallelCode.h"
#include "cwise/Target/LLVMCode.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Threading.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <future>
#include <map>

using namespace llvm;

/// A part with fewer instructions takes less time than handing it over.
static constexpr unsigned kMinPartInstructions = 150;
static constexpr unsigned kMaxParts = 8;

/// A machine serves one thread at a time.
static std::unique_ptr<TargetMachine> copy(const TargetMachine &machine) {
  return std::unique_ptr<TargetMachine>(machine.getTarget().createTargetMachine(
      machine.getTargetTriple(), machine.getTargetCPU(),
      machine.getTargetFeatureString(), machine.Options,
      machine.getRelocationModel()));
}

namespace {
struct Part {
  SmallPtrSet<const GlobalValue *, 8> functions;
  unsigned instructions = 0;
};
} // namespace

/// Gives each function, from the longest on, to the part that has least. The
/// longest part comes first.
static SmallVector<Part> partition(Module &module) {
  std::multimap<unsigned, Function *, std::greater<>> sizes;
  for (Function &function : module)
    if (!function.isDeclaration())
      sizes.emplace(function.getInstructionCount(), &function);
  for (unsigned count =
           std::min(hardware_concurrency().compute_thread_count(), kMaxParts);
       ; --count) {
    SmallVector<Part> parts(count);
    for (auto [instructions, function] : sizes) {
      Part &least = *std::ranges::min_element(parts, {}, &Part::instructions);
      least.functions.insert(function);
      least.instructions += instructions;
    }
    std::ranges::sort(parts, std::greater(), &Part::instructions);
    if (count == 1 || parts.back().instructions >= kMinPartInstructions)
      return parts;
  }
}

SmallString<0> mlir::cwise::emitObjects(Module &module,
                                        TargetMachine &machine) {
  SmallVector<Part> parts = partition(module);
  if (parts.size() == 1)
    return emitCode(module, machine, CodeGenFileType::ObjectFile);

  // The parts reach each other through the linker's tables, since they may be
  // loaded far apart. The first keeps all variables.
  for (GlobalValue &value : module.global_values())
    if (value.hasLocalLinkage()) {
      value.setName("cwise.local." + value.getName());
      value.setLinkage(GlobalValue::ExternalLinkage);
      value.setDSOLocal(false);
    }
  std::vector<std::future<SmallString<0>>> others;
  for (const Part &part : drop_begin(parts)) {
    ValueToValueMapTy mapping;
    std::unique_ptr<Module> own =
        CloneModule(module, mapping, [&](const GlobalValue *value) {
          return part.functions.contains(value);
        });
    for (GlobalVariable &variable : make_early_inc_range(own->globals()))
      if (variable.use_empty())
        variable.eraseFromParent();
    // A context serves one thread, and bitcode is the way into another.
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(*own, stream);
    others.push_back(std::async([bitcode, ownMachine = copy(machine)] {
      LLVMContext context;
      return emitCode(
          *cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, ""), context)),
          *ownMachine, CodeGenFileType::ObjectFile);
    }));
  }
  for (Function &function : module)
    if (!parts.front().functions.contains(&function))
      function.deleteBody();

  SmallVector<SmallString<0>, 0> objects{
      emitCode(module, machine, CodeGenFileType::ObjectFile)};
  for (auto &other : others)
    objects.push_back(other.get());
  SmallVector<NewArchiveMember, 0> members;
  for (const SmallString<0> &object : objects)
    members.emplace_back(MemoryBufferRef(object, "part.o"));
  return cantFail(writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab,
                                       object::Archive::K_GNU,
                                       /*Deterministic=*/true, /*Thin=*/false))
      ->getBuffer();
}
