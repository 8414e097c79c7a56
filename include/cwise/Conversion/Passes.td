//===- Passes.td - Conversions out of cwise ----------------*- tablegen -*-===//

#ifndef CWISE_CONVERSION_PASSES_TD
#define CWISE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def VersionShapesPass : Pass<"cwise-version-shapes", "::mlir::ModuleOp"> {
  let summary = "Copy a function for the calls in which no `?` stretches";
  let description = [{
    While a `?` might be 1, the launches before and after a broadcast have different
    extents, and cannot become one row kernel. A public function that uses the result
    of a reduction therefore gets a copy in which the extents of its arguments that
    meet are equal. `cwise-create-entries` chooses between the two on each call.
  }];
}

def LowerToMapsPass : Pass<"cwise-lower-to-maps"> {
  let summary = "Lower each cwise op to shape checks and one linalg.generic";
  let description = [{
    Extents become `index` values, and what cannot be proven of them becomes a
    `cwl.require`. Stretching that is certain goes into indexing maps, and
    stretching that depends on a `?` into a `cwl.stretch`. A reduction is a
    generic followed by a `cwl.reduce`. Every operand must have a rank.

    A roll or a pad reads a `cwl.window`, and a gather does a `cwl.check` and a
    `cwl.load` in its body. A scan, a scatter or the position of an extremum is a
    generic followed by a `cwl.sweep`.
  }];
  let options = [
    Option<"absorbsUpstream", "absorb-upstream", "bool", "false",
           "Also make maps of upstream's ops on tensors, so that they can be fused">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cwise::cwl::KernelDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ExpandToUpstreamPass : Pass<"cwise-expand-to-upstream", "::mlir::ModuleOp"> {
  let summary = "Replace the cwl ops around linalg.generic by upstream ops";
  let description = [{
    For other people's pipelines. A shape check becomes a `cf.assert`, a stretch
    or a window a gather, a reduction a reducing generic, and a sweep a nest of loops. A library function becomes an
    op of the math dialect or, where there is none, a call to libm. A greatest
    common divisor becomes an `scf.while`. A loop that may change the shape of a
    tensor starts from a copy, whose extents `--canonicalize` cannot see.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

#endif // CWISE_CONVERSION_PASSES_TD
