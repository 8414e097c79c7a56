//===- ReuseBuffers.h - Launches that overwrite an input --------*- C++ -*-===//

#ifndef CWISE_LIB_HOST_REUSEBUFFERS_H
#define CWISE_LIB_HOST_REUSEBUFFERS_H

#include "cwise/Kernel/Ops.h"

namespace mlir::cwise {

/// Whether a launch's `output` may take the memory of `tensor`, given that the
/// two have one shape: each element is last read before it is written.
bool mayOverwrite(OpOperand &output, Value tensor,
                  SymbolTableCollection &symbols);

/// Follows `tensor` back through launches in `block` to an `alloc_tensor`, and
/// returns the output operand of the earliest launch. Returns null if any other
/// op is on the way.
OpOperand *getFirstWrite(Value tensor, Block *block);

/// Whether a check may fail after elements have been written. No result of such
/// a function overwrites an argument, which a failed call must leave as it was.
bool mayFailInLaunch(Operation *function);

} // namespace mlir::cwise

#endif // CWISE_LIB_HOST_REUSEBUFFERS_H
