//===- Accuracy.h - Measuring the error of compiled functions ---*- C++ -*-===//

#ifndef CWISE_BENCH_ACCURACY_ACCURACY_H
#define CWISE_BENCH_ACCURACY_ACCURACY_H

#include "cwise-c/Runtime.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace accuracy {

/// A float type, and what is promised for it.
struct Format {
  unsigned getBits() const { return llvm::APFloat::getSizeInBits(semantics); }
  int getDigits() const {
    return int(llvm::APFloat::semanticsPrecision(semantics));
  }
  int getMinExponent() const {
    return llvm::APFloat::semanticsMinExponent(semantics);
  }
  int getMaxExponent() const {
    return llvm::APFloat::semanticsMaxExponent(semantics);
  }
  /// The bits of the value nearest to x.
  uint64_t encode(double x) const;
  double decode(uint64_t bits) const;

  llvm::StringRef name;
  const llvm::fltSemantics &semantics;
  /// In ULP.
  double bound;
  /// The error that also serves where a function cancels.
  double absoluteBound;
};
llvm::ArrayRef<Format> getFormats();

/// A transcendental op. The second argument of a unary one is ignored.
struct Function {
  llvm::StringRef name;
  bool isBinary;
  /// The true value, for the narrow types and for f64.
  double (*inDouble)(double, double);
  long double (*inLongDouble)(long double, long double);
};
llvm::ArrayRef<Function> getFunctions();

/// Keeps the worst error among the results that it is shown.
class Judge {
public:
  Judge(const Function &function, const Format &format)
      : function(function), format(format) {}

  void examine(double x, double y, double result);
  bool isWithinBound() const { return worst <= format.bound; }

  const Function &function;
  const Format &format;
  /// In ULP. It is infinite for a wrong special value or sign of zero.
  double worst = 0;
  double worstX = 0, worstY = 0;

private:
  double measure(double x, double y, double result) const;
};

/// One op, compiled and loaded.
class Kernel {
public:
  static llvm::Expected<Kernel>
  compile(const Function &function, const Format &format, llvm::StringRef arch);

  /// Computes `count` elements, which are packed in the format.
  void run(const void *x, const void *y, void *result, int64_t count) const;

private:
  std::shared_ptr<void> program;
  CwiseEntry entry = nullptr;
  CwiseTensor model{};
  int32_t arity = 0;
};

/// Judges special values and `count` seeded arguments, many of them hard. A
/// function of at most 16 bits in all gets every argument instead.
void checkSamples(const Kernel &kernel, Judge &judge, int64_t count);

/// Judges a unary function of f32 at every argument.
void checkEveryFloat(const Kernel &kernel, Judge &judge);

} // namespace accuracy

#endif // CWISE_BENCH_ACCURACY_ACCURACY_H
