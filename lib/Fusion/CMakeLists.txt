cwise_library(CwiseFusion
  FuseMaps.cpp
  FusionGraph.cpp
  OutlineKernels.cpp
  SinkViews.cpp
  ViewBuilder.cpp
  LINK CwiseConversion)
