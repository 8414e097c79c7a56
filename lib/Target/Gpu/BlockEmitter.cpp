//===- BlockEmitter.cpp - What every kind of GPU function needs -----------===//

#include "BlockEmitter.h"
#include "Versions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::kBlockThreads;
using cwrt::kWarpThreads;
using cwrt::kWideBytes;
using Values = BlockEmitter::Values;

Value Combiner::getIdentity(ThreadEmitter &emit) const {
  return emit.vector.constant(reduction->getInitialPartial(type)).getValue();
}

Value Combiner::combine(ThreadEmitter &emit, Value x, Value y) const {
  return reduction
      ->combinePartials(emit.vector.wrap(x, type), emit.vector.wrap(y, type))
      .getValue();
}

Value Combiner::mask(ThreadEmitter &emit, Expr isValid, Value terms) const {
  return select(emit.splat(isValid), emit.vector.wrap(terms),
                emit.vector.wrap(getIdentity(emit)))
      .getValue();
}

Value Combiner::combineLanes(ThreadEmitter &emit, Value value) const {
  for (int64_t bit = 1; bit < emit.lanes; bit *= 2) {
    auto partners = llvm::map_to_vector(
        llvm::seq(emit.lanes), [&](int64_t lane) { return lane ^ bit; });
    value = combine(emit, value,
                    vector::ShuffleOp::create(emit.builder, emit.loc, value,
                                              value, partners));
  }
  return value;
}

BlockEmitter::BlockEmitter(OpBuilder &builder, cwl::KernelOp kernel,
                           const cwl::LaunchTraits &traits,
                           const cwrt::KernelHeader &header,
                           SmallVector<Type> types, FunctionOptions options)
    : builder(builder), loc(kernel.getLoc()), kernel(kernel), traits(traits),
      options(options), parameters(header, options.version),
      types(std::move(types)), inputCount(header.inputs),
      emit(builder, loc,
           cwrt::takesVectors(options.version) ? header.lanes : 1),
      emitPoint(builder, loc, 1), memory(emit, parameters, this->types),
      pointMemory(emitPoint, parameters, this->types) {
  for (auto [words, operand] :
       llvm::zip(parameters.operands, traits.operands)) {
    words.isIota = operand.isIota;
    words.isAlwaysSplat = isAlwaysSplat(traits, operand);
  }
}

Values BlockEmitter::compute(cwl::KernelOp body, int64_t lanes,
                             ValueRange inputs) {
  auto words = llvm::map_to_vector(parameters.uniforms,
                                   [](Expr x) { return x.getValue(); });
  return widen(builder, body, lanes, inputs, words);
}

Value BlockEmitter::allocateShared(Type element, int64_t count) {
  auto type =
      MemRefType::get(count, element, MemRefLayoutAttrInterface(),
                      gpu::AddressSpaceAttr::get(builder.getContext(),
                                                 gpu::AddressSpace::Workgroup));
  Value shared = function.addWorkgroupAttribution(type, loc);
  function.setWorkgroupAttributionAttr(function.getNumWorkgroupAttributions() -
                                           1,
                                       builder.getStringAttr("llvm.align"),
                                       builder.getI64IntegerAttr(kWideBytes));
  return shared;
}

Value BlockEmitter::borrowShared(Type element, int64_t count) {
  Value &shared = borrowed[{element, count}];
  return shared ? shared : shared = allocateShared(element, count);
}

static Value toIndex(OpBuilder &builder, Expr x) {
  return arith::IndexCastUIOp::create(builder, x.getValue().getLoc(),
                                      builder.getIndexType(), x.getValue());
}

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

static int64_t getAlignment(Value vector) {
  return std::min<int64_t>(countLanes(vector) *
                               getStorageBytes(getElementTypeOrSelf(vector)),
                           kWideBytes);
}

void BlockEmitter::writeShared(Value shared, Expr first, Value value) {
  vector::StoreOp::create(builder, loc, value, shared, toIndex(builder, first))
      .setAlignment(getAlignment(value));
}

Value BlockEmitter::readShared(Value shared, Expr first, int64_t count) {
  auto load = vector::LoadOp::create(
      builder, loc, VectorType::get(count, getElementTypeOrSelf(shared)),
      shared, toIndex(builder, first));
  load.setAlignment(getAlignment(load));
  return load;
}

Value BlockEmitter::share(Value value, Value shared) {
  if (!shared)
    shared = allocateShared(getElementTypeOrSelf(value),
                            kBlockThreads * countLanes(value));
  writeShared(shared, thread * double(countLanes(value)), value);
  waitForAll();
  return shared;
}

void BlockEmitter::waitForAll() { gpu::BarrierOp::create(builder, loc); }

/// Returns `value` as the thread has it whose number differs by `laneMask`.
static Value shuffle(OpBuilder &builder, Value value, Expr laneMask) {
  Location loc = value.getLoc();
  Type i32 = builder.getI32Type();
  auto type = cast<VectorType>(value.getType());
  int64_t bits = type.getNumElements() * type.getElementTypeBitWidth();
  // Whole 32-bit words, of which the narrowest vectors fill only a part.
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
  return bits < 32 ? arith::TruncIOp::create(builder, loc, type, words)
                   : builder.createOrFold<vector::BitCastOp>(loc, type, words);
}

/// The steps are loops, since combining many lanes takes many instructions.
Value BlockEmitter::combineThreads(ThreadEmitter &lanes,
                                   const Combiner &combiner, Value value,
                                   Expr bits) {
  Value shared =
      borrowShared(getElementTypeOrSelf(value), kBlockThreads * lanes.lanes);
  auto read = [&](Expr other) {
    return readShared(shared, other * double(lanes.lanes), lanes.lanes);
  };
  auto forEachBit = [&](int threads, function_ref<Value(Value, Expr)> step) {
    return emit.repeat(bits.like(0), bits.like(llvm::Log2_32(threads)), 1,
                       value, [&](Expr bit, ValueRange own) -> Values {
                         return {step(own[0], bit.like(1) << bit)};
                       })[0];
  };
  auto combineIfIn = [&](Expr mask, Value own, function_ref<Value()> getOther) {
    return emit.flow.choose(
        (bits & mask) == mask,
        [&] { return combiner.combine(lanes, own, getOther()); },
        [&] { return own; });
  };

  // All threads meet every barrier whatever `bits` is, since PoCL miscompiles
  // barriers in branches.
  if (options.usesOnlyPlainBarriers)
    return forEachBit(kBlockThreads, [&](Value own, Expr mask) -> Value {
      share(own, shared);
      Value combined = arith::SelectOp::create(
          builder, loc, ((bits & mask) != 0).getValue(),
          combiner.combine(lanes, own, read(thread ^ mask)), own);
      waitForAll();
      return combined;
    });

  Value inWarp = forEachBit(kWarpThreads, [&](Value own, Expr mask) {
    return combineIfIn(mask, own, [&] { return shuffle(builder, own, mask); });
  });
  auto acrossWarps = [&] {
    share(inWarp, shared);
    // Every thread starts from the same warp, so that all round alike.
    Expr first = thread & ~(bits & double(-kWarpThreads));
    Value all = emit.repeat(bits.like(kWarpThreads), bits.like(kBlockThreads),
                            kWarpThreads, read(first),
                            [&](Expr mask, ValueRange own) -> Values {
                              return {combineIfIn(mask, own[0], [&] {
                                return read(first | mask);
                              })};
                            })[0];
    waitForAll();
    return all;
  };
  return emit.flow.choose(bits >= kWarpThreads, acrossWarps,
                          [&] { return inWarp; });
}

ThreadGroups::ThreadGroups(const BlockEmitter &block) {
  Expr thread = block.thread;
  Expr shift = block.parameters.sharing.threadBits;
  Expr areNeighbours = block.parameters.sharing.isAlongReduced != 0;
  sharers = thread.like(1) << shift;
  groups = thread.like(kBlockThreads) >> shift;
  turn = select(areNeighbours, thread & (sharers - 1),
                thread >> (llvm::Log2_32(kBlockThreads) - shift));
  group = select(areNeighbours, thread >> shift, thread & (groups - 1));
  spacing = select(areNeighbours, 1, groups);
  bits = (sharers - 1) * spacing;
}
