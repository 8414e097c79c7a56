//===- Passes.td - Kernels for CPUs ------------------------*- tablegen -*-===//

#ifndef CWISE_TARGET_CPU_PASSES_TD
#define CWISE_TARGET_CPU_PASSES_TD

include "cwise/Kernel/PassBase.td"

def ArchOption : Option<"arch", "arch", "std::string", "\"native\"",
                        "native, x86-64-v2, x86-64-v3, x86-64-v4 or aarch64">;

def MapToCpuPass : ModulePass<"cwise-map-to-cpu", [
    "LLVM::LLVMDialect", "func::FuncDialect", "scf::SCFDialect",
    "vector::VectorDialect"]> {
  let summary = "Turn each kernel into a loop over rows of whole vectors";
  let options = [ArchOption];
}

def ExpandCpuDivisionPass : ModulePass<"cwise-expand-cpu-division", [
    "arith::ArithDialect", "math::MathDialect", "scf::SCFDialect",
    "vector::VectorDialect"]> {
  let summary = "Divide integer vectors as floats, where that is exact";
  let options = [ArchOption];
}

def ExpandCpuMathPass : ModulePass<"cwise-expand-cpu-math", [
    "LLVM::LLVMDialect", "arith::ArithDialect", "func::FuncDialect",
    "math::MathDialect", "scf::SCFDialect", "vector::VectorDialect"]> {
  let summary = "Expand library functions into vector code";
  let description = [{
    With an FMA, most become tables and polynomials. The others, and rare hard
    arguments, call SLEEF, or the runtime where SLEEF is not accurate. On x86,
    a float minimum or maximum becomes the instruction in both orders.
  }];
  let options = [ArchOption];
}

def OrderVectorOpsPass : ModulePass<"cwise-order-vector-ops", []> {
  let summary = "Move each vector op of a kernel to its first use";
  let description = [{
    That keeps few vectors alive at a time. On x86 the code generator keeps
    this order, in which the registers of one vector take turns and so hide
    each other's latency.
  }];
}

def SplitMasksPass : ModulePass<"cwise-split-masks", ["vector::VectorDialect"]> {
  let summary = "Make and use masks one register at a time";
  let options = [ArchOption];
}

#endif // CWISE_TARGET_CPU_PASSES_TD
