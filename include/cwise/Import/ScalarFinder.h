//===- ScalarFinder.h - Elements that the host can compute ------*- C++ -*-===//

#ifndef CWISE_IMPORT_SCALARFINDER_H
#define CWISE_IMPORT_SCALARFINDER_H

#include "mlir/IR/Value.h"

namespace mlir::cwise {

/// Importers compute shapes and loop counters on small tensors of integers. As
/// scalars those need no launch, and analyses can see which extent they are.
class ScalarFinder {
public:
  /// Returns the element at `position` in C order, as a signless scalar that is
  /// built just after the tensor. It is null unless only constants and scalars
  /// go into it.
  Value find(Value tensor, int64_t position);

private:
  Value build(Operation *op, int64_t position);

  DenseMap<std::pair<Value, int64_t>, Value> found;
  int depth = 0;
};

} // namespace mlir::cwise

#endif // CWISE_IMPORT_SCALARFINDER_H
