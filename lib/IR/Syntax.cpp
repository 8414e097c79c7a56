//===- Syntax.cpp - The types after an op's colon -------------------------===//

#include "Syntax.h"

using namespace mlir;

ParseResult cwise::parseTypeList(OpAsmParser &parser, ArrayRef<Type *> types,
                                 bool hasCondition) {
  SMLoc loc = parser.getCurrentLocation();
  Type type;
  if (parser.parseType(type))
    return failure();

  if (auto function = dyn_cast<FunctionType>(type)) {
    if (function.getNumInputs() != types.size() - 1 ||
        function.getNumResults() != 1)
      return parser.emitError(loc)
             << "expected " << types.size() - 1
             << " operand types and one result type, but got " << type;
    for (auto [slot, input] : llvm::zip(types, function.getInputs()))
      *slot = input;
    *types.back() = function.getResult(0);
    return success();
  }

  if (hasCondition) {
    *types.consume_front() = type;
    if (parser.parseComma() || parser.parseType(type))
      return failure();
  }
  for (Type *slot : types)
    *slot = type;
  return success();
}

void cwise::printTypeList(OpAsmPrinter &printer, ArrayRef<Type> types,
                          bool hasCondition) {
  if (!llvm::all_equal(types.drop_front(hasCondition)))
    printer.printFunctionalType(types.drop_back(), types.take_back());
  else if (hasCondition)
    printer << types.front() << ", " << types.back();
  else
    printer << types.back();
}
