//===- ThreadEmitter.cpp - The expressions of one GPU thread --------------===//

#include "ThreadEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;

Expr ThreadEmitter::splat(Expr x) {
  auto type = VectorType::get(lanes, x.getValue().getType());
  return vector.wrap(
      vector::BroadcastOp::create(builder, loc, type, x.getValue()),
      x.getType());
}

Expr ThreadEmitter::getLane(Expr x, int64_t lane) {
  return scalar.wrap(
      vector::ExtractOp::create(builder, loc, x.getValue(), lane), x.getType());
}

Expr ThreadEmitter::gatherLanes(function_ref<Expr(int64_t)> getLane) {
  SmallVector<Expr> all = llvm::map_to_vector(llvm::seq(lanes), getLane);
  auto values = llvm::map_to_vector(all, [](Expr x) { return x.getValue(); });
  auto type = VectorType::get(lanes, values[0].getType());
  return vector.wrap(vector::FromElementsOp::create(builder, loc, type, values),
                     all[0].getType());
}

Expr ThreadEmitter::countFrom(Expr first) {
  return gatherLanes([&](int64_t lane) { return first + double(lane); });
}

std::pair<Expr, Expr> ThreadEmitter::divide(Expr n,
                                            const GpuParameters::Divisor &by) {
  auto product = arith::MulUIExtendedOp::create(builder, loc, n.getValue(),
                                                by.multiplier.getValue());
  Expr high(n.getBuilder(), n.getType(), product.getHigh());
  Expr quotient = ((high + n).asUnsigned() >> by.shift.asUnsigned()).asSigned();
  return {quotient, n - quotient * by.divisor};
}

ThreadEmitter::Values
ThreadEmitter::repeat(Expr begin, Expr end, Term step, ValueRange initial,
                      function_ref<Values(Expr, ValueRange)> body) {
  return flow.forLoop(begin.getValue(), end.getValue(),
                      step.beside(begin).getValue(), initial,
                      [&](Value index, ValueRange carried) {
                        return body(scalar.wrap(index), carried);
                      });
}

SmallVector<Expr>
ThreadEmitter::getCoordinates(Expr flat,
                              const GpuParameters::FlatIndex &index) {
  SmallVector<Expr> coordinates;
  for (const GpuParameters::Divisor &extent : index.extents)
    std::tie(flat, coordinates.emplace_back()) = divide(flat, extent);
  coordinates.push_back(flat);
  return coordinates;
}
