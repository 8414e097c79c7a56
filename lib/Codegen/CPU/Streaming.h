//===- Streaming.h - Accesses that memory can keep up with ------*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_STREAMING_H
#define CWISE_LIB_CODEGEN_CPU_STREAMING_H

#include "cwise/Codegen/Target.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::cwise {

int64_t countBytes(VectorType type);
Value advance(ImplicitLocOpBuilder &builder, Value address, LLVM::GEPArg bytes);

/// Asks for the lines of a later vector than the one at `address`. `inputs`
/// counts the loop's inputs that are fetched so.
void prefetchAhead(ImplicitLocOpBuilder &builder, const CpuTarget &target,
                   Value address, VectorType type, int64_t inputs);

/// Stores from the lowest address up. An uncached vector must be aligned, to a
/// line at most.
void storeInOrder(ImplicitLocOpBuilder &builder, const CpuTarget &target,
                  Value vector, Value address, bool isUncached);

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_STREAMING_H
