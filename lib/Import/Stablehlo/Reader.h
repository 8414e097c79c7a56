//===- Reader.h - One StableHLO op, as a rule reads it ----------*- C++ -*-===//
//
// StableHLO is not linked, so its ops are known only by their names, and its
// own attributes only by their text. Nothing has verified them.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_IMPORT_STABLEHLO_READER_H
#define CWISE_LIB_IMPORT_STABLEHLO_READER_H

#include "cwise/Transforms/TensorEmitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::cwise::stablehlo {

using Integers = SmallVector<int64_t>;
using Sizes = SmallVector<OpFoldResult>;
using Results = SmallVector<Value>;

/// Reads an op's attributes, and builds what takes its place. Its operands and
/// results are known to be ranked tensors of cwise's element types.
///
/// A getter that finds a fault reports it, and returns a harmless value. So a
/// rule needs to test `hasFailed` only before it relies on what it has read.
class Reader {
public:
  Reader(Operation *op, OpBuilder &builder)
      : op(op), operands(op->getOperands()), builder(builder),
        loc(op->getLoc()), emit(builder, loc) {}

  /// Returns whether all is well so far. Only the first complaint is reported.
  bool expect(bool condition, const Twine &complaint);
  bool hasFailed() const { return failed; }

  Expr operator[](size_t operand) { return emit.wrap(operands[operand]); }
  RankedTensorType getResultType() const;
  /// The result's shape, which must be static.
  Sizes getResultSizes();

  /// An attribute that holds integers. If it is absent, all `count` of them are
  /// `fallback`.
  Integers getIntegers(StringRef name, int64_t count,
                       std::optional<int64_t> fallback = {});
  /// An attribute that lists different axes of a tensor of this rank.
  Integers getAxes(StringRef name, int64_t rank);
  int64_t getAxis(StringRef name, int64_t rank);
  /// Likewise for a field of an attribute, as in `#stablehlo.dot<a = [0]>`.
  Integers getAxes(StringRef name, StringRef field, int64_t rank);

  /// One element of a tensor of integers, as an index.
  OpFoldResult readIndex(Value tensor, ArrayRef<int64_t> position = {});
  /// All elements of a vector, which must have `count`.
  Sizes readIndices(Value vector, int64_t count);
  /// An `arith` op on indices, folded if it can be.
  template <typename Op>
  OpFoldResult compute(OpFoldResult x, OpFoldResult y) {
    Value left = getValue(x);
    return getAsOpFoldResult(builder.createOrFold<Op>(loc, left, getValue(y)));
  }
  OpFoldResult getIndex(int64_t value) { return builder.getIndexAttr(value); }
  Sizes getIndices(ArrayRef<int64_t> values);
  Value getValue(OpFoldResult index);
  Sizes getSizes(Value tensor);

  Value createEmpty(ArrayRef<OpFoldResult> sizes, Type element);
  Value broadcast(Value tensor, ArrayRef<OpFoldResult> sizes);
  /// Empty `strides` are all 1. The axes in `dropped` must have size 1.
  Value slice(Value tensor, ArrayRef<OpFoldResult> offsets,
              ArrayRef<OpFoldResult> sizes, Sizes strides = {},
              ArrayRef<int64_t> dropped = {});
  Value insert(Value part, Value whole, ArrayRef<OpFoldResult> offsets,
               ArrayRef<OpFoldResult> sizes, Sizes strides = {});
  /// A negative amount crops. `filling` has rank 0.
  Value pad(Value tensor, Value filling, ArrayRef<OpFoldResult> low,
            ArrayRef<OpFoldResult> high);
  /// The nearest start at which `size` elements lie within `extent`.
  OpFoldResult clampStart(OpFoldResult start, OpFoldResult size,
                          OpFoldResult extent);

  Operation *op;
  SmallVector<Value> operands;
  OpBuilder &builder;
  Location loc;
  TensorEmitter emit;

private:
  Integers checkAxes(Integers axes, const Twine &name, int64_t rank);
  /// The type of a tensor of these sizes, of which none may be negative.
  RankedTensorType getType(ArrayRef<OpFoldResult> sizes, Type element);

  bool failed = false;
};

inline int64_t getRank(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank();
}

/// The value of an enum, as `GT` in `#stablehlo<comparison_direction GT>`.
std::string getEnumCase(Operation *op, StringRef name);

/// What a region's one block returns, as an expression such as `add(0,1)`. The
/// numbers are the block's arguments, and several results are joined by `;`.
std::string describeBody(Region &region);

/// The name of the op of which a body returns the result for its two arguments,
/// or else an empty one.
std::string findCombiner(Region &region);

/// The name of cwise's reduction by `combiner`, or an empty one.
StringRef getReductionName(StringRef combiner, bool onBools);

/// Applies the elementwise StableHLO op of this name.
Expr combine(Reader &in, StringRef name, Expr x, Expr y);

/// How each op is imported, by its name.
class Rules {
public:
  using Rule = std::function<Results(Reader &)>;

  void add(StringRef name, Rule rule) { rules[name] = std::move(rule); }
  /// For an op with one result and `arity` operands, or with `orMore` at least
  /// that many.
  void add(StringRef name, size_t arity,
           const std::function<Value(Reader &)> &rule, bool orMore = false);
  Rule lookup(StringRef name) const { return rules.lookup(name); }

private:
  llvm::StringMap<Rule> rules;
};

const Rules &getRules();
void addControlFlowRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addIndexingRules(Rules &rules);
void addMovementRules(Rules &rules);
void addReductionRules(Rules &rules);

/// The one function that a custom call names, or null.
func::FuncOp findCalledBody(Operation *op);
/// Imports the call of `stablehlo.dynamic_reduce_window`.
Value importDynamicWindow(Reader &in);

} // namespace mlir::cwise::stablehlo

#endif // CWISE_LIB_IMPORT_STABLEHLO_READER_H
