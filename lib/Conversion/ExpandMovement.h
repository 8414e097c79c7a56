//===- ExpandMovement.h - Windows and sweeps for upstream -------*- C++ -*-===//

#ifndef CWISE_LIB_CONVERSION_EXPANDMOVEMENT_H
#define CWISE_LIB_CONVERSION_EXPANDMOVEMENT_H

#include "cwise/Kernel/Ops.h"

namespace mlir::cwise {

/// Each returns the value of `op`, in upstream's dialects alone.
Value expand(OpBuilder &builder, cwl::IotaOp op);
Value expand(OpBuilder &builder, cwl::WindowOp op);
Value expand(OpBuilder &builder, cwl::LoadOp op);
Value expand(OpBuilder &builder, cwl::SweepOp op);

} // namespace mlir::cwise

#endif // CWISE_LIB_CONVERSION_EXPANDMOVEMENT_H
