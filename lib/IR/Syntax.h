//===- Syntax.h - The types after an op's colon -----------------*- C++ -*-===//
//
// The functional type is always accepted. When all types are one, that type is
// enough, preceded on a `select` by the condition's.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_IR_SYNTAX_H
#define CWISE_LIB_IR_SYNTAX_H

#include "mlir/IR/OpImplementation.h"

namespace mlir::cwise {

ParseResult parseTypeList(OpAsmParser &parser, ArrayRef<Type *> types,
                          bool hasCondition);
void printTypeList(OpAsmPrinter &printer, ArrayRef<Type> types,
                   bool hasCondition);

/// `types` are those of the operands and then that of the result.
template <typename... Types>
ParseResult parseSignature(OpAsmParser &parser, Types &...types) {
  return parseTypeList(parser, {&types...}, /*hasCondition=*/false);
}

template <typename... Types>
void printSignature(OpAsmPrinter &printer, Operation *, Types... types) {
  printTypeList(printer, {types...}, /*hasCondition=*/false);
}

template <typename... Types>
ParseResult parseSelectSignature(OpAsmParser &parser, Types &...types) {
  return parseTypeList(parser, {&types...}, /*hasCondition=*/true);
}

template <typename... Types>
void printSelectSignature(OpAsmPrinter &printer, Operation *, Types... types) {
  printTypeList(printer, {types...}, /*hasCondition=*/true);
}

} // namespace mlir::cwise

#endif // CWISE_LIB_IR_SYNTAX_H
