//===- Enums.td - The enums of the cwise dialect -----------*- tablegen -*-===//

#ifndef CWISE_IR_ENUMS_TD
#define CWISE_IR_ENUMS_TD

include "mlir/IR/EnumAttr.td"

// cwrt::Boundary has the same values.
def Cwise_Boundary : I64EnumAttr<"Boundary", "what lies past the ends of an axis", [
    I64EnumAttrCase<"Edge", 0, "edge">,
    I64EnumAttrCase<"Reflect", 1, "reflect">,
    I64EnumAttrCase<"Symmetric", 2, "symmetric">,
    I64EnumAttrCase<"Wrap", 3, "wrap">,
    I64EnumAttrCase<"Zero", 4, "zero">]> {
  let cppNamespace = "::mlir::cwise";
}

#endif // CWISE_IR_ENUMS_TD
