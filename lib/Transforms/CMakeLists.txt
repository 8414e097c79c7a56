cwise_library(CwiseTransforms
  CheckLimits.cpp
  ControlFlowPullbacks.cpp
  Differentiator.cpp
  LinalgViews.cpp
  MovementPullbacks.cpp
  Pullbacks.cpp
  RefineRanks.cpp
  ScanPullbacks.cpp
  TensorEmitter.cpp
  Vjp.cpp
  LINK CwiseIR)
