//===- OrderVectorOps.cpp - Each vector just before its first use ---------===//

#include "cwise/Kernel/Kernels.h"
#include "cwise/Target/Cpu/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_ORDERVECTOROPSPASS
#include "cwise/Target/Cpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static bool takesPointer(Operation *op) {
  return llvm::any_of(op->getOperandTypes(),
                      llvm::IsaPred<LLVM::LLVMPointerType>);
}

static bool canMove(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      !isa<VectorType>(op->getResult(0).getType()))
    return false;
  // MLIR does not know that the inline math's intrinsics have no effects.
  return isa<LLVM::LoadOp>(op) || isPure(op) ||
         (isa<LLVM::CallIntrinsicOp>(op) && !takesPointer(op));
}

/// A kernel reaches memory only through pointers, so its calls of the math
/// library store nothing.
static bool mayStore(Operation *op) {
  auto check = [](Operation *nested) {
    bool stores = takesPointer(nested) && nested->getNumRegions() == 0 &&
                  !isa<LLVM::LoadOp, LLVM::Prefetch>(nested) && !isPure(nested);
    return stores ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk(check).wasInterrupted();
}

namespace {
struct Movable {
  Operation *op;
  /// The longest chain of movable ops that ends in it.
  int64_t depth;
  size_t position;
  /// It stays before this op, which may overwrite what it loads.
  Operation *limit = nullptr;
};
} // namespace

static SmallVector<Movable> findMovable(Block *block) {
  SmallVector<Movable> found;
  DenseMap<Operation *, int64_t> depths;
  size_t limited = 0;
  for (Operation &op : *block) {
    if (canMove(&op)) {
      int64_t depth = 0;
      for (Value operand : op.getOperands())
        depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
      found.push_back({&op, depths[&op] = depth + 1, found.size()});
    } else if (mayStore(&op) || &op == &block->back()) {
      for (; limited < found.size(); ++limited)
        found[limited].limit = &op;
    }
  }
  return found;
}

/// Deeper ops are placed first. So an op's users are already in their places,
/// and of two operands the one with less to compute ends up nearer their user.
/// Few values then wait in registers, as in Sethi and Ullman's order.
static void orderOps(Block *block) {
  SmallVector<Movable> ops = findMovable(block);
  std::ranges::sort(ops, {}, [](const Movable &movable) {
    return std::pair(-movable.depth, movable.position);
  });
  for (auto [op, depth, position, place] : ops) {
    for (Operation *user : op->getUsers())
      if (Operation *own = block->findAncestorOpInBlock(*user);
          own && own->isBeforeInBlock(place))
        place = own;
    op->moveBefore(place);
  }
}

namespace {
struct OrderVectorOps : cwise::impl::OrderVectorOpsPassBase<OrderVectorOps> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->hasAttr(cwl::kKernelFunctionAttr))
        function.walk(orderOps);
  }
};
} // namespace
