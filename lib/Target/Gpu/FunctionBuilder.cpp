//===- FunctionBuilder.cpp - A kernel as a gpu.func -----------------------===//

#include "FunctionBuilder.h"
#include "BlockEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::kBlockThreads;
using cwrt::kWarpThreads;
using cwrt::kWideBytes;
using cwrt::LaneAccess;

namespace {

class FunctionBuilder : BlockEmitter {
public:
  FunctionBuilder(OpBuilder &builder, cwl::KernelOp kernel,
                  cwl::LaunchOp launch, const cwrt::KernelHeader &header,
                  SmallVector<Type> types, const MapToGpuPassOptions &options)
      : BlockEmitter(builder, kernel, header, std::move(types)), launch(launch),
        options(options) {
    for (int64_t input : llvm::seq(header.inputs))
      parameters.operands[input].isIota = launch && launch.isIota(input);
  }

  GpuFunction build(unsigned indexBits) {
    OpBuilder::InsertionGuard guard(builder);
    Type index = builder.getIntegerType(indexBits);
    Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
    SmallVector<Type> words;
    parameters.forEach([&](Expr &, GpuParameters::Kind kind) {
      words.push_back(kind == GpuParameters::Kind::Pointer ? pointer
                      : kind == GpuParameters::Kind::Index
                          ? index
                          : builder.getI64Type());
    });
    bool hasBoxes = launch && launch.getWindows();
    SmallVector<Type> arguments = hasBoxes ? SmallVector<Type>{pointer} : words;
    function = gpu::GPUFuncOp::create(
        builder, loc, (kernel.getSymName() + "_i" + Twine(indexBits)).str(),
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

    if (launch && launch.getSweep())
      emitSweep(*this, *launch.getSweep());
    else if (parameters.reduces)
      emitReduction();
    else
      emitMap();
    gpu::ReturnOp::create(builder, loc);
    bool hasTooMany =
        !hasBoxes && parameters.countBytes() > options.maxArgumentBytes;
    if (hasTooMany)
      passArgumentsInMemory();
    return {function, hasBoxes || hasTooMany};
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

  //===--------------------------------------------------------------------===//
  // Maps
  //===--------------------------------------------------------------------===//

  /// Stores an output of which one thread holds under 16 bytes. If the block is
  /// wholly in bounds, its threads collect their lanes in shared memory, and
  /// some of them store 16 bytes each.
  void storePooled(ThreadMemory &memory, size_t operand, Value stored,
                   Expr blockStart) {
    int64_t wideLanes = kWideBytes / getStorageBytes(types[operand]);
    auto blockElements = double(kBlockThreads * emit.lanes);
    Expr address = emit.scalar.wrap(LLVM::PtrToIntOp::create(
        builder, loc, builder.getI64Type(),
        parameters.operands[operand].pointer.getValue()));
    auto pooled = [&] {
      Value shared = share(stored);
      Expr first = thread * double(wideLanes);
      emit.flow.when(first < blockElements, [&] {
        Value wide = readShared(shared, first, wideLanes);
        LLVM::StoreOp::create(builder, loc, wide,
                              memory.getAddress(operand, blockStart + first),
                              kWideBytes);
      });
    };
    emit.flow.when(memory.hasAccess(operand, LaneAccess::Flat) &
                       ((address & (kWideBytes - 1)) == 0) &
                       (blockStart + blockElements <= parameters.inner.count),
                   pooled, [&] { memory.store(operand, stored); });
  }

  void emitMap() {
    Expr blockStart = block * double(kBlockThreads * emit.lanes);
    Expr inner = blockStart + thread * double(emit.lanes);
    emit.flow.when(inner < parameters.inner.count, [&] {
      ThreadMemory memory(emit, parameters, types, inner, {});
      for (auto [output, value] : llvm::enumerate(compute(memory))) {
        size_t operand = inputCount + output;
        Value stored = toStorage(builder, loc, value);
        if (emit.lanes * getStorageBytes(types[operand]) < kWideBytes &&
            !options.usesOnlyPlainBarriers)
          storePooled(memory, operand, stored, blockStart);
        else
          memory.store(operand, stored);
      }
    });
  }

  //===--------------------------------------------------------------------===//
  // Reductions
  //===--------------------------------------------------------------------===//

  struct ReducedOutput {
    size_t operand;
    const Reduction *reduction;
    Type type;
  };

  Value combine(const ReducedOutput &reduced, Value x, Value y) {
    return reduced.reduction
        ->combinePartials(emit.vector.wrap(x, reduced.type),
                          emit.vector.wrap(y, reduced.type))
        .getValue();
  }

  Values getIdentities() {
    return llvm::map_to_vector(reductions, [&](const ReducedOutput &reduced) {
      return emit.vector
          .constant(reduced.reduction->getInitialPartial(reduced.type))
          .getValue();
    });
  }

  /// Combines what `term` gives for each index from `begin` to `end` by `step`.
  Values accumulate(Expr begin, Expr end, int step,
                    function_ref<Values(Expr)> term) {
    return emit.repeat(begin, end, step, getIdentities(),
                       [&](Expr index, ValueRange partials) {
                         Values terms = term(index);
                         for (auto [reduced, value, partial] :
                              llvm::zip(reductions, terms, partials))
                           value = combine(reduced, partial, value);
                         return terms;
                       });
  }

  /// Stores the outputs that this grid does not reduce, and returns the
  /// terms.
  Values visit(Expr inner, Expr outer) {
    ThreadMemory memory(emit, parameters, types, inner, outer);
    Values values = compute(memory);
    for (auto [output, value] : llvm::enumerate(values)) {
      size_t operand = inputCount + output;
      Value stored = toStorage(builder, loc, value);
      emit.flow.when(parameters.operands[operand].access <
                         double(LaneAccess::Accumulate),
                     [&] { memory.store(operand, stored); });
    }
    Expr isValid = memory.getValidLanes();
    return llvm::map_to_vector(reductions, [&](const ReducedOutput &reduced) {
      return select(isValid,
                    emit.vector.wrap(values[reduced.operand - inputCount],
                                     reduced.type),
                    emit.vector.constant(
                        reduced.reduction->getInitialPartial(reduced.type)))
          .getValue();
    });
  }

  Value shuffle(Value value, Expr laneMask) {
    Type i32 = builder.getI32Type();
    auto type = cast<VectorType>(value.getType());
    int64_t bits = type.getNumElements() * type.getElementTypeBitWidth();
    // Whole 32-bit words, of which the narrowest vectors fill only one half.
    auto wordsType =
        bits < 32 ? type.clone(i32) : VectorType::get(bits / 32, i32);
    Value words =
        bits < 32
            ? arith::ExtUIOp::create(builder, loc, wordsType, value)
            : builder.createOrFold<vector::BitCastOp>(loc, wordsType, value);
    Value width = laneMask.to(i32).like(kWarpThreads).getValue();
    auto moved = llvm::map_to_vector(
        llvm::seq(wordsType.getNumElements()), [&](int64_t at) {
          return Value(gpu::ShuffleOp::create(
                           builder, loc,
                           vector::ExtractOp::create(builder, loc, words, at),
                           laneMask.to(i32).getValue(), width,
                           gpu::ShuffleMode::XOR)
                           .getShuffleResult());
        });
    words = vector::FromElementsOp::create(builder, loc, wordsType, moved);
    return bits < 32
               ? arith::TruncIOp::create(builder, loc, type, words)
               : builder.createOrFold<vector::BitCastOp>(loc, type, words);
  }

  /// Does the work of `combineThreads` with no shuffles. All threads meet every
  /// barrier whatever `bits` is, since PoCL miscompiles barriers in branches.
  Value combineInSharedMemory(const ReducedOutput &reduced, Value value,
                              Expr bits) {
    auto step = [&](Expr bit, ValueRange own) -> Values {
      Expr mask = bit.like(1) << bit;
      Value other = readShared(
          share(own[0]), (thread ^ mask) * double(emit.lanes), emit.lanes);
      // The next step overwrites the same memory.
      gpu::BarrierOp::create(builder, loc);
      return {arith::SelectOp::create(builder, loc,
                                      ((bits & mask) != 0).getValue(),
                                      combine(reduced, own[0], other), own[0])};
    };
    return emit.repeat(bits.like(0), bits.like(llvm::Log2_32(kBlockThreads)), 1,
                       value, step)[0];
  }

  /// Combines the values of all threads whose numbers differ only in `bits`.
  Value combineThreads(const ReducedOutput &reduced, Value value, Expr bits) {
    // These are loops, since combining many lanes takes many instructions.
    auto combineEach = [&](Value start, int begin, int end, int step,
                           auto getMask, auto getOther) {
      return emit.repeat(bits.like(begin), bits.like(end), step, start,
                         [&](Expr index, ValueRange own) {
                           Expr mask = getMask(index);
                           return emit.flow.chooseAll(
                               (bits & mask) == mask,
                               [&] {
                                 return Values{combine(reduced, own[0],
                                                       getOther(own[0], mask))};
                               },
                               [&] { return Values{own[0]}; });
                         });
    };
    Values inWarp = combineEach(
        value, 0, llvm::Log2_32(kWarpThreads), 1,
        [](Expr bit) { return bit.like(1) << bit; },
        [&](Value own, Expr mask) { return shuffle(own, mask); });
    auto acrossWarps = [&] {
      Value shared = share(inWarp[0]);
      return combineEach(inWarp[0], kWarpThreads, kBlockThreads, kWarpThreads,
                         std::identity(), [&](Value, Expr mask) {
                           return readShared(
                               shared, (thread ^ mask) * double(emit.lanes),
                               emit.lanes);
                         });
    };
    return emit.flow.chooseAll(bits >= kWarpThreads, acrossWarps,
                               [&] { return inWarp; })[0];
  }

  /// Leaves the combination of all lanes in each.
  Value combineLanes(const ReducedOutput &reduced, Value value) {
    for (int64_t bit = 1; bit < emit.lanes; bit *= 2) {
      auto partners = llvm::map_to_vector(
          llvm::seq(emit.lanes), [&](int64_t lane) { return lane ^ bit; });
      value = combine(
          reduced, value,
          vector::ShuffleOp::create(builder, loc, value, value, partners));
    }
    return value;
  }

  void emitReduction() {
    for (size_t output : llvm::seq(types.size() - inputCount))
      if (cwl::ReductionAttr reduction = kernel.getReduction(output))
        reductions.push_back({inputCount + output, &reduction.getReduction(),
                              types[inputCount + output]});

    const GpuParameters::Reduction &grid = parameters.reduction;
    Expr onInner = grid.innerIsReduced != 0;
    Expr innerThreads = thread.like(1) << grid.innerThreadBits;
    Expr outerThreads = thread.like(kBlockThreads) >> grid.innerThreadBits;
    auto [outerBlock, innerBlock] = emit.divide(block, grid.innerBlocks);
    // Where this thread is on this `trip` along the reduced index.
    auto locate = [&](Expr trip) {
      Expr innerTile =
          select(onInner, innerBlock * grid.trips + trip, innerBlock);
      Expr outerTile =
          select(onInner, outerBlock, outerBlock * grid.trips + trip);
      return std::pair(
          (innerTile * innerThreads + (thread & (innerThreads - 1))) *
              double(emit.lanes),
          outerTile * outerThreads + (thread >> grid.innerThreadBits));
    };
    auto isInside = [&](std::pair<Expr, Expr> at) {
      return (at.first < parameters.inner.count) &
             (at.second < parameters.outer.count);
    };

    Expr zero = thread.like(0);
    Values sums =
        accumulate(zero, grid.trips, cwrt::kGpuTermsPerPartial, [&](Expr run) {
          return accumulate(
              run, min(run + cwrt::kGpuTermsPerPartial, grid.trips), 1,
              [&](Expr trip) {
                std::pair at = locate(trip);
                return emit.flow.chooseAll(
                    isInside(at), [&] { return visit(at.first, at.second); },
                    [&] { return getIdentities(); });
              });
        });

    Expr bits = select(onInner, innerThreads - 1, kBlockThreads - innerThreads);
    std::pair first = locate(zero);
    for (auto [reduced, sum] : llvm::zip(reductions, sums)) {
      if (options.usesOnlyPlainBarriers)
        sum = combineInSharedMemory(reduced, sum, bits);
      emit.flow.when(
          parameters.operands[reduced.operand].access ==
              double(LaneAccess::Accumulate),
          [&] {
            Value value = options.usesOnlyPlainBarriers
                              ? sum
                              : combineThreads(reduced, sum, bits);
            emit.flow.when(((thread & bits) == 0) & isInside(first), [&] {
              ThreadMemory memory(emit, parameters, types, first.first,
                                  first.second);
              Expr combined =
                  select(emit.splat(onInner),
                         emit.vector.wrap(combineLanes(reduced, value)),
                         emit.vector.wrap(value));
              memory.scatter(reduced.operand, combined.getValue(),
                             select(onInner, 1, memory.countValidLanes()),
                             select(onInner, innerBlock, outerBlock) *
                                 grid.splitStride);
            });
          });
    }
  }

  cwl::LaunchOp launch;
  const MapToGpuPassOptions &options;
  SmallVector<ReducedOutput> reductions;
};

} // namespace

GpuFunction cwise::buildGpuFunction(OpBuilder &builder, cwl::KernelOp kernel,
                                    cwl::LaunchOp launch, cwl::CodeOp code,
                                    unsigned indexBits,
                                    const MapToGpuPassOptions &options) {
  FunctionType elements = code.getElements();
  cwrt::KernelHeader header{};
  header.rank = int64_t(code.getRank());
  header.inputs = elements.getNumInputs();
  header.outputs = elements.getNumResults();
  header.reductions = kernel.countReductions();
  header.uniforms = int64_t(code.getUniforms());
  header.lanes = int64_t(code.getLanes());
  header.pointers = int64_t(code.getPointers());
  if (cwl::SweepAttr sweep = code.getSweepAttr())
    header.sweep = cwrt::Sweep(sweep.getKind());
  SmallVector<Type> types(elements.getInputs());
  llvm::append_range(types, elements.getResults());
  return FunctionBuilder(builder, kernel, launch, header, types, options)
      .build(indexBits);
}
