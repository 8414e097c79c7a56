//===- FunctionBuilder.cpp - A kernel as a gpu.func -----------------------===//

#include "FunctionBuilder.h"
#include "Versions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::GpuVersion;
using cwrt::kBlockThreads;

static constexpr std::array<StringRef, cwrt::kGpuVersions> kSuffixes{
    "_wide", "_gathering", "_tiled", "_i32", "_i64"};

namespace {

class FunctionBuilder : public BlockEmitter {
public:
  using BlockEmitter::BlockEmitter;

  gpu::GPUFuncOp build(bool hasParametersInMemory) {
    OpBuilder::InsertionGuard guard(builder);
    Type index = builder.getIntegerType(
        options.version == GpuVersion::Scalar64 ? 64 : 32);
    Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
    SmallVector<Type> words;
    parameters.forEach([&](Expr &, GpuParameters::Kind kind) {
      words.push_back(kind == GpuParameters::Kind::Pointer ? pointer
                      : kind == GpuParameters::Kind::Index
                          ? index
                          : builder.getI64Type());
    });
    bool hasBoxes = takesAllBoxes(kernel, traits);
    SmallVector<Type> arguments = hasBoxes ? SmallVector<Type>{pointer} : words;
    function = gpu::GPUFuncOp::create(
        builder, loc,
        (kernel.getSymName() + kSuffixes[size_t(options.version)]).str(),
        builder.getFunctionType(arguments, {}));
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      builder.getUnitAttr());
    function->setAttr(cwl::kKernelFunctionAttr, builder.getUnitAttr());
    function.setKnownBlockSize(ArrayRef<int32_t>{kBlockThreads, 1, 1});
    builder.setInsertionPointToStart(&function.front());

    auto asIndex = [&](Value id) {
      return emit.scalar.wrap(
          arith::IndexCastUIOp::create(builder, loc, index, id));
    };
    thread = asIndex(gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x));
    block = asIndex(gpu::BlockIdOp::create(builder, loc, gpu::Dimension::x));
    Values given = hasBoxes ? enterBox(words) : Values(function.getArguments());
    unsigned next = 0;
    parameters.forEach([&](Expr &word, GpuParameters::Kind) {
      word = emit.scalar.wrap(given[next++]);
    });

    if (!traits.stages.empty())
      emitRows(*this);
    else if (traits.sweep)
      emitSweep(*this);
    else if (parameters.reduces)
      emitReduction(*this);
    else if (options.version == GpuVersion::Tiled)
      emitTiledMap(*this);
    else
      emitMap(*this);
    gpu::ReturnOp::create(builder, loc);
    if (hasParametersInMemory && !hasBoxes)
      passArgumentsInMemory();
    return function;
  }

private:
  /// Finds the box that this block belongs to, and returns its parameters.
  /// `block` then counts from the box's first.
  Values enterBox(ArrayRef<Type> words) {
    Value records = function.getArgument(0);
    auto load = [&](Expr start, int64_t word, Type type) -> Value {
      return LLVM::LoadOp::create(
          builder, loc, type,
          LLVM::GEPOp::create(builder, loc, records.getType(),
                              builder.getI64Type(), records,
                              (start + double(word)).getValue()));
    };
    auto isPast = [&](ValueRange start) {
      return (block >= emit.scalar.wrap(load(emit.scalar.wrap(start[0]), 1,
                                             block.getType())))
          .getValue();
    };
    auto skip = [&](ValueRange start) -> Values {
      return {(emit.scalar.wrap(start[0]) +
               double(cwrt::kBoxHeaderWords + words.size()))
                  .getValue()};
    };
    Expr start = emit.scalar.wrap(emit.flow.whileLoop(
        emit.scalar.constant(builder.getI64IntegerAttr(0)).getValue(), isPast,
        skip)[0]);
    block = block - emit.scalar.wrap(load(start, 0, block.getType()));
    return llvm::map_to_vector(llvm::seq(std::ssize(words)), [&](int64_t word) {
      return load(start, cwrt::kBoxHeaderWords + word, words[word]);
    });
  }

  /// Replaces the function's arguments by a pointer to them. Each use gets a
  /// volatile load of its own: with thousands of values live at once, ptxas
  /// would take minutes.
  void passArgumentsInMemory() {
    Block &entry = function.front();
    unsigned count = function.getNumArguments();
    Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
    Value words = entry.insertArgument(count, pointer, loc);
    for (BlockArgument argument : entry.getArguments().take_front(count))
      for (OpOperand &use : llvm::make_early_inc_range(argument.getUses())) {
        builder.setInsertionPoint(use.getOwner());
        Value address = LLVM::GEPOp::create(
            builder, loc, pointer, builder.getI64Type(), words,
            ArrayRef<LLVM::GEPArg>{int32_t(argument.getArgNumber())});
        use.set(LLVM::LoadOp::create(builder, loc, argument.getType(), address,
                                     /*alignment=*/0, /*isVolatile=*/true));
      }
    entry.eraseArguments(0, count);
    function.setFunctionType(builder.getFunctionType(pointer, {}));
  }
};

} // namespace

gpu::GPUFuncOp cwise::buildGpuFunction(OpBuilder &builder, cwl::KernelOp kernel,
                                       const cwl::LaunchTraits &traits,
                                       cwl::CodeOp code,
                                       FunctionOptions options) {
  SmallVector<Type> types(code.getElements().getInputs());
  llvm::append_range(types, code.getElements().getResults());
  return FunctionBuilder(builder, kernel, traits, code.getHeader(), types,
                         options)
      .build(code.getParametersInMemory());
}
