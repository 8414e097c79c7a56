//===- ControlFlow.cpp - StableHLO's loops, branches and calls ------------===//

#include "Reader.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

static bool hasSignature(Region &region, TypeRange inputs, TypeRange results) {
  if (!region.hasOneBlock() || region.front().empty())
    return false;
  Operation &last = region.front().back();
  return TypeRange(region.getArgumentTypes()) == inputs &&
         last.getName().getStringRef() == "stablehlo.return" &&
         TypeRange(last.getOperandTypes()) == results;
}

/// Moves the ops of `region` to the builder's block, and returns its results.
static Results inlineBody(OpBuilder &builder, Region &region,
                          ValueRange arguments) {
  Block &body = region.front();
  for (auto [old, argument] : llvm::zip_equal(body.getArguments(), arguments))
    old.replaceAllUsesWith(argument);
  Results results(body.back().getOperands());
  body.back().erase();
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), body.getOperations());
  return results;
}

static Value extract(Reader &in, Value tensor) {
  return tensor::ExtractOp::create(in.builder, in.loc, tensor, ValueRange());
}

static Type getPredicateType(Reader &in) {
  return RankedTensorType::get({}, in.builder.getI1Type());
}

static Results importWhile(Reader &in) {
  TypeRange types = in.op->getResultTypes();
  if (!in.expect(
          in.op->getNumRegions() == 2 &&
              TypeRange(in.op->getOperandTypes()) == types &&
              hasSignature(in.op->getRegion(0), types, getPredicateType(in)) &&
              hasSignature(in.op->getRegion(1), types, types),
          "needs a condition and a body that fit its operands and results"))
    return {};

  // Counters are carried as scalars, so that they need no launch.
  auto isCounter = llvm::map_to_vector(in.operands, [](Value initial) {
    return getRank(initial) == 0 &&
           getElementTypeOrSelf(initial).isSignlessInteger() &&
           matchPattern(initial, m_Constant());
  });
  auto toCarried = [&](Results values) {
    for (auto [value, isScalar] : llvm::zip(values, isCounter))
      value = isScalar ? extract(in, value) : value;
    return values;
  };
  auto toTensors = [&](ValueRange carried) {
    Results values(carried);
    for (auto [value, type] : llvm::zip(values, types))
      if (value.getType() != type)
        value = tensor::FromElementsOp::create(in.builder, in.loc, type, value);
    return values;
  };
  Results initial = toCarried(in.operands);
  auto loop = scf::WhileOp::create(
      in.builder, in.loc, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &builder, Location loc, ValueRange carried) {
        Results goesOn =
            inlineBody(builder, in.op->getRegion(0), toTensors(carried));
        scf::ConditionOp::create(builder, loc, extract(in, goesOn[0]), carried);
      },
      [&](OpBuilder &builder, Location loc, ValueRange carried) {
        scf::YieldOp::create(builder, loc,
                             toCarried(inlineBody(builder, in.op->getRegion(1),
                                                  toTensors(carried))));
      });
  return toTensors(loop.getResults());
}

/// Runs the first region whose test holds, or else the last.
static Results importBranches(Reader &in, function_ref<Value(int64_t)> test) {
  TypeRange types = in.op->getResultTypes();
  MutableArrayRef<Region> regions = in.op->getRegions();
  auto fits = [&](Region &region) { return hasSignature(region, {}, types); };
  if (!in.expect(!regions.empty() && llvm::all_of(regions, fits),
                 "needs branches that return the types of its results"))
    return {};
  if (regions.size() == 1)
    return inlineBody(in.builder, regions.front(), {});

  OpBuilder::InsertionGuard guard(in.builder);
  auto yield = [&](ValueRange values) {
    scf::YieldOp::create(in.builder, in.loc, values);
  };
  scf::IfOp outermost;
  for (auto [index, region] : llvm::enumerate(regions.drop_back())) {
    auto branch =
        scf::IfOp::create(in.builder, in.loc, types, test(int64_t(index)),
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    if (outermost)
      yield(branch.getResults());
    else
      outermost = branch;
    in.builder.setInsertionPointToEnd(branch.thenBlock());
    yield(inlineBody(in.builder, region, {}));
    in.builder.setInsertionPointToEnd(branch.elseBlock());
  }
  yield(inlineBody(in.builder, regions.back(), {}));
  return outermost.getResults();
}

static bool hasOnePredicate(Reader &in) {
  return in.expect(!in.operands.empty() &&
                       in.operands[0].getType() == getPredicateType(in),
                   "needs a tensor<i1> as its first operand");
}

static Results importIf(Reader &in) {
  if (!hasOnePredicate(in) ||
      !in.expect(in.op->getNumRegions() == 2, "needs two branches"))
    return {};
  return importBranches(in,
                        [&](int64_t) { return extract(in, in.operands[0]); });
}

static Results importCase(Reader &in) {
  if (!in.expect(in.operands.size() == 1, "needs one index"))
    return {};
  Value chosen = in.getValue(in.readIndex(in.operands[0]));
  return importBranches(in, [&](int64_t index) -> Value {
    return arith::CmpIOp::create(in.builder, in.loc, arith::CmpIPredicate::eq,
                                 chosen, in.getValue(in.getIndex(index)));
  });
}

static Results importComposite(Reader &in) {
  auto callee = in.op->getAttrOfType<FlatSymbolRefAttr>("decomposition");
  if (!in.expect(bool(callee), "needs a 'decomposition'"))
    return {};
  return func::CallOp::create(in.builder, in.loc, callee,
                              in.op->getResultTypes(), in.operands)
      .getResults();
}

/// An assertion cannot show the values of fields such as `{0}`.
static std::string hideFields(StringRef message) {
  std::string text = message.str();
  for (llvm::Regex field("\\{[0-9]+}"); field.match(text);)
    text = field.sub("?", text);
  return text;
}

static Results importCustomCall(Reader &in) {
  auto getText = [&](StringRef name) {
    auto text = in.op->getAttrOfType<StringAttr>(name);
    return text ? text.getValue() : "";
  };
  StringRef target = getText("call_target_name");
  if (target == "Sharding")
    return in.operands;
  if (target == "stablehlo.dynamic_reduce_window")
    return {importDynamicWindow(in)};
  if (in.expect(target == "shape_assertion",
                "calls '" + target + "', which cwise cannot import") &&
      hasOnePredicate(in))
    cf::AssertOp::create(in.builder, in.loc, extract(in, in.operands[0]),
                         hideFields(getText("error_message")));
  return {};
}

void stablehlo::addControlFlowRules(Rules &rules) {
  rules.add("stablehlo.case", importCase);
  rules.add("stablehlo.composite", importComposite);
  rules.add("stablehlo.custom_call", importCustomCall);
  rules.add("stablehlo.if", importIf);
  rules.add("stablehlo.optimization_barrier",
            [](Reader &in) { return in.operands; });
  rules.add("stablehlo.while", importWhile);
}
