//===- Passes.td - From maps to kernels --------------------*- tablegen -*-===//

#ifndef CWISE_FUSION_PASSES_TD
#define CWISE_FUSION_PASSES_TD

include "cwise/Kernel/PassBase.td"

def SinkViewsPass : Pass<"cwise-sink-views", "::mlir::func::FuncOp"> {
  let summary = "Turn a view of a generic into a generic of views";
  let description = [{
    A slice, a window or an expansion of a computed tensor would make fusion store
    that tensor. This moves the view to the tensor's inputs, unless several views
    would then repeat more work than storing it costs.
  }];
}

def FuseMapsPass : Pass<"cwise-fuse-maps", "::mlir::func::FuncOp"> {
  let summary = "Fuse generics, so that a group makes one pass over memory";
  let description = [{
    Fuses chains, values with several users, sibling results of one shape and
    the terms of reductions. Costly work on an operand that is then stretched
    stays apart. Where only the run-time extents tell, it is emitted both ways,
    behind one test.
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def OutlineKernelsPass : ModulePass<"cwise-outline-kernels", [
    "bufferization::BufferizationDialect", "cwise::cwl::KernelDialect"]> {
  let summary = "Turn each fused generic into a kernel and its launch";
  let description = [{
    The launch takes over the stretches and windows of its inputs, and the
    reductions or the sweep of its outputs, so none is ever held at full size.
  }];
}

def FuseRowsPass : ModulePass<"cwise-fuse-rows", []> {
  let summary = "Join launches that reduce rows and use the results";
  let description = [{
    Launches over the same points, or over their rows, become one row kernel. A
    reduction between two of them becomes a `cwl.reduce_row`. So a softmax or a
    norm, forward or backward, reads each row from memory once.
  }];
}

#endif // CWISE_FUSION_PASSES_TD
