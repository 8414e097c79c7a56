//===- KernelDescriptors.cpp - Kernels as the runtime's structs -----------===//

#include "RuntimeInterface.h"
#include "cwise/Abi/Kernel.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <set>

using namespace mlir;
using namespace mlir::cwise;

using Fields = SmallVector<Value>;

static_assert(int(Boundary::Zero) == int(cwrt::Boundary::Zero) &&
              int(cwl::SweepKind::Scatter) == int(cwrt::Sweep::Scatter));

template <typename Header>
static void appendWords(SmallVectorImpl<int64_t> &words, const Header &header) {
  llvm::append_range(
      words, std::bit_cast<std::array<int64_t, sizeof(Header) / 8>>(header));
}

/// See `cwrt::kUnloadSuffix`. These functions are also the module's
/// destructors.
static void defineUnloaders(RuntimeInterface &runtime, StringRef image,
                            Location loc) {
  ModuleOp module = runtime.module;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(module.getContext()), {});
  SmallVector<Attribute> unloaders;
  for (auto entry : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>())) {
    if (entry.isExternal() || entry.getLinkage() != LLVM::Linkage::External)
      continue;
    auto unloader = LLVM::LLVMFuncOp::create(
        builder, loc, (entry.getName() + cwrt::kUnloadSuffix).str(), type);
    auto body = OpBuilder::atBlockEnd(unloader.addEntryBlock(builder));
    Value target = LLVM::ConstantOp::create(
        body, loc, body.getI64IntegerAttr(int64_t(runtime.target)));
    runtime.call(body, loc, "cwise_rt_unload",
                 {target, RuntimeInterface::addressOf(body, loc, image)});
    LLVM::ReturnOp::create(body, loc, ValueRange());
    unloaders.push_back(SymbolRefAttr::get(unloader));
  }
  constexpr int32_t kDefaultPriority = 65535;
  LLVM::GlobalDtorsOp::create(
      builder, loc, builder.getArrayAttr(unloaders),
      builder.getI32ArrayAttr(
          SmallVector<int32_t>(unloaders.size(), kDefaultPriority)),
      builder.getArrayAttr(SmallVector<Attribute>(
          unloaders.size(), LLVM::ZeroAttr::get(module.getContext()))));
}

/// Defines a `cwrt::Image`.
static void defineImage(RuntimeInterface &runtime, gpu::BinaryOp binary) {
  Location loc = binary.getLoc();
  StringRef code = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
  runtime.definePointers(
      binary.getName(), loc, /*isConstant=*/false,
      [&](OpBuilder &builder) -> Fields {
        return {runtime.text(builder, loc, code),
                runtime.words(builder, loc, int64_t(code.size())), Value()};
      });
  defineUnloaders(runtime, binary.getName(), loc);
}

static APInt getBits(TypedAttr constant) {
  if (auto floating = dyn_cast<FloatAttr>(constant))
    return floating.getValue().bitcastToAPInt();
  return cast<IntegerAttr>(constant).getValue();
}

static cwrt::ReducerHeader getHeader(cwl::ReducerOp reducer) {
  const Reduction &reduction = reducer.getReduction().getReduction();
  Type element = reducer.getElement();
  APInt total(8 * sizeof(cwrt::ReducerHeader::initialTotal), 0);
  unsigned totalBits = 0;
  for (TypedAttr field : reduction.getInitialTotal(element)) {
    total.insertBits(getBits(field), totalBits);
    totalBits += field.getType().getIntOrFloatBitWidth();
  }
  return {.dependsOnOrder = reduction.dependsOnOrder(element),
          .totalBytes = totalBits / 8,
          .emptyResult =
              getBits(reduction.getEmptyResult(element)).getZExtValue(),
          .initialPartial =
              getBits(reduction.getInitialPartial(element)).getZExtValue(),
          .initialTotal = {total.getRawData()[0], total.getRawData()[1]}};
}

/// Defines a `cwrt::Reducer`.
static void defineReducer(RuntimeInterface &runtime, cwl::ReducerOp reducer) {
  Location loc = reducer.getLoc();
  SmallVector<int64_t> header;
  appendWords(header, getHeader(reducer));
  runtime.definePointers(
      reducer.getSymName(), loc, /*isConstant=*/true, [&](OpBuilder &builder) {
        Fields fields{runtime.words(builder, loc, header)};
        for (std::optional<StringRef> function :
             {reducer.getCombine(), reducer.getAccumulate(), reducer.getMerge(),
              reducer.getFinish()})
          fields.push_back(
              RuntimeInterface::addressOf(builder, loc, function.value_or("")));
        return fields;
      });
}

/// Returns a `cwrt::KernelHeader` and the operand headers that follow it.
static SmallVector<int64_t> getHeaders(cwl::CodeOp code) {
  FunctionType elements = code.getElements();
  SmallVector<Type> terms;
  if (ArrayAttr listed = code.getTermsAttr())
    llvm::append_range(terms, listed.getAsValueRange<TypeAttr>());
  cwl::SweepAttr sweep = code.getSweepAttr();
  SmallVector<int64_t> words;
  appendWords(
      words,
      cwrt::KernelHeader{
          .rank = int64_t(code.getRank()),
          .inputs = elements.getNumInputs(),
          .outputs = elements.getNumResults(),
          .reductions =
              llvm::count_if(code.getReducers(), llvm::IsaPred<SymbolRefAttr>),
          .uniforms = int64_t(code.getUniforms()),
          .cost = int64_t(code.getCost()),
          .lanes = int64_t(code.getLanes()),
          .tailLanes = int64_t(code.getTailLanes().value_or(code.getLanes())),
          .rowsPerIteration = int64_t(code.getRowsPerIteration().value_or(1)),
          .joinsLayers = code.getJoinsLayers(),
          .synchronizesThreads = code.getSynchronizesThreads(),
          .hasParametersInMemory = code.getParametersInMemory(),
          .pointers = int64_t(code.getPointers()),
          .checks = code.getChecks() ? std::ssize(*code.getChecks()) : 0,
          .copies = code.getCopies(),
          .sweep = sweep ? cwrt::Sweep(sweep.getKind()) : cwrt::Sweep::None,
          .sweptLoop = sweep ? sweep.getLoop() : 0,
          .terms = std::ssize(terms)});

  ArrayRef<Attribute> windows;
  if (ArrayAttr listed = code.getShuffleWindowsAttr())
    windows = listed.getValue();
  for (auto [index, type] : llvm::enumerate(llvm::concat<const Type>(
           elements.getInputs(), elements.getResults(), ArrayRef(terms)))) {
    bool isIota =
        code.getIotas() && llvm::is_contained(*code.getIotas(), int64_t(index));
    cwrt::OperandHeader operand{getArrayElement(type)->getBytes(), {}, isIota};
    if (auto window = dyn_cast_if_present<cwl::ShuffleWindowAttr>(
            windows.empty() ? nullptr : windows.consume_front()))
      operand.window = {window.getBytes(), window.getUnitBytes()};
    appendWords(words, operand);
  }
  return words;
}

/// Lists source lines as `CwiseLaunchObserver` takes them.
static std::string listLines(Location places) {
  std::set<unsigned> lines;
  places->walk([&](Location place) {
    if (auto inFile = dyn_cast<FileLineColLoc>(place))
      lines.insert(inFile.getLine());
    return WalkResult::advance();
  });
  return llvm::formatv("{0:$[ ]}",
                       llvm::make_range(lines.begin(), lines.end()));
}

/// Defines a `cwrt::Kernel`. If `image` is not empty, the functions are in
/// that.
static void defineKernel(RuntimeInterface &runtime, cwl::CodeOp code,
                         StringRef image) {
  Location loc = code.getLoc();
  std::string reducers = (code.getSymName() + ".reducers").str();
  runtime.definePointers(
      reducers, loc, /*isConstant=*/true, [&](OpBuilder &builder) {
        return llvm::map_to_vector(code.getReducers(), [&](Attribute reducer) {
          auto symbol = dyn_cast<FlatSymbolRefAttr>(reducer);
          return RuntimeInterface::addressOf(builder, loc,
                                             symbol ? symbol.getValue() : "");
        });
      });
  std::string checks;
  if (ArrayAttr messages = code.getChecksAttr()) {
    checks = (code.getSymName() + ".checks").str();
    runtime.definePointers(
        checks, loc, /*isConstant=*/true, [&](OpBuilder &builder) {
          return llvm::map_to_vector(
              messages.getAsValueRange<StringAttr>(), [&](StringRef message) {
                return runtime.text(builder, loc, message);
              });
        });
  }
  runtime.definePointers(
      code.getSymName(), loc, /*isConstant=*/true,
      [&](OpBuilder &builder) -> Fields {
        auto address = [&](StringRef name) {
          return RuntimeInterface::addressOf(builder, loc, name);
        };
        auto function = [&](SymbolRefAttr symbol) -> Value {
          if (!symbol)
            return {};
          StringRef name = symbol.getLeafReference();
          return image.empty() ? address(name)
                               : runtime.text(builder, loc, name);
        };
        return {runtime.words(builder, loc, getHeaders(code)),
                address(reducers),
                function(code.getEntryAttr()),
                function(code.getEntry64Attr()),
                address(code.getFinisher().value_or("")),
                address(image),
                runtime.text(builder, loc, listLines(loc)),
                address(checks),
                address(code.getSweepEntry().value_or(""))};
      });
}

void cwise::defineKernelDescriptors(RuntimeInterface &runtime) {
  StringRef image;
  for (auto binary : llvm::to_vector(runtime.module.getOps<gpu::BinaryOp>())) {
    image = binary.getName();
    defineImage(runtime, binary);
    binary.erase();
  }
  for (auto reducer :
       llvm::to_vector(runtime.module.getOps<cwl::ReducerOp>())) {
    defineReducer(runtime, reducer);
    reducer.erase();
  }
  for (auto code : llvm::to_vector(runtime.module.getOps<cwl::CodeOp>())) {
    defineKernel(runtime, code, image);
    code.erase();
  }
}
