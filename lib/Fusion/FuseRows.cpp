//===- FuseRows.cpp - One row kernel for each group of launches -----------===//

#include "Remarks.h"
#include "RowGroup.h"
#include "cwise/Fusion/Passes.h"
#include "cwise/IR/Views.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_FUSEROWSPASS
#include "cwise/Fusion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;
using Member = RowGroup::Member;

namespace {

class RowKernelBuilder {
public:
  explicit RowKernelBuilder(const RowGroup &group)
      : group(group), rewriter(group.members.back().launch),
        loc(group.members.back().launch.getLoc()) {
    for (const Member &member : group.members) {
      uniforms.insert_range(member.launch.getUniforms());
      for (auto [index, input] :
           llvm::enumerate(member.launch.getInputsMutable()))
        if (!group.find(input.get().getDefiningOp()) &&
            inputs.insert(getRead(member, input)) &&
            member.launch.isIota(int64_t(index)))
          iotas.push_back(std::ssize(inputs) - 1);
      for (OpResult result : member.launch.getResults())
        if (!llvm::all_of(result.getUsers(),
                          [&](Operation *user) { return group.find(user); }))
          results.push_back(result);
    }
  }

  /// The new launch takes over all uses of the members.
  void build(SymbolTable &symbols) {
    cwl::KernelOp kernel = buildKernel();
    symbols.insert(kernel);

    SmallVector<Value> tensors(llvm::make_first_range(inputs)), outputs;
    SmallVector<AffineMap> maps(llvm::make_second_range(inputs));
    for (OpResult result : results) {
      const Member &member = *group.find(result.getOwner());
      OpOperand &output = *member.launch.getTiedOpOperand(result);
      outputs.push_back(output.get());
      maps.push_back(getMap(member.getAxes(output)));
    }
    SetVector<Operation *> dependents = group.findDependents();
    auto launch = cwl::LaunchOp::create(rewriter, loc, kernel.getSymName(),
                                        maps, group.extents, tensors,
                                        uniforms.getArrayRef(), outputs);
    launch.setRowLoops(ArrayRef(group.rowLoops));
    if (!iotas.empty())
      launch.setIotas(ArrayRef(iotas));
    for (Operation *op : llvm::reverse(dependents))
      op->moveAfter(launch);
    for (auto [old, result] : llvm::zip_equal(results, launch.getResults()))
      old.replaceAllUsesWith(result);
  }

private:
  /// A tensor, and the map by which the row kernel indexes it.
  using Read = std::pair<Value, AffineMap>;

  AffineMap getMap(ArrayRef<int64_t> axes) const {
    return getAxisMap(axes, std::ssize(group.extents), loc.getContext());
  }
  Read getRead(const Member &member, OpOperand &input) const {
    return {input.get(), getMap(member.getAxes(input))};
  }

  /// A row's result is stored like any other value.
  cwl::ReductionAttr getReduction(OpResult result) const {
    const Member &member = *group.find(result.getOwner());
    return group.reducesRows(member, *member.launch.getTiedOpOperand(result))
               ? nullptr
               : member.kernel.getReduction(result.getResultNumber());
  }

  cwl::KernelOp buildKernel() {
    OpBuilder builder(loc.getContext());
    auto kernel = cwl::KernelOp::create(
        builder, loc, "cwise_rows",
        llvm::map_to_vector(
            inputs,
            [](const Read &read) { return getElementTypeOrSelf(read.first); }),
        ValueRange(uniforms.getArrayRef()).getTypes(),
        llvm::map_to_vector(
            results, [&](OpResult result) { return getReduction(result); }));
    // It maps the launches' results and uniforms to values of the new body.
    IRMapping scalars;
    scalars.map(uniforms, kernel.getUniformArguments());
    builder.setInsertionPointToEnd(&kernel.getBody().front());
    for (const Member &member : group.members)
      append(builder, member, kernel, scalars);
    cwl::YieldOp::create(builder, loc,
                         llvm::map_to_vector(results, [&](Value result) {
                           return scalars.lookup(result);
                         }));
    // Each member has repeated the cheap work that it needed.
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, kernel);
    return kernel;
  }

  void append(OpBuilder &builder, const Member &member, cwl::KernelOp kernel,
              IRMapping &scalars) const {
    for (auto [input, argument] :
         llvm::zip_equal(member.launch.getInputsMutable(),
                         member.kernel.getInputArguments()))
      scalars.map(argument,
                  group.find(input.get().getDefiningOp())
                      ? scalars.lookup(input.get())
                      : kernel.getBody().getArgument(
                            llvm::find(inputs, getRead(member, input)) -
                            inputs.begin()));
    for (auto [uniform, argument] : llvm::zip_equal(
             member.launch.getUniforms(), member.kernel.getUniformArguments()))
      scalars.map(argument, scalars.lookup(uniform));
    for (Operation &op : member.kernel.getBody().front().without_terminator())
      builder.clone(op, scalars);
    for (auto [result, yielded] : llvm::zip_equal(member.launch.getResults(),
                                                  member.kernel.getYielded())) {
      Value value = scalars.lookup(yielded);
      cwl::ReductionAttr reduction =
          member.kernel.getReduction(result.getResultNumber());
      if (reduction && !getReduction(result))
        value = cwl::ReduceRowOp::create(builder, member.launch.getLoc(),
                                         reduction, value);
      scalars.map(result, value);
    }
  }

  const RowGroup &group;
  IRRewriter rewriter;
  Location loc;
  SetVector<Read> inputs;
  SetVector<Value> uniforms;
  SmallVector<int64_t> iotas;
  /// The members' results that are used outside the group.
  SmallVector<OpResult> results;
};

/// Groups by the first reduction of `launch` that leads to a group.
std::optional<RowGroup> findGroup(cwl::LaunchOp launch,
                                  const SymbolTable &symbols) {
  auto kernel = symbols.lookup<cwl::KernelOp>(launch.getKernel());
  for (auto [index, output] : llvm::enumerate(launch.getOutputsMutable()))
    if (kernel && !launch.getSweep() && kernel.getReduction(index))
      if (std::optional<RowGroup> group = RowGroup::grow(output, symbols))
        return group;
  return std::nullopt;
}

void explainReductions(cwl::LaunchOp launch, const SymbolTable &symbols) {
  auto kernel = symbols.lookup<cwl::KernelOp>(launch.getKernel());
  for (OpResult result : launch.getResults())
    if (kernel && !launch.getSweep() &&
        kernel.getReduction(result.getResultNumber()) &&
        llvm::any_of(result.getUsers(), llvm::IsaPred<cwl::LaunchOp>))
      remarkNotFused(launch.getLoc())
          << "a reduction ends its kernel, unless it and its users fit one "
             "kernel over rows";
}

struct FuseRows : cwise::impl::FuseRowsPassBase<FuseRows> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<cwl::LaunchOp> launches;
    getOperation().walk([&](cwl::LaunchOp launch) {
      if (launch.hasPureTensorSemantics())
        launches.push_back(launch);
    });
    DenseSet<Operation *> erased;
    for (cwl::LaunchOp launch : launches) {
      std::optional<RowGroup> group =
          erased.contains(launch) ? std::nullopt : findGroup(launch, symbols);
      if (!group)
        continue;
      RowKernelBuilder(*group).build(symbols);
      for (const Member &member : llvm::reverse(group->members)) {
        remarkFused(member.launch.getLoc())
            << "a stage of a kernel over whole rows";
        SmallVector<Value> buffers(member.launch.getOutputs());
        erased.insert(member.launch);
        member.launch.erase();
        symbols.erase(member.kernel);
        for (Value buffer : buffers)
          if (Operation *op = buffer.getDefiningOp();
              op && isOpTriviallyDead(op))
            op->erase();
      }
    }
    if (getContext().getRemarkEngine())
      getOperation().walk(
          [&](cwl::LaunchOp launch) { explainReductions(launch, symbols); });
  }
};

} // namespace
