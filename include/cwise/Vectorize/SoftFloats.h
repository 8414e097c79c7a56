//===- SoftFloats.h - Rounding by integer ops -------------------*- C++ -*-===//

#ifndef CWISE_VECTORIZE_SOFTFLOATS_H
#define CWISE_VECTORIZE_SOFTFLOATS_H

#include "cwise/IR/Expr.h"

namespace mlir::cwise {

/// Rounds an f32 to an f16 or an 8-bit float, to nearest even. Returns the
/// result's bits, in an integer of its width.
Expr roundToBits(Expr x, FloatType to);

} // namespace mlir::cwise

#endif // CWISE_VECTORIZE_SOFTFLOATS_H
