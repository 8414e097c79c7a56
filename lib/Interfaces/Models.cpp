//===- Models.cpp - Upstream's interfaces on cwise ops --------------------===//

#include "cwise/Interfaces/Models.h"
#include "Attach.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"

using namespace mlir;
using namespace mlir::cwise;

void cwise::registerInterfaceModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, CwiseDialect *dialect) {
    // A tile asserts what its op would have checked.
    context->loadDialect<cf::ControlFlowDialect>();
    for (RegisteredOperationName op : context->getRegisteredOperations()) {
      if (&op.getDialect() != dialect)
        continue;
      attachIntRangeModel(op);
      attachShardingModel(op);
      // A constant has a static shape, and a slice of it folds.
      if (op.getStringRef() == ConstantOp::getOperationName())
        continue;
      attachTilingModel(op);
      attachValueBoundsModel(op);
    }
  });
}
