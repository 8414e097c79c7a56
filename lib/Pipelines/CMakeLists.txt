cwise_library(CwisePipelines
  Backends.cpp
  Pipelines.cpp
  Registration.cpp
  LINK CwiseChecks CwiseFusion CwiseHost CwiseImport CwiseInterfaces CwiseTargetCpu CwiseTargetCuda
       CwiseTargetEmulator CwiseTargetSpirv)
