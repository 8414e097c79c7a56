//===- RuntimeCalls.cpp - Ops that become calls of the runtime ------------===//

#include "RuntimeCalls.h"
#include "cwise/Abi/Calls.h"
#include "cwise/IR/Views.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::cwise;

static Value word(OpBuilder &builder, Location loc, int64_t value) {
  return LLVM::ConstantOp::create(builder, loc,
                                  builder.getI64IntegerAttr(value));
}

/// The words of a `cwrt::TypeHeader` and its extents.
static void appendType(SmallVectorImpl<int64_t> &words, MemRefType type,
                       bool isScalar) {
  const cwrt::ElementType &element = *getArrayElement(type.getElementType());
  words.append({element.code, element.bits, isScalar, type.getRank()});
  for (int64_t size : type.getShape())
    words.push_back(ShapedType::isDynamic(size) ? -1 : size);
}

static cwrt::HostReads getHostReads(Operation *op, cwl::EnterOp enter) {
  if (isa<cwl::DownloadOp>(op))
    return cwrt::HostReads::DeviceMemory;
  if (auto load = dyn_cast<memref::LoadOp>(op))
    for (int32_t index : enter.getScalars())
      if (load.getMemref() == enter.getResult(index))
        return cwrt::HostReads::ScalarArguments;
  bool ignoresElements =
      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
      isMemoryEffectFree(op) ||
      isa<cf::AssertOp, cwl::EnterOp, cwl::LaunchOp, cwl::RequireOp,
          cwl::ResultOp, memref::AllocOp, memref::DeallocOp>(op);
  // Like an element, an address differs from one call to the next.
  return ignoresElements && !isa<memref::ExtractAlignedPointerAsIndexOp>(op)
             ? cwrt::HostReads::None
             : cwrt::HostReads::HostMemory;
}

static cwrt::HostReads findHostReads(cwl::EnterOp enter) {
  auto most = cwrt::HostReads::None;
  enter->getParentRegion()->walk(
      [&](Operation *op) { most = std::max(most, getHostReads(op, enter)); });
  return most;
}

namespace {

/// Words on the stack, through which the runtime is passed what varies.
class Frame {
public:
  Frame(OpBuilder &builder, Operation *user, int64_t words)
      : builder(builder), loc(user->getLoc()) {
    // In the entry block, so that a loop does not grow the stack.
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(
        &user->getParentOfType<FunctionOpInterface>().front());
    base = LLVM::AllocaOp::create(
        builder, loc, LLVM::LLVMPointerType::get(builder.getContext()),
        builder.getI64Type(), word(builder, loc, words));
  }

  void store(int64_t index, Value value) {
    LLVM::StoreOp::create(builder, loc, value, at(index));
  }
  Value load(int64_t index, Type type) {
    return LLVM::LoadOp::create(builder, loc, type, at(index));
  }
  /// Sets the sizes of the `cwrt::Buffer` that the frame starts with.
  void storeSizes(MemRefType type, ValueRange dynamicSizes) {
    int64_t index = cwrt::Buffer::words(0);
    for (auto [axis, size] : llvm::enumerate(type.getShape()))
      store(index++, ShapedType::isDynamic(size)
                         ? dynamicSizes[type.getDynamicDimIndex(axis)]
                         : word(builder, loc, size));
  }

  Value base;

private:
  Value at(int64_t index) {
    return LLVM::GEPOp::create(
        builder, loc, base.getType(), builder.getI64Type(), base,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
  }

  OpBuilder &builder;
  Location loc;
};

/// The lowering of each op. `in` holds its operands as LLVM values.
struct Lowering {
  void lower(cwl::EnterOp op, cwl::EnterOpAdaptor) {
    SmallVector<int64_t> signature{static_cast<int64_t>(runtime.target),
                                   op.getNumResults(), op.getResultCount(),
                                   static_cast<int64_t>(findHostReads(op))};
    SmallVector<int64_t> starts{0};
    for (auto [index, type] : llvm::enumerate(op.getResultTypes())) {
      appendType(
          signature, cast<MemRefType>(type),
          llvm::is_contained(op.getScalars(), static_cast<int32_t>(index)));
      starts.push_back(starts.back() +
                       cwrt::Buffer::words(cast<MemRefType>(type).getRank()));
    }
    Frame frame(rewriter, op, starts.back());
    call("cwise_rt_enter",
         {runtime.words(rewriter, loc, signature), frame.base});
    SmallVector<Value> buffers;
    for (auto [start, type] : llvm::zip(starts, op.getResultTypes()))
      buffers.push_back(frame.load(start, converter.convertType(type)));
    rewriter.replaceOp(op, buffers);
  }

  void lower(cwl::EqualExtentsOp op, cwl::EqualExtentsOpAdaptor) {
    Value areEqual =
        runtime.call(rewriter, loc, "cwise_rt_equal_extents",
                     {runtime.words(rewriter, loc, op.getPairs()),
                      word(rewriter, loc, std::ssize(op.getPairs()) / 4)},
                     rewriter.getI64Type());
    rewriter.replaceOpWithNewOp<LLVM::TruncOp>(op, op.getType(), areEqual);
  }

  /// Has the runtime complete a buffer, which is passed after `arguments`.
  void obtainBuffer(Operation *op, ValueRange dynamicSizes, StringRef function,
                    SmallVector<Value> arguments) {
    auto type = cast<MemRefType>(op->getResult(0).getType());
    Frame frame(rewriter, op, cwrt::Buffer::words(type.getRank()));
    frame.storeSizes(type, dynamicSizes);
    arguments.push_back(frame.base);
    call(function, arguments);
    rewriter.replaceOp(op, frame.load(0, converter.convertType(type)));
  }

  void lower(cwl::ResultOp op, cwl::ResultOpAdaptor in) {
    SmallVector<int64_t> type;
    appendType(type, op.getType(), op.getScalar());
    llvm::append_range(type, op.getReplaces());
    type.push_back(-1);
    obtainBuffer(op, in.getExtents(), "cwise_rt_result",
                 {word(rewriter, loc, op.getIndex()),
                  runtime.words(rewriter, loc, type)});
  }

  int64_t getElementBytes(Operation *op, MemRefType type) const {
    return static_cast<int64_t>(DataLayout::closest(op).getTypeSize(
        converter.convertType(type.getElementType())));
  }

  void lower(memref::AllocOp op, memref::AllocOpAdaptor in) {
    obtainBuffer(op, in.getDynamicSizes(), "cwise_rt_allocate",
                 {word(rewriter, loc, op->hasAttr(cwl::kDeviceAttr)),
                  word(rewriter, loc,
                       llvm::PowerOf2Ceil(getElementBytes(op, op.getType()))),
                  word(rewriter, loc, op.getType().getRank())});
  }

  void lower(memref::DeallocOp op, memref::DeallocOpAdaptor in) {
    call("cwise_rt_free",
         MemRefDescriptor(in.getMemref()).allocatedPtr(rewriter, loc));
    rewriter.eraseOp(op);
  }

  void lower(cwl::UploadOp op, cwl::UploadOpAdaptor in) {
    MemRefDescriptor buffer(in.getSource());
    Value host = buffer.alignedPtr(rewriter, loc);
    int64_t bytes =
        op.getType().getNumElements() * getElementBytes(op, op.getType());
    buffer.setAlignedPtr(rewriter, loc,
                         runtime.call(rewriter, loc, "cwise_rt_upload",
                                      {host, word(rewriter, loc, bytes)},
                                      host.getType()));
    rewriter.replaceOp(op, Value(buffer));
  }

  void lower(cwl::IotaOp op, cwl::IotaOpAdaptor in) {
    auto buffer = MemRefDescriptor::poison(rewriter, loc,
                                           converter.convertType(op.getType()));
    Type pointer = buffer.getElementPtrType();
    buffer.setAllocatedPtr(rewriter, loc,
                           LLVM::ZeroOp::create(rewriter, loc, pointer));
    buffer.setAlignedPtr(
        rewriter, loc,
        LLVM::IntToPtrOp::create(rewriter, loc, pointer,
                                 word(rewriter, loc, cwrt::kIotaAddress)));
    buffer.setConstantOffset(rewriter, loc, 0);
    buffer.setSize(rewriter, loc, 0, in.getSize());
    buffer.setConstantStride(rewriter, loc, 0, 1);
    rewriter.replaceOp(op, Value(buffer));
  }

  /// See `cwrt::KernelHeader::uniforms`.
  SmallVector<Value> getUniformWords(cwl::LaunchOp op,
                                     cwl::LaunchOpAdaptor in) {
    SmallVector<Value> pointers, others;
    if (op.getChecks())
      pointers.push_back(word(rewriter, loc, 0));
    for (auto [type, value] :
         llvm::zip(op.getUniforms().getTypes(), in.getUniforms())) {
      auto table = dyn_cast<MemRefType>(type);
      if (!table) {
        others.push_back(value);
        continue;
      }
      MemRefDescriptor buffer(value);
      Value address = buffer.bufferPtr(rewriter, loc, converter, table);
      for (unsigned axis : llvm::seq<unsigned>(table.getRank())) {
        others.push_back(buffer.stride(rewriter, loc, axis));
        Value size = buffer.size(rewriter, loc, axis);
        Value isEmpty =
            LLVM::ICmpOp::create(rewriter, loc, LLVM::ICmpPredicate::eq, size,
                                 word(rewriter, loc, 0));
        address = LLVM::SelectOp::create(
            rewriter, loc, isEmpty,
            LLVM::ZeroOp::create(rewriter, loc, address.getType()), address);
      }
      pointers.push_back(address);
    }
    llvm::append_range(pointers, others);
    return pointers;
  }

  void lower(cwl::LaunchOp op, cwl::LaunchOpAdaptor in) {
    SmallVector<std::pair<int64_t, Value>> fields;
    SmallVector<Value> scalars(in.getExtents());
    llvm::append_range(scalars, getUniformWords(op, in));
    for (Value scalar : scalars)
      fields.emplace_back(fields.size(), scalar);
    int64_t words = std::ssize(fields);

    SmallVector<int64_t> axes;
    for (auto [map, buffer] :
         llvm::zip(op.getMaps().getAsValueRange<AffineMapAttr>(),
                   llvm::concat<Value>(in.getInputs(), in.getOutputs()))) {
      int64_t rank = map.getNumResults();
      axes.push_back(rank);
      llvm::append_range(axes, getAxes(map));
      fields.emplace_back(words, buffer);
      words += cwrt::Buffer::words(rank);
    }
    SmallVector<cwl::WindowAttr> windows = op.getWindowList();
    axes.push_back(std::ssize(windows));
    for (cwl::WindowAttr window : windows)
      axes.append(
          {window.getInput(), window.getAxis(), int64_t(window.getBoundary())});
    for (Value bound : in.getWindowBounds())
      fields.emplace_back(words++, bound);

    Frame frame(rewriter, op, words);
    for (auto [index, value] : fields)
      frame.store(index, value);
    Value kernel = LLVM::AddressOfOp::create(
        rewriter, loc, frame.base.getType(), op.getKernelAttr());
    call("cwise_rt_launch",
         {kernel, runtime.words(rewriter, loc, axes), frame.base});
    rewriter.eraseOp(op);
  }

  void failUnless(Operation *op, Value condition, CwiseStatus status,
                  StringRef message, ValueRange fields) {
    Block *before = op->getBlock();
    Block *after = rewriter.splitBlock(before, op->getIterator());
    Block *failure =
        rewriter.createBlock(after->getParent(), after->getParent()->end());
    Frame frame(rewriter, op, std::ssize(fields));
    for (auto [index, field] : llvm::enumerate(fields))
      frame.store(static_cast<int64_t>(index), field);
    call("cwise_rt_fail", {word(rewriter, loc, status),
                           runtime.text(rewriter, loc, cwl::describe(loc)),
                           runtime.text(rewriter, loc, message), frame.base});
    LLVM::UnreachableOp::create(rewriter, loc);

    rewriter.setInsertionPointToEnd(before);
    LLVM::CondBrOp::create(rewriter, loc, condition, after, failure);
    rewriter.eraseOp(op);
  }

  void lower(cwl::RequireOp op, cwl::RequireOpAdaptor in) {
    failUnless(op, in.getCondition(), CWISE_BAD_SHAPE, op.getMessage(),
               in.getSizes());
  }

  void lower(cf::AssertOp op, cf::AssertOpAdaptor in) {
    failUnless(op, in.getArg(), CWISE_ASSERTION_FAILED, op.getMsg(), {});
  }

  /// Any non-zero byte is true, which LLVM's load of an i1 does not promise.
  Value loadElement(Value address, Type type) {
    if (!type.isInteger(1))
      return LLVM::LoadOp::create(rewriter, loc, converter.convertType(type),
                                  address);
    Value byte =
        LLVM::LoadOp::create(rewriter, loc, rewriter.getI8Type(), address);
    return LLVM::ICmpOp::create(
        rewriter, loc, LLVM::ICmpPredicate::ne, byte,
        LLVM::ZeroOp::create(rewriter, loc, byte.getType()));
  }

  void lower(memref::LoadOp op, memref::LoadOpAdaptor in) {
    Value address =
        LLVM::getStridedElementPtr(rewriter, loc, converter, op.getMemRefType(),
                                   in.getMemref(), in.getIndices());
    rewriter.replaceOp(op, loadElement(address, op.getType()));
  }

  void lower(cwl::DownloadOp op, cwl::DownloadOpAdaptor in) {
    auto type = cast<MemRefType>(op.getSource().getType());
    int64_t bytes = getElementBytes(op, type);
    Frame frame(rewriter, op,
                llvm::divideCeilSigned(bytes, int64_t(sizeof(int64_t))));
    call("cwise_rt_download",
         {frame.base,
          LLVM::getStridedElementPtr(rewriter, loc, converter, type,
                                     in.getSource(), in.getIndices()),
          word(rewriter, loc, bytes)});
    rewriter.replaceOp(op, loadElement(frame.base, op.getType()));
  }

  void call(StringRef name, ValueRange arguments) {
    runtime.call(rewriter, loc, name, arguments);
  }

  ConversionPatternRewriter &rewriter;
  Location loc;
  const LLVMTypeConverter &converter;
  RuntimeInterface &runtime;
};

template <typename Op>
bool isLoweredHere(Op) {
  return true;
}
bool isLoweredHere(memref::LoadOp op) { return op.getType().isInteger(1); }
bool isLoweredHere(memref::DeallocOp op) {
  return isa<MemRefType>(op.getMemref().getType());
}

template <typename Op>
struct RuntimeCall : ConvertOpToLLVMPattern<Op> {
  RuntimeCall(const LLVMTypeConverter &converter, RuntimeInterface &runtime)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2), runtime(runtime) {
  }

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const final {
    if (!isLoweredHere(op))
      return rewriter.notifyMatchFailure(op, "upstream's lowering serves");
    Lowering{rewriter, op.getLoc(), *this->getTypeConverter(), runtime}.lower(
        op, adaptor);
    return success();
  }

  RuntimeInterface &runtime;
};

} // namespace

void cwise::populateRuntimeCallPatterns(const LLVMTypeConverter &converter,
                                        RuntimeInterface &runtime,
                                        RewritePatternSet &patterns) {
  patterns.add<RuntimeCall<cf::AssertOp>, RuntimeCall<cwl::DownloadOp>,
               RuntimeCall<cwl::EnterOp>, RuntimeCall<cwl::EqualExtentsOp>,
               RuntimeCall<cwl::IotaOp>, RuntimeCall<cwl::LaunchOp>,
               RuntimeCall<cwl::RequireOp>, RuntimeCall<cwl::ResultOp>,
               RuntimeCall<cwl::UploadOp>, RuntimeCall<memref::AllocOp>,
               RuntimeCall<memref::DeallocOp>, RuntimeCall<memref::LoadOp>>(
      converter, runtime);
}

/// Every cycle has a block that is entered from itself or from a later one.
static SmallVector<Block *> findLoopHeaders(Region &body) {
  SmallVector<Block *> headers;
  llvm::SmallPtrSet<Block *, 16> earlier;
  for (Block &block : body) {
    if (llvm::any_of(block.getPredecessors(),
                     [&](Block *from) { return !earlier.contains(from); }))
      headers.push_back(&block);
    earlier.insert(&block);
  }
  return headers;
}

void cwise::checkInterruptsInLoops(LLVM::LLVMFuncOp function,
                                   RuntimeInterface &runtime) {
  // A call on every trip would slow a scalar loop severalfold.
  constexpr int64_t kTripsPerCheck = 1024;
  SmallVector<Block *> headers = findLoopHeaders(function.getBody());
  if (headers.empty())
    return;
  Location loc = function.getLoc();
  auto builder = OpBuilder::atBlockTerminator(&function.getBody().front());
  Frame trips(builder, function.getBody().front().getTerminator(), 1);
  trips.store(0, word(builder, loc, 0));

  for (Block *header : headers) {
    Block *rest = header->splitBlock(header->begin());
    Block *check = builder.createBlock(rest);
    runtime.call(builder, loc, "cwise_rt_check_interrupt", {});
    trips.store(0, word(builder, loc, 0));
    LLVM::BrOp::create(builder, loc, rest);

    builder.setInsertionPointToEnd(header);
    Value count =
        LLVM::AddOp::create(builder, loc, trips.load(0, builder.getI64Type()),
                            word(builder, loc, 1));
    trips.store(0, count);
    Value isDue =
        LLVM::ICmpOp::create(builder, loc, LLVM::ICmpPredicate::eq, count,
                             word(builder, loc, kTripsPerCheck));
    LLVM::CondBrOp::create(builder, loc, isDue, check, rest);
  }
}
