cwise_library(CwiseFusion
  FuseMaps.cpp
  FuseRows.cpp
  FusionGraph.cpp
  OutlineKernels.cpp
  RowGroup.cpp
  SinkViews.cpp
  ViewBuilder.cpp
  LINK CwiseConversion)
