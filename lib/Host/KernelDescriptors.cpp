//===- KernelDescriptors.cpp - Kernels as the runtime's structs -----------===//

#include "RuntimeInterface.h"
#include "cwise/Abi/Kernel.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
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
  if (auto z = dyn_cast<complex::NumberAttr>(constant))
    return z.getImag().bitcastToAPInt().concat(z.getReal().bitcastToAPInt());
  if (auto floating = dyn_cast<FloatAttr>(constant))
    return floating.getValue().bitcastToAPInt();
  return cast<IntegerAttr>(constant).getValue();
}

static cwrt::ReducerHeader getHeader(cwl::ReducerOp reducer) {
  const Reduction &reduction = reducer.getReduction().getReduction();
  Type element = reducer.getElement();
  cwrt::ReducerHeader header{};
  // Returns the number of bytes that the fields take.
  auto write = [](int64_t (&words)[2], ArrayRef<TypedAttr> fields) {
    APInt all(8 * sizeof words, 0);
    unsigned used = 0;
    for (const APInt &bits : llvm::map_range(fields, getBits)) {
      all.insertBits(bits, used);
      used += bits.getBitWidth();
    }
    std::copy_n(all.getRawData(), std::size(words), words);
    return used / 8;
  };
  header.dependsOnOrder = reduction.dependsOnOrder(element);
  write(header.emptyResult, reduction.getEmptyResult(element));
  write(header.initialPartial, reduction.getInitialPartial(element));
  header.totalBytes =
      write(header.initialTotal, reduction.getInitialTotal(element));
  return header;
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

static SmallVector<Type> getTypes(ArrayAttr list) {
  return list ? SmallVector<Type>(list.getAsValueRange<TypeAttr>())
              : SmallVector<Type>();
}

/// Returns a `cwrt::KernelHeader` and the operand headers that follow it.
static SmallVector<int64_t> getHeaders(cwl::CodeOp code) {
  FunctionType elements = code.getElements();
  SmallVector<Type> terms = getTypes(code.getTermsAttr());
  SmallVector<Type> temporaries = getTypes(code.getTemporariesAttr());
  SmallVector<int64_t> words;
  appendWords(words, code.getHeader());

  ArrayRef<Attribute> windows;
  if (ArrayAttr listed = code.getShuffleWindowsAttr())
    windows = listed.getValue();
  for (auto [index, type] : llvm::enumerate(
           llvm::concat<const Type>(elements.getInputs(), elements.getResults(),
                                    ArrayRef(terms), ArrayRef(temporaries)))) {
    auto isIn = [&](std::optional<ArrayRef<int64_t>> list) {
      return list && llvm::is_contained(*list, int64_t(index));
    };
    cwrt::OperandHeader operand{getArrayElement(type)->getBytes(),
                                {},
                                isIn(code.getIotas()),
                                isIn(code.getPerRow()),
                                code.getSlots() ? (*code.getSlots())[index] : 0,
                                isIn(code.getGathered())};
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

/// Defines an array with the address of each of `symbols`, or null for a
/// `unit`. Returns its name, which is empty if there is no list.
static std::string defineAddresses(RuntimeInterface &runtime, cwl::CodeOp code,
                                   StringRef suffix, ArrayAttr symbols) {
  if (!symbols)
    return "";
  std::string name = (code.getSymName() + suffix).str();
  runtime.definePointers(
      name, code.getLoc(), /*isConstant=*/true, [&](OpBuilder &builder) {
        return llvm::map_to_vector(symbols, [&](Attribute entry) {
          auto symbol = dyn_cast<FlatSymbolRefAttr>(entry);
          return RuntimeInterface::addressOf(builder, code.getLoc(),
                                             symbol ? symbol.getValue() : "");
        });
      });
  return name;
}

/// Returns the fields of a `cwrt::GpuFunction`. If `image` is not empty, the
/// function is in that.
static Fields getFields(RuntimeInterface &runtime, OpBuilder &builder,
                        Location loc, cwl::GpuFunctionAttr function,
                        StringRef image) {
  if (!function)
    return {Value(), Value()};
  StringRef name = function.getEntry().getLeafReference();
  SmallVector<int64_t> header;
  appendWords(header, cwrt::GpuFunctionHeader{function.getUnroll(),
                                              function.getSynchronizes()});
  return {image.empty() ? RuntimeInterface::addressOf(builder, loc, name)
                        : runtime.text(builder, loc, name),
          runtime.words(builder, loc, header)};
}

/// Defines a `cwrt::Kernel`.
static void defineKernel(RuntimeInterface &runtime, cwl::CodeOp code,
                         StringRef image) {
  Location loc = code.getLoc();
  std::string reducers =
      defineAddresses(runtime, code, ".reducers", code.getReducers());
  std::string stages =
      defineAddresses(runtime, code, ".stages", code.getStagesAttr());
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
        Fields fields{runtime.words(builder, loc, getHeaders(code)),
                      address(reducers),
                      address(code.getEntry().value_or("")),
                      address(code.getFinisher().value_or("")),
                      address(image),
                      runtime.text(builder, loc, listLines(loc)),
                      address(checks),
                      address(code.getSweepEntry().value_or("")),
                      address(stages)};
        ArrayAttr functions = code.getGpuFunctionsAttr();
        for (size_t version : llvm::seq(cwrt::kGpuVersions))
          fields.append(getFields(
              runtime, builder, loc,
              functions ? dyn_cast<cwl::GpuFunctionAttr>(functions[version])
                        : nullptr,
              image));
        return fields;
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
