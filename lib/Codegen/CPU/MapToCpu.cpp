//===- MapToCpu.cpp - A kernel as a loop over rows of whole vectors -------===//
//
// The function is a `cwrt::CpuFunction`. It knows nothing of shapes:
// stretching, tails, odd strides and partial sums are all streams that the
// runtime sets up. So one small body serves every shape, and gives the same
// bits for each.
//
//===----------------------------------------------------------------------===//

#include "../Kernels.h"
#include "Shuffles.h"
#include "Streaming.h"
#include "cwise/Codegen/Passes.h"
#include "cwise/Codegen/Target.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_MAPTOCPUPASS
#include "cwise/Codegen/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Several registers hide each other's latency, so a step takes two cache lines
/// of the widest operand, or one if the body is long enough to do that itself.
static int64_t chooseLanes(low::KernelOp kernel, const CpuTarget &target) {
  constexpr int64_t kMaxRegisters = 4;
  constexpr int64_t kLongCost = 256;
  unsigned stored = 1;
  for (Type type : kernel.getElementTypes())
    stored = std::max(stored, getStorageBytes(type));
  unsigned computed = stored;
  kernel.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      computed = std::max(computed, getStorageBytes(type));
  });
  unsigned bytes = estimateCost(kernel.getBody()) < kLongCost
                       ? cwrt::kMaxStepBytes
                       : cwrt::kLineBytes;
  return std::min<int64_t>(bytes / stored,
                           kMaxRegisters * target.vectorBytes / computed);
}

/// Shuffles take a second copy of the loop, since their branches would slow the
/// usual one. They serve short inner axes that no output is reduced along.
static bool isWorthShuffles(low::KernelOp kernel, int64_t rank) {
  constexpr size_t kMaxInputs = 8;
  size_t inputs = kernel.getInputArguments().size();
  return rank > 1 && inputs > 1 && inputs <= kMaxInputs &&
         estimateCost(kernel.getBody()) < cwrt::kCheapCost && !kernel.reduces();
}

namespace {
class LoopBuilder {
public:
  LoopBuilder(low::KernelOp kernel, low::LaunchOp launch,
              const CpuTarget &target)
      : builder(kernel.getLoc(), kernel), kernel(kernel), target(target),
        rank(std::ssize(launch.getExtents())),
        lanes(chooseLanes(kernel, target)),
        pointer(LLVM::LLVMPointerType::get(kernel.getContext())),
        i64(builder.getI64Type()), types(kernel.getElementTypes()),
        inputCount(kernel.getInputArguments().size()) {
    for (unsigned output : llvm::seq(kernel.getYielded().size()))
      if (kernel.getCombine(output) != low::Combine::None)
        reduced.push_back(inputCount + output);
    for (size_t input : llvm::seq(inputCount))
      shufflers.push_back(isWorthShuffles(kernel, rank)
                              ? Shuffler::get(target, getStoredType(input))
                              : std::nullopt);
    // An input that lacks an axis is small beside the rest, and soon cached.
    for (OpOperand &input : launch.getInputsMutable())
      prefetches.push_back(
          llvm::count_if(launch.getAxesOf(input),
                         [](int64_t axis) { return axis >= 0; }) == rank);
  }

  void build() {
    func::FuncOp function = emitFunction();
    auto windows = llvm::map_to_vector(shufflers, [](const auto &shuffler) {
      return shuffler ? shuffler->getWindow() : cwrt::Window{};
    });
    builder.setInsertionPoint(kernel);
    low::CodeOp::create(
        builder, kernel.getSymName(),
        describe(kernel, rank, lanes, /*cooperates=*/false, windows),
        SymbolRefAttr::get(function), nullptr, nullptr);
  }

private:
  /// What the loops know of a `cwrt::Stream`.
  struct Stream {
    /// The operand whose elements it holds.
    size_t operand;
    /// 0 if it stands still along the row.
    Value stride;
    Value shuffles;
    /// Room for one vector of copies of an input that stretches.
    Value copies;
    /// The start of the current row.
    Value row;
  };

  func::FuncOp emitFunction() {
    auto function = func::FuncOp::create(
        builder, (kernel.getSymName() + ".loop").str(),
        builder.getFunctionType({pointer, pointer, i64, i64, i64}, {}));
    function.setPrivate();
    function->setAttr(kWidenedAttr, builder.getUnitAttr());
    builder.setInsertionPointToStart(function.addEntryBlock());
    Value list = function.getArgument(0);

    for (size_t operand : llvm::seq(types.size()))
      addStream(list, operand);
    for (size_t operand : reduced)
      addStream(list, operand);
    for (unsigned uniform : llvm::seq(kernel.getUniforms()))
      uniforms.push_back(
          load(function.getArgument(1), uniform * sizeof(int64_t), i64));
    uncached = function.getArgument(4);

    Value last = arith::SubIOp::create(builder, function.getArgument(3),
                                       constant(lanes));
    Value vectors = arith::DivUIOp::create(
        builder, arith::AddIOp::create(builder, last, constant(2 * lanes - 1)),
        constant(lanes));
    auto emitRows = [&](bool withShuffles) {
      shuffles = withShuffles;
      loop(function.getArgument(2), {}, [&](Value row, ValueRange) {
        for (size_t stream : llvm::seq(streams.size()))
          startRow(list, stream, row);
        emitRow(vectors, last);
        return SmallVector<Value>();
      });
    };
    Value tables;
    for (const Stream &stream : streams)
      if (stream.shuffles)
        tables = tables
                     ? arith::OrIOp::create(builder, tables, hasTable(stream))
                     : hasTable(stream);
    if (tables)
      branch(tables, emitRows);
    else
      emitRows(false);
    func::ReturnOp::create(builder);
    return function;
  }

  VectorType getStoredType(size_t operand) const {
    return VectorType::get(lanes, getStorageType(types[operand]));
  }
  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(builder, value, 64);
  }
  Value load(Value base, size_t offset, Type type) {
    return LLVM::LoadOp::create(
        builder, type, advance(builder, base, constant(int64_t(offset))));
  }
  Value loadField(Value list, size_t stream, size_t field, Type type) {
    return load(list, stream * sizeof(cwrt::Stream) + field, type);
  }
  Value isZero(Value word) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, word,
                                 constant(0));
  }
  Value hasTable(const Stream &stream) {
    return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne,
                                stream.shuffles,
                                LLVM::ZeroOp::create(builder, pointer));
  }
  /// An `scf.if`, each side of which is `emit` of the condition's value there.
  void branch(Value condition, function_ref<void(bool)> emit) {
    auto side = [&](bool holds) {
      return [&, holds](OpBuilder &, Location) {
        emit(holds);
        scf::YieldOp::create(builder);
      };
    };
    scf::IfOp::create(builder, condition, side(true), side(false));
  }
  /// An `scf.if` of one value.
  Value choose(Value condition, function_ref<Value()> then,
               function_ref<Value()> otherwise) {
    auto yielding = [&](function_ref<Value()> emit) {
      return [&, emit](OpBuilder &, Location) {
        scf::YieldOp::create(builder, emit());
      };
    };
    return scf::IfOp::create(builder, condition, yielding(then),
                             yielding(otherwise))
        .getResult(0);
  }

  ValueRange loop(Value count, ValueRange initial,
                  function_ref<SmallVector<Value>(Value, ValueRange)> body) {
    Value zero = constant(0);
    return scf::ForOp::create(
               builder, zero, count, constant(1), initial,
               [&](OpBuilder &, Location, Value index, ValueRange carried) {
                 scf::YieldOp::create(builder, body(index, carried));
               })
        .getResults();
  }

  void addStream(Value list, size_t operand) {
    size_t index = streams.size();
    Stream &stream = streams.emplace_back();
    stream.operand = operand;
    stream.stride =
        operand < inputCount || llvm::is_contained(reduced, operand)
            ? loadField(list, index, offsetof(cwrt::Stream, stride), i64)
            : constant(getStorageBytes(types[operand]));
    if (operand >= inputCount)
      return;
    stream.copies =
        LLVM::AllocaOp::create(builder, pointer, getStoredType(operand),
                               constant(1), cwrt::kLineBytes);
    if (shufflers[operand])
      stream.shuffles =
          loadField(list, index, offsetof(cwrt::Stream, shuffles), pointer);
  }

  /// Copying a stretched element here spares the inner loop a branch.
  void startRow(Value list, size_t index, Value row) {
    Stream &stream = streams[index];
    Value stride =
        loadField(list, index, offsetof(cwrt::Stream, rowStride), i64);
    Value start = advance(
        builder, loadField(list, index, offsetof(cwrt::Stream, data), pointer),
        arith::MulIOp::create(builder, row, stride).getResult());
    auto copy = [&] {
      VectorType type = getStoredType(stream.operand);
      Value element = load(start, 0, type.getElementType());
      store(vector::BroadcastOp::create(builder, type, element), stream.copies);
      return stream.copies;
    };
    stream.row = stream.copies ? choose(isZero(stream.stride), copy,
                                        [&] { return start; })
                               : start;
  }

  Value locate(const Stream &stream, Value element) {
    return advance(
        builder, stream.row,
        arith::MulIOp::create(builder, element, stream.stride).getResult());
  }
  Value loadStored(Value address, size_t operand) {
    return LLVM::LoadOp::create(builder, getStoredType(operand), address,
                                /*alignment=*/1);
  }
  void store(Value vector, Value address) {
    LLVM::StoreOp::create(builder, vector, address, /*alignment=*/1);
  }

  Value loadInput(size_t input, Value vector, Value element) {
    const Stream &stream = streams[input];
    auto inOrder = [&] {
      Value address = locate(stream, element);
      if (prefetches[input])
        prefetch(address, input);
      return loadStored(address, input);
    };
    const std::optional<Shuffler> &shuffler = shufflers[input];
    if (!shuffles || !shuffler)
      return inOrder();
    auto byTable = [&] {
      return shuffler->load(builder, stream.row, stream.shuffles, vector);
    };
    return choose(hasTable(stream), byTable, inOrder);
  }

  void prefetch(Value address, size_t operand) {
    prefetchAhead(builder, target, address, getStoredType(operand),
                  llvm::count(prefetches, true));
  }

  void storeOutput(Value stored, size_t stream, Value element) {
    Value address = locate(streams[stream], element);
    ArithEmitter scalar(builder, kernel.getLoc());
    Expr isUncached =
        (scalar.wrap(uncached) & double(1ULL << (stream - inputCount))) != 0;
    branch(isUncached.getValue(), [&](bool nontemporal) {
      // A cached store reads its line first. Partial results are near already.
      if (!nontemporal && !llvm::is_contained(reduced, stream))
        prefetch(address, stream);
      storeInOrder(builder, target, stored, address, nontemporal);
    });
  }

  /// Joins a vector to a stored partial result, and returns the new one.
  Value join(size_t stream, Value partial, Value vector) {
    Location loc = kernel.getLoc();
    Type type = types[stream];
    ArithEmitter arith(builder, loc, vector.getType());
    Expr joined =
        combine(kernel.getCombine(stream - inputCount),
                arith.wrap(fromStorage(builder, loc, partial, type), type),
                arith.wrap(vector, type));
    return toStorage(builder, loc, joined.getValue());
  }

  /// `joined`, but `partial` in the first `repeated` lanes, which it has
  /// already counted.
  Value skipRepeated(Value repeated, Value partial, Value joined) {
    auto merge = [&]() -> Value {
      auto type = cast<VectorType>(joined.getType());
      IntegerType number =
          builder.getIntegerType(type.getElementTypeBitWidth());
      auto numbers = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return APInt(number.getWidth(), lane);
      });
      Value lane = arith::ConstantOp::create(
          builder, DenseElementsAttr::get(type.clone(number), numbers));
      Value first = vector::BroadcastOp::create(
          builder, lane.getType(),
          builder.createOrFold<arith::TruncIOp>(number, repeated));
      Value isNew = arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                                          lane, first);
      return arith::SelectOp::create(builder, isNew, joined, partial);
    };
    Value isAllNew = LLVM::ExpectOp::create(
        builder, isZero(repeated), arith::ConstantIntOp::create(builder, 1, 1));
    return choose(isAllNew, [&] { return joined; }, merge);
  }

  /// A result that is reduced along the row stays in registers until its end,
  /// since a trip through memory at every step would set the loop's pace.
  void emitRow(Value vectors, Value lastElement) {
    SmallVector<Value> initial;
    for (const Stream &partial : llvm::drop_begin(streams, types.size()))
      initial.push_back(loadStored(partial.row, partial.operand));
    ValueRange last =
        loop(vectors, initial, [&](Value vector, ValueRange running) {
          Value element = arith::MinUIOp::create(
              builder, arith::MulIOp::create(builder, vector, constant(lanes)),
              lastElement);
          return emitVector(vector, element, running);
        });
    for (auto [stream, running] : llvm::zip_equal(reduced, last))
      scf::IfOp::create(builder, isZero(streams[stream].stride),
                        [&](OpBuilder &, Location) {
                          store(running, streams[stream].row);
                          scf::YieldOp::create(builder);
                        });
  }

  /// Returns the next values of the `running` partial results.
  SmallVector<Value> emitVector(Value vector, Value element,
                                ValueRange running) {
    Location loc = kernel.getLoc();
    SmallVector<Value> inputs;
    for (size_t input : llvm::seq(inputCount))
      inputs.push_back(fromStorage(
          builder, loc, loadInput(input, vector, element), types[input]));

    SmallVector<Value> outputs =
        widen(builder, kernel, lanes, inputs, uniforms);
    SmallVector<Value> next;
    for (auto [output, result] : llvm::enumerate(outputs)) {
      size_t stream = inputCount + output;
      if (!llvm::is_contained(reduced, stream)) {
        storeOutput(toStorage(builder, loc, result), stream, element);
        continue;
      }
      size_t which = next.size();
      const Stream &source = streams[types.size() + which];
      Value repeated = arith::SubIOp::create(
          builder, arith::MulIOp::create(builder, vector, constant(lanes)),
          element);
      auto inRegisters = [&] {
        return skipRepeated(repeated, running[which],
                            join(stream, running[which], result));
      };
      auto inMemory = [&] {
        Value partial = loadStored(locate(source, element), stream);
        // A source that stands still holds identities, which have counted
        // nothing.
        Value counted = arith::SelectOp::create(builder, isZero(source.stride),
                                                constant(0), repeated);
        storeOutput(
            skipRepeated(counted, partial, join(stream, partial, result)),
            stream, element);
        return running[which];
      };
      next.push_back(
          choose(isZero(streams[stream].stride), inRegisters, inMemory));
    }
    return next;
  }

  ImplicitLocOpBuilder builder;
  low::KernelOp kernel;
  const CpuTarget &target;
  int64_t rank;
  int64_t lanes;
  Type pointer;
  Type i64;
  SmallVector<Type> types;
  size_t inputCount;
  /// The outputs that have a combiner, by their places among the operands.
  SmallVector<size_t> reduced;
  SmallVector<std::optional<Shuffler>> shufflers;
  SmallVector<bool> prefetches;
  SmallVector<Stream> streams;
  SmallVector<Value> uniforms;
  Value uncached;
  /// Whether the loop being built is the one that shuffles.
  bool shuffles = false;
};

struct MapToCpu : cwise::impl::MapToCpuPassBase<MapToCpu> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> target = getCpuTarget(arch, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    replaceKernels(getOperation(),
                   [&](low::KernelOp kernel, low::LaunchOp launch) {
                     LoopBuilder(kernel, launch, *target).build();
                   });
  }
};
} // namespace
