//===- Reductions.cpp - StableHLO's reductions, windows and products ------===//

#include "Reader.h"
#include "cwise/IR/MovementOps.h"
#include "cwise/IR/Reduction.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

/// A window is imported as one slice for each of its elements.
static constexpr int64_t kMaxWindowElements = 256;

StringRef stablehlo::getReductionName(StringRef combiner, bool onBools) {
  if (onBools)
    return llvm::StringSwitch<StringRef>(combiner)
        .Cases({"add", "maximum", "or"}, "any")
        .Cases({"and", "minimum", "multiply"}, "all")
        .Default("");
  return llvm::StringSwitch<StringRef>(combiner)
      .Case("add", "sum")
      .Case("multiply", "prod")
      .Case("maximum", "max")
      .Case("minimum", "min")
      .Default("");
}

static bool isSplatOf(Value value, TypedAttr element) {
  SplatElementsAttr splat;
  return matchPattern(value, m_Constant(&splat)) &&
         getElement(splat, 0) == element;
}

static bool isIdentity(Value initial, StringRef reduction) {
  const Reduction *found = Reduction::lookup(initial.getContext(), reduction);
  Type element = getElementTypeOrSelf(initial);
  // Complex numbers have no extrema, which the verifier will say.
  return found && !(found->isIdempotent() && isa<ComplexType>(element)) &&
         isSplatOf(initial, found->getEmptyResult(element));
}

static Expr withInitial(Reader &in, StringRef combiner, Expr result) {
  return isIdentity(in.operands[1], getReductionName(combiner, result.isBool()))
             ? result
             : combine(in, combiner, in[1], result);
}

/// Whether each element of `tensor` is its index along `axis`.
static bool isIota(Value tensor, int64_t axis) {
  auto iota = tensor.getDefiningOp<IotaOp>();
  return iota && int64_t(iota.getAxis()) == axis;
}

/// JAX's argmax and argmin, which reduce the values and their indices together.
static Results importPosition(Reader &in, ArrayRef<int64_t> axes) {
  for (auto [extremum, test] : {std::pair("max", "GT"), {"min", "LT"}}) {
    std::string wins = llvm::formatv("or({0}(0,2),NE(0,0))", test);
    std::string body = llvm::formatv(
        "select({0},0,2);select(or({0},and(EQ(0,2),LT(1,3))),1,3)", wins);
    Type position = in[1].getType();
    if (describeBody(in.op->getRegion(0)) != body || axes.size() != 1 ||
        !isIota(in.operands[1], axes[0]) ||
        !isIdentity(in.operands[2], extremum) ||
        !isSplatOf(in.operands[3], getZero(position)))
      continue;
    Expr values = in[0].isBool() ? in[0].to(in.builder.getI8Type()) : in[0];
    Expr best =
        in.emit.create(Twine("reduce_") + extremum, values,
                       {{"axes", in.builder.getDenseI64ArrayAttr(axes)}});
    Expr found =
        in.emit.create(Twine("reduce_arg") + extremum, in[0],
                       {{"axis", in.builder.getI64IntegerAttr(axes[0])}});
    return {best.to(in[0].getType()).getValue(), found.to(position).getValue()};
  }
  in.expect(false, "can be imported with several inputs only as JAX's argmax "
                   "or argmin");
  return {};
}

static Results importReduce(Reader &in) {
  size_t inputs = in.op->getNumResults();
  if (!in.expect(inputs > 0 && in.operands.size() == 2 * inputs &&
                     in.op->getNumRegions() == 1,
                 "needs a body, and an input and an initial value for each "
                 "result"))
    return {};
  Integers axes = in.getAxes("dimensions", getRank(in.operands[0]));
  llvm::sort(axes);
  if (inputs > 1)
    return importPosition(in, axes);
  // The body may compute in a wider type.
  Expr terms = in[0].to(in[1].getType());
  std::string combiner = findCombiner(in.op->getRegion(0));
  StringRef name = getReductionName(combiner, terms.isBool());
  if (!in.expect(!name.empty(), "can be imported only as a sum, a product, an "
                                "extremum, an any or an all"))
    return {};
  Expr result =
      in.emit.create("reduce_" + name, terms,
                     {{"axes", in.builder.getDenseI64ArrayAttr(axes)}});
  return {withInitial(in, combiner, result).getValue()};
}

namespace {
struct Window {
  Sizes sizes, strides, baseDilations, dilations, low, high;
};
} // namespace

/// A running reduction is written as a window that is as long as its axis, over
/// an input that is padded on one side. Returns null for any other window.
static Expr findScan(Reader &in, const Window &window, StringRef reduction) {
  auto isOne = [](const Sizes &all) { return llvm::all_of(all, isOneInteger); };
  auto wide = llvm::filter_to_vector(
      llvm::seq(std::ssize(window.sizes)),
      [&](int64_t axis) { return !isOneInteger(window.sizes[axis]); });
  Sizes pads =
      llvm::filter_to_vector(llvm::to_vector(llvm::concat<const OpFoldResult>(
                                 window.low, window.high)),
                             std::not_fn(isZeroInteger));
  if (reduction.empty() || in[0].isBool() || wide.size() != 1 ||
      pads.size() != 1 || !isOne(window.strides) || !isOne(window.dilations))
    return {};
  int64_t axis = wide.front();
  bool isReverse = !isZeroInteger(window.high[axis]);
  if (!isReverse && isZeroInteger(window.low[axis]))
    return {};

  OpFoldResult extent = in.getSizes(in.operands[0])[axis];
  OpFoldResult padded = in.compute<arith::AddIOp>(pads.front(), in.getIndex(1));
  OpFoldResult misfit = in.compute<arith::OrIOp>(
      in.compute<arith::XOrIOp>(window.sizes[axis], extent),
      in.compute<arith::XOrIOp>(padded, extent));
  if (isa<Attribute>(window.sizes[axis]) && !isZeroInteger(misfit))
    return {};
  if (!isZeroInteger(misfit))
    cf::AssertOp::create(
        in.builder, in.loc,
        arith::CmpIOp::create(in.builder, in.loc, arith::CmpIPredicate::eq,
                              in.getValue(misfit), in.getValue(in.getIndex(0))),
        "a window of dynamic size must be that of a running reduction");
  NamedAttrList attributes;
  attributes.set("axis", in.builder.getI64IntegerAttr(axis));
  if (isReverse)
    attributes.set("reverse", in.builder.getUnitAttr());
  return in.emit.create("scan_" + reduction, in[0].to(in[1].getType()),
                        attributes);
}

static Expr combineSlices(Reader &in, const Window &window,
                          StringRef combiner) {
  Integers box = getConstantIntValues(window.sizes).value_or(Integers{0});
  int64_t count = 1;
  for (int64_t size : box)
    count = size > 0 && size <= kMaxWindowElements &&
                    count * size <= kMaxWindowElements
                ? count * size
                : 0;
  if (!in.expect(count > 0, "can be imported only as a running reduction, or "
                            "with a static window of 1 to " +
                                Twine(kMaxWindowElements) + " elements"))
    return in[0];
  Value padded = in.pad(in[0].to(in[1].getType()).getValue(), in.operands[1],
                        window.low, window.high);
  Sizes sizes = in.getSizes(padded);
  for (auto [size, length, stride, dilation] :
       llvm::zip(sizes, box, window.strides, window.dilations)) {
    OpFoldResult reach =
        in.compute<arith::MulIOp>(in.getIndex(length - 1), dilation);
    OpFoldResult starts = in.compute<arith::MaxSIOp>(
        in.compute<arith::SubIOp>(size, reach), in.getIndex(0));
    size = in.compute<arith::CeilDivSIOp>(starts, stride);
  }
  Expr result;
  for (int64_t element : llvm::seq(count)) {
    Sizes offsets = in.getIndices(delinearize(element, computeStrides(box)));
    for (auto [offset, dilation] : llvm::zip(offsets, window.dilations))
      offset = in.compute<arith::MulIOp>(offset, dilation);
    Expr term = in.emit.wrap(in.slice(padded, offsets, sizes, window.strides));
    result = result ? combine(in, combiner, result, term) : term;
  }
  return result;
}

static Value importWindow(Reader &in, const Window &window, Region &body) {
  auto isPositive = [](OpFoldResult step) {
    return getConstantIntValue(step).value_or(0) > 0;
  };
  if (!in.expect(llvm::all_of(window.baseDilations, isOneInteger) &&
                     llvm::all_of(window.strides, isPositive) &&
                     llvm::all_of(window.dilations, isPositive),
                 "can be imported only with constant, positive steps, and with "
                 "no dilation of its input"))
    return {};
  std::string combiner = findCombiner(body);
  Expr result =
      findScan(in, window, getReductionName(combiner, in[0].isBool()));
  result = result ? result : combineSlices(in, window, combiner);
  return withInitial(in, combiner, result).getValue();
}

static Value importStaticWindow(Reader &in) {
  int64_t rank = getRank(in.operands[0]);
  auto read = [&](StringRef name) {
    return in.getIndices(in.getIntegers(name, rank, /*fallback=*/1));
  };
  Window window{read("window_dimensions"),
                read("window_strides"),
                read("base_dilations"),
                read("window_dilations"),
                {},
                {}};
  for (auto [index, amount] :
       llvm::enumerate(in.getIntegers("padding", 2 * rank, /*fallback=*/0)))
    (index % 2 == 0 ? window.low : window.high).push_back(in.getIndex(amount));
  return in.expect(in.op->getNumRegions() == 1, "needs a body")
             ? importWindow(in, window, in.op->getRegion(0))
             : Value();
}

func::FuncOp stablehlo::findCalledBody(Operation *op) {
  auto callees = op->getAttrOfType<ArrayAttr>("called_computations");
  auto name = callees && callees.size() == 1
                  ? dyn_cast<FlatSymbolRefAttr>(callees[0])
                  : nullptr;
  return name ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, name)
              : nullptr;
}

Value stablehlo::importDynamicWindow(Reader &in) {
  func::FuncOp body = findCalledBody(in.op);
  if (!in.expect(body && in.operands.size() == 7,
                 "needs 7 operands, and one function to call"))
    return {};
  int64_t rank = getRank(in.operands[0]);
  auto read = [&](size_t operand) {
    return in.readIndices(in.operands[operand], rank);
  };
  Window window{read(2), read(3), read(4), read(5), {}, {}};
  for (int64_t axis : llvm::seq(rank)) {
    window.low.push_back(in.readIndex(in.operands[6], {axis, 0}));
    window.high.push_back(in.readIndex(in.operands[6], {axis, 1}));
  }
  return importWindow(in, window, body.getBody());
}

/// The loops are the result's axes, and then the contracted ones.
static Value importDot(Reader &in) {
  std::array<Integers, 2> batch, contracted, loops;
  for (auto [side, name] : llvm::enumerate(std::array{"lhs", "rhs"})) {
    auto read = [&](StringRef kind) {
      return in.getAxes("dot_dimension_numbers",
                        (name + kind + "_dimensions").str(),
                        getRank(in.operands[side]));
    };
    batch[side] = read("_batching");
    contracted[side] = read("_contracting");
    loops[side].assign(getRank(in.operands[side]), kUnitAxis);
  }
  Type element = in.getResultType().getElementType();
  if (!in.expect(batch[0].size() == batch[1].size() &&
                     contracted[0].size() == contracted[1].size(),
                 "needs as many axes of each kind on both sides"))
    return {};

  Sizes sizes;
  auto addLoop = [&](size_t side, int64_t axis) {
    in.expect(loops[side][axis] == kUnitAxis, "lists an axis twice");
    loops[side][axis] = std::ssize(sizes);
    sizes.push_back(in.getSizes(in.operands[side])[axis]);
  };
  auto addShared = [&](const std::array<Integers, 2> &axes) {
    for (auto [left, right] : llvm::zip(axes[0], axes[1])) {
      in.expect(loops[1][right] == kUnitAxis, "lists an axis twice");
      loops[1][right] = std::ssize(sizes);
      addLoop(0, left);
    }
  };
  addShared(batch);
  for (size_t side : {0, 1})
    for (int64_t axis : llvm::seq(std::ssize(loops[side])))
      if (loops[side][axis] == kUnitAxis &&
          !llvm::is_contained(contracted[side], axis))
        addLoop(side, axis);
  int64_t rank = std::ssize(sizes);
  addShared(contracted);
  if (in.hasFailed())
    return {};

  // `arith` has no unsigned types, narrow products would round too early, and a
  // sum of bools would wrap.
  unsigned width = getPartType(element).getIntOrFloatBitWidth();
  Type wide = isa<IntegerType>(element)
                  ? in.builder.getIntegerType(width == 1 ? 64 : width)
              : width < 32 ? in.builder.getF32Type()
                           : getPartType(element);
  Value zeros = in.broadcast(in.emit.constant(getZero(wide)).getValue(),
                             ArrayRef(sizes).take_front(rank));
  auto getMap = [&](ArrayRef<int64_t> axes) {
    return getAxisMap(axes, std::ssize(sizes), in.builder.getContext());
  };
  SmallVector<utils::IteratorType> kinds(rank, utils::IteratorType::parallel);
  kinds.resize(sizes.size(), utils::IteratorType::reduction);
  auto contract = [&](Expr x, Expr y) {
    SmallVector<Value> factors{x.to(wide).getValue(), y.to(wide).getValue()};
    auto product = linalg::GenericOp::create(
        in.builder, in.loc, zeros.getType(), factors, zeros,
        ArrayRef{getMap(loops[0]), getMap(loops[1]),
                 getMap(llvm::to_vector(llvm::seq(rank)))},
        kinds, [](OpBuilder &builder, Location loc, ValueRange scalars) {
          ArithBuilder arith(builder, loc);
          linalg::YieldOp::create(
              builder, loc,
              arith.add(scalars[2], arith.mul(scalars[0], scalars[1])));
        });
    return in.emit.wrap(product.getResult(0));
  };
  if (!isa<ComplexType>(element))
    return contract(in[0], in[1]).to(element).getValue();
  auto [a, b] = Complex(in[0].to(element));
  auto [c, d] = Complex(in[1].to(element));
  return makeComplex(contract(a, c) - contract(b, d),
                     contract(a, d) + contract(b, c))
      .getValue();
}

void stablehlo::addReductionRules(Rules &rules) {
  rules.add("stablehlo.dot_general", 2, importDot);
  rules.add("stablehlo.reduce", importReduce);
  rules.add("stablehlo.reduce_window", 2, importStaticWindow);
}
