//===- UpstreamScalars.cpp - arith and math, as expressions ---------------===//

#include "UpstreamScalars.h"
#include "cwise/IR/ElementwiseOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::cwise;

Type cwise::getTypeInMap(Type scalar) {
  if (scalar.isIndex())
    return IntegerType::get(scalar.getContext(), 64);
  return isElementType(scalar) && scalar.isSignlessIntOrFloat() ? scalar
                                                                : nullptr;
}

namespace {
struct Translation {
  Translation() = default;
  Translation(Expr (*unary)(Expr))
      : emit([unary](ArrayRef<Expr> in, Type) { return unary(in[0]); }) {}
  Translation(Expr (*binary)(Expr, Expr))
      : emit([binary](ArrayRef<Expr> in, Type) {
          return binary(in[0], in[1]);
        }) {}
  Translation(Expr (*ternary)(Expr, Expr, Expr))
      : emit([ternary](ArrayRef<Expr> in, Type) {
          return ternary(in[0], in[1], in[2]);
        }) {}
  Translation(Expr (*conversion)(Expr, Type))
      : emit([conversion](ArrayRef<Expr> in, Type to) {
          return conversion(in[0], to);
        }) {}

  std::function<Expr(ArrayRef<Expr>, Type)> emit;
};
} // namespace

static Expr toUnsigned(Expr x) { return x.isBool() ? x : x.asUnsigned(); }

/// To upstream's signed ops, an i1 that is set is -1.
static Expr toSigned(Expr x) {
  return x.isBool() ? -x.to(IntegerType::get(x.getType().getContext(), 8)) : x;
}

template <Expr (*Function)(Expr, Expr)>
static Expr onUnsigned(Expr x, Expr y) {
  return Function(x.asUnsigned(), y.asUnsigned()).asSigned();
}

template <Expr (*Function)(Expr, Expr)>
static Expr ignoringNan(Expr x, Expr y) {
  return select(isNan(x), y, select(isNan(y), x, Function(x, y)));
}

static Expr divideUpwards(Expr x, Expr y) {
  return FloorDivOp::scalar(x, y) +
         (FloorModOp::scalar(x, y) != 0).to(x.getType());
}

/// The ops whose operands may be i1.
static const llvm::StringMap<Translation> &getOpsOnBits() {
  auto convert = +[](Expr x, Type to) { return toSigned(x).to(to); };
  auto convertUnsigned = +[](Expr x, Type to) { return toUnsigned(x).to(to); };
  static const llvm::StringMap<Translation> kOps{
      {"arith.andi", BitwiseAndOp::scalar},
      {"arith.ori", BitwiseOrOp::scalar},
      {"arith.xori", BitwiseXorOp::scalar},
      {"arith.select", SelectOp::scalar},
      {"arith.extsi", convert},
      {"arith.sitofp", convert},
      {"arith.index_cast", convert},
      {"arith.extui", convertUnsigned},
      {"arith.uitofp", convertUnsigned},
      {"arith.index_castui", convertUnsigned}};
  return kOps;
}

static const llvm::StringMap<Translation> &getOpsOnNumbers() {
  auto convert = +[](Expr x, Type to) { return x.to(to); };
  auto floatToUnsigned = +[](Expr x, Type to) {
    return CastOp::scalar(x, IntegerType::get(to.getContext(),
                                              to.getIntOrFloatBitWidth(),
                                              IntegerType::Unsigned))
        .as(to);
  };
  static const llvm::StringMap<Translation> kOps{
      {"arith.addf", AddOp::scalar},
      {"arith.addi", AddOp::scalar},
      {"arith.subf", SubOp::scalar},
      {"arith.subi", SubOp::scalar},
      {"arith.mulf", MulOp::scalar},
      {"arith.muli", MulOp::scalar},
      {"arith.divf", DivOp::scalar},
      {"arith.negf", NegOp::scalar},
      {"arith.divsi", TruncDivOp::scalar},
      {"arith.divui", onUnsigned<TruncDivOp::scalar>},
      {"arith.floordivsi", FloorDivOp::scalar},
      {"arith.ceildivsi", divideUpwards},
      {"arith.ceildivui", onUnsigned<divideUpwards>},
      {"arith.remf", ModOp::scalar},
      {"arith.remsi", ModOp::scalar},
      {"arith.remui", onUnsigned<ModOp::scalar>},
      {"arith.maximumf", MaximumOp::scalar},
      {"arith.maxsi", MaximumOp::scalar},
      {"arith.maxui", onUnsigned<MaximumOp::scalar>},
      {"arith.maxnumf", ignoringNan<MaximumOp::scalar>},
      {"arith.minimumf", MinimumOp::scalar},
      {"arith.minsi", MinimumOp::scalar},
      {"arith.minui", onUnsigned<MinimumOp::scalar>},
      {"arith.minnumf", ignoringNan<MinimumOp::scalar>},
      {"arith.shli", ShiftLeftOp::scalar},
      {"arith.shrsi", ShiftRightOp::scalar},
      {"arith.shrui", onUnsigned<ShiftRightOp::scalar>},
      {"arith.extf", convert},
      {"arith.truncf", convert},
      {"arith.trunci", convert},
      {"arith.fptosi", CastOp::scalar},
      {"arith.fptoui", floatToUnsigned},
      {"arith.bitcast", +[](Expr x, Type to) { return x.as(to); }},
      {"math.absf", AbsOp::scalar},
      {"math.absi", AbsOp::scalar},
      {"math.acos", AcosOp::scalar},
      {"math.acosh", AcoshOp::scalar},
      {"math.asin", AsinOp::scalar},
      {"math.asinh", AsinhOp::scalar},
      {"math.atan", AtanOp::scalar},
      {"math.atan2", Atan2Op::scalar},
      {"math.atanh", AtanhOp::scalar},
      {"math.cbrt", CbrtOp::scalar},
      {"math.ceil", CeilOp::scalar},
      {"math.copysign", CopysignOp::scalar},
      {"math.cos", CosOp::scalar},
      {"math.cosh", CoshOp::scalar},
      {"math.erf", ErfOp::scalar},
      {"math.erfc", ErfcOp::scalar},
      {"math.exp", ExpOp::scalar},
      {"math.exp2", +[](Expr x) { return PowOp::scalar(x.like(2), x); }},
      {"math.expm1", Expm1Op::scalar},
      {"math.floor", FloorOp::scalar},
      {"math.fma", FmaOp::scalar},
      {"math.isfinite", IsFiniteOp::scalar},
      {"math.isinf", IsInfOp::scalar},
      {"math.isnan", IsNanOp::scalar},
      {"math.log", LogOp::scalar},
      {"math.log10", Log10Op::scalar},
      {"math.log1p", Log1pOp::scalar},
      {"math.log2", Log2Op::scalar},
      {"math.powf", PowOp::scalar},
      {"math.round", RoundOp::scalar},
      {"math.roundeven", RoundEvenOp::scalar},
      {"math.rsqrt", RsqrtOp::scalar},
      {"math.sin", SinOp::scalar},
      {"math.sinh", SinhOp::scalar},
      {"math.sqrt", SqrtOp::scalar},
      {"math.tan", TanOp::scalar},
      {"math.tanh", TanhOp::scalar},
      {"math.trunc", TruncOp::scalar}};
  return kOps;
}

static Expr compare(arith::CmpIPredicate predicate, Expr x, Expr y) {
  using enum arith::CmpIPredicate;
  bool isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, predicate);
  x = isUnsigned ? toUnsigned(x) : toSigned(x);
  y = isUnsigned ? toUnsigned(y) : toSigned(y);
  // clang-format off
  switch (predicate) {
  case eq: return x == y;
  case ne: return x != y;
  case slt: case ult: return x < y;
  case sle: case ule: return x <= y;
  case sgt: case ugt: return x > y;
  case sge: case uge: return x >= y;
  }
  // clang-format on
  llvm_unreachable("unknown predicate");
}

static Expr compare(arith::CmpFPredicate predicate, Expr x, Expr y) {
  using enum arith::CmpFPredicate;
  // clang-format off
  switch (predicate) {
  case AlwaysFalse: return x < x;
  case AlwaysTrue: return ~(x < x);
  case OEQ: return x == y;
  case UNE: return x != y;
  case OGT: return x > y;
  case ULE: return ~(x > y);
  case OGE: return x >= y;
  case ULT: return ~(x >= y);
  case OLT: return x < y;
  case UGE: return ~(x < y);
  case OLE: return x <= y;
  case UGT: return ~(x <= y);
  case ONE: return (x < y) | (x > y);
  case UEQ: return ~((x < y) | (x > y));
  case ORD: return ~(isNan(x) | isNan(y));
  case UNO: return isNan(x) | isNan(y);
  }
  // clang-format on
  llvm_unreachable("unknown predicate");
}

bool cwise::canTranslateScalar(Operation *op) {
  auto isKnown = [](Type type) {
    return bool(getTypeInMap(getElementTypeOrSelf(type))) &&
           !isa<VectorType>(type);
  };
  auto isBit = [](Type type) {
    return getElementTypeOrSelf(type).isInteger(1);
  };
  if (op->getNumResults() != 1 || !isKnown(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isKnown))
    return false;
  StringRef name = op->getName().getStringRef();
  if (isa<arith::CmpFOp, arith::CmpIOp>(op) || getOpsOnBits().contains(name))
    return true;
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if ((truncation && truncation.getRoundingmode()) ||
      (isa<arith::FPToSIOp, arith::FPToUIOp>(op) &&
       isBit(op->getResult(0).getType())))
    return false;
  return getOpsOnNumbers().contains(name) &&
         llvm::none_of(op->getOperandTypes(), isBit);
}

Expr cwise::translateScalar(Operation *op, ArrayRef<Expr> in) {
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    return compare(comparison.getPredicate(), in[0], in[1]);
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return compare(comparison.getPredicate(), in[0], in[1]);
  StringRef name = op->getName().getStringRef();
  const auto &ops =
      getOpsOnBits().contains(name) ? getOpsOnBits() : getOpsOnNumbers();
  return ops.at(name).emit(
      in, getTypeInMap(getElementTypeOrSelf(op->getResult(0))));
}
