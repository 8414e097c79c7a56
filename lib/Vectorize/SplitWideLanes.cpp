//===- SplitWideLanes.cpp - Each i128 as two lanes of i64 -----------------===//

#include "cwise/Emit/Utils.h"
#include "cwise/Kernel/Ops.h"
#include "cwise/Vectorize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_SPLITWIDELANESPASS
#include "cwise/Vectorize/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static bool isWide(Type type) {
  return getElementTypeOrSelf(type).isInteger(128);
}

/// A scalar becomes a vector. Shared memory has one axis, as a vector does.
static Type split(Type type) {
  if (!isWide(type))
    return type;
  Type word = IntegerType::get(type.getContext(), 64);
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? Type(shaped.clone({2 * shaped.getNumElements()}, word))
                : VectorType::get(2, word);
}

/// The lanes of the halves of these wide lanes.
static SmallVector<int64_t> listHalves(ArrayRef<int64_t> lanes) {
  SmallVector<int64_t> halves;
  for (int64_t lane : lanes)
    halves.append({2 * lane, 2 * lane + 1});
  return halves;
}

/// Mends an op that counts lanes, once its types have been split. Wide lanes
/// are only ever moved, so these are all such ops.
static void mend(Operation *op) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  auto countLanes = [&] {
    return cast<VectorType>(op->getResult(0).getType()).getNumElements();
  };
  auto shuffle = [&](Value vector, ArrayRef<int64_t> lanes) -> Value {
    return vector::ShuffleOp::create(rewriter, loc, vector, vector, lanes);
  };
  TypeSwitch<Operation *>(op)
      .Case(
          [](vector::ShuffleOp own) { own.setMask(listHalves(own.getMask())); })
      .Case([&](vector::ExtractOp own) {
        rewriter.replaceOp(
            op, shuffle(own.getSource(), listHalves(own.getStaticPosition())));
      })
      .Case([&](vector::BroadcastOp own) {
        rewriter.replaceOp(op,
                           slice(rewriter, own.getSource(), 0, countLanes()));
      })
      .Case([&](vector::FromElementsOp own) {
        rewriter.replaceOp(
            op, concatenate(rewriter, SmallVector<Value>(own.getElements())));
      })
      .Case([&](arith::SelectOp own) {
        if (!isa<VectorType>(own.getCondition().getType()))
          return;
        own.getConditionMutable().assign(
            shuffle(own.getCondition(),
                    llvm::map_to_vector(llvm::seq(countLanes()),
                                        [](int64_t at) { return at / 2; })));
      })
      .Case([&](arith::ConstantOp own) {
        assert(matchPattern(own.getValue(), m_Zero()) && "only zeros are wide");
        own.setValueAttr(rewriter.getZeroAttr(own.getType()));
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto own) {
        Value index = own.getIndices().front();
        own.getIndicesMutable().assign(
            arith::AddIOp::create(rewriter, loc, index, index));
      });
}

static void splitFunction(Operation *function) {
  SmallVector<Operation *> movers;
  function->walk([&](Operation *op) {
    if (llvm::any_of(op->getResultTypes(), isWide) ||
        (isa<vector::StoreOp>(op) && isWide(op->getOperand(0).getType())))
      movers.push_back(op);
    TypeSwitch<Operation *>(op).Case<LLVM::AllocaOp, LLVM::GEPOp>(
        [](auto own) { own.setElemType(split(own.getElemType())); });
  });
  if (movers.empty())
    return;
  function->walk([](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(split(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        result.setType(split(result.getType()));
  });
  llvm::for_each(movers, mend);
}

namespace {
struct SplitWideLanes : cwise::impl::SplitWideLanesPassBase<SplitWideLanes> {
  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([](FunctionOpInterface function) {
      if (function->hasAttr(cwl::kKernelFunctionAttr))
        splitFunction(function);
      return WalkResult::skip();
    });
  }
};
} // namespace
