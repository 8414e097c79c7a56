//===- Passes.h - Conversions into cwise ------------------------*- C++ -*-===//

#ifndef CWISE_IMPORT_PASSES_H
#define CWISE_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::cwise {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "cwise/Import/Passes.h.inc"

/// Lets a context parse StableHLO and CHLO in generic form. A program that
/// links StableHLO itself needs none of this, and must not call it.
void registerGenericStablehlo(DialectRegistry &registry);

} // namespace mlir::cwise

#endif // CWISE_IMPORT_PASSES_H
