//===- Compile.cpp - From a module to machine code ------------------------===//

#include "FenceBlends.h"
#include "ParallelCode.h"
#include "cwise/Abi/CpuKernel.h"
#include "cwise/Abi/FloatMode.h"
#include "cwise/Engine/Engine.h"
#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Target/LLVMCode.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Config/Targets.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace mlir;
using namespace mlir::cwise;

/// Kernels arrive as vector loops, so LLVM only has to tidy them. Hoisted
/// kernels are often identical, and merging them shortens the compilation.
static constexpr StringLiteral kLLVMPasses =
    "function(lower-expect,early-cse,instcombine<no-verify-fixpoint>,"
    "simplifycfg),mergefunc";

/// Refuses a call of a function that has no body. The pipelines allow one,
/// since their users may link it themselves.
static LogicalResult checkCallees(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  auto isDeclared = [](func::FuncOp function) { return function.isExternal(); };
  if (llvm::none_of(functions, isDeclared))
    return success();
  PassManager pm(module.getContext());
  pm.addPass(createSymbolDCEPass());
  if (failed(pm.run(module)))
    return failure();
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (isDeclared(function))
      return emitError(function.getLoc())
             << "@" << function.getName()
             << " is called but has no body; define it in this module";
  return success();
}

namespace {
/// Fails the next pass once the compilation has been cancelled.
struct Cancellation : PassInstrumentation {
  explicit Cancellation(std::function<bool()> isCancelled)
      : isCancelled(std::move(isCancelled)) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (isCancelled())
      signalPassFailure(pass);
  }

  std::function<bool()> isCancelled;
};
} // namespace

static LogicalResult lower(ModuleOp module, const CompileOptions &options,
                           Format format, TimingScope &timing) {
  Location nowhere = UnknownLoc::get(module.getContext());
  const Backend &backend = getBackend(options.target);
  auto canEmit = [&](const Backend &other) {
    return other.canEmitDeviceCode(format);
  };
  if (isDeviceCode(format) && !canEmit(backend))
    return emitError(nowhere) << "this kind of output needs the "
                              << listTargets(canEmit) << " target";
  llvm::Expected<std::string> arch =
      backend.chooseArch(options.getArchRequest());
  if (!arch)
    return emitError(nowhere, llvm::toString(arch.takeError()));

  PassManager pm(module.getContext());
  pm.enableVerifier(false);
  if (options.isCancelled)
    pm.addInstrumentation(std::make_unique<Cancellation>(options.isCancelled));
  buildLoweringPipeline(pm, options.target, *arch, format);
  if (options.hasLineTables && !isDeviceCode(format))
    pm.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  if (options.honoursFlags) {
    if (failed(applyPassManagerCLOptions(pm)))
      return failure();
    pm.enableTiming(timing);
  }
  return pm.run(module);
}

static FailureOr<SmallString<0>> getDeviceCode(ModuleOp module, Format format) {
  auto binaries = module.getOps<gpu::BinaryOp>();
  if (binaries.empty())
    return emitError(module.getLoc(), "the program launches no kernel");
  StringRef code =
      cast<gpu::ObjectAttr>((*binaries.begin()).getObjects()[0]).getObject();
  return SmallString<0>(format == Format::Ptx ? code.rtrim('\0') : code);
}

static void registerCodeGenerators() {
#define CWISE_INITIALIZE(family)                                               \
  LLVMInitialize##family##TargetInfo();                                        \
  LLVMInitialize##family##Target();                                            \
  LLVMInitialize##family##TargetMC();                                          \
  LLVMInitialize##family##AsmPrinter()
#if LLVM_HAS_AARCH64_TARGET
  CWISE_INITIALIZE(AArch64);
#endif
#if LLVM_HAS_X86_TARGET
  CWISE_INITIALIZE(X86);
#endif
}

void cwise::initializeLLVM() {
  static std::once_flag once;
  std::call_once(once, registerCodeGenerators);
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(const CompileOptions &options) {
  initializeLLVM();
  llvm::Expected<CpuArch> cpu =
      getBackend(options.target).chooseHostArch(options.getArchRequest());
  if (!cpu)
    return cpu.takeError();
  llvm::Triple triple(cpu->triple);
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return llvm::createStringError(problem);
  llvm::TargetOptions settings;
  settings.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // A short loop that straddles two lines takes up to a third longer.
  settings.LoopAlignment = cwrt::kCacheLineBytes;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu->cpu, cpu->features, settings, llvm::Reloc::PIC_));
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  runLLVMPasses(module, machine, kLLVMPasses);

  if (machine.getTargetTriple().isX86() &&
      machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    llvm::for_each(module, fenceBlends);

  // Only the host code of a long program grows so, and LLVM's time for it would
  // be quadratic.
  for (llvm::Function &function : module)
    if (function.getInstructionCount() > 4000) {
      function.addFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::OptimizeNone);
    }
}

FailureOr<SmallString<0>>
cwise::compile(ModuleOp module, const CompileOptions &options, Format format) {
  // LLVM folds constants with the host's own arithmetic.
  cwrt::DefaultFloatMode mode;
  auto machine = createMachine(options);
  if (!machine)
    return emitError(UnknownLoc::get(module.getContext()),
                     llvm::toString(machine.takeError()));
  DefaultTimingManager timers;
  if (options.honoursFlags)
    applyDefaultTimingManagerCLOptions(timers);
  TimingScope timing = timers.getRootScope();
  if (failed(checkCallees(module)) ||
      failed(lower(module, options, format, timing)))
    return failure();
  if (isDeviceCode(format))
    return getDeviceCode(module, format);

  // Timers are told apart by an address. One that MLIR allocated for the name
  // could be that of a freed pass, whose name the report would then show.
  TimingScope inLLVM = timing.nest(&kLLVMPasses, [] { return "LLVM"; });
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  if (!translated)
    return failure();
  translated->setTargetTriple((*machine)->getTargetTriple());
  translated->setDataLayout((*machine)->createDataLayout());
  optimize(*translated, **machine);
  if (options.isCancelled && options.isCancelled())
    return failure();

  if (format == Format::Object && options.isParallel)
    return emitObjects(*translated, **machine);
  if (format != Format::LLVM)
    return emitCode(*translated, **machine,
                    format == Format::Object
                        ? llvm::CodeGenFileType::ObjectFile
                        : llvm::CodeGenFileType::AssemblyFile);
  SmallString<0> text;
  llvm::raw_svector_ostream(text) << *translated;
  return text;
}
