cwise_library(CwiseInterfaces
  IntRanges.cpp
  Loops.cpp
  Models.cpp
  Sharding.cpp
  Tiling.cpp
  ValueBounds.cpp
  LINK CwiseIR)
