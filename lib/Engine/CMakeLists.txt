cwise_library(CwiseEngine
  Compile.cpp
  Complete.cpp
  Entry.cpp
  FenceBlends.cpp
  Jit.cpp
  Nesting.cpp
  ParallelCode.cpp
  Source.cpp
  LINK CwisePipelines CwiseRuntime)
