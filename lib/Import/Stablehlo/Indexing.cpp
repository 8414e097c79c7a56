//===- Indexing.cpp - StableHLO's gather and scatter ----------------------===//

#include "Reader.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

namespace {

/// What a gather and a scatter call the fields of their dimension numbers.
struct Fields {
  StringLiteral attribute, window, dropped, operandBatch, indexBatch, started;
};
constexpr Fields kGather{"dimension_numbers",           "offset_dims",
                         "collapsed_slice_dims",        "operand_batching_dims",
                         "start_indices_batching_dims", "start_index_map"};
constexpr Fields kScatter{
    "scatter_dimension_numbers",     "update_window_dims",
    "inserted_window_dims",          "input_batching_dims",
    "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"};

/// Relates the points of a gather's result, or of a scatter's updates, to the
/// elements of the first operand. Each axis of the points runs either along a
/// window or along the batch of windows, whose starts the second operand holds.
class Windows {
public:
  Windows(Reader &in, const Fields &fields, int64_t rank)
      : in(in), indices(in.operands[1]), rank(rank),
        extents(in.getSizes(in.operands[0])) {
    int64_t operandRank = std::ssize(extents), indexRank = getRank(indices);
    auto read = [&](StringRef field, int64_t limit) {
      return in.getAxes(fields.attribute, field, limit);
    };
    windowAxes = read(fields.window, rank);
    dropped = read(fields.dropped, operandRank);
    operandBatch = read(fields.operandBatch, operandRank);
    indexBatch = read(fields.indexBatch, indexRank);
    started = read(fields.started, operandRank);
    Integers vector = read("index_vector_dim", indexRank + 1);
    vectorAxis = vector.empty() ? 0 : vector.front();

    llvm::append_range(dropped, operandBatch);
    for (int64_t axis : llvm::seq(operandRank))
      if (!llvm::is_contained(dropped, axis))
        spanned.push_back(axis);
    for (int64_t axis : llvm::seq(rank))
      if (!llvm::is_contained(windowAxes, axis))
        batchAxes.push_back(axis);
    bool hasVectors = vectorAxis < indexRank;
    in.expect(isa<IntegerType>(getElementTypeOrSelf(indices)) &&
                  spanned.size() == windowAxes.size() &&
                  std::ssize(batchAxes) == indexRank - hasVectors &&
                  operandBatch.size() == indexBatch.size() &&
                  !llvm::is_contained(indexBatch, vectorAxis) &&
                  std::ssize(started) ==
                      (hasVectors ? cast<ShapedType>(indices.getType())
                                        .getDimSize(vectorAxis)
                                  : 1),
              "has dimension numbers that do not fit its operands");
  }

  bool isSingle() const { return batchAxes.empty(); }

  /// Where a single window starts along each axis of the operand.
  Sizes readStarts() const {
    Sizes starts(extents.size(), in.getIndex(0));
    for (auto [component, axis] : llvm::enumerate(started))
      starts[axis] = getRank(indices) == 0
                         ? in.readIndex(indices)
                         : in.readIndex(indices, int64_t(component));
    return starts;
  }

  /// The extents of the points, for windows of these sizes.
  Sizes getPointSizes(const Sizes &windowSizes) const {
    Sizes sizes(rank), own = in.getSizes(indices);
    if (vectorAxis < std::ssize(own))
      own.erase(own.begin() + vectorAxis);
    for (auto [axis, size] : llvm::zip(batchAxes, own))
      sizes[axis] = size;
    for (auto [axis, along] : llvm::zip(windowAxes, spanned))
      sizes[axis] = windowSizes[along];
    return sizes;
  }

  /// For each axis of the operand, each point's index along it, as an i64.
  /// `adjust` may change a start.
  SmallVector<Expr>
  locate(const Sizes &pointSizes,
         function_ref<Expr(Expr start, int64_t axis)> adjust) const {
    SmallVector<Expr> all(extents.size());
    auto add = [&](int64_t axis, Expr term) {
      all[axis] = all[axis] ? all[axis] + term : term;
    };
    auto count = [&](int64_t axis) {
      Sizes sizes(rank, in.getIndex(1));
      sizes[axis] = pointSizes[axis];
      return in.emit.createIota(in.createEmpty(sizes, in.builder.getI64Type()),
                                axis);
    };
    for (auto [component, axis] : llvm::enumerate(started))
      add(axis, adjust(getStarts(int64_t(component)), axis));
    for (auto [axis, own] : llvm::zip(operandBatch, indexBatch))
      add(axis, count(batchAxes[own - (own > vectorAxis)]));
    for (auto [axis, own] : llvm::zip(spanned, windowAxes))
      add(axis, count(own));
    for (Expr &index : all)
      index = index ? index : toTensor(in.getIndex(0));
    return all;
  }

  Expr toTensor(OpFoldResult index) const {
    Type i64 = in.builder.getI64Type();
    if (std::optional<int64_t> constant = getConstantIntValue(index))
      return in.emit.constant(in.builder.getI64IntegerAttr(*constant));
    Value word =
        arith::IndexCastOp::create(in.builder, in.loc, i64, cast<Value>(index));
    return in.emit.wrap(tensor::FromElementsOp::create(
        in.builder, in.loc, RankedTensorType::get({}, i64), word));
  }

  Reader &in;
  Value indices;
  int64_t rank;
  /// Those of the operand.
  Sizes extents;
  /// Axes of the points.
  Integers windowAxes, batchAxes;
  /// Axes of the operand: those that a window spans, the others, those that run
  /// along the batch, and those on which the indices give a start.
  Integers spanned, dropped, operandBatch, started;
  /// Axes of the indices.
  Integers indexBatch;
  int64_t vectorAxis;

private:
  /// One component of all starts, laid along the batch's axes.
  Expr getStarts(int64_t component) const {
    Value starts = indices;
    if (vectorAxis < getRank(indices)) {
      Sizes sizes = in.getSizes(indices);
      Sizes offsets(sizes.size(), in.getIndex(0));
      offsets[vectorAxis] = in.getIndex(component);
      sizes[vectorAxis] = in.getIndex(1);
      starts = in.slice(indices, offsets, sizes, {}, vectorAxis);
    }
    Expr laid = in.emit.wrap(
        insertUnitAxes(in.builder, in.loc, starts, batchAxes, rank));
    // The largest ui64 must not become negative.
    if (laid.getType().isUnsignedInteger(64))
      laid = min(laid, 0x1p62);
    return laid.to(in.builder.getI64Type());
  }
};

} // namespace

static Expr index(Reader &in, StringRef name, Value indexed,
                  ArrayRef<Expr> indices, Value updates = {}) {
  SmallVector<Expr> operands{in.emit.wrap(indexed)};
  llvm::append_range(operands, indices);
  if (updates)
    operands.push_back(in.emit.wrap(updates));
  return in.emit.create(name, operands,
                        {{"axis", in.builder.getI64IntegerAttr(0)}});
}

/// A window that would cross an end is moved inside.
static Value importGather(Reader &in, const Sizes &sizes) {
  Value x = in.operands[0];
  Windows windows(in, kGather, in.getResultType().getRank());
  if (in.hasFailed())
    return {};
  if (windows.isSingle()) {
    Sizes starts = windows.readStarts(), taken = sizes;
    for (int64_t axis : windows.dropped)
      taken[axis] = in.getIndex(1);
    for (int64_t axis : windows.started)
      starts[axis] =
          in.clampStart(starts[axis], taken[axis], windows.extents[axis]);
    return in.slice(x, starts, taken, {}, windows.dropped);
  }
  Sizes pointSizes = windows.getPointSizes(sizes);
  SmallVector<Expr> indices =
      windows.locate(pointSizes, [&](Expr start, int64_t axis) {
        OpFoldResult last =
            in.compute<arith::SubIOp>(windows.extents[axis], sizes[axis]);
        return max(min(start, windows.toTensor(last)), 0);
      });
  return in.broadcast(
      indices.empty() ? x : index(in, "gather", x, indices).getValue(),
      pointSizes);
}

/// Returns null unless the scatter has one window, which is known to start
/// inside the operand, and not known to cross its end.
static Value updateSlice(Reader &in, const Windows &windows,
                         StringRef combiner) {
  Value x = in.operands[0], updates = in.operands[2];
  Sizes starts = windows.readStarts();
  Sizes sizes(starts.size(), in.getIndex(1));
  for (auto [axis, size] : llvm::zip(windows.spanned, in.getSizes(updates)))
    sizes[axis] = size;
  for (auto [start, size, extent] : llvm::zip(starts, sizes, windows.extents)) {
    OpFoldResult room = in.compute<arith::SubIOp>(
        in.compute<arith::SubIOp>(extent, size), start);
    if (getConstantIntValue(start).value_or(-1) < 0 ||
        getConstantIntValue(room).value_or(0) < 0)
      return {};
  }
  if (!combiner.empty()) {
    Value old = in.slice(x, starts, sizes, {}, windows.dropped);
    updates = combine(in, combiner, in.emit.wrap(old), in.emit.wrap(updates))
                  .getValue();
    updates.setType(old.getType());
  }
  return in.insert(updates, x, starts, sizes);
}

/// Combines the updates one at a time, since indices may repeat and the
/// dialect's scatters only store or add.
static Value scatterByLoops(Reader &in, Value dest, ArrayRef<Expr> indices,
                            const Reduction &reduction) {
  Value updates = in.operands[2];
  Sizes sizes = in.getSizes(updates);
  auto places = llvm::map_to_vector(indices, [&](Expr index) {
    return in.broadcast(index.getValue(), sizes);
  });
  auto step = [&](OpBuilder &builder, Location loc, ValueRange point,
                  ValueRange partial) -> scf::ValueVector {
    auto position = llvm::map_to_vector(places, [&](Value place) -> Value {
      return arith::IndexCastOp::create(
          builder, loc, builder.getIndexType(),
          tensor::ExtractOp::create(builder, loc, place, point));
    });
    ArithEmitter arith(builder, loc);
    Expr old = arith.wrap(
        tensor::ExtractOp::create(builder, loc, partial[0], position));
    Expr update =
        arith.wrap(tensor::ExtractOp::create(builder, loc, updates, point));
    return {tensor::InsertOp::create(
        builder, loc,
        arith.unwrap(reduction.combinePartials(old, update.to(old.getType()))),
        partial[0], position)};
  };
  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(sizes.size(), in.getValue(in.getIndex(value)));
  };
  SmallVector<Value> starts = repeat(0), steps = repeat(1);
  return scf::buildLoopNest(
             in.builder, in.loc, starts,
             getValueOrCreateConstantIndexOp(in.builder, in.loc, sizes), steps,
             dest, step)
      .results.front();
}

/// An update that is out of bounds is left out.
static Value importScatter(Reader &in) {
  Value x = in.operands[0], updates = in.operands[2];
  Windows windows(in, kScatter, getRank(updates));
  if (!in.expect(in.op->getNumRegions() == 1, "needs a body"))
    return {};
  std::string combiner = findCombiner(in.op->getRegion(0));
  if (combiner == "subtract") {
    combiner = "add";
    in.operands[2] = updates = (-in[2]).getValue();
  }
  auto unique = in.op->getAttrOfType<BoolAttr>("unique_indices");
  bool isSum = combiner == "add" && !in[0].isBool();
  bool isUnique = windows.isSingle() || (unique && unique.getValue());
  const Reduction *reduction = Reduction::lookup(
      in.op->getContext(), getReductionName(combiner, in[0].isBool()));
  if (!in.expect(
          describeBody(in.op->getRegion(0)) == "1" || reduction ||
              (!combiner.empty() && isUnique),
          "can be imported only if it stores, adds, multiplies or takes an "
          "extremum, or if its indices are unique and its body is one op"))
    return {};
  if (Value result =
          windows.isSingle() ? updateSlice(in, windows, combiner) : Value())
    return result;
  if (!in.expect(!windows.started.empty(), "needs indices for some axis"))
    return {};

  Sizes pointSizes = in.getSizes(updates);
  SmallVector<Expr> indices =
      windows.locate(pointSizes, [](Expr start, int64_t) { return start; });
  Expr isInside = in.emit.constant(in.builder.getBoolAttr(true));
  for (int64_t axis : windows.started)
    isInside = isInside & (indices[axis] >= 0) &
               (indices[axis] < windows.toTensor(windows.extents[axis]));
  // The other updates go to one spare slab, which is cut off at the end.
  int64_t grown = windows.started.front();
  Sizes zeros(indices.size(), in.getIndex(0)), spare = zeros;
  spare[grown] = in.getIndex(1);
  for (int64_t axis : windows.started)
    indices[axis] = select(
        isInside, indices[axis],
        windows.toTensor(axis == grown ? windows.extents[axis] : zeros[axis]));
  indices[grown] =
      in.emit.wrap(in.broadcast(indices[grown].getValue(), pointSizes));
  Value padded = in.pad(x, in[0].like(0).getValue(), zeros, spare);
  if (reduction && !isSum && !isUnique)
    return in.slice(scatterByLoops(in, padded, indices, *reduction), zeros,
                    windows.extents);
  if (!isSum && !combiner.empty())
    updates = combine(in, combiner, index(in, "gather", padded, indices),
                      in.emit.wrap(updates))
                  .getValue();
  Value result =
      index(in, isSum ? "scatter_add" : "scatter", padded, indices, updates)
          .getValue();
  result.setType(padded.getType());
  return in.slice(result, zeros, windows.extents);
}

void stablehlo::addIndexingRules(Rules &rules) {
  rules.add("stablehlo.gather", 2, [](Reader &in) {
    return importGather(in, in.getIndices(in.getIntegers(
                                "slice_sizes", getRank(in.operands[0]))));
  });
  rules.add("stablehlo.dynamic_gather", 3, [](Reader &in) {
    return importGather(
        in, in.readIndices(in.operands[2], getRank(in.operands[0])));
  });
  rules.add("stablehlo.scatter", 3, importScatter);
}
