//===- StablehloToCwise.cpp - StableHLO and CHLO as cwise ops -------------===//

#include "Reader.h"
#include "cwise/IR/Dialect.h"
#include "cwise/IR/ElementTypes.h"
#include "cwise/IR/Views.h"
#include "cwise/Import/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_STABLEHLOTOCWISEPASS
#include "cwise/Import/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

const Rules &stablehlo::getRules() {
  static const Rules kRules = [] {
    Rules rules;
    addControlFlowRules(rules);
    addElementwiseRules(rules);
    addIndexingRules(rules);
    addMovementRules(rules);
    addReductionRules(rules);
    return rules;
  }();
  return kRules;
}

static bool isStablehlo(Operation *op) {
  return llvm::is_contained({"chlo", "stablehlo"},
                            op->getName().getDialectNamespace());
}

/// Whether the op's regions run as they are. Those of other ops are only
/// matched.
static bool runsRegions(Operation *op) {
  return llvm::is_contained({"case", "if", "while"},
                            op->getName().stripDialect());
}

static LogicalResult checkTypes(Operation *op) {
  for (Type type : llvm::concat<Type>(llvm::to_vector(op->getOperandTypes()),
                                      llvm::to_vector(op->getResultTypes()))) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || tensor.getEncoding() || tensor.getRank() > kMaxRank ||
        !isElementType(tensor.getElementType()))
      return op->emitOpError()
             << "has the type " << type << ", which cwise lacks";
  }
  return success();
}

static LogicalResult convert(Operation *op) {
  Rules::Rule rule = getRules().lookup(op->getName().getStringRef());
  if (!rule)
    return op->emitOpError() << "has no counterpart in cwise";
  if (failed(checkTypes(op)))
    return failure();
  OpBuilder builder(op);
  Operation *before = op->getPrevNode();
  Reader in(op, builder);
  Results results = rule(in);
  if (!in.expect(results.size() == op->getNumResults(),
                 "has a wrong number of results"))
    return failure();
  // The verifiers of the new ops stand in for StableHLO's.
  for (Operation *made = op->getPrevNode(); made != before;
       made = made->getPrevNode())
    if (made->getNumRegions() == 0 && failed(verify(made, false)))
      return failure();
  for (auto [result, written] : llvm::zip(results, op->getResultTypes())) {
    if (!tensor::CastOp::areCastCompatible(result.getType(), written))
      return op->emitOpError() << "has the result type " << written
                               << ", but computes " << result.getType();
    result = castShape(builder, result, written);
  }
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
}

namespace {
struct StablehloToCwise
    : cwise::impl::StablehloToCwisePassBase<StablehloToCwise> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isStablehlo(op))
        return WalkResult::advance();
      if (op->getName().stripDialect() != "return" ||
          !runsRegions(op->getParentOp()))
        ops.push_back(op);
      return runsRegions(op) ? WalkResult::advance() : WalkResult::skip();
    });
    // A custom call reads the body of its function, which must not have
    // changed.
    llvm::SmallPtrSet<Operation *, 4> bodies;
    for (Operation *op : ops)
      if (func::FuncOp body = findCalledBody(op))
        bodies.insert(body);
    for (bool isInBody : {false, true})
      for (Operation *&op : ops)
        if (op && bodies.contains(op->getParentOp()) == isInBody &&
            failed(convert(std::exchange(op, nullptr))))
          return signalPassFailure();
    // Reading constant indices leaves many ops without a use.
    if (!ops.empty())
      getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
          [](Operation *op) {
            if (isOpTriviallyDead(op))
              op->erase();
          });
  }
};
} // namespace
