//===- Reader.cpp - One StableHLO op, as a rule reads it ------------------===//

#include "Reader.h"
#include "cwise/IR/Views.h"
#include "cwise/Import/ScalarFinder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::stablehlo;

bool Reader::expect(bool condition, const Twine &complaint) {
  if (!condition && !std::exchange(failed, true))
    op->emitOpError() << complaint;
  return !failed;
}

void Rules::add(StringRef name, size_t arity,
                const std::function<Value(Reader &)> &rule, bool orMore) {
  add(name, [=](Reader &in) -> Results {
    size_t count = in.operands.size();
    if (!in.expect((orMore ? count >= arity : count == arity) &&
                       in.op->getNumResults() == 1,
                   Twine("needs ") + (orMore ? "at least " : "") +
                       Twine(arity) + " operand(s) and one result"))
      return {};
    return {rule(in)};
  });
}

//===----------------------------------------------------------------------===//
// Attributes and regions
//===----------------------------------------------------------------------===//

static std::string getText(Operation *op, StringRef name) {
  std::string text;
  if (Attribute attribute = op->getAttr(name))
    llvm::raw_string_ostream(text) << attribute;
  return text;
}

std::string stablehlo::getEnumCase(Operation *op, StringRef name) {
  return StringRef(getText(op, name)).rsplit(' ').second.rtrim('>').str();
}

static std::optional<Integers> toIntegers(Attribute attribute) {
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attribute))
    return Integers(array.asArrayRef());
  if (auto one = dyn_cast_if_present<IntegerAttr>(attribute);
      one && one.getType().isInteger(64))
    return Integers{one.getValue().getSExtValue()};
  auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attribute);
  if (dense && dense.getElementType().isSignlessInteger(64) &&
      dense.size() <= 2 * kMaxRank)
    return Integers(dense.getValues<int64_t>());
  return std::nullopt;
}

Integers Reader::getIntegers(StringRef name, int64_t count,
                             std::optional<int64_t> fallback) {
  if (fallback && !op->hasAttr(name))
    return Integers(count, *fallback);
  std::optional<Integers> values = toIntegers(op->getAttr(name));
  return expect(values && std::ssize(*values) == count,
                "needs " + Twine(count) + " integer(s) in '" + name + "'")
             ? *values
             : Integers(count, 1);
}

Integers Reader::checkAxes(Integers axes, const Twine &name, int64_t rank) {
  for (int64_t axis : axes)
    if (!expect(axis >= 0 && axis < rank && llvm::count(axes, axis) == 1,
                "needs different axes below " + Twine(rank) + " in '" + name +
                    "', but has " + Twine(axis)))
      return {};
  return axes;
}

Integers Reader::getAxes(StringRef name, int64_t rank) {
  std::optional<Integers> axes = toIntegers(op->getAttr(name));
  expect(axes.has_value(), "needs integers in '" + name + "'");
  return checkAxes(axes.value_or(Integers()), name, rank);
}

int64_t Reader::getAxis(StringRef name, int64_t rank) {
  Integers axes = checkAxes(getIntegers(name, 1), name, rank);
  return axes.empty() ? 0 : axes.front();
}

Integers Reader::getAxes(StringRef name, StringRef field, int64_t rank) {
  std::string text = getText(op, name);
  expect(!text.empty(), "needs the attribute '" + name + "'");
  llvm::erase_if(text, llvm::isSpace);
  // A field that is empty or 0 is left out.
  size_t start = std::min(text.find(("<" + field + "=").str()),
                          text.find(("," + field + "=").str()));
  if (start == std::string::npos)
    return {};
  StringRef value = StringRef(text).substr(start + field.size() + 2);
  value = value.consume_front("[") ? value.split(']').first
                                   : value.take_while(llvm::isDigit);
  SmallVector<StringRef> items;
  value.split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  Integers axes(items.size());
  for (auto [item, axis] : llvm::zip(items, axes))
    expect(llvm::to_integer(item, axis, 10),
           "needs integers in '" + field + "'");
  return checkAxes(axes, field, rank);
}

static std::string describeValue(Value value, Block &body, int depth) {
  Operation *op = value.getDefiningOp();
  if (value.getParentBlock() != &body || (op && depth == 0))
    return "?";
  if (!op)
    return std::to_string(cast<BlockArgument>(value).getArgNumber());
  std::string name = getEnumCase(op, "comparison_direction");
  auto operands = llvm::map_range(op->getOperands(), [&](Value operand) {
    return describeValue(operand, body, depth - 1);
  });
  return (name.empty() ? op->getName().stripDialect().str() : name) + "(" +
         llvm::join(llvm::to_vector(operands), ",") + ")";
}

std::string stablehlo::describeBody(Region &region) {
  // No body that is recognised is deeper.
  constexpr int kMaxDepth = 4;
  if (!region.hasOneBlock() || region.front().empty())
    return "?";
  Block &body = region.front();
  return llvm::join(llvm::map_to_vector(body.back().getOperands(),
                                        [&](Value result) {
                                          return describeValue(result, body,
                                                               kMaxDepth);
                                        }),
                    ";");
}

std::string stablehlo::findCombiner(Region &region) {
  std::string body = describeBody(region);
  StringRef name = body;
  if (name.consume_back("(1,0)"))
    return llvm::is_contained(
               {"add", "and", "maximum", "minimum", "multiply", "or", "xor"},
               name)
               ? name.str()
               : "";
  return name.consume_back("(0,1)") && llvm::all_of(name, llvm::isLower)
             ? name.str()
             : "";
}

//===----------------------------------------------------------------------===//
// Sizes and indices
//===----------------------------------------------------------------------===//

RankedTensorType Reader::getResultType() const {
  return cast<RankedTensorType>(op->getResult(0).getType());
}

Sizes Reader::getResultSizes() {
  RankedTensorType type = getResultType();
  return expect(type.hasStaticShape(), "needs a result of static shape")
             ? getIndices(type.getShape())
             : Sizes(type.getRank(), getIndex(1));
}

Sizes Reader::getIndices(ArrayRef<int64_t> values) {
  return getAsIndexOpFoldResult(builder.getContext(), values);
}

Value Reader::getValue(OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(builder, loc, index);
}

Sizes Reader::getSizes(Value tensor) {
  return tensor::getMixedSizes(builder, loc, tensor);
}

OpFoldResult Reader::readIndex(Value tensor, ArrayRef<int64_t> position) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!expect(isa<IntegerType>(type.getElementType()) &&
                  llvm::equal(position, type.getShape(), std::less()),
              "has an operand that does not hold the integers that it needs"))
    return getIndex(0);
  Expr integers = emit.wrap(tensor);
  if (!integers.isSigned())
    integers = integers.to(builder.getI64Type());
  if (Value known = ScalarFinder().find(
          tensor, linearize(position, computeStrides(type.getShape()))))
    if (std::optional<int64_t> constant = getConstantIntValue(known);
        constant && (*constant >= 0 || integers.getValue() == tensor))
      return getIndex(*constant);
  Value scalar = tensor::ExtractOp::create(
      builder, loc,
      integers.to(builder.getIntegerType(integers.getWidth())).getValue(),
      getValueOrCreateConstantIndexOp(builder, loc, getIndices(position)));
  return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                    scalar)
      .getResult();
}

Sizes Reader::readIndices(Value vector, int64_t count) {
  expect(cast<ShapedType>(vector.getType()).getShape() == ArrayRef(count),
         "needs an operand of " + Twine(count) + " integer(s)");
  return llvm::map_to_vector(llvm::seq(count),
                             [&](int64_t at) { return readIndex(vector, at); });
}

OpFoldResult Reader::clampStart(OpFoldResult start, OpFoldResult size,
                                OpFoldResult extent) {
  return compute<arith::MaxSIOp>(
      compute<arith::MinSIOp>(start, compute<arith::SubIOp>(extent, size)),
      getIndex(0));
}

//===----------------------------------------------------------------------===//
// Upstream's ops that move elements
//===----------------------------------------------------------------------===//

RankedTensorType Reader::getType(ArrayRef<OpFoldResult> sizes, Type element) {
  Integers shape;
  for (OpFoldResult size : sizes) {
    std::optional<int64_t> known = getConstantIntValue(size);
    bool isValid = expect(!known || *known >= 0, "has a negative extent");
    shape.push_back(isa<Value>(size) ? ShapedType::kDynamic
                    : isValid        ? *known
                                     : 0);
  }
  return RankedTensorType::get(shape, element);
}

Value Reader::createEmpty(ArrayRef<OpFoldResult> sizes, Type element) {
  return tensor::EmptyOp::create(builder, loc, getType(sizes, element),
                                 decomposeMixedValues(sizes).second);
}

Value Reader::broadcast(Value tensor, ArrayRef<OpFoldResult> sizes) {
  Value like = createEmpty(sizes, getElementTypeOrSelf(tensor));
  Value result =
      emit.create("broadcast_to", {emit.wrap(like), emit.wrap(tensor)})
          .getValue();
  // If the shapes do not fit, the verifier is to say so.
  result.setType(like.getType());
  return result;
}

Value Reader::slice(Value tensor, ArrayRef<OpFoldResult> offsets,
                    ArrayRef<OpFoldResult> sizes, Sizes strides,
                    ArrayRef<int64_t> dropped) {
  Type element = getElementTypeOrSelf(tensor);
  Sizes kept;
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (!llvm::is_contained(dropped, int64_t(axis)))
      kept.push_back(size);
  RankedTensorType type = getType(kept, element);
  // Upstream rejects a static offset at the end, even for an empty slice.
  if (llvm::is_contained(type.getShape(), 0))
    return createEmpty(kept, element);
  strides.resize(sizes.size(), getIndex(1));
  return tensor::ExtractSliceOp::create(builder, loc, type, tensor, offsets,
                                        sizes, strides);
}

Value Reader::insert(Value part, Value whole, ArrayRef<OpFoldResult> offsets,
                     ArrayRef<OpFoldResult> sizes, Sizes strides) {
  if (llvm::any_of(sizes, isZeroInteger))
    return whole;
  strides.resize(sizes.size(), getIndex(1));
  return tensor::InsertSliceOp::create(builder, loc, part, whole, offsets,
                                       sizes, strides);
}

Value Reader::pad(Value tensor, Value filling, ArrayRef<OpFoldResult> low,
                  ArrayRef<OpFoldResult> high) {
  if (!expect(getRank(filling) == 0, "needs a padding value of rank 0"))
    return tensor;
  Sizes before, after, offsets, sizes = getSizes(tensor);
  for (auto [size, first, last] : llvm::zip(sizes, low, high)) {
    before.push_back(compute<arith::MaxSIOp>(first, getIndex(0)));
    after.push_back(compute<arith::MaxSIOp>(last, getIndex(0)));
    offsets.push_back(compute<arith::SubIOp>(before.back(), first));
    size = compute<arith::AddIOp>(size, compute<arith::AddIOp>(first, last));
    // Larger amounts could overflow a static extent.
    expect(llvm::all_of(Sizes{first, last},
                        [](OpFoldResult amount) {
                          return llvm::isInt<48>(
                              getConstantIntValue(amount).value_or(0));
                        }),
           "pads by more than any tensor can hold");
  }
  Value padded = tensor;
  if (!llvm::all_of(llvm::concat<OpFoldResult>(before, after), isZeroInteger) &&
      !hasFailed())
    padded = tensor::PadOp::create(
        builder, loc, Type(), tensor, before, after,
        tensor::ExtractOp::create(builder, loc, filling, ValueRange())
            .getResult());
  bool crops = !llvm::equal(before, low) || !llvm::equal(after, high);
  return crops ? slice(padded, offsets, sizes) : padded;
}
