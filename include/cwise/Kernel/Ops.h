//===- Ops.h - The dialect of kernels and their launches --------*- C++ -*-===//

#ifndef CWISE_KERNEL_OPS_H
#define CWISE_KERNEL_OPS_H

#include "cwise/Abi/Kernel.h"
#include "cwise/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "cwise/Kernel/Dialect.h.inc"
#include "cwise/Kernel/Enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "cwise/Kernel/Attributes.h.inc"

#define GET_OP_CLASSES
#include "cwise/Kernel/Ops.h.inc"

namespace mlir::cwise::cwl {

/// Marks a `linalg.generic` as a map: its loops are parallel, and its body is
/// safe to compute on any value. So it can be fused, and run on padded vectors.
inline constexpr StringLiteral kMapAttr = "cwl.map";

/// Marks a `memref.alloc` that takes device memory.
inline constexpr StringLiteral kDeviceAttr = "cwl.device";

/// Marks a function that a back end has built, as opposed to the program's own
/// host code. Only such functions have their ops expanded.
inline constexpr StringLiteral kKernelFunctionAttr = "cwl.in_kernel";
bool isInKernelFunction(Operation *op);

/// On a `gpu.func` that is bound by memory, how many registers it needs. Its
/// assembler should keep to those, so that many threads run at once.
inline constexpr StringLiteral kFewRegistersAttr = "cwl.few_registers";

/// On a public function, names a copy of it that assumes that no `?` stretches.
inline constexpr StringLiteral kUnstretchedAttr = "cwl.unstretched";
/// On that copy, the extents that it takes to be equal, in the form of
/// `cwl.equal_extents`.
inline constexpr StringLiteral kEqualExtentsAttr = "cwl.equal_extents";

/// Returns "file:line:column" of the source text that `loc` began as.
std::string describe(Location loc);

void registerBufferization(DialectRegistry &registry);

} // namespace mlir::cwise::cwl

#endif // CWISE_KERNEL_OPS_H
