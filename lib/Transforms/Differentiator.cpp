//===- Differentiator.cpp - Reverse mode over one block -------------------===//

#include "Differentiator.h"
#include "Pullbacks.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::cwise;

bool cwise::isDifferentiable(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isa<ComplexType, FloatType, TensorType>(type) &&
         isa<ComplexType, FloatType>(element) && isElementType(element);
}

SmallVector<Value> Differentiator::emitForward(Block &block,
                                               ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  auto lookup = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value v) { return mapping.lookupOrDefault(v); });
  };
  for (Operation &op : block.without_terminator()) {
    auto call = dyn_cast<func::CallOp>(op);
    auto callee =
        call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
    if (callee && callee.getBody().hasOneBlock() &&
        !llvm::is_contained(callers, callee)) {
      callers.push_back(callee);
      mapping.map(call.getResults(),
                  emitForward(callee.front(), lookup(call.getOperands())));
      callers.pop_back();
    } else {
      steps.push_back({builder.clone(op, mapping), callers});
      markVarying(steps.back().op);
    }
  }
  return lookup(block.getTerminator()->getOperands());
}

/// A value varies if it is computed from a float argument, other than through
/// integers. Once such a value may have been stored, so does whatever is read
/// from memory: a gradient must be refused rather than silently lost.
void Differentiator::markVarying(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return markVaryingTrips(loop);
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

/// A carried value varies if it does so after any number of trips.
void Differentiator::markVaryingTrips(scf::ForOp loop) {
  auto carry = [&](ValueRange sources) {
    for (auto [source, argument, result] :
         llvm::zip(sources, loop.getRegionIterArgs(), loop.getResults()))
      if (varying.contains(source))
        varying.insert_range(ValueRange{argument, result});
  };
  carry(loop.getInits());
  for (std::pair<size_t, bool> before{0, !memoryVaries};
       before != std::pair<size_t, bool>(varying.size(), memoryVaries);) {
    before = {varying.size(), memoryVaries};
    for (Operation &op : loop.getBody()->without_terminator())
      markVarying(&op);
    carry(loop.getYieldedValues());
  }
}

void Differentiator::accumulate(Value value, Value term) {
  if (!term || !varying.contains(value))
    return;
  Value &sum = adjoints[value];
  if (!isa<TensorType>(value.getType())) {
    sum = sum ? ArithBuilder(builder, value.getLoc()).add(sum, term) : term;
    return;
  }
  TensorEmitter emit(builder, value.getLoc());
  if (sum)
    term = emit.create("add", {emit.wrap(sum), emit.wrap(term)}).getValue();
  // A cast would take on trust that a `?` has the term's static size.
  else if (term.getType() != value.getType() &&
           tensor::preservesStaticInformation(value.getType(), term.getType()))
    term = emit.create("copy", {emit.wrap(value), emit.wrap(term)}).getValue();
  sum = castShape(builder, term, value.getType());
}

LogicalResult Differentiator::emitBackward() {
  return success(llvm::all_of(llvm::reverse(steps), [&](const Step &step) {
    return succeeded(emitBackward(step));
  }));
}

LogicalResult Differentiator::emitBackward(const Step &step) {
  Operation *op = step.op;
  if (llvm::none_of(op->getResults(),
                    [&](Value v) { return adjoints.contains(v); }))
    return success();
  if (isa<scf::IfOp, scf::ForOp>(op))
    return pullBackRegions(step);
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

Value Differentiator::getAdjoint(Value value) {
  if (Value adjoint = adjoints.lookup(value))
    return adjoint;
  if (isa<TensorType>(value.getType()))
    return TensorEmitter(builder, value.getLoc()).createZerosLike(value);
  Attribute zero = builder.getZeroAttr(getPartType(value.getType()));
  if (isa<ComplexType>(value.getType()))
    return complex::ConstantOp::create(builder, value.getLoc(), value.getType(),
                                       builder.getArrayAttr({zero, zero}));
  return arith::ConstantOp::create(builder, value.getLoc(),
                                   cast<TypedAttr>(zero));
}
