//===- Extents.h - Reasoning about static and dynamic extents ---*- C++ -*-===//
//
// A dynamic extent is known by the set of source extents that it was broadcast
// from. Broadcasting is associative, commutative and idempotent, so equal sets
// prove equal extents, while two unrelated `?` prove nothing.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_IR_EXTENTS_H
#define CWISE_IR_EXTENTS_H

#include "cwise/IR/Alignment.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

#include <map>

namespace mlir::cwise {

/// A handle into an `ExtentTable`.
enum class Extent : unsigned {};
using Shape = SmallVector<Extent, 4>;

/// Whether an axis of an operand is repeated along the axis that it runs on.
enum class Stretch : uint8_t { No, Maybe, Yes };

/// A comparison of two extents that is not proven to succeed.
struct ExtentCheck {
  Fit fit;
  unsigned operand;
  unsigned axis;
  Extent own;
  Extent other;
};

/// What an `Alignment` makes of particular shapes.
struct ShapeSolution {
  Shape space;
  Shape result;
  /// By operand and axis.
  SmallVector<SmallVector<Stretch, 4>, 3> stretches;
  /// What is left to run time.
  SmallVector<ExtentCheck> checks;
  /// A check that is certain to fail. The other members are then incomplete.
  std::optional<ExtentCheck> conflict;
};

class ExtentTable {
public:
  /// Where a dynamic extent comes from: axis `axis` of the tensor `value`, the
  /// index `value`, or without a value the broadcast of `lhs` and `rhs`.
  struct Origin {
    Value value;
    int64_t axis = 0;
    Extent lhs{};
    Extent rhs{};
  };

  Extent getStatic(int64_t size);
  Extent getIndex(Value index);
  /// The shape of a ranked tensor, as far as its type tells.
  Shape getShape(Value tensor);
  /// A shape whose `?` are related to nothing.
  Shape getShape(RankedTensorType type);

  /// The size, or `ShapedType::kDynamic`.
  int64_t getSize(Extent extent) const { return getNode(extent).size; }
  SmallVector<int64_t> getSizes(ArrayRef<Extent> shape) const;
  const Origin &getOrigin(Extent extent) const {
    return getNode(extent).origin;
  }
  /// One handle for all extents that are known to be equal.
  Extent getLeader(Extent extent) const;
  bool areEqual(Extent lhs, Extent rhs) const {
    return getLeader(lhs) == getLeader(rhs);
  }
  bool areEqual(const Shape &lhs, const Shape &rhs) const {
    return llvm::equal(lhs, rhs, [&](Extent left, Extent right) {
      return areEqual(left, right);
    });
  }

  /// Records that a check of equality has passed.
  void unify(Extent lhs, Extent rhs);

  ShapeSolution solve(const Alignment &alignment, ArrayRef<Shape> shapes);
  /// Records that all checks of a solution have passed.
  void assume(const ShapeSolution &solution);

private:
  using Sources = SmallVector<Extent, 4>;
  struct Node {
    Extent parent;
    int64_t size;
    Origin origin;
    /// Sorted. The extent is their broadcast.
    Sources sources;
  };

  const Node &getNode(Extent extent) const {
    return nodes[static_cast<unsigned>(getLeader(extent))];
  }
  Extent addNode(int64_t size, Origin origin, Sources sources = {});
  Extent getSource(Value value, int64_t axis);
  Extent broadcast(Extent lhs, Extent rhs);
  bool absorbs(Extent lhs, Extent rhs) const;
  Extent meet(ExtentCheck check, bool laterMayBeOne, bool laterAreOne,
              ShapeSolution &solution);

  SmallVector<Node> nodes;
  std::map<int64_t, Extent> statics;
  DenseMap<std::pair<Value, int64_t>, Extent> sourceOf;
  std::map<Sources, Extent> broadcastOf;
};

} // namespace mlir::cwise

#endif // CWISE_IR_EXTENTS_H
