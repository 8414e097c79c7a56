//===- MovementOps.h - Ops that move elements -------------------*- C++ -*-===//

#ifndef CWISE_IR_MOVEMENTOPS_H
#define CWISE_IR_MOVEMENTOPS_H

#include "cwise/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#define GET_OP_CLASSES
#include "cwise/IR/MovementOps.h.inc"

#endif // CWISE_IR_MOVEMENTOPS_H
