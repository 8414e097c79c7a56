//===- UpstreamScalars.h - arith and math, as expressions -------*- C++ -*-===//

#ifndef CWISE_LIB_CONVERSION_UPSTREAMSCALARS_H
#define CWISE_LIB_CONVERSION_UPSTREAMSCALARS_H

#include "cwise/Emit/ArithEmitter.h"

namespace mlir::cwise {

/// The type that holds a scalar of upstream's in a map, or null if there is
/// none. An index is an i64.
Type getTypeInMap(Type scalar);

/// Whether `translateScalar` knows `op`, which may work on tensors.
bool canTranslateScalar(Operation *op);

/// Computes what `op` gives for one element of each operand. It cannot trap or
/// give poison: where upstream leaves a value open, this has the cwise op's.
Expr translateScalar(Operation *op, ArrayRef<Expr> in);

} // namespace mlir::cwise

#endif // CWISE_LIB_CONVERSION_UPSTREAMSCALARS_H
