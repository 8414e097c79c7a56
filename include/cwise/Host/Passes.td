//===- Passes.td - The code that launches kernels ----------*- tablegen -*-===//

#ifndef CWISE_HOST_PASSES_TD
#define CWISE_HOST_PASSES_TD

include "cwise/Kernel/PassBase.td"

def ReuseBuffersPass : ModulePass<"cwise-reuse-buffers", []> {
  let summary = "Have a launch overwrite an input that nothing reads later";
}

def CreateEntriesPass : ModulePass<"cwise-create-entries", [
    "affine::AffineDialect", "bufferization::BufferizationDialect",
    "cwise::cwl::KernelDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "tensor::TensorDialect"]> {
  let summary = "Give public functions the runtime's calling convention";
  let description = [{
    Each becomes a function of no arguments, which reads strided arguments from
    the current call and writes results into the caller's buffers. Shapes are
    computed and checked first, so that a query for them does no other work.
  }];
}

def PassDestinationsPass : Pass<"cwise-pass-destinations", "::mlir::func::FuncOp"> {
  let summary = "Have launches write to where their results would be copied";
  let description = [{
    That place is a part of a concatenation, a slice that is inserted, or a result
    that is reshaped. A result that updates an argument may then be that argument's
    own memory. Each remaining collapse becomes a `cwl.collapse`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::cwise::cwl::KernelDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def OutlineCopiesPass : ModulePass<"cwise-outline-copies", [
    "cwise::cwl::KernelDialect", "memref::MemRefDialect"]> {
  let summary = "Turn the copies that bufferization made into launches";
}

def ExpandReshapesPass : ModulePass<"cwise-expand-reshapes", [
    "affine::AffineDialect", "memref::MemRefDialect"]> {
  let summary = "Give strides to a reshape that splits an axis into several `?`";
  let description = "Upstream's `expand-strided-metadata` crashes on one.";
}

def HostToLLVMPass : ModulePass<"cwise-host-to-llvm", ["LLVM::LLVMDialect"]> {
  let summary = "Lower to the LLVM dialect and calls of the runtime";
  let options = [
    Option<"target", "target", "std::string", "\"cpu\"", "The target whose back end runs the kernels">
  ];
}

#endif // CWISE_HOST_PASSES_TD
