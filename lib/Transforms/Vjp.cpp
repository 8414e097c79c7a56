//===- Vjp.cpp - Reverse-mode differentiation of whole functions ----------===//

#include "Differentiator.h"
#include "cwise/IR/Dialect.h"
#include "cwise/Transforms/Passes.h"
#include "cwise/Transforms/TensorEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_VJPPASS
#include "cwise/Transforms/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static FunctionType getVjpType(func::FuncOp primal) {
  SmallVector<Type> inputs(primal.getArgumentTypes());
  llvm::append_range(inputs, llvm::make_filter_range(primal.getResultTypes(),
                                                     isDifferentiable));
  return FunctionType::get(
      primal.getContext(), inputs,
      llvm::filter_to_vector(primal.getArgumentTypes(), isDifferentiable));
}

/// The pairwise copy checks the cotangent's shape, and reads no result.
static Value checkCotangent(OpBuilder &builder, Value result, Value cotangent) {
  if (!isa<TensorType>(result.getType()))
    return cotangent;
  TensorEmitter emit(
      builder, NameLoc::get(builder.getStringAttr(
                                "the cotangent must have this result's shape"),
                            result.getLoc()));
  return emit.create("copy", {emit.wrap(result), emit.wrap(cotangent)})
      .getValue();
}

static LogicalResult addVjp(func::FuncOp primal, SymbolTable &symbols) {
  std::string name = (primal.getName() + "_vjp").str();
  if (symbols.lookup(name))
    return emitError(primal.getLoc())
           << "cannot add @" << name << ": the name is taken";
  if (!primal.getBody().hasOneBlock())
    return emitError(primal.getLoc())
           << "cannot differentiate @" << primal.getName() << ", which has "
           << (primal.isExternal() ? "no body" : "several blocks");

  auto vjp = func::FuncOp::create(primal.getLoc(), name, getVjpType(primal));
  symbols.insert(vjp, std::next(primal->getIterator()));
  Block *block = vjp.addEntryBlock();
  auto builder = OpBuilder::atBlockEnd(block);

  ValueRange arguments =
      block->getArguments().take_front(primal.getNumArguments());
  ValueRange cotangents = block->getArguments().drop_front(arguments.size());
  auto variables = llvm::filter_to_vector(
      arguments, [](Value x) { return isDifferentiable(x.getType()); });
  Differentiator differentiator(builder, symbols, variables, primal);
  for (Value result : differentiator.emitForward(primal.front(), arguments))
    if (isDifferentiable(result.getType())) {
      differentiator.accumulate(
          result, checkCotangent(builder, result, cotangents.front()));
      cotangents = cotangents.drop_front();
    }
  if (failed(differentiator.emitBackward()))
    return failure();

  func::ReturnOp::create(builder, primal.getLoc(),
                         llvm::map_to_vector(variables, [&](Value x) {
                           return differentiator.getAdjoint(x);
                         }));
  block->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  return success();
}

namespace {
struct Vjp : cwise::impl::VjpPassBase<Vjp> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerLinalgViewModels(registry);
  }

  void runOnOperation() override {
    if (failed(checkLimits(getOperation())))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    auto functions = llvm::filter_to_vector(
        getOperation().getOps<func::FuncOp>(), [&](func::FuncOp f) {
          return entry.empty() ? f.isPublic() && !isDone(f, symbols)
                               : f.getName() == entry;
        });
    if (functions.empty() && !entry.empty()) {
      emitError(getOperation().getLoc()) << "there is no function @" << entry;
      return signalPassFailure();
    }
    for (func::FuncOp function : functions)
      if (failed(addVjp(function, symbols)))
        return signalPassFailure();
  }

  /// So that running the pass again differentiates what it added.
  static bool isDone(func::FuncOp function, SymbolTable &symbols) {
    auto vjp =
        symbols.lookup<func::FuncOp>((function.getName() + "_vjp").str());
    return vjp && vjp.isPublic() &&
           vjp.getFunctionType() == getVjpType(function);
  }
};
} // namespace
