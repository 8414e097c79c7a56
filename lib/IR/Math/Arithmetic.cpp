//===- Arithmetic.cpp - Sums, products, quotients and extrema -------------===//

#include "cwise/IR/ElementwiseOps.h"

using namespace mlir;
using namespace mlir::cwise;

static Partials swapped(const Partials &partials) {
  return {partials[1], partials[0]};
}

/// Unsigned for integers, so that MIN has the largest.
static Expr magnitude(Expr x) {
  return x.isFloat() ? abs(x) : abs(x).asUnsigned();
}

Expr AddOp::scalar(Expr x, Expr y) { return x + y; }
Partials AddOp::partials(Expr x, Expr y, Expr) {
  return {x.like(1), y.like(1)};
}

Expr SubOp::scalar(Expr x, Expr y) { return x - y; }
Partials SubOp::partials(Expr x, Expr y, Expr) {
  return {x.like(1), y.like(-1)};
}

Expr ReverseSubOp::scalar(Expr x, Expr y) { return y - x; }
Partials ReverseSubOp::partials(Expr x, Expr y, Expr out) {
  return swapped(SubOp::partials(y, x, out));
}

Expr MulOp::scalar(Expr x, Expr y) { return x * y; }
Partials MulOp::partials(Expr x, Expr y, Expr) { return {y, x}; }

Expr NegOp::scalar(Expr x) { return -x; }
Partials NegOp::partials(Expr x, Expr) { return {x.like(-1)}; }

Expr SquareOp::scalar(Expr x) { return x * x; }
Partials SquareOp::partials(Expr x, Expr) { return {2 * x}; }

Expr SquaredDiffOp::scalar(Expr x, Expr y) { return SquareOp::scalar(x - y); }
Partials SquaredDiffOp::partials(Expr x, Expr y, Expr) {
  Expr slope = 2 * (x - y);
  return {slope, -slope};
}

Expr FmaOp::scalar(Expr x, Expr y, Expr z) {
  if (x.getWidth() >= 32)
    return multiplyAdd(x, y, z);
  // In f64 the product is exact. The sum is rounded to odd, so that rounding it
  // again gives what one rounding would.
  Type f64 = Float64Type::get(x.getType().getContext());
  Expr left = x.to(f64);
  Expr product = left * y.to(f64);
  Expr addend = z.to(f64);
  Expr sum = product + addend;
  Expr error = additionError(product, addend, sum);
  Expr bits = sum.asSigned();
  Expr isTooLarge = (bits ^ error.asSigned()) < 0;
  Expr odd = (bits - isTooLarge.to(bits.getType())) | 1;
  return select(abs(error) > 0, odd.as(f64), sum).to(x.getType());
}
Partials FmaOp::partials(Expr x, Expr y, Expr z, Expr) {
  return {y, x, z.like(1)};
}

Expr CopyOp::scalar(Expr, Expr y) { return y; }
Partials CopyOp::partials(Expr, Expr y, Expr) { return {Expr(), y.like(1)}; }

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

/// An integer divisor that cannot trap. MIN / 1 is the wrapped MIN / -1, and
/// any remainder by 1 is the 0 that a divisor of 0 asks for.
static Expr harmless(Expr x, Expr y) {
  Expr traps = y == 0;
  if (x.isSigned())
    traps = traps |
            ((x == x.like(APInt::getSignedMinValue(x.getWidth()))) & (y == -1));
  return select(traps, 1, y);
}

/// Where a truncated remainder lies on the other side of zero from its divisor,
/// and so flooring differs from truncating.
static Expr opposes(Expr remainder, Expr y) {
  return (remainder != 0) & ((remainder < 0) ^ (y < 0));
}

Expr DivOp::scalar(Expr x, Expr y) {
  return x.isInteger() ? select(y == 0, 0, x / harmless(x, y)) : x / y;
}
Partials DivOp::partials(Expr, Expr y, Expr out) {
  return {Partial(y.like(1), /*divisor=*/y), -out / y};
}

Expr ReverseDivOp::scalar(Expr x, Expr y) { return DivOp::scalar(y, x); }
Partials ReverseDivOp::partials(Expr x, Expr y, Expr out) {
  return swapped(DivOp::partials(y, x, out));
}

Expr SafeDivOp::scalar(Expr x, Expr y) {
  return select(y == 0, 0, DivOp::scalar(x, y));
}
Partials SafeDivOp::partials(Expr, Expr y, Expr out) {
  Expr divisor = select(y == 0, 1, y);
  return {Partial(y != 0, divisor), -out / divisor};
}

Expr TruncDivOp::scalar(Expr x, Expr y) {
  return TruncOp::scalar(DivOp::scalar(x, y));
}
Partials TruncDivOp::partials(Expr, Expr, Expr) { return {Expr(), Expr()}; }

Expr ModOp::scalar(Expr x, Expr y) {
  return x.isFloat() ? x % y : x % harmless(x, y);
}
Partials ModOp::partials(Expr x, Expr y, Expr out) {
  // trunc(x / y) would be one too many where the quotient rounds up.
  return {x.like(1), call("round_even", (out - x) / y)};
}

Expr ReverseModOp::scalar(Expr x, Expr y) { return ModOp::scalar(y, x); }
Partials ReverseModOp::partials(Expr x, Expr y, Expr out) {
  return swapped(ModOp::partials(y, x, out));
}

Expr FloorModOp::scalar(Expr x, Expr y) {
  Expr remainder = ModOp::scalar(x, y);
  Expr floored = select(opposes(remainder, y), remainder + y, remainder);
  return x.isFloat() ? copysign(floored, y) : floored;
}
Partials FloorModOp::partials(Expr x, Expr y, Expr) {
  return {x.like(1), -call("floor_div", {x, y})};
}

/// The quotient that goes with the exact remainder. The division only nearly
/// gives a whole number, so it is snapped to the nearest, ties down.
static Expr floorQuotient(Expr x, Expr y) {
  Expr remainder = x % y;
  Expr truncated = (x - remainder) / y;
  Expr nearly = select(opposes(remainder, y), truncated - 1, truncated);
  Expr below = FloorOp::scalar(nearly);
  Expr whole = select(nearly - below > 0.5, below + 1, below);
  Expr plain = x / y;
  return select(y == 0, plain, copysign(whole, plain));
}

Expr FloorDivOp::scalar(Expr x, Expr y) {
  if (x.isFloat())
    return floorQuotient(x.widened(), y.widened()).to(x.getType());
  Expr quotient = DivOp::scalar(x, y);
  if (!x.isSigned())
    return quotient;
  return quotient - opposes(ModOp::scalar(x, y), y).to(x.getType());
}
Partials FloorDivOp::partials(Expr, Expr, Expr) { return {Expr(), Expr()}; }

Expr GcdOp::scalar(Expr x, Expr y) {
  // Processors neither shift narrower lanes apart nor count their zeros.
  Type wide =
      IntegerType::get(x.getType().getContext(), std::max(x.getWidth(), 32U),
                       IntegerType::Unsigned);
  return apply(Primitive::Gcd, magnitude(x).to(wide), magnitude(y).to(wide))
      .to(x.getType());
}

Expr LcmOp::scalar(Expr x, Expr y) {
  Expr common = max(GcdOp::scalar(x, y).asUnsigned(), 1);
  return (magnitude(x) / common * magnitude(y)).as(x.getType());
}

//===----------------------------------------------------------------------===//
// Extrema
//===----------------------------------------------------------------------===//

Expr MinimumOp::scalar(Expr x, Expr y) { return min(x, y); }
Partials MinimumOp::partials(Expr x, Expr y, Expr) { return {x <= y, x > y}; }

Expr MaximumOp::scalar(Expr x, Expr y) { return max(x, y); }
Partials MaximumOp::partials(Expr x, Expr y, Expr) { return {x >= y, x < y}; }

static Expr orNan(Expr condition, Expr x) {
  return x.isFloat() ? condition | isNan(x) : condition;
}
static Expr absMinTakesX(Expr x, Expr y) {
  return orNan(magnitude(x) < magnitude(y), x);
}
static Expr absMaxTakesX(Expr x, Expr y) {
  return orNan(magnitude(x) > magnitude(y), x);
}

Expr AbsMinOp::scalar(Expr x, Expr y) {
  return select(absMinTakesX(x, y), x, y);
}
Partials AbsMinOp::partials(Expr x, Expr y, Expr) {
  return {absMinTakesX(x, y), ~absMinTakesX(x, y)};
}

Expr AbsMaxOp::scalar(Expr x, Expr y) {
  return select(absMaxTakesX(x, y), x, y);
}
Partials AbsMaxOp::partials(Expr x, Expr y, Expr) {
  return {absMaxTakesX(x, y), ~absMaxTakesX(x, y)};
}
