//===- Movement.cpp - StableHLO's ops that move elements ------------------===//

#include "Reader.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

/// The result's shape, as the last operand lists it. Its type may know more.
static Sizes readResultSizes(Reader &in) {
  RankedTensorType type = in.getResultType();
  Sizes sizes = in.readIndices(in.operands.back(), type.getRank());
  for (auto [size, written] : llvm::zip(sizes, type.getShape()))
    if (ShapedType::isStatic(written))
      size = in.getIndex(written);
  return sizes;
}

static Value transpose(Reader &in, Value x, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return x;
  Sizes own = in.getSizes(x);
  auto sizes =
      llvm::map_to_vector(order, [&](int64_t axis) { return own[axis]; });
  return linalg::TransposeOp::create(
             in.builder, in.loc, x,
             in.createEmpty(sizes, getElementTypeOrSelf(x)), order)
      ->getResult(0);
}

static Value importTranspose(Reader &in) {
  Value x = in.operands[0];
  Integers order = in.getAxes("permutation", getRank(x));
  return in.expect(std::ssize(order) == getRank(x), "must list every axis")
             ? transpose(in, x, order)
             : x;
}

static Value importBroadcast(Reader &in, ArrayRef<OpFoldResult> sizes) {
  Value x = in.operands[0];
  int64_t rank = std::ssize(sizes);
  Integers places = in.getAxes("broadcast_dimensions", rank);
  if (!in.expect(std::ssize(places) == getRank(x),
                 "needs a place for each axis of its operand"))
    return x;
  auto order = llvm::to_vector(llvm::seq(getRank(x)));
  std::ranges::sort(order, {}, [&](int64_t axis) { return places[axis]; });
  llvm::sort(places);
  if (!places.empty())
    x = insertUnitAxes(in.builder, in.loc, transpose(in, x, order), places,
                       rank);
  return in.broadcast(x, sizes);
}

static Value importIota(Reader &in, ArrayRef<OpFoldResult> sizes) {
  int64_t axis = in.getAxis("iota_dimension", std::ssize(sizes));
  Value like = in.createEmpty(sizes, in.getResultType().getElementType());
  return in.emit
      .create("iota", in.emit.wrap(like),
              {{"axis", in.builder.getI64IntegerAttr(axis)}})
      .getValue();
}

/// Returns `kDynamic` if an extent is, and nothing if the count overflows.
static std::optional<int64_t> countElements(ShapedType type) {
  if (!type.hasStaticShape())
    return ShapedType::kDynamic;
  std::optional<int64_t> count = 1;
  for (int64_t size : type.getShape())
    count = count ? llvm::checkedMul(*count, size) : count;
  return count;
}

static Value importReshape(Reader &in, ArrayRef<OpFoldResult> sizes) {
  Value x = in.operands[0];
  auto source = cast<RankedTensorType>(x.getType());
  Value empty = in.createEmpty(sizes, source.getElementType());
  auto type = cast<RankedTensorType>(empty.getType());
  std::optional<int64_t> from = countElements(source), to = countElements(type);
  if (!in.expect(from && to && succeeded(verifyCompatibleDims({*from, *to})),
                 "must keep the number of elements") ||
      to == 0)
    return empty;
  auto regroup = [&](Value value, RankedTensorType result,
                     ArrayRef<ReassociationIndices> groups) -> Value {
    if (result.getRank() == getRank(value))
      return castShape(in.builder, value, result);
    if (result.getRank() < getRank(value))
      return tensor::CollapseShapeOp::create(in.builder, in.loc, result, value,
                                             groups);
    return tensor::ExpandShapeOp::create(
        in.builder, in.loc, result, value, groups,
        result == type ? Sizes(sizes) : in.getIndices(result.getShape()));
  };
  if (source.hasStaticShape() && type.hasStaticShape())
    if (auto groups = getReassociationIndicesForReshape(source, type))
      return regroup(x, type, *groups);

  auto joinAll = [](int64_t rank) {
    return SmallVector<ReassociationIndices>(
        rank > 0, llvm::to_vector<2>(llvm::seq(rank)));
  };
  Value flat = regroup(x, source.clone(*from), joinAll(source.getRank()));
  return regroup(castShape(in.builder, flat, source.clone(*to)), type,
                 joinAll(type.getRank()));
}

static Value importSlice(Reader &in, const Sizes &starts, const Sizes &limits,
                         const Sizes &strides) {
  Sizes sizes;
  for (auto [start, limit, stride] : llvm::zip(starts, limits, strides)) {
    if (!in.expect(getConstantIntValue(stride).value_or(1) > 0,
                   "needs positive strides"))
      return {};
    sizes.push_back(in.compute<arith::CeilDivSIOp>(
        in.compute<arith::SubIOp>(limit, start), stride));
  }
  return in.slice(in.operands[0], starts, sizes, strides);
}

/// The operands from `first` on, each clamped so that `sizes` fit.
static Sizes readStarts(Reader &in, size_t first, const Sizes &sizes) {
  Sizes starts = in.getSizes(in.operands[0]);
  if (in.expect(in.operands.size() == first + starts.size() &&
                    sizes.size() == starts.size(),
                "needs a start and a size for each axis"))
    for (auto [start, operand, size] :
         llvm::zip(starts, ArrayRef(in.operands).drop_front(first), sizes))
      start = in.clampStart(in.readIndex(operand), size, /*extent=*/start);
  return starts;
}

static Value importDynamicSlice(Reader &in) {
  Sizes sizes =
      in.getIndices(in.getIntegers("slice_sizes", getRank(in.operands[0])));
  return in.slice(in.operands[0], readStarts(in, 1, sizes), sizes);
}

static Value importDynamicUpdate(Reader &in) {
  Sizes sizes = in.getSizes(in.operands[1]);
  Sizes starts = readStarts(in, 2, sizes);
  return in.hasFailed()
             ? Value()
             : in.insert(in.operands[1], in.operands[0], starts, sizes);
}

static Value importPad(Reader &in, const Sizes &low, const Sizes &high,
                       const Sizes &interior) {
  Value x = in.operands[0], filling = in.operands[1];
  if (!llvm::all_of(interior, isZeroInteger)) {
    Sizes own = in.getSizes(x), strides, spread;
    for (auto [size, gap] : llvm::zip(own, interior)) {
      in.expect(getConstantIntValue(gap).value_or(0) >= 0,
                "needs interior padding that is not negative");
      strides.push_back(in.compute<arith::AddIOp>(gap, in.getIndex(1)));
      OpFoldResult withLastGap =
          in.compute<arith::MulIOp>(size, strides.back());
      spread.push_back(in.compute<arith::MaxSIOp>(
          in.compute<arith::SubIOp>(withLastGap, gap), in.getIndex(0)));
    }
    x = in.insert(x, in.broadcast(filling, spread),
                  Sizes(own.size(), in.getIndex(0)), own, strides);
  }
  return in.pad(x, filling, low, high);
}

static Value importReverse(Reader &in) {
  Value x = in.operands[0];
  Sizes sizes = in.getSizes(x);
  Sizes starts(sizes.size(), in.getIndex(0));
  Sizes strides(sizes.size(), in.getIndex(1));
  for (int64_t axis : in.getAxes("dimensions", getRank(x))) {
    starts[axis] = in.compute<arith::MaxSIOp>(
        in.compute<arith::SubIOp>(sizes[axis], in.getIndex(1)), in.getIndex(0));
    strides[axis] = in.getIndex(-1);
  }
  return in.slice(x, starts, sizes, strides);
}

static Value importConcatenate(Reader &in) {
  RankedTensorType type = in.getResultType();
  int64_t axis = in.getAxis("dimension", type.getRank());
  return tensor::ConcatOp::create(in.builder, in.loc, type, axis, in.operands);
}

static Value importDimensionSize(Reader &in) {
  Value x = in.operands[0];
  int64_t axis = in.getAxis("dimension", getRank(x));
  if (in.hasFailed())
    return {};
  Type i32 = in.builder.getI32Type();
  Value size = in.builder.createOrFold<arith::IndexCastOp>(
      in.loc, i32, in.getValue(in.getSizes(x)[axis]));
  return tensor::FromElementsOp::create(in.builder, in.loc,
                                        RankedTensorType::get({}, i32), size);
}

using TripleRule = Value (*)(Reader &, const Sizes &, const Sizes &,
                             const Sizes &);

/// Adds an op that has three lists of numbers as attributes, and its twin that
/// has them as further operands.
static void addWithTriple(Rules &rules, StringRef name, StringRef twin,
                          size_t arity, std::array<StringLiteral, 3> attributes,
                          TripleRule rule) {
  auto adapt = [=](bool isTwin) {
    return [=](Reader &in) {
      int64_t rank = getRank(in.operands[0]);
      std::array<Sizes, 3> lists;
      for (auto [index, list] : llvm::enumerate(lists))
        list = isTwin ? in.readIndices(in.operands[arity + index], rank)
                      : in.getIndices(in.getIntegers(attributes[index], rank));
      return in.hasFailed() ? Value() : rule(in, lists[0], lists[1], lists[2]);
    };
  };
  rules.add(name, arity, adapt(false));
  rules.add(twin, arity + 3, adapt(true));
}

void stablehlo::addMovementRules(Rules &rules) {
  // Each has a twin, whose further operand lists the result's extents.
  auto addWithShape = [&](StringRef name, size_t arity,
                          Value (*rule)(Reader &, ArrayRef<OpFoldResult>)) {
    rules.add(("stablehlo." + name).str(), arity,
              [=](Reader &in) { return rule(in, in.getResultSizes()); });
    rules.add(("stablehlo.dynamic_" + name).str(), arity + 1,
              [=](Reader &in) { return rule(in, readResultSizes(in)); });
  };
  addWithShape("broadcast_in_dim", 1, importBroadcast);
  addWithShape("iota", 0, importIota);
  addWithShape("reshape", 1, importReshape);
  addWithTriple(rules, "stablehlo.pad", "stablehlo.dynamic_pad", 2,
                {"edge_padding_low", "edge_padding_high", "interior_padding"},
                importPad);
  addWithTriple(rules, "stablehlo.slice", "stablehlo.real_dynamic_slice", 1,
                {"start_indices", "limit_indices", "strides"}, importSlice);
  rules.add("stablehlo.concatenate", 1, importConcatenate, /*orMore=*/true);
  rules.add("stablehlo.dynamic_slice", 1, importDynamicSlice, /*orMore=*/true);
  rules.add("stablehlo.dynamic_update_slice", 2, importDynamicUpdate,
            /*orMore=*/true);
  rules.add("stablehlo.get_dimension_size", 1, importDimensionSize);
  rules.add("stablehlo.reverse", 1, importReverse);
  rules.add("stablehlo.transpose", 1, importTranspose);
}
