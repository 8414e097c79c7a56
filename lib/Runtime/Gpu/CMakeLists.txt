cwise_runtime_part(CwiseRuntimeGpu
  GpuQueue.cpp
  Grid.cpp
  Versions.cpp
  USES CwiseRuntimePlan)
