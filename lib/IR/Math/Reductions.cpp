//===- Reductions.cpp - The arithmetic and gradients of reductions --------===//

#include "cwise/IR/TensorOps.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

static Expr toF64(Expr x) {
  return x.to(Float64Type::get(x.getType().getContext()));
}

//===----------------------------------------------------------------------===//
// reduce_sum
//===----------------------------------------------------------------------===//

namespace {
/// A total of f32 is an f64. A total of f64 is a sum and its rounding error.
struct Sum final : Reduction {
  /// With -0, the sum of one term is that term.
  Expr init(Expr like) const override { return like.like(-0.0); }

  ReductionState widen(Expr partial) const override {
    if (partial.getType().isF64())
      return {partial, partial.like(0)};
    return {partial.isFloat() ? toF64(partial) : partial};
  }

  ReductionState combine(ArrayRef<Expr> x, ArrayRef<Expr> y) const override {
    Expr sum = x[0] + y[0];
    if (x.size() == 1)
      return {sum};
    Expr error = additionError(x[0], y[0], sum);
    return {sum, x[1] + y[1] + error};
  }

  Expr finish(ArrayRef<Expr> total) const override {
    Expr sum = total[0];
    if (total.size() == 1)
      return sum;
    // The error of an infinity is a NaN, and an error of +0 would undo a -0.
    return select((abs(sum) < HUGE_VAL) & (total[1] != 0), sum + total[1], sum);
  }

  Expr pullBack(const ReductionGradient &gradient) const override {
    return gradient.cotangent;
  }
};
} // namespace

const Reduction *ReduceSumOp::getReduction() {
  static const Sum kSum;
  return &kSum;
}

//===----------------------------------------------------------------------===//
// reduce_prod
//===----------------------------------------------------------------------===//

namespace {
struct Product final : Reduction {
  Expr init(Expr like) const override { return like.like(1); }

  ReductionState widen(Expr partial) const override {
    return {partial.isFloat() ? toF64(partial) : partial};
  }

  ReductionState combine(ArrayRef<Expr> x, ArrayRef<Expr> y) const override {
    return {x[0] * y[0]};
  }

  /// The derivative by a term is the product of the other terms. That is the
  /// whole product divided by the term, except that zeros, infinities and NaNs
  /// cannot be divided out, so they are counted instead.
  Expr pullBack(const ReductionGradient &gradient) const override {
    auto sumOthers = [&](Expr x) { return gradient.reduce("sum", x) - x; };
    auto countOthers = [&](Expr is) { return sumOthers(toF64(is)); };
    Expr x = toF64(gradient.terms);
    Expr isOrdinary = (x != 0) & (abs(x) < HUGE_VAL);
    Expr factor = select(isOrdinary, x, select(x < 0, x.like(-1), 1));

    // The product of the others may be in range where that of all is not. So a
    // term's nearest power of two is kept apart if that power is extreme, or
    // if the result has overflowed or vanished.
    Expr exponent = call("logb", factor * M_SQRT1_2) + 1;
    Expr result = abs(toF64(gradient.result));
    Expr isTame =
        (abs(exponent) < 64) & (result >= DBL_MIN) & (result < HUGE_VAL);
    exponent = select(isTame, 0, exponent);
    factor = call("scalb", {factor, -exponent});
    Expr others = call("scalb", {gradient.reduce("prod", factor) / factor,
                                 sumOthers(exponent)});

    // A single other zero stays a factor, since second derivatives need it.
    Expr zeros = countOthers(x == 0);
    Expr zero = select(zeros == 1, sumOthers(select(x == 0, x, 0)), 0);
    Expr special =
        select(zeros == 0, 1, zero) *
        select(countOthers(abs(x) == HUGE_VAL) == 0, x.like(1), HUGE_VAL) *
        select(countOthers(isNan(x)) == 0, x.like(1), NAN);
    // Beside a special term, a product that left the range only gives its sign.
    Expr isInRange = (others != 0) & (abs(others) < HUGE_VAL);
    others = select(isInRange | (special == 1), others,
                    call("copysign", {x.like(1), others}));
    Expr cotangent = toF64(gradient.cotangent);
    return select(cotangent == 0, 0, cotangent * (others * special));
  }
};
} // namespace

const Reduction *ReduceProdOp::getReduction() {
  static const Product kProduct;
  return &kProduct;
}

//===----------------------------------------------------------------------===//
// reduce_min and reduce_max
//===----------------------------------------------------------------------===//

namespace {
template <Primitive Choice>
struct Extremum final : Reduction {
  Expr init(Expr like) const override {
    bool isMin = Choice == Primitive::Min;
    if (like.isFloat())
      return like.like(isMin ? HUGE_VAL : -HUGE_VAL);
    APInt highest = like.isSigned() ? APInt::getSignedMaxValue(like.getWidth())
                                    : APInt::getMaxValue(like.getWidth());
    return like.like(isMin ? highest : ~highest);
  }

  ReductionState combine(ArrayRef<Expr> x, ArrayRef<Expr> y) const override {
    return {apply(Choice, x[0], y[0])};
  }

  /// Terms that tie for the result share its cotangent equally.
  Expr pullBack(const ReductionGradient &gradient) const override {
    Expr isExtreme = gradient.terms == gradient.result;
    Expr cotangent = gradient.cotangent.widened();
    Expr ties = gradient.reduce("sum", isExtreme.to(cotangent.getType()));
    return select(isExtreme, cotangent / ties, 0);
  }

  bool isIdempotent() const override { return true; }
};
} // namespace

const Reduction *ReduceMinOp::getReduction() {
  static const Extremum<Primitive::Min> kMinimum;
  return &kMinimum;
}

const Reduction *ReduceMaxOp::getReduction() {
  static const Extremum<Primitive::Max> kMaximum;
  return &kMaximum;
}

const Reduction *ReduceAllOp::getReduction() {
  return ReduceMinOp::getReduction();
}

const Reduction *ReduceAnyOp::getReduction() {
  return ReduceMaxOp::getReduction();
}
