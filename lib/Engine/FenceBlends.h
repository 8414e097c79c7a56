//===- FenceBlends.h - A way round an x86 back-end fault --------*- C++ -*-===//

#ifndef CWISE_LIB_ENGINE_FENCEBLENDS_H
#define CWISE_LIB_ENGINE_FENCEBLENDS_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::cwise {
/// Keeps each bitwise blend apart from the select that uses it. LLVM 22 joins
/// the two into a masked `vpternlog`, whose truth table it permutes wrongly if
/// an operand is in memory: github.com/llvm/llvm-project/issues/157929.
void fenceBlends(llvm::Function &function);
} // namespace mlir::cwise

#endif // CWISE_LIB_ENGINE_FENCEBLENDS_H
