//===- ScanPullbacks.cpp - The gradients of scans -------------------------===//

#include "Pullbacks.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"

using namespace mlir;
using namespace mlir::cwise;

namespace {
struct ScanPullback {
  /// Scans along the op's axis, in its direction or against it.
  Expr scan(StringRef name, Expr x, bool goesBack = false) const {
    OpBuilder &builder = emit.builder;
    SmallVector<NamedAttribute> attributes{
        {"axis", builder.getI64IntegerAttr(axis)}};
    if (isReversed != goesBack)
      attributes.emplace_back("reverse", builder.getUnitAttr());
    return emit.create("scan_" + name, x, attributes);
  }

  Expr sumLater(Expr x) const { return scan("sum", x, /*goesBack=*/true); }

  /// A term's derivative is each later product divided by the term. The first
  /// zero cannot be divided out, so it is left out of the products instead.
  /// Terms after it count for nothing.
  Expr ofProduct() const {
    auto weigh = [&](Expr products) {
      return sumLater(select(cotangent == 0, 0, cotangent * conj(products)));
    };
    Expr isZero = terms == 0;
    Expr zeros = scan("sum", isZero.to(emit.builder.getI64Type()));
    Expr isFirstZero = isZero & (zeros == 1);
    Expr without = scan("prod", select(isFirstZero, 1, terms));
    Expr ordinary = weigh(scan("prod", terms)) / conj(select(isZero, 1, terms));
    return select(isFirstZero, weigh(without), ordinary);
  }

  /// Each result passes its cotangent to the nearest term that equals it.
  Expr ofExtremum(Expr result) const {
    Value model = terms.getValue();
    SmallVector<Expr> operands{emit.wrap(emit.createZerosLike(model))};
    for (int64_t own : llvm::seq(cast<ShapedType>(model.getType()).getRank()))
      operands.push_back(emit.createIota(model, own));
    // A NaN equals nothing, so the first term counts as equal in any case.
    Expr &position = operands[1 + axis];
    StringRef nearest = isReversed ? "min" : "max";
    Expr first = scan(isReversed ? "max" : "min", position);
    position = scan(nearest, select(terms == result, position, first));
    operands.push_back(select(isNan(result), 0, cotangent));
    return emit.create("scatter_add", operands,
                       {{"axis", emit.builder.getI64IntegerAttr(0)}});
  }

  TensorEmitter &emit;
  int64_t axis;
  bool isReversed;
  Expr terms, cotangent;
};
} // namespace

FailureOr<Cotangents> cwise::pullBackScan(TensorEmitter &emit, ScanOp op,
                                          Value cotangent) {
  if (failed(getAlignment(op, [&] { return op.emitOpError(); })))
    return failure();
  Value input = op->getOperand(0);
  auto wrap = [&](Value tensor) {
    return emit.wrap(castShape(emit.builder, tensor, input.getType()))
        .widened();
  };
  ScanPullback rule{emit, int64_t(op.getAxis()), op.getReverse(), wrap(input),
                    wrap(cotangent)};
  Expr gradient = isa<ScanSumOp>(op) ? rule.sumLater(rule.cotangent)
                  : isa<ScanProdOp>(op)
                      ? rule.ofProduct()
                      : rule.ofExtremum(wrap(op->getResult(0)));
  return Cotangents{gradient.to(getElementTypeOrSelf(input)).getValue()};
}
