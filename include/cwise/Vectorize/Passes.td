//===- Passes.td - Preparing kernels for any target --------*- tablegen -*-===//

#ifndef CWISE_VECTORIZE_PASSES_TD
#define CWISE_VECTORIZE_PASSES_TD

include "cwise/Kernel/PassBase.td"

def PromoteNarrowFloatsPass : ModulePass<"cwise-promote-narrow-floats", [
    "arith::ArithDialect", "math::MathDialect"]> {
  let summary = "Compute floats of 8 and 16 bits in f32, rounding once after every op";
  let options = [
    Option<"keepsPayloads", "keeps-payloads", "bool", "false",
           "Arithmetic gives a NaN an operand's payload or none, as CPUs do">,
    Option<"lacksF16", "lacks-f16", "bool", "false",
           "Avoid the forms that LLVM would turn back into f16 ops">,
    Option<"roundsToBf16", "rounds-to-bf16", "bool", "false",
           "The target rounds f32 to bf16 by itself, and keeps subnormals">,
    Option<"roundsToBytes", "rounds-to-bytes", "bool", "false",
           "The target's own lowering rounds f32 to 8-bit floats">
  ];
}

def ExpandArithmeticPass : ModulePass<"cwise-expand-arithmetic", [
    "arith::ArithDialect", "math::MathDialect", "scf::SCFDialect",
    "vector::VectorDialect"]> {
  let summary = "Expand the exact vector ops that no target has";
  let description = "These are the float remainder, the integer power and `cwl.gcd`.";
}

def SplitWideLanesPass : ModulePass<"cwise-split-wide-lanes", [
    "arith::ArithDialect", "vector::VectorDialect"]> {
  let summary = "Hold each i128 of a kernel in two lanes of i64";
  let description = [{
    The code that loads, moves and stores elements takes a `complex<f64>` for an
    i128. LLVM would take such vectors apart, and SPIR-V has no such type.
  }];
}

#endif // CWISE_VECTORIZE_PASSES_TD
