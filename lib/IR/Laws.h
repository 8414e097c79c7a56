//===- Laws.h - What folds and patterns share -------------------*- C++ -*-===//

#ifndef CWISE_LIB_IR_LAWS_H
#define CWISE_LIB_IR_LAWS_H

#include "cwise/IR/Interfaces.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::cwise {

/// Folding interns every intermediate value, so larger tensors are computed at
/// run time instead.
inline constexpr int64_t kMaxFoldedElements = 1024;

bool isSplatOf(Attribute attribute, Special special);

template <template <Special> class Law, Special... Constants>
bool hasLawOfAny(Operation *op, Attribute operand) {
  return ((op->hasTrait<Law<Constants>::template Impl>() &&
           isSplatOf(operand, Constants)) ||
          ...);
}

/// Whether `op` obeys `Law` for the constant `operand`, which may be null.
template <template <Special> class Law>
bool hasLaw(Operation *op, Attribute operand) {
  using enum Special;
  return hasLawOfAny<Law, Zero, NegativeZero, One, AllOnes>(op, operand);
}

/// The result of a reduction of a constant, or null if it is not to be folded.
DenseElementsAttr reduceConstant(ReductionOp op, Attribute input);

void populateElementwiseLaws(RewritePatternSet &patterns);
void populateReductionLaws(RewritePatternSet &patterns);

} // namespace mlir::cwise

#endif // CWISE_LIB_IR_LAWS_H
