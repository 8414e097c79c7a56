//===- Stages.cpp - A row kernel as a sequence of ordinary kernels --------===//
//
// A row reduction's result is known only once the row has ended. So each level
// of reductions gets a stage over all points. Before each such stage stands one
// over rows, for the work that is the same along a row. The last stages reduce
// across rows, store the outputs of points, and store those of rows. A stage
// that has nothing to do is left out.
//
//===----------------------------------------------------------------------===//

#include "cwise/Kernel/Kernels.h"
#include "mlir/IR/IRMapping.h"

#include <deque>

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::cwl;

/// From this cost on, a value is stored for a later stage, and not computed
/// again. That is the cost of a division.
static constexpr int64_t kStoredCost = 8;
/// From this cost on, what is the same along a row is computed once for each
/// row, and not at each point.
static constexpr int64_t kPerRowCost = 3;

namespace {

/// A stage before it has been made a kernel.
struct Draft {
  struct Output {
    Value value;
    ReductionAttr reduction;
    int64_t slot;
  };

  bool runsPerRow = false, reducesRows = false;
  SetVector<Value> inputs = {};
  /// Each comes after those that it uses.
  SetVector<Operation *> ops = {};
  SmallVector<Output> outputs = {};
};

class Splitter {
public:
  Splitter(KernelOp kernel, LaunchTraits &traits)
      : kernel(kernel), traits(traits) {}

  SmallVector<Stage, 0> split() {
    unsigned levels = findLevels();
    // A deque keeps the addresses of its drafts.
    for (unsigned level : llvm::seq(levels)) {
      drafts.push_back({.runsPerRow = true});
      Draft &draft = drafts.emplace_back(Draft{.reducesRows = true});
      for (auto op : kernel.getOps<ReduceRowOp>())
        if (facts[op.getTerm()].level == level) {
          slots[op] = addTemporary(op.getType(), /*isPerRow=*/true);
          addOutput(draft, {op.getTerm(), op.getReduction(), slots[op]});
        }
    }
    // Stores come after all reads of points, so that they may be in place.
    drafts.push_back({.runsPerRow = true});
    for (Result kind :
         {Result::Reduced, Result::ForEachPoint, Result::ForEachRow}) {
      Draft &draft =
          drafts.emplace_back(Draft{.runsPerRow = kind == Result::ForEachRow});
      for (auto [output, value] : llvm::enumerate(kernel.getYielded()))
        if (classify(output) == kind)
          addOutput(draft,
                    {value, kernel.getReduction(output), getSlot(output)});
    }

    SmallVector<Stage, 0> stages;
    for (const Draft &draft : drafts)
      if (!draft.outputs.empty())
        stages.push_back(build(draft, stages.size()));
    return stages;
  }

private:
  struct Facts {
    /// The longest sequence of row reductions that the value waits for.
    unsigned level = 0;
    bool variesAlongRow = false;
  };

  /// The kinds of the kernel's own outputs.
  enum class Result : uint8_t { Reduced, ForEachPoint, ForEachRow };

  int64_t getSlot(size_t output) {
    return int64_t(kernel.getInputArguments().size() + output);
  }

  Result classify(size_t output) {
    if (kernel.getReduction(output))
      return Result::Reduced;
    return traits.isPerRow(traits.operands[getSlot(output)])
               ? Result::ForEachRow
               : Result::ForEachPoint;
  }

  /// Returns the highest level.
  unsigned findLevels() {
    for (BlockArgument input : kernel.getInputArguments()) {
      slots[input] = input.getArgNumber();
      facts[input] = {0,
                      !traits.isPerRow(traits.operands[input.getArgNumber()])};
    }
    unsigned highest = 0;
    for (Operation &op : kernel.getBody().front().without_terminator()) {
      Facts own;
      for (Value operand : op.getOperands()) {
        own.level = std::max(own.level, facts[operand].level);
        own.variesAlongRow |= facts[operand].variesAlongRow;
      }
      if (isa<ReduceRowOp>(op))
        own = {own.level + 1, false};
      for (Value result : op.getResults())
        facts[result] = own;
      highest = std::max(highest, own.level);
    }
    return highest;
  }

  int64_t addTemporary(Type type, bool isPerRow) {
    traits.temporaries.push_back(type);
    traits.operands.push_back(
        {traits.getAllLoops() & ~(isPerRow ? traits.rowLoops : 0)});
    return std::ssize(traits.operands) - 1;
  }

  void addOutput(Draft &draft, const Draft::Output &output) {
    provide(output.value, draft);
    draft.outputs.push_back(output);
  }

  /// Whether computing `value` in `draft` would cost at least `limit`.
  bool costsAtLeast(Value value, const Draft &draft, int64_t limit) {
    SetVector<Value> pending;
    pending.insert(value);
    for (size_t next = 0; next < pending.size() && limit > 0; ++next) {
      Value part = pending[next];
      Operation *op = part.getDefiningOp();
      if (!op || slots.contains(part) || draft.ops.contains(op) ||
          facts[part].variesAlongRow != facts[value].variesAlongRow)
        continue;
      limit -= estimateCost(op);
      pending.insert_range(op->getOperands());
    }
    return limit <= 0;
  }

  /// Has an earlier stage store `value` for `draft`, if that is cheaper.
  void storeIfCostly(Value value, Draft &draft) {
    bool isPerRow = !facts[value].variesAlongRow;
    bool isHoisted = isPerRow && !draft.runsPerRow;
    if (!getArrayElement(value.getType()) ||
        (!isHoisted && !firstStages.contains(value)) ||
        !costsAtLeast(value, draft, isHoisted ? kPerRowCost : kStoredCost))
      return;
    Draft *storer = firstStages.lookup(value);
    if (!storer)
      storer = &*llvm::find_if(llvm::reverse(drafts),
                               std::mem_fn(&Draft::runsPerRow));
    provide(value, *storer);
    slots[value] = addTemporary(value.getType(), isPerRow);
    storer->outputs.push_back({value, nullptr, slots[value]});
  }

  /// Makes `value` available in `draft`.
  void provide(Value value, Draft &draft) {
    Operation *op = value.getDefiningOp();
    if (op && draft.ops.contains(op))
      return;
    if (op && !slots.contains(value))
      storeIfCostly(value, draft);
    if (slots.contains(value))
      draft.inputs.insert(value);
    if (!op || slots.contains(value))
      return;
    for (Value operand : op->getOperands())
      provide(operand, draft);
    draft.ops.insert(op);
    if (draft.runsPerRow != facts[value].variesAlongRow)
      firstStages.try_emplace(value, &draft);
  }

  Stage build(const Draft &draft, size_t number) {
    OpBuilder builder(kernel);
    auto stage = KernelOp::create(
        builder, kernel.getLoc(),
        (kernel.getSymName() + "_stage" + Twine(number)).str(),
        ValueRange(draft.inputs.getArrayRef()).getTypes(),
        ValueRange(kernel.getUniformArguments()).getTypes(),
        llvm::map_to_vector(draft.outputs, [](const Draft::Output &output) {
          return output.reduction;
        }));
    IRMapping mapping;
    mapping.map(draft.inputs, stage.getInputArguments());
    mapping.map(kernel.getUniformArguments(), stage.getUniformArguments());
    builder.setInsertionPointToEnd(&stage.getBody().front());
    for (Operation *op : draft.ops)
      builder.clone(*op, mapping);
    YieldOp::create(
        builder, kernel.getLoc(),
        llvm::map_to_vector(draft.outputs, [&](const Draft::Output &output) {
          return mapping.lookup(output.value);
        }));

    LaunchTraits own(traits.rank);
    own.rowLoops = traits.rowLoops;
    own.runsPerRow = draft.runsPerRow;
    own.reducesRows = draft.reducesRows;
    for (Value input : draft.inputs)
      own.slots.push_back(slots.at(input));
    for (const Draft::Output &output : draft.outputs)
      own.slots.push_back(output.slot);
    for (int64_t slot : own.slots)
      own.operands.push_back(traits.operands[slot]);
    return {stage, own};
  }

  KernelOp kernel;
  LaunchTraits &traits;
  DenseMap<Value, Facts> facts;
  /// The values that a stage can load, and from where.
  DenseMap<Value, int64_t> slots;
  /// The first stage that computes a value, once for each of its elements.
  DenseMap<Value, Draft *> firstStages;
  std::deque<Draft> drafts;
};

} // namespace

SmallVector<Stage, 0> cwl::splitIntoStages(KernelOp kernel,
                                           LaunchTraits &traits) {
  return Splitter(kernel, traits).split();
}
