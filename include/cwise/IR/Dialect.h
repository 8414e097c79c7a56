//===- Dialect.h - The cwise dialect and its attributes ---------*- C++ -*-===//

#ifndef CWISE_IR_DIALECT_H
#define CWISE_IR_DIALECT_H

#include "cwise/IR/Interfaces.h"
#include "mlir/IR/Dialect.h"

#include "cwise/IR/Dialect.h.inc"
#include "cwise/IR/Enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "cwise/IR/Attributes.h.inc"

#endif // CWISE_IR_DIALECT_H
