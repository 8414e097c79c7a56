cwise_library(CwiseKernel
  Bufferization.cpp
  Kernels.cpp
  Ops.cpp
  Stages.cpp
  Syntax.cpp
  Verifiers.cpp
  LINK CwiseIR)
