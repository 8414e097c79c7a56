//===- BuiltIns.cpp - OpenCL's built-in functions -------------------------===//
//
// OpenCL bounds the errors of all but `lgamma`, which we therefore compute from
// the others. Real drivers also go wrong at the ends of a range, so there we do
// not rely on them. Each such case was seen on PoCL 7.1.
//
//===----------------------------------------------------------------------===//

#include "BuiltIns.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Target/Gpu/LaneCalls.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::cwise;

/// The largest whole number whose exponential is finite.
static double getExpLimit(Expr x) { return x.getWidth() == 32 ? 88 : 709; }

static Expr mendExp(Expr x) {
  Expr isHuge = x > getExpLimit(x);
  return call("exp", select(isHuge, x - 1, x)) *
         select(isHuge, std::numbers::e, x.like(1));
}

/// exp(|x|) / 2, which is finite for some x where exp(|x|) is not.
static Expr halfExp(Expr x) {
  Expr root = call("exp", abs(x) * 0.5);
  return root * 0.5 * root;
}

static Expr mendSinh(Expr x) {
  return select(abs(x) > getExpLimit(x), copysign(halfExp(x), x),
                call("sinh", x));
}

static Expr mendCosh(Expr x) {
  return select(abs(x) > getExpLimit(x), halfExp(x), call("cosh", x));
}

static Expr mendTanh(Expr x) {
  return select(abs(x) > 20, copysign(1, x), call("tanh", x));
}

static Expr mendLog1p(Expr x) {
  return select(abs(x) < 0x1p-60, x, call("log1p", x));
}

/// lgamma(2 + z) for |z| <= 1/2, by its Taylor series.
static Expr lgammaNearTwo(Expr z) {
  Expr series = z.like(0);
  for (int k = z.getWidth() == 32 ? 13 : 27; k > 1; --k)
    series = double((std::riemann_zetal(k) - 1) / k) - series * z;
  return z * ((1 - std::numbers::egamma) + series * z);
}

static Expr lgammaByStirling(Expr x) {
  // B(2k) / (2k (2k - 1)), with B the Bernoulli numbers.
  constexpr double kSeries[] = {1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                                -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
                                1.0 / 156};
  Expr inverse = 1 / x;
  Expr series = x.like(0);
  for (double coefficient : llvm::reverse(kSeries))
    series = series * (inverse * inverse) + coefficient;
  return (x - 0.5) * (call("log", x) - 1) +
         (series * inverse + (std::log(2 * std::numbers::pi) - 1) / 2);
}

/// For x from -1/2 to `end`, by gamma(x + 1) = x gamma(x).
static Expr lgammaByRecurrence(Expr x, int end) {
  Expr whole = apply(Primitive::RoundEven, x);
  Expr z = x - whole;
  Expr product = x.like(1);
  for (int factor = 2; factor < end; ++factor)
    product = select(whole > factor, product * (z + factor), product);
  return lgammaNearTwo(z) - select(whole < 2, mendLog1p(z), 0) +
         select(whole == 0, -call("log", abs(z)), call("log", product));
}

static Expr computeLgamma(Expr x) {
  constexpr int kStirlingStart = 10, kReflectionStart = -25;
  Expr far = lgammaByStirling(abs(x));
  Expr angle = std::numbers::pi * (x - apply(Primitive::RoundEven, x));
  // Reflection would cancel at the roots that lie below 0, so it starts past
  // them.
  Expr negative =
      call("log", abs(select(x < kReflectionStart,
                             std::numbers::pi / call("sin", angle) / x,
                             call("tgamma", x))));
  negative = select(x < kReflectionStart, negative - far, negative);
  Expr isPole = (x <= 0) & (x == apply(Primitive::Floor, x));
  return select(isPole, HUGE_VAL,
                select(x < -0.5, negative,
                       select(x < kStirlingStart,
                              lgammaByRecurrence(x, kStirlingStart), far)));
}

/// The built-in overflows early, and far below 0 it underflows early and loses
/// the sign. So x is moved inwards, by gamma(x + 1) = x gamma(x).
static Expr mendTgamma(Expr x) {
  constexpr int kStepsUp = 16;
  double limit = x.getWidth() == 32 ? 30 : 165;
  Expr isLow = x < -limit;
  Expr isHigh = x > limit;
  Expr product = x;
  for (int step = 1; step < kStepsUp; ++step)
    product = product * (x + step);
  Expr moved = select(isLow, x + kStepsUp, select(isHigh, x - 1, x));
  Expr gamma = call("tgamma", moved) * select(isHigh, moved, 1) /
               select(isLow, product, 1);
  // Below 0, the sign alternates from one whole number to the next.
  Expr half = apply(Primitive::Floor, x) * 0.5;
  Expr isOdd = half != apply(Primitive::Floor, half);
  return select(gamma == 0, select(isOdd, -0.0, x.like(0)), gamma);
}

static void mendRangeEnds(cwl::LibmOp op) {
  auto *mend = StringSwitch<Expr (*)(Expr)>(op.getFunction())
                   .Case("cosh", mendCosh)
                   .Case("exp", mendExp)
                   .Case("lgamma", computeLgamma)
                   .Case("log1p", mendLog1p)
                   .Case("sinh", mendSinh)
                   .Case("tanh", mendTanh)
                   .Case("tgamma", mendTgamma)
                   .Default(nullptr);
  if (!mend)
    return;
  IRRewriter rewriter(op);
  ArithEmitter arith(rewriter, op.getLoc(), op.getType());
  rewriter.replaceOp(op, mend(arith.wrap(op.getOperand(0))).getValue());
}

std::string cwise::mangleBuiltIn(StringRef name, Type element, unsigned arity) {
  char code = element.isF32() ? 'f' : element.isF64() ? 'd' : 'm';
  return ("_Z" + Twine(name.size()) + name + std::string(arity, code)).str();
}

void cwise::callBuiltIns(Operation *root) {
  root->walk(mendRangeEnds);
  root->walk([](cwl::LibmOp op) {
    callForEachLane(op, mangleBuiltIn(op.getFunction(),
                                      getElementTypeOrSelf(op.getType()),
                                      op->getNumOperands()));
  });
}
