//===- Widen.h - A kernel's scalar body on vectors --------------*- C++ -*-===//

#ifndef CWISE_VECTORIZE_WIDEN_H
#define CWISE_VECTORIZE_WIDEN_H

#include "cwise/Emit/ArithEmitter.h"

namespace mlir::cwise {

/// The type of one lane in registers. Integers are signless. A complex number
/// or an 8-bit float, which LLVM lacks, is an integer of its width. So is a
/// bf16, since LLVM would otherwise be free to flush or round it.
Type getLaneType(Type element);
/// The type of an element in memory. It is the lane type, but a bool is a byte.
Type getStorageType(Type element);
unsigned getStorageBytes(Type element);
/// The most storage bytes of any of the kernel's inputs and outputs.
unsigned getWidestStored(cwl::KernelOp kernel);

/// These convert a scalar or vector between its storage type and its lane type.
Value fromStorage(OpBuilder &builder, Location loc, Value stored, Type element);
Value toStorage(OpBuilder &builder, Location loc, Value lanes);

/// Emits the kernel's body on vectors of `lanes`, and returns what it yields.
/// `words` are those of `cwrt::KernelHeader::uniforms`: pointers, and then i64
/// values, of which a scalar takes the low bits.
SmallVector<Value> widen(OpBuilder &builder, cwl::KernelOp kernel,
                         int64_t lanes, ValueRange inputs, ValueRange words);

} // namespace mlir::cwise

#endif // CWISE_VECTORIZE_WIDEN_H
