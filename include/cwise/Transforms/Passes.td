//===- Passes.td - Transformations within cwise ------------*- tablegen -*-===//

#ifndef CWISE_TRANSFORMS_PASSES_TD
#define CWISE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def VjpPass : Pass<"cwise-vjp", "::mlir::ModuleOp"> {
  let summary = "Add the vector-Jacobian product of each public function";
  let description = [{
    `@f_vjp` takes the arguments of `@f` and then one cotangent for each float
    result, and returns one gradient for each float argument, in that argument's
    shape. It is written in cwise ops, so it is optimised like any program and
    can be differentiated again.
  }];
  let options = [
    Option<"entry", "entry", "std::string", "",
           "Differentiate only the function of this name">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cwise::CwiseDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def RefineRanksPass : Pass<"cwise-refine-ranks"> {
  let summary = "Give ranks to the unranked values of scf.if and scf.for";
  let description = [{
    If the arms of an `scf.if` yield different ranks, the ops after it are copied
    into both. If the first trip of an `scf.for` changes a rank, it is peeled.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"
  ];
}

def CheckLimitsPass : Pass<"cwise-check-limits", "::mlir::ModuleOp"> {
  let summary = "Refuse a function that is too large once its calls are inlined";
}

#endif // CWISE_TRANSFORMS_PASSES_TD
