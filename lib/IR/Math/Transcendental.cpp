//===- Transcendental.cpp - Real functions --------------------------------===//
//
// Each call lists the arguments at which every target gives the same bits, and
// so the only ones at which it may be folded.
//
// Derivatives are arranged not to overflow, underflow or cancel where they are
// representable. A second derivative comes from differentiating the formula of
// the first, so the same must hold for each step of that.
//
//===----------------------------------------------------------------------===//

#include "cwise/IR/ElementwiseOps.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::cwise;

static constexpr double kInf = std::numeric_limits<double>::infinity();
static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
static constexpr double kTwoOverRootPi = 2 * std::numbers::inv_sqrtpi;
/// From here on, 1 + x^2 rounds to x^2 in f64, and x^-4 is still normal in f32.
static constexpr double kFarFromOne = 0x1p27;

/// Calls a function with f(-x) = parity * f(x), given its values for x >= 0.
static Expr callSymmetric(StringRef function, Expr x, double parity,
                          ArrayRef<SpecialValue> positive) {
  SmallVector<SpecialValue> both(positive);
  for (SpecialValue special : positive)
    both.push_back({-special.argument, parity * special.value});
  return call(function, x, both);
}
static Expr callOdd(StringRef function, Expr x,
                    ArrayRef<SpecialValue> positive) {
  return callSymmetric(function, x, -1, positive);
}
static Expr callEven(StringRef function, Expr x,
                     ArrayRef<SpecialValue> positive) {
  return callSymmetric(function, x, 1, positive);
}
static Expr callLogarithm(StringRef function, Expr x) {
  return call(function, x, {{0, -kInf}, {-0.0, -kInf}, {1, 0}, {kInf, kInf}});
}

//===----------------------------------------------------------------------===//
// Exponentials, logarithms and roots
//===----------------------------------------------------------------------===//

Expr ExpOp::scalar(Expr x) {
  return call("exp", x, {{0, 1}, {-0.0, 1}, {kInf, kInf}, {-kInf, 0}});
}
Partials ExpOp::partials(Expr, Expr out) { return {out}; }

Expr Expm1Op::scalar(Expr x) {
  return call("expm1", x, {{0, 0}, {-0.0, -0.0}, {kInf, kInf}, {-kInf, -1}});
}
Partials Expm1Op::partials(Expr x, Expr) { return {call("exp", x)}; }

Expr LogOp::scalar(Expr x) { return callLogarithm("log", x); }
Partials LogOp::partials(Expr x, Expr) {
  return {Partial(x.like(1), /*divisor=*/x)};
}

Expr Log2Op::scalar(Expr x) { return callLogarithm("log2", x); }
Partials Log2Op::partials(Expr x, Expr) {
  return {Partial(x.like(std::numbers::log2e), /*divisor=*/x)};
}

Expr Log10Op::scalar(Expr x) { return callLogarithm("log10", x); }
Partials Log10Op::partials(Expr x, Expr) {
  return {Partial(x.like(std::numbers::log10e), /*divisor=*/x)};
}

Expr Log1pOp::scalar(Expr x) {
  return call("log1p", x, {{0, 0}, {-0.0, -0.0}, {-1, -kInf}, {kInf, kInf}});
}
Partials Log1pOp::partials(Expr x, Expr) { return {1 / (1 + x)}; }

Expr SqrtOp::scalar(Expr x) { return sqrt(x); }
Partials SqrtOp::partials(Expr, Expr out) { return {0.5 / out}; }

Expr RsqrtOp::scalar(Expr x) { return 1 / sqrt(x); }
Partials RsqrtOp::partials(Expr x, Expr out) { return {{-0.5 * out, x}}; }

Expr CbrtOp::scalar(Expr x) {
  return callOdd("cbrt", x, {{0, 0}, {kInf, kInf}});
}
Partials CbrtOp::partials(Expr, Expr out) { return {1 / (3 * out * out)}; }

namespace {
/// The vector (x, y), as its larger component times (1, ratio) or (ratio, 1).
struct ScaledVector {
  ScaledVector(Expr x, Expr y)
      : isXLarger(abs(x) >= abs(y)), larger(select(isXLarger, x, y)),
        ratio(select(isXLarger, y, x) / larger),
        squaredLength(1 + ratio * ratio) {}

  Expr isXLarger, larger, ratio, squaredLength;
};
} // namespace

Expr HypotOp::scalar(Expr x, Expr y) { return call("hypot", {x, y}); }
Partials HypotOp::partials(Expr x, Expr y, Expr) {
  ScaledVector v(x, y);
  Expr isOrigin = (x == 0) & (y == 0);
  Expr byLarger = call("sign", v.larger) / sqrt(v.squaredLength);
  Expr bySmaller = v.ratio * byLarger;
  return {select(isOrigin, 0, select(v.isXLarger, byLarger, bySmaller)),
          select(isOrigin, 0, select(v.isXLarger, bySmaller, byLarger))};
}

Expr LogaddexpOp::scalar(Expr x, Expr y) {
  Expr a = x.widened();
  Expr b = y.widened();
  // Equal infinities have no difference.
  Expr gap = select(a == b, 0, abs(a - b));
  return (max(a, b) + Log1pOp::scalar(ExpOp::scalar(-gap))).to(x.getType());
}
Partials LogaddexpOp::partials(Expr x, Expr y, Expr) {
  // Spelt without `abs`, whose kink would spoil the second derivative at a tie.
  Expr infiniteTie = (x == y) & (abs(x) == kInf);
  Expr ratio =
      call("exp", select(infiniteTie, 0, select(x >= y, y - x, x - y)));
  return {select(x >= y, 1, ratio) / (1 + ratio),
          select(x >= y, ratio, 1) / (1 + ratio)};
}

//===----------------------------------------------------------------------===//
// Trigonometry
//===----------------------------------------------------------------------===//

Expr SinOp::scalar(Expr x) { return callOdd("sin", x, {{0, 0}, {kInf, kNan}}); }
Partials SinOp::partials(Expr x, Expr) { return {call("cos", x)}; }

Expr CosOp::scalar(Expr x) {
  return callEven("cos", x, {{0, 1}, {kInf, kNan}});
}
Partials CosOp::partials(Expr x, Expr) { return {-call("sin", x)}; }

Expr TanOp::scalar(Expr x) { return callOdd("tan", x, {{0, 0}, {kInf, kNan}}); }
Partials TanOp::partials(Expr, Expr out) { return {1 + out * out}; }

/// 1 - x^2. The difference cancels near 1, and the product's derivative near 0.
static Expr oneMinusSquare(Expr x) {
  return select(abs(x) < 0.5, 1 - x * x, (1 - x) * (1 + x));
}

Expr AsinOp::scalar(Expr x) { return callOdd("asin", x, {{0, 0}}); }
Partials AsinOp::partials(Expr x, Expr) {
  return {1 / sqrt(oneMinusSquare(x))};
}

Expr AcosOp::scalar(Expr x) { return call("acos", x, {{1, 0}}); }
Partials AcosOp::partials(Expr x, Expr out) {
  return {-AsinOp::partials(x, out)[0].factor};
}

Expr AtanOp::scalar(Expr x) { return callOdd("atan", x, {{0, 0}}); }
Partials AtanOp::partials(Expr x, Expr) {
  return {select(abs(x) > kFarFromOne, 1 / x / x, 1 / (1 + x * x))};
}

Expr Atan2Op::scalar(Expr x, Expr y) { return call("atan2", {x, y}); }
Partials Atan2Op::partials(Expr x, Expr y, Expr) {
  ScaledVector v(x, y);
  return {select(v.isXLarger, v.ratio, 1) / v.squaredLength / v.larger,
          -select(v.isXLarger, 1, v.ratio) / v.squaredLength / v.larger};
}

Expr SinhOp::scalar(Expr x) {
  return callOdd("sinh", x, {{0, 0}, {kInf, kInf}});
}
Partials SinhOp::partials(Expr x, Expr) { return {call("cosh", x)}; }

Expr CoshOp::scalar(Expr x) {
  return callEven("cosh", x, {{0, 1}, {kInf, kInf}});
}
Partials CoshOp::partials(Expr x, Expr) { return {call("sinh", x)}; }

Expr TanhOp::scalar(Expr x) { return callOdd("tanh", x, {{0, 0}, {kInf, 1}}); }
Partials TanhOp::partials(Expr x, Expr out) {
  // 1 - out^2 cancels in the tails, and the derivative of sech^2 near 0.
  Expr decay = call("exp", select(x < 0, x, -x));
  Expr sech = 2 * decay / (1 + decay * decay);
  return {select(abs(x) < 0.5, 1 - out * out, sech * sech)};
}

Expr AsinhOp::scalar(Expr x) {
  return callOdd("asinh", x, {{0, 0}, {kInf, kInf}});
}
Partials AsinhOp::partials(Expr x, Expr) {
  return {1 / select(abs(x) > kFarFromOne, abs(x), sqrt(1 + x * x))};
}

Expr AcoshOp::scalar(Expr x) {
  return call("acosh", x, {{1, 0}, {kInf, kInf}});
}
Partials AcoshOp::partials(Expr x, Expr) {
  return {1 / sqrt(x - 1) / sqrt(x + 1)};
}

Expr AtanhOp::scalar(Expr x) {
  return callOdd("atanh", x, {{0, 0}, {1, kInf}});
}
Partials AtanhOp::partials(Expr x, Expr) { return {1 / oneMinusSquare(x)}; }

//===----------------------------------------------------------------------===//
// Special functions
//===----------------------------------------------------------------------===//

Expr ErfOp::scalar(Expr x) { return callOdd("erf", x, {{0, 0}, {kInf, 1}}); }
Partials ErfOp::partials(Expr x, Expr) {
  return {kTwoOverRootPi * call("exp", -(x * x))};
}

Expr ErfcOp::scalar(Expr x) { return call("erfc", x, {{kInf, 0}, {-kInf, 2}}); }
Partials ErfcOp::partials(Expr x, Expr out) {
  return {-ErfOp::partials(x, out)[0].factor};
}

Expr TgammaOp::scalar(Expr x) {
  return call("tgamma", x, {{0, kInf}, {-0.0, -kInf}, {kInf, kInf}});
}
Partials TgammaOp::partials(Expr x, Expr) {
  // Beside a pole far to the left, gamma underflows long before its slope does.
  // There, gamma(x) = gamma(x + n) / (x (x + 1) ... (x + n - 1)).
  constexpr int kSteps = 8;
  Expr isFarLeft = (x < -30) & (x > -200);
  Expr product = x;
  for (int step = 1; step < kSteps; ++step)
    product = product * (x + step);
  return {call("tgamma", select(isFarLeft, x + kSteps, x)) *
          call("digamma", x) / select(isFarLeft, product, 1)};
}

Expr LgammaOp::scalar(Expr x) {
  return call("lgamma", x, {{0, kInf}, {1, 0}, {2, 0}, {kInf, kInf}});
}
Partials LgammaOp::partials(Expr x, Expr) { return {call("digamma", x)}; }

Expr DigammaOp::scalar(Expr x) {
  return call("digamma", x, {{0, -kInf}, {-0.0, kInf}, {kInf, kInf}});
}
Partials DigammaOp::partials(Expr x, Expr) { return {call("trigamma", x)}; }
