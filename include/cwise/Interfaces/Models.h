//===- Models.h - Upstream's interfaces on cwise ops ------------*- C++ -*-===//

#ifndef CWISE_INTERFACES_MODELS_H
#define CWISE_INTERFACES_MODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::cwise {

/// Gives the ops upstream's interfaces for integer ranges, sharding, tiling and
/// value bounds. Those for inferring types and shapes need no registration.
void registerInterfaceModels(DialectRegistry &registry);

} // namespace mlir::cwise

#endif // CWISE_INTERFACES_MODELS_H
