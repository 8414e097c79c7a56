//===- Widen.cpp - A kernel's scalar body on vectors ----------------------===//

#include "cwise/Vectorize/Widen.h"
#include "cwise/Abi/Kernel.h"
#include "cwise/Kernel/Kernels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::cwise;

static bool isHeldAsBits(Type element) {
  return isNarrowFloat(element) && !element.isF16();
}

Type cwise::getLaneType(Type element) {
  if (element.isIndex())
    return IntegerType::get(element.getContext(), 64);
  if (isHeldAsBits(element))
    return IntegerType::get(element.getContext(),
                            element.getIntOrFloatBitWidth());
  return packed(element);
}

Type cwise::getStorageType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : getLaneType(element);
}

unsigned cwise::getStorageBytes(Type element) {
  return getStorageType(element).getIntOrFloatBitWidth() / 8;
}

unsigned cwise::getWidestStored(cwl::KernelOp kernel) {
  unsigned bytes = 1;
  for (Type type : kernel.getElementTypes())
    bytes = std::max(bytes, getStorageBytes(type));
  return bytes;
}

Value cwise::fromStorage(OpBuilder &builder, Location loc, Value stored,
                         Type element) {
  if (!element.isInteger(1))
    return stored;
  ArithEmitter arith(builder, loc, stored.getType());
  return (arith.wrap(stored) != 0).getValue();
}

Value cwise::toStorage(OpBuilder &builder, Location loc, Value lanes) {
  ArithEmitter arith(builder, loc, lanes.getType());
  Expr x = arith.wrap(lanes);
  return x.to(getStorageType(x.getType())).getValue();
}

namespace {
class Widener {
public:
  Widener(OpBuilder &builder, int64_t lanes) : builder(builder), lanes(lanes) {}

  SmallVector<Value> widen(Block &block) {
    for (Operation &op : block.without_terminator())
      vectors.map(op.getResults(), widen(&op));
    return lookup(block.getTerminator()->getOperands());
  }

  IRMapping vectors;
  /// Branches test uniforms, which stay scalar for that.
  IRMapping scalars;
  /// The address of each table, and then its strides.
  DenseMap<Value, SmallVector<Value>> tables;
  /// The address of the words that checks write when they fail.
  Value checkWords;
  SmallVector<cwl::CheckOp> checks;

private:
  VectorType widen(Type type) const {
    return VectorType::get(lanes, getLaneType(type));
  }
  SmallVector<Value> lookup(ValueRange values) const {
    return llvm::map_to_vector(values,
                               [&](Value v) { return vectors.lookup(v); });
  }

  /// Each lane is loaded by itself, which is as fast as a gather instruction.
  Value load(cwl::LoadOp op) {
    Location loc = op.getLoc();
    ArrayRef<Value> table = tables.at(op.getTable());
    VectorType words = widen(builder.getI64Type());
    ArithEmitter arith(builder, loc, words);
    Expr offsets = arith.constant(builder.getI64IntegerAttr(0));
    for (auto [index, stride] :
         llvm::zip(lookup(op.getIndices()), table.drop_front()))
      offsets =
          offsets + arith.wrap(index) * arith.wrap(vector::BroadcastOp::create(
                                            builder, loc, words, stride));
    Type stored = getStorageType(op.getType());
    auto elements =
        llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) -> Value {
          Value offset =
              vector::ExtractOp::create(builder, loc, offsets.getValue(), lane);
          return LLVM::LoadOp::create(
              builder, loc, stored,
              LLVM::GEPOp::create(builder, loc, table.front().getType(), stored,
                                  table.front(), offset));
        });
    return fromStorage(
        builder, loc,
        vector::FromElementsOp::create(
            builder, loc, VectorType::get(lanes, stored), elements),
        op.getType());
  }

  /// Writes the words of a check, unless another thread has been first.
  void report(cwl::CheckOp op, ArrayRef<Value> words) {
    Location loc = op.getLoc();
    Type i32 = builder.getI32Type();
    auto locate = [&](size_t word) -> Value {
      auto at = int32_t(
          (llvm::find(checks, op) - checks.begin()) * cwrt::kCheckWords + word);
      return LLVM::GEPOp::create(builder, loc, checkWords.getType(),
                                 builder.getI64Type(), checkWords,
                                 ArrayRef<LLVM::GEPArg>{at});
    };
    Value zero = arith::ConstantIntOp::create(builder, loc, 0, 32);
    Value status = arith::TruncIOp::create(builder, loc, i32, words.front());
    Value exchange = LLVM::AtomicCmpXchgOp::create(
        builder, loc, locate(0), zero, status, LLVM::AtomicOrdering::monotonic,
        LLVM::AtomicOrdering::monotonic);
    Value isFirst = LLVM::ExtractValueOp::create(builder, loc, exchange, 1);
    ControlFlowBuilder(builder, loc).when(isFirst, [&] {
      for (size_t word : llvm::seq<size_t>(1, words.size()))
        LLVM::StoreOp::create(builder, loc, words[word], locate(word));
    });
  }

  /// Records a lane that fails, if any does. All lanes hold real points.
  Value check(cwl::CheckOp op) {
    Location loc = op.getLoc();
    Value passes = vectors.lookup(op.getCondition());
    ArithEmitter arith(builder, loc, passes.getType());
    auto word = [&](int64_t value) -> Value {
      return arith::ConstantIntOp::create(builder, loc, value, 64);
    };
    Expr fails = ~arith.wrap(passes);
    auto rotation = llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t lane) { return (lane + 1) % lanes; });
    // Each trip looks at lane 0, and then rotates the lanes.
    auto recordLane = [&](Value, ValueRange record) {
      auto getFirst = [&](Value all) -> Value {
        return vector::ExtractOp::create(builder, loc, all, 0);
      };
      Value hasFailed =
          arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne,
                                getFirst(record.front()), word(0));
      arith.flow.when(hasFailed, [&] {
        report(op, llvm::map_to_vector(record, getFirst));
      });
      return llvm::map_to_vector(record, [&](Value all) {
        return builder.createOrFold<vector::ShuffleOp>(loc, all, all, rotation);
      });
    };
    arith.flow.when(arith.flow.expect(arith.anyLane(fails), false), [&] {
      SmallVector<Value> record{
          (fails.to(builder.getI64Type()) * double(op.getStatus())).getValue()};
      llvm::append_range(record, lookup(op.getFields()));
      arith.flow.forLoop(word(0), word(lanes), word(1), record, recordLane);
    });
    return passes;
  }

  /// These are the only ops on complex numbers that a kernel has.
  Value widenComplex(Operation *op, ArrayRef<Value> operands) {
    ArithEmitter arith(builder, op->getLoc(), operands[0].getType());
    Expr first = arith.wrap(operands[0], op->getOperand(0).getType());
    if (isa<complex::CreateOp>(op))
      return makeComplex(first, arith.wrap(operands[1])).getValue();
    return (isa<complex::ReOp>(op) ? real(first) : imag(first)).getValue();
  }

  SmallVector<Value> widen(Operation *op) {
    if (auto loadOp = dyn_cast<cwl::LoadOp>(op))
      return {load(loadOp)};
    if (auto checkOp = dyn_cast<cwl::CheckOp>(op))
      return {check(checkOp)};
    SmallVector<Type> types;
    for (Type type : op->getResultTypes())
      types.push_back(widen(type));

    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      Attribute value = constant.getValue();
      if (isHeldAsBits(constant.getType()))
        value = builder.getIntegerAttr(
            getLaneType(constant.getType()),
            cast<FloatAttr>(value).getValue().bitcastToAPInt());
      return {arith::ConstantOp::create(
          builder, op->getLoc(),
          DenseElementsAttr::get(cast<VectorType>(types[0]), value))};
    }
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      // Fusion has made this branch. Registers are better spent on the arm that
      // computes than on the one that loads a hoisted result.
      ControlFlowBuilder flow(builder, op->getLoc());
      return flow.chooseAll(
          flow.expect(scalars.lookup(branch.getCondition()), false),
          [&] { return widen(*branch.thenBlock()); },
          [&] { return widen(*branch.elseBlock()); });
    }
    SmallVector<Value> operands = lookup(op->getOperands());
    if (isa<UnrealizedConversionCastOp, arith::BitcastOp>(op) &&
        operands[0].getType() == types[0])
      return operands;
    if (isa<complex::CreateOp, complex::ImOp, complex::ReOp>(op))
      return {widenComplex(op, operands)};
    Type result = op->getResult(0).getType();
    if (isa<arith::TruncFOp>(op) && isHeldAsBits(result)) {
      Value rounded = arith::TruncFOp::create(
          builder, op->getLoc(), VectorType::get(lanes, result), operands[0]);
      return {
          arith::BitcastOp::create(builder, op->getLoc(), types[0], rounded)};
    }
    return clone(builder, op, types, operands)->getResults();
  }

  OpBuilder &builder;
  int64_t lanes;
};
} // namespace

SmallVector<Value> cwise::widen(OpBuilder &builder, cwl::KernelOp kernel,
                                int64_t lanes, ValueRange inputs,
                                ValueRange words) {
  Widener widener(builder, lanes);
  widener.vectors.map(kernel.getInputArguments(), inputs);
  ArithEmitter arith(builder, kernel.getLoc());
  widener.checks = kernel.getChecks();
  ValueRange pointers = words.take_front(
      cwl::countPointers(ValueRange(kernel.getUniformArguments()).getTypes(),
                         !widener.checks.empty()));
  words = words.drop_front(pointers.size());
  auto take = [](ValueRange &range) {
    return std::exchange(range, range.drop_front()).front();
  };
  if (!widener.checks.empty())
    widener.checkWords = take(pointers);
  for (Value uniform : kernel.getUniformArguments()) {
    if (auto table = dyn_cast<ShapedType>(uniform.getType())) {
      widener.tables[uniform] = {take(pointers)};
      for (int64_t axis = 0; axis < table.getRank(); ++axis)
        widener.tables[uniform].push_back(take(words));
      continue;
    }
    Value word = take(words);
    Type lane = getLaneType(uniform.getType());
    Value scalar = arith.wrap(word)
                       .to(builder.getIntegerType(lane.getIntOrFloatBitWidth()))
                       .as(lane)
                       .getValue();
    widener.scalars.map(uniform, scalar);
    widener.vectors.map(uniform, vector::BroadcastOp::create(
                                     builder, kernel.getLoc(),
                                     VectorType::get(lanes, lane), scalar));
  }
  return widener.widen(kernel.getBody().front());
}
