//===- AbsorbComputation.cpp - linalg, arith and math as maps -------------===//

#include "MapEmitter.h"
#include "UpstreamScalars.h"
#include "cwise-c/Runtime.h"
#include "cwise/Abi/Kernel.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::cwise;

static bool isMappable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getRank() <= kMaxRank && !tensor.getEncoding() &&
         getTypeInMap(tensor.getElementType()) == tensor.getElementType();
}

static void absorbElementwise(MapEmitter &emit, Operation *op) {
  if (!canTranslateScalar(op) || !isMappable(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isMappable))
    return;
  Shape shape = emit.getShape(op->getOperand(0));
  for (Value operand : op->getOperands())
    for (auto [extent, other] : llvm::zip(shape, emit.getShape(operand)))
      emit.shapes.analysis.extents.unify(extent, other);
  if (!emit.shapes.checkResult(op, shape))
    return emit.replaceUnreachable(op, 0);
  emit.replace(op, emit.mapElements(op->getLoc(), shape,
                                    llvm::map_to_vector(op->getOperands(),
                                                        MapEmitter::whole),
                                    getElementTypeOrSelf(op->getResult(0)),
                                    [&](ArithEmitter &, ArrayRef<Expr> in) {
                                      return translateScalar(op, in);
                                    }));
}

/// The cwise reduction that `combiner` applies, or an empty name.
static StringRef getReductionName(Operation *combiner) {
  return StringSwitch<StringRef>(combiner->getName().getStringRef())
      .Cases({"arith.addf", "arith.addi"}, "sum")
      .Cases({"arith.mulf", "arith.muli"}, "prod")
      .Cases({"arith.maximumf", "arith.maxsi", "arith.maxui"}, "max")
      .Cases({"arith.minimumf", "arith.minsi", "arith.minui"}, "min")
      .Default("");
}

namespace {

/// Rebuilds a value of a structured op's body inside a map.
class BodyTranslator {
public:
  BodyTranslator(ArithEmitter &arith, Block &body) : arith(arith), body(body) {}

  Expr translate(Value result) {
    for (Operation &op : body.without_terminator()) {
      arith.loc = op.getLoc();
      if (auto require = dyn_cast<cwl::RequireOp>(op))
        check(require);
      else if (!values.contains(op.getResult(0)))
        values[op.getResult(0)] = translate(&op);
    }
    Expr value = values.at(result);
    // A check stays only if the result depends on it.
    return isValid ? select(isValid, value, 0) : value;
  }

  /// It must be given all that the body reads, and each `linalg.index`.
  DenseMap<Value, Expr> values;

private:
  SmallVector<Expr> lookup(ValueRange operands) const {
    return llvm::map_to_vector(operands, [&](Value x) { return values.at(x); });
  }

  void check(cwl::RequireOp require) {
    auto fields = llvm::map_to_vector(lookup(require.getSizes()),
                                      [](Expr x) { return x.getValue(); });
    Expr passes = arith.wrap(cwl::CheckOp::create(
        arith.builder, arith.loc, values.at(require.getCondition()).getValue(),
        require.getMessage(), fields, CWISE_BAD_SHAPE));
    isValid = isValid ? isValid & passes : passes;
  }

  Expr translate(Operation *op) {
    auto extract = dyn_cast<tensor::ExtractOp>(op);
    if (!extract)
      return translateScalar(op, lookup(op->getOperands()));
    auto indices =
        llvm::map_to_vector(lookup(extract.getIndices()), [&](Expr index) {
          return (isValid ? select(isValid, index, 0) : index).getValue();
        });
    return arith.wrap(cwl::LoadOp::create(arith.builder, arith.loc,
                                          extract.getTensor(), indices));
  }

  ArithEmitter &arith;
  Block &body;
  /// Whether all checks so far have passed, or null if there were none.
  Expr isValid;
};

/// Makes a map of each result of a structured op, and a reduction if it has
/// one.
class StructuredAbsorber {
public:
  StructuredAbsorber(MapEmitter &emit, linalg::LinalgOp op)
      : emit(emit), op(op), loc(op.getLoc()), body(*op.getBlock()) {}

  void run() {
    if (!op.hasPureTensorSemantics() || op->use_empty() ||
        op.getNumLoops() > kMaxRank ||
        !llvm::all_of(op->getOpOperands(),
                      [&](OpOperand &x) { return canRead(x); }) ||
        !llvm::all_of(op.getDpsInitsMutable(),
                      [&](OpOperand &x) { return canWrite(x); }) ||
        !canTranslateBody() || !findSpace())
      return;
    SmallVector<Value> results;
    for (OpOperand &init : op.getDpsInitsMutable())
      results.push_back(op.getNumReductionLoops() == 0 ? mapResult(init)
                                                       : reduceResult(init));
    emit.replace(op, results);
  }

private:
  bool isOutside(Value value) const { return value.getParentBlock() != &body; }

  bool canRead(OpOperand &operand) {
    Type type = operand.get().getType();
    if (!isa<ShapedType>(type))
      return bool(getTypeInMap(type));
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!isMappable(type) || map.getNumSymbols() > 0 || !isAxisMap(map))
      return false;
    return llvm::all_of(
        llvm::zip(getAxes(map), op.getShape(&operand)), [](auto axis) {
          return std::get<0>(axis) != kUnitAxis || std::get<1>(axis) == 1;
        });
  }

  Operation *getCombiner(OpOperand &init) {
    return op.getMatchingYieldValue(&init)->get().getDefiningOp();
  }

  /// An output must have exactly the parallel loops. In a reduction, its old
  /// value must go into one combiner, and nowhere else.
  bool canWrite(OpOperand &init) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray()))
      if (map.isFunctionOfDim(loop) != linalg::isParallelIterator(kind))
        return false;
    if (op.getNumReductionLoops() == 0)
      return true;
    Operation *combiner = getCombiner(init);
    Value old = op.getMatchingBlockArgument(&init);
    return combiner && combiner->hasOneUse() &&
           !getReductionName(combiner).empty() && old.hasOneUse() &&
           *old.user_begin() == combiner;
  }

  /// Whether `nested` gives the same value at every point, and reads no
  /// element.
  bool isInvariant(Operation &nested) const {
    return (isa<tensor::DimOp>(nested) ||
            nested.hasTrait<OpTrait::ConstantLike>()) &&
           llvm::all_of(nested.getOperands(),
                        [&](Value x) { return isOutside(x); }) &&
           getTypeInMap(nested.getResult(0).getType());
  }

  bool canTranslateBody() const {
    return llvm::all_of(body.without_terminator(), [&](Operation &nested) {
      if (auto extract = dyn_cast<tensor::ExtractOp>(nested))
        return isOutside(extract.getTensor()) &&
               isMappable(extract.getTensor().getType());
      if (auto require = dyn_cast<cwl::RequireOp>(nested))
        return require.getSizes().size() <= cwrt::kMaxCheckFields;
      return isa<linalg::IndexOp>(nested) || isInvariant(nested) ||
             (canTranslateScalar(&nested) &&
              !isa<ShapedType>(nested.getResult(0).getType()));
    });
  }

  /// The op's checks have made the extents along each loop equal.
  bool findSpace() {
    ExtentTable &extents = emit.shapes.analysis.extents;
    SmallVector<std::optional<Extent>> found(op.getNumLoops());
    for (OpOperand &operand : op->getOpOperands()) {
      if (op.isScalar(&operand))
        continue;
      for (auto [loop, extent] :
           llvm::zip(getAxes(op.getMatchingIndexingMap(&operand)),
                     emit.getShape(operand.get()))) {
        if (loop == kUnitAxis)
          continue;
        found[loop] = found[loop].value_or(extent);
        extents.unify(*found[loop], extent);
        if (!extents.areEqual(*found[loop], extent))
          return false;
      }
    }
    for (std::optional<Extent> extent : found) {
      if (!extent)
        return false;
      space.push_back(*extent);
    }
    return true;
  }

  /// Makes the map that gives `value` of the body, passed through `finish`.
  /// `order` has the op's loop for each of the map's, or `kUnitAxis`.
  Value mapValue(Value value, ArrayRef<int64_t> order, Type element,
                 function_ref<Expr(Expr)> finish) {
    Shape shape = getShape(order);
    auto getLoop = [&](int64_t loop) -> int64_t {
      return loop == kUnitAxis ? loop : llvm::find(order, loop) - order.begin();
    };
    SmallVector<Value> read;
    SmallVector<MapInput> inputs;
    SmallVector<std::pair<Value, Value>> scalars;
    for (OpOperand &operand : op->getOpOperands()) {
      Value argument = op.getMatchingBlockArgument(&operand);
      if (argument.use_empty())
        continue;
      if (op.isScalar(&operand)) {
        scalars.emplace_back(argument, operand.get());
      } else if (op.isDpsInit(&operand) && op.getNumReductionLoops() > 0) {
        // Only the combiner reads it, whose translation is never used.
        scalars.emplace_back(argument,
                             arith::ConstantOp::create(
                                 emit.builder, loc,
                                 emit.builder.getZeroAttr(argument.getType())));
      } else {
        read.push_back(argument);
        inputs.push_back(
            {operand.get(),
             llvm::map_to_vector(getAxes(op.getMatchingIndexingMap(&operand)),
                                 getLoop)});
      }
    }
    for (Operation &nested : body)
      if (auto index = dyn_cast<linalg::IndexOp>(nested)) {
        read.push_back(index);
        inputs.push_back(
            emit.getIota(loc, shape, getLoop(int64_t(index.getDim()))));
      } else if (isInvariant(nested)) {
        scalars.emplace_back(nested.getResult(0),
                             emit.builder.clone(nested)->getResult(0));
      }
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op->getRegions(), captured);
    for (Value outside : captured)
      if (!isa<ShapedType>(outside.getType()))
        scalars.emplace_back(outside, outside);
    for (auto &[inside, outside] : scalars)
      if (outside.getType().isIndex())
        outside = emit.toWord(loc, outside);

    Value result =
        emit.mapElements(loc, shape, inputs, element,
                         [&](ArithEmitter &arith, ArrayRef<Expr> in) {
                           BodyTranslator translator(arith, body);
                           for (auto [inside, given] : llvm::zip(read, in))
                             translator.values[inside] = given;
                           for (auto [inside, outside] : scalars) {
                             TypedAttr constant;
                             translator.values[inside] =
                                 matchPattern(outside, m_Constant(&constant)) &&
                                         isa<IntegerAttr, FloatAttr>(constant)
                                     ? arith.constant(constant)
                                     : arith.wrap(outside);
                           }
                           return finish(translator.translate(value));
                         });
    Block &made = result.getDefiningOp()->getRegion(0).front();
    for (Operation &nested : llvm::make_early_inc_range(llvm::reverse(made)))
      if (isOpTriviallyDead(&nested))
        nested.erase();
    return result;
  }

  Shape getShape(ArrayRef<int64_t> loops) const {
    return llvm::map_to_vector<4>(loops, [&](int64_t loop) {
      return loop == kUnitAxis ? emit.shapes.analysis.extents.getStatic(1)
                               : space[loop];
    });
  }

  Value mapResult(OpOperand &init) {
    return mapValue(op.getMatchingYieldValue(&init)->get(),
                    getAxes(op.getMatchingIndexingMap(&init)),
                    getElementTypeOrSelf(init.get()), std::identity());
  }

  Value reduceResult(OpOperand &init) {
    Operation *combiner = getCombiner(init);
    Value term = combiner->getOperand(combiner->getOperand(0) ==
                                      op.getMatchingBlockArgument(&init));
    Type element = term.getType();
    Type wide = getReducedType(element);
    if (isa<arith::MaxUIOp, arith::MinUIOp>(combiner))
      wide = emit.builder.getIntegerType(element.getIntOrFloatBitWidth(),
                                         /*isSigned=*/false);
    Value terms = mapValue(term, llvm::to_vector(llvm::seq(std::ssize(space))),
                           wide, [&](Expr x) { return x.to(wide); });
    SmallVector<int64_t> axes = getAxes(op.getMatchingIndexingMap(&init));
    Shape shape = getShape(axes);
    Value reduced =
        emit.reduce(loc, getReductionName(combiner), terms, axes, shape);
    return emit.mapElements(
        loc, shape, {MapEmitter::whole(init.get()), MapEmitter::whole(reduced)},
        element, [&](ArithEmitter &, ArrayRef<Expr> in) {
          return translateScalar(combiner, {in[0], in[1].to(element)});
        });
  }

  MapEmitter &emit;
  linalg::LinalgOp op;
  Location loc;
  Block &body;
  Shape space;
};

} // namespace

void cwise::absorbComputation(MapEmitter &emit, Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op);
      structured && !asMap(op))
    StructuredAbsorber(emit, structured).run();
  else if (op->hasTrait<OpTrait::Elementwise>())
    absorbElementwise(emit, op);
}
