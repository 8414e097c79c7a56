//===- TensorOps.h - Constants, reductions, scans ---------------*- C++ -*-===//

#ifndef CWISE_IR_TENSOROPS_H
#define CWISE_IR_TENSOROPS_H

#include "cwise/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#define GET_OP_CLASSES
#include "cwise/IR/TensorOps.h.inc"

#endif // CWISE_IR_TENSOROPS_H
