//===- SinkViews.cpp - A view of a map becomes a map of views -------------===//
//
// Maps are visited from last to first, so that a view sinks through a whole
// expression, and all views of a map are known when it is decided on.
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "ViewBuilder.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Fusion/Passes.h"
#include "cwise/Kernel/Kernels.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_SINKVIEWSPASS
#include "cwise/Fusion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Repeating this much work for each point takes about as long as storing an
/// element to memory and loading it again.
static constexpr int64_t kMaxRepeatedCost = 64;
/// The most inputs that all copies of one map may read together.
static constexpr int64_t kMaxRepeatedLoads = 32;

namespace {

/// What one element of a map takes, with the maps that would be fused into it.
struct Work {
  int64_t cost = 0, loads = 0;
};

/// A view that can be sunk, and the axis of its source for each loop of the
/// map.
struct View {
  Operation *op;
  SmallVector<int64_t> axes;
};

struct Uses {
  SmallVector<View> views;
  /// Whether a map reads it with no such view between.
  bool isReadWhole = false;
  /// Whether it must be stored in any case.
  bool escapes = false;
};

} // namespace

static bool isSinkable(Operation *op) {
  return isa<cwl::WindowOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op);
}

static void collectUses(Value tensor, ArrayRef<int64_t> axes, bool isStretched,
                        Uses &uses) {
  for (Operation *user : tensor.getUsers()) {
    if (user->getBlock() != tensor.getParentBlock()) {
      uses.escapes = true;
      continue;
    }
    if (asMap(user)) {
      uses.isReadWhole = true;
    } else if (std::optional<AffineMap> map = getIndexMapOfView(user)) {
      SmallVector<int64_t> own = getAxes(*map);
      collectUses(user->getResult(0),
                  llvm::map_to_vector(axes,
                                      [&](int64_t axis) {
                                        return axis == kUnitAxis ? axis
                                                                 : own[axis];
                                      }),
                  isStretched || isa<cwl::StretchOp>(user), uses);
    } else if (isSinkable(user) && !isStretched) {
      uses.views.push_back({user, llvm::to_vector(axes)});
    } else {
      uses.escapes = true;
    }
  }
}

static Uses collectUses(linalg::GenericOp map) {
  Uses uses;
  collectUses(map.getResult(0),
              llvm::to_vector(llvm::seq<int64_t>(map.getNumLoops())), false,
              uses);
  return uses;
}

/// Erases `op` if it is dead, and likewise the views that it has read.
static void eraseIfDead(Operation *op) {
  if (!op->use_empty())
    return;
  SetVector<Operation *> sources;
  for (Value operand : op->getOperands())
    if (isa_and_present<ViewOp, cwl::StretchOp, cwl::WindowOp>(
            operand.getDefiningOp()))
      sources.insert(operand.getDefiningOp());
  op->erase();
  // One that is still used by another in the list goes with that one.
  sources.remove_if([](Operation *source) { return !source->use_empty(); });
  llvm::for_each(sources, eraseIfDead);
}

namespace {

class BlockSinker {
public:
  explicit BlockSinker(Block &block) : block(block), views(block) {}

  void run() {
    if (llvm::none_of(llvm::make_pointer_range(block), isSinkable))
      return;
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (isOpTriviallyDead(&op))
        op.erase();
    SmallVector<std::pair<linalg::GenericOp, Work>> pending;
    for (Operation &op : block)
      if (linalg::GenericOp map = asMap(&op); map && map.getNumResults() == 1)
        pending.emplace_back(map, estimate(map));

    while (!pending.empty()) {
      auto [map, work] = pending.pop_back_val();
      Uses uses = collectUses(map);
      if (shouldSink(map, uses, work))
        for (const View &view : uses.views)
          pending.emplace_back(sink(view, map), work);
      eraseIfDead(map);
    }
  }

private:
  Work estimate(linalg::GenericOp map) {
    Work work{cwl::estimateCost(map.getRegion()), 0};
    SmallPtrSet<Value, 4> seen;
    for (auto [input, element] :
         llvm::zip(map.getInputs(), map.getBody()->getArguments())) {
      if (element.use_empty() || !seen.insert(input).second)
        continue;
      Value source = input;
      while (isa_and_present<ViewOp, cwl::StretchOp, cwl::WindowOp>(
          source.getDefiningOp()))
        source = source.getDefiningOp()->getOperand(0);
      Work more = fusible.lookup_or(source, Work{0, 1});
      work.cost = std::min(work.cost + more.cost, kMaxRepeatedCost + 1);
      work.loads = std::min(work.loads + more.loads, kMaxRepeatedLoads + 1);
    }
    if (!collectUses(map).escapes)
      fusible[map.getResult(0)] = work;
    return work;
  }

  static bool shouldSink(linalg::GenericOp map, const Uses &uses, Work work) {
    // A view would skip some checks, or run them on elements that do not exist.
    bool indexes =
        map.walk([](Operation *op) {
             return WalkResult(failure(isa<cwl::CheckOp, cwl::LoadOp>(op)));
           })
            .wasInterrupted();
    if (uses.escapes || indexes ||
        !llvm::all_of(uses.views,
                      [&](const View &view) { return canSink(view, map); }))
      return false;
    int64_t copies = std::ssize(uses.views) + uses.isReadWhole;
    // Outside a window of zeros, the map would be computed in vain.
    bool computesInVain = llvm::any_of(uses.views, [](const View &view) {
      auto window = dyn_cast<cwl::WindowOp>(view.op);
      return window && window.getBoundary() == Boundary::Zero;
    });
    return std::max<int64_t>(copies - 1, computesInVain) * work.cost <=
               kMaxRepeatedCost &&
           (copies == 1 || copies * work.loads <= kMaxRepeatedLoads);
  }

  /// An input of `map`, with the axes of the view's source in place of loops.
  static MapInput getInput(const View &view, linalg::GenericOp map,
                           unsigned index) {
    MapInput input = getMapInput(map, index);
    for (int64_t &axis : input.axes)
      axis = axis == kUnitAxis ? axis : view.axes[axis];
    return input;
  }

  static bool isSplit(tensor::ExpandShapeOp expansion, int64_t axis) {
    return axis != kUnitAxis &&
           expansion.getReassociationIndices()[axis].size() > 1;
  }

  static bool canSink(const View &view, linalg::GenericOp map) {
    auto window = dyn_cast<cwl::WindowOp>(view.op);
    auto expansion = dyn_cast<tensor::ExpandShapeOp>(view.op);
    if (cast<ShapedType>(view.op->getResult(0).getType()).getRank() > kMaxRank)
      return false;
    for (unsigned index : llvm::seq(map.getInputs().size())) {
      auto [tensor, axes] = getInput(view, map, index);
      for (auto [own, axis] : llvm::enumerate(axes))
        if ((window && axis == int64_t(window.getAxis()) &&
             !ViewBuilder::canAddWindow(tensor, int64_t(own))) ||
            (expansion && isSplit(expansion, axis) &&
             !ViewBuilder::canExpand(tensor)))
          return false;
    }
    return true;
  }

  // Each of these applies the view to the inputs, and returns the view's sizes.

  SmallVector<OpFoldResult> apply(tensor::ExtractSliceOp slice, const View &,
                                  linalg::GenericOp,
                                  MutableArrayRef<MapInput> inputs) {
    SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
    llvm::SmallBitVector isDropped = slice.getDroppedDims();
    SmallVector<int64_t> loops;
    for (int64_t next = 0; size_t axis : llvm::seq(sizes.size()))
      loops.push_back(isDropped[axis] ? kUnitAxis : next++);
    for (auto &[tensor, axes] : inputs) {
      SmallVector<std::optional<ViewBuilder::Range>> ranges(axes.size());
      for (auto [range, axis] : llvm::zip(ranges, axes))
        if (axis != kUnitAxis) {
          range = {views.getIndex(slice.getMixedOffsets()[axis]), sizes[axis],
                   views.getIndex(slice.getMixedStrides()[axis])};
          axis = loops[axis];
        }
      tensor = views.slice(tensor, ranges);
    }
    return getKeptSizes(sizes, isDropped);
  }

  SmallVector<OpFoldResult> apply(cwl::WindowOp window, const View &view,
                                  linalg::GenericOp map,
                                  MutableArrayRef<MapInput> inputs) {
    for (auto &[tensor, axes] : inputs)
      for (auto [own, axis] : llvm::enumerate(axes))
        if (axis == int64_t(window.getAxis()))
          tensor = views.addWindow(tensor, int64_t(own), window);
    SmallVector<OpFoldResult> sizes(window.getType().getRank(),
                                    views.builder.getIndexAttr(1));
    for (auto [axis, size] : llvm::zip(view.axes, getMapSizes(map)))
      if (axis != kUnitAxis)
        sizes[axis] = size;
    sizes[window.getAxis()] = window.getSize();
    return sizes;
  }

  SmallVector<OpFoldResult> apply(tensor::ExpandShapeOp expansion, const View &,
                                  linalg::GenericOp,
                                  MutableArrayRef<MapInput> inputs) {
    SmallVector<OpFoldResult> sizes = expansion.getMixedOutputShape();
    SmallVector<ReassociationIndices> groups =
        expansion.getReassociationIndices();
    for (auto &[tensor, axes] : inputs) {
      SmallVector<SmallVector<OpFoldResult>> factors(axes.size());
      SmallVector<int64_t> loops;
      for (auto [own, axis] : llvm::zip(factors, axes)) {
        llvm::append_range(loops, axis == kUnitAxis
                                      ? ReassociationIndices{kUnitAxis}
                                      : groups[axis]);
        if (isSplit(expansion, axis))
          llvm::append_range(own, ArrayRef(sizes).slice(groups[axis].front(),
                                                        groups[axis].size()));
      }
      if (loops.size() > axes.size())
        tensor = views.expand(tensor, factors);
      axes = loops;
    }
    return sizes;
  }

  /// Replaces the view by a map, which it returns.
  linalg::GenericOp sink(const View &view, linalg::GenericOp map) {
    OpBuilder &builder = views.builder;
    builder.setInsertionPoint(view.op);
    Location loc = views.loc = map.getLoc();
    SmallVector<MapInput> inputs;
    for (unsigned index : llvm::seq(map.getInputs().size()))
      inputs.push_back(getInput(view, map, index));
    SmallVector<OpFoldResult> sizes =
        TypeSwitch<Operation *, SmallVector<OpFoldResult>>(view.op)
            .Case<cwl::WindowOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp>(
                [&](auto op) { return apply(op, view, map, inputs); });

    auto window = dyn_cast<cwl::WindowOp>(view.op);
    Value yielded = map.getBody()->getTerminator()->getOperand(0);
    // A copy of a windowed input gives zeros outside by itself.
    auto copied = dyn_cast<BlockArgument>(yielded);
    bool needsMask = window && window.getBoundary() == Boundary::Zero &&
                     !(copied && copied.getOwner() == map.getBody() &&
                       llvm::is_contained(inputs[copied.getArgNumber()].axes,
                                          int64_t(window.getAxis())));
    if (needsMask)
      inputs.push_back({createInsideMask(builder, loc, window.getExtent(),
                                         window.getOffset(), window.getSize(),
                                         window.getStep()),
                        {int64_t(window.getAxis())}});
    auto body = [&](OpBuilder &nested,
                    ValueRange elements) -> SmallVector<Value> {
      IRMapping mapping;
      mapping.map(map.getBody()->getArguments(), elements.drop_back(needsMask));
      for (Operation &op : map.getBody()->without_terminator())
        nested.clone(op, mapping);
      Value value = mapping.lookupOrDefault(yielded);
      if (!needsMask)
        return {value};
      ArithEmitter arith(nested, loc);
      return {arith.unwrap(
          select(arith.wrap(elements.back()), arith.wrap(value), 0))};
    };
    linalg::GenericOp sunk =
        createMap(builder, loc, sizes, inputs, yielded.getType(), body);
    Value old = view.op->getResult(0);
    old.replaceAllUsesWith(
        castShape(builder, sunk.getResult(0), old.getType()));
    eraseIfDead(view.op);
    return sunk;
  }

  Block &block;
  ViewBuilder views;
  /// The results of the maps that need not be stored.
  DenseMap<Value, Work> fusible;
};

struct SinkViews : cwise::impl::SinkViewsPassBase<SinkViews> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) { BlockSinker(*block).run(); });
  }
};

} // namespace
