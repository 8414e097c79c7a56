//===- RowGroup.cpp - Which launches can be one row kernel ----------------===//

#include "RowGroup.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::cwise;

/// These bound the size of a row kernel, and with it the time of the search.
static constexpr int64_t kMaxCost = 512;
static constexpr size_t kMaxInputs = 16;
static constexpr size_t kMaxResults = 32;
/// The most ops from a group's first member to its last, and the most users of
/// a tensor among which members are sought.
static constexpr size_t kMaxSpan = 2048;
static constexpr size_t kMaxUsers = 64;

static SmallVector<Value> dropUnitExtents(ValueRange extents) {
  return llvm::filter_to_vector(
      extents, [](Value extent) { return !isOneInteger(extent); });
}

static bool areEqual(ArrayRef<Value> lhs, ArrayRef<Value> rhs) {
  return llvm::equal(lhs, rhs, [](Value x, Value y) {
    return isEqualConstantIntOrValue(x, y);
  });
}

SmallVector<int64_t> RowGroup::Member::getAxes(OpOperand &operand) const {
  SmallVector<int64_t> axes = cwise::getAxes(launch.getMap(operand));
  for (auto [axis, size] :
       llvm::zip(axes, cast<ShapedType>(operand.get().getType()).getShape()))
    axis = axis == kUnitAxis || size == 1 ? kUnitAxis : loops[axis];
  return axes;
}

const RowGroup::Member *RowGroup::find(Operation *op) const {
  const auto *found = llvm::find_if(
      members, [&](const Member &member) { return member.launch == op; });
  return found == members.end() ? nullptr : found;
}

bool RowGroup::reducesRows(const Member &member, OpOperand &output) const {
  auto buffer = output.get().getDefiningOp<bufferization::AllocTensorOp>();
  SmallVector<int64_t> axes = member.getAxes(output);
  auto all = llvm::maskTrailingOnes<cwl::Loops>(extents.size());
  if (!buffer || cwl::getLoops(member.loops) != all ||
      cwl::getLoops(axes) != (all & ~cwl::getLoops(rowLoops)))
    return false;
  // An axis whose extent might turn out to be 1 would be reduced too.
  SmallVector<OpFoldResult> sizes =
      getMixedValues(buffer.getType().getShape(), buffer.getDynamicSizes(),
                     buffer.getContext());
  return llvm::all_of(llvm::zip(axes, sizes), [&](auto pair) {
    auto [loop, size] = pair;
    return loop == kUnitAxis || isEqualConstantIntOrValue(size, extents[loop]);
  });
}

/// Matches the loops of `launch` with all of the group's, or with those that
/// count the rows.
std::optional<RowGroup::Member> RowGroup::fit(cwl::LaunchOp launch) const {
  Member member{launch, symbols.lookup<cwl::KernelOp>(launch.getKernel()), {}};
  if (launch.getWindows() || launch.getSweep() || launch.getChecks() ||
      launch.getRowLoops() || !member.kernel ||
      llvm::any_of(launch.getUniforms().getTypes(),
                   llvm::IsaPred<ShapedType>) ||
      llvm::any_of(member.kernel.getOps(),
                   [](Operation &op) { return op.getNumRegions() > 0; }))
    return std::nullopt;

  SmallVector<Value> own = dropUnitExtents(launch.getExtents());
  bool isPerRow = own.size() < extents.size();
  auto loops =
      llvm::filter_to_vector(llvm::seq(std::ssize(extents)), [&](int64_t loop) {
        return !isPerRow || !llvm::is_contained(rowLoops, loop);
      });
  if ((isPerRow && member.kernel.reduces()) ||
      !areEqual(own, llvm::map_to_vector(
                         loops, [&](int64_t loop) { return extents[loop]; })))
    return std::nullopt;
  ArrayRef<int64_t> left = loops;
  for (Value extent : launch.getExtents())
    member.loops.push_back(isOneInteger(extent) ? kUnitAxis
                                                : left.consume_front());
  return member;
}

/// Whether `reader` takes, of each other member's result, only what belongs to
/// the current point or its row.
bool RowGroup::readsOwnPoints(const Member &reader) const {
  return llvm::all_of(reader.launch->getOpOperands(), [&](OpOperand &use) {
    const Member *writer = find(use.get().getDefiningOp());
    if (!writer)
      return true;
    auto result = cast<OpResult>(use.get());
    OpOperand &output = *writer->launch.getTiedOpOperand(result);
    return !reader.launch.isDpsInit(&use) &&
           reader.getAxes(use) == writer->getAxes(output) &&
           (!writer->kernel.getReduction(result.getResultNumber()) ||
            reducesRows(*writer, output));
  });
}

/// Whether `op`, or an op inside it, has an operand that passes `test`.
static bool usesAny(Operation *op, function_ref<bool(Operation *)> test) {
  return op
      ->walk([&](Operation *nested) {
        return WalkResult(
            failure(llvm::any_of(nested->getOperands(), [&](Value operand) {
              return test(operand.getDefiningOp());
            })));
      })
      .wasInterrupted();
}

SetVector<Operation *> RowGroup::findDependents() const {
  SetVector<Operation *> dependents;
  for (Operation *op = members.front().launch; op != members.back().launch;
       op = op->getNextNode())
    if (!find(op) && usesAny(op, [&](Operation *producer) {
          return find(producer) || dependents.contains(producer);
        }))
      dependents.insert(op);
  return dependents;
}

/// The row kernel will stand in the last member's place, and the dependents
/// after it.
bool RowGroup::isValid() const {
  int64_t cost = 0;
  size_t results = 0;
  DenseSet<Value> inputs;
  for (const Member &member : members) {
    cost += cwl::estimateCost(member.kernel.getBody());
    results += member.launch.getNumResults();
    for (Value input : member.launch.getInputs())
      if (!find(input.getDefiningOp()))
        inputs.insert(input);
  }
  if (cost > kMaxCost || inputs.size() > kMaxInputs || results > kMaxResults ||
      !llvm::hasNItemsOrLess(members.front().launch->getIterator(),
                             members.back().launch->getIterator(), kMaxSpan))
    return false;

  SetVector<Operation *> dependents = findDependents();
  auto canMove = [](Operation *op) {
    auto launch = dyn_cast<cwl::LaunchOp>(op);
    return launch ? !launch.getChecks() : isMemoryEffectFree(op);
  };
  return llvm::all_of(dependents, canMove) &&
         llvm::all_of(members, [&](const Member &member) {
           return readsOwnPoints(member) &&
                  !usesAny(member.launch, [&](Operation *producer) {
                    return dependents.contains(producer);
                  });
         });
}

bool RowGroup::tryAdding(cwl::LaunchOp launch) {
  std::optional<Member> member = fit(launch);
  if (!member)
    return false;
  auto *place = llvm::partition_point(members, [&](const Member &other) {
    return other.launch->isBeforeInBlock(launch);
  });
  place = members.insert(place, *member);
  if (isValid())
    return true;
  members.erase(place);
  return false;
}

/// The launches that read what a member writes, write what it reads, or read
/// all of the same tensor.
SetVector<Operation *> RowGroup::findNeighbours() const {
  SetVector<Operation *> neighbours;
  auto add = [&](Operation *op) {
    if (isa_and_present<cwl::LaunchOp>(op) && !find(op) &&
        op->getBlock() == members.front().launch->getBlock())
      neighbours.insert(op);
  };
  auto addUsers = [&](Value tensor) {
    if (!tensor.hasNUsesOrMore(kMaxUsers))
      llvm::for_each(tensor.getUsers(), add);
  };
  for (const Member &member : members) {
    llvm::for_each(member.launch.getResults(), addUsers);
    for (OpOperand &input : member.launch.getInputsMutable()) {
      add(input.get().getDefiningOp());
      if (size_t(llvm::popcount(cwl::getLoops(member.getAxes(input)))) ==
          extents.size())
        addUsers(input.get());
    }
  }
  return neighbours;
}

bool RowGroup::usesRowResults() const {
  return llvm::any_of(members, [&](const Member &member) {
    return llvm::any_of(member.launch.getResults(), [&](OpResult result) {
      return member.kernel.getReduction(result.getResultNumber()) &&
             llvm::any_of(result.getUsers(),
                          [&](Operation *user) { return find(user); });
    });
  });
}

std::optional<RowGroup> RowGroup::grow(OpOperand &output,
                                       const SymbolTable &symbols) {
  auto seed = cast<cwl::LaunchOp>(output.getOwner());
  RowGroup group(symbols);
  group.extents = dropUnitExtents(seed.getExtents());
  std::optional<Member> first = group.fit(seed);
  if (!first)
    return std::nullopt;
  SmallVector<int64_t> kept = first->getAxes(output);
  int64_t rank = std::ssize(group.extents);
  for (int64_t loop : llvm::seq(rank))
    if (!llvm::is_contained(kept, loop))
      group.rowLoops.push_back(loop);
  // A reduction of a whole tensor, or down its columns, has no rows that would
  // fit a cache. A kept loop of one trip still makes a row.
  if (group.rowLoops.empty() ||
      group.rowLoops.size() == seed.getExtents().size() ||
      (group.rowLoops.front() == 0 && group.rowLoops.back() != rank - 1))
    return std::nullopt;

  group.members.push_back(*first);
  // A launch that is refused may be taken once those between have joined.
  for (size_t size = 0; size != group.members.size();) {
    size = group.members.size();
    SmallVector<Operation *> neighbours = group.findNeighbours().takeVector();
    llvm::sort(neighbours, std::mem_fn(&Operation::isBeforeInBlock));
    for (Operation *launch : neighbours)
      group.tryAdding(cast<cwl::LaunchOp>(launch));
  }
  return group.usesRowResults() ? std::optional(group) : std::nullopt;
}
