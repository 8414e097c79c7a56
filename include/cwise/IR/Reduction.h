//===- Reduction.h - The mathematics of a reduction -------------*- C++ -*-===//
//
// Each reduction states its arithmetic once, in lib/IR/Math/Reductions.cpp. The
// loops of every target, and the functions with which the runtime merges the
// results of threads, are all emitted from that.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_IR_REDUCTION_H
#define CWISE_IR_REDUCTION_H

#include "cwise/IR/Expr.h"

namespace mlir::cwise {

/// What a reduction knows of the terms that it has seen, as a tuple. A short
/// run of terms is held in one value of the element type, a partial result.
/// Longer runs are held in a total, whose form `Reduction::widen` chooses. The
/// values of a total have one type.
using ReductionState = SmallVector<Expr, 2>;

/// What a reduction's gradient is computed from. All are tensors of one rank,
/// in which the reduced axes have extent 1, except in `terms`.
struct ReductionGradient {
  Expr terms, result, cotangent;
  /// Applies the reduction of the given name along the same axes.
  function_ref<Expr(StringRef, Expr)> reduce;
};

class Reduction {
public:
  /// Returns the reduction of `cwise.reduce_<name>`, or null if there is none.
  static const Reduction *lookup(MLIRContext *context, StringRef name);

  /// The identity of `combine`, in the type of `like`.
  virtual Expr init(Expr like) const = 0;
  /// Combines two partial results, or two totals. It must be associative and
  /// commutative, apart from rounding.
  virtual ReductionState combine(ArrayRef<Expr> x, ArrayRef<Expr> y) const = 0;
  /// Makes a total of a partial result. A wider total rounds less.
  virtual ReductionState widen(Expr partial) const { return {partial}; }
  /// The value of a total, which is then rounded to the element type. It is not
  /// called on a total that `widen` has left as it was.
  virtual Expr finish(ArrayRef<Expr> total) const { return total[0]; }
  /// The cotangent of the terms.
  virtual Expr pullBack(const ReductionGradient &gradient) const = 0;
  /// Whether a term may be combined twice without changing the result.
  virtual bool isIdempotent() const { return false; }
  /// Whether it takes each part of a complex number by itself.
  virtual bool isLinear() const { return false; }

  Expr combinePartials(Expr x, Expr y) const { return combine(x, y).front(); }
  /// Whether the result depends on the order of the terms.
  bool dependsOnOrder(Type element) const {
    return !isa<IntegerType>(element) && !isIdempotent();
  }

  /// The value of `init`.
  TypedAttr getInitialPartial(Type element) const;
  /// The value of `init`, widened.
  SmallVector<TypedAttr, 2> getInitialTotal(Type element) const;
  /// The result over no terms. That is `init`, but a zero is positive.
  TypedAttr getEmptyResult(Type element) const;

protected:
  ~Reduction() = default;
};

} // namespace mlir::cwise

#endif // CWISE_IR_REDUCTION_H
