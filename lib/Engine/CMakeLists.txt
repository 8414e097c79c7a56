cwise_library(CwiseEngine
  Compile.cpp
  Entry.cpp
  FenceBlends.cpp
  Jit.cpp
  Nesting.cpp
  Source.cpp
  LINK CwisePipelines CwiseRuntime)
