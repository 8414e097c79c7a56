//===- LLVMCode.cpp - Running LLVM's passes and code generator ------------===//

#include "cwise/Target/LLVMCode.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"

using namespace mlir;

void cwise::runLLVMPasses(llvm::Module &module, llvm::TargetMachine &machine,
                          llvm::StringRef passes) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager manager;
  llvm::cantFail(builder.parsePassPipeline(manager, passes));
  manager.run(module, modules);
}

namespace {
/// A code generator that keeps the order of the IR on x86. Its schedulers would
/// finish one register of a vector before they start the next, and the
/// processor does not look far enough ahead to overlap such chains.
struct CodeGenPassManager : llvm::legacy::PassManager {
  void add(llvm::Pass *pass) override {
    // The configuration comes first, and decides which passes follow.
    if (pass->getPassID() == &llvm::TargetPassConfig::ID) {
      auto *config = static_cast<llvm::TargetPassConfig *>(pass);
      if (config->getTM<llvm::TargetMachine>().getTargetTriple().isX86()) {
        config->disablePass(&llvm::MachineSchedulerID);
        config->disablePass(&llvm::PostRASchedulerID);
      }
    }
    PassManager::add(pass);
  }
};
} // namespace

llvm::SmallString<0> cwise::emitCode(llvm::Module &module,
                                     llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  CodeGenPassManager emitter;
  machine.addPassesToEmitFile(emitter, stream, nullptr, type);
  emitter.run(module);
  return code;
}
