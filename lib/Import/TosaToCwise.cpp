//===- TosaToCwise.cpp - TOSA's ops as cwise ops --------------------------===//
//
// TOSA stretches extents of 1 between operands of one rank, which is a case of
// NumPy's rule. What it leaves unpredictable gets the value that cwise defines.
//
//===----------------------------------------------------------------------===//

#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/Import/Passes.h"
#include "cwise/Transforms/TensorEmitter.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_TOSATOCWISEPASS
#include "cwise/Import/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

namespace {

/// The element types on which a row holds. TOSA's verifiers allow more than its
/// specification defines.
using Domain = bool (*)(Type);
bool anyType(Type) { return true; }
bool floats(Type type) { return isa<FloatType>(type); }
bool bools(Type type) { return type.isInteger(1); }
bool bits(Type type) { return type.isSignlessInteger(); }
bool integers(Type type) { return bits(type) && !bools(type); }
bool numbers(Type type) { return floats(type) || integers(type); }

bool isZero(Value value) {
  return matchPattern(value, m_Zero()) || matchPattern(value, m_PosZeroFloat());
}

bool hasRanks(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>);
}

/// Whether the op's attributes and parameters leave it a plain function.
template <typename Op>
bool isPlain(Op op) {
  if constexpr (requires { op.getNanMode(); })
    return op.getNanMode() == tosa::NanPropagationMode::PROPAGATE ||
           !floats(getElementTypeOrSelf(op->getOperand(0)));
  return true;
}
bool isPlain(tosa::ArithmeticRightShiftOp op) { return !op.getRound(); }
bool isPlain(tosa::GatherOp op) { return hasRanks(op); }
bool isPlain(tosa::ScatterOp op) { return hasRanks(op); }
bool isPlain(tosa::MulOp op) { return isZero(op.getShift()); }
bool isPlain(tosa::NegateOp op) {
  return isZero(op.getInput1Zp()) && isZero(op.getOutputZp());
}

/// An op's operands as expressions, each made when it is asked for.
struct Operands {
  Expr operator[](unsigned index) const {
    Value operand = op->getOperand(index);
    auto constant = operand.getDefiningOp<tosa::ConstOp>();
    if (constant && constant.getValues().getType() == operand.getType() &&
        isa<DenseElementsAttr, DenseResourceElementsAttr>(constant.getValues()))
      operand = ConstantOp::create(emitter.builder, constant.getLoc(),
                                   constant.getValues());
    return emitter.wrap(operand);
  }

  Expr cast(Expr x, Type to) const {
    auto type = llvm::cast<ShapedType>(x.getValue().getType()).clone(to);
    return emitter.wrap(
        CastOp::create(emitter.builder, emitter.loc, type, x.getValue()));
  }

  Type getResultElement() const {
    return getElementTypeOrSelf(op->getResult(0));
  }

  Operation *op;
  TensorEmitter &emitter;
};

using Formula = std::function<Expr(const Operands &)>;

template <typename Op>
struct Row : OpRewritePattern<Op> {
  Row(MLIRContext *context, Domain domain, Formula formula)
      : OpRewritePattern<Op>(context), domain(domain),
        formula(std::move(formula)) {}

  LogicalResult matchAndRewrite(Op op, PatternRewriter &rewriter) const final {
    auto isOurs = [](Type type) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      return isElementType(getElementTypeOrSelf(type)) &&
             (!tensor || !tensor.getEncoding());
    };
    if (!llvm::all_of(op->getOperandTypes(), isOurs) || !isOurs(op.getType()) ||
        !domain(getElementTypeOrSelf(op->getOperand(0))))
      return rewriter.notifyMatchFailure(op, "cwise lacks it for these types");
    if (!isPlain(op))
      return rewriter.notifyMatchFailure(op,
                                         "its parameters change its meaning");

    TensorEmitter emitter(rewriter, op.getLoc());
    Value result = formula({op, emitter}).getValue();
    result.setType(op.getType());
    rewriter.replaceOp(op, result);
    return success();
  }

  Domain domain;
  Formula formula;
};

Formula same(StringLiteral function, unsigned arity) {
  return [=](const Operands &in) {
    return call(function,
                llvm::map_to_vector(llvm::seq(arity),
                                    [&](unsigned i) { return in[i]; }));
  };
}

Formula reduce(StringLiteral function) {
  return [=](const Operands &in) {
    Builder &builder = in.emitter.builder;
    int64_t axis = in.op->getAttrOfType<IntegerAttr>("axis").getInt();
    return in.emitter.create(function, in[0],
                             {{"axes", builder.getDenseI64ArrayAttr(axis)},
                              {"keepdims", builder.getUnitAttr()}});
  };
}

Expr argmax(const Operands &in) {
  Builder &builder = in.emitter.builder;
  int64_t axis = in.op->getAttrOfType<IntegerAttr>("axis").getInt();
  return in.cast(in.emitter.create("reduce_argmax", in[0],
                                   {{"axis", builder.getI64IntegerAttr(axis)}}),
                 in.getResultElement());
}

/// Indexes axis 1 of the first operand, by a row of indices for each batch.
Formula indexBatches(StringLiteral function) {
  return [=](const Operands &in) {
    Expr values = in[0], indices = in[1];
    SmallVector<Expr> operands{
        values, in.emitter.createIota(indices.getValue(), 0), indices};
    if (in.op->getNumOperands() > 2)
      operands.push_back(in[2]);
    return in.emitter.create(
        function, operands,
        {{"axis", in.emitter.builder.getI64IntegerAttr(0)}});
  };
}

/// Narrow integers multiply into an i32.
Expr multiply(const Operands &in) {
  auto widened = [&](Expr x) {
    Type result = in.getResultElement();
    return x.getType() == result ? x : in.cast(x, result);
  };
  Expr x = widened(in[0]);
  return x * widened(in[1]);
}

Expr shiftRightLogically(const Operands &in) {
  Expr x = in[0];
  Type type = IntegerType::get(in.op->getContext(), x.getWidth(),
                               IntegerType::Unsigned);
  return in.cast(call("shift_right", {in.cast(x, type), in.cast(in[1], type)}),
                 x.getType());
}

Expr clamp(const Operands &in) {
  auto op = cast<tosa::ClampOp>(in.op);
  Expr raised =
      max(in[0], in.emitter.constant(cast<TypedAttr>(op.getMinVal())));
  return min(raised, in.emitter.constant(cast<TypedAttr>(op.getMaxVal())));
}

Expr convert(const Operands &in) {
  Expr x = in[0];
  Type to = in.getResultElement();
  bool rounds = x.isFloat() && !floats(to) && !bools(to);
  return in.cast(rounds ? call("round_even", x) : x, to);
}

template <typename Op>
void addRow(RewritePatternSet &patterns, Domain domain, Formula formula) {
  patterns.add<Row<Op>>(patterns.getContext(), domain, std::move(formula));
}

RewritePatternSet getRows(MLIRContext *context) {
  RewritePatternSet rows(context);
  // clang-format off
  addRow<tosa::AddOp>(rows, numbers, same("add", 2));
  addRow<tosa::SubOp>(rows, numbers, same("sub", 2));
  addRow<tosa::MulOp>(rows, numbers, multiply);
  addRow<tosa::IntDivOp>(rows, integers, same("div", 2));
  addRow<tosa::PowOp>(rows, floats, same("pow", 2));
  addRow<tosa::MinimumOp>(rows, numbers, same("minimum", 2));
  addRow<tosa::MaximumOp>(rows, numbers, same("maximum", 2));
  addRow<tosa::ClampOp>(rows, numbers, clamp);
  addRow<tosa::AbsOp>(rows, numbers, same("abs", 1));
  addRow<tosa::NegateOp>(rows, floats, same("neg", 1));

  addRow<tosa::CeilOp>(rows, floats, same("ceil", 1));
  addRow<tosa::FloorOp>(rows, floats, same("floor", 1));
  addRow<tosa::ExpOp>(rows, floats, same("exp", 1));
  addRow<tosa::LogOp>(rows, floats, same("log", 1));
  addRow<tosa::SinOp>(rows, floats, same("sin", 1));
  addRow<tosa::CosOp>(rows, floats, same("cos", 1));
  addRow<tosa::TanhOp>(rows, floats, same("tanh", 1));
  addRow<tosa::ErfOp>(rows, floats, same("erf", 1));
  addRow<tosa::ReciprocalOp>(rows, floats, [](auto &in) { return 1 / in[0]; });
  addRow<tosa::RsqrtOp>(rows, floats, [](auto &in) { return 1 / sqrt(in[0]); });
  addRow<tosa::SigmoidOp>(rows, floats, [](auto &in) { return 1 / (1 + call("exp", -in[0])); });

  addRow<tosa::BitwiseAndOp>(rows, bits, same("bitwise_and", 2));
  addRow<tosa::BitwiseOrOp>(rows, bits, same("bitwise_or", 2));
  addRow<tosa::BitwiseXorOp>(rows, bits, same("bitwise_xor", 2));
  addRow<tosa::BitwiseNotOp>(rows, bits, same("bitwise_not", 1));
  addRow<tosa::LogicalLeftShiftOp>(rows, integers, same("shift_left", 2));
  addRow<tosa::ArithmeticRightShiftOp>(rows, integers, same("shift_right", 2));
  addRow<tosa::LogicalRightShiftOp>(rows, integers, shiftRightLogically);

  addRow<tosa::LogicalAndOp>(rows, bools, same("logical_and", 2));
  addRow<tosa::LogicalOrOp>(rows, bools, same("logical_or", 2));
  addRow<tosa::LogicalXorOp>(rows, bools, same("logical_xor", 2));
  addRow<tosa::LogicalNotOp>(rows, bools, same("logical_not", 1));
  addRow<tosa::EqualOp>(rows, anyType, same("equal", 2));
  addRow<tosa::GreaterOp>(rows, numbers, same("greater", 2));
  addRow<tosa::GreaterEqualOp>(rows, numbers, same("greater_equal", 2));
  addRow<tosa::SelectOp>(rows, bools, same("select", 3));
  addRow<tosa::CastOp>(rows, anyType, convert);

  addRow<tosa::ReduceSumOp>(rows, numbers, reduce("reduce_sum"));
  addRow<tosa::ReduceProductOp>(rows, numbers, reduce("reduce_prod"));
  addRow<tosa::ReduceMinOp>(rows, numbers, reduce("reduce_min"));
  addRow<tosa::ReduceMaxOp>(rows, numbers, reduce("reduce_max"));
  addRow<tosa::ReduceAnyOp>(rows, bools, reduce("reduce_any"));
  addRow<tosa::ReduceAllOp>(rows, bools, reduce("reduce_all"));
  addRow<tosa::ArgMaxOp>(rows, numbers, argmax);

  addRow<tosa::GatherOp>(rows, anyType, indexBatches("gather"));
  addRow<tosa::ScatterOp>(rows, anyType, indexBatches("scatter"));
  // clang-format on
  return rows;
}

struct TosaToCwise : cwise::impl::TosaToCwisePassBase<TosaToCwise> {
  void runOnOperation() override {
    // Not the greedy driver, which would fold the ops that are to stay.
    walkAndApplyPatterns(getOperation(), getRows(&getContext()));
    getOperation()->walk([](tosa::ConstOp op) {
      if (op.use_empty())
        op.erase();
    });
  }
};

} // namespace
