//===- SplitMasks.cpp - Masks, one register at a time ---------------------===//
//
// LLVM splits a long vector of numbers into registers well. But it packs a
// long vector of i1 into bytes, or into one mask register, and unpacks it for
// each use.
//
//===----------------------------------------------------------------------===//

#include "cwise/Emit/Utils.h"
#include "cwise/Target/Cpu/Passes.h"
#include "cwise/Target/CpuArch.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_SPLITMASKSPASS
#include "cwise/Target/Cpu/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static bool isMask(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getElementType().isInteger(1);
}

namespace {
class Splitter {
public:
  Splitter(MLIRContext *context, int64_t lanes)
      : rewriter(context), lanes(lanes) {}

  void visit(Operation *op) {
    if (op->getNumOperands() == 0 || op->getNumResults() != 1)
      return;
    auto type = dyn_cast<VectorType>(op->getOperand(0).getType());
    if (!type || type.getNumElements() <= lanes)
      return;
    rewriter.setInsertionPoint(op);
    if (auto any = dyn_cast<vector::ReductionOp>(op); any && isMask(type))
      shortenReduction(any);
    else if (op->hasTrait<OpTrait::Elementwise>() && !isPacking(op) &&
             (isMask(type) || isMask(op->getResult(0).getType())))
      split(op);
  }

private:
  using Parts = SmallVector<Value, 4>;

  /// Bytes are what LLVM makes of a long mask anyway.
  static bool isPacking(Operation *op) {
    return isa<arith::ExtUIOp>(op) &&
           getElementTypeOrSelf(op->getResult(0)).isInteger(8);
  }

  Parts getParts(Value whole) {
    if (auto known = parts.find(whole); known != parts.end())
      return known->second;
    Parts slices;
    int64_t size = cast<VectorType>(whole.getType()).getNumElements();
    for (int64_t first = 0; first < size; first += lanes)
      slices.push_back(slice(rewriter, whole, first, lanes));
    return slices;
  }

  void split(Operation *op) {
    auto operands = llvm::map_to_vector(op->getOperands(),
                                        [&](Value x) { return getParts(x); });
    Type type = VectorType::get(lanes, getElementTypeOrSelf(op->getResult(0)));
    Parts results;
    for (size_t part : llvm::seq(operands[0].size())) {
      auto own = llvm::map_to_vector(
          operands, [&](const Parts &all) { return all[part]; });
      results.push_back(clone(rewriter, op, type, own)->getResult(0));
    }
    Value whole = concatenate(rewriter, results);
    parts[whole] = results;
    rewriter.replaceOp(op, whole);
  }

  void shortenReduction(vector::ReductionOp op) {
    Parts masks = getParts(op.getVector());
    Value joined = masks[0];
    for (Value mask : llvm::drop_begin(masks))
      joined = vector::makeArithReduction(rewriter, op.getLoc(), op.getKind(),
                                          joined, mask);
    op.getVectorMutable().assign(joined);
  }

  IRRewriter rewriter;
  int64_t lanes;
  DenseMap<Value, Parts> parts;
};

struct SplitMasks : cwise::impl::SplitMasksPassBase<SplitMasks> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuArch> processor = CpuArch::get(arch, getOperation().getLoc());
    if (failed(processor))
      return signalPassFailure();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function->hasAttr(cwl::kKernelFunctionAttr))
        continue;
      unsigned widest = 1;
      function.walk([&](Operation *op) {
        if (isa<arith::CmpFOp, arith::CmpIOp, arith::SelectOp>(op) &&
            isa<VectorType>(op->getOperand(1).getType()))
          widest = std::max(
              widest, getStorageBytes(getElementTypeOrSelf(op->getOperand(1))));
      });
      Splitter splitter(&getContext(), processor->vectorBytes / widest);
      function.walk([&](Operation *op) { splitter.visit(op); });
      function.walk<WalkOrder::PostOrder, ReverseIterator>(
          [](vector::ShuffleOp op) {
            if (op.use_empty())
              op.erase();
          });
    }
  }
};
} // namespace
