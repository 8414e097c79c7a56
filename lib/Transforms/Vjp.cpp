//===- Vjp.cpp - Reverse-mode differentiation of whole functions ----------===//

#include "Pullbacks.h"
#include "cwise/IR/Dialect.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/Views.h"
#include "cwise/Transforms/Passes.h"
#include "cwise/Transforms/TensorEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_VJPPASS
#include "cwise/Transforms/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

static bool isFloat(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isa<FloatType, TensorType>(type) && isa<FloatType>(element) &&
         isElementType(element);
}

static FunctionType getVjpType(func::FuncOp primal) {
  SmallVector<Type> inputs(primal.getArgumentTypes());
  llvm::append_range(inputs,
                     llvm::make_filter_range(primal.getResultTypes(), isFloat));
  return FunctionType::get(
      primal.getContext(), inputs,
      llvm::filter_to_vector(primal.getArgumentTypes(), isFloat));
}

namespace {
class Differentiator {
public:
  Differentiator(func::FuncOp primal, SymbolTable &symbols)
      : builder(primal.getContext()), primal(primal), symbols(symbols) {}

  LogicalResult run() {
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
    builder.setInsertionPointToEnd(block);

    ValueRange arguments =
        block->getArguments().take_front(primal.getNumArguments());
    auto variables = llvm::filter_to_vector(
        arguments, [](Value x) { return isFloat(x.getType()); });
    varying.insert_range(variables);
    SmallVector<Value> results = emitForward(primal, arguments);
    auto forward =
        llvm::map_to_vector(*block, [](Operation &op) { return &op; });

    ValueRange cotangents = block->getArguments().drop_front(arguments.size());
    for (Value result : results)
      if (isFloat(result.getType())) {
        seed(result, cotangents.front());
        cotangents = cotangents.drop_front();
      }
    for (Operation *op : llvm::reverse(forward))
      if (failed(emitBackward(op)))
        return failure();

    func::ReturnOp::create(
        builder, primal.getLoc(),
        llvm::map_to_vector(variables, [&](Value x) { return getAdjoint(x); }));
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (isOpTriviallyDead(&op))
        op.erase();
    return success();
  }

private:
  /// Copies the body of `function`, with its callees' in turn.
  SmallVector<Value> emitForward(func::FuncOp function, ValueRange arguments) {
    callers.push_back(function);
    IRMapping mapping;
    mapping.map(function.getArguments(), arguments);
    auto lookup = [&](ValueRange values) {
      return llvm::map_to_vector(values,
                                 [&](Value v) { return mapping.lookup(v); });
    };
    for (Operation &op : function.front().without_terminator()) {
      auto call = dyn_cast<func::CallOp>(op);
      auto callee =
          call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
      if (callee && callee.getBody().hasOneBlock() &&
          !llvm::is_contained(callers, callee))
        mapping.map(call.getResults(),
                    emitForward(callee, lookup(call.getOperands())));
      else
        markVarying(builder.clone(op, mapping));
    }
    callers.pop_back();
    return lookup(function.front().getTerminator()->getOperands());
  }

  /// A value varies if it is computed from a float argument, other than through
  /// integers. Once such a value may have been stored, so does whatever is read
  /// from memory: a gradient must be refused rather than silently lost.
  void markVarying(Operation *op) {
    bool touchesMemory = !isMemoryEffectFree(op);
    bool varies = touchesMemory && memoryVaries;
    op->walk([&](Operation *nested) {
      varies |= llvm::any_of(nested->getOperands(),
                             [&](Value v) { return varying.contains(v); });
    });
    memoryVaries |= varies && touchesMemory;
    for (Value result : op->getResults())
      if (varies && !getElementTypeOrSelf(result).isIntOrIndex())
        varying.insert(result);
  }

  void seed(Value result, Value cotangent) {
    if (isa<TensorType>(result.getType())) {
      // The pairwise copy checks the cotangent's shape, and reads no result.
      TensorEmitter emit(
          builder,
          NameLoc::get(builder.getStringAttr(
                           "the cotangent must have this result's shape"),
                       result.getLoc()));
      cotangent = emit.create("copy", {emit.wrap(result), emit.wrap(cotangent)})
                      .getValue();
    }
    accumulate(result, cotangent);
  }

  void accumulate(Value value, Value term) {
    if (!term || !varying.contains(value))
      return;
    Value &sum = adjoints[value];
    if (!isa<TensorType>(value.getType())) {
      sum = sum ? arith::AddFOp::create(builder, value.getLoc(), sum, term)
                : term;
      return;
    }
    TensorEmitter emit(builder, value.getLoc());
    if (sum)
      term = emit.create("add", {emit.wrap(sum), emit.wrap(term)}).getValue();
    // A cast would take on trust that a `?` has the term's static size.
    else if (term.getType() != value.getType() &&
             tensor::preservesStaticInformation(value.getType(),
                                                term.getType()))
      term =
          emit.create("copy", {emit.wrap(value), emit.wrap(term)}).getValue();
    sum = castShape(builder, term, value.getType());
  }

  LogicalResult emitBackward(Operation *op) {
    if (llvm::none_of(op->getResults(),
                      [&](Value v) { return adjoints.contains(v); }))
      return success();
    if (op->getNumResults() != 1)
      return reportNoDerivative(op);
    FailureOr<SmallVector<Value>> terms =
        pullBack(builder, op, adjoints.at(op->getResult(0)),
                 [&](Value v) { return varying.contains(v); });
    if (failed(terms))
      return failure();
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op->getRegions(), captured);
    SmallVector<Value> used(op->getOperands());
    llvm::append_range(used, captured);
    for (auto [operand, term] : llvm::zip(used, *terms))
      accumulate(operand, term);
    return success();
  }

  Value getAdjoint(Value argument) {
    if (Value adjoint = adjoints.lookup(argument))
      return adjoint;
    Type type = argument.getType();
    if (!isa<TensorType>(type))
      return arith::ConstantOp::create(builder, argument.getLoc(),
                                       builder.getZeroAttr(type));
    TensorEmitter emit(builder, argument.getLoc());
    return emit.stretch(emit.wrap(argument).like(0), argument).getValue();
  }

  OpBuilder builder;
  func::FuncOp primal;
  SymbolTable &symbols;
  SmallVector<func::FuncOp> callers;
  DenseSet<Value> varying;
  bool memoryVaries = false;
  DenseMap<Value, Value> adjoints;
};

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
      if (failed(Differentiator(function, symbols).run()))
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
