//===- Reductions.cpp - The arithmetic and gradients of reductions --------===//

#include "Precise.h"
#include "cwise/IR/TensorOps.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::cwise;

/// In f64, or with parts of f64. An integer stays as it is.
static Expr toDouble(Expr x) {
  Type f64 = Float64Type::get(x.getType().getContext());
  return x.isInteger() ? x : x.to(x.isComplex() ? complexType(f64) : f64);
}

//===----------------------------------------------------------------------===//
// reduce_sum
//===----------------------------------------------------------------------===//

namespace {
/// A total of f32 is an f64. A total of f64 is a sum and its rounding error.
struct Sum final : Reduction {
  /// With -0, the sum of one term is that term.
  Expr init(Expr like) const override { return -like.like(0); }

  ReductionState widen(Expr partial) const override {
    if (partial.getType().isF64())
      return {partial, partial.like(0)};
    return {toDouble(partial)};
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

  bool isLinear() const override { return true; }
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
  /// A product with a complex 1 would change infinities and the signs of zeros.
  /// So `combine` skips the rare 1 - 0i, which then is an exact identity.
  Expr init(Expr like) const override { return conj(like.like(1)); }

  ReductionState widen(Expr partial) const override {
    return {toDouble(partial)};
  }

  ReductionState combine(ArrayRef<Expr> x, ArrayRef<Expr> y) const override {
    Expr product = x[0] * y[0];
    if (!product.isComplex())
      return {product};
    auto isIdentity = [](Expr z) { return (z == 1) & signbit(imag(z)); };
    return {select(isIdentity(x[0]), y[0],
                   select(isIdentity(y[0]), x[0], product))};
  }

  /// The product of the other terms, of which only zeros are counted apart.
  static Expr multiplyOtherComplexTerms(const ReductionGradient &gradient) {
    Expr z = toDouble(gradient.terms);
    auto sumOthers = [&](Expr x) { return gradient.reduce("sum", x) - x; };
    Expr zeros = sumOthers(toF64(z == 0));
    Expr factor = select(z == 0, 1, z);
    Expr others = gradient.reduce("prod", factor) / factor;
    Expr zero = select(zeros == 1, sumOthers(select(z == 0, z, 0)), 0);
    return select(zeros == 0, others, others * zero);
  }

  /// The derivative by a term is the product of the other terms. That is the
  /// whole product divided by the term, except that zeros, infinities and NaNs
  /// cannot be divided out, so they are counted instead.
  Expr pullBack(const ReductionGradient &gradient) const override {
    Expr cotangent = toDouble(gradient.cotangent);
    if (cotangent.isComplex())
      return select(cotangent == 0, 0,
                    cotangent * conj(multiplyOtherComplexTerms(gradient)));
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
    Expr highest = like.highest();
    if (Choice == Primitive::Min)
      return highest;
    return like.isFloat() ? -highest : ~highest;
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
