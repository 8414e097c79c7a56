cwise_library(CwiseTargetGpu
  BlockEmitter.cpp
  DeviceMemory.cpp
  FunctionBuilder.cpp
  GpuBackend.cpp
  KernelsToLLVM.cpp
  LaneCalls.cpp
  MapToGpu.cpp
  Sweeps.cpp
  ThreadEmitter.cpp
  ThreadMemory.cpp
  LINK CwiseTarget)
