//===- Module.cpp - Parsing, preparing and compiling MLIR from C ----------===//

#include "Jobs.h"
#include "cwise/Engine/Engine.h"
#include "cwise/Engine/Source.h"
#include "cwise/IR/ElementTypes.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/Import/Passes.h"
#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::cwise;

namespace {
struct Parsed {
  Parsed() {
    DialectRegistry registry;
    registerDialects(registry);
    registerGenericStablehlo(registry);
    context.appendDialectRegistry(registry);
    context.printOpOnDiagnostic(false);
  }

  /// The diagnostics so far, as an error.
  CwiseError *takeError() const {
    std::string text = std::exchange(diagnostics, {});
    return new CwiseError{StringRef(text).rtrim().str()};
  }

  CwiseError *become(FailureOr<func::FuncOp> next) {
    if (failed(next))
      return takeError();
    entry = *next;
    // Compiling reports a breach of the limits, if the entry has a part in it.
    ScopedDiagnosticHandler quiet(&context, [](Diagnostic &) {});
    ops = checkLimits(*ir).value_or(0);
    return nullptr;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  mutable std::string diagnostics;
  llvm::raw_string_ostream stream{diagnostics};
  SourceMgrDiagnosticHandler handler{sources, &context, stream};
  OwningOpRef<ModuleOp> ir;
  mutable func::FuncOp entry;
  /// Of the largest function, or 0 if that is past the limits.
  int64_t ops = 0;
  std::string printed;
};
} // namespace

struct CwiseModule {
  /// Shared with any job that was interrupted.
  std::shared_ptr<Parsed> parsed;
};

const char *cwiseGetVersion() { return CWISE_VERSION; }

const char *cwiseErrorGetMessage(const CwiseError *error) {
  return error->message.c_str();
}

CwiseStatus cwiseErrorGetStatus(const CwiseError *error) {
  return error->status;
}

void cwiseErrorDestroy(CwiseError *error) { delete error; }

template <typename... Ops>
static const char *getName(size_t index) {
  static constexpr std::array kNames{Ops::getOperationName()...};
  // A literal has its terminator.
  return index < kNames.size() ? kNames[index].begin() : nullptr;
}

const char *cwiseGetElementwiseOpName(size_t index) {
  return getName<
#define GET_OP_LIST
#include "cwise/IR/ElementwiseOps.cpp.inc"
      >(index);
}

CwiseError *cwiseModuleParse(const char *source, size_t size, const char *name,
                             const char *entry, CwiseModule **module) {
  // Parsing so much text takes as much memory as compiling one op.
  constexpr size_t kBytesPerOp = 4096;
  auto made = std::make_shared<CwiseModule>();
  auto job = [made, text = std::string(source, size),
              name = StringRef(name).str(),
              entry = StringRef(entry).str()](const auto &) {
    auto buffer =
        prepareSource(llvm::MemoryBuffer::getMemBufferCopy(text, name));
    if (!buffer)
      return toError(buffer.takeError());
    Parsed &parsed = *(made->parsed = std::make_shared<Parsed>());
    parsed.sources.AddNewSourceBuffer(std::move(*buffer), {});
    parsed.ir = parseSourceFile<ModuleOp>(parsed.sources, &parsed.context);
    if (!parsed.ir || failed(completeProgram(*parsed.ir)))
      return parsed.takeError();
    return parsed.become(findEntry(*parsed.ir, entry));
  };
  if (CwiseError *error = runJob(int64_t(size / kBytesPerOp), std::move(job)))
    return error;
  *module = new CwiseModule(*made);
  return nullptr;
}

void cwiseModuleDestroy(CwiseModule *module) { delete module; }

int32_t cwiseModuleGetArgumentCount(const CwiseModule *module) {
  return module->parsed->entry.getNumArguments();
}

int32_t cwiseModuleGetResultCount(const CwiseModule *module) {
  return module->parsed->entry.getNumResults();
}

CwiseError *cwiseModuleGetArgumentType(const CwiseModule *module, int32_t index,
                                       CwiseTensor *type) {
  if (index < 0 || index >= cwiseModuleGetArgumentCount(module))
    return new CwiseError{llvm::formatv(
        "@{0} has no argument {1}", module->parsed->entry.getName(), index)};
  Type written = module->parsed->entry.getArgumentTypes()[index];
  auto tensor = dyn_cast<TensorType>(written);
  const cwrt::ElementType *element =
      getArrayElement(tensor ? tensor.getElementType() : written);
  if (!element)
    return new CwiseError{
        llvm::formatv("argument {0} of @{1} is {2}, which no array can hold",
                      index, module->parsed->entry.getName(), written)};
  type->typeCode = element->code;
  type->typeBits = element->bits;
  type->typeLanes = 1;
  type->rank = !tensor ? 0 : tensor.hasRank() ? tensor.getRank() : -1;
  return nullptr;
}

CwiseError *cwiseModuleSetRanks(CwiseModule *module, const int64_t *ranks,
                                int32_t count) {
  ArrayRef<int64_t> listed(ranks, std::max(count, 0));
  for (int64_t rank : listed)
    if (rank < 0 || rank > CWISE_MAX_RANK)
      return new CwiseError{llvm::formatv("rank {0} is not from 0 to {1}", rank,
                                          int{CWISE_MAX_RANK})};
  return runJob(module->parsed->ops,
                [parsed = module->parsed, ranks = listed.vec()](const auto &) {
                  return parsed->become(isolateEntry(parsed->entry, ranks));
                });
}

CwiseError *cwiseModuleDifferentiate(CwiseModule *module) {
  return runJob(module->parsed->ops, [parsed = module->parsed](const auto &) {
    return parsed->become(differentiate(parsed->entry));
  });
}

CwiseError *cwiseModulePrint(CwiseModule *module, const char **text) {
  auto job = [parsed = module->parsed](const auto &) -> CwiseError * {
    parsed->printed.clear();
    llvm::raw_string_ostream(parsed->printed) << *parsed->ir << "\n";
    return nullptr;
  };
  if (CwiseError *error = runJob(module->parsed->ops, std::move(job)))
    return error;
  *text = module->parsed->printed.c_str();
  return nullptr;
}

CwiseError *cwiseModuleCompile(const CwiseModule *module, const char *target,
                               CwiseProgram **program) {
  llvm::Expected<CompileOptions> options = getOptions(target);
  if (!options)
    return toError(options.takeError());
  auto object = std::make_shared<SmallString<0>>();
  auto job = [object, parsed = module->parsed, options = *options](
                 const auto &isCancelled) mutable -> CwiseError * {
    OwningOpRef<ModuleOp> copy = parsed->ir.get().clone();
    FailureOr<func::FuncOp> entry = isolateEntry(
        copy->lookupSymbol<func::FuncOp>(parsed->entry.getName()), {});
    if (failed(entry))
      return parsed->takeError();
    renameEntry(*entry, kEntrySymbol);
    options.isCancelled = isCancelled;
    options.isParallel = true;
    FailureOr<SmallString<0>> code = compile(*copy, options);
    if (failed(code))
      return parsed->takeError();
    *object = std::move(*code);
    return nullptr;
  };
  if (CwiseError *error = runJob(module->parsed->ops, std::move(job)))
    return error;
  return cwiseProgramLoad(object->data(), object->size(), program);
}
