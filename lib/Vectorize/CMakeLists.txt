cwise_library(CwiseVectorize
  ExpandArithmetic.cpp
  PromoteNarrowFloats.cpp
  SoftFloats.cpp
  SplitWideLanes.cpp
  Widen.cpp
  LINK CwiseEmit)
