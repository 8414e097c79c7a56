//===- Passes.td - Kernels in the gpu dialect --------------*- tablegen -*-===//

#ifndef CWISE_TARGET_GPU_PASSES_TD
#define CWISE_TARGET_GPU_PASSES_TD

include "cwise/Kernel/PassBase.td"

def CheckDeviceOpsPass : ModulePass<"cwise-check-device-ops",
                                    ["cwise::cwl::KernelDialect"]> {
  let summary = "Refuse ops that would touch device memory from the host";
  let description = "A `tensor.extract` becomes a `cwl.download` instead.";
}

def PlaceOnDevicePass : ModulePass<"cwise-place-on-device",
                                    ["cwise::cwl::KernelDialect"]> {
  let summary = "Put temporaries and constants in device memory";
}

def MapToGpuPass : ModulePass<"cwise-map-to-gpu", [
    "LLVM::LLVMDialect", "gpu::GPUDialect", "scf::SCFDialect",
    "vector::VectorDialect"]> {
  let summary = "Turn each kernel into a gpu.func over the flat index";
  let options = [
    Option<"maxArgumentBytes", "max-argument-bytes", "unsigned", "32764",
           "Beyond this size, a kernel's parameters are passed in memory">,
    Option<"usesOnlyPlainBarriers", "only-plain-barriers", "bool", "false",
           "Threads meet only at barriers outside all branches, and never shuffle">
  ];
}

#endif // CWISE_TARGET_GPU_PASSES_TD
