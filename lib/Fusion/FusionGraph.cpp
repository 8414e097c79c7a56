//===- FusionGraph.cpp - Which maps of a block run together ---------------===//
//
// Maps are visited from last to first, so that all users of a map have been
// placed before it is decided on. The time is linear in the block.
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "Remarks.h"
#include "cwise/IR/Extents.h"

using namespace mlir;
using namespace mlir::cwise;

/// From this cost on, work that is certain to be stretched gets its own launch.
static constexpr int64_t kHoistCost = 8;
/// From this cost on, work is not repeated by several groups, and is worth
/// emitting twice if it may be stretched.
static constexpr int64_t kCostly = 32;
static constexpr size_t kMaxRecomputations = 4;
/// More streams than this defeat prefetchers and exhaust registers.
static constexpr size_t kMaxOutputs = 8;
/// LLVM's time grows faster than a kernel, and a larger one would gain nothing.
static constexpr int64_t kMaxGroupCost = 512;
static constexpr size_t kMaxInputs = 32;
static constexpr size_t kGroupsSearched = 32;
/// Stands for every loop of a map. With all bits set, it is not empty even for
/// a map of rank 0, whose windows must still be kept from a consumer.
static constexpr cwl::Loops kAllLoops = ~cwl::Loops(0);

Operation *cwise::findConsumer(Value result) {
  if (!result.hasOneUse())
    return nullptr;
  Operation *user = *result.user_begin();
  auto sweep = dyn_cast<cwl::SweepOp>(user);
  return isa<cwl::ReduceOp>(user) || (sweep && sweep.getDest() != result)
             ? user
             : nullptr;
}

std::optional<AffineMap> cwise::getIndexMapOfView(Operation *op) {
  if (auto stretch = dyn_cast_if_present<cwl::StretchOp>(op))
    return AffineMap::getMultiDimIdentityMap(stretch.getType().getRank(),
                                             op->getContext());
  auto view = dyn_cast_if_present<ViewOp>(op);
  return view && view.isMetadataOnly() ? view.getSourceIndexMap()
                                       : std::nullopt;
}

SmallVector<Operation *> cwise::collectViews(Value tensor) {
  SmallVector<Operation *> views;
  SmallVector<Value> pending{tensor};
  while (!pending.empty())
    for (Operation *user : pending.pop_back_val().getUsers())
      if (user->getBlock() == tensor.getParentBlock() &&
          getIndexMapOfView(user)) {
        views.push_back(user);
        pending.push_back(user->getResult(0));
      }
  return views;
}

/// An axis whose extent is statically 1 needs no loop. Clearing its loop lets
/// equal reads compare equal.
static void pinUnitAxes(Read &read) {
  for (auto [axis, size] : llvm::zip(
           read.indexing, cast<ShapedType>(read.tensor.getType()).getShape())) {
    if (size == 1 || axis.loop == kUnitAxis)
      axis = {kUnitAxis, false};
    axis.mayStretch &= ShapedType::isDynamic(size);
  }
}

/// Reads `tensor`, whose `axes` are some of those that `outer` indexes.
static Read compose(Value tensor, ArrayRef<int64_t> axes,
                    const Indexing &outer) {
  Read read{tensor, {}};
  for (int64_t axis : axes)
    read.indexing.push_back(axis == kUnitAxis ? AxisIndexing{kUnitAxis, false}
                                              : outer[axis]);
  pinUnitAxes(read);
  return read;
}

Read Node::read(unsigned index, const Indexing &indexing) const {
  MapInput input = getMapInput(map, index);
  Read read = compose(input.tensor, input.axes, indexing);
  while (std::optional<AffineMap> indexMap =
             getIndexMapOfView(read.tensor.getDefiningOp())) {
    Operation *view = read.tensor.getDefiningOp();
    if (auto stretch = dyn_cast<cwl::StretchOp>(view))
      for (int64_t axis : stretch.getAxes())
        read.indexing[axis].mayStretch = true;
    read = compose(view->getOperand(0), getAxes(*indexMap), read.indexing);
  }
  return read;
}

SmallVector<unsigned> Node::getUsedInputs() const {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(map.getInputs().size()), [&](unsigned input) {
        return !map.getBody()->getArgument(input).use_empty();
      });
}

Indexing Node::getIdentity() const {
  Read read{map.getResult(0), {}};
  for (int64_t loop : llvm::seq(std::ssize(sizes)))
    read.indexing.push_back({loop, false});
  pinUnitAxes(read);
  return read.indexing;
}

Value Node::getValue() const {
  return consumer ? consumer->getResult(0) : map.getResult(0);
}

cwl::Loops Node::getWindowlessLoops() const {
  if (!consumer)
    return 0;
  auto reduce = dyn_cast<cwl::ReduceOp>(consumer);
  auto like = reduce ? reduce.getLike().getDefiningOp<tensor::EmptyOp>()
                     : tensor::EmptyOp();
  if (!like)
    return kAllLoops;
  cwl::Loops kept = 0;
  for (auto [loop, size] :
       llvm::zip_equal(getAxes(reduce.getMap()), like.getMixedSizes()))
    if (loop != kUnitAxis && size == sizes[loop])
      kept |= cwl::getLoops(loop);
  // A reduction of the innermost loop gains more from a row kernel, which takes
  // no window.
  bool keepsInnermost = kept != 0 && kept >> (sizes.size() - 1);
  return keepsInnermost ? ~kept : kAllLoops;
}

/// A window along no loop counts as one along all, so that it joins no
/// consumer.
static cwl::Loops toLoops(AxisIndexing axis) {
  return axis.loop == kUnitAxis ? kAllLoops : cwl::getLoops(axis.loop);
}

cwl::Loops Node::mapWindowLoops(const Indexing &indexing) const {
  if (windowLoops == kAllLoops)
    return kAllLoops;
  cwl::Loops loops = 0;
  for (auto [own, axis] : llvm::enumerate(indexing))
    loops |= windowLoops >> own & 1 ? toLoops(axis) : 0;
  return loops;
}

/// The loops of the windows through which `read` sees its memory.
static cwl::Loops findWindowLoops(const Read &read) {
  cwl::Loops loops = 0;
  for (Operation *op = read.tensor.getDefiningOp();
       isa_and_present<cwl::StretchOp, cwl::WindowOp>(op);
       op = op->getOperand(0).getDefiningOp())
    if (auto window = dyn_cast<cwl::WindowOp>(op))
      loops |= toLoops(read.indexing[window.getAxis()]);
  return loops;
}

bool Group::isFull() const {
  return cost >= kMaxGroupCost || inputs.size() >= kMaxInputs;
}

void Group::add(const Node &node, const Indexing &indexing) {
  cost += cwl::estimateCost(node.map.getRegion());
  inputs.erase(node.getValue());
  hasConsumer |= node.consumer != nullptr;
  windowlessLoops |= node.getWindowlessLoops();
  windowLoops |= node.mapWindowLoops(indexing);
  for (unsigned input : node.getUsedInputs())
    inputs.insert(node.read(input, node.getIdentity()).tensor);
}

/// Whether `consumer` repeats the elements that it reads by `indexing`.
static Stretch classify(const Indexing &indexing, const Node &consumer) {
  for (AxisIndexing own : consumer.getIdentity())
    if (own.loop != kUnitAxis &&
        llvm::none_of(indexing,
                      [&](AxisIndexing axis) { return axis.loop == own.loop; }))
      return Stretch::Yes;
  return llvm::any_of(indexing,
                      [](AxisIndexing axis) { return axis.mayStretch; })
             ? Stretch::Maybe
             : Stretch::No;
}

static bool isWorthHoisting(const Node &node, Stretch stretch) {
  return (stretch == Stretch::Yes && node.cost >= kHoistCost) ||
         (stretch == Stretch::Maybe && node.cost >= kCostly);
}

/// Only the terms of a sweep can have several results before fusion.
static bool isNode(Operation *op) {
  return asMap(op) &&
         (op->getNumResults() == 1 ||
          isa_and_present<cwl::SweepOp>(findConsumer(op->getResult(0))));
}

struct FusionGraph::Use {
  Group *group;
  Indexing indexing;
  /// What the direct user does with it.
  Stretch stretch;
  /// The conditional map on whose behalf it is read, if any.
  Node *owner;
};

void FusionGraph::estimateCosts() {
  for (Node &node : nodes) {
    node.cost = cwl::estimateCost(node.map.getRegion());
    SmallPtrSet<Node *, 4> counted;
    for (unsigned input : node.getUsedInputs()) {
      Read read = node.read(input, node.getIdentity());
      Node *producer = lookup(read.tensor);
      node.windowLoops |= findWindowLoops(read);
      if (producer && producer->windowLoops != 0 && !producer->consumer &&
          !findFirstOutsideUser(*producer))
        node.windowLoops |= producer->mapWindowLoops(read.indexing);
      if (producer && !producer->consumer && counted.insert(producer).second &&
          !isWorthHoisting(*producer, classify(read.indexing, node)))
        node.cost += producer->cost;
    }
    node.cost = std::min(node.cost, kCostly);
    // The maps before it will be stored instead.
    node.windowLoops &= ~node.getWindowlessLoops();
  }
}

Operation *FusionGraph::findFirstOutsideUser(Node &node) const {
  SmallVector<Operation *> holders = collectViews(node.getValue());
  holders.push_back(node.getValue().getDefiningOp());
  SmallPtrSet<Operation *, 8> isHolder(holders.begin(), holders.end());
  Operation *first = nullptr;
  for (Operation *holder : holders)
    for (Operation *user : holder->getUsers()) {
      if (isHolder.contains(user) ||
          (user->getBlock() == &block && isNode(user)))
        continue;
      Operation *local = block.findAncestorOpInBlock(*user);
      local = local ? local : block.getTerminator();
      if (!first || local->isBeforeInBlock(first))
        first = local;
    }
  return first;
}

Group &FusionGraph::chooseGroup(Node &node, ArrayRef<Use> uses,
                                Operation *firstOutsideUser) {
  auto canJoin = [&](Group &group) {
    Node &last = *group.outputs.front();
    if (isa_and_present<cwl::SweepOp>(node.consumer) ||
        isa_and_present<cwl::SweepOp>(last.consumer) ||
        (node.getWindowlessLoops() & group.windowLoops) ||
        (node.windowLoops & group.windowlessLoops))
      return false;
    if (last.sizes != node.sizes || group.outputs.size() == kMaxOutputs ||
        group.isFull() ||
        (firstOutsideUser && !last.map->isBeforeInBlock(firstOutsideUser)))
      return false;
    return llvm::all_of(uses, [&](const Use &use) {
      if (use.group != &group)
        return use.group->outputs.front()->position > last.position;
      return !node.consumer && !use.owner && use.indexing == node.getIdentity();
    });
  };
  for (size_t index : llvm::seq(std::min(groups.size(), kGroupsSearched)))
    if (canJoin(groups[index]))
      return groups[index];
  return groups.emplace_front();
}

void FusionGraph::explainStore(Node &node, ArrayRef<Use> uses,
                               Operation *outside, StringRef reason) {
  Location loc = node.map.getLoc();
  bool isReadLater = llvm::any_of(
      uses, [&](const Use &use) { return use.group != node.group; });
  if (node.group->outputs.size() > 1)
    remarkFused(loc) << "one more output of a later op's kernel";
  // Whether a reduction ends its kernel is for the fusion of rows to say.
  if (isa_and_present<cwl::ReduceOp>(node.consumer) ||
      (node.group->hasConsumer && !outside))
    return;
  if (isReadLater && node.consumer)
    remarkNotFused(loc)
        << "a scan, an argmin, an argmax or a scatter ends its kernel";
  else if (isReadLater && !reason.empty())
    remarkNotFused(loc) << reason;
  else if (outside && outside != block.getTerminator())
    remarkNotFused(loc) << remark::add("'{0}' needs it in memory",
                                       outside->getName());
  else if (isReadLater)
    remarkNotFused(loc) << "it is a result, so its users load it";
}

void FusionGraph::decide(Node &node, ArrayRef<Use> uses) {
  Operation *outside = findFirstOutsideUser(node);
  if (uses.empty() && !outside)
    return;

  SmallVector<const Use *> distinct;
  StringRef whyStored;
  bool isConditional = false;
  for (const Use &use : uses) {
    if (distinct.size() <= kMaxRecomputations &&
        llvm::none_of(distinct, [&](const Use *other) {
          return other->group == use.group && other->indexing == use.indexing;
        }))
      distinct.push_back(&use);
    if (use.group->isFull() && !node.getUsedInputs().empty())
      whyStored = "its user's kernel is full";
    if (node.mapWindowLoops(use.indexing) & use.group->windowlessLoops)
      whyStored = "it reads a padded or rolled tensor, and its user's kernel "
                  "scans, or reduces that axis or the last";
    if (isWorthHoisting(node, use.stretch) && use.stretch == Stretch::Yes)
      whyStored = "its user broadcasts it, and would repeat its work";
    isConditional |= isWorthHoisting(node, use.stretch);
    // If its readers belong to different conditional maps, it gets a branch of
    // its own. Otherwise it would be computed at every point.
    isConditional |= node.cost >= kCostly && use.owner != uses.front().owner;
  }
  if (distinct.size() > kMaxRecomputations ||
      (distinct.size() > 1 && node.cost >= kCostly))
    whyStored =
        "its users read it in several ways, and each would repeat its work";
  if (!outside && !node.consumer && whyStored.empty()) {
    node.decision =
        isConditional ? FusionDecision::Conditional : FusionDecision::Inlined;
    remarkFused(node.map.getLoc()) << "computed inside the kernel of its user";
    return;
  }
  node.decision = FusionDecision::Stored;
  node.group = &chooseGroup(node, uses, outside);
  node.group->outputs.push_back(&node);
  explainStore(node, uses, outside, whyStored);
}

FusionGraph::FusionGraph(Block &block) : block(block) {
  for (Operation &op : block) {
    if (!isNode(&op))
      continue;
    linalg::GenericOp map = asMap(&op);
    nodes.push_back({map, findConsumer(map.getResult(0)), getMapSizes(map),
                     unsigned(nodes.size())});
    producers[nodes.back().getValue()] = &nodes.back();
  }
  estimateCosts();

  SmallVector<SmallVector<Use>, 0> uses(nodes.size());
  for (Node &node : llvm::reverse(nodes)) {
    SmallVector<Use> own = std::move(uses[node.position]);
    decide(node, own);
    if (node.decision == FusionDecision::Stored)
      own = {{node.group, node.getIdentity(), Stretch::No, nullptr}};

    SmallVector<Use> passedOn;
    for (Use use : own) {
      use.owner =
          node.decision == FusionDecision::Conditional ? &node : use.owner;
      if (llvm::any_of(passedOn, [&](const Use &other) {
            return other.group == use.group && other.owner == use.owner &&
                   other.indexing == use.indexing;
          }))
        continue;
      passedOn.push_back(use);
      use.group->add(node, use.indexing);
      for (unsigned input : node.getUsedInputs()) {
        Read read = node.read(input, use.indexing);
        if (Node *producer = lookup(read.tensor))
          uses[producer->position].push_back(
              {use.group, read.indexing,
               classify(node.read(input, node.getIdentity()).indexing, node),
               use.owner});
      }
    }
  }
}
