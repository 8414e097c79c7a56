cwise_library(CwiseTargetGpu
  BlockEmitter.cpp
  DeviceMemory.cpp
  FunctionBuilder.cpp
  GpuBackend.cpp
  KernelsToLLVM.cpp
  LaneCalls.cpp
  MapToGpu.cpp
  Maps.cpp
  Reductions.cpp
  Rows.cpp
  Sweeps.cpp
  ThreadEmitter.cpp
  ThreadMemory.cpp
  Versions.cpp
  LINK CwiseTarget)
