cwise_library(CwiseTransforms
  CheckLimits.cpp
  LinalgViews.cpp
  MovementPullbacks.cpp
  Pullbacks.cpp
  ScanPullbacks.cpp
  TensorEmitter.cpp
  Vjp.cpp
  LINK CwiseIR)
