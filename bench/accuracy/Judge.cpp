//===- Judge.cpp - What counts as an error, and how large it is -----------===//

#include "Accuracy.h"

#include <algorithm>
#include <cmath>

using namespace accuracy;
using llvm::APFloat;

llvm::ArrayRef<Format> accuracy::getFormats() {
  static const Format kFormats[] = {
      {"f8E4M3FN", APFloat::Float8E4M3FN(), 1, 0x1p-17},
      {"f8E5M2", APFloat::Float8E5M2(), 1, 0x1p-17},
      {"f16", APFloat::IEEEhalf(), 1, 0x1p-17},
      {"bf16", APFloat::BFloat(), 1, 0x1p-17},
      {"f32", APFloat::IEEEsingle(), 2, 0x1p-18},
      {"f64", APFloat::IEEEdouble(), 2, 0x1p-47}};
  return kFormats;
}

uint64_t Format::encode(double x) const {
  APFloat value(x);
  bool isInexact = false;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &isInexact);
  return value.bitcastToAPInt().getZExtValue();
}

double Format::decode(uint64_t bits) const {
  llvm::APInt pattern(getBits(), bits, /*isSigned=*/false,
                      /*implicitTrunc=*/true);
  return APFloat(semantics, pattern).convertToDouble();
}

static bool isSpecial(long double x) { return x == 0 || std::isinf(x); }

static bool mayCancel(llvm::StringRef name, double x, long double truth) {
  if (name == "logaddexp")
    return std::abs(truth) < 1;
  if (name == "digamma")
    return std::abs(truth) < 1 || x < 0;
  return name == "lgamma" && x < 0;
}

double Judge::measure(double x, double y, double result) const {
  long double truth = format.getBits() == 64 ? function.inLongDouble(x, y)
                                             : function.inDouble(x, y);
  // In a type with no infinity, what overflows is a NaN.
  if (std::isnan(result) &&
      std::isnan(format.decode(format.encode(double(truth)))))
    return 0;
  if (std::isnan(truth) || std::isnan(result))
    return HUGE_VAL;

  // An infinity counts as the step after the largest finite value.
  long double beyond = std::ldexp(1.0L, format.getMaxExponent() + 1);
  if (std::isinf(result) && std::abs(truth) >= beyond)
    return std::signbit(result) == std::signbit(truth) ? 0 : HUGE_VAL;
  long double distance =
      std::abs(std::clamp<long double>(result, -beyond, beyond) - truth);
  int exponent = std::clamp(std::ilogb(truth), format.getMinExponent(),
                            format.getMaxExponent());
  auto error = double(std::ldexp(distance, format.getDigits() - 1 - exponent));

  if (distance <= format.absoluteBound && mayCancel(function.name, x, truth))
    return 0;
  if (result == 0 && std::signbit(result) != std::signbit(truth))
    return HUGE_VAL;
  // Annex F, which does not know logaddexp, leaves no room at these.
  bool isPrescribed =
      function.name != "logaddexp" &&
      (isSpecial(truth) || isSpecial(x) || (function.isBinary && isSpecial(y)));
  return isPrescribed && error >= 0.5 ? HUGE_VAL : error;
}

void Judge::examine(double x, double y, double result) {
  double error = measure(x, y, result);
  if (error > worst)
    std::tie(worst, worstX, worstY) = std::tie(error, x, y);
}
