//===- Passes.td - Conversions into cwise ------------------*- tablegen -*-===//

#ifndef CWISE_IMPORT_PASSES_TD
#define CWISE_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

def TosaToCwisePass : Pass<"convert-tosa-to-cwise"> {
  let summary = "Convert TOSA's elementwise ops and reductions";
  let description = [{
    An op is converted only where the meanings agree. These stay as they are:
    `mul` with a shift, a right shift that rounds, an op that ignores NaNs,
    `negate` on integers, which saturates, and any op on a type that cwise lacks.
    A `cast` from float to integer rounds to even first, as TOSA's does.
  }];
  let dependentDialects = ["::mlir::cwise::CwiseDialect"];
}

def StablehloToCwisePass : Pass<"convert-stablehlo-to-cwise", "::mlir::ModuleOp"> {
  let summary = "Convert StableHLO and CHLO";
  let description = [{
    The ops are read in generic form, so StableHLO need not be linked. They
    become ops of cwise, `tensor`, `linalg` and `scf`. An op that cannot is an
    error that names it.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::cwise::CwiseDialect", "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ScalarizeExtractsPass : Pass<"cwise-scalarize-extracts"> {
  let summary = "Compute shapes and counters as scalars";
  let description = [{
    A `tensor.extract` from a small tensor of integers becomes `arith` ops, if
    only constants and scalars go into that tensor.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def DecomposeUpstreamOpsPass : Pass<"cwise-decompose-upstream-ops"> {
  let summary = "Rewrite the upstream ops that have no lowering to loops";
  let description = [{
    `linalg.softmax` becomes cwise ops, `linalg.pack` and `linalg.unpack` become
    pads, reshapes and transposes, and `tensor.bitcast` becomes `arith.bitcast`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cwise::CwiseDialect", "::mlir::tensor::TensorDialect"
  ];
}

#endif // CWISE_IMPORT_PASSES_TD
