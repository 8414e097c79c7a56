//===- Enums.td - The enums of the cwl dialect -------------*- tablegen -*-===//

#ifndef CWISE_KERNEL_ENUMS_TD
#define CWISE_KERNEL_ENUMS_TD

include "mlir/IR/EnumAttr.td"

// cwrt::Sweep has the same values, and describes them.
def Kernel_SweepKind : I64EnumAttr<"SweepKind", "what a sweep does with its terms", [
    I64EnumAttrCase<"Scan", 1, "scan">,
    I64EnumAttrCase<"ReverseScan", 2, "reverse_scan">,
    I64EnumAttrCase<"Argmax", 3, "argmax">,
    I64EnumAttrCase<"Scatter", 4, "scatter">]> {
  let cppNamespace = "::mlir::cwise::cwl";
}

#endif // CWISE_KERNEL_ENUMS_TD
