//===- ParallelCode.h - Machine code from several threads -------*- C++ -*-===//

#ifndef CWISE_LIB_ENGINE_PARALLELCODE_H
#define CWISE_LIB_ENGINE_PARALLELCODE_H

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::cwise {

/// Returns an object file or, if the functions are worth sharing out, an
/// archive of several.
llvm::SmallString<0> emitObjects(llvm::Module &module,
                                 llvm::TargetMachine &machine);

} // namespace mlir::cwise

#endif // CWISE_LIB_ENGINE_PARALLELCODE_H
