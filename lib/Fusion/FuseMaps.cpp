//===- FuseMaps.cpp - One generic for each group of a fusion graph --------===//
//
// Upstream's `fuseElementwiseOps` joins one pair at a time and copies the body
// at each step, which is quadratic. Here a group's body is built once.
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "cwise/Emit/ControlFlowBuilder.h"
#include "cwise/Fusion/Passes.h"
#include "cwise/IR/Alignment.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/ControlFlowSinkUtils.h"

#include <map>
#include <set>

namespace mlir::cwise {
#define GEN_PASS_DEF_FUSEMAPSPASS
#include "cwise/Fusion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

namespace {

/// A conditional map's separate launch.
struct Hoisted {
  /// Whether it ran on this call. If not, `tensor` is a placeholder.
  Value ran;
  Value tensor;
};
using HoistedMaps = DenseMap<Node *, Hoisted>;

/// Builds the generic that computes some maps of one shape.
class GroupBuilder {
public:
  /// With `isMain` unset, builds a conditional map's own launch. The
  /// conditional maps that it reads have no more elements than it has, so
  /// whenever it is hoisted, they have been hoisted too.
  GroupBuilder(OpBuilder &builder, FusionGraph &graph, ArrayRef<Node *> outputs,
               HoistedMaps &hoisted, bool isMain)
      : builder(builder), graph(graph), outputs(outputs),
        sizes(outputs.front()->sizes), hoisted(hoisted), isMain(isMain) {}

  linalg::GenericOp build() {
    collectMembers();
    for (const auto &[position, indexing] : members) {
      Node &node = graph.nodes[position];
      if (isBranch(node)) {
        hoist(node);
        addInput(readHoisted(node, indexing));
      }
      for (unsigned input : node.getUsedInputs())
        if (Read read = node.read(input, indexing); !getMember(read))
          addInput(redirect(read));
    }

    SmallVector<Type> types;
    for (Node *node : outputs)
      llvm::append_range(
          types, node->map.getBody()->getTerminator()->getOperandTypes());
    linalg::GenericOp fused = createMap(
        builder, getLoc(), sizes, inputs, types,
        [&](OpBuilder &, ValueRange elements) { return emit(elements); });

    DominanceInfo dominance;
    controlFlowSink(
        branches, dominance, [](Operation *, Region *) { return true; },
        [](Operation *op, Region *region) {
          op->moveBefore(&region->front(), region->front().begin());
        });
    return fused;
  }

private:
  /// A map's position, and how it is read.
  using Member = std::pair<unsigned, Indexing>;

  Location getLoc() const { return outputs.front()->map.getLoc(); }
  bool isBranch(const Node &node) const {
    return isMain && node.decision == FusionDecision::Conditional;
  }

  /// The member that computes `read`, unless it comes from memory.
  std::optional<Member> getMember(const Read &read) const {
    Node *node = graph.lookup(read.tensor);
    if (node && (node->decision == FusionDecision::Inlined || isBranch(*node) ||
                 llvm::is_contained(outputs, node)))
      return Member(node->position, read.indexing);
    return std::nullopt;
  }

  void collectMembers() {
    SmallVector<Member> pending;
    for (Node *node : outputs)
      pending.emplace_back(node->position, node->getIdentity());
    while (!pending.empty()) {
      Member member = pending.pop_back_val();
      if (!members.insert(member).second)
        continue;
      Node &node = graph.nodes[member.first];
      for (unsigned input : node.getUsedInputs())
        if (std::optional<Member> producer =
                getMember(node.read(input, member.second)))
          pending.push_back(*producer);
    }
  }

  Value countElements(ArrayRef<OpFoldResult> shape) {
    Value count = arith::ConstantIndexOp::create(builder, getLoc(), 1);
    for (Value size : getValueOrCreateConstantIndexOp(builder, getLoc(), shape))
      count = builder.createOrFold<arith::MulIOp>(getLoc(), count, size);
    return count;
  }

  void hoist(Node &node) {
    Value own = countElements(node.sizes);
    Value stretches =
        arith::CmpIOp::create(builder, getLoc(), arith::CmpIPredicate::ult, own,
                              countElements(sizes));
    auto compute = [&]() -> Value {
      Node *output = &node;
      GroupBuilder separate(builder, graph, output, hoisted, /*isMain=*/false);
      return separate.build().getResult(0);
    };
    auto placeholder = [&]() -> Value {
      auto type = cast<RankedTensorType>(node.getValue().getType());
      SmallVector<Value> ones(
          type.getNumDynamicDims(),
          arith::ConstantIndexOp::create(builder, getLoc(), 1));
      return tensor::EmptyOp::create(builder, getLoc(), type, ones);
    };
    Value tensor = ControlFlowBuilder(builder, getLoc())
                       .choose(stretches, compute, placeholder);
    hoisted[&node] = {stretches, tensor};
  }

  Read readHoisted(Node &node, Indexing indexing) const {
    for (auto [axis, size] : llvm::zip(indexing, node.sizes))
      axis.mayStretch = axis.loop != kUnitAxis && isa<Value>(size);
    return {hoisted.at(&node).tensor, indexing};
  }

  Read redirect(const Read &read) const {
    Node *node = graph.lookup(read.tensor);
    return node && node->decision == FusionDecision::Conditional
               ? readHoisted(*node, read.indexing)
               : read;
  }

  /// Paths that differ only in what they know of stretching share an input.
  static auto getKey(const Read &read) {
    return std::pair(
        read.tensor.getAsOpaquePointer(),
        llvm::map_to_vector<4>(read.indexing,
                               [](AxisIndexing axis) { return axis.loop; }));
  }

  void addInput(const Read &read) {
    auto key = getKey(read);
    if (!inputIndex.try_emplace(key, inputs.size()).second)
      return;
    SmallVector<int64_t> axes;
    SmallVector<OpFoldResult> extents;
    for (auto [axis, indexing] : llvm::enumerate(read.indexing))
      if (indexing.mayStretch) {
        axes.push_back(static_cast<int64_t>(axis));
        extents.push_back(sizes[indexing.loop]);
      }
    Value tensor = read.tensor;
    if (!axes.empty())
      tensor = cwl::StretchOp::create(builder, getLoc(), tensor, axes, extents);
    inputs.push_back({tensor, llvm::to_vector(key.second)});
  }

  SmallVector<Value> emit(ValueRange elements) {
    auto load = [&](const Read &read) {
      return elements[inputIndex.at(getKey(read))];
    };
    std::map<Member, SmallVector<Value, 1>> values;
    for (const Member &member : members) {
      Node &node = graph.nodes[member.first];
      Block *body = node.map.getBody();
      IRMapping mapping;
      for (unsigned input : node.getUsedInputs()) {
        Read read = node.read(input, member.second);
        std::optional<Member> producer = getMember(read);
        mapping.map(body->getArgument(input), producer
                                                  ? values.at(*producer).front()
                                                  : load(redirect(read)));
      }
      for (Operation &op : body->without_terminator())
        builder.clone(op, mapping);
      SmallVector<Value, 1> &yielded = values[member];
      for (Value value : body->getTerminator()->getOperands())
        yielded.push_back(mapping.lookupOrDefault(value));
      if (isBranch(node))
        yielded.front() =
            choose(hoisted.at(&node).ran,
                   load(readHoisted(node, member.second)), yielded.front());
    }
    SmallVector<Value> results;
    for (Node *node : outputs)
      llvm::append_range(results,
                         values.at({node->position, node->getIdentity()}));
    return results;
  }

  /// The work for `computed` is sunk into the branch once the body is whole.
  Value choose(Value wasHoisted, Value loaded, Value computed) {
    Value chosen =
        ControlFlowBuilder(builder, getLoc())
            .choose(
                wasHoisted, [&] { return loaded; }, [&] { return computed; });
    branches.push_back(&chosen.getDefiningOp<scf::IfOp>().getElseRegion());
    return chosen;
  }

  OpBuilder &builder;
  FusionGraph &graph;
  ArrayRef<Node *> outputs;
  ArrayRef<OpFoldResult> sizes;
  HoistedMaps &hoisted;
  bool isMain;

  /// Ordered, so that producers come first.
  std::set<Member> members;
  SmallVector<MapInput> inputs;
  std::map<std::pair<void *, SmallVector<int64_t, 4>>, unsigned> inputIndex;
  SmallVector<Region *> branches;
};

} // namespace

/// Hands the uses of `node` to `results`. A consumer or view of it that stood
/// before the group's place moves there.
static void replace(Node &node, ValueRange results, Operation *place,
                    const DenseMap<Operation *, unsigned> &order) {
  SmallVector<Operation *> followers = collectViews(node.getValue());
  if (node.consumer)
    followers.insert(followers.begin(), node.consumer);
  for (Operation *op : followers)
    if (auto old = order.find(op);
        old != order.end() && old->second < order.at(place))
      op->moveBefore(place);
  node.map->replaceAllUsesWith(results);
}

static void fuse(Block &block) {
  FusionGraph graph(block);
  if (graph.nodes.empty())
    return;
  // `isBeforeInBlock` would renumber the block after every insertion.
  DenseMap<Operation *, unsigned> order;
  for (Operation &op : block)
    order.try_emplace(&op, order.size());

  for (Group &group : graph.groups) {
    Operation *place = group.outputs.front()->map;
    SmallVector<Node *> outputs(llvm::reverse(group.outputs));
    OpBuilder builder(place);
    HoistedMaps hoisted;
    linalg::GenericOp fused =
        GroupBuilder(builder, graph, outputs, hoisted, /*isMain=*/true).build();
    ValueRange results = fused.getResults();
    for (Node *node : outputs) {
      replace(*node, results.take_front(node->map.getNumResults()), place,
              order);
      results = results.drop_front(node->map.getNumResults());
    }
  }

  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

namespace {
struct FuseMaps : cwise::impl::FuseMapsPassBase<FuseMaps> {
  void runOnOperation() override {
    // Inner blocks first, so that their dead maps hold nothing alive.
    getOperation().walk([](Block *block) { fuse(*block); });
  }
};
} // namespace
