//===- Engine.h - From a module to code that runs ---------------*- C++ -*-===//
//
// Failures are reported as diagnostics of the module's context.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ENGINE_ENGINE_H
#define CWISE_ENGINE_ENGINE_H

#include "cwise/Pipelines/Backends.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::cwise {

/// What every front end does after parsing: converts TOSA and StableHLO, and
/// gives a body to each declared `@f_vjp` beside a definition of `@f`.
LogicalResult completeProgram(ModuleOp module);

/// The function of that name. With none given: the only public one, else
/// `main`.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name);

/// Makes `function` the only public one, with each unranked argument of the
/// rank that `ranks` lists in its place.
FailureOr<func::FuncOp> isolateEntry(func::FuncOp function,
                                     ArrayRef<int64_t> ranks);

/// Gives `function` the name `symbol`, which any other function yields.
void renameEntry(func::FuncOp function, StringRef symbol);

/// Adds the vector-Jacobian product of `function`, and returns it.
FailureOr<func::FuncOp> differentiate(func::FuncOp function);

struct CompileOptions {
  ArchRequest getArchRequest() const { return {arch, isPortable, device}; }

  cwrt::Target target = cwrt::Target::Cpu;
  /// The processor or GPU of the kernels. Empty stands for this machine's.
  std::string arch;
  /// Whether code for a GPU must run on other machines. Its host side then asks
  /// little of the CPU, and an empty `arch` stands for the oldest GPU.
  bool isPortable = false;
  /// If set, it is asked between passes, and compiling fails once it holds.
  std::function<bool()> isCancelled = nullptr;
  /// Which of this machine's GPUs an empty `arch` stands for.
  int device = 0;
  /// Whether several threads may generate code. An object file may then be an
  /// archive of several, which `LoadedProgram` takes too.
  bool isParallel = false;
  /// Whether code for the CPU says which line of the source it came from.
  bool hasLineTables = false;
  /// Whether MLIR's flags for printing and timing passes apply. The program
  /// must have registered them.
  bool honoursFlags = false;
};

/// Lowers `module` in place.
FailureOr<SmallString<0>> compile(ModuleOp module,
                                  const CompileOptions &options,
                                  Format format = Format::Object);

/// The shared library that compiled code calls.
const char *getRuntimePath();

/// Registers LLVM's code generators. It may be called again, from any thread.
void initializeLLVM();

/// An object file, loaded into this process.
class LoadedProgram {
public:
  static llvm::Expected<LoadedProgram> load(StringRef object,
                                            StringRef entryName);
  LoadedProgram(LoadedProgram &&) noexcept;
  ~LoadedProgram();

  CwiseEntry getEntry() const { return entry; }

private:
  LoadedProgram(std::unique_ptr<llvm::orc::LLJIT> jit, StringRef entryName,
                CwiseEntry entry);

  std::unique_ptr<llvm::orc::LLJIT> jit;
  std::string entryName;
  CwiseEntry entry;
};

} // namespace mlir::cwise

#endif // CWISE_ENGINE_ENGINE_H
