//===- Special.cpp - The error function and the gamma function ------------===//

#include "Transcendental.h"

using namespace mlir;
using namespace mlir::cwise;

static constexpr double kTwoOverRootPi = 2 * std::numbers::inv_sqrtpi;

Expr ErfOp::scalar(Expr x) {
  return callOdd("erf", x, {{0, 0}, {HUGE_VAL, 1}});
}
Partials ErfOp::partials(Expr x, Expr) {
  return {kTwoOverRootPi * call("exp", -(x * x))};
}

Expr ErfcOp::scalar(Expr x) {
  return call("erfc", x, {{HUGE_VAL, 0}, {-HUGE_VAL, 2}});
}
Partials ErfcOp::partials(Expr x, Expr out) {
  return {-ErfOp::partials(x, out)[0].factor};
}

Expr TgammaOp::scalar(Expr x) {
  return call("tgamma", x,
              {{0, HUGE_VAL}, {-0.0, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL}});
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
  return call("lgamma", x,
              {{0, HUGE_VAL}, {1, 0}, {2, 0}, {HUGE_VAL, HUGE_VAL}});
}
Partials LgammaOp::partials(Expr x, Expr) { return {call("digamma", x)}; }

Expr DigammaOp::scalar(Expr x) {
  return call("digamma", x,
              {{0, -HUGE_VAL}, {-0.0, HUGE_VAL}, {HUGE_VAL, HUGE_VAL}});
}
Partials DigammaOp::partials(Expr x, Expr) { return {call("trigamma", x)}; }
