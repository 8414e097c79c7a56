cwise_library(CwiseConversion
  AbsorbComputation.cpp
  AbsorbMovement.cpp
  ExpandMovement.cpp
  ExpandToUpstream.cpp
  LowerMovement.cpp
  LowerToMaps.cpp
  MapEmitter.cpp
  Maps.cpp
  ShapeEmitter.cpp
  UpstreamScalars.cpp
  VersionShapes.cpp
  LINK CwiseEmit)
