//===- Attach.h - One model for all ops -------------------------*- C++ -*-===//

#ifndef CWISE_LIB_INTERFACES_ATTACH_H
#define CWISE_LIB_INTERFACES_ATTACH_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::cwise {

void attachIntRangeModel(OperationName op);
void attachShardingModel(OperationName op);
void attachTilingModel(OperationName op);
void attachValueBoundsModel(OperationName op);

} // namespace mlir::cwise

#endif // CWISE_LIB_INTERFACES_ATTACH_H
