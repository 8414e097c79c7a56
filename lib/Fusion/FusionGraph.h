//===- FusionGraph.h - Which maps of a block run together --------*- C++ *-===//

#ifndef CWISE_LIB_FUSION_FUSIONGRAPH_H
#define CWISE_LIB_FUSION_FUSIONGRAPH_H

#include "cwise/Conversion/Maps.h"
#include "cwise/Kernel/Kernels.h"

#include <deque>

namespace mlir::cwise {

/// How one axis of a tensor is indexed by the loops of a fused group.
struct AxisIndexing {
  /// A loop, or `kUnitAxis`.
  int64_t loop;
  /// Whether the axis may have extent 1 at run time although the loop has not.
  bool mayStretch;

  auto operator<=>(const AxisIndexing &) const = default;
};
using Indexing = SmallVector<AxisIndexing, 4>;

/// A tensor as a group reads it, once stretches and views are looked through.
struct Read {
  Value tensor;
  Indexing indexing;
};

enum class FusionDecision : uint8_t {
  /// Nothing uses the map.
  Dead,
  /// It is computed inside each group that reads it.
  Inlined,
  /// It is inlined too, but on calls where its result is broadcast, it runs
  /// beforehand in a launch of its own.
  Conditional,
  /// It is an output of its group.
  Stored,
};

struct Group;

/// One map of the block, before fusion.
struct Node {
  /// What an input reads, when this map's result is read by `indexing`.
  Read read(unsigned input, const Indexing &indexing) const;
  /// The inputs whose elements the body uses.
  SmallVector<unsigned> getUsedInputs() const;
  /// How the map's own loops index its result.
  Indexing getIdentity() const;
  /// The result of the map or, if it has one, of its consumer.
  Value getValue() const;
  /// The loops along which its consumer allows no window.
  cwl::Loops getWindowlessLoops() const;
  /// `windowLoops` as loops of a group that reads the result by `indexing`.
  cwl::Loops mapWindowLoops(const Indexing &indexing) const;

  mutable linalg::GenericOp map;
  /// The `cwl.reduce` or `cwl.sweep` whose terms the map computes, if any.
  Operation *consumer;
  SmallVector<OpFoldResult> sizes;
  /// Its index in `FusionGraph::nodes`.
  unsigned position;
  /// Its own work and that of the maps that would be inlined into it.
  int64_t cost = 0;
  /// The loops along which it, or a map that would be inlined into it, reads a
  /// window.
  cwl::Loops windowLoops = 0;
  FusionDecision decision = FusionDecision::Dead;
  Group *group = nullptr;
};

/// Maps of one shape that become one generic.
struct Group {
  /// Whether no more maps may be added.
  bool isFull() const;
  void add(const Node &node, const Indexing &indexing);

  /// From the last in the block to the first. The generic takes the last one's
  /// place.
  SmallVector<Node *> outputs;
  int64_t cost = 0;
  /// What it would read from memory if no more maps were added.
  DenseSet<Value> inputs;
  /// The loops along which one of its maps allows no window, and those along
  /// which one reads a window. No loop is in both sets.
  cwl::Loops windowlessLoops = 0, windowLoops = 0;
  bool hasConsumer = false;
};

class FusionGraph {
public:
  explicit FusionGraph(Block &block);

  Node *lookup(Value tensor) const { return producers.lookup(tensor); }

  /// In the block's order.
  std::deque<Node> nodes;
  std::deque<Group> groups;

private:
  struct Use;

  void estimateCosts();
  void decide(Node &node, ArrayRef<Use> uses);
  void explainStore(Node &node, ArrayRef<Use> uses, Operation *outside,
                    StringRef reason);
  Group &chooseGroup(Node &node, ArrayRef<Use> uses,
                     Operation *firstOutsideUser);
  Operation *findFirstOutsideUser(Node &node) const;

  Block &block;
  DenseMap<Value, Node *> producers;
};

/// If fusion looks through `op`, returns the map from its result's indices to
/// those of its first operand.
std::optional<AffineMap> getIndexMapOfView(Operation *op);

/// Returns the `cwl.reduce` or `cwl.sweep` that takes `result` of a map as its
/// terms.
Operation *findConsumer(Value result);

/// Returns the views of `tensor` in its block that fusion looks through. Each
/// comes after its source.
SmallVector<Operation *> collectViews(Value tensor);

} // namespace mlir::cwise

#endif // CWISE_LIB_FUSION_FUSIONGRAPH_H
