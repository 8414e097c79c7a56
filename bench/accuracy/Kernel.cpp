//===- Kernel.cpp - One op, compiled as any program is --------------------===//

#include "Accuracy.h"
#include "cwise/Abi/ElementTypes.h"
#include "cwise/Engine/Engine.h"
#include "cwise/Pipelines/Pipelines.h"
#include "cwise/Tools/Command/Command.h"
#include "mlir/Parser/Parser.h"

using namespace accuracy;
using namespace mlir;

static constexpr const char *kProgram = R"(
!t = tensor<?x{0}>
func.func @op(%x: !t{2}) -> !t {{
  %result = cwise.{1} %x{3} : (!t{4}) -> !t
  return %result : !t
})";

llvm::Expected<Kernel> Kernel::compile(const Function &function,
                                       const Format &format, StringRef arch) {
  DialectRegistry registry;
  cwise::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto second = [&](StringRef text) { return function.isBinary ? text : ""; };
  std::string text =
      llvm::formatv(kProgram, format.name, function.name, second(", %y: !t"),
                    second(", %y"), second(", !t"));
  auto module = parseSourceString<ModuleOp>(text, &context);
  if (!module)
    return cwise::diagnosed();
  FailureOr<SmallString<0>> code =
      cwise::compile(*module, {.arch = arch.str()});
  if (failed(code))
    return cwise::diagnosed();
  auto loaded = cwise::LoadedProgram::load(*code, "op");
  if (!loaded)
    return loaded.takeError();

  Kernel kernel;
  kernel.entry = loaded->getEntry();
  kernel.program = std::make_shared<cwise::LoadedProgram>(std::move(*loaded));
  kernel.arity = function.isBinary ? 2 : 1;
  kernel.model.deviceType = CWISE_HOST;
  kernel.model.rank = 1;
  kernel.model.typeCode =
      std::ranges::find(cwrt::kElementTypes, std::string_view(format.name),
                        &cwrt::ElementType::name)
          ->code;
  kernel.model.typeBits = format.getBits();
  kernel.model.typeLanes = 1;
  return kernel;
}

void Kernel::run(const void *x, const void *y, void *result,
                 int64_t count) const {
  auto view = [&](const void *data) {
    CwiseTensor tensor = model;
    tensor.data = const_cast<void *>(data);
    tensor.shape = &count;
    return tensor;
  };
  std::array arguments{view(x), view(y)};
  CwiseTensor output = view(result);
  CwiseCall call{arguments.data(), arity, &output, 1, nullptr};
  if (cwiseRun(entry, &call) != CWISE_OK)
    llvm::reportFatalInternalError(cwiseLastError());
}
